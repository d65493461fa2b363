"""Speech packed into pieces, and words put back in their time."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from infotalk.corpus.audio.pieces import PIECE, as_clips, in_recording, pack
from infotalk.corpus.audio.recognised import with_words


@given(st.lists(st.tuples(st.integers(1, 2000), st.integers(10, 7000)), min_size=1, max_size=12))
def test_all_speech_is_packed_once_and_every_moment_finds_its_way_back(pauses_and_lengths):
    stretches = np.cumsum(pauses_and_lengths).reshape(-1, 2)
    level = np.random.default_rng(0).normal(size=stretches[-1, 1])
    clips = pack(as_clips(stretches, level))
    uses = np.zeros(len(level), int)
    for first, last in clips[["first", "last"]].to_numpy():
        uses[first:last] += 1
    assert uses.max() == 1 and all(uses[first:last].all() for first, last in stretches)
    for _, own in clips.groupby("piece"):
        ends = own["at"] + own["last"] - own["first"]
        assert ends.max() <= PIECE and (own["at"] >= ends.shift(fill_value=0)).all()
        back = in_recording(pd.DataFrame({"start": own["at"] / 100, "end": ends / 100}), own)
        assert back.to_numpy() == pytest.approx(own[["first", "last"]].to_numpy() / 100)


def test_a_piece_ends_at_a_long_pause_and_not_within_a_sentence():
    clips = pd.DataFrame({"first": [0, 3000, 3350, 3700], "last": [2300, 3300, 3650, 4000]})
    assert list(pack(clips)["piece"]) == [0, 1, 1, 1]


def test_words_go_to_their_track_and_an_utterance_without_any_keeps_its_time():
    utterances = pd.DataFrame({"track": [0, 1, 0], "start": [1.0, 1.5, 5.0], "end": [3.0, 1.8, 6.0]})
    words = pd.DataFrame(
        {"word": ["go", "left,", "你", "好"], "start": [0.9, 1.6, 4.8, 5.5], "end": [1.5, 1.7, 5.3, 6.2]}
    )
    transcript = with_words(utterances, words.assign(track=0, language="en"))
    assert list(transcript.utterances["text"]) == ["go left,", "", "你好"]
    assert transcript.words[["start", "end"]].to_numpy().tolist() == [[1, 1.6], [1.6, 3], [5, 5.5], [5.5, 6]]
    assert transcript.utterances[["start", "end"]].equals(utterances[["start", "end"]])


def test_in_overlap_on_a_shared_channel_a_word_goes_with_its_sentence():
    utterances = pd.DataFrame({"track": -1, "start": [0.0, 1.5], "end": [2.0, 4.0]})
    words = pd.DataFrame({"word": ["Go", "left.", "Oh,", "which", "way?"], "start": [0, 1.5, 1.7, 2, 3], "track": -1})
    transcript = with_words(utterances, words.assign(end=[1.5, 1.7, 2, 3, 4], language="en"))
    assert list(transcript.utterances["text"]) == ["Go left.", "Oh, which way?"]


def test_a_hum_has_the_language_of_the_talk_before_it():
    starts = np.arange(6.0)
    utterances = pd.DataFrame({"speaker": list("BABABA"), "start": starts, "end": starts + 0.9, "track": [1, 0] * 3})
    words = utterances.assign(word=["Um,", "Quiero", "Mm-hmm.", "eso", "Home", "Ajá."], language=["en", "es"] * 3)
    assert list(with_words(utterances, words).utterances["language"]) == ["es", "es", "es", "es", "en", "en"]


def test_speech_with_no_word_at_all_has_no_language():
    utterances = pd.DataFrame({"speaker": "A", "start": [0.0], "end": 1.0, "track": 0})
    transcript = with_words(utterances, utterances.assign(word="la", language="en").iloc[:0])
    assert transcript.utterances["language"].isna().all() and transcript.languages == []
