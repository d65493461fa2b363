"""Scoring as a job: its record, its default model, and going on after an interruption."""

import hashlib
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest
from tiny import talk

import infotalk
from infotalk.analyses.information import step as score
from infotalk.errors import ModelError
from infotalk.models.neural import causal

KILLED_AT_THE_THIRD_CHUNK = """
import os, sys, infotalk
from infotalk.analyses.information import step as score
work, cut, calls = score._score_chunk, score.dialogue_chunks, []
score.dialogue_chunks = lambda table, sizes, limit: cut(table, sizes, 1)
score._score_chunk = lambda *a: os._exit(9) if calls.append(1) or len(calls) == 3 else work(*a)
infotalk.score(sys.argv[1], model=sys.argv[2], output=sys.argv[3])
"""


@pytest.fixture
def scored_dialogues(monkeypatch):
    """Make each dialogue a chunk, and list those that reach the model."""
    calls, work, make = [], score._score_chunk, causal.causal_scorer
    monkeypatch.setattr(causal, "causal_scorer", lambda *settings: replace(make(*settings), chunk_words=1))
    monkeypatch.setattr(score, "_score_chunk", lambda *a: calls.append(a[1]["dialogue"].iloc[0]) or work(*a))
    return calls


@pytest.mark.slow
def test_a_killed_run_goes_on_and_gives_the_same_tables(tiny_model, tmp_path, scored_dialogues):
    source, model = tmp_path / "talk.csv", tiny_model()[0]
    talk(4).to_csv(source, index=False)
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_THE_THIRD_CHUNK, source, model, tmp_path / "a"])
    assert killed.returncode == 9
    assert not list((tmp_path / "a").glob("*.*[vn]"))
    infotalk.score(source, model=model, output=tmp_path / "a", no_figures=True)
    assert [name for name in scored_dialogues if not name.startswith("stretch")] == ["d2", "d3"]
    infotalk.score(source, model=model, output=tmp_path / "b", no_figures=True)
    for name in ("utterances.csv", "words.csv", "speakers.csv", "dialogues.csv", "run.json"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


def test_changed_input_settings_or_model_reuse_nothing_stale(tiny_model, tmp_path, scored_dialogues):
    table, options = talk(2), {"model": tiny_model()[0], "output": tmp_path, "no_figures": True}

    def rescored(**changes):
        scored_dialogues.clear()
        options.update(changes)
        infotalk.score(table, **options)
        return scored_dialogues

    assert rescored() == ["d0", "d1"]
    assert rescored(per="token") == []
    table.loc[20, "text"] = "changed"
    assert rescored() == ["d1"]
    assert rescored(join="space") == ["d0", "d1"]
    assert rescored(window=32) == ["d0", "d1"]
    assert rescored(model=tiny_model("llama")[0]) == ["d0", "d1"]
    assert len(list(tmp_path.glob(".infotalk/chunks/*/*"))) == 2


def test_the_record_says_how_the_numbers_were_made(tiny_model, tmp_path):
    source = tmp_path / "talk.csv"
    talk().to_csv(source, index=False)
    result = infotalk.score(source, model=tiny_model()[0], context=3, per="character", seed=7)
    assert list(result.run["inputs"].values()) == [hashlib.sha256(source.read_bytes()).hexdigest()]
    assert result.run["model"]["window"] == 512
    assert {"context:3", "per:character", "seed:7"} <= set(result.signature.split("|"))
    assert result.run["model"]["revision"][:10] in result.signature
    table = result.utterances
    assert table["h_context"].tolist() == pytest.approx((table["bits_context"] / table["text"].str.len()).tolist())
    assert result.dialogues["mi"].tolist() == pytest.approx(table.groupby("dialogue")["mi"].mean().tolist())


def test_without_context_its_columns_are_empty(tiny_model):
    table = infotalk.score(talk(), model=tiny_model()[0], context="none").utterances
    assert table[["context_tokens", "bits_context", "h_context", "mi", "h_context_norm"]].isna().all(axis=None)
    assert table["h_alone"].gt(0).all()


def test_scoring_again_drops_what_rested_on_the_old_scores(tiny_model):
    earlier = infotalk.spectra(talk(3, 60), model="ngram", draws=10)
    result = infotalk.score(earlier, model=tiny_model()[0])
    assert not {"pairs", "spectra", "controls"} & set(result.tables)
    assert "pso" not in result.dialogues
    assert list(result.run["details"]) == ["corpus", "information", "context"]


@pytest.mark.parametrize(
    ("text", "extra", "options", "is_other"),
    [
        ("okay", {}, {}, False),
        ("go left go right", {}, {}, False),
        ("mh ouais si tu veux", {}, {}, True),
        ("Привет как дела", {}, {}, True),
        ("okay", {}, {"language": "fr"}, True),
        ("okay", {"language": "deu"}, {}, True),
        ("mh ouais si tu veux", {}, {"language": "en-GB"}, False),
    ],
)
def test_the_default_model_is_gpt2_for_english_and_otherwise_the_ngram(monkeypatch, text, extra, options, is_other):
    def chosen(run, model, *_, **__):
        raise ModelError(f"would use {model}")

    monkeypatch.setattr(score, "choose_scorer", chosen)
    with pytest.raises(ModelError, match="would use ngram" if is_other else "would use gpt2"):
        infotalk.score(pd.DataFrame({"dialogue": ["d"], "speaker": "A", "text": text, **extra}), **options)


def test_a_users_column_with_a_measures_name_is_kept():
    table = infotalk.score(talk().assign(mi="low"), model="ngram").utterances
    assert table["mi_input"].eq("low").all()
    assert table["mi"].dtype == float


def test_a_users_own_values_are_analysed_whatever_their_name():
    result = infotalk.peaks(talk().assign(h_context=range(28)), value="h_context", tagger="none")
    assert result.utterances["h_context"].tolist() == list(range(28))
    assert "information" not in result.run["details"]
