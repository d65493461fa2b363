"""Which measures differ between conditions, roles or people."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.compare.figures import PLOTS
from infotalk.analyses.compare.spec import BETWEEN_PEOPLE, VARIANCE, CompareRecord, HeldRecord
from infotalk.analyses.compare.transcription import FILLERS, LINES, habits_in_words
from infotalk.catalogue.measures import measure_name
from infotalk.report.claims import claim_lines, claims_of, difference
from infotalk.report.section import Facts, Lines, Section
from infotalk.report.wording import interval, listed

_MOST_TOLD = 3  # Each column or interaction gets this many sentences of a kind, and the table has the rest.
_FEW_MEASURES = 6  # If there are no more measures than this, each amount gets a sentence.
_HOW = {0: "higher or lower", 1: "higher", -1: "lower"}
_BEYOND = {
    "like utterances": ", beyond what the lengths and amounts of their talk give",
    "pseudo": ", beyond what strangers and the amounts of talk give",
    "equal amounts": ", at equal amounts of talk",
}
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


def _conditions(row: Any, facts: Facts) -> str:
    """What a claim holds beyond, as the end of its sentence."""
    held = _held(facts).get(row.by, _NOTHING_HELD)
    text = _BEYOND.get(row.control, "")
    if columns := held["covariates"] + held["crossed"]:
        text += f", allowing for {listed(columns)}"
    if held["habits"] and row.family != "input" and row.verdict != "untested":
        text += ", with a line for each turn" if held["habits"] == [LINES] else ", in transcripts made alike"
    return text


def _whose(row: Any, named: Callable[[str], str] = measure_name) -> str:
    """The measure, with the role whose own values were taken. Older results have no column of roles."""
    role = getattr(row, "role", None)
    return named(row.measure) + ("" if pd.isna(role) else f" in the role {role}")


def contrast_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    beyond = _conditions(row, facts)
    if pd.notna(row.within_a):
        gap = f"the gap in {_whose(row)} ({row.level_a} minus {row.level_b})"
        return f"{gap} is {_HOW[way]} for {row.within_a} than for {row.within_b} ({row.by}){beyond}", difference(row)
    size = difference(row)
    if not np.isclose(row.observed - row.expected, row.estimate):
        plain = f"plain means {row.observed:.4g} and {row.expected:.4g}; "
        size = plain + difference(row._replace(expected=np.nan), "adjusted difference")
    return f"{_whose(row)} is {_HOW[way]} for {row.by} {row.level_a} than for {row.level_b}{beyond}", size


def _of_the_variance(row: Any) -> str:
    bounds = "" if pd.isna(row.low) else f", {interval(row.low, row.high, '.0%')}"
    return f"{row.estimate:.0%} of the variance{bounds}"


def people_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    claimed = f"{_whose(row)} differs from one {row.by} to another{_conditions(row, facts)}"
    return claimed, f"in one overall test, {_of_the_variance(row)}"


def variance_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    claimed = f"{_whose(row)} depends on {_PARTS[row.label]}"
    if row.label == "person" and pd.notna(row.role):
        claimed = f"{measure_name(row.measure)} depends on who has the role {row.role}"
    return claimed + _conditions(row, facts), _of_the_variance(row)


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
        text += (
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
    plots=PLOTS,
    ours={"comparisons": "measure by unit family", "group_means": "measure by", "variance": "measure part unit"},
)
