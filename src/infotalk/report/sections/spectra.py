"""What the speakers' spectra have in common, and whether chance would give the same."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from infotalk.measures.spectra import MEASURES, Spectrum, on_common_grid
from infotalk.report.controls import TRACKS, draw_pairs, measure_findings, measure_rows, no_pairs, verdict
from infotalk.report.section import COLOURS, GREY, Facts, Plot, Section
from infotalk.report.wording import counted, interval, p_value, value_words
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FREQUENCY = "Frequency (cycles an utterance)"


def findings(facts: Facts) -> list[str]:
    labels, used = MEASURES[0].labels, facts.tables["pairs"]["pso"].count()
    if not used:
        return [no_pairs(facts.tables, "Spectral overlap"), *_series(facts.tables)]
    lines = measure_findings(facts.tables, "pso", labels["pso"])
    shuffled = [row for row in measure_rows(facts.tables, "pso") if row["control"] == "shuffle"]
    if shuffled and verdict(shuffled[0]) == "same" and shuffled[0]["r"] >= TRACKS:
        lines.insert(
            1, "Shuffling keeps each speaker's variance: here PSO mostly says how equal those are, not rhythm."
        )
    for name in ("pso_shape", "rp_mean"):
        lines += measure_findings(facts.tables, name, labels[name], ["shuffle"])
    lines.append(
        f"These are from the column {facts.details['spectra']['value']!r}, in {counted(used, 'pair')} of speakers."
    )
    return lines + _series(facts.tables)


def _series(tables: Tables) -> list[str]:
    if "white_noise" not in tables:
        return []
    tests, noise = tables["stationarity"], tables["white_noise"].iloc[0]
    passed = tests["verdict"].isin(["stationary", "autocorrelated"]).groupby(tests["test"]).sum()
    lines = [
        f"The ADF test finds {passed['adf']:,} of {len(tests) // len(passed):,} series stationary, KPSS "
        f"{passed['kpss']:,} and Phillips-Perron {passed['pp']:,}. Ljung-Box finds {passed['ljung_box_lag1']:,} "
        "autocorrelated, where chance gives 5%."
    ]
    if pd.notna(noise["p"]):
        side = "slow" if noise["difference"] < 0 else "fast"
        told = f"has more power in {side} changes than" if noise["p"] < 0.05 else "cannot be told by its slope from"
        lines.append(
            f"The mean spectrum {told} white noise (slope {noise['slope']:.2f} against {noise['noise_slope']:.2f}; "
            f"difference {noise['difference']:+.2f}, {interval(noise['low'], noise['high'])}; {p_value(noise['p'])})."
        )
    return lines


def methods(facts: Facts) -> str:
    kept = ", the phase from series that were not detrended" * facts.details["spectra"]["as_published"]
    return (
        f"Speakers' series of {value_words(facts.details['spectra']['value'])} were compared by power spectrum "
        "overlap and relative phase "
        f"(Xu & Reitter, 2017){kept}."
    ) * facts.has("pairs", "pso")


def _overlap(figure: "Figure", tables: Tables, details: Details) -> None:
    pairs = tables["pairs"].dropna(subset="pso").sort_values("pso")
    if pairs.empty:
        return
    pair, axes, spectra = pairs.iloc[len(pairs) // 2], figure.add_subplot(), []
    rows = tables["spectra"][tables["spectra"]["dialogue"] == pair["dialogue"]]
    for speaker in pair[["speaker_a", "speaker_b"]]:
        own = rows[rows["speaker"] == speaker]
        spectra.append(Spectrum(own["power"].to_numpy(), round(1 / own["frequency"].min())))
        axes.plot(own["frequency"], own["power"], linewidth=1)
    grid, power_a, power_b = on_common_grid(*spectra)
    shade = axes.fill_between(grid, np.minimum(power_a, power_b), color=GREY, alpha=0.4, linewidth=0)
    axes.legend([*axes.lines, shade], [pair["speaker_a"], pair["speaker_b"], "overlap"])
    axes.set(xlabel=_FREQUENCY, ylabel="Power", title=f"{pair['dialogue']}: PSO = {pair['pso']:.2f}", ylim=(0, None))


def _means(figure: "Figure", tables: Tables, details: Details) -> None:
    table, axes = tables["mean_spectra"], figure.add_subplot()
    roles = table.groupby("role")["n_dialogues"].max().nlargest(len(COLOURS) - 1).index
    for role, colour in zip(roles, COLOURS, strict=False):
        rows = table[table["role"] == role]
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
            "The spectra of the pair with the median PSO, their overlap shaded.",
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
        ("r", r"\br =", "A correlation. Near 1, a control ranks the pairs as the real measure does."),
        ("shuffling", r"shuffl", "The same measure with the order of the talk destroyed. Does order matter?"),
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
    references={
        "Xu & Reitter, 2017": "Xu, Y., & Reitter, D. (2017). Spectral analysis of information density in "
        "dialogue predicts "
        "collaborative task performance. In Proceedings of the 55th Annual Meeting of the Association for "
        "Computational Linguistics (pp. 623–633)."
    },
    ours={"controls": "measure control family label", "stationarity": "test verdict"},
)
