"""The sentences and the figure of `robustness`. They treat all results alike, and never pick one."""

import numpy as np
import pandas as pd

from infotalk.analyses.robustness.figures import PLOTS
from infotalk.report.claims import VERDICTS
from infotalk.report.section import Facts, Lines, Section
from infotalk.report.wording import counted, listed

_MOST_TOLD = 12


def _tested_by_several(table: pd.DataFrame) -> list[pd.DataFrame]:
    tested = table[(table["n_tested"] > 1) & (table["verdict"] != "untested")]
    return [rows for _, rows in tested.groupby("number")]


def _is_untouched(rows: pd.DataFrame) -> bool:
    """Whether the results only repeat one test, as two models do for a claim that uses no model."""
    return bool(np.allclose(rows[["estimate", "p"]], rows[["estimate", "p"]].iloc[0], rtol=1e-9, atol=0))


def _compared(table: pd.DataFrame) -> list[pd.DataFrame]:
    """The tested rows of each claim that the results test in different ways. Claims whose verdict flips come first."""
    claims = [rows for rows in _tested_by_several(table) if not _is_untouched(rows)]
    return sorted(claims, key=lambda rows: (not _is_found(rows).any(), _is_found(rows).all()))


def _is_found(rows: pd.DataFrame) -> pd.Series:
    return rows["verdict"] == "found"


def _what_is_compared(table: pd.DataFrame) -> Lines:
    results = table.drop_duplicates("result")
    n_corpora = results["corpus"].nunique()
    if n_corpora == 1:
        kind = "variants of one corpus. They rest on the same talk, so their agreement is not a replication"
    elif n_corpora == len(results):
        kind = "replications: no two of them have a dialogue in common"
    else:
        kind = f"of {n_corpora} corpora. Those of one corpus are variants, and only other corpora replicate them"
    return [
        f"These {len(results)} results are {kind}.",
        *(f"{row.result}: {row.differs}." for row in results.itertuples()),
    ]


def _how_often(rows: pd.DataFrame) -> str:
    """`2 of 3 variants`, `both corpora`, `3 of 4 results, from 1 of 2 corpora`."""

    def share(part: int, whole: int, noun: str) -> str:
        if part == whole:
            return f"both {noun}" if whole == 2 else f"all {whole} {noun}"
        return f"{part} of {whole} {noun}"

    found, n_corpora = rows[_is_found(rows)], rows["corpus"].nunique()
    if n_corpora in (1, len(rows)):
        return share(len(found), len(rows), "variants" if n_corpora == 1 else "corpora")
    return f"{share(len(found), len(rows), 'results')}, from {share(found['corpus'].nunique(), n_corpora, 'corpora')}"


def _claim_sentence(rows: pd.DataFrame, results: list[str]) -> str:
    found = rows[_is_found(rows)]
    if found["estimate"].min() < 0 < found["estimate"].max():
        opening = f"Found in opposite directions, in {_how_often(rows)}: {rows['question'].iloc[0]}."
    else:
        opening = f"Found in {_how_often(rows)}: {found['finding'].iloc[0]}."
    others = [
        f"{VERDICTS[verdict]} in {listed(missed['result'].tolist())}"
        for verdict, missed in rows[~_is_found(rows)].groupby("verdict")
    ]
    if lacking := [name for name in results if name not in set(rows["result"])]:
        others.append(f"{VERDICTS['untested']} in {listed(lacking)}")
    n_above, n_below = (rows["estimate"] > 0).sum(), (rows["estimate"] < 0).sum()
    signs = f"disagree: {n_above} positive and {n_below} negative" if n_above and n_below else "agree"
    rest = f" It is {', and '.join(others)}." if others else ""
    return f"{opening}{rest} The signs {signs}."


def _tally(compared: list[pd.DataFrame]) -> str:
    if not compared:
        return "No claim is tested in more than one way, so there is nothing to compare."
    n_always = sum(_is_found(rows).all() and rows["signs_agree"].iloc[0] for rows in compared)
    n_never = sum(not _is_found(rows).any() for rows in compared)
    return (
        f"{counted(len(compared), 'claim')} could be compared: {n_always} found wherever tested, "
        f"{len(compared) - n_always - n_never} with mixed verdicts, and {n_never} found nowhere."
    )


def _findings(facts: Facts) -> Lines:
    table = facts.tables["robustness"]
    compared = _compared(table)
    found = [rows for rows in compared if _is_found(rows).any()]
    results = table["result"].unique().tolist()
    lines = [*_what_is_compared(table), _tally(compared)]
    lines += [_claim_sentence(rows, results) for rows in found[:_MOST_TOLD]]
    if n_more := len(found[_MOST_TOLD:]):
        lines.append(f"The robustness table has {n_more} more that were found.")
    if n_untouched := len(_tested_by_several(table)) - len(compared):
        lines.append(f"Left out: {counted(n_untouched, 'claim')} whose test these settings do not change at all.")
    if len(single := table[(table["n_tested"] == 1) & (table["verdict"] != "untested")]):
        n_found = _is_found(single).sum()
        lines.append(f"Left out: {counted(len(single), 'claim')} that only one result tests ({n_found} found).")
    return lines


SECTION = Section(
    findings=_findings,
    question="Does a claim hold under other settings, or in other corpora?",
    plots=PLOTS,
)
