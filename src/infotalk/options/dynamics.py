"""Topics, trends and peaks."""

from dataclasses import dataclass
from typing import Any

from infotalk.options.declare import FLAG, Kind, Options, names, number, one_of, option, text, whole


def _lengths(value: Any) -> tuple[int, ...]:
    items = value.split(",") if isinstance(value, str) else [value] if isinstance(value, int) else value
    return tuple(sorted({int(whole(0).parse(item)) for item in items}))


@dataclass(frozen=True)
class TopicOptions(Options):
    """Topics"""

    topic_method: str = option(
        "auto",
        one_of("auto", "cohesion", "texttiling"),
        "How automatic topics are found. auto is cohesion, which then learns from any labelled dialogues.",
    )
    topic_threshold: float = option(
        0.2,  # F1 is best at about half its own value, and free talk allows little more than 0.4
        number(0, 1),
        "The least probability of a topic boundary: lower gives finer topics, higher gives coarser ones.",
    )
    embedding_model: str | None = option(
        None,
        text("MODEL"),
        "A Hugging Face sentence encoder, with which topics follow meaning too; or none. A command that scores "
        "with a downloaded model takes one by default. Named in analyze, it also compares turns in meaning.",
    )


@dataclass(frozen=True)
class TrendOptions(Options):
    """Trends"""

    auto_topics: bool = option(False, FLAG, "Fit the topic models on automatic topics even if there are labels.")
    by: tuple[str, ...] = option((), names("COLS"), "Compare information between the labels of these columns: act.")
    rescore: int | str = option(
        3000,
        whole(0, "all"),
        "The words that are shuffled and scored again, to test a value in context; or all.",
    )
    context_lengths: tuple[int, ...] = option(
        (),
        Kind("N,N", "whole numbers from 0, separated by commas", _lengths),
        "Score again with only this many earlier utterances, and correlate with the full context: 0,1,2,4,7.",
    )


@dataclass(frozen=True)
class PeakOptions(Options):
    """Peaks"""

    peak_method: str = option(
        "high",
        one_of("high", "lof", "top"),
        "What is_peak marks: values far above their dialogue's for their length; local outliers; or the highest 2%.",
    )
