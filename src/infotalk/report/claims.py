"""Claims in plain words. No other sentence says that there is an effect, or that there is none."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from infotalk.report.wording import counted, interval, listed, p_value
from infotalk.store.tables import Tables

# From a row of `claims`, and 1 for higher, -1 for lower or 0 for either: what is claimed, and its size.
Statement = Callable[[Any, int], tuple[str, str]]

VERDICTS = {"found": "found", "unclear": "unclear", "absent": "negligible at most", "untested": "not tested"}
MORE_CLAIMS = "The claims table has"
_OLD = "This result was stored without a claims table. Give it to the command again to have it tested."


def pick(way: int, either: str, higher: str, lower: str) -> str:
    return (either, higher, lower)[way]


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


def _stated(row: Any, statements: Mapping[str, Statement]) -> tuple[str, str]:
    way = int(np.sign(row.estimate)) if row.verdict == "found" else 0
    return statements[row.claim](row._replace(estimate=np.nan_to_num(row.estimate)), way)


def question(row: Any, statements: Mapping[str, Statement]) -> str:
    """What a claim that was not found asked, without its figures."""
    return f"whether {_stated(row, statements)[0]}" + f", since {row.why}" * (row.verdict == "untested")


def sentence(row: Any, statements: Mapping[str, Statement]) -> str:
    claimed, size = _stated(row, statements)
    if row.verdict == "untested":
        return f"Not tested: {question(row, statements)}."
    figures = f"({size}; n = {row.n:,}{', all with one person in common' * row.one_person}; {p_value(row.q, 'q')})."
    if row.verdict == "found":
        is_name = claimed.startswith(f"{row.measure} ") and not str(row.label).lower().startswith(row.measure)
        return f"{claimed if is_name else claimed[0].upper() + claimed[1:]} {figures}"
    return (
        f"It is unclear whether {claimed} {figures}"
        if row.verdict == "unclear"
        else f"Any effect is negligible, in the test of whether {claimed} {figures}"
    )


def claims_of(tables: Tables, section: str) -> pd.DataFrame:
    """A section's rows of `claims`, those that were found first."""
    if "claims" not in tables:
        return pd.DataFrame(columns=["claim", "measure", "family", "control", "verdict", "n", "p", "by", "why"])
    rows = tables["claims"][tables["claims"]["section"] == section]
    return rows.iloc[np.argsort(rows["verdict"] != "found", kind="stable")]


def told(rows: pd.DataFrame, statements: Mapping[str, Statement], most: int = 3, found: int = 12) -> list[str]:
    """Sentences for up to `found` claims that were found and `most` others, and a count of the rest.

    Of the claims that are untested for one reason, one is enough.
    """
    is_found = rows["verdict"] == "found"
    others = rows[~is_found & ~((rows["verdict"] == "untested") & rows.duplicated(["verdict", "why"]))]
    shown = pd.concat([rows[is_found].head(found), others.head(most)])
    lines, rest = [sentence(row, statements) for row in shown.itertuples()], rows.drop(shown.index)["verdict"]
    if counts := [f"{n} {words}" for verdict, words in VERDICTS.items() if (n := (rest == verdict).sum())]:
        lines.append(f"{MORE_CLAIMS} {counted(len(rest), 'more', 'more')} of these: {listed(counts)}.")
    return lines


def stored_untested(record: Mapping[str, Any]) -> list[str]:
    return [_OLD] * (record.get("format_version") == 1 and len(record["steps"]) > 2)
