"""The `codes` step: each label's rate, for speakers, dialogues and roles."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
import pandas as pd

from infotalk.analyses.codes.codebook import Codebook, distinct_cells, labels_in, spellings
from infotalk.analyses.codes.rates import mark_rates, progress_in, rate_table
from infotalk.analyses.codes.spec import DEFAULT_COLUMN, RATE, CodeOptions, CodesRecord
from infotalk.analyses.turns.marks import MARKS
from infotalk.catalogue.declarations import LabelMeasure
from infotalk.catalogue.registry import CORPUS, MEASURES
from infotalk.corpus.readers.columns import SYNONYMS, find_column, plain_name, quoted
from infotalk.engine.run import Run
from infotalk.errors import Note, OptionError
from infotalk.stats.amounts import task_roles
from infotalk.store.tables import KEYS

_NO_CODES = ("dialogue", "position", "speaker", "text", "raw_text", "start", "end")
_MOST_POOLED = 0.5  # If more of a column's rows than this have a rare label, it holds comments or numbers.
_MOST_NAMED = 40  # of the rare labels, in a note; `run.json` has them all


def named_columns(run: Run) -> list[str]:
    """The columns that `--codes` names: the user's own, or marks of `turns`."""
    if "utterances" not in run.tables:
        return []
    usable = [name for name in run.details[CORPUS]["columns"]["utterances"] if name not in _NO_CODES]
    columns = []
    for name in run.peek(CodeOptions).columns:
        column = name if name in MARKS else find_column(usable, run.name_now(name))
        if column is None and plain_name(name) in map(plain_name, SYNONYMS[DEFAULT_COLUMN].split()):
            column = find_column(usable, DEFAULT_COLUMN)  # Reading has renamed it.
        if column is None:
            there_are = f"There are: {quoted(usable, 20)}" if usable else "Add one to the transcripts' table"
            raise OptionError(f"--codes names {name!r}, which is no column of labels. {there_are}")
        if column in run.details[CORPUS].get("emptied", []):
            raise OptionError(
                f"--codes names {name!r}, which an earlier --unit emptied wherever it joined different codes. "
                "Give the transcripts themselves, with both --unit and --codes"
            )
        columns.append(column)
    return list(dict.fromkeys(columns))


def code_column(run: Run, name: str) -> pd.Series:
    """A column of codes. A mark of `turns` has two labels, such as `question` and `no question`."""
    if name not in MARKS:
        return run.utterances[name]
    kind = name.removeprefix("is_")
    return run.utterances[name].map({True: kind, False: f"no {kind}"})


def _fault(column: pd.Series, book: Codebook) -> str | None:
    """Why a column cannot serve as codes, if it cannot."""
    if not book.rates:
        return "it is empty"
    if len(book.rates) == 1 and not book.rare:
        return f"its only label is {quoted(book.labels)}, and empty cells are not coded. Give those a label such as no"
    n_by_label, n_coded = book.coding(column).counts(np.arange(len(column)))
    if book.rare and n_by_label[-1] > _MOST_POOLED * n_coded:
        return f"most of its rows have one of {len(book.rare):,} rare values. Group them in a column of your own"
    return None


def _notes(column: pd.Series, book: Codebook) -> Iterator[Note]:
    known = book.known
    labels_by_cell = {cell: labels_in(cell, known) for cell in distinct_cells(column)[1] if cell.strip()}
    if len(respelled := [text for text, label in spellings(column)["label"].items() if text != label]):
        why = "each counts as the label that differs from it only in case"
        yield Note(f"spellings in {book.column}", quoted(respelled, _MOST_NAMED), why)
    if several := [cell for cell, labels in labels_by_cell.items() if len(labels) > 1]:
        yield Note(f"several labels in {book.column}", quoted(several), "such an utterance counts under each of them")
    if blanks := [cell for cell, labels in labels_by_cell.items() if not labels]:
        yield Note(f"cells of {book.column}", quoted(blanks), "their utterances count as not coded")
    if book.rare:
        why = f"they are pooled as {book.labels[-1]!r}, in {book.rates[book.labels[-1]]}"
        yield Note(f"rare labels of {book.column}", quoted(book.rare, _MOST_NAMED), why)


def _codebooks(run: Run) -> Iterator[Codebook]:
    is_named = bool(run.options(CodeOptions).codes)
    taken = set(MEASURES)
    for name in named_columns(run) if is_named else run.utterances.columns.intersection([DEFAULT_COLUMN]):
        if name in MARKS:
            run.need("turns")
        book = Codebook.of(code_column(run, name), taken)
        if not (fault := _fault(code_column(run, name), book)):
            taken.update(book.rates.values())
            yield book
        elif is_named and not run.purpose:  # An opening may well have no coded row.
            raise OptionError(f"--codes names {name!r}, but {fault}")
        else:
            run.note([Note("codes", name, fault)])


def codebooks(run: Run) -> list[Codebook]:
    """Those that the `codes` step has learnt."""
    return [Codebook(**fields) for fields in run.details["codes"]["codebooks"]]


def role_labels(utterances: pd.DataFrame) -> pd.Series | None:
    """Each utterance's role, if the dialogues have a few roles in common."""
    roles = list(map(str, task_roles(utterances)))
    return utterances["role"].astype("str").where(lambda role: role.isin(roles)) if roles else None


def add_codes(run: Run) -> CodesRecord:
    """Add `COL_LEVEL_rate` to `speakers` and `dialogues`, and make `code_rates`. Without codes it adds nothing."""
    table = run.utterances
    record = CodesRecord(codebooks=[], label_measures={})
    rate_tables = {}
    for book in _codebooks(run):
        column = code_column(run, book.column)
        record["codebooks"].append(asdict(book))
        run.note(_notes(column, book))
        rate_tables[book.column] = rate_table(
            book.coding(column), book.labels, roles=role_labels(table), progress=progress_in(table["dialogue"])
        )
        if book.column in MARKS:  # `turns` has added its rate.
            continue
        marks = book.marks(column)
        for name in ("speakers", "dialogues"):
            rates = mark_rates(marks, [table[key] for key in KEYS[name]])
            run.add_measures(name, rates.reset_index(), family=RATE.family)
        for label, name in book.rates.items():
            record["label_measures"][name] = LabelMeasure(measure=RATE.name, column=book.column, label=label)
    if rate_tables:
        run.put("code_rates", pd.concat(rate_tables, names=["by"]).reset_index("by").reset_index(drop=True))
    return record
