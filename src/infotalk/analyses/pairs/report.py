"""Sentences and figures on any pair measure."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from infotalk.analyses.pairs.spec import ORDER, PARTNER
from infotalk.catalogue.measures import measure_label, measure_words
from infotalk.corpus.transcript import UNKNOWN
from infotalk.report.claims import claim_lines, claims_of, compared, difference
from infotalk.report.section import COLOURS, GREY, Facts, Lines
from infotalk.report.wording import counted, listed
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CONTROLS = {
    "shuffle": "after shuffling each speaker's utterances or turns among those of like length (up to {draws} draws)",
    "pseudo": "with partners from other dialogues{matched} (up to {draws})",
    "length": "on word counts in place of information",
}
_NAMES = {"shuffle": "after shuffling", "pseudo": "with strangers", "length": "on word counts"}


def _subject(row: Any) -> str:
    return str(row.label[0].lower() + row.label[1:] if row.label[1:2].islower() else row.label or row.measure)


def order_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    how = (
        f"{compared(way)} after shuffling, and than with strangers"
        if way
        else "depends on the order and on the partner"
    )
    return f"{_subject(row)} {how}", f"in the weaker test, {difference(row)}"


def partner_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    is_matched = row.control.startswith("matched")
    others = f"with {'matched ' * is_matched}strangers"
    cause = "" if is_matched else ", whether through the partner or a shared subject"
    how = f"{compared(way)} {others}{cause}" if way else f"differs from its value {others}"
    return f"{_subject(row)} {how}", difference(row)


def pair_findings(facts: Facts, labels: Mapping[str, str], most: int = 3) -> Lines:
    """A section's claims about pairs. If it has none, the means of these columns of `pairs`."""
    rows = claims_of(facts.tables, facts.step)
    if len(rows := rows[rows["claim"].isin([ORDER.name, PARTNER.name])]) and rows["p"].notna().any():
        return claim_lines(rows, facts, n_others=most)
    values = {label: facts.tables["pairs"].get(name, pd.Series(dtype=float)).dropna() for name, label in labels.items()}
    means = [
        f"{label} is {one.mean():.3g} on average over {counted(len(one), 'pair')}."
        for label, one in values.items()
        if len(one)
    ]
    return means + claim_lines(rows, facts, n_others=1)


def no_pairs(tables: Tables, what: str, why: str = "there is too little talk, or its values do not vary") -> str:
    """Why a section has no values."""
    if tables["pairs"].empty:
        advice = " Name their column: --columns speaker=COL." * bool((tables["speakers"]["speaker"] == UNKNOWN).any())
        return f"{what} needs two speakers, and no dialogue has more than one.{advice}"
    return f"{what} is empty for every pair of speakers: {why}. The notes have the details."


def measured(facts: Facts, opening: str, measures: Mapping[str, str]) -> str:
    """A sentence that lists those of the measures that `pairs` has values of."""
    names = [name for column, name in measures.items() if facts.has("pairs", column)]
    return f"{opening} {listed(names)}." if names else ""


def control_methods(facts: Facts) -> str:
    if not facts.has("controls", "control_mean"):
        return ""
    known = {
        "draws": facts.record["settings"]["draws"],
        "matched": " of the same kind" * bool(facts.record["settings"]["match"]),
    }
    used = [
        told.format(**known) for name, told in _CONTROLS.items() if name in set(facts.tables["controls"]["control"])
    ]
    return (
        f"As chance controls, pair measures were computed again {listed(used)}, where each applies. "
        "A measure of order had to differ both from the shuffles and from the other partners."
    )


def draw_pairs(figure: "Figure", tables: Tables, measure: str, label: str) -> None:
    """A panel a control: each pair's real value against its value under the control."""
    pairs, rows = tables["pairs"], tables["controls"][tables["controls"]["measure"] == measure]
    for number, row in enumerate(rows.itertuples(), 1):
        axes = figure.add_subplot(1, len(rows), number)
        chance = pairs[f"{measure}_length" if row.control == "length" else f"{measure}_{row.control}_mean"]
        axes.scatter(chance, pairs[measure], s=9, alpha=0.6, linewidths=0, rasterized=len(pairs) > 2000)
        limits = (min(*axes.get_xlim(), *axes.get_ylim()), max(*axes.get_xlim(), *axes.get_ylim()))
        axes.plot(limits, limits, color=GREY, linewidth=0.8)
        axes.set(xlim=limits, ylim=limits, aspect="equal", xlabel=f"{label} {_NAMES[row.control]}")
        axes.set(ylabel=label if number == 1 else "", title="" if np.isnan(row.r) else f"r = {row.r:.2f}")
    figure.set_figheight(2.7 if len(rows) > 2 else 3.4)


def draw_differences(figure: "Figure", tables: Tables, labels: Mapping[str, str]) -> None:
    """A line a measure: real minus control, with its interval, in standard deviations of the dialogues."""
    table = tables["controls"]
    table = table[table["measure"].isin(labels) & (table["control"] != "length") & (table["observed_sd"] > 0)]
    names = [name for name in labels if name in set(table["measure"])]
    if not names:
        return
    axes = figure.add_subplot()
    for number, (control, rows) in enumerate(table.groupby("control")):
        middle, low, high = (rows[name] / rows["observed_sd"] for name in ("difference", "low", "high"))
        places = rows["measure"].map(names.index).to_numpy() + 0.25 * number - 0.125
        axes.hlines(places, low, high, color=COLOURS[number])
        axes.plot(middle, places, "os"[number], markersize=4, color=COLOURS[number], label=_NAMES[control])
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set_yticks(range(len(names)), [measure_label(name) if measure_words(name) else labels[name] for name in names])
    axes.set(ylim=(len(names) - 0.5, -0.5), xlabel="Real minus control (SDs of dialogues, 95% CI)")
    figure.legend(loc="outside upper right", ncols=2)
    figure.set_figheight(1.2 + 0.27 * len(names))
