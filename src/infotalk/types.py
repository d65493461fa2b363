"""The types that the functions' signatures name. Only type checkers and editors need to import this."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import pandas as pd

from infotalk.engine.result import Result


class OwnScorer(Protocol):
    """The least of `infotalk.Scorer`."""

    def score(self, utterances: Any, /) -> Any: ...


class Pipeline(Protocol):
    """Anything that holds a transformers model and its tokenizer."""

    model: Any
    tokenizer: Any


class Frame(Protocol):
    """A pandas DataFrame. Without its stubs, naming the class would let any value through."""

    @property
    def columns(self) -> Any: ...


StrPath: TypeAlias = str | os.PathLike[str]
Table: TypeAlias = StrPath | Frame
Source: TypeAlias = Table | Result
Model: TypeAlias = StrPath | tuple[Any, Any] | Pipeline | OwnScorer
Names: TypeAlias = str | Sequence[str]
Assignments: TypeAlias = str | Sequence[str] | Mapping[str, Any]
Measures: TypeAlias = Mapping[str, Callable[[pd.DataFrame, pd.DataFrame], Any]]
