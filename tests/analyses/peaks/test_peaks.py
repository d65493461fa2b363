import numpy as np
import pandas as pd
import pytest
from topical import topical_talk

import infotalk


def test_peaks_at_topic_starts_match_them_beyond_chance():
    table = topical_talk(topics=3, rows=50)
    starts = table.index % 50 == 0
    result = infotalk.peaks(
        table.assign(v=np.random.default_rng(0).random(600) + 9 * starts), value="v", peak_method="top"
    )
    assert result.utterances["is_peak"].tolist() == starts.tolist()
    assert result.dialogues["peak_rate"].tolist() == [0.02] * 4
    exact = result.peak_boundaries.set_index(["method", "topics", "tolerance"]).loc["top", "labels", 0]
    assert exact["f1"] == 1 and exact["p"] < 0.01


def test_peaks_and_labels_that_only_share_turn_starts_match_by_chance():
    rng, rows = np.random.default_rng(0), np.arange(6000)
    labelled, high = (rows % 5 == 0) & (rng.random((2, len(rows))) < [[0.3], [0.1]])
    columns = {"dialogue": rows // 300, "speaker": rows // 5 % 2, "topic": np.cumsum(labelled)}
    result = infotalk.peaks(pd.DataFrame(columns).assign(value=rng.random(len(rows)) + 9 * high))
    exact = result.peak_boundaries.set_index(["method", "topics", "tolerance"]).loc["high", "labels", 0]
    assert exact["f1"] > 0.1 and exact["f1_chance"] == pytest.approx(exact["f1"], abs=0.05)


def test_a_peak_word_is_the_costliest_of_its_utterance_and_has_the_transcripts_tag():
    table = topical_talk()
    table.loc[[0, 7], "text"] = "..."
    scored = infotalk.score(table, model="ngram")
    scored.words["pos"] = np.where(scored.words["word"].str.len() > 1, "NOUN", "DET")
    result = infotalk.peaks(scored, peak_method="top")
    words = scored.words.merge(result.utterances.query("is_peak")[["dialogue", "position"]])
    expected = words.loc[words.groupby(["dialogue", "position"])["bits_context"].idxmax()]
    columns = ["dialogue", "position", "word_index", "word", "pos"]
    assert result.peak_words[columns].to_numpy().tolist() == expected[columns].to_numpy().tolist()
    assert result.utterances["is_peak"][[0, 7]].isna().all()


def test_the_commands_chain_and_write_their_figures(cli, tmp_path):
    topical_talk(topics=2).to_csv(tmp_path / "talk.csv", index=False)
    assert cli("topics", tmp_path / "talk.csv", "-o", tmp_path / "topics", "--no-figures")[0] == 0
    status, _, summary = cli(
        "peaks", tmp_path / "topics", "--model", "ngram", "--tagger", "none", "-o", tmp_path / "peaks"
    )
    assert status == 0 and "near a change of topic" in summary
    figures = {path.stem for path in (tmp_path / "peaks" / "figures").glob("*.png")}
    assert {"boundaries", "peaks_example", "peaks_distribution"} <= figures
    result = infotalk.load(tmp_path / "peaks")
    assert result.findings()
    assert result.claims.query("section == 'peaks'")["p"].isna().all() and "peak_boundaries" not in figures


def test_a_conversation_whose_body_has_no_change_of_topic_names_that_obstacle():
    rows = np.arange(600)
    value = np.random.default_rng(0).random(600) + 9 * (rows % 50 == 25)
    table = pd.DataFrame({"dialogue": "one", "speaker": rows % 2, "topic": rows >= 40, "value": value})
    claim = infotalk.peaks(table).claims.set_index("claim").loc["peaks_at_boundaries"]
    assert claim["verdict"] == "untested" and "lie near a change of topic" in claim["why"]
