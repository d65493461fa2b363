"""What the speakers' spectra have in common, and whether chance would give the same."""

from typing import Any

import pandas as pd

from infotalk.analyses.pairs.report import no_pairs, pair_findings
from infotalk.analyses.pairs.spec import ORDER
from infotalk.analyses.spectra.figures import PLOTS
from infotalk.analyses.spectra.spec import SLOW_CHANGES
from infotalk.catalogue.measures import measure_name
from infotalk.report.claims import Worded, claim_lines, claims_of, pick
from infotalk.report.section import Facts, Line, Lines, Question, Section
from infotalk.report.sizes import difference, in_unit, roundly
from infotalk.report.wording import counted, value_words


def slow_changes_wording(row: Any, way: int, facts: Facts) -> Worded:
    how = pick(way, "more slowly or more quickly", higher="more quickly", lower="more slowly")
    claimed = f"a speaker's {measure_name(row.measure)} swings up and down {how} than random values would"
    figures = f"against white noise: {difference(row, 'difference in slopes')}"
    size = f"; the slope of its spectrum differs from theirs by {roundly(row.estimate)}"
    return Worded(claimed, figures, in_unit("in the slope of its spectrum"), size=size)


def questions(facts: Facts) -> list[Question]:
    rows = claims_of(facts.tables, "spectra").sort_index()
    lacking = "it takes two speakers in a dialogue who each have many utterances"
    return [Question("Are the speakers' rhythms coupled?", rows[rows["claim"] == ORDER.name], lacking=lacking)]


def findings(facts: Facts) -> Lines:
    lines = pair_findings(facts, ["pso"]) or [no_pairs(facts.tables, "Spectral overlap")]
    lines += claim_lines(_slope_claims(facts), facts)
    if n_pairs := facts.tables["pairs"]["pso"].count():
        value = measure_name(facts.details["spectra"]["value"])
        lines.append(f"The spectra are of {value}, in {counted(n_pairs, 'pair')}.")
    return lines + _stationarity(facts.tables["stationarity"])


def _slope_claims(facts: Facts) -> pd.DataFrame:
    rows = claims_of(facts.tables, "spectra")
    return rows[rows["claim"] == SLOW_CHANGES.name]


def _stationarity(tests: pd.DataFrame) -> Lines:
    if tests.empty:
        return []
    passed = tests["verdict"].eq("stationary").groupby(tests["test"]).sum()
    return [
        Line(
            f"Of {len(tests) // len(passed):,} series, the number that count as stationary is "
            f"{passed['adf']:,} by ADF, {passed['kpss']:,} by KPSS and {passed['pp']:,} by Phillips-Perron.",
            is_aside=True,
        )
    ]


def methods(facts: Facts) -> str:
    if not facts.has("pairs", "pso"):
        return ""
    record = facts.details["spectra"]
    phase = ", the phase from series that were not detrended" if record["as_published"] else ""
    text = (
        f"Speakers' series of {value_words(record['value'])} were compared by power spectrum overlap, also at equal "
        f"variances, and relative phase (Xu & Reitter, 2017){phase}."
    )
    if _slope_claims(facts)["p"].notna().any():
        text += " The slope of their spectra was set against that of white noise of the same lengths."
    if facts.has("stationarity", "statistic"):
        text += " Stationarity was checked by the augmented Dickey-Fuller, KPSS and Phillips-Perron tests."
    return text


SECTION = Section(
    findings,
    methods,
    question="Do two speakers' information series rise and fall at the same rates?",
    questions=questions,
    plots=PLOTS,
    terms=(
        (
            "shuffling",
            r"shuffl",
            "The same measure with the order of the talk destroyed, and its lengths kept. Does order matter?",
        ),
        ("strangers", r"strangers", "The same measure with a partner from another dialogue. Does the partner matter?"),
        ("word counts", r"word counts", "The same measure on utterances' lengths. Does the language model matter?"),
        ("PSO", r"\bPSO\b", "Power spectrum overlap: the share of two speakers' spectra that they have in common."),
        (
            "relative phase",
            r"[Rr]elative phase",
            "From 0, when two series move together, to π; chance gives about 1.57.",
        ),
        ("stationary", r"stationary", "A series whose level and spread do not drift, as a spectrum assumes."),
    ),
    ours={"controls": "measure control family label", "stationarity": "test verdict"},
)
