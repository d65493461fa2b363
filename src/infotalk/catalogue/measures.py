"""From a column's name to the measure that it holds, and to its words for sentences and figures."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from infotalk.catalogue.declarations import LabelMeasure, Measure
from infotalk.catalogue.registry import MEASURES

# A column that is made of another: the pattern of its name, and its words around the other's.
_DERIVED = {
    r"(?P<of>.+)_by_(?P<role>role .+)": "{of}, for {role}",
    r"(?P<of>.+)_by_(?P<role>.+)": "{of}, for the role {role}",
    r"(?P<of>.+)_ab": "{of}, first speaker to second",
    r"(?P<of>.+)_ba": "{of}, second speaker to first",
    r"(?P<of>.+)_shuffled": "{of} after shuffling",
    r"own_(?P<of>.+)": "{of}, the speaker's own",
    r"partner_(?P<of>.+)": "{of}, the partner's",
}

# A label's measure cannot be told by its name, since `heart_beat_rate` may as well be the user's own column.
_OF_THE_RESULT: ContextVar[Mapping[str, LabelMeasure]] = ContextVar("label measures")
_WORD_NOUN: ContextVar[str] = ContextVar("word noun", default="word")


def label_measures(details: Mapping[str, Any]) -> dict[str, LabelMeasure]:
    """By name, the measures that a result's steps have made for the user's labels."""
    return {name: made for record in details.values() for name, made in record.get("label_measures", {}).items()}


@contextmanager
def knowing_labels(details: Mapping[str, Any]) -> Iterator[None]:
    """While a result is worded or drawn, the functions below also know its labels' measures and its word noun."""
    labels_token = _OF_THE_RESULT.set(label_measures(details))
    noun_token = _WORD_NOUN.set(details.get("information", {}).get("word") or "word")
    try:
        yield
    finally:
        _OF_THE_RESULT.reset(labels_token)
        _WORD_NOUN.reset(noun_token)


def with_noun(phrase: str, noun: str) -> str:
    """One of our own phrases about words, with another noun for them. Function words and lists of words stay so."""
    return re.sub(r"(?<!function.)(?<!cue )(?<!list of )\bword(?=s?\b)(?! lists)", noun, phrase)


def in_result_noun(phrase: str) -> str:
    """One of our own phrases, with "character" for "word" if the result that is being worded counts characters."""
    return with_noun(phrase, _WORD_NOUN.get())


def label_measure_in(column: str, made: Mapping[str, LabelMeasure]) -> str | None:
    """Which of the measures that were `made` for labels a column holds or is made of, if any."""
    if column in made:
        return column
    inner = (parts["of"] for pattern in _DERIVED if (parts := re.fullmatch(pattern, column)))
    return next(filter(None, (label_measure_in(name, made) for name in inner)), None)


def filled(template: str, column: str, label: str) -> str:
    """The name or the words of a declared measure, for one label of one column."""
    return re.sub("COL|LEVEL", lambda blank: column if blank[0] == "COL" else label, template)


def _described(column: str) -> tuple[Measure, str] | None:
    """The declared measure that a column holds or is made of, and the column's own words."""
    if column in MEASURES:
        return MEASURES[column], in_result_noun(MEASURES[column].words)
    if made := _OF_THE_RESULT.get({}).get(column):
        measure = MEASURES[made["measure"]]
        return measure, filled(measure.words, made["column"], made["label"])
    for pattern, template in _DERIVED.items():
        parts = re.fullmatch(pattern, column)
        if parts and (inner := _described(parts["of"])):
            measure, words = inner
            return measure, template.format(**parts.groupdict() | {"of": words})
    return None


def measure_of(column: str) -> Measure | None:
    """The declared measure that a column holds or is made of. None for a column that is the user's own."""
    described = _described(column)
    return described and described[0]


def measure_words(column: str) -> str | None:
    """`the share of backchannels, for the role giver`. None for a column that is the user's own."""
    described = _described(column)
    return described and described[1].replace("the role role ", "role ")  # the alias of a role is `role 1`


def measure_name(column: str) -> str:
    """For a sentence: a measure's words, or the name of a column that is the user's own."""
    return measure_words(column) or column


def measure_label(column: str) -> str:
    """For an axis."""
    words = measure_words(column)
    if words is None:
        return column
    label = words.removeprefix("the ")
    return label[0].upper() + label[1:]


def is_amount(column: str, family: str) -> bool:
    """Whether a column only counts words, utterances or seconds. Its family tells ours from the user's namesakes."""
    measure = measure_of(column)
    return family == "length" or (measure is not None and measure.is_amount and measure.family == family)
