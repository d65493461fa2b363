"""What the speakers' spectra have in common, and whether chance would give the same."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from infotalk.analyses.pairs.report import draw_pairs, no_pairs, pair_findings
from infotalk.analyses.spectra.formulas import Spectrum, on_common_grid
from infotalk.analyses.spectra.spec import SLOW_CHANGES
from infotalk.catalogue.measures import measure_name
from infotalk.report.claims import claim_lines, claims_of, difference
from infotalk.report.section import (
    COLOURS,
    GREY,
    Facts,
    Line,
    Lines,
    Plot,
    Section,
    dialogue_colours,
    role_colours,
    speaker_colours,
)
from infotalk.report.wording import counted, value_words
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FREQUENCY = "Frequency (cycles an utterance)"


def slow_changes_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    speed = "fast" if way > 0 else "slow"
    how = f"has more power in {speed} changes than" if way else "differs in its slope from"
    return f"the speakers' mean spectrum {how} white noise", difference(row, "difference in slopes")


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


def _overlap(figure: "Figure", tables: Tables, details: Details) -> None:
    pairs = tables["pairs"].dropna(subset="pso").sort_values("pso")
    if pairs.empty:
        return
    pair = pairs.iloc[len(pairs) // 2]
    rows = tables["spectra"][tables["spectra"]["dialogue"] == pair["dialogue"]]
    utterances = tables["utterances"]
    colours = dialogue_colours(utterances[utterances["dialogue"] == pair["dialogue"]], role_colours(utterances))
    names = [name for name in colours if name in set(pair[["speaker_a", "speaker_b"]])]
    axes = figure.add_subplot()
    spectra = []
    for speaker in names:
        own = rows[rows["speaker"] == speaker]
        spectra.append(Spectrum(own["power"].to_numpy(), round(1 / own["frequency"].min())))
        axes.plot(own["frequency"], own["power"], linewidth=1, color=colours[speaker])
    grid, power_a, power_b = on_common_grid(*spectra)
    shade = axes.fill_between(grid, np.minimum(power_a, power_b), color=GREY, alpha=0.4, linewidth=0)
    axes.legend([*axes.lines, shade], [*names, "overlap"])
    axes.set(xlabel=_FREQUENCY, ylabel="Power", title=f"{pair['dialogue']}: PSO = {pair['pso']:.2f}", ylim=(0, None))


def _means(figure: "Figure", tables: Tables, details: Details) -> None:
    table = tables["mean_spectra"]
    axes = figure.add_subplot()
    roles = speaker_colours(table.groupby("role")["n_dialogues"].max().nlargest(len(COLOURS) - 1).index)
    colours = roles | role_colours(tables["utterances"])
    for role in roles:
        rows = table[table["role"] == role]
        axes.plot(rows["frequency"], rows["relative_power"], color=colours[role], marker=".")
        axes.fill_between(rows["frequency"], rows["low"], rows["high"], color=colours[role], alpha=0.15, linewidth=0)
    axes.plot(table.groupby("frequency")["white_noise"].mean(), color=GREY, linestyle="--")
    axes.legend(axes.lines, [*roles, "white noise"])
    axes.set(xlabel=_FREQUENCY, ylabel="Power relative to the spectrum's mean")


def _controls(figure: "Figure", tables: Tables, details: Details) -> None:
    draw_pairs(figure, tables, measure="pso", label="PSO")


SECTION = Section(
    findings,
    methods,
    question="Do two speakers' information series rise and fall at the same rates?",
    plots=(
        Plot(
            "spectra_overlap",
            "The spectra of a typical pair, the one with the median PSO. Slow changes are on the left, and what the "
            "two have in common is shaded.",
            needs=("spectra",),
            draw=_overlap,
        ),
        Plot(
            "mean_spectra",
            "Mean spectra by role, with 95% intervals, beside white noise.",
            needs=("mean_spectra",),
            draw=_means,
        ),
        Plot(
            "spectra_controls",
            "Each pair's PSO against its controls. On the line, the control gives the same value.",
            needs=("controls",),
            draw=_controls,
        ),
    ),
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
