"""Claims in plain words. No other sentence says that there is an effect, or that there is none."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from infotalk.catalogue.measures import knowing_labels
from infotalk.catalogue.registry import CLAIM_KINDS
from infotalk.report.faults import left_out_on_a_fault
from infotalk.report.reach import reach_methods, reach_words, sample_size
from infotalk.report.section import Facts, Line, Lines
from infotalk.report.wording import counted, interval, listed, p_value
from infotalk.store.tables import Tables

# From a row of `claims`, its way and the result: what is claimed, and its size. The way is 1 for higher, -1 for lower,
# and 0 for either.
Wording = Callable[[Any, int, Facts], tuple[str, str]]

VERDICTS = {"found": "found", "unclear": "unclear", "absent": "negligible at most", "untested": "not tested"}


def pick(way: int, either: str, higher: str, lower: str) -> str:
    return {0: either, 1: higher, -1: lower}[way]


def compared(way: int, higher: str = "higher", lower: str = "lower") -> str:
    """`is higher than`, or what stands for it where the direction is open."""
    return pick(way, f"is {higher} or {lower} than", f"is {higher} than", f"is {lower} than")


def difference(row: Any, noun: str = "difference") -> str:
    """`0.33 against 0.24; difference +0.09, 95% CI 0.06 to 0.12`, to as many places as the interval needs."""
    width = np.nan_to_num(row.high - row.low) or abs(row.estimate) or 1
    spec = f"z,.{int(np.clip(1 - np.floor(np.log10(width)), 0, 6))}f"
    means = "" if pd.isna(row.expected) else f"{row.observed:{spec}} against {row.expected:{spec}}; "
    bounds = "" if pd.isna(row.low) else f", {interval(row.low, row.high, spec)}"
    return f"{means}{noun} {row.estimate:+{spec}}{bounds}"


def _worded(row: Any, facts: Facts) -> tuple[str, str]:
    way = int(np.sign(row.estimate)) if row.verdict == "found" else 0
    wording: Wording = CLAIM_KINDS[row.claim].wording
    with left_out_on_a_fault(f"the wording of a claim {row.claim}"), knowing_labels(facts.details):
        return wording(row._replace(estimate=np.nan_to_num(row.estimate)), way, facts)
    return f"there is an effect of the kind {row.claim} in {row.measure}", f"estimate {row.estimate:.3g}"


def asked(row: Any, facts: Facts) -> str:
    """`whether` and what a claim would say, with its direction left open whatever its verdict."""
    return question(row._replace(verdict="unclear"), facts)


def statement(row: Any, facts: Facts) -> str:
    """What a claim that was found says, without its figures."""
    return ", ".join(filter(None, [reach_words(row, facts), _worded(row, facts)[0]]))


def effect(row: Any, facts: Facts) -> str:
    """A claim's size and interval, as its sentence gives them."""
    return _worded(row, facts)[1]


def question(row: Any, facts: Facts) -> str:
    """What a claim that was not found asked, without its figures."""
    claimed, _ = _worded(row, facts)
    if row.verdict == "untested":
        return f"whether {claimed}, since {row.why}"
    reach = reach_words(row, facts)
    return f"whether, {reach}, {claimed}" if reach else f"whether {claimed}"


def sentence(row: Any, facts: Facts) -> str:
    if row.verdict == "untested":
        return f"Not tested: {question(row, facts)}."
    claimed, size = _worded(row, facts)
    figures = f"({size}; {sample_size(row)}; {p_value(row.q, 'q')})."
    if row.verdict == "unclear":
        return f"It is unclear {question(row, facts)} {figures}"
    if row.verdict == "absent":
        return f"Any effect is negligible, in the test of {question(row, facts)} {figures}"
    if reach := reach_words(row, facts):
        return f"{reach.capitalize()}, {claimed} {figures}"
    opens_with_column = claimed.startswith(f"{row.measure} ") and not str(row.label).lower().startswith(row.measure)
    return f"{claimed if opens_with_column else claimed[0].upper() + claimed[1:]} {figures}"


def claims_of(tables: Tables, section: str) -> pd.DataFrame:
    """A section's rows of `claims`, those that were found first."""
    if "claims" not in tables:
        return pd.DataFrame(columns=["claim", "measure", "family", "control", "verdict", "n", "p", "by", "why"])
    rows = tables["claims"][tables["claims"]["section"] == section]
    return rows.iloc[np.argsort(rows["verdict"] != "found", kind="stable")]


def claim_line(row: Any, facts: Facts) -> Line:
    return Line(sentence(row, facts), claim=row.Index)


def claim_lines(rows: pd.DataFrame, facts: Facts, *, n_found: int = 12, n_others: int = 3) -> Lines:
    """Sentences for up to `n_found` claims that were found and `n_others` that were not, and a count of the rest.

    Of the claims that are untested for one reason, one is enough.
    """
    is_found = rows["verdict"] == "found"
    repeats_a_reason = (rows["verdict"] == "untested") & rows.duplicated(["verdict", "why"])
    shown = pd.concat([rows[is_found].head(n_found), rows[~is_found & ~repeats_a_reason].head(n_others)])
    lines: Lines = [claim_line(row, facts) for row in shown.itertuples()]
    rest = rows.drop(shown.index)["verdict"]
    if counts := [f"{n} {words}" for verdict, words in VERDICTS.items() if (n := (rest == verdict).sum())]:
        summary = f"The claims table has {counted(len(rest), 'more', 'more')} of these: {listed(counts)}."
        lines.append(Line(summary, is_aside=True))
    return lines


def claim_methods(facts: Facts) -> str:
    """How the claims were tested, as a paper's methods say it."""
    if not facts.has("claims", "p"):
        return ""
    claims = facts.tables["claims"]
    # Results that were stored without a threshold had one weight for every test.
    weights = ", with equal weight for each section (Genovese et al., 2006)" if "threshold" in claims else ""
    return (
        "Unless stated otherwise, each effect was taken beyond its control in each dialogue and tested across "
        "dialogues by a t test, counting copies once and allowing for participants known to recur. "
        f"{reach_methods(claims)}The false discovery rate was controlled at .05 over "
        f"all {counted(claims['p'].count(), 'test')} (Benjamini & Hochberg, 1995){weights}. An effect "
        "was called negligible if its whole 95% interval lay within a limit fixed for its kind of claim."
    )
