"""Which measures differ between conditions, roles or people."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.compare.figures import PLOTS, measure_and_role
from infotalk.analyses.compare.spec import AMOUNT, BETWEEN_PEOPLE, CONTRAST, VARIANCE, CompareRecord, HeldRecord
from infotalk.analyses.compare.transcription import FILLERS, LINES, habits_in_words
from infotalk.catalogue.declarations import SMALL
from infotalk.catalogue.measures import in_result_noun, measure_name, measure_of
from infotalk.report.claims import Worded, claim_lines, claims_of, either
from infotalk.report.section import Facts, Lines, Question, Section
from infotalk.report.sizes import (
    Amount,
    difference,
    difference_of_shares,
    in_percent,
    in_points,
    in_unit,
    is_told_in_points,
    levels_subtract,
    roundly,
)
from infotalk.report.wording import as_subject, interval, listed, titled

_MOST_TOLD = 3  # Each column or interaction gets this many sentences of a kind, and the table has the rest.
_FEW_MEASURES = 6  # If there are no more measures than this, each gets a sentence.

_BEYOND = {
    "like utterances": "beyond what the lengths and amounts of their talk give",
    "pseudo": "beyond what strangers and the amounts of talk give",
    "equal amounts": "at equal amounts of talk",
}
_TOTALS = ("words", "utterances", "seconds", "topics")
_UNNAMED_UNITS = ("ratio", "cosine", "correlation", "from 0 to 1", "the value's unit", "the value's unit squared")
_OF_PEOPLE = ("role", "speaker", "participant")  # columns whose values read as names
_PARTS = {
    "speaker": "who the speaker is",
    "partner": "who the speaker's partner is",
    "person": "each of the two people, whoever the other is",
    "pair": "which two people meet, beyond each one's own part",
}
_NOTHING_HELD = HeldRecord(covariates=[], crossed=[], nested=[], habits=[])


def _held(facts: Facts) -> Mapping[str, HeldRecord]:
    """Older results have no such record."""
    held: Mapping[str, HeldRecord] = facts.details.get("comparisons", {}).get("held", {})
    return held


def _allowing_for(row: Any, facts: Facts) -> str:
    """The columns that a claim holds equal, as the end of its sentence."""
    held = _held(facts).get(row.by, _NOTHING_HELD)
    columns = held["covariates"] + held["crossed"]
    return f", allowing for {listed(columns)}" if columns else ""


def _with_conditions(figures: str, row: Any, facts: Facts) -> str:
    """A claim's figures, after a few words on how they were made fair."""
    held = _held(facts).get(row.by, _NOTHING_HELD)
    conditions = [_BEYOND[row.control]] if row.control in _BEYOND else []
    if held["habits"] and row.family != "input":
        conditions.append("with a line for each turn" if held["habits"] == [LINES] else "in transcripts made alike")
    return f"{', '.join(conditions)}: {figures}" if conditions else figures


def _counted_in(row: Any, facts: Facts) -> str:
    """` in a dialogue` or ` per speaker` for a total, which could be either's. It is empty for any other measure."""
    measure, table = measure_of(row.measure), facts.tables["comparisons"]
    table = table[table["by"] == row.by]
    is_own = table["measure"] == row.measure  # An amount that was only held equal has the unit of the measures.
    units = table["unit"][is_own] if is_own.any() else table["unit"]
    if measure is None or measure.unit not in _TOTALS or measure.family not in ("length", "topics") or units.empty:
        return ""
    return {"dialogues": " in a dialogue", "speakers": " per speaker", "utterances": " in an utterance"}[units.iloc[0]]


def _amount(row: Any) -> Amount:
    measure = measure_of(row.measure)
    if measure is None or measure.unit in _UNNAMED_UNITS:
        return in_unit("")
    return in_points if is_told_in_points(row.measure) else in_unit(in_result_noun(measure.unit))


