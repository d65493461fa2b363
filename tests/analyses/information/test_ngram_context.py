"""The n-gram's memory in a run: its options, its saved weights, its controls, and talk in other languages."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from route_talk import route_talk

import infotalk
from infotalk.analyses.corpus.report import methods
from infotalk.analyses.information import context
from infotalk.analyses.information.variants import control_bits
from infotalk.errors import ModelError, NotApplicableError
from infotalk.models.ngram.memory import USUAL_WEIGHTS
from infotalk.report.section import Facts
from infotalk.stats.controls import stranger_dialogues

QUICK = {"quiet": True, "no_figures": True}
# Each dialogue has a word of its own, which only a model that has seen the dialogue knows.
TALK = route_talk(utterances=40).pipe(lambda talk: talk.assign(text=talk["text"] + " only" + talk["dialogue"]))
ONE = TALK[TALK["dialogue"] == "d0-0"]
PHRASES = ["我们先往左边走", "你看到那个房子了吗", "好的", "然后一直走到河边", "我没有看到桥"]
CHINESE = TALK.assign(text=np.random.default_rng(0).choice(PHRASES, len(TALK)))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ngram")
    infotalk.train(route_talk(seed=1), output=folder, **QUICK)
    return folder


@pytest.fixture
def scored_run(monkeypatch):
    """Score some talk, and return the run that a control is given."""

    def score(talk, **options):
        runs = []
        monkeypatch.setattr(context, "_claim", lambda run, claim: runs.append(run) or claim._replace(why="a test"))
        infotalk.score(talk, **{"model": "ngram"} | QUICK | options)
        return runs[0]

    return score


def test_the_context_option_changes_only_the_bits_in_context():
    every, last, none = (infotalk.score(TALK, model="ngram", context=n, **QUICK).utterances for n in ("all", 1, "none"))
    assert every["bits_alone"].equals(none["bits_alone"]) and none["bits_context"].isna().all()
    before = (last["n_words"] + 1).groupby(last["dialogue"]).shift(fill_value=0)
    assert last["context_tokens"].tolist() == before.tolist()
    assert every["mi"].mean() > 0 and not every["bits_context"].equals(last["bits_context"])


def test_a_folds_weights_are_fitted_without_it(scored_run):
    run = scored_run(TALK, folds=6)
    folds = context.folds_again(run)
    for fold in range(6):
        assert not (folds.split.held_out(run, fold) & (folds.split.folds == fold)).any()
    assert len({weights["ngram"] for weights in folds.identity["memory"]}) > 1


@pytest.mark.parametrize("talk", [TALK, ONE], ids=["folds", "blocks"])
def test_unchanged_talk_gets_its_own_bits_again(scored_run, talk):
    run = scored_run(talk, context=7, order=2, seed=3)
    assert control_bits(run, run.utterances, "a test") == pytest.approx(run.utterances["bits_context"])


def test_a_moved_utterance_keeps_the_model_that_has_not_seen_it(scored_run):
    run = scored_run(TALK)
    real, order = run.utterances, np.random.default_rng(0).permutation(len(TALK))
    renamed = real.assign(dialogue=real["dialogue"] + " again")
    assert control_bits(run, renamed, "a test") == pytest.approx(real["bits_context"])
    moved = real.assign(text=real["text"].array[order])
    again = context.folds_again(run).score_moved(moved.assign(n_words=real["n_words"].array[order]), "all").score(moved)
    assert again.n_unknown.min() >= 1
    assert again.bits_alone.sum() == pytest.approx(real["bits_alone"].sum())


def test_part_of_a_single_dialogue_is_no_control(scored_run):
    run = scored_run(ONE)
    with pytest.raises(NotApplicableError, match="all of a dialogue"):
        control_bits(run, run.utterances[:20], "a test")


def test_a_later_command_rescores_as_one_command_would(tmp_path):
    talk, options = route_talk(utterances=60), {"model": "ngram", "order": 2, "folds": 3}
    infotalk.score(talk, output=tmp_path, **options | QUICK)
    chained, direct = (
        result.claims.query("measure == 'h_context_norm'")
        for result in (infotalk.trends(tmp_path, **QUICK), infotalk.trends(talk, **options | QUICK))
    )
    assert direct["p"].count() and chained["p"].tolist() == pytest.approx(direct["p"].tolist(), nan_ok=True)


def test_a_stranger_has_other_people_and_is_at_the_same_point():
    sizes, people = {"a": 2, "b": 3, "c": 4}, {"a": "Ann", "b": "Ann", "c": "Cy"}
    talk = pd.DataFrame([(name, people[name]) for name in sizes for _ in range(sizes[name])])
    others = stranger_dialogues(talk.set_axis(["dialogue", "participant"], axis=1))
    assert others.tolist() == [5, 6, 5, 6, 7, 2, 3, 4, -1]


@pytest.mark.parametrize("count", [6, 40])
def test_a_networks_sample_is_bounded_and_from_all_through_the_dialogues(count):
    talk = pd.DataFrame({"dialogue": np.repeat(np.arange(count), 200), "n_words": 6})
    rows = np.vstack(context._stretches(talk, np.random.default_rng(0)))
    assert len(np.unique(rows)) == rows.size <= len(talk) / 5
    assert (rows % 200).min() < 60 and (rows % 200).max() > 140


def test_a_folder_keeps_its_weights_and_a_model_without_any_gets_the_usual_ones(model, tmp_path):
    saved = json.loads((model / "infotalk-model.json").read_text())["memory"]
    shutil.copy(model / "model.arpa", tmp_path / "bare.arpa")
    own, bare = (infotalk.score(TALK, model=name, **QUICK) for name in (model, tmp_path / "bare.arpa"))
    assert own.run["model"]["memory"] == [saved] != bare.run["model"]["memory"] == [USUAL_WEIGHTS._asdict()]
    assert own.utterances["bits_alone"].equals(bare.utterances["bits_alone"])
    assert infotalk.score(route_talk(seed=2), model=model, **QUICK).claims["p"].count() == 1


@pytest.mark.parametrize("last", ["all", 2])
def test_live_gives_the_bits_of_score(model, last):
    call = infotalk.live(model=model, context=last)
    rows = pd.DataFrame(call.add(row.speaker, row.text) for row in ONE.itertuples())
    whole = infotalk.score(ONE, model=model, context=last, **QUICK).utterances
    for column in ("bits_context", "context_tokens", "mi"):
        assert rows[column].tolist() == pytest.approx(whole[column].tolist())


def test_talk_in_which_no_kind_of_turn_can_be_marked_still_gets_its_report():
    result = infotalk.turns(CHINESE[["dialogue", "speaker", "text"]], language="wuu", **QUICK)
    summary = " ".join(result.findings())
    assert "could not be marked" in summary and "As shares" not in summary


def test_chinese_is_scored_by_default_and_told_in_characters(tmp_path):
    result = infotalk.score(CHINESE, output=tmp_path, **QUICK)
    summary = " ".join(result.findings())
    assert f"{result.utterances['n_words'].sum():,} characters" in summary
    assert " characters) with infotalk" in methods(Facts("corpus", result.tables, result.run))
    assert "Qwen/Qwen3-0.6B-Base" in summary and "bits a character" in summary and "word" not in summary
    with pytest.raises(ModelError, match="knows only English"):
        infotalk.score(CHINESE, finetune=True, **QUICK)
