"""Claims in plain words. No other sentence says that there is an effect, or that there is none."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from infotalk.catalogue.measures import knowing_labels
from infotalk.catalogue.registry import CLAIM_KINDS
from infotalk.report.faults import left_out_on_a_fault
from infotalk.report.reach import reach_methods, reach_words, sample_size
from infotalk.report.section import Facts, Line, Lines
from infotalk.report.sizes import Amount, difference, in_points, in_unit
from infotalk.report.wording import capitalised, counted, p_value
from infotalk.stats.claims import MOST_COUNTED
from infotalk.store.tables import Tables

VERDICTS = {"found": "found", "unclear": "unclear", "absent": "negligible at most", "untested": "not tested"}


class Worded(NamedTuple):
    """The parts from which every sentence about one claim is made."""

    claimed: str  # a clause without numbers, such as "information falls as a topic goes on"
    figures: str  # the estimate and its interval, with the numbers of the claims table
    amount: Amount  # says an effect of any size in the reader's unit
    change: str = "difference"  # what an effect of this kind is called
    size: str | None = None  # the end of a finding's sentence, if that is not ", by" and the estimate's amount
    usual: str | None = None  # if nearly all talk has this finding, a few words for it


# It takes a row of `claims`, its way and the result. The way is 1 for higher, -1 for lower, and 0 for either.
Wording = Callable[[Any, int, Facts], Worded]


def pick(way: int, either: str, higher: str, lower: str) -> str:
    return {0: either, 1: higher, -1: lower}[way]


def either(way: int, higher: str = "more", lower: str = "less") -> str:
    """One of two opposite words, or both where the direction is open."""
    return pick(way, f"{higher} or {lower}", higher, lower)


def compared(way: int, higher: str = "higher", lower: str = "lower") -> str:
    """`is higher than`, or what stands for it where the direction is open."""
    return f"is {either(way, higher, lower)} than"


def worded(row: Any, facts: Facts) -> Worded:
    way = int(np.sign(row.estimate)) if row.verdict == "found" else 0
    wording: Wording = CLAIM_KINDS[row.claim].wording
    with left_out_on_a_fault(f"the wording of a claim {row.claim}"), knowing_labels(facts.details):
        return wording(row._replace(estimate=np.nan_to_num(row.estimate)), way, facts)
    return Worded(f"there is an effect of the kind {row.claim} in {row.measure}", difference(row), in_unit(""))


def asked(row: Any, facts: Facts) -> str:
    """`whether` and what a claim would say, with its direction left open whatever its verdict."""
    claimed = worded(row._replace(verdict="unclear"), facts).claimed
    reach = "" if row.verdict == "untested" else reach_words(row, facts)
    return f"whether, {reach}, {claimed}" if reach else f"whether {claimed}"


def statement(row: Any, facts: Facts) -> str:
    """What a claim that was found says, without any number."""
    return ", ".join(filter(None, [reach_words(row, facts), worded(row, facts).claimed]))


def finding(row: Any, facts: Facts) -> str:
    """What a claim that was found says, with its size: a sentence that lacks only its full stop."""
    parts, text = worded(row, facts), statement(row, facts)
    opens_with_column = text.startswith(f"{row.measure} ") and not str(row.label).lower().startswith(row.measure)
    size = f", by {parts.amount(row.estimate)}" if parts.size is None else parts.size
    return (text if opens_with_column else capitalised(text)) + size


def statistics(row: Any, facts: Facts) -> str:
    return f"({worded(row, facts).figures}; {sample_size(row, facts)}; {p_value(row.q, 'q')})"


def _farthest_end(row: Any) -> float:
    return float(max(row.low, row.high, key=abs))


def ruled_out(row: Any, facts: Facts) -> str:
    """For a claim whose whole interval is negligible: `any change of more than 2%`."""
    parts = worded(row, facts)
    return f"any {parts.change} of more than {parts.amount(_farthest_end(row))}"


def could_have_missed(row: Any, facts: Facts) -> str:
    """For an unclear claim, a sentence without its full stop. It is empty if the claim has no interval."""
    parts = worded(row, facts)
    # The test can miss what it has too little power for, and whatever lies within its interval.
    limit = np.fmax(getattr(row, "detectable", np.nan), abs(_farthest_end(row)))
    if not np.isfinite(limit):
        return ""
    greatest_possible = 1 if parts.amount is in_points else CLAIM_KINDS[row.claim].limits[1]
    if limit >= greatest_possible:
        return f"Even the largest possible {parts.change} could have been missed"
    return f"Any {parts.change} of up to {parts.amount(limit)} could have been missed"


def claim_line(row: Any, facts: Facts) -> Line:
    """A claim's sentence, which makes sense on its own."""
    if row.verdict == "untested":
        return Line(f"Not tested: {asked(row, facts)}, since {row.why}.", claim=row.Index)
    quiet = statistics(row, facts)
    if row.verdict == "found":
        text = f"{finding(row, facts)} {quiet}."
    elif row.verdict == "absent":
        text = f"{capitalised(ruled_out(row, facts))} is ruled out in the test of {asked(row, facts)} {quiet}."
    else:
        missed = could_have_missed(row, facts)
        text = f"It is unclear {asked(row, facts)} {quiet}." + (f" {missed}." if missed else "")
    return Line(text, claim=row.Index, statistics=quiet)


def claims_of(tables: Tables, section: str) -> pd.DataFrame:
    """A section's rows of `claims`, those that were found first."""
    if "claims" not in tables:
        return pd.DataFrame(columns=["claim", "measure", "family", "control", "verdict", "n", "p", "by", "why"])
    rows = tables["claims"][tables["claims"]["section"] == section]
    return rows.iloc[np.argsort(rows["verdict"] != "found", kind="stable")]


def claim_lines(rows: pd.DataFrame, facts: Facts, *, n_found: int = 12, n_others: int = 3) -> Lines:
    """Sentences for up to `n_found` claims that were found, and `n_others` that were not.

    Of the claims that are untested for one reason, one is enough. The page has the rest of a section's claims folded.
    """
    is_found = rows["verdict"] == "found"
    repeats_a_reason = (rows["verdict"] == "untested") & rows.duplicated(["verdict", "why"])
    shown = pd.concat([rows[is_found].head(n_found), rows[~is_found & ~repeats_a_reason].head(n_others)])
    return [claim_line(row, facts) for row in shown.itertuples()]


def claim_methods(facts: Facts) -> str:
    """How the claims were tested, as a paper's methods say it."""
    if not facts.has("claims", "p"):
        return ""
    claims = facts.tables["claims"]
    text = (
        f"{reach_methods(facts)} The false discovery rate was controlled at .05 over all "
        f"{counted(claims['p'].count(), 'test')} (Benjamini & Hochberg, 1995)"
    )
    # Results that were stored without a threshold had one weight for every test.
    n_by_section = claims.dropna(subset="p")["section"].value_counts()
    if "threshold" in claims and len(n_by_section) > 1 and n_by_section.max() > MOST_COUNTED:
        text += f", weighted so that no section counted as more than {MOST_COUNTED} tests (Genovese et al., 2006)"
    text += "."
    if (claims["verdict"] == "absent").any():
        text += (
            " An effect was called negligible if its whole 95% interval lay within a limit fixed for its kind of claim."
        )
    return text.strip()
