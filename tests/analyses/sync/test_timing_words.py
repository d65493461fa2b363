"""The aligner's logic, on invented talk and an invented recogniser's words."""

import tracemalloc
from functools import cache

import numpy as np
import pandas as pd
import pytest

from infotalk.analyses.sync import matching
from infotalk.analyses.sync.dialogue import MIXED, time_words
from infotalk.analyses.sync.matching import match, spelling

VOCABULARY = ["".join(np.random.default_rng(n).choice(list("abcdefgiklmnoprstu"), 2 + n % 6)) for n in range(600)]
ZIPF = 1 / np.arange(1, len(VOCABULARY) + 1)
TIMES = ["start", "end"]


def talk(n_lines, seed=0):
    """Words with their true times. Speakers alternate, each on a track."""
    rng = np.random.default_rng(seed)
    lines = np.repeat(np.arange(n_lines), rng.integers(1, 14, n_lines))
    words = pd.DataFrame({"word": rng.choice(VOCABULARY, len(lines), p=ZIPF / ZIPF.sum()), "line": lines})
    seconds = 0.06 * (words["word"].str.len() + 2) * rng.uniform(0.8, 1.2, len(lines))
    ends = (seconds + (np.diff(lines, prepend=-1) != 0) * rng.uniform(0.25, 1.5, len(lines))).cumsum()
    return words.assign(speaker=np.array(["A", "B"])[lines % 2], track=lines % 2, start=ends - seconds, end=ends)


def heard_in(words, wrong=0.2, seed=0):
    """What a recogniser makes of them: some are wrong or missed, and all are a little off. Also the speech."""
    rng = np.random.default_rng(seed)
    speech = words.groupby("line").agg({"start": "min", "end": "max", "track": "first"})
    heard = words.assign(word=words["word"].mask(rng.random(len(words)) < wrong, "zzz").str.title())
    heard[TIMES] += rng.uniform(-0.1, 0.1, (len(words), 1))
    return heard.loc[rng.random(len(words)) > wrong / 4, ["word", *TIMES, "track"]], speech


def is_near(timed, words):
    return (np.abs(timed.times - words[TIMES].to_numpy()) < 0.3).all(axis=1)


def typed(words):
    return words[["word", "line", "speaker"]]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("n_tracks", [1, 2])
def test_words_are_placed_in_order_and_lines_at_their_pauses(seed, n_tracks):
    words = talk(80, seed).assign(track=lambda table: table["track"] % n_tracks)
    timed = time_words(typed(words), *heard_in(words, seed=seed))
    assert is_near(timed, words).mean() > 0.97 and timed.tracks == {"A": 0, "B": n_tracks - 1}
    placed = timed.times[~np.isnan(timed.times[:, 0]) & (words["track"] == 0)]
    assert (np.diff(placed.ravel()) >= 0).all() and (np.diff(placed) > 0).all()
    opens = np.diff(words["line"], prepend=-1) != 0
    assert np.isclose(timed.times[opens, 0], words["start"][opens], atol=0.001).mean() > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_talk_that_was_not_typed_is_passed_over(seed):
    words = talk(150, seed).assign(track=0)
    is_typed = np.random.default_rng(seed).random(150) > 0.2
    is_typed[:15] = is_typed[60:100] = False
    kept = words[is_typed[words["line"]]]
    assert is_near(time_words(typed(kept), *heard_in(words)), kept).mean() > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_lines_that_were_not_said_stay_untimed(seed):
    words = talk(120, seed).assign(track=0)
    is_said = np.random.default_rng(seed).random(120) > 0.2
    is_said[40:60] = is_said[-10:] = False
    is_said = is_said[words["line"]]
    timed = time_words(typed(words), *heard_in(words[is_said]))
    assert np.isnan(timed.times[~is_said]).mean() > 0.97 and is_near(timed, words)[is_said].mean() > 0.95


def test_a_line_is_not_put_on_another_sentence_that_was_said_in_its_place():
    words = talk(9).assign(track=0)
    line = words["line"].value_counts().idxmax()
    other = words.assign(word=words["word"].mask(words["line"] == line, "qqq"))
    times = time_words(typed(other), *heard_in(words, wrong=0)).times
    assert (np.isnan(times[:, 0]) == (words["line"] == line)).all()