def contrast_wording(row: Any, way: int, facts: Facts) -> Worded:
    what, how = measure_and_role(row, measure_name) + _counted_in(row, facts), either(way, "higher", "lower")
    if pd.notna(row.within_a):
        gap = f"the gap in {what} ({row.level_a} minus {row.level_b})"
        claimed = f"{gap} is {how} for {row.within_a} than for {row.within_b} ({row.by})"
    elif row.by in _OF_PEOPLE:
        claimed = f"{as_subject(what)} is {how} for {titled(row.by, row.level_a)} than for {row.level_b}"
    else:
        claimed = f'{as_subject(what)} is {how} where {row.by} is "{row.level_a}" than where it is "{row.level_b}"'
    amount = _amount(row)
    noun = "difference" if levels_subtract(row) or pd.notna(row.within_a) else "adjusted difference"
    figures = difference_of_shares(row, noun) if amount is in_points else difference(row, noun)
    return Worded(claimed + _allowing_for(row, facts), _with_conditions(figures, row, facts), amount)


def _of_the_variance(claimed: str, row: Any, facts: Facts) -> Worded:
    bounds = "" if pd.isna(row.low) else f", {interval(row.low, row.high, '.0%')}"
    figures = _with_conditions(f"{row.estimate:.0%} of the variance{bounds}", row, facts)
    size = f", which accounts for {row.estimate:.0%} of its variance"
    amount = in_percent(ending=" of the variance")
    return Worded(claimed + _allowing_for(row, facts), figures, amount, change="effect", size=size)


def people_wording(row: Any, way: int, facts: Facts) -> Worded:
    claimed = f"{as_subject(measure_and_role(row, measure_name))} differs from one {row.by} to another"
    return _of_the_variance(claimed, row, facts)


def variance_wording(row: Any, way: int, facts: Facts) -> Worded:
    claimed = f"{as_subject(measure_and_role(row, measure_name))} depends on {_PARTS[row.label]}"
    if row.label == "person" and pd.notna(row.role):
        claimed = f"{as_subject(measure_name(row.measure))} depends on who has {titled('role', row.role)}"
    return _of_the_variance(claimed, row, facts)


def _could_have_missed(tested: pd.DataFrame) -> str:
    """The measures have different units, so this is said in SDs or as a share. A lone test speaks for itself."""
    if len(tested) < 2:
        return ""
    contrasts = tested[tested["claim"].isin([AMOUNT.name, CONTRAST.name])]
    in_sds = (contrasts.get("detectable", np.nan) / contrasts["negligible"] * SMALL).median()
    shares = tested[tested["claim"].isin([BETWEEN_PEOPLE.name, VARIANCE.name])]
    share = np.fmax(shares.get("detectable", np.nan), shares["high"]).median()
    if np.isfinite(in_sds):
        size = f"up to {roundly(in_sds)} standard deviations"
    elif np.isfinite(share):
        size = f"up to {share:.0%} of the variance" if share < 1 else "any size"
    else:
        return ""
    return (
        f"None of {len(tested):,} comparisons found a difference, but in a typical measure one of {size} could have "
        "been missed. Naming a few with --measures gives more power."
    )


def questions(facts: Facts) -> list[Question]:
    """The user's own codes and columns are told first, and mere amounts of talk last."""
    asked = []
    for by, rows in claims_of(facts.tables, "comparisons").sort_index().groupby("by", sort=False):
        rank = rows["family"].map({"codes": 0, "input": 0, "amount": 2}).fillna(1)
        rows = rows.iloc[np.lexsort((rows["p"], rank))]
        missed = _could_have_missed(rows.dropna(subset="p"))
        asked.append(Question(f"Does the talk differ by {by}?", rows, is_asked=True, further=rows, missed=missed))
    return asked


def _on_the_split(variance: pd.DataFrame) -> Lines:
    if variance.empty:
        return ["Too few people talk with several partners for any measure's variance to be split."]
    if "pair" in set(variance["part"]):
        return []
    return ["No pair's own part can be told from the rest: that takes pairs who meet again, and who also meet others."]


def _on_people(record: CompareRecord) -> str:
    if record["participants"]:
        advice = "--by participant splits each measure's variance between speakers, partners and pairs."
        return f"The intervals allow for any people who are in several dialogues. {advice}"
    opening = f"But for the {listed(record['people'])}, each" if record.get("people") else "Each"
    return f"{opening} dialogue is taken to have its own people. If some recur, name them in a participant column."


