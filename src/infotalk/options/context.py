"""What a language model sees of the dialogue before an utterance."""

from dataclasses import dataclass

from infotalk.options.declare import FLAG, Options, one_of, option, whole


@dataclass(frozen=True)
class ContextOptions(Options):
    """Scoring"""

    context: int | str = option(
        "all",
        whole(0, "all", "none"),
        "How many earlier utterances the model reads before it scores an utterance in context.",
    )
    join: str | None = option(
        None,
        one_of("newline", "space", "speaker", "eos"),
        "What the model reads between utterances: a line break, a space, the speaker's name or its end-of-text token. "
        "The default is newline, or what the model was trained with.",
    )
    window: int | None = option(
        None, whole(4), "How many tokens the model reads at once. The default is the model's own limit, up to 8,192."
    )
    min_context: int | str | None = option(
        None,
        whole(0, "max"),
        "The fewest tokens of context that an utterance gets once a dialogue is longer than the window. The default "
        "is three quarters of the window. The value max always fills the window, which is much slower.",
    )
    allow_seen: bool = option(
        False, FLAG, "Score dialogues even if the model was trained on them. Their scores will be too low."
    )
