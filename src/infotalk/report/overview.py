"""The answer first: what the corpus is, what was found, and what was not. The report and the summary open with it."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from infotalk.report import contents
from infotalk.report.claims import claims_of, question
from infotalk.store.tables import Tables

_MOST_FOUND, _FROM_A_SECTION = 6, 2
# In multiples of a negligible effect. Where that is a fifth of an SD, these are Cohen's limits.
_SIZES = ((4, "A large effect"), (2.5, "A medium effect"), (1, "A small effect"), (0, "Too small to matter"))


class Found(NamedTuple):
    """A claim that was found. Its `size` and that size's bounds are multiples of an effect that is negligible."""

    step: str
    sentence: str
    size: float
    low: float
    high: float

    @property
    def size_words(self) -> str:
        if np.isnan(self.size):
            return ""
        times = abs(self.size)
        return next(words for least, words in _SIZES if times >= least)


class NotFound(NamedTuple):
    step: str
    verdict: str
    question: str


class Overview(NamedTuple):
    """`lead` has the lines that describe the corpus, by step. `found` has the largest of the `n_found` findings."""

    lead: dict[str, list[str]]
    found: list[Found]
    n_found: int
    not_found: list[NotFound]


def _found(row: Any) -> Found:
    scale = row.negligible if row.negligible > 0 else np.nan
    sizes = (one / scale for one in (row.estimate, row.low, row.high))
    return Found(row.section, contents.claim_sentence(row), *sizes)


def _chosen(found: pd.DataFrame) -> list[Found]:
    """The largest, with room for every section's own largest, and with no two of a kind from one section."""
    sizes = (found["estimate"] / found["negligible"].where(found["negligible"] > 0)).abs()
    rows = found.loc[sizes.sort_values(ascending=False, kind="stable").index].drop_duplicates(["section", "claim"])
    place = rows.groupby("section").cumcount()
    kept = place[place < _FROM_A_SECTION].sort_values(kind="stable").index[: max(_MOST_FOUND, (place == 0).sum())]
    return [_found(row) for row in rows[rows.index.isin(kept)].itertuples()]


def _not_found(step: str, rows: pd.DataFrame) -> list[NotFound]:
    """A section's first question of a kind in which it found nothing; one that could be tested, if there is one."""
    rows = rows[~rows["claim"].isin(rows["claim"][rows["verdict"] == "found"])]
    first = rows.iloc[np.argsort(rows["verdict"] == "untested", kind="stable")[:1]]
    more = f" (and {len(rows) - 1} more with no finding)" * (len(rows) > 1)
    statements = contents.section_of(step).claims
    return [NotFound(step, row.verdict, f"{question(row, statements)}{more}.") for row in first.itertuples()]


def overview(tables: Tables, record: contents.Record) -> Overview:
    lead, not_found, found = {}, [], []
    for step in contents.present(record):
        section, rows = contents.section_of(step), claims_of(tables, step)
        if section.lead:
            lead[step] = contents.findings(step, tables, record)[: section.lead]
        found += [rows[rows["verdict"] == "found"]] * bool((rows["verdict"] == "found").any())
        not_found += _not_found(step, rows)
    return Overview(lead, _chosen(pd.concat(found)) if found else [], sum(map(len, found)), not_found)
