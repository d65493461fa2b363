"""Each utterance's information under a language model, alone and in context."""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

from infotalk.catalogue.declarations import (
    NEEDS_TEXT,
    PEOPLE,
    Analysis,
    ClaimKind,
    Command,
    Measure,
    Step,
    lazily_from,
)
from infotalk.errors import OptionError
from infotalk.options.context import ContextOptions
from infotalk.options.declare import (
    FLAG,
    Options,
    number,
    one_of,
    option,
    text,
    whole,
)
from infotalk.options.running import DeviceOptions, WorkerOptions
from infotalk.store.records import Identity, Signed

lazy = lazily_from(__package__)


@dataclass(frozen=True)
class ModelOptions(Options):
    """Scoring"""

    model: str | None = option(
        None,
        text("MODEL"),
        "The language model: a causal (left-to-right) model from Hugging Face, a model's folder, or an n-gram in an "
        "ARPA file. The values ngram and gru train a model on the corpus itself. The default is gpt2 for English, and "
        "ngram for other languages.",
    )
    finetune: bool = option(
        False, FLAG, "Fine-tune the model on the corpus. Each dialogue is scored by a copy that was trained without it."
    )
    per: str = option(
        "word",
        one_of("word", "token", "character"),
        "Whether h_alone and h_context are in bits per word, per token or per character.",
    )


@dataclass(frozen=True)
class ValueOptions(Options):
    """The value to analyse"""

    value: str | None = option(
        None, text("COL"), "The column of numbers to analyse. The default is each utterance's information."
    )


_HIGHEST_ORDER = 9


@dataclass(frozen=True)
class FitOptions(Options):
    """Training"""

    order: int = option(3, whole(1), f"The order of the n-gram, up to {_HIGHEST_ORDER}. A trigram has order 3.")
    mix_weight: float | None = option(
        None,
        number(0, 1),
        "The weight of your corpus when it is mixed with another n-gram, between 0 and 1. By default, it is fitted on "
        "held-out dialogues.",
    )
    held_out: float = option(
        0.1, number(0, 1), "The share of the training dialogues that is set aside to check and tune the model."
    )
    epochs: int | None = option(
        None,
        whole(1),
        "The most passes that training makes over the corpus. The default is 3 for fine-tuning and 20 for a GRU.",
    )
    learning_rate: float | None = option(
        None, number(0, 1), "The peak learning rate. The default is 5e-5 for fine-tuning and 0.005 for a GRU."
    )
    batch_size: int | None = option(
        None,
        whole(1),
        "How many stretches of text each training step uses. The default is 8 for fine-tuning and 16 for a GRU.",
    )
    train_window: int | None = option(
        None,
        whole(4),
        "How many tokens each stretch of training text has. The default is 256 for fine-tuning and 64 for a GRU.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.order > _HIGHEST_ORDER:
            raise OptionError(f"--order is {self.order}; it takes a whole number from 1 to {_HIGHEST_ORDER}")


@dataclass(frozen=True)
class TrainingOptions(FitOptions):
    """Training"""

    folds: int = option(
        5,
        whole(2),
        "How many parts the corpus is split into when a model is trained on it. Each part is scored by a model that "
        "was trained on the other parts.",
    )


SCORING_OPTIONS = (ContextOptions, TrainingOptions, DeviceOptions, WorkerOptions)


class Information(Signed):
    model: Identity
    per: str
    oov_rate: float | None
    shortcuts: NotRequired[list[str]]
    word: NotRequired[str]  # "character", in a script without spaces
    other_language: NotRequired[str]  # the language for whose sake the n-gram stands in for the default model


class ContextControl(TypedDict):
    tested_on: str  # "all" of the talk, or "stretches". A result without this record was tested on openings


class Analysed(Signed):
    value: str  # the column


# Its negligible size is in bits a word.
CONTEXT = ClaimKind(
    "context",
    wording=lazy("report:context_wording"),
    control="strangers' context",
    negligible=0.05,
    family="information",
)


_MEASURES = (
    Measure("n_tokens", "an utterance's number of tokens", unit="tokens", family="information", is_amount=True),
    Measure("context_tokens", "the number of tokens of context", unit="tokens", family="information", is_amount=True),
    Measure("bits_alone", "an utterance's total information without context", unit="bits", family="information"),
    Measure("bits_context", "an utterance's total information in context", unit="bits", family="information"),
    Measure("h_alone", "information without context", unit="bits a word", family="information"),
    Measure("h_context", "information in context", unit="bits a word", family="information"),
    Measure("h_alone_norm", "length-normalised information without context", unit="ratio", family="information"),
    Measure("h_context_norm", "length-normalised information in context", unit="ratio", family="information"),
    Measure("h_alone_sd", "the spread of information without context", unit="bits a word", family="information"),
    Measure("h_context_sd", "the spread of information in context", unit="bits a word", family="information"),
    Measure("mi", "the information that the context saves", unit="bits a word", family="information"),
)


def _is_of_an_ngram_without_memory(record: Information) -> bool:
    """Only one that was trained on the corpus itself, since a saved model may no longer be there to score with."""
    model = record["model"]
    return model["kind"] == "ngram" and bool(model.get("cross_fitted")) and "memory" not in model


_SCORE = Command(
    name="score",
    summary="Measure the information (surprisal) of each utterance and word, with and without context.",
    steps=("information", "context"),
    prints=("utterances",),
    main=("model", "context", "per", "device", "precision", "output"),
    tables={
        "utterances": "bits per word, alone (h_alone) and in context (h_context), and their difference (mi)",
        "words": "each word's bits",
        "speakers": "each speaker's means",
    },
    example="""
    >>> scored = infotalk.score("examples/talks", model="ngram")
    >>> bool(scored.utterances["h_alone"].gt(0).all())
    True
    """,
)

ANALYSIS = Analysis(
    steps=(
        Step(
            name="information",
            title="Information",
            function=lazy("step:add_scores"),
            kind="measure",
            section=lazy("report:SECTION"),
            options=(ModelOptions, *SCORING_OPTIONS),
            rare_tables=("training",),
            always_told=True,  # every number rests on the model
            names_model=True,
            outlasts_release=True,
            is_outdated=_is_of_an_ngram_without_memory,
            quick_options={"model": "ngram"},  # which needs no download
            hint=NEEDS_TEXT,
            suggest=lazy("costs:suggest_finetuning"),
        ),
        Step(
            name="context",
            title="The context's own part",
            function=lazy("context:add_context_control"),
            kind="analysis",
            needs=("information",),
            reads=PEOPLE,
            claims=(CONTEXT,),
            told_under="information",
        ),
    ),
    commands=(_SCORE,),
    measures=_MEASURES,
    sum_up=lazy("doubts:withhold_guesses"),
)
