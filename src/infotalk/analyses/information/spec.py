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
        "A Hugging Face causal model, a model folder, an ARPA file, or ngram to train on the corpus "
        "itself. The default is gpt2 for English, and otherwise ngram.",
    )
    finetune: bool = option(False, FLAG, "Fine-tune the model on the corpus, cross-fitted by dialogue.")
    per: str = option("word", one_of("word", "token", "character"), "What h_* divides bits by.")


@dataclass(frozen=True)
class ValueOptions(Options):
    """Analysis"""

    value: str | None = option(None, text("COL"), "The numeric column to analyse, in place of the default.")


_HIGHEST_ORDER = 9


@dataclass(frozen=True)
class FitOptions(Options):
    """Training"""

    order: int = option(3, whole(1), f"The n-gram's order, up to {_HIGHEST_ORDER}.")
    mix_weight: float | None = option(
        None, number(0, 1), "This corpus's weight in a mix with another n-gram. The default is fitted on held-out talk."
    )
    held_out: float = option(0.1, number(0, 1), "The share of the training dialogues that measures held-out loss.")
    epochs: int | None = option(None, whole(1), "The most passes over the corpus: 3 to fine-tune, 20 for a GRU.")
    learning_rate: float | None = option(None, number(0, 1), "The peak rate: 5e-5 to fine-tune, 0.005 for a GRU.")
    batch_size: int | None = option(None, whole(1), "The windows in a training step: 8 to fine-tune, 16 for a GRU.")
    train_window: int | None = option(
        None, whole(4), "The tokens in a training window: 256 to fine-tune, 64 for a GRU."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.order > _HIGHEST_ORDER:
            raise OptionError(f"--order is {self.order}; it takes a whole number from 1 to {_HIGHEST_ORDER}")


@dataclass(frozen=True)
class TrainingOptions(FitOptions):
    """Training"""

    folds: int = option(5, whole(2), "The parts of the corpus, each scored by a model trained on the others.")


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
    Measure("n_tokens", "the number of tokens", unit="tokens", family="information", is_amount=True),
    Measure("context_tokens", "the tokens of context", unit="tokens", family="information", is_amount=True),
    Measure("bits_alone", "an utterance's bits without context", unit="bits", family="information"),
    Measure("bits_context", "an utterance's bits in context", unit="bits", family="information"),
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
    summary="Give every utterance and word its information, with and without the dialogue's context.",
    steps=("information", "context"),
    prints=("utterances",),
    main=("model", "context", "per", "device", "precision", "output"),
    tables={
        "utterances": "bits a word, alone (h_alone) and in context (h_context), and their difference (mi)",
        "words": "each word's bits",
        "speakers": "their means",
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
