"""How an option is declared."""

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from infotalk.errors import OptionError


@dataclass(frozen=True)
class Kind:
    """The values that an option takes. `parse` gets typed text or a Python value, and may raise.

    `annotation` is the type that editors show, in the names of `infotalk/types.py`.
    """

    metavar: str
    expected: str
    parse: Callable[[Any], Any]
    repeatable: bool = False
    annotation: str = "str | float"
    python_only: bool = False

    @property
    def takes_models(self) -> bool:
        """Whether, in Python, a model in memory may stand for the name."""
        return self.metavar == "MODEL"


class BadValueError(OptionError):
    """A value that an option's `Kind` does not take."""

    def __init__(self, keyword: str, value: Any, expected: str) -> None:
        super().__init__(f"{flag_name(keyword)} is {value!r}; it takes {expected}")
        self.keyword, self.value, self.expected = keyword, value, expected

    def __reduce__(self) -> tuple[Any, ...]:
        return OptionError, self.args


def _checked(value: Any, allowed: bool) -> Any:
    if not allowed:
        raise ValueError(value)
    return value


def _several(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, list | tuple) else (value,)


def _text(value: Any) -> str:
    return str(os.fspath(value))


def _names(value: Any) -> tuple[str, ...]:
    return tuple(name.strip() for item in _several(value) for name in _text(item).split(",") if name.strip())


def _assignments(value: Any) -> tuple[tuple[str, str], ...]:
    if isinstance(value, Mapping):
        return tuple((str(key), str(item)) for key, items in value.items() for item in _several(items))
    pairs: list[tuple[str, str]] = []
    for item in _several(value):
        if isinstance(item, tuple | list):  # a list is how run.json holds it
            pairs.append((item[0], item[1]))
            continue
        for part in _names(item):
            key, equals, assigned = part.partition("=")
            # In `speaker=INV,EXP` the second value belongs to the same key.
            pairs.append((key.strip(), assigned.strip()) if equals else (pairs[-1][0], part))
    return tuple(pairs)


def _table(value: Any) -> Any:
    return value if hasattr(value, "columns") else _text(value)


def _literal(words: tuple[str, ...]) -> str:
    return "Literal[" + ", ".join(f'"{word}"' for word in words) + "]"


def one_of(*words: str) -> Kind:
    """One of some fixed words."""
    expected = "one of " + ", ".join(words)
    return Kind("|".join(words), expected, lambda value: _checked(value, value in words), annotation=_literal(words))


def whole(minimum: int, *words: str) -> Kind:
    """A whole number from `minimum` up, or one of `words`."""

    def parse(value: Any) -> int | str:
        return value if value in words else _checked(int(str(value)), int(str(value)) >= minimum)

    expected = " or ".join([*words, f"a whole number from {minimum}"])
    return Kind("|".join([*words, "N"]), expected, parse, annotation=f"int | {_literal(words)}" if words else "int")


def number(above: float, below: float = math.inf) -> Kind:
    """A number strictly between two bounds."""
    expected = f"a number above {above:g}" + (f" and below {below:g}" if below < math.inf else "")
    return Kind("X", expected, lambda value: _checked(float(value), above < float(value) < below), annotation="float")


def _text_type(metavar: str) -> str:
    return "Model" if metavar == "MODEL" else "str" if metavar in ("COL", "CODE", "NAME", "PATTERN") else "StrPath"


def text(metavar: str) -> Kind:
    """Free text or a path."""
    return Kind(metavar, "text or a path", _text, annotation=_text_type(metavar))


def texts(metavar: str) -> Kind:
    """Free text or a path, given any number of times."""
    annotation = "{0} | Sequence[{0}]".format(_text_type(metavar))
    return Kind(metavar, "text or a list of texts", lambda value: tuple(map(_text, _several(value))), True, annotation)


def names(metavar: str) -> Kind:
    """A list of names, repeated or separated by commas."""
    return Kind(metavar, "names separated by commas", _names, True, "Names")


def assignments(metavar: str) -> Kind:
    """`key=value` pairs; in Python also a dict."""
    return Kind(metavar, f"{metavar}, separated by commas", _assignments, True, "Assignments")


FLAG = Kind("", "True or False", lambda value: _checked(value, isinstance(value, bool)), annotation="bool")
TABLE = Kind("FILE", "a path or a DataFrame", _table, annotation="Table")
TABLES = Kind(
    "FILE", "paths or DataFrames", lambda value: tuple(map(_table, _several(value))), True, "Table | Sequence[Table]"
)


def option(default: Any, kind: Kind, help: str, *, recorded: bool = True, elsewhere: str | None = None) -> Any:
    """Declare a field of an `Options` class.

    `recorded` is false if it cannot change a number. `elsewhere` is its keyword in commands other than its own, where
    another option has its name.
    """
    return field(default=default, metadata={"kind": kind, "help": help, "recorded": recorded, "elsewhere": elsewhere})


def flag_name(keyword: str) -> str:
    """The command line's spelling of a keyword: `min_context` is `--min-context`."""
    return "--" + keyword.strip("_").replace("_", "-")


@dataclass(frozen=True)
class Options:
    """Options that travel together. Values are parsed and checked on construction."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            value, kind = getattr(self, declared.name), declared.metadata["kind"]
            try:
                parsed = declared.default if value is None else kind.parse(value)
            except (ValueError, TypeError, IndexError):
                raise BadValueError(declared.name, value, kind.expected) from None
            object.__setattr__(self, declared.name, parsed)
