"""The figure of a single conversation."""

import numpy as np
import pandas as pd
import pytest

import infotalk

TALK = pd.DataFrame(
    {
        "speaker": ["Bo", "Al", "Bo", "Bo"],
        "text": ["go left at the mill", "yes", "then north", "and stop"],
        "start": [0.0, 2.0, 5.0, 8.0],
        "end": [2.5, 3.0, 7.0, 9.0],
    }
)


def bars(figure):
    """Each bar's speaker and ends."""
    axes = figure.axes[0]
    names = dict(zip(axes.get_yticks(), (label.get_text() for label in axes.get_yticklabels()), strict=True))
    boxes = (path.get_extents() for path in axes.collections[0].get_paths())
    return [(names[round(box.intervaly.mean())], box.x0, box.x1) for box in boxes]


def test_timed_talk_is_drawn_by_time():
    figure = infotalk.read(TALK).plot("conversation")
    assert bars(figure) == list(TALK[["speaker", "start", "end"]].itertuples(index=False, name=None))
    assert "topics" not in figure.get_label() and "peak" not in figure.get_label()


def test_untimed_talk_is_drawn_by_utterance():
    figure = infotalk.read(TALK[["speaker", "text"]]).plot("conversation")
    assert bars(figure) == [(name, place - 0.5, place + 0.5) for place, name in enumerate(TALK["speaker"], 1)]


def test_topics_and_peaks_are_marked_where_they_are():
    values = np.random.default_rng(0).normal(10, 1, 60)
    values[40] = 30
    talk = pd.DataFrame({"speaker": ["A", "B"] * 30, "value": values, "topic": ["rent"] * 20 + ["work"] * 40})
    figure = infotalk.peaks(talk, quiet=True).plot("conversation")
    assert [(text.get_text(), text.get_position()[0]) for text in figure.axes[0].texts] == [
        ("rent", 10.5),
        ("work", 40.5),
    ]
    assert list(figure.axes[0].lines[0].get_xdata()) == [41]
    assert "labelled" in figure.get_label() and "peak" in figure.get_label()


def test_several_dialogues_have_no_such_figure():
    with pytest.raises(infotalk.InfotalkError, match="no such figure"):
        infotalk.read(TALK.assign(dialogue=list("aabb"))).plot("conversation")
