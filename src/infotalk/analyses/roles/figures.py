"""The figures on roles."""

from math import ceil
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from infotalk.analyses.information.word_noun import word_noun
from infotalk.analyses.roles.spec import DOMINANCE, SHARE, SHARE_CHANGE
from infotalk.catalogue.measures import measure_words
from infotalk.report.claim_figures import Panel, Scale, above_claims, tested
from infotalk.report.plots import GREY, Plot, cut, draw_band, explain, speaker_colours
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_NAMED = 6  # Only so many roles or speakers have a colour and a marker that can be told apart.
_PANELS = 6  # dialogues that fit a figure as panels
_BARS = 20  # dialogues that fit it as bars
_LETTERS_IN_BAR = 85  # that fit across a whole bar
_LONGEST_NAME = 30  # letters that fit in a legend or beside an axis


def _words(tables: Tables, details: Details) -> str:
    return f"{word_noun(tables, details)}s"


def _who(course: pd.DataFrame) -> str:
    """The column that names the course's lines."""
    return "speaker" if "speaker" in course else "role"


def _is_one_course(course: pd.DataFrame) -> bool:
    """Whether the rows are those of roles or of one dialogue's speakers, and not of each dialogue's own speakers."""
    return "dialogue" not in course or course["dialogue"].nunique() <= 1


def _overall(course: pd.DataFrame) -> pd.DataFrame:
    """Each role's or speaker's shares in the dialogues that have them. Those who say most in all come first.

    Every tenth has as many words, so the mean of the tenths is the whole's share.
    """
    means = course.groupby(_who(course))[["share_of_words", "share_of_bits", "n_dialogues"]].mean()
    return means.iloc[np.argsort(-(means["share_of_words"] * means["n_dialogues"]), kind="stable")]


def _speakers(tables: Tables) -> pd.DataFrame:
    """The speakers who are not alone in their dialogue, with their `share` of the words, the largest first."""
    speakers = tables["speakers"].filter(["dialogue", "speaker", "role"]).assign(talk=tables["speakers"]["n_words"])
    dialogues = speakers.groupby("dialogue")["talk"]
    speakers = speakers.assign(share=speakers["talk"] / dialogues.transform("sum"))[dialogues.transform("size") > 1]
    return speakers.dropna(subset="share").sort_values("share", ascending=False, kind="stable")


def _colours(names: pd.Index) -> dict[str, str]:
    return speaker_colours(names[:_NAMED])


def _lines(axes: "Axes", course: pd.DataFrame, column: str) -> None:
    for (name, colour), marker in zip(_colours(_overall(course).index).items(), "os^Dv<", strict=False):
        rows = course[course[_who(course)] == name]
        axes.plot(rows["tenth"], rows[column], marker=marker, markersize=3.5, color=colour, label=name[:_LONGEST_NAME])
        draw_band(axes, rows["tenth"], rows, colour=colour, prefix=f"{column}_")
    axes.set_xticks([1, 4, 7, 10])
    if column.startswith("share"):
        axes.set_ylim(0, min(axes.get_ylim()[1] + 0.05, 1.02))
        axes.yaxis.set_major_formatter("{x:.0%}")


def _share_name(row: Any) -> str:
    if row.claim == SHARE.name:
        return f"{row.level_a}: beyond an equal share"
    return f"{row.level_a}: {row.label} less {'first half' if row.label == 'second half' else 'the middle'}"


def _course(figure: "Figure", tables: Tables, details: Details) -> None:
    course = tables["course"]
    analysed = details["roles"]["value"]
    value = (measure_words(analysed) or analysed).removeprefix("length-")
    titles = {"share_of_words": f"Share of the {_words(tables, details)}", "share_of_bits": "Share of the information"}
    titles["value"] = fill(value.capitalize() if " " in value else value, 25)
    titles = {column: title for column, title in titles.items() if course[column].count() > 1}
    if not titles or not _is_one_course(course):
        return
    axis = f"Share of the {_words(tables, details)}"
    shares = Panel(tested(tables, SHARE.name, SHARE_CHANGE.name), _share_name, axis, scale=Scale.POINTS)
    room = above_claims(figure, [shares], height=2.6)
    panels = room.subplots(1, len(titles), squeeze=False)[0]
    for axes, (column, title) in zip(panels, titles.items(), strict=True):
        _lines(axes, course, column)
        axes.set_title(title[:60], fontsize="medium")
        axes.set_xlabel("Tenth of the dialogue")
    if "share_of_bits" in titles and "share_of_words" in titles:
        panels[1].sharey(panels[0])
    lines = panels[0].get_lines()
    labels = [str(line.get_label()) for line in lines]
    room.legend(lines, labels, loc="outside lower center", ncols=min(len(lines), 4))
    if "value" in titles and analysed.startswith("h_context"):
        explain(figure, "Information in context tends to start high in any talk, since there is little context yet.")