def _on_what_is_held(by: str, held: HeldRecord) -> Lines:
    """What else differs between the groups of one column, and what was done about it."""
    lines: Lines = []
    if habits := held["habits"]:
        times = "" if habits == [FILLERS] else ", and without their times"
        lines.append(
            f"The transcripts of the {by} groups differ in {habits_in_words(habits)}. The claims are therefore "
            f"measured on transcripts made alike in that{times}. The tables of plain values are not."
        )
    if held["crossed"]:
        names = listed(held["crossed"])
        lines.append(f"The {by} groups also differ in {names}, so each difference had to hold at equal {names} too.")
    lines += [
        f"Each {name} lies within one {by} group. Where a measure differs by {name}, those are the units of its test."
        for name in held["nested"]
    ]
    return lines


def findings(facts: Facts) -> Lines:
    if facts.tables["comparisons"].empty and "variance" not in facts.tables:
        return ["No measure has values in two of the groups, so nothing could be contrasted."]
    lines: Lines = []
    for by, rows in claims_of(facts.tables, "comparisons").sort_index().groupby("by", sort=False):
        names = rows["measure"].unique()  # The first is the number of words, or else of utterances.
        is_amount = rows["family"] == "amount"
        amounts, others = rows[is_amount].sort_values("p"), rows[~is_amount].sort_values("p")
        for name in names if len(names) <= _FEW_MEASURES else names[:1]:
            lines += claim_lines(amounts[amounts["measure"] == name], facts, n_others=1, n_found=_MOST_TOLD)
        if len(names) > _FEW_MEASURES:  # Two roles' shares say the same, so the surest is enough.
            shares = amounts[amounts["measure"].str.startswith("talk_share") & (amounts["verdict"] == "found")]
            lines += claim_lines(shares.head(1), facts)
        n_others = 0 if (others["verdict"] == "found").any() else 1
        if len(others) <= _FEW_MEASURES:
            n_others = len(others)
        lines += claim_lines(others, facts, n_others=n_others, n_found=_MOST_TOLD)
        if (rows["within_a"].isna()).all():  # An interaction holds what its two columns do.
            lines += _on_what_is_held(str(by), _held(facts).get(str(by), _NOTHING_HELD))
    if "variance" in facts.tables:
        return lines + _on_the_split(facts.tables["variance"])
    return [*lines, _on_people(facts.details["comparisons"])]


def methods(facts: Facts) -> str:
    rows = claims_of(facts.tables, "comparisons").dropna(subset="p")
    if rows.empty:
        return ""
    text = f"Measures were contrasted by {listed(list(rows['by'].unique()))}."
    if (rows["control"] == "like utterances").any():
        text += in_result_noun(
            " Each was first taken less its value on two corpora in which utterances of like length and position had "
            "changed places, and a difference also had to hold at equal amounts of talk: the logs of the words, and "
            "of each side's words and utterances and the number of speakers where the groups differed in those."
        )
    held = _held(facts).values()
    if covariates := list(dict.fromkeys(name for record in held for name in record["covariates"])):
        text += f" The contrasts were adjusted for {listed(covariates)} by least squares."
    if others := list(dict.fromkeys(name for record in held for name in record["crossed"] + record["nested"])):
        text += f" They also had to hold when allowing for {listed(others)}, in which the groups differed."
    if habits := {habit for record in held for habit in record["habits"]}:
        text += (
            f" Since the groups' transcripts differed in {habits_in_words(habits)}, "
            "the measures were taken again on transcripts made alike in that."
        )
    if (rows["family"] == "codes").any() and not facts.record["settings"].get("measures"):
        text += " The rates of one column's labels were first corrected among themselves, by Holm's method."
    if (rows["claim"] == BETWEEN_PEOPLE.name).any():
        text += (
            " An overall test was the Brown-Forsythe F test of equal means, "
            "with the intraclass correlation as its size."
        )
    if (rows["claim"] == VARIANCE.name).any():
        text += (
            " Variance was split into speaker, partner and pair by the covariances of values that share them, less the "
            "covariance with other people's values, after allowing for how many dialogues each person had had."
        )
    return text


SECTION = Section(
    findings,
    methods,
    question="Do the measures differ between conditions, roles or people?",
    questions=questions,
    plots=PLOTS,
    ours={"comparisons": "measure by unit family", "group_means": "measure by", "variance": "measure part unit"},
)
