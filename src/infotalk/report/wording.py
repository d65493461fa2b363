"""Numbers and names as sentences write them."""

from collections.abc import Mapping
from typing import Any

from infotalk.catalogue.measures import measure_words
from infotalk.report.references import model_citation


def counted(n: float, noun: str, plural: str | None = None) -> str:
    """`1 dialogue`, `1,204 dialogues`."""
    return f"{n:,.0f} {noun if n == 1 else plural or noun + 's'}"


def capitalised(words: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters as they are."""
    return words[:1].upper() + words[1:]


def as_subject(words: str) -> str:
    """Words that a verb follows: `the share, for the role giver` gets its second comma. One in quotes is the user's."""
    return f"{words}," if ", " in words.rpartition('"')[2] else words


def p_value(p: float, name: str = "p") -> str:
    """`p = .032`, `p < .001`."""
    return f"{name} < .001" if p < 0.001 else f"{name} = " + f"{p:.3f}".removeprefix("0")


def interval(low: float, high: float, spec: str = ".2f") -> str:
    """`95% CI 0.10 to 0.32`."""
    return f"95% CI {low:{spec}} to {high:{spec}}"


def listed(items: list[str]) -> str:
    """`a, b and c`, or nothing if there are no items."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def titled(kind: str, label: object) -> str:
    """`the role giver`. A label that names its own kind, as `role 2` does, stands alone."""
    return str(label) if str(label).startswith(f"{kind} ") else f"the {kind} {label}"


def model_name(model: Mapping[str, Any]) -> str:
    details = [f"revision {model['revision'][:10]}", model_citation(model["name"])]
    return f"{model['name']} ({'; '.join(filter(None, details))})"


def value_words(column: str) -> str:
    """A column as a paper's methods name it."""
    return measure_words(column) or f"the column {column}"


def percent(share: float) -> str:
    """A share below 10% gets a decimal place, and none is rounded to nothing."""
    if 0 < share < 0.0005:
        return "under 0.1%"
    return f"{share:.1%}" if 0 < share < 0.095 else f"{share:.0%}"


def quoted(text: str, longest: int = 50) -> str:
    """A user's text in quotation marks, cut short after so many characters."""
    return f"“{text[:longest].rstrip()}…”" if len(text) > longest else f"“{text}”"
