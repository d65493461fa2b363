"""What the speakers' spectra have in common, and whether chance would give the same."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from infotalk.analyses.pairs.report import draw_pairs, no_pairs, pair_findings
from infotalk.analyses.spectra.formulas import MEASURES, Spectrum, on_common_grid
from infotalk.catalogue.measures import measure_name
from infotalk.report.claims import claim_lines, claims_of, difference, pick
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
    how = pick(
        way, "differs in its slope from", "has more power in fast changes than", "has more power in slow changes than"
    )
    return f"the speakers' mean spectrum {how} white noise", difference(row, "difference in slopes")


def findings(facts: Facts) -> Lines:
    used, rows = facts.tables["pairs"]["pso"].count(), claims_of(facts.tables, "spectra")
    lines = pair_findings(facts, {"pso": MEASURES[0].labels["pso"]}) or [no_pairs(facts.tables, "Spectral overlap")]
    lines += claim_lines(rows[rows["claim"] == "slow_changes"], facts)
    if used:
        lines.append(
            f"The spectra are of {measure_name(facts.details['spectra']['value'])}, in {counted(used, 'pair')}."
        )
    return lines + _stationarity(facts.tables["stationarity"])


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
    kept = ", the phase from series that were not detrended" * facts.details["spectra"]["as_published"]
    is_tested = claims_of(facts.tables, "spectra").dropna(subset="p")["claim"].eq("slow_changes").any()
    noise = " The slope of their spectra was set against that of white noise of the same lengths." * bool(is_tested)
    if facts.has("stationarity", "statistic"):
        noise += " Stationarity was checked by the augmented Dickey-Fuller, KPSS and Phillips-Perron tests."
    return (
        f"Speakers' series of {value_words(facts.details['spectra']['value'])} were compared by power spectrum "
        "overlap, also at equal variances, and relative phase "
        f"(Xu & Reitter, 2017){kept}.{noise}"
    ) * facts.has("pairs", "pso")


def _overlap(figure: "Figure", tables: Tables, details: Details) -> None:
    pairs = tables["pairs"].dropna(subset="pso").sort_values("pso")
    if pairs.empty:
        return
    pair, axes, spectra = pairs.iloc[len(pairs) // 2], figure.add_subplot(), []
    rows = tables["spectra"][tables["spectra"]["dialogue"] == pair["dialogue"]]
    said = tables["utterances"]
    colours = dialogue_colours(said[said["dialogue"] == pair["dialogue"]], role_colours(said))
    names = [name for name in colours if name in set(pair[["speaker_a", "speaker_b"]])]
    for speaker in names:
        own = rows[rows["speaker"] == speaker]
        spectra.append(Spectrum(own["power"].to_numpy(), round(1 / own["frequency"].min())))
        axes.plot(own["frequency"], own["power"], linewidth=1, color=colours[speaker])
    grid, power_a, power_b = on_common_grid(*spectra)
    shade = axes.fill_between(grid, np.minimum(power_a, power_b), color=GREY, alpha=0.4, linewidth=0)
    axes.legend([*axes.lines, shade], [*names, "overlap"])
    axes.set(xlabel=_FREQUENCY, ylabel="Power", title=f"{pair['dialogue']}: PSO = {pair['pso']:.2f}", ylim=(0, None))


def _means(figure: "Figure", tables: Tables, details: Details) -> None:
    table, axes = tables["mean_spectra"], figure.add_subplot()
    roles = speaker_colours(table.groupby("role")["n_dialogues"].max().nlargest(len(COLOURS) - 1).index)
    of_role = role_colours(tables["utterances"])
    for role, own in roles.items():
        rows, colour = table[table["role"] == role], of_role.get(role, own)
        axes.plot(rows["frequency"], rows["relative_power"], color=colour, marker=".")
        axes.fill_between(rows["frequency"], rows["low"], rows["high"], color=colour, alpha=0.15, linewidth=0)
    axes.plot(table.groupby("frequency")["white_noise"].mean(), color=GREY, linestyle="--")
    axes.legend(axes.lines, [*roles, "white noise"])
    axes.set(xlabel=_FREQUENCY, ylabel="Power relative to the spectrum's mean")


def _controls(figure: "Figure", tables: Tables, details: Details) -> None:
    draw_pairs(figure, tables, "pso", "PSO")


SECTION = Section(
    findings,
    methods,
    question="Do two speakers' information series rise and fall at the same rates?",
    plots=(
        Plot(
            "spectra_overlap",
            "The spectra of a typical pair, the one with the median PSO. Slow changes are on the left, and what the "
            "two have in common is shaded.",
            ("spectra",),
            _overlap,
        ),
        Plot(
            "mean_spectra", "Mean spectra by role, with 95% intervals, beside white noise.", ("mean_spectra",), _means
        ),
        Plot(
            "spectra_controls",
            "Each pair's PSO against its controls. On the line, the control gives the same value.",
            ("controls",),
            _controls,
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
