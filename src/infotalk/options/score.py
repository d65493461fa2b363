"""Scoring: the model, its context, and the column that later commands analyse."""

from dataclasses import dataclass

from infotalk.options.declare import FLAG, Options, one_of, option, text, whole


@dataclass(frozen=True)
class ModelOptions(Options):
    """Scoring"""

    model: str | None = option(
        None,
        text("MODEL"),
        "A Hugging Face causal model, a model folder, an ARPA file, or ngram to train on the corpus "
        "itself. The default for English is gpt2.",
    )
    finetune: bool = option(False, FLAG, "Fine-tune the model on the corpus, cross-fitted by dialogue.")
    per: str = option("word", one_of("word", "token", "character"), "What h_* divides bits by.")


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


@dataclass(frozen=True)
class ValueOptions(Options):
    """Analysis"""

    value: str | None = option(None, text("COL"), "The numeric column to analyse, in place of the default.")
