"""The answer first: what the corpus is, what was found, and what was not. The report and the summary open with it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from infotalk.catalogue.registry import CORPUS
from infotalk.report import contents
from infotalk.report.claims import claims_of, question, sentence
from infotalk.report.section import Facts, Line
from infotalk.store.tables import Tables

_MOST_FOUND = 6  # on the first screen, unless more sections than that have a finding
_MOST_FROM_A_SECTION = 2
_MANY_SECTIONS = 3  # that are untested for one reason, for it to be told only once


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
        times = abs(self.size)
        if np.isnan(times):
            return ""
        if times < 1:
            return "Too small to matter"
        return f"{times:{'.1f' if times < 3 else '.0f'}} × the least that matters"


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


def _found(row: Any, facts: Facts) -> Found:
    scale = row.negligible if row.negligible > 0 else np.nan
    size, low, high = np.array([row.estimate, row.low, row.high]) / scale
    return Found(row.section, sentence(row, facts), size=size, low=low, high=high)


def _largest(found: pd.DataFrame) -> pd.DataFrame:
    """The largest findings, with room for every section's own.

    Of a section's claims of one kind the surest stands for all, since the largest of many would mostly be the one that
    is measured worst.
    """
    if found.empty:
        return found
    sureness = (found["estimate"] / (found["high"] - found["low"])).abs()
    rows = found.loc[sureness.sort_values(ascending=False, kind="stable").index].drop_duplicates(["section", "claim"])
    sizes = (rows["estimate"] / rows["negligible"].where(rows["negligible"] > 0)).abs()
    rows = rows.loc[sizes.sort_values(ascending=False, kind="stable").index]
    place = rows.groupby("section").cumcount()
    room = max(_MOST_FOUND, (place == 0).sum())
    kept = place[place < _MOST_FROM_A_SECTION].sort_values(kind="stable").index[:room]
    return rows[rows.index.isin(kept)]


def _first_open_question(rows: pd.DataFrame, lines: Sequence[Line], facts: Facts) -> NotFound | None:
    """The first question that a section tells, of a kind in which it found nothing; a tested one, if there is one."""
    rows = rows[~rows["claim"].isin(rows["claim"][rows["verdict"] == "found"])]
    if rows.empty:
        return None
    told = [line.claim for line in lines]
    places = [told.index(claim) if claim in told else len(told) for claim in rows.index]
    first = next(rows.iloc[np.lexsort((places, rows["verdict"] == "untested"))].itertuples())
    more = f" (and {len(rows) - 1} more with no finding)" if len(rows) > 1 else ""
    return NotFound(first.section, first.verdict, f"{question(first, facts)}{more}.")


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


def overview(tables: Tables, record: contents.Record, findings: Mapping[str, Sequence[Line]]) -> Overview:
    """`findings` has the lines of each section that is present."""
    facts, lead, not_found = Facts(CORPUS, tables, record), {}, []
    claims = pd.concat([claims_of(tables, step).assign(section=step) for step in findings])
    untested = claims[claims["verdict"] == "untested"]
    widely_untested = untested[untested.groupby("why")["section"].transform("nunique") >= _MANY_SECTIONS]
    for step, lines in findings.items():
        if count := contents.section_of(step).lead:
            lead[step] = [line.text for line in lines[:count]]
        rows = claims[claims["section"] == step].drop(widely_untested.index, errors="ignore")
        if open_question := _first_open_question(rows, lines, facts):
            not_found.append(open_question)
    found = claims[claims["verdict"] == "found"]
    return Overview(
        lead=lead,
        found=[_found(row, facts) for row in _largest(found).itertuples()],
        n_found=len(found),
        not_found=not_found + _for_one_reason(widely_untested),
    )
