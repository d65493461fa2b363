"""Doubts about a reading, and the options that might settle them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from infotalk.errors import InputError
from infotalk.options.read import ReadOptions


@dataclass(frozen=True)
class Mend:
    """Options to add, and the words that lead up to them.

    A mend that `confirms` something, such as "speaker", asks the user to vouch for it. Any other mend is a
    suggestion of ours, and must pass every check. A pattern must also find the same `speakers`, turn by turn.
    """

    lead: str
    columns: Mapping[str, str | list[str]] = field(default_factory=dict)
    time_unit: str | None = None
    turn_separator: str | None = None
    line_pattern: tuple[str, ...] = ()
    skip_lines: tuple[str, ...] = ()
    confirms: str | None = None
    speakers: tuple[str, ...] = ()

    def applied(self, options: ReadOptions) -> ReadOptions:
        columns = [(ours, yours) for ours, yours in options.columns if ours not in self.columns]
        for ours, yours in self.columns.items():
            columns += [(ours, name) for name in ([yours] if isinstance(yours, str) else yours)]
        return replace(
            options,
            columns=tuple(columns),
            time_unit=self.time_unit or options.time_unit,
            turn_separator=self.turn_separator or options.turn_separator,
            line_pattern=self.line_pattern or options.line_pattern,
            skip_lines=options.skip_lines + self.skip_lines,
        )


class DoubtError(InputError):
    """A fault that options may mend.

    The user gets an error of `kind` with the mends that work. If none does, it has `advice`, and shows what the
    columns of `table` hold.
    """

    def __init__(
        self,
        cause: str,
        mends: Iterable[Mend],
        advice: str,
        *,
        kind: type[InputError] = InputError,
        table: pd.DataFrame | None = None,
    ) -> None:
        super().__init__(f"{cause}. {advice}")
        self.cause, self.mends, self.advice, self.kind, self.table = cause, list(mends), advice, kind, table
