"""Messages whose mend is an option. It is tried on the file before it is printed."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from infotalk.corpus.files import Log
from infotalk.corpus.transcript import Transcript
from infotalk.errors import InfotalkError, InputError
from infotalk.options.read import ReadOptions

Reading = Callable[[ReadOptions], Transcript]
_AWKWARD = re.compile('[,="$`!]')
_MOST_STEPS = 3  # a table may need its text, its speaker and its unit of time named


@dataclass(frozen=True)
class Mend:
    """Options to add, and the words that lead up to them."""

    lead: str
    columns: dict[str, str] = field(default_factory=dict)
    time_unit: str | None = None

    def applied(self, options: ReadOptions) -> ReadOptions:
        columns = tuple((dict(options.columns) | self.columns).items())
        return replace(options, columns=columns, time_unit=self.time_unit or options.time_unit)


class DoubtError(InputError):
    """A fault that options may mend. The user gets an error of `kind`, with the mends that work, or else `advice`."""

    def __init__(self, cause: str, mends: Iterable[Mend], advice: str, kind: type[InputError] = InputError) -> None:
        super().__init__(f"{cause}. {advice}")
        self.cause, self.mends, self.kind = cause, list(mends), kind


def _as_typed(new: ReadOptions, old: ReadOptions) -> str:
    # A column is found by its letters and digits, so what a shell or a list would trip on can go.
    columns = ",".join(f"{ours}={_AWKWARD.sub(' ', yours)}" for ours, yours in new.columns)
    is_plain = all(character.isalnum() or character in "=,._-" for character in columns)
    flags = [f"--columns {columns}" if is_plain else f'--columns "{columns}"'] * (new.columns != old.columns)
    return " ".join(flags + [f"--time-unit {new.time_unit}"] * (new.time_unit != old.time_unit))


def _working(read: Reading, options: ReadOptions, steps: int = _MOST_STEPS) -> ReadOptions | None:
    """These options if the source can be read with them, or with the further mends that it then asks for."""
    try:
        read(options)
    except DoubtError as doubt:
        further = (_working(read, mend.applied(options), steps - 1) for mend in doubt.mends if steps > 1)
        return next(filter(None, further), None)
    except InfotalkError:
        return None
    return options


def read_or_advise(read: Reading, options: ReadOptions, log: Log) -> Transcript:
    try:
        return read(options)
    except DoubtError as doubt:
        n_notes, found = len(log.notes), set(log.columns_found)
        tried = [(mend, _working(read, mend.applied(options))) for mend in doubt.mends]
        del log.notes[n_notes:]
        log.columns_found = found
        advice = [f"{mend.lead}: {_as_typed(new, options)}" for mend, new in tried if new]
        raise doubt.kind(". ".join([doubt.cause, *advice]) if advice else str(doubt)) from None
