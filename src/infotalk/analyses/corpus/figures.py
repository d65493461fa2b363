"""The figure of a single conversation."""

from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from infotalk.analyses.information.word_noun import word_noun
from infotalk.corpus.words import count_words
from infotalk.report.plots import GREY, Plot, cut, dialogue_colours, explain, role_colours
from infotalk.report.wording import counted
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_SPEAKERS = 12  # who get a row of their own
_MOST_IN_KEY = 12  # topics
_LETTERS_ACROSS = 90  # that fit the whole width of the talk
_LONGEST_IN_SECONDS = 300  # Longer talk is drawn in minutes.
_BAR_HEIGHT = 0.6  # of a row
_TOPIC_ROW = -1
_TOPIC_SHADES = ("#d5dbe1", "#eceff2")


def _placed(utterances: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The utterances with their `left` and `right` ends, and the unit of those. Times are used if most have them."""
    times = utterances.reindex(columns=["start", "end"]).astype(float).dropna()
    if len(times) <= len(utterances) / 2:
        position = utterances["position"].astype(float)
        return utterances.assign(left=position - 0.5, right=position + 0.5), "Utterances"
    unit, seconds = ("Minutes", 60) if times["end"].max() > _LONGEST_IN_SECONDS else ("Seconds", 1)
    return utterances.loc[times.index].assign(left=times["start"] / seconds, right=times["end"] / seconds), unit


def _draw_speakers(axes: "Axes", rows: pd.DataFrame, heights: pd.Series) -> pd.Series:
    """A row of bars for each of those who speak most, and one for the rest. Returns each utterance's row."""
    from matplotlib.collections import PolyCollection

    named = rows[rows["speaker"].isin(rows["speaker"].value_counts().index[:_MOST_SPEAKERS])]
    colours = dialogue_colours(named, role_colours(named))
    row = rows["speaker"].map({name: number for number, name in enumerate(colours)}).astype(float).fillna(len(colours))
    top, bottom = row - heights / 2, row + heights / 2
    corners = np.array([[rows["left"], top], [rows["right"], top], [rows["right"], bottom], [rows["left"], bottom]])
    shades = [colours.get(name, GREY) for name in rows["speaker"]]
    # The thin edge keeps a brief utterance visible in a long dialogue.
    axes.add_collection(PolyCollection(list(corners.transpose(2, 0, 1)), color=shades, linewidth=0.2, snap=False))
    names = [cut(name, 22) for name in colours] + ["the others"] * (len(named) < len(rows))
    axes.set_yticks(range(len(names)), names)
    return row


def _topics(rows: pd.DataFrame) -> pd.DataFrame:
    """The labelled topics, or else the automatic ones, each with its ends and its name."""
    if "topic_episode" in rows and rows["topic_episode"].count():
        episode, names = rows["topic_episode"], rows["topic"]
    elif "topic_auto" in rows:
        episode, names = rows["topic_auto"], rows.get("topic_auto_words", "")
    else:
        return pd.DataFrame()
    episodes = rows.assign(name=names).groupby(episode)
    topics = episodes.agg(left=("left", "min"), right=("right", "max"), name=("name", "first"))
    return topics.assign(name=topics["name"].astype("str").fillna("")).sort_values("left").reset_index(drop=True)


def _draw_topics(figure: "Figure", axes: "Axes", topics: pd.DataFrame) -> None:
    """Each topic has its name on its band if all names fit. Otherwise it has a number, which a key explains."""
    widths = topics["right"] - topics["left"]
    shades = [_TOPIC_SHADES[number % 2] for number in topics.index]
    axes.broken_barh(list(zip(topics["left"], widths, strict=True)), (_TOPIC_ROW - 0.35, 0.7), facecolors=shades)
    axes.vlines(topics["left"][1:], 0, 1, colors="#bbbbbb", lw=0.6, zorder=0, transform=axes.get_xaxis_transform())
    room = widths / np.ptp(axes.get_xlim()) * _LETTERS_ACROSS
    numbers = pd.Series(topics.index + 1).astype("str")
    names_fit = topics["name"].str.len().between(1, room).all()
    for label, middle, letters in zip(
        topics["name"] if names_fit else numbers, topics["left"] + widths / 2, room, strict=True
    ):
        if len(label) <= letters:
            axes.text(middle, _TOPIC_ROW, label, ha="center", va="center", size=7.5)
    if not names_fit and len(topics) <= _MOST_IN_KEY and topics["name"].str.len().any():
        entries = [f"{number}. {cut(name, 50)}" for number, name in zip(numbers, topics["name"], strict=True)]
        key = fill("    ".join(entry.replace(" ", "\N{NO-BREAK SPACE}") for entry in entries), 115)
        figure.supxlabel(key, x=0.01, ha="left", size=7.5, linespacing=1.4)
        figure.set_figheight(figure.get_figheight() + 0.15 * len(key.splitlines()))


def _conversation(figure: "Figure", tables: Tables, details: Details) -> None:
    utterances = tables["utterances"]
    rows, unit = _placed(utterances)
    axes = figure.subplots()
    heights = pd.Series(_BAR_HEIGHT, rows.index)
    if unit == "Utterances" and "text" in rows:
        # With `--no-text` the words are gone, and only a count that was stored tells the lengths.
        lengths = rows["n_words"].fillna(0).to_numpy(float) if "n_words" in rows else count_words(rows["text"])
        if lengths.any():
            heights *= np.sqrt(lengths / np.quantile(lengths[lengths > 0], 0.98)).clip(0.08, 1)
            explain(axes, f"Taller bars have more {word_noun(tables, details)}s.")
    elif n_untimed := len(utterances) - len(rows):
        explain(axes, f"The figure leaves out {counted(n_untimed, 'utterance')} without times.")
    row = _draw_speakers(axes, rows, heights)
    axes.margins(x=0.005)
    axes.autoscale_view()
    topics = _topics(rows)
    figure.set_figheight(0.7 + 0.4 * (row.max() + 1 + (len(topics) > 0)))
    if len(topics):
        _draw_topics(figure, axes, topics)
        axes.set_yticks([*axes.get_yticks(), _TOPIC_ROW], [*(t.get_text() for t in axes.get_yticklabels()), "Topics"])
        is_labelled = "topic_episode" in rows and rows["topic_episode"].count()
        source = "as they were labelled" if is_labelled else "as they were found automatically"
        explain(axes, f"The top row shows the topics, {source}.")
    if "is_peak" in rows and (is_peak := rows["is_peak"].to_numpy(bool, na_value=False)).any():
        middles = (rows["left"] + rows["right"]) / 2
        axes.plot(middles[is_peak], (row - heights / 2)[is_peak] - 0.12, "kv", markersize=4)
        explain(axes, "A black triangle marks a peak, an utterance whose value stands out from those around it.")
    axes.set(xlabel=f"{unit} from the start", ylim=(row.max() + 0.5, (_TOPIC_ROW if len(topics) else 0) - 0.6))
    axes.locator_params("x", integer=unit == "Utterances")
    axes.tick_params("y", length=0)
    axes.spines["left"].set_visible(False)


PLOTS = (
    Plot(
        "conversation",
        "The figure shows who spoke when. Each bar is an utterance.",
        needs=("utterances", "dialogues"),
        draw=_conversation,
        applies=lambda tables: len(tables["dialogues"]) == 1,
    ),
)
