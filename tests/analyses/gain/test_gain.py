import naive
import numpy as np
import pandas as pd
import pytest
from tiny import WORDS, talk

import infotalk
from infotalk.analyses.gain import step as gain
from infotalk.errors import NotApplicableError


@pytest.mark.parametrize("family", ["bert", "xlm-roberta", "gpt2", "bloom"])
def test_gain_matches_the_naive_loop(tiny_model, monkeypatch, family):
    monkeypatch.setattr(gain, "_CHUNK_POSITIONS", 2000)
    folder, model, tokenizer = tiny_model(family)
    table = talk(2, 6)
    table.loc[2, "text"], table.loc[8, "text"] = " ".join(WORDS * 2), "[MASK] go"
    tokens = infotalk.gain(table, model=folder, keep_markup=True).tokens
    loop = naive.causal_gain if family in ("gpt2", "bloom") else naive.masked_gain
    pairs = table.assign(context=table.groupby("dialogue")["text"].shift()).dropna()
    expected = [value for row in pairs.itertuples() for value in loop(model, tokenizer, row.context, row.text)]
    np.testing.assert_allclose(tokens["ig"], expected, atol=1e-3)
    assert np.std(expected) > 0.02
    assert tokens["token_index"].max() == 25


def test_a_wordless_utterance_is_dropped_before_pairing(tiny_model):
    table = pd.DataFrame({"dialogue": "d", "speaker": ["A", "B", "B"], "text": ["go left", "...", "okay then"]})
    folder, model, tokenizer = tiny_model("bert")
    result = infotalk.gain(table, model=folder)
    expected = list(naive.masked_gain(model, tokenizer, "go left", "okay then"))
    assert result.utterances["ig"].tolist() == pytest.approx([np.nan, np.nan, np.mean(expected)], nan_ok=True, abs=1e-4)
    speakers = result.speakers.set_index("speaker")
    assert speakers.loc["A", "ig_given"] == speakers.loc["B", "ig"]
    assert result.tokens["ig_adjusted"].isna().all()
    assert "switches" not in result.tables
    assert "second dialogue" in " ".join(result.notes["why"])


def test_the_pseudo_control_takes_its_context_from_another_dialogue(tiny_model):
    table = pd.DataFrame(
        {"dialogue": list("aabb"), "speaker": "A", "text": ["up", "go left", "down then", "down then"]}
    )
    folder, model, tokenizer = tiny_model("bert")
    tokens = infotalk.gain(table, model=folder).tokens
    expected = list(naive.masked_gain(model, tokenizer, "down then", "go left"))
    np.testing.assert_allclose(tokens.loc[tokens["dialogue"] == "a", "ig_pseudo"], expected, atol=1e-3)


def test_only_a_words_first_piece_is_a_switch(tiny_model, tmp_path):
    words = pd.DataFrame(
        {"dialogue": "d", "speaker": "A", "text": ["go left", "izquierda vale", "okay"], "language": ["en", "es", "es"]}
    )
    result = infotalk.gain(words, model=tiny_model("bert")[0], output=tmp_path / "out")
    assert result.tokens.loc[result.tokens["is_switch"], ["position", "token_index"]].to_numpy().tolist() == [[2, 1]]
    assert result.switch_counts.set_index("switch")["n_pairs"][["between", "target", "all pairs"]].tolist() == [1, 0, 2]
    assert (tmp_path / "out/figures/gain_by_position.png").exists()
    assert "switch language" in " ".join(infotalk.load(tmp_path / "out").findings())


def test_dialogues_of_one_utterance_have_no_pairs(tiny_model):
    with pytest.raises(NotApplicableError, match="two utterances"):
        infotalk.gain(talk(3, 1), model=tiny_model("bert")[0])
