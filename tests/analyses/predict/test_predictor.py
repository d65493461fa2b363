"""The saved predictor: alone, in a batch and live; on openings; on talk that it knows, and on talk unlike its own."""

import io
import json
import runpy
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sales import QUICK, calls, follow

import infotalk
from infotalk.analyses.predict.predictor import saved
from infotalk.analyses.predict.predictor.likeness import SEEN_TALK, Memory
from infotalk.errors import InfotalkError
from infotalk.page.anonymous import Aliases, anonymous_record, anonymous_tables
from infotalk.report import contents, drawing
from infotalk.report.claims import claim_line
from infotalk.report.section import Facts

pytestmark = pytest.mark.slow

TALK, OUTCOMES = calls(40)
NEW, NEW_OUTCOMES = calls(30, seed=1)
ONE = NEW[NEW["dialogue"] == "call1-03"]
FEW, FEW_OUTCOMES = calls(12, seed=2)
SMALL = QUICK | {"no_figures": True, "group": "team", "target": "score"}
FEW_OUTCOMES["team"] = np.arange(12) % 3
NUMBERS = ["predicted", "predicted_low", "predicted_high"]
STORED = sorted((Path(__file__).parents[2] / "stored_predictors").iterdir())


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    """A result and its predictor, for two openings and the whole. One dialogue has no outcome."""
    folder, talk = tmp_path_factory.mktemp("fitted"), pd.concat([TALK, ONE])
    talk["participant"] = talk["dialogue"] + talk["speaker"]
    options = QUICK | {"outcomes": OUTCOMES.assign(team=np.arange(40) % 4), "permutations": 99}
    return infotalk.predict(talk, **SMALL | options, first="all,4u,8u", output=folder), folder / "predictor"


def applied(talk, predictor, **options):
    return infotalk.predict(talk, predictor=predictor, quiet=True, **options)


def test_a_prediction_is_the_same_alone_in_a_batch_live_and_without_an_outcome(fitted):
    result, predictor = fitted
    alone, batch = applied(ONE, predictor).predictions, applied(NEW, predictor).predictions
    unknown = result.predictions.query("observed.isna()").set_index("first")
    live = follow(infotalk.live(predictor=predictor), ONE)
    expected = pytest.approx(alone[NUMBERS].iloc[0].tolist(), abs=1e-9)
    assert batch.loc[3, NUMBERS].tolist() == expected
    assert unknown.loc["all", NUMBERS].tolist() == expected
    assert live[NUMBERS].iloc[-1].tolist() == expected
    assert alone["flag"].isna().all() and alone.loc[0, "predicted_low"] < alone.loc[0, "predicted_high"]
    assert live["first"].tolist()[:9] == ["4u"] * 7 + ["8u"] * 2
    assert live["flag"][0] == "too short to predict from" and live["flag"][1:3].str.startswith("shorter").all()
    assert live["predicted"][3:7].tolist() == pytest.approx([unknown.loc["4u", "predicted"]] * 4)
    assert applied(ONE[:6], predictor).predictions.loc[0, "predicted"] == pytest.approx(live["predicted"][5])


def test_outcomes_make_it_a_test_on_each_opening(fitted, cli, tmp_path):
    NEW.to_csv(tmp_path / "new.csv", index=False)
    NEW_OUTCOMES.to_csv(tmp_path / "outcomes.csv", index=False)
    arguments = ["predict", tmp_path / "new.csv", "--predictor", fitted[1]]
    predictions = pd.read_csv(io.StringIO(cli(*arguments, "--first", "all")[1]))
    status, table, summary = cli(*arguments, "--outcomes", tmp_path / "outcomes.csv", "--first", "4u,all")
    rows = pd.read_csv(io.StringIO(table)).query("model == 'predictor'").set_index("first")
    errors = predictions["predicted"] - NEW_OUTCOMES["score"]
    assert rows.loc["all", "r2"] == pytest.approx(1 - (errors**2).mean() / NEW_OUTCOMES["score"].var(ddof=0))
    assert status == 0 and rows.loc["4u", "r2"] < rows.loc["all", "r2"] > 0.6 and rows.loc["all", "covered"] > 0.85
    assert "Its cross-validation on 40 had" in summary
    assert 'saved predictor predicts "score" from the whole talk better than the amount of talk alone' in summary
    with pytest.raises(InfotalkError, match="4u,8u,all"):
        applied(NEW, fitted[1], first="2u")


