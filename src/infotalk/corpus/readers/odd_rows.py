"""The rows of a table that are no talk, such as titles, units, headings and totals."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from infotalk.corpus.arrays import first_cells, strings
from infotalk.corpus.files import Log
from infotalk.corpus.losses import LeftOut, Loss
from infotalk.corpus.mends import DoubtError, Mend
from infotalk.corpus.readers.cells import as_text
from infotalk.corpus.readers.column_contents import are_times
from infotalk.corpus.readers.column_guesses import has_header
from infotalk.corpus.readers.columns import likely_meaning, quoted
from infotalk.corpus.readers.line_patterns import spaced
from infotalk.corpus.readers.speaker_labels import looks_like_name
from infotalk.corpus.readers.spreadsheet import TOTALS, Sheet
from infotalk.errors import Note

_FOR_MODELS = {"system", "developer", "tool", "function"}
_SIDES_OF_MODEL_LOG = ({"user", "human"}, {"assistant", "gpt", "model"})
_TOP, _FEWEST_BELOW = 10, 3  # rows that may be titles or units, and rows below them that show what talk is like
_AWKWARD = re.compile(r"[$`!\\*{}]+")  # a shell, or a pattern, gives these a meaning


def without_asides(sheet: Sheet, ours: dict[str, str], left_out: LeftOut, log: Log) -> Sheet:
    """Without rows that are no talk: the header again, a heading, a total, or no speaker and nothing said."""
    cells, said = sheet.cells, next((ours[name] for name in ("text", "word", "value") if name in ours), None)
    if said is None or "speaker" not in ours:
        return sheet
    speakers = as_text(cells[ours["speaker"]])
    labels = set(pc.unique(strings(speakers)).to_pylist())
    is_model_log = ours["speaker"].lower() != "speaker" and all(labels & side for side in _SIDES_OF_MODEL_LOG)
    if is_model_log and (prompts := labels & _FOR_MODELS):
        why = f"those of {quoted(sorted(prompts))} are left out, as a chat model's instructions and tools"
        log.notes.append(Note("rows", sheet.where, why))
        left_out.add(Loss.MODEL, cells[said][speakers.isin(prompts)])
        return without_asides(sheet._replace(cells=cells[~speakers.isin(prompts)]), ours, left_out, log)
    if ours["speaker"] not in labels and not cells[said].hasnans:
        return sheet
    is_silent = cells[said].isna()
    nobody, again = speakers.isna(), speakers == ours["speaker"]
    if "text" in ours:
        nobody.iloc[-1] |= str(speakers.iloc[-1]).lower() in TOTALS
        if sheet.untyped and not is_silent.all():  # a heading fills one cell, with a label that never says anything
            nobody |= (cells.count(axis=1) == 1) & ~speakers.isin(speakers[~is_silent].unique())
    aside = (nobody & is_silent) | (again & (as_text(cells[said]) == said) if again.any() else False)
    if not aside.any():
        return sheet
    why = f"{aside.sum():,} left out, in which nobody speaks or the header comes again; first row {aside.idxmax()}"
    log.notes.append(Note("rows", sheet.where, why))
    return sheet._replace(cells=cells[~aside])


def _pattern(row: Sequence[object]) -> str:
    """What `--skip-lines` needs to leave out a row, and its like in the study's other files."""
    line = spaced(" ".join(cell for cell in row if isinstance(cell, str)))
    # Numbers change from file to file. But a pattern with only one word might fit the talk too.
    has_words = len(re.findall(r"[^\W\d]{2,}", line)) > 1
    return _AWKWARD.sub("*", re.sub(r"\d+", "*", line) if has_words else line)


def _n_above_numbers(cells: pd.DataFrame) -> int:
    """How many rows there are down to the last that has words in every column of numbers. A header or units do."""
    head = cells.head(2 * _TOP).to_numpy(object, na_value=None).T.tolist()
    for at in reversed(range(min(_TOP, len(cells) - _FEWEST_BELOW))):
        above = [column[at] for column in head if are_times(column[at + 1 :])]
        if above and all(cell and not re.search(r"(?i)\d|^(?:#?n/?a|nan|none|null)$", cell) for cell in above):
            return at + 1
    return 0


def title_mends(sheet: Sheet) -> Iterator[Mend]:
    """The way on if a title was taken for the header.

    The real one stands above numbers, has a name of ours, or follows a blank line.
    """
    if not sheet.untyped:
        return
    top = sheet.cells.head(_TOP)
    rows = [[cell for cell in row if isinstance(cell, str)] for row in top.to_numpy(object)]
    after_blanks = np.flatnonzero(np.diff(top.index) > 1) + 1
    named = (at for at, row in enumerate(rows) if any(map(likely_meaning, row)))
    first = _n_above_numbers(sheet.cells) - 1
    if (first := first if first >= 0 else max([*named, *after_blanks[:1]], default=-1)) >= 0:
        names = [name for name in top if not re.fullmatch(r"column_\d+", name)]
        patterns = tuple(dict.fromkeys(filter(None, map(_pattern, [names, *rows[:first]]))))
        yield Mend(f"If the header is {quoted(rows[first], 3)}", skip_lines=patterns)


def doubt_of_first_rows(sheet: Sheet, ours: dict[str, str]) -> DoubtError | None:
    """Rows of units or descriptions would be said by somebody who never speaks again, and are odd in another way."""
    if not sheet.untyped or "speaker" not in ours:
        return None
    speakers = first_cells(sheet.cells[ours["speaker"]])
    counts = Counter(speakers)
    n_lone = next((at for at, name in enumerate(speakers[:_TOP]) if counts[name] > 1), 0)
    if not n_lone:
        return None
    n_rows = _n_above_numbers(sheet.cells)
    if not 0 < n_rows <= n_lone:
        odd = [name for name in counts if name and not looks_like_name(name.strip())]
        n_rows = len(odd) if odd == speakers[:n_lone][: len(odd)] and has_header(sheet) else 0
    if not n_rows:
        return None
    patterns = tuple(map(_pattern, sheet.cells.head(n_rows).to_numpy(object).tolist()))
    mends = [
        Mend("If that is no talk", skip_lines=patterns),
        Mend("If it was said", {"speaker": ours["speaker"]}, confirms="speaker"),
    ]
    cause = f"{sheet.where}, row {sheet.cells.index[0]}: {quoted(patterns, 3)} may be units or more of the header"
    return DoubtError(cause, mends, "Else remove the rows that are no talk")
