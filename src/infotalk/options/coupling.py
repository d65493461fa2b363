"""Measures between speakers, and their chance controls."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from infotalk.options.declare import FLAG, Kind, Options, names, option, text, whole


@dataclass(frozen=True)
class ControlOptions(Options):
    """Chance controls"""

    draws: int = option(200, whole(0), "Shuffles of each pair, and the most pseudo-partners; 0 for neither.")
    match: tuple[str, ...] = option(
        (), names("COLS"), "Take pseudo-partners only from dialogues that share these columns, such as the task."
    )


@dataclass(frozen=True)
class SpectraOptions(Options):
    """Spectra"""

    as_published: bool = option(
        False, FLAG, "Take relative phase from series with their mean and trend left in, as Xu and Reitter did."
    )


@dataclass(frozen=True)
class TagOptions(Options):
    """Parts of speech"""

    tagger: str = option(
        "auto",
        text("auto|none|PIPELINE"),
        "A spaCy pipeline. auto takes the transcripts' own tags, or else an installed pipeline for their language.",
    )


@dataclass(frozen=True)
class AlignmentOptions(Options):
    """Alignment"""

    lag: int = option(1, whole(1), "Compare a turn with the partner's last turn (1), the one before (2), and so on.")
    function_words: str | None = option(
        None, text("FILE"), "Your own function words: a line a category, as 'article: a, an, the'."
    )
    embedding_model: str | None = option(
        None, text("MODEL"), "A Hugging Face sentence encoder, which adds the similarity of turns in meaning."
    )


def _functions(value: Any) -> dict[str, Callable[..., Any]]:
    functions = dict(value)
    if not functions or not all(isinstance(name, str) and name and callable(one) for name, one in functions.items()):
        raise ValueError(value)
    return functions


@dataclass(frozen=True)
class CoupleOptions(Options):
    """Your own measures"""

    measures: dict[str, Callable[..., Any]] | None = option(
        None,
        Kind("", "a dict from names to functions", _functions, annotation="Measures", python_only=True),
        "Your own measures, by name. Each takes two speakers' utterances, as DataFrames, and returns a number.",
        recorded=False,
    )


@dataclass(frozen=True)
class CompareOptions(Options):
    """Comparisons"""

    by: tuple[str, ...] = option((), names("COLS"), "The columns whose values are contrasted: condition,role.")
    measures: tuple[str, ...] = option(
        (), names("COLS"), "The measures, or any numeric columns, to contrast. The default is every measure."
    )
    of_role: str | None = option(
        None, text("ROLE"), "Contrast this role's own values. A --by column that names a role's people implies it."
    )