def test_its_claim_on_new_rows_is_found(fitted):
    claims = applied(NEW, fitted[1], outcomes=NEW_OUTCOMES, first="all").claims
    assert claims[["claim", "control", "verdict", "n"]].to_numpy().tolist() == [["prediction", "length", "found", 30]]


def test_a_list_of_openings_gives_a_curve_and_the_drivers_have_the_planted_word(fitted):
    result = fitted[0]
    scores = result.performance.query("model == 'default'").set_index("first")["r2"]
    assert list(scores.index) == ["4u", "8u", "all"] and scores.is_monotonic_increasing
    assert (result.claims["claim"] == "prediction").sum() == 3
    first = result.drivers.query("kind == 'word'").iloc[0]
    assert first[["word", "role", "direction", "same_direction"]].tolist() == ["refund", "customer", "lowers", 1]
    told = " ".join(result.findings())
    assert '"refund" (customer)' in told and "contains words from the transcripts" in told
    assert result.plot("how_early").axes and result.plot("drivers").axes and result.plot("outcome_measures").axes


def test_no_text_hides_the_drivers_words_and_roles(fitted):
    tables, record = anonymous_tables(fitted[0].tables, Aliases(fitted[0].utterances)), anonymous_record(fitted[0].run)
    figure = drawing.draw(drawing.plots("prediction", tables)[-1], tables, record["details"])
    labels = [label.get_text() for axes in figure.axes for label in axes.get_yticklabels()]
    told = " ".join([*(line.text for line in contents.findings(tables, record)["prediction"]), *labels])
    assert labels and "the first 4 utterances" in told and "refund" not in told and "customer" not in told


def test_training_dialogues_and_people_are_recognised_and_left_out_of_the_test(fitted):
    again = TALK[TALK["dialogue"] == "call0-00"].assign(dialogue="renamed")
    talk = pd.concat([again, NEW]).assign(participant=lambda rows: rows["dialogue"] + rows["speaker"])
    talk["participant"] = talk["participant"].replace("call1-00agent", "call0-07agent")
    outcomes = pd.concat([OUTCOMES[:1].assign(dialogue="renamed"), NEW_OUTCOMES])
    result = applied(talk, fitted[1], outcomes=outcomes)
    flags = result.predictions["flag"].str.extract("trained on (this dialogue|these people)")[0].dropna()
    assert flags.to_dict() == {0: "this dialogue", 1: "these people"}
    assert result.performance["n"].tolist() == [29] * 3
    kept = applied(talk, fitted[1], outcomes=outcomes, allow_seen=True)
    assert kept.performance["n"].tolist() == [31] * 3 and "was fitted on" in kept.claims["why"].item()


def test_openings_of_training_dialogues_are_recognised_also_live(fitted):
    def seen(talk):
        return applied(talk, fitted[1]).predictions["flag"].str.contains(SEEN_TALK).tolist()

    assert seen(pd.concat([NEW, TALK]).groupby("dialogue").head(2)) == [False] * 30 + [True] * 40
    again = TALK[TALK["dialogue"] == "call0-05"].assign(dialogue="renamed")
    assert seen(again[:6]) == [True] and seen(again[:1]) == [False]
    assert follow(infotalk.live(predictor=fitted[1]), again)["flag"][5:].str.contains(SEEN_TALK).all()


