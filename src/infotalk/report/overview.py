"""The answer first: what the corpus is, what was found, and what was not. The report and the summary open with it."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from infotalk.report import contents
from infotalk.report.claims import claims_of, question
from infotalk.store.tables import Tables

_MOST_FOUND, _FROM_A_SECTION, _MANY_SECTIONS = 6, 2, 3


class Found(NamedTuple):
    """A claim that was found. Its `size` and that size's bounds are multiples of an effect that is negligible."""

    step: str
    sentence: str
    size: float
    low: float
    high: float

    @property
    def size_words(self) -> str:
        """Not "large" or "small", which readers take for Cohen's: most limits are not in SDs of the dialogues."""
        if np.isnan(times := abs(self.size)):
            return ""
        return "Too small to matter" if times < 1 else f"{times:.{int(times < 3)}f} × the least that matters"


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
    """The largest, with room for every section's own. Of a section's claims of one kind, the surest stands for all.

    The largest of many would mostly be the one that is measured worst.
    """
    sureness = (found["estimate"] / (found["high"] - found["low"])).abs()
    rows = found.loc[sureness.sort_values(ascending=False, kind="stable").index].drop_duplicates(["section", "claim"])
    sizes = (rows["estimate"] / rows["negligible"].where(rows["negligible"] > 0)).abs()
    rows = rows.loc[sizes.sort_values(ascending=False, kind="stable").index]
    place = rows.groupby("section").cumcount()
    kept = place[place < _FROM_A_SECTION].sort_values(kind="stable").index[: max(_MOST_FOUND, (place == 0).sum())]
    return [_found(row) for row in rows[rows.index.isin(kept)].itertuples()]


def _not_found(step: str, rows: pd.DataFrame, told: str) -> list[NotFound]:
    """The first question that a section tells, of a kind in which it found nothing; a tested one, if there is one."""
    rows = rows[~rows["claim"].isin(rows["claim"][rows["verdict"] == "found"])]
    places = [len(told.partition(contents.claim_sentence(row))[0]) for row in rows.itertuples()]
    first = rows.iloc[np.lexsort((places, rows["verdict"] == "untested"))[:1]]
    more = f" (and {len(rows) - 1} more with no finding)" * (len(rows) > 1)
    statements = contents.section_of(step).claims
    return [NotFound(step, row.verdict, f"{question(row, statements)}{more}.") for row in first.itertuples()]


def _for_one_reason(untested: pd.DataFrame) -> list[NotFound]:
    """A line for each reason, in place of the same reason under every section."""
    return [
        NotFound(
            rows["section"].iloc[0],
            "untested",
            f"{len(rows):,} claims in {rows['section'].nunique()} sections, since {why}.",
        )
        for why, rows in untested.groupby("why", sort=False)
    ]


def overview(tables: Tables, record: contents.Record) -> Overview:
    lead, not_found, steps = {}, [], contents.present(record)
    claims = pd.concat([claims_of(tables, step).assign(section=step) for step in steps])
    untested = claims[claims["verdict"] == "untested"]
    widely = untested[untested.groupby("why")["section"].transform("nunique") >= _MANY_SECTIONS]
    for step in steps:
        lines = contents.findings(step, tables, record)
        if count := contents.section_of(step).lead:
            lead[step] = lines[:count]
        rows = claims[claims["section"] == step].drop(widely.index, errors="ignore")
        not_found += _not_found(step, rows, " ".join(lines))
    found = claims[claims["verdict"] == "found"]
    return Overview(lead, _chosen(found) if len(found) else [], len(found), not_found + _for_one_reason(widely))
