"""What follows each of the user's codes, and how often the codes are used as a dialogue goes on."""

from typing import Any

import pandas as pd

from infotalk.analyses.codes.exchanges import STRETCH
from infotalk.analyses.codes.figures import PLOTS
from infotalk.analyses.codes.spec import DELAY, INFORMATION, LENGTH, NEXT_CODE, NEXT_VALUE, THEN
from infotalk.catalogue.measures import in_result_noun
from infotalk.report.claims import Worded, claim_lines, claims_of, either
from infotalk.report.section import Facts, Line, Lines, Question, Section
from infotalk.report.sizes import difference, difference_of_shares, in_points, in_unit, levels_subtract
from infotalk.report.wording import counted, listed
from infotalk.stats.screening import WHOLE_COLUMN
from infotalk.store.tables import Tables

_MOST_TOLD, _FEWEST_TOLD = 8, 2  # Transitions share the first number of sentences, and each value gets the second.

# For each value of a reply: its name, its words for higher and for lower, and its unit.
_VALUES = {
    LENGTH: ("length", "longer", "shorter", "words"),
    INFORMATION: ("information", "more surprising", "less surprising", "bits a word"),
    DELAY: ("delay", "later", "sooner", "seconds"),
}


def _is_of_the_whole(row: Any) -> bool:
    return bool(row.label == WHOLE_COLUMN or pd.isna(row.level_a))


def code_wording(row: Any, way: int, facts: Facts) -> Worded:
    first_column = row.by.removesuffix(THEN + row.measure)
    figures = difference_of_shares(row)
    # A linear fit can overshoot. The expected share then stops at 0 or 1, and is not the observed one less the effect.
    if not levels_subtract(row):
        figures = f"{row.observed:.1%} of replies; by regression, {figures}"
    if _is_of_the_whole(row):
        claimed = f"some code in {row.measure} follows some of a partner's codes in {first_column} more than others"
        return Worded(claimed, f'the surest is "{row.level_b}" after "{row.level_a}": {figures}', in_points)
    claimed = f'the code "{row.level_b}" follows a partner\'s "{row.level_a}" {either(way)} often'
    return Worded(f"{claimed} than it follows their other codes", f"by {first_column}: {figures}", in_points)


def value_wording(row: Any, way: int, facts: Facts) -> Worded:
    name, higher, lower, unit = _VALUES[row.measure]
    unit = in_result_noun(unit)
    figures = f"in {unit}: {difference(row)}"
    if _is_of_the_whole(row):
        claimed = f"a reply's {name} differs with the code in {row.by} that it follows"
        return Worded(claimed, f'the surest is after "{row.level_a}", {figures}', in_unit(unit))
    how = either(way, higher, lower) + (", for its length," if row.measure == INFORMATION else "")
    claimed = f'the reply that follows "{row.level_a}" is {how} than the reply to other codes'
    return Worded(claimed, f"by {row.by}, {figures}", in_unit(unit))


def questions(facts: Facts) -> list[Question]:
    """Each pair of columns has its strongest finding told before any has its second."""
    rows = claims_of(facts.tables, "sequences").sort_index()
    is_found = rows["verdict"] == "found"
    turn = rows.groupby(["claim", "by", "measure", is_found]).cumcount()
    rows = rows.assign(turn=turn, is_value=rows["claim"] != NEXT_CODE.name).sort_values(["is_value", "turn", "p"])
    rows = rows.drop(columns=["turn", "is_value"])
    return [Question("Does a reply differ with the code that it follows?", rows, is_asked=True, further=rows)]


def _claims(tables: Tables, kind: str) -> pd.DataFrame:
    """A kind's claims in the order in which they were made, which has the strongest of each column first."""
    return claims_of(tables, "sequences").loc[lambda rows: rows["claim"] == kind].sort_index()


def _lines(claims: pd.DataFrame, facts: Facts, *, keys: list[str], n_each: int) -> Lines:
    """Sentences for the first `n_each` findings of each set of claims, and for no more than a few in all."""
    is_told = claims.groupby(keys).cumcount() < n_each
    n_found = min((is_told & (claims["verdict"] == "found")).sum(), _MOST_TOLD)
    return claim_lines(pd.concat([claims[is_told], claims[~is_told]]), facts, n_found=n_found, n_others=_FEWEST_TOLD)


def findings(facts: Facts) -> Lines:
    of_codes, of_values = (_claims(facts.tables, kind.name) for kind in (NEXT_CODE, NEXT_VALUE))
    n_sharing = max(of_codes.loc[of_codes["verdict"] == "found", "by"].nunique(), 1)
    lines = _lines(of_codes, facts, keys=["by"], n_each=max(_MOST_TOLD // n_sharing, _FEWEST_TOLD))
    if facts.tables["transitions"].empty:
        lines.append("No coded utterance is followed at once by a coded one of another speaker.")
    lines += _lines(of_values, facts, keys=["by", "measure"], n_each=_FEWEST_TOLD)
    for column, n_rare in facts.details["sequences"]["n_rare"].items():
        pooled = f"In {column}, {counted(n_rare, 'rare label')} are pooled as one. The table notes names them."
        lines.append(Line(pooled, is_aside=True))
    return lines


def methods(facts: Facts) -> str:
    tested = claims_of(facts.tables, "sequences").dropna(subset="p")
    if tested.empty:
        return ""
    outcomes = ["code" if row.claim == NEXT_CODE.name else _VALUES[row.measure][0] for row in tested.itertuples()]
    return (
        f"Wherever the speaker changed, we regressed the reply's {listed(list(dict.fromkeys(outcomes)))} on each code "
        f"of the utterance before it, by least squares within each two speakers and stretch of up to about {STRETCH} "
        "utterances. For each role we held the place in the dialogue, the first utterance's length, and both speakers' "
        "previous codes. To rule out slow drift, an effect also had to hold beyond an allowance for it, taken from how "
        "the stretches' means went together, and we give the larger p. "
        "Within a column of codes, p was corrected by Holm's method and the intervals by Bonferroni's. "
        "These tests show what follows a code, and not what it causes."
    )


SECTION = Section(
    findings,
    methods,
    question="After a speaker's code, what does the partner do next?",
    questions=questions,
    plots=PLOTS,
    ours={"transitions": "by", "code_rates": "by"},
)
