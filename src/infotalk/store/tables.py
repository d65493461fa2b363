"""Named tables that load when asked for, and can be gone through in pieces."""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeAlias

import pandas as pd

# A table that may not fit in memory: each call yields its rows again, in order, in at least one frame.
Pieces = Callable[[], Iterator[pd.DataFrame]]
Table: TypeAlias = pd.DataFrame | Pieces

# The tables to which steps add columns, with the columns that name a row.
KEYS = {
    "utterances": ["dialogue", "position"],
    "speakers": ["dialogue", "speaker"],
    "dialogues": ["dialogue"],
    "pairs": ["dialogue", "speaker_a", "speaker_b"],
}
SPEAKER = KEYS["speakers"]


def pieces_of(table: Table) -> Iterator[pd.DataFrame]:
    return iter([table]) if isinstance(table, pd.DataFrame) else table()


def changed(table: Table, change: Callable[[pd.DataFrame], pd.DataFrame]) -> Table:
    """A table with a change made to each of its pieces, when they are asked for."""
    return change(table) if isinstance(table, pd.DataFrame) else lambda: map(change, table())


def side_by_side(table: Table, columns: Table) -> Iterator[pd.DataFrame]:
    """Two tables that have the same rows, though their pieces are cut in other places."""
    others = pieces_of(columns)
    waiting = next(others)
    for piece in pieces_of(table):
        while len(waiting) < len(piece):
            waiting = pd.concat([waiting, next(others)])
        yield piece.assign(**waiting.iloc[: len(piece)].set_axis(piece.index))
        waiting = waiting.iloc[len(piece) :]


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
        return pieces_of(self.held[name])

    def columns(self, name: str) -> list[str]:
        """A table's column names, without loading all of it; none if there is no such table."""
        return list(next(self.pieces(name)).columns) if name in self else []