@pytest.mark.parametrize(("n_typed", "n_said"), [(60, 60), (8, 300), (300, 8)])
def test_another_recording_fits_far_worse_than_a_part_of_the_right_one(n_typed, n_said):
    words = talk(300).assign(track=0)
    transcript = typed(words[words["line"] < n_typed])
    assert time_words(transcript, *heard_in(words[words["line"] < n_said], wrong=0.1)).fit > 0.5
    assert time_words(transcript, *heard_in(talk(n_said, seed=1).assign(track=0), wrong=0.1)).fit < 0.1


@pytest.mark.slow
def test_an_hour_of_the_same_few_minutes_stays_aligned_in_little_memory():
    part = talk(60).assign(track=0)
    length = part["end"].max()
    copies = [part.assign(line=part["line"] + 60 * n, **(part[TIMES] + length * n)) for n in range(18)]
    words = pd.concat(copies, ignore_index=True)
    heard = heard_in(words)
    tracemalloc.start()
    timed = time_words(typed(words), *heard)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert words["end"].max() > 3600 and is_near(timed, words)[-400:].mean() > 0.97
    assert peak < len(words) ** 2  # a byte for each pair of words


def test_on_its_own_track_a_backchannel_overlaps_and_is_the_one_that_its_place_names():
    words = talk(3).query("line != 1").assign(word=lambda table: [f"w{n}x{n}" for n in range(len(table))])
    first, last = words["start"].iloc[0], words["end"].iloc[-1]
    words[TIMES] += 30
    okays = pd.DataFrame({"word": "okay", "line": [-2, -1, 1, 3], "speaker": "B", "track": 1})
    okays = okays.assign(start=[2, 9, 30.5 + first, 50 + last], end=lambda table: table["start"] + 0.3)
    opening = pd.DataFrame({"word": ["so", "here", "we", "go"], "line": -3, "speaker": "B", "track": 1})
    opening = opening.assign(start=np.arange(4) * 0.3, end=np.arange(1, 5) * 0.3)
    said = pd.concat([opening, okays, words]).sort_values("line", kind="stable", ignore_index=True)
    kept = said[~said["line"].isin([-2, -1, 3])]
    assert is_near(time_words(typed(kept), *heard_in(said, wrong=0)), kept).all()


def test_a_word_that_was_given_the_sound_before_it_starts_after_the_pause():
    text = "go to the mill yes well turn left at the old church"
    words = pd.DataFrame({"word": text.split(), "speaker": "A"})
    words = words.assign(line=[0] * 6 + [1] * 6, track=0, start=np.arange(12) * 0.3 + 5 * (np.arange(12) > 5))
    words["end"] = words["start"] + 0.3
    speech = heard_in(words)[1]
    heard = words.drop(index=[4, 5])
    heard.loc[6, "start"] = words.loc[4, "start"]
    assert is_near(time_words(typed(words), heard, speech), words).all()


