"""The four distances and entrainment, through the API and the command line."""

import numpy as np
import pandas as pd
import pytest
import soundfile
from synthetic_speech import RATE, dialogue

import infotalk

QUICK = {"tagger": "none", "draws": 0, "quiet": True}


def talk(name, speaker, n_up, participant=None):
    """A hundred words, `n_up` of them "up"."""
    text = " ".join(["up"] * n_up + ["so"] * (100 - n_up))
    return {"dialogue": name, "speaker": speaker, "text": text, "participant": participant}


def test_keyword_distance_and_its_amounts():
    result = infotalk.similarity(pd.DataFrame([talk("d", "g", 10), talk("d", "f", 4)]).iloc[:, :3], **QUICK)
    assert list(result.pairs["keyword_distance"]) == pytest.approx([0.06])
    assert list(result.speakers["keywords_vertical"]) == [0.1, 0.04]
    assert list(result.speakers["keyword_distance_amount"]) == [100, 100]
    assert "--tagger none" in result.notes.set_index("what").loc["pos_kl2", "why"]


ROWS = [("d1", "g", 10, "p1"), ("d1", "f", 0, "p2"), ("d2", "g", 30, "p2"), ("d2", "f", 0, "p3")]
ROWS += [("d3", "g", 20, "p1"), ("d3", "f", 0, "p3")]
RECURRING = pd.DataFrame([talk(*row) for row in ROWS])


def test_a_person_is_modelled_over_all_their_dialogues():
    words, people = RECURRING.drop(columns="participant"), RECURRING.drop(columns="text")
    for result in (infotalk.similarity(RECURRING, **QUICK), infotalk.similarity(words, metadata=people, **QUICK)):
        assert list(result.pairs["keyword_distance"]) == pytest.approx([0, 0.15, 0.15])
        assert list(result.speakers["keyword_distance_amount"]) == [200] * 6


def test_role_takes_keywords_from_that_role_alone():
    result = infotalk.similarity(RECURRING, role="g", **QUICK)
    assert list(result.pairs["keyword_distance"]) == pytest.approx([0.15, np.nan, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (RECURRING, {"role": "giver"}, "the roles are g, f"),
        (RECURRING.drop(columns="participant"), {"role": "g"}, "participant column"),
        (RECURRING, {"channels": "g=1"}, "Add audio="),
        (RECURRING, {"keywords": "nowhere.txt"}, "nowhere.txt"),
        (RECURRING, {"audio": "nowhere"}, "'start': 'COLUMN'"),
    ],
)
def test_bad_options(table, options, message):
    with pytest.raises(infotalk.InfotalkError, match=message):
        infotalk.similarity(table, **options, **QUICK)


def test_own_keywords_from_the_command_line(tmp_path, cli):
    RECURRING.drop(columns="participant").to_csv(tmp_path / "talks.csv", index=False)
    (tmp_path / "groups.txt").write_text("doubled: up up\n", encoding="utf-16")
    arguments = ["--keywords", tmp_path / "groups.txt", "--tagger", "none", "--no-figures", "-o", tmp_path / "out"]
    status, _, told = cli("similarity", tmp_path / "talks.csv", *arguments)
    result = infotalk.load(tmp_path / "out")
    assert status == 0
    assert "strangers" in told
    assert list(result.pairs["keyword_distance"]) == pytest.approx([0.09, 0.29, 0.19])
    assert str(tmp_path / "groups.txt") in result.run["inputs"]


@pytest.mark.parametrize("speakers", ["A", "AB", "ABCDE"])
def test_little_talk_is_empty_with_a_reason(speakers):
    table = pd.DataFrame({"dialogue": "d", "speaker": list(speakers * 3), "text": "go up"})
    result = infotalk.similarity(table, tagger="none")
    assert len(result.pairs) == len(speakers) * (len(speakers) - 1) // 2
    assert result.pairs["keyword_distance"].isna().all()
    assert result.notes["why"].str.contains("too little speech|only one speaker").any()
    assert any("needs two speakers" in line or "enough talk" in line for line in result.findings())


def test_pos_kl2_worked_by_hand(tmp_path):
    # 30 times "pause noun pause" against 30 times "pause verb pause", among 11 tags.
    said = [("PAR", "dogs", "noun|dog"), ("INV", "go", "verb|go")] * 30
    lines = [f"*{speaker}:\t{word} .\n%mor:\t{mor} ." for speaker, word, mor in said]
    header = "@UTF8\n@Begin\n@Languages:\teng\n@Participants:\tPAR Participant, INV Investigator\n"
    (tmp_path / "d.cha").write_text(header + "\n".join(lines) + "\n@End\n")
    seen, unseen, even = 30.5 / 35.5, 0.5 / 35.5, 1 / 11
    after_pause = 2 * (seen - unseen) * np.log2(seen / unseen)
    after_word = (seen - even) * np.log2(seen / even) + 10 * (unseen - even) * np.log2(unseen / even)
    result = infotalk.similarity(tmp_path / "d.cha", draws=0)
    assert list(result.pairs["pos_kl2"]) == pytest.approx([after_pause + 2 * after_word])


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """Three dialogues: alike voices, unlike voices, and voices that move together."""
    folder, transcripts = tmp_path_factory.mktemp("audio"), []
    together = 150 * 2 ** np.sin(np.arange(28) / 3) ** 2 * np.resize([1, 1.2], 28)
    for seed, (name, hertz) in enumerate({"alike": (150, 150), "unlike": (110, 220), "together": together}.items()):
        transcript, sound = dialogue(name, 28, hertz, seed)
        soundfile.write(folder / f"{name}.wav", sound * [1, 0.1], RATE)
        transcripts.append(transcript)
    return pd.concat(transcripts), folder


def test_planted_likeness_and_synchrony_are_found(recorded):
    result = infotalk.similarity(recorded[0], audio=recorded[1], quiet=True)
    pairs = result.pairs.set_index("dialogue")
    assert abs(pairs.loc["alike", "prosody_llr"]) < 3
    assert pairs.loc["unlike", "prosody_llr"] > 100
    assert pairs.loc["together", "pitch_synchrony"] > 0.7
    assert pairs.loc["together", "pitch_synchrony_shuffle_p"] < 0.01
    assert pairs.loc["unlike", "pitch_proximity"] == pytest.approx(-12, abs=0.3)
    assert pairs.loc["alike", "intensity_proximity"] > -1
    assert pairs[["prosody_kl2", "prosody_kl2_pseudo_mean", "prosody_llr_pseudo_mean"]].notna().all(axis=None)
    assert list(result.speakers["prosody_kl2_amount"]) == [14 * 4] * 6
    assert "6 by energy" in " ".join(result.findings())


def test_recorded_intensity_and_pooled_voices(recorded):
    transcript = recorded[0].assign(participant=lambda table: table["speaker"].where(table["speaker"] == "A"))
    result = infotalk.similarity(transcript, audio=recorded[1] / "alike.wav", intensity="recorded", **QUICK)
    assert result.pairs["intensity_proximity"].iloc[0] == pytest.approx(-20, abs=1)
    assert result.pairs["prosody_llr"].iloc[0] > 100
    assert list(result.speakers["prosody_llr_amount"]) == [70, 70, 70, 0, 70, 0]
