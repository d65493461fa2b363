import numpy as np
import pandas as pd
import pytest

import infotalk
from infotalk.corpus import conventions
from infotalk.corpus.conventions import convention_sets

WORDS = ["um", "yes", "i", *(f"w{number}" for number in range(200))]
RATES = np.append([0.04, 0.04, 0.04], np.full(200, 0.88 / 200))


def talk(change=lambda dialogue, speaker, place, word: word, count=12, seed=0):
    """Random words, each of which `change` may write otherwise."""
    rng = np.random.default_rng(seed)
    rows = [
        (dialogue, "AB"[place % 2], " ".join(change(dialogue, place % 2, place, word) for word in words))
        for dialogue in range(count)
        for place, words in enumerate(rng.choice(WORDS, (50, 8), p=RATES))
    ]
    return pd.DataFrame(rows, columns=["dialogue", "speaker", "text"]).astype("str")


def typed_by(*typists):
    return lambda dialogue, speaker, place, word: typists[dialogue % len(typists)].get(word, word)


@pytest.mark.parametrize(
    "typists",
    [
        [{}],
        [{}, {"um": "erm"}],
        [{}, {"um": ""}],
        [{}, {"i": "I"}],
        [{}, {"yes": "yes,"}],
        [{}, {"um": "erm"}, {"yes": "aye"}],
    ],
    ids=["one", "a spelling", "no fillers", "capitals", "commas", "three"],
)
def test_each_transcribers_dialogues_are_a_set(typists, monkeypatch):
    monkeypatch.setattr(conventions, "_BLOCK", 250)
    assert convention_sets(talk(typed_by(*typists))).tolist() == [number % len(typists) for number in range(12)]


@pytest.mark.parametrize(
    "is_changed",
    [
        lambda dialogue, speaker, place: dialogue % 2 and speaker,
        lambda dialogue, speaker, place: dialogue % 2 and place < 20,
    ],
    ids=["one speaker's habit", "a subject that passes"],
)
def test_what_speakers_do_is_no_convention(is_changed):
    table = talk(lambda *where: "other" if where[3] == "um" and is_changed(*where[:3]) else where[3])
    assert not convention_sets(table).any()


def test_a_slip_does_not_hide_a_convention():
    table = talk(typed_by({}, {"um": ""}))
    table.loc[table.groupby("dialogue").head(1).index, "text"] = "um"
    assert convention_sets(table).tolist() == [0, 1] * 6


def test_a_pairs_own_word_is_no_convention():
    assert not convention_sets(talk(lambda dialogue, _, __, word: word.replace("um", f"pet{dialogue}"))).any()


def test_strangers_share_the_spelling_and_the_notes_say_so():
    def recurrence(*typists):
        result = infotalk.alignment(talk(typed_by(*typists)), tagger="none", draws=19, quiet=True)
        return result.claims.set_index("measure").loc["recurrence_rate"], " ".join(result.notes["why"])

    claim, notes = recurrence({}, {"um": "erm", "yes": "aye"})
    assert claim["low"] < 0 < claim["high"]
    assert "2 sets" in notes
    assert "sets" not in recurrence({})[1]