def test_a_speaker_who_is_heard_on_both_tracks_makes_them_one():
    words = talk(60).assign(track=lambda table: table["line"] // 2 % 2)
    timed = time_words(typed(words), *heard_in(words))
    assert set(timed.tracks.values()) == {MIXED} and is_near(timed, words).mean() > 0.97


def test_spellings_differ_in_neither_case_nor_accents_nor_punctuation():
    assert list(map(spelling, ["¿Está?", "Straße,", "DON’T", "ёж", "好。"])) == ["esta", "strasse", "dont", "еж", "好"]


@pytest.mark.parametrize("seed", range(20))
def test_blocks_of_rows_give_the_best_score_of_a_plain_recursion(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    ours, theirs = (rng.choice(list("abcd"), rng.integers(1, 16)).tolist() for _ in range(2))
    lines = np.sort(rng.integers(0, 4, len(ours)))
    jump = np.where(np.diff(lines, prepend=-1, append=-1) != 0, -50, -150)

    def best_score(is_allowed):
        @cache
        def best(i, j):
            ways = [best(k, j) + max(-40 * (i - k), jump[i] + jump[k]) for k in range(i)]
            ways += [best(i, k) + max(-40 * (j - k), 2 * jump[i]) for k in range(j)]
            if i and j:
                ways.append(best(i - 1, j - 1) + (100 if is_allowed(i - 1, j - 1) else -30))
            return max(ways, default=0)

        return best(len(ours), len(theirs))

    monkeypatch.setattr(matching, "_BLOCK", 3)
    pairs = set(zip(*match(ours, lines, theirs), strict=True))
    assert all(ours[i] == theirs[j] for i, j in pairs)
    assert best_score(lambda i, j: (i, j) in pairs) == best_score(lambda i, j: ours[i] == theirs[j])


def spoken(*stretches):
    """Recognised words of 0.3 s and their speech, from each stretch's start and text. `_` is sound with no word."""
    rows = [(word, start + 0.3 * n, start) for start, text in stretches for n, word in enumerate(text.split())]
    words = pd.DataFrame(rows, columns=["word", "start", "stretch"]).eval("end = start + 0.3").assign(track=0)
    speech = words.groupby("stretch").agg({"start": "min", "end": "max", "track": "first"})
    return words[words["word"] != "_"], speech


def line_times(lines, heard):
    words = pd.DataFrame({"word": [line.split() for line in lines], "speaker": "A"}).explode("word")
    times = time_words(words.assign(line=words.index), *heard).times
    return pd.DataFrame(times, words.index).groupby(level=0).agg({0: "min", 1: "max"}).to_numpy()


@pytest.mark.parametrize(
    ("written", "recognised"),
    [
        ("and 0 4 8 2", "And 0482. _ _ _"),
        ("and 0482", "And 0 4 8 2."),
        ("and zero four eight two", "And 04 82. _ _"),
        ("0 4 8 2", "_ zero four eight two"),
        ("和0 4 8 2", "和 0482。 _ _ _"),
    ],
)
def test_a_number_is_placed_however_each_text_writes_it(written, recognised):
    first, last = "what is your telephone number", "thank you very much"
    heard, speech = spoken((1, first), (4, recognised), (8, last))
    heard.loc[heard["word"].str.startswith("0482"), "end"] = 5.5
    expected = [[1, 2.5], [4, 5.5], [8, 9.2]]
    assert line_times([first, written, last], (heard, speech)) == pytest.approx(np.array(expected), abs=0.01)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("how may we help you today _", "Uh yes of course we can"),
        ("how may we help you _ _ ah", "_ yes of course we can"),
    ],
    ids=["it was misheard", "it was heard too early"],
)
def test_the_first_word_of_a_line_is_not_put_before_a_long_silence(first, second):
    times = line_times(["how may we help you", "ah yes of course we can"], spoken((1, first), (9, second)))
    assert times == pytest.approx(np.array([[1, 2.5], [9, 10.8]]), abs=0.01)


def test_misheard_words_part_where_their_lines_do():
    heard = spoken((1, "yes of course it is a blue tesla model"), (5, "very nice okay thank you so much"))
    times = line_times(["yes of course it is a jag", "the whole food thing okay thank you so much"], heard)
    assert times == pytest.approx(np.array([[1, 3.7], [5, 7.1]]), abs=0.01)


@pytest.mark.parametrize("opening", ["Well", "_"])
def test_a_first_word_with_a_stretch_to_itself_stays_before_its_silence(opening):
    heard = spoken((1, "how may we help you"), (3, opening), (9, "it is about the train"))
    assert line_times(["how may we help you", "well it is about the train"], heard)[1, 0] == pytest.approx(3)


def test_an_unheard_first_word_is_not_put_on_the_untyped_end_of_the_line_before():
    heard = spoken((1, "how may we help you today"), (3.5, "it is about the train"))
    assert line_times(["how may we help you", "um it is about the train"], heard)[1, 0] == pytest.approx(3.5)


def fit(written, recognised):
    words = pd.DataFrame({"word": written.split(), "line": 0, "speaker": "A"})
    return time_words(words, *spoken((1, recognised))).fit


def test_a_long_number_counts_as_one_word_towards_the_fit():
    assert fit("my number is 07700900123 and that is all", "please ring 07700900123 now or we go home") == 1 / 8


def test_traditional_chinese_fits_a_recording_that_was_recognised_in_simplified():
    traditional = "請問這個車站怎麼走你從這裡過馬路然後左轉還要走多長時間大概十五分鐘不會很遠謝謝你啊我們現在就過去"
    simplified = "请问这个车站怎么走你从这里过马路然后左转还要走多长时间大概十五分钟不会很远谢谢你啊我们现在就过去"
    other = "你好我想订一个房间我们有两个人要住三天请问一个晚上多少钱不会很贵吧那就这个好了谢谢你我现在就付钱"
    assert fit(" ".join(traditional), " ".join(simplified)) > 0.25 > fit(" ".join(traditional), " ".join(other))