def test_a_script_does_not_make_a_new_call_a_seen_one():
    def scripted(talk):
        talk = talk.assign(text=talk["text"].where(talk["dialogue"].duplicated(), script)).reset_index(drop=True)
        keys = talk[["dialogue"]].drop_duplicates(ignore_index=True)
        return talk, keys, keys[[]], None

    script = " ".join(f"term{number}" for number in range(300))
    memory = Memory.of(*scripted(TALK))
    assert set(memory.flags(*scripted(TALK))) == {SEEN_TALK} and set(memory.flags(*scripted(NEW))) == {""}
    assert not memory.has_opening(script.split())


def test_another_opening_or_outcome_than_the_predictors_is_noted(fitted):
    outcomes = NEW_OUTCOMES.rename(columns={"score": "mood"})
    told = " ".join(applied(NEW, fitted[1], outcomes=outcomes, target="mood", first="6u").notes["why"])
    assert "cut to 4u" in told and 'against the column "mood"' in told
    with pytest.raises(InfotalkError, match='"mood", which the predictor was not fitted with'):
        infotalk.live(predictor=fitted[1]).add("agent", "hello", known={"mood": 3})


def test_the_example_raises_its_warning(capsys):
    runpy.run_path(str(Path(__file__).parents[3] / "examples" / "follow_a_call.py"))
    assert capsys.readouterr().out.startswith("Warning at")


