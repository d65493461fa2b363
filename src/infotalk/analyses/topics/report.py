"""How many topics there are, and whether the automatic ones agree with the labels."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from infotalk.analyses.topics.spec import Segmentation
from infotalk.report.claims import claim_lines, claims_of, difference, pick
from infotalk.report.section import Facts, Lines, Plot, Section
from infotalk.report.wording import counted
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SOURCES = {"labelled": "topic_position", "automatic": "topic_auto_position"}
_SEGMENTERS = {"learned": "learned from the labels", "cohesion": "without learning", "texttiling": "TextTiling"}


def agreement_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    how = pick(way, "any better than chance", "better than chance", "worse than chance")
    return f"automatic boundaries match the labelled ones {how}", f"F1 within 2 utterances {difference(row)}"


def _amount(counts: pd.Series, noun: str) -> str:
    """Such as `40 topics in 10 dialogues, 4.0 a dialogue`."""
    total = f"{counted(counts.sum(), noun)} in {counted(counts.count(), 'dialogue')}"
    if counts.count() > 1:
        return f"{total}, {counts.mean():.1f} a dialogue"
    return total


def _segmenter_name(segmenter: Segmentation) -> str:
    if segmenter["method"] == "texttiling":
        return "TextTiling"
    name = "The cohesion segmenter"
    if segmenter["method"] == "learned":
        name = f"A segmenter that learned from {counted(segmenter['n_labelled'], 'labelled dialogue')}"
    if segmenter.get("encoder"):
        name += ", with sentence embeddings,"
    return name


def _what_labels_add(boundaries: pd.DataFrame) -> Lines:
    rows = boundaries.set_index(["method", "tolerance"])
    if "learned" not in boundaries["method"].array:
        return []
    exact, near, unlearned = rows.loc["learned", 0], rows.loc["learned", 2], rows.loc["cohesion", 2]
    return [
        f"This is cross-validated: no dialogue's own labels went into its automatic topics. Over all boundaries, F1 is "
        f"{exact['f1']:.2f} on the very utterance (chance {exact['f1_chance']:.2f}) and {near['f1']:.2f} within 2 "
        f"(chance {near['f1_chance']:.2f}; without learning, {unlearned['f1']:.2f})."
    ]


def findings(facts: Facts) -> Lines:
    dialogues, segmenter = facts.tables["dialogues"], facts.details.get("segmentation")
    lines: Lines = []
    if facts.details["topics"]["labelled"]:
        lines.append(f"The labels give {_amount(dialogues['n_topics'], 'topic episode')}.")
    if segmenter:
        lines.append(f"{_segmenter_name(segmenter)} finds {_amount(dialogues['n_topics_auto'], 'topic')}.")
    if "boundaries" in facts.tables:
        lines += claim_lines(claims_of(facts.tables, "topics"), facts) + _what_labels_add(facts.tables["boundaries"])
    elif segmenter:
        lines.append(
            "Without labels these cannot be checked, and in free talk most such boundaries miss. "
            "Label the topics of about twenty dialogues: the segmenter then learns from them, and is tested on them."
        )
    return lines


def _segmenter_methods(segmenter: Segmentation, timed: bool) -> str:
    if segmenter["method"] == "texttiling":
        return "Automatic topics came from TextTiling (Hearst, 1997)."
    text = "Automatic topics came from infotalk's cohesion segmenter, which weighs lexical cohesion, turn shape"
    if timed:
        text += ", pauses"
    if encoder := segmenter.get("encoder"):
        text += f", cue words and sentence embeddings (Reimers & Gurevych, 2019) from {encoder['name']}."
    else:
        text += " and cue words."
    if segmenter["method"] == "learned":
        text += (
            f" Its weights were adjusted by regression on {counted(segmenter['n_labelled'], 'labelled dialogue')}"
            ", each of which was itself segmented with weights from other dialogues only."
        )
    if threshold := segmenter.get("threshold"):
        text += f" Boundaries were kept from a probability of {threshold:g}."
    return text


def methods(facts: Facts) -> str:
    text = ""
    if facts.details["topics"]["labelled"]:
        text += "Topic episodes were runs of one topic label. "
    if segmenter := facts.details.get("segmentation"):
        timed = bool(facts.tables["utterances"].reindex(columns=["start", "end"]).count().all())
        text += _segmenter_methods(segmenter, timed)
        if "boundaries" in facts.tables:
            text += (
                " They were matched one to one with the labelled boundaries, within two utterances, and chance was the "
                "same boundaries turned round their dialogue."
            )
    return text


def topic_sources(utterances: pd.DataFrame) -> dict[str, str]:
    """The kinds of topics that the table has, with the column of positions of each."""
    return {name: column for name, column in SOURCES.items() if column in utterances and utterances[column].count()}


def draw_matches(figure: "Figure", matches: pd.DataFrame, names: pd.Series) -> None:
    """Bars of F1 at each tolerance for each of `names`, with chance marked across them."""
    groups = list(matches.dropna(subset="f1").groupby(names, sort=False))
    if not groups:
        return
    axes, width = figure.subplots(), 0.8 / len(groups)
    for number, (name, rows) in enumerate(groups):
        x = rows["tolerance"] + (number - (len(groups) - 1) / 2) * width
        axes.bar(x, rows["f1"], width * 0.9, label=name)
        label = "" if number else "chance"
        axes.hlines(rows["f1_chance"], x - width * 0.45, x + width * 0.45, colors="black", label=label)
    tolerances = matches["tolerance"].unique()
    axes.set_xticks(tolerances, [f"±{tolerance}" for tolerance in tolerances])
    axes.set(xlabel="Tolerance, in utterances", ylabel="Agreement (F1)")
    figure.legend(loc="outside right upper")


def _draw_counts(figure: "Figure", tables: Tables, details: Details) -> None:
    table = tables["utterances"]
    sources = topic_sources(table)
    # Both lines are drawn from the same dialogues: those with labels, if any have them.
    table = table[table.groupby("dialogue")[next(iter(sources.values()))].transform("count") > 0]
    reached = np.bincount(table["position"].to_numpy(int))
    positions = np.flatnonzero(reached >= reached.max() / 2)
    axes = figure.subplots()
    for name, column in sources.items():
        begun = np.bincount(table["position"].to_numpy(int), table[column].eq(1).fillna(False).to_numpy(float))
        axes.plot(positions, np.cumsum(begun[positions] / reached[positions]), label=name)
    axes.set(xlabel="Position in the dialogue", ylabel="Topics begun, on average", ylim=(0, None))
    axes.locator_params("x", integer=True)
    axes.legend()


def _draw_boundaries(figure: "Figure", tables: Tables, details: Details) -> None:
    draw_matches(figure, tables["boundaries"], tables["boundaries"]["method"].replace(_SEGMENTERS))


SECTION = Section(
    findings,
    methods,
    question="Where does the talk change subject?",
    plots=(
        Plot(
            "topic_counts",
            "How many topics have begun by each utterance, as far as half of the dialogues go.",
            ("utterances",),
            _draw_counts,
        ),
        Plot(
            "boundaries",
            "How well automatic boundaries match the labelled ones, as F1. The black lines are what chance gives.",
            ("boundaries",),
            _draw_boundaries,
        ),
    ),
    terms=(("F1", r"\bF1\b", "The agreement between two sets of boundaries, from 0 (none) to 1 (all)."),),
    ours={"utterances": "topic_role topic_auto_role", "boundaries": "method"},
)
