"""Which measures differ between conditions, roles or people."""

from collections.abc import Callable
from textwrap import fill, shorten
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from infotalk.catalogue.measures import measure_label, measure_name
from infotalk.report.claims import claim_lines, claims_of, difference, pick
from infotalk.report.section import COLOURS, GREY, Facts, Lines, Plot, Section
from infotalk.report.wording import interval, listed
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TOLD = 3  # contrasts, for each column or interaction
_FEW = 6  # measures: of so few, each amount is told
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
_KEYS = ["measure", "by", "level_a", "level_b", "within_a", "within_b"]
_PANELS, _LINES = 4, 10


def strongest(tables: Tables) -> pd.DataFrame:
    """The plain contrasts: first those that were `found` beyond their controls, with amounts last among them."""
    rows, claims = tables["comparisons"].astype(dict.fromkeys(_KEYS, "str")), claims_of(tables, "comparisons")
    claims = claims.reindex(columns=[*_KEYS, "verdict", "family", "p"]).astype(dict.fromkeys(_KEYS, "str"))
    rows = rows.merge(claims, "left", on=_KEYS, suffixes=("_plain", ""))
    rows = rows.assign(found=rows["verdict"] == "found", amount=rows["family"] == "amount")
    return rows.sort_values(["found", "amount", "p"], ascending=[False, True, True])


def _whose(row: Any, named: Callable[[str], str] = measure_name) -> str:
    """The measure, with the role whose own values were taken. Results stored before there were such have no role."""
    role = getattr(row, "role", None)
    return named(row.measure) + ("" if pd.isna(role) else f" in the role {role}")


def contrast_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    how, beyond = pick(way, "higher or lower", "higher", "lower"), _BEYOND.get(row.control, "")
    if pd.notna(row.within_a):
        gap = f"the gap in {_whose(row)} ({row.level_a} minus {row.level_b})"
        return f"{gap} is {how} for {row.within_a} than for {row.within_b} ({row.by}){beyond}", difference(row)
    size = difference(row)
    if beyond:
        plain = f"plain means {row.observed:.4g} and {row.expected:.4g}; "
        size = plain + difference(row._replace(expected=np.nan), "difference beyond that")
    return f"{_whose(row)} is {how} for {row.by} {row.level_a} than for {row.level_b}{beyond}", size


def _of_the_variance(row: Any) -> str:
    bounds = "" if pd.isna(row.low) else f", {interval(row.low, row.high, '.0%')}"
    return f"{row.estimate:.0%} of the variance{bounds}"


def people_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    claimed = f"{_whose(row)} differs from one {row.by} to another{_BEYOND.get(row.control, '')}"
    return claimed, f"in one overall test, {_of_the_variance(row)}"


def variance_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    claimed = f"{_whose(row)} depends on {_PARTS[row.label]}"
    if row.label == "person" and pd.notna(row.role):
        claimed = f"{measure_name(row.measure)} depends on who has the role {row.role}"
    return claimed + _BEYOND.get(row.control, ""), _of_the_variance(row)


def _split(variance: pd.DataFrame) -> Lines:
    if variance.empty:
        return ["Too few people talk with several partners for any measure's variance to be split."]
    lacking = "No pair's own part can be told from the rest: that takes pairs who meet again, and who also meet others."
    return [lacking] * ("pair" not in set(variance["part"]))


def findings(facts: Facts) -> Lines:
    is_split, lines = "variance" in facts.tables, []
    if facts.tables["comparisons"].empty and not is_split:
        return ["No measure has values in two of the groups, so nothing could be contrasted."]
    for _, rows in claims_of(facts.tables, "comparisons").sort_index().groupby("by", sort=False):
        names = rows["measure"].unique()  # the first is the words, or else the utterances
        is_amount = rows["family"] == "amount"
        amounts, others = rows[is_amount].sort_values("p"), rows[~is_amount].sort_values("p")
        for name in names if len(names) <= _FEW else names[:1]:
            lines += claim_lines(amounts[amounts["measure"] == name], facts, n_others=1, n_found=_TOLD)
        lines += claim_lines(others, facts, n_others=int(not (others["verdict"] == "found").any()), n_found=_TOLD)
    if is_split:
        return lines + _split(facts.tables["variance"])
    about = facts.details["comparisons"]
    named = about.get("people")
    if about["participants"]:
        advice = "--by participant splits each measure's variance between speakers, partners and pairs."
        return [*lines, f"The intervals allow for any people who are in several dialogues. {advice}"]
    whose = f"But for the {listed(named)}, each" if named else "Each"
    return [
        *lines,
        f"{whose} dialogue is taken to have its own people. If some recur, name them in a participant column.",
    ]