@pytest.mark.parametrize(
    ("talk", "flag"),
    [
        (ONE.assign(text="alors tu descends vers le moulin"), "many unknown words"),
        (ONE.replace({"speaker": {"agent": "doctor"}}), "other roles"),
        (ONE.assign(speaker="agent"), "another number of speakers"),
        (ONE.iloc[:, :3], "no times"),
        (pd.concat([ONE] * 4).iloc[:, :3], "far longer"),
        (pd.concat([ONE.assign(text=""), NEW[:20]]), "too short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unlike_talk_is_flagged_in_its_row(fitted, talk, flag):
    assert flag in applied(talk, fitted[1]).predictions.loc[0, "flag"]


def test_the_folder_has_no_pickle_and_a_changed_one_is_refused(fitted, tmp_path):
    assert {path.suffix for path in fitted[1].iterdir()} == {".json", ".safetensors"}
    copy = shutil.copytree(fitted[1], tmp_path / "copy")
    manifest = json.loads((copy / saved.MANIFEST).read_text("utf-8"))
    assert "words from the training transcripts" in manifest["notice"]
    (copy / saved.WORDS).write_text("{}")
    with pytest.raises(InfotalkError, match="damaged"):
        applied(ONE, copy)
    (copy / saved.MANIFEST).write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(InfotalkError, match="newer"):
        applied(ONE, copy)
    with pytest.raises(InfotalkError, match="json there"):
        applied(ONE, tmp_path)


@pytest.mark.parametrize("sample", STORED, ids=lambda sample: sample.name)
def test_a_stored_predictor_gives_its_numbers(sample):
    """The samples, of invented talk, are frozen: add one for a new format."""
    assert len(STORED) == saved.FORMAT_VERSION
    expected, found = pd.read_csv(sample / "expected.csv"), applied(sample / "talk.csv", sample).predictions
    assert found[NUMBERS].to_numpy() == pytest.approx(expected[NUMBERS].to_numpy())
    assert found["flag"].fillna("").tolist() == expected["flag"].astype("str").fillna("").tolist()


def test_the_predictor_stays_with_its_prediction_and_both_go_when_the_folder_is_rescored(tmp_path):
    folder, model = tmp_path / "result", tmp_path / "model"
    infotalk.train(NEW, output=model, quiet=True)
    infotalk.predict(FEW, outcomes=FEW_OUTCOMES, first="6u", output=folder, **SMALL)
    after = infotalk.score(FEW, model="ngram", output=folder, quiet=True, no_figures=True)
    assert "performance" in after.tables and len(applied(ONE, folder).predictions) == 1
    with pytest.raises(InfotalkError, match="holds a fitted predictor"):
        applied(FEW, folder, output=folder, no_figures=True)
    after = infotalk.score(FEW, model=model, output=folder, quiet=True, no_figures=True)
    assert "performance" not in after.tables and not (folder / "predictor").exists()


def test_own_columns_and_covariates_join_the_measures_and_must_be_given_again(tmp_path):

    talk = FEW.assign(mood=FEW.merge(FEW_OUTCOMES)["score"] + np.sin(FEW["start"]))
    outcomes = FEW_OUTCOMES.assign(shop=list("ab") * 6)
    result = infotalk.predict(talk, outcomes=outcomes, add_features="mood", covariates="shop", output=tmp_path, **SMALL)
    assert result.features["mood"].tolist() == pytest.approx(talk.groupby("dialogue")["mood"].mean().tolist())
    assert {"mood", "lexical_cosine"} < set(result.features)
    with pytest.raises(InfotalkError, match='your own "mood"'):
        applied(ONE.assign(shop="a"), tmp_path)
    with pytest.raises(InfotalkError, match='covariate "shop"'):
        applied(ONE.assign(mood=3), tmp_path)
    low, high = (applied(ONE.assign(shop="a", mood=one), tmp_path).predictions.loc[0, "predicted"] for one in (3, 9))
    table = pd.DataFrame({"dialogue": ["call1-03"], "mood": [9]})
    assert low < high == applied(ONE.assign(shop="a"), tmp_path, add_features=table).predictions.loc[0, "predicted"]
    assert "new value" in applied(ONE.assign(shop="c", mood=3), tmp_path).predictions.loc[0, "flag"]
    live = follow(infotalk.live(predictor=tmp_path, known={"shop": "a", "mood": 9}), ONE)
    assert live["predicted"].iloc[-1] == pytest.approx(high)
    with pytest.raises(InfotalkError, match='"shop", "mood"'):
        infotalk.live(predictor=tmp_path).add("agent", "hello")


def test_a_predictor_from_before_ngrams_had_a_memory_still_gets_bits_without_context(tmp_path):
    infotalk.train(TALK, output=tmp_path / "model", quiet=True)
    infotalk.predict(
        FEW, outcomes=FEW_OUTCOMES, model=tmp_path / "model", context="none", output=tmp_path / "fit", **SMALL
    )
    expected, path = applied(ONE, tmp_path / "fit").predictions[NUMBERS], tmp_path / "fit/predictor" / saved.MANIFEST
    manifest = json.loads(path.read_text())
    del manifest["model"]["identity"]["memory"], manifest["model"]["identity"]["context"]
    manifest["model"]["options"] = {"model": manifest["model"]["options"]["model"]}
    path.write_text(json.dumps(manifest | {"format_version": 1}))
    pd.testing.assert_frame_equal(applied(ONE, tmp_path / "fit").predictions[NUMBERS], expected)
    assert follow(infotalk.live(predictor=tmp_path / "fit"), ONE)["bits_context"].isna().all()


def test_a_speakers_two_values_from_seconds_and_a_named_model(tmp_path, tiny_model):
    people = FEW_OUTCOMES.merge(FEW[["dialogue", "speaker"]].drop_duplicates())
    people["score"] = np.where((people["score"] > 6) | (people["speaker"] == "agent"), "yes", "no")
    infotalk.predict(FEW, outcomes=people, first="20s", model=tiny_model()[0], join="space", output=tmp_path, **SMALL)
    batch = applied(NEW[:100], tmp_path).predictions.query("dialogue == 'call1-03'").set_index("speaker")
    live = follow(infotalk.live(predictor=tmp_path), ONE).groupby("speaker").last()
    assert live["predicted"].tolist() == pytest.approx(batch["predicted"][live.index].tolist(), abs=1e-4)
    assert 0 < batch.loc["customer", "predicted"] < batch.loc["agent", "predicted"] < 1
    assert live["h_context"].notna().all() and batch["predicted_low"].isna().all()
    other = follow(infotalk.live(predictor=tmp_path, model=tiny_model("llama")[0]), ONE).groupby("speaker").last()
    assert other["predicted"].equals(live["predicted"]) and not other["h_alone"].equals(live["h_alone"])
    with pytest.raises(InfotalkError, match="fitted on the bits of"):
        applied(ONE, tmp_path, model=tiny_model("llama")[0])
    with pytest.raises(InfotalkError, match="have no times"):
        applied(ONE.iloc[:, :3], tmp_path)


def test_a_function_of_the_users_is_used_on_openings_and_must_be_given_again(tmp_path):
    couple = {"refunds": lambda a, b: b["text"].str.count("refund").mean() - a["text"].str.count("refund").mean()}
    result = infotalk.predict(FEW, outcomes=FEW_OUTCOMES, couple=couple, first="12u", output=tmp_path, **SMALL)
    assert "refunds" in result.drivers["measure"].tolist()
    with pytest.raises(InfotalkError, match='your own "refunds"'):
        applied(ONE, tmp_path)
    whole, cut = (applied(one, tmp_path, couple=couple) for one in (ONE, ONE[:12]))
    pd.testing.assert_frame_equal(whole.predictions, cut.predictions)


def test_a_table_of_features_is_predicted_from_another(tmp_path):
    x = np.random.default_rng(0).normal(size=60)
    features = pd.DataFrame({"dialogue": np.arange(60), "x": x})
    outcomes = features[["dialogue"]].assign(y=3 * x + np.sin(np.arange(60)) / 2)
    infotalk.predict(features[:45], outcomes=outcomes, output=tmp_path, no_figures=True, **QUICK)
    result = applied(features[40:], tmp_path, outcomes=outcomes)
    assert result.performance["n"].tolist() == [15, 15] and result.performance["r2"].iloc[-1] > 0.8
    assert result.plot().axes
    with pytest.raises(InfotalkError, match='your own "x"'):
        applied(features.rename(columns={"x": "z"}), tmp_path)


@pytest.mark.parametrize("command", [infotalk.predict, infotalk.analyze])
def test_applying_a_predictor_never_replaces_a_fitted_one(fitted, tmp_path, command):
    shutil.copytree(fitted[1].parent, tmp_path / "other")
    for predictor in (fitted[1], tmp_path / "other" / "predictor"):
        with pytest.raises(InfotalkError, match="holds a fitted predictor"):
            command(NEW, predictor=predictor, output=tmp_path / "other", quiet=True)
    assert len(applied(ONE, tmp_path / "other" / "predictor").predictions) == 1


def test_claims_are_worded_without_their_labels(fitted):
    """The opening comes from `performance`, and the few groups from the claim's reach."""
    result = fitted[0]
    claims = result.claims[result.claims["claim"].isin(["prediction", "measures_add"])]
    facts = Facts("prediction", result.tables, result.run)
    worded = pd.Series([claim_line(row, facts).text for row in claims.assign(label="").itertuples()], claims["claim"])
    for kind in ("prediction", "measures_add"):
        openings = worded[kind].str.extract("from the (first .|whole)")[0]
        assert openings.tolist() == ["first 4", "first 8", "whole"]
    assert worded["prediction"].str.contains("groups is held out in turn").all()


@pytest.mark.parametrize(("group", "whom"), [("team", "for new groups of people"), (None, "in new dialogues")])
def test_a_group_makes_the_claim_one_about_new_people_also_without_text(group, whom):
    features = FEW_OUTCOMES[["dialogue"]].assign(x=np.arange(12.0))
    result = infotalk.predict(features, outcomes=FEW_OUTCOMES, **SMALL | {"group": group})
    for record in (result.run, anonymous_record(result.run)):
        assert whom in contents.findings(result.tables, record)["prediction"][0].text
