"""`train`, `perplexity` and `score` with n-grams, and the guard against dialogues seen in training."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from route_talk import route_talk

import infotalk
from infotalk.errors import InfotalkError, ModelError, NotApplicableError

QUICK = {"quiet": True, "no_figures": True}
TALK, OTHER = route_talk(utterances=80), route_talk(seed=1)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ngram")
    infotalk.train(TALK, output=folder, **QUICK)
    return folder


def bits(talk, **options):
    return infotalk.score(talk, **QUICK, **options).utterances["bits_alone"].to_numpy()


def test_a_fold_is_scored_by_the_model_of_the_other_dialogues(tmp_path):
    own = TALK["dialogue"] == "d0-2"
    infotalk.train(TALK[~own], output=tmp_path, **QUICK)
    np.testing.assert_array_equal(bits(TALK, model="ngram", folds=6)[own], bits(TALK[own], model=tmp_path))


def test_a_single_dialogue_is_cross_fitted_by_blocks(tmp_path):
    one = TALK[TALK["dialogue"] == "d0-0"]
    own = one["position"].between(21, 40)
    infotalk.train(one[~own], output=tmp_path, **QUICK)
    np.testing.assert_array_equal(bits(one, model="ngram", folds=4)[own], bits(one[own], model=tmp_path))


def test_folds_ignore_order_and_keep_copies_together():
    talk = TALK.assign(text=TALK["text"] + " only" + TALK["dialogue"])
    plain = infotalk.score(talk, model="ngram", folds=3, **QUICK)
    turned = talk.sort_values(["dialogue", "position"], ascending=[False, True])
    np.testing.assert_array_equal(bits(turned, model="ngram", folds=3), plain.utterances["bits_alone"][turned.index])
    doubled = infotalk.score(pd.concat([talk, talk.assign(dialogue=talk["dialogue"] + "copy")]), model="ngram", **QUICK)
    assert doubled.run["details"]["information"]["oov_rate"] == len(talk) / plain.utterances["n_words"].sum()


def test_identity_changes_with_the_training_data_and_context_is_empty():
    results = [infotalk.score(talk, model="ngram", **QUICK) for talk in (TALK, TALK[:-1])]
    assert results[0].run["model"]["revision"] != results[1].run["model"]["revision"]
    assert results[0].run["model"]["cross_fitted"]
    assert results[0].utterances[["bits_context", "mi"]].isna().all(axis=None)


def test_one_utterance_can_be_trained_on_but_not_cross_fitted(tmp_path):
    with pytest.raises(NotApplicableError, match="too little"):
        bits(TALK[:1], model="ngram")
    result = infotalk.train(TALK[:1], output=tmp_path, quiet=True)
    assert result.training["held_out_bits"].isna().all() and len(result.findings()) == 1
    assert np.isfinite(bits(TALK[:2], model="ngram")).all()


def test_french_is_scored_without_torch(shared):
    code = (
        "import sys, infotalk; table = infotalk.score(sys.argv[1], model='ngram', quiet=True).utterances;"
        "assert 5 < table['h_alone'].mean() < 10 and not {'torch', 'transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, shared / "data/paco_cheese/paco-cheese.csv"], check=True)


def test_the_folder_holds_no_transcript_tables_or_names(model):
    files = {path.name: path.read_bytes() for path in model.iterdir() if path.is_file()}
    assert set(files) == {
        "infotalk-model.json",
        "model.arpa",
        "seen.safetensors",
        "training.csv",
        "notes.csv",
        "run.json",
    }
    assert not any(name in data for data in files.values() for name in (b"d0-", b"follower"))


@pytest.mark.parametrize(
    "disguise",
    [
        lambda one: one.assign(dialogue="renamed", speaker="A", text=one["text"].str.upper() + "."),
        lambda one: one[:-6],
        lambda one: one[one["speaker"] == "giver"],
        lambda one: one.assign(text=one["text"].where(one["position"] != 9, "a mended line")),
    ],
)
def test_a_training_dialogue_is_refused_in_any_guise(model, disguise):
    talk = pd.concat([OTHER, disguise(TALK[TALK["dialogue"] == "d0-1"])])
    for name in (model, model / "model.arpa"):
        with pytest.raises(ModelError, match=r"trained on 1 of these.*allow_seen=True"):
            bits(talk, model=name)


def test_seen_dialogues_can_be_allowed_and_are_noted(model):
    notes = infotalk.score(pd.concat([TALK, OTHER]), model=model, allow_seen=True, **QUICK).notes
    assert set(notes["where"][notes["why"].str.contains("trained on it")]) == set(TALK["dialogue"])


def test_no_map_task_dialogue_is_mistaken_for_another(shared, tmp_path):
    moves = pd.read_csv(shared / "data/maptask/moves.csv", keep_default_na=False)
    used = moves["dialogue"] < "q8"
    infotalk.train(moves[used], output=tmp_path, **QUICK)
    with pytest.raises(ModelError, match="trained on 112 of"):
        bits(moves, model=tmp_path, unit="turn")


def test_mixing_adapts_a_model_and_inherits_what_it_has_seen(model, tmp_path):
    new, test = (talk.assign(text=talk["text"].str.replace("the", "that")) for talk in (OTHER, route_talk(seed=2)))
    assert "mixed at weight" in infotalk.train(new, from_=model, output=tmp_path, **QUICK).findings()[0]
    assert bits(test, model=tmp_path).sum() < 0.7 * bits(test, model=model).sum()
    assert bits(test, model=model, finetune=True).sum() < 0.7 * bits(test, model=model).sum()
    for talk in (TALK, new):
        with pytest.raises(ModelError, match="trained on 6"):
            bits(talk, model=tmp_path)


def test_perplexity_is_two_to_the_mean_bits(model, tmp_path):
    talk = OTHER.assign(text=OTHER["text"].where(OTHER["position"] > 1, "go zzz"))
    result = infotalk.perplexity(talk, model=[model, "ngram"], output=tmp_path, quiet=True)
    row, words = result.perplexity.iloc[0], talk["text"].str.split().str.len().sum()
    assert row["per_word"] == row["per_token"] == pytest.approx(2 ** (bits(talk, model=model).sum() / words))
    assert row["oov_rate"] == pytest.approx(6 / words)
    assert row["per_word_low"] < row["per_word"] < row["per_word_high"]
    assert f"best first: {result.perplexity.sort_values('per_word')['model'].iloc[0]} " in " ".join(result.findings())
    assert (tmp_path / "figures/perplexity.png").exists()
    assert "CI" not in " ".join(infotalk.perplexity(talk[:30], model=model, **QUICK).findings())


def test_train_needs_a_folder(cli, tmp_path):
    TALK.to_csv(tmp_path / "talk.csv", index=False)
    status, _, message = cli("train", tmp_path / "talk.csv")
    assert status == 2 and "-o DIR" in message


def test_bad_models_and_options_are_explained(model, tmp_path):
    (tmp_path / "lm.bin").write_bytes(b"mmap lm")
    for options, message in [
        ({"from_": model, "output": model}, "never overwritten"),
        ({"from_": model, "kind": "gru"}, "cannot start from"),
        ({"from_": tmp_path / "lm.bin"}, "not an ARPA file"),
        ({"from_": tmp_path / "none.arpa"}, "no such file"),
        ({"order": 10}, "from 1 to 9"),
    ]:
        with pytest.raises(InfotalkError, match=message):
            infotalk.train(OTHER, **{"output": tmp_path / "out", **QUICK, **options})
    manifest = json.loads((model / "infotalk-model.json").read_text())
    for change, message in [({"format_version": 2}, "newer"), ({}, "damaged")]:
        (tmp_path / "infotalk-model.json").write_text(json.dumps(manifest | change))
        with pytest.raises(ModelError, match=message):
            bits(OTHER, model=tmp_path)


def test_a_folder_named_ngram_is_not_passed_over(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    infotalk.train(TALK, output="ngram", **QUICK)
    with pytest.raises(InfotalkError, match=r"Write \./ngram"):
        bits(OTHER, model="ngram")
    assert not infotalk.score(OTHER, model="./ngram", **QUICK).run["model"]["cross_fitted"]
