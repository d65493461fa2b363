"""Named tables that load when asked for, and can be gone through in pieces."""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeAlias

import pandas as pd

# A table that may not fit in memory: each call yields its rows again, in order, in at least one frame.
Pieces = Callable[[], Iterator[pd.DataFrame]]
Table: TypeAlias = pd.DataFrame | Pieces


class Tables(Mapping[str, pd.DataFrame]):
    """Tables by name. Indexing loads a table whole and keeps it; `pieces` does neither."""

    def __init__(self, tables: Mapping[str, Table] | None = None) -> None:
        self.held: dict[str, Table] = dict(tables or {})

    def __getitem__(self, name: str) -> pd.DataFrame:
        if not isinstance(self.held[name], pd.DataFrame):
            self.held[name] = pd.concat(self.pieces(name), ignore_index=True)
        return self.held[name]

    def __contains__(self, name: object) -> bool:
        return name in self.held

    def __iter__(self) -> Iterator[str]:
        return iter(self.held)

    def __len__(self) -> int:
        return len(self.held)

    def pieces(self, name: str) -> Iterator[pd.DataFrame]:
        table = self.held[name]
        return iter([table]) if isinstance(table, pd.DataFrame) else table()

    def columns(self, name: str) -> list[str]:
        """A table's column names, without loading all of it; none if there is no such table."""
        return list(next(self.pieces(name)).columns) if name in self else []
