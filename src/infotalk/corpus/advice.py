"""Reading a source under review. Where that raises a doubt, each mend is tried on the source before it is printed."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby

import pandas as pd

from infotalk.corpus.arrays import first_cells
from infotalk.corpus.files import Log
from infotalk.corpus.mends import DoubtError, Mend
from infotalk.corpus.readers.columns import quoted
from infotalk.corpus.review import review
from infotalk.corpus.transcript import Transcript
from infotalk.errors import InfotalkError
from infotalk.options.read import ReadOptions

Reading = Callable[[ReadOptions], Transcript]
_AWKWARD = re.compile('[,="$`!]')
_MOST_STEPS = 3  # a table may need its text, its speaker and its unit of time named
_MOST_COLUMNS = 30
_SHOWN_CHARACTERS = 30


def _stated(options: ReadOptions) -> frozenset[str]:
    """What the user's options leave no doubt of."""
    stated = {ours for ours, _ in options.columns}
    stated |= {part for part in ("speaker", "dialogue") if f"{{{part}}}" in (options.name_pattern or "")}
    if options.time_unit:
        stated.add("time_unit")
    return frozenset(stated)


def _as_typed(new: ReadOptions, old: ReadOptions) -> str:
    flags = []
    if new.columns != old.columns:
        # A column is found by its letters and digits, so what a shell or a list would trip on can go.
        columns = ",".join(
            f"{ours}=" + ",".join(_AWKWARD.sub(" ", yours) for _, yours in pairs)
            for ours, pairs in groupby(new.columns, key=lambda pair: pair[0])
        )
        is_plain = all(character.isalnum() or character in "=,._-" for character in columns)
        flags.append(f"--columns {columns}" if is_plain else f'--columns "{columns}"')
    if new.time_unit != old.time_unit:
        flags.append(f"--time-unit {new.time_unit}")
    if new.turn_separator != old.turn_separator:
        flags.append(f'--turn-separator "{new.turn_separator}"')
    if new.line_pattern != old.line_pattern:
        flags += [f'--line-pattern "{pattern}"' for pattern in new.line_pattern]
    if new.skip_lines != old.skip_lines:
        flags += [f'--skip-lines "{pattern}"' for pattern in new.skip_lines]
    return " ".join(flags)


def _has_no_exchange(transcript: Transcript) -> bool:
    """Whether each of several dialogues is one utterance. A user may mean that, but we never suggest it."""
    rows = transcript.utterances
    return len(rows) > 1 and "dialogue" in rows and rows["dialogue"].is_unique


def _is_one_lump(transcript: Transcript) -> bool:
    """Whether a whole file would be one utterance, with no name and no time."""
    rows = transcript.utterances
    return len(rows) == 1 and not any(rows[name].notna().any() for name in ("speaker", "start") if name in rows)


def _tried(
    read: Reading, mend: Mend, options: ReadOptions, *, stated: frozenset[str], steps: int = _MOST_STEPS
) -> ReadOptions | None:
    """The options with a mend, and with the further mends that it calls for; None if no sound reading comes of it."""
    options = mend.applied(options)
    if mend.confirms:
        stated |= {mend.confirms}
    try:
        transcript = review(read(options), "", stated)
    except DoubtError as doubt:
        # A further mend adds to this one. It must not take back what the lead of this one says.
        # What the user must vouch for counts against a mend, unless that one only tells the dialogues apart.
        may_vouch = {None, "speaker", "time_unit"} if mend.columns.keys() == {"dialogue"} else {None}
        suggestions = [
            further
            for further in doubt.mends
            if steps > 1 and further.confirms in may_vouch and further.columns.keys().isdisjoint(mend.columns)
        ]
        trials = (_tried(read, further, options, stated=stated, steps=steps - 1) for further in suggestions)
        working = [trial for trial in trials if trial]
        if len(working) > 1 or (working and any(further.confirms for further in suggestions)):
            return options  # the choice between them is the user's, at the next stop
        return working[0] if working else None
    except InfotalkError:
        return None
    if _is_one_lump(transcript):
        return None
    if mend.speakers and mend.speakers != tuple(transcript.utterances.get("speaker", pd.Series()).dropna()):
        return None
    return None if _has_no_exchange(transcript) and mend.confirms in (None, "text") else options


def _column_samples(table: pd.DataFrame) -> str:
    samples = []
    for name in table.columns[:_MOST_COLUMNS]:
        cells = (
            " ".join(str(cell).split())[:_SHOWN_CHARACTERS] for cell in first_cells(table[name]) if cell is not None
        )
        samples.append(f"{name} has {quoted(list(dict.fromkeys(cells))[:2]) or 'nothing'}")
    return "Column " + "; ".join(samples)


@contextmanager
def _unrecorded(log: Log) -> Iterator[None]:
    n_notes, columns_found, answers = len(log.notes), set(log.columns_found), log.answers
    log.answers = {}
    try:
        yield
    finally:
        del log.notes[n_notes:]
        log.columns_found, log.answers = columns_found, answers


def read_or_advise(read: Reading, where: str, options: ReadOptions, log: Log) -> Transcript:
    """What a reader makes of a source, if it passes the review. Otherwise the error gives the mends that do."""
    stated = _stated(options)
    try:
        return replace(review(read(options), where, stated), text_mends=None)  # which would keep the text in memory
    except DoubtError as doubt:
        with _unrecorded(log):
            trials = [(mend, _tried(read, mend, options, stated=stated)) for mend in doubt.mends]
        working = [(mend, new) for mend, new in trials if new and new != options]
        sentences = [doubt.cause, *(f"{mend.lead}: {_as_typed(new, options)}" for mend, new in working)]
        if all(mend.confirms for mend, _ in working):
            sentences.append(doubt.advice)
            if doubt.table is not None:
                sentences.append(_column_samples(doubt.table))
        raise doubt.kind(". ".join(sentences)) from None