def methods(facts: Facts) -> str:
    rows = claims_of(facts.tables, "comparisons").dropna(subset="p")
    beyond = (
        " Each was first taken less its value on two corpora in which utterances of like length and position had "
        "changed places, and a difference also had to hold at equal amounts of talk."
    ) * bool((rows["control"] == "like utterances").any())
    beyond += (
        " An overall test was the Brown-Forsythe F test of equal means, with the intraclass correlation as its size."
    ) * bool((rows["claim"] == "people").any())
    beyond += (
        " Variance was split into speaker, partner and pair by the covariances of values that share them, less the "
        "covariance with other people's values."
    ) * bool((rows["claim"] == "variance").any())
    return f"Measures were contrasted by {listed(list(rows['by'].unique()))}.{beyond}" if len(rows) else ""


def _contrasts(figure: "Figure", tables: Tables, details: Details) -> None:
    table = strongest(tables)
    if not (table["sd"] > 0).any():
        return
    groups = list(table[table["sd"] > 0].groupby("contrast", sort=False))
    shown = [rows.head(_LINES) for _, rows in groups[:_PANELS]]
    heights = [len(rows) + 1 for rows in shown]
    panels = figure.subplots(len(shown), squeeze=False, height_ratios=heights)[:, 0]
    for axes, rows in zip(panels, shown, strict=True):
        places, colours = np.arange(len(rows)), np.where(rows["found"], COLOURS[0], GREY)
        axes.hlines(places, rows["low"] / rows["sd"], rows["high"] / rows["sd"], colors=colours)
        axes.scatter(rows["estimate"] / rows["sd"], places, s=14, c=colours)
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.set_yticks(places, rows["measure"].map(measure_label).str[:70])
        axes.set(ylim=(len(rows) - 0.5, -0.5), title=shorten(rows["contrast"].iloc[0], 70))
    figure.supxlabel("Difference (SDs within groups, 95% CI; blue: found beyond its control)", fontsize="medium")
    figure.set_figheight(0.6 + 0.5 * len(shown) + 0.17 * sum(heights))


def _means(figure: "Figure", tables: Tables, details: Details) -> None:
    means = tables["group_means"]
    if means.empty or tables["comparisons"].empty:
        return
    best = strongest(tables).loc[lambda rows: rows["within_a"].isna()].drop_duplicates(["by", "measure"])
    columns = list(best.groupby("by", sort=False))[:_PANELS]
    width = min(3, max((len(rows) for _, rows in columns), default=0))
    for line, (by, rows) in enumerate(columns):
        for place, measure in enumerate(rows["measure"].head(width), 1):
            own = means[(means["by"] == by) & (means["measure"] == measure)]
            axes, places = figure.add_subplot(len(columns), width, line * width + place), np.arange(len(own))
            axes.vlines(places, own["low"], own["high"])
            axes.plot(places, own["mean"], "o")
            axes.set_xticks(places, own["level"].str[:20], rotation=90 if len(own) > 3 else 0)
            axes.set(
                xlim=(-0.5, len(own) - 0.5),
                xlabel=by[:30],
                ylabel=fill(_whose(next(own.itertuples()), measure_label)[:90], 30),
            )
    figure.set_figheight(0.4 + 2.4 * len(columns))


def _variance_bars(figure: "Figure", tables: Tables, details: Details) -> None:
    table = tables["variance"].dropna(subset="low")
    table = table.assign(name=[_whose(row, measure_label)[:80] for row in table.itertuples()])
    names = list(table.groupby("name")["low"].sum().nlargest(_LINES).index)
    if not names:
        return
    axes = figure.subplots()
    for number, part in enumerate(("speaker", "partner", "pair")):
        if len(rows := table[table["name"].isin(names) & (table["part"] == part)]):
            places = rows["name"].map(names.index).to_numpy(float) + 0.22 * (number - 1)
            axes.hlines(places, rows["low"], rows["high"], color=COLOURS[number])
            axes.plot(rows["share"], places, "os^"[number], markersize=4, color=COLOURS[number], label=part)
    axes.set_yticks(range(len(names)), names)
    axes.set(ylim=(len(names) - 0.5, -0.5), xlabel="Share of the variance (95% CI)")
    axes.xaxis.set_major_formatter("{x:.0%}")
    figure.legend(loc="outside upper right", ncols=3)
    figure.set_figheight(1.1 + 0.36 * len(names))


SECTION = Section(
    findings,
    methods,
    question="Do the measures differ between conditions, roles or people?",
    plots=(
        Plot(
            "comparisons",
            "Plain differences in the measures that differ most surely beyond their controls.",
            ("comparisons",),
            _contrasts,
        ),
        Plot(
            "group_means", "Group means of the measures that differ most, with 95% intervals.", ("group_means",), _means
        ),
        Plot(
            "variance",
            "The parts of the variance, before any control, for the measures that go most surely with people.",
            ("variance",),
            _variance_bars,
        ),
    ),
    ours={"comparisons": "measure by unit family", "group_means": "measure by", "variance": "measure part unit"},
)
