"""What a language model sees of the dialogue before an utterance."""

from dataclasses import dataclass

from infotalk.options.declare import FLAG, Options, one_of, option, whole


@dataclass(frozen=True)
class ContextOptions(Options):
    """Scoring"""

    context: int | str = option("all", whole(0, "all", "none"), "How many earlier utterances are context.")
    join: str | None = option(
        None,
        one_of("newline", "space", "speaker", "eos"),
        "What stands between utterances. The default is newline, or a trained model's own.",
    )
    window: int | None = option(None, whole(4), "The tokens that the model sees at once: its limit, up to 8,192.")
    min_context: int | str | None = option(
        None, whole(0, "max"), "The least context, in tokens, once a dialogue outgrows the window: 3/4 of it."
    )
    allow_seen: bool = option(False, FLAG, "Score dialogues that the model was trained on.")