def _courses(figure: "Figure", tables: Tables, details: Details) -> None:
    course = tables["course"].dropna(subset="share_of_words")
    if _is_one_course(course):
        return
    shown = course["dialogue"].unique()[:_PANELS]
    n_rows = ceil(len(shown) / 3)
    for number, dialogue in enumerate(shown, 1):
        axes = figure.add_subplot(n_rows, min(len(shown), 3), number)
        _lines(axes, course[course["dialogue"] == dialogue], "share_of_words")
        axes.set_ylim(0, 1.02)
        axes.set_title(f"Dialogue {cut(dialogue, 20)}", fontsize="medium")
        axes.legend(fontsize="x-small", ncols=2)
    figure.supxlabel("Tenth of the dialogue", fontsize="medium")
    figure.supylabel(f"Share of the {_words(tables, details)}", fontsize="medium")
    figure.set_figheight(0.6 + 2 * n_rows)
    if len(shown) < course["dialogue"].nunique():
        explain(figure, f"These are the first {len(shown)} dialogues.")


def _dominance_bars(figure: "Figure", tables: Tables, details: Details) -> None:
    if "n_words" not in tables["speakers"] or (speakers := _speakers(tables)).empty:
        return
    course = tables["course"]
    order = speakers["dialogue"].unique()
    shown = order[np.unique(np.linspace(0, len(order) - 1, _BARS).round().astype(int))]
    rows = speakers[speakers["dialogue"].isin(shown)]
    if len(shown) < len(order):
        explain(figure, f"These {len(shown)} dialogues lie at even steps from the most dominated to the least.")
    claims, name = tested(tables, DOMINANCE.name), "Whoever says most in one half, in the other half"
    lead = Panel(claims, lambda row: name, "Beyond an equal share", scale=Scale.POINTS)
    room = above_claims(figure, [lead], height=1.1 + 0.2 * len(shown))
    axes = room.subplots()
    places = pd.Index(shown).get_indexer(rows["dialogue"])
    if _is_one_course(course) and _who(course) in rows:
        key = _colours(_overall(course).index)
        colours = rows[_who(course)].map(key).fillna(GREY)
        patches = [axes.barh(0, 0, color=colour)[0] for colour in key.values()]
        room.legend(patches, [name[:_LONGEST_NAME] for name in key], loc="outside lower center", ncols=4)
    else:
        own = rows.groupby("dialogue")["speaker"]
        colours = own.transform(lambda names: names.map(_colours(pd.Index(names)))).fillna(GREY)
    starts = rows.groupby("dialogue")["share"].cumsum() - rows["share"]
    axes.barh(places, rows["share"], left=starts, color=list(colours), edgecolor="white")
    for place, start, row in zip(places, starts, rows.itertuples(), strict=True):
        letters = int(row.share * _LETTERS_IN_BAR)
        label = f"{row.speaker} {row.share:.0%}"
        if letters >= len("100%"):
            label = label if len(label) <= letters else f"{row.share:.0%}"
            axes.text(start + 0.008, place, label, va="center", color="white", fontsize=8, in_layout=False)
    axes.set_yticks(range(len(shown)), [name[:_LONGEST_NAME] for name in shown], fontsize="small")
    axes.set(xlim=(0, 1), ylim=(len(shown) - 0.5, -0.5), xlabel=f"Share of the {_words(tables, details)}")
    axes.set_ylabel("Dialogue" if len(shown) > 1 else "")
    axes.xaxis.set_major_formatter("{x:.0%}")


PLOTS = (
    Plot("course", "The curves follow a dialogue from its first tenth to its last.", ("course",), _course),
    Plot(
        "dominance", "Each bar divides a dialogue's talk among its speakers.", ("course", "speakers"), _dominance_bars
    ),
    Plot(
        "course_by_speaker",
        "The curves show each speaker's share in each tenth of a dialogue.",
        ("course",),
        _courses,
        is_folded=True,
    ),
)
