import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from topical import topical_talk

import infotalk
from infotalk.report import drawing


def slopes(result):
    return result.trends.drop_duplicates("model", keep="last").set_index("model")


def series(dialogues=12, seed=0):
    """Values with no text: 8 topics of 15 utterances a dialogue, with speakers taking turns."""
    rows = np.arange(dialogues * 120)
    columns = {"dialogue": rows // 120, "speaker": np.array(["A", "B"])[rows % 2], "topic": rows // 15}
    return pd.DataFrame(columns).assign(value=np.random.default_rng(seed).lognormal(0, 0.1, len(rows))), rows % 15 + 1


def test_the_models_match_lmertest(shared):
    expected = pd.read_csv(shared / "reference" / "mixed_expected.csv")
    ours = expected[["model", "term"]].merge(infotalk.trends(shared / "reference" / "mixed_input.csv").trends)
    for column, tolerance in {
        "estimate": {"abs": 1e-4},
        "se": {"rel": 0.01},
        "df": {"rel": 0.01},
        "p": {"abs": 0.005},
    }.items():
        assert ours[column].tolist() == pytest.approx(expected[column].tolist(), **tolerance)
    assert ours[["n", "singular"]].to_numpy().tolist() == expected[["n", "singular"]].to_numpy().tolist()


def test_diverging_roles_are_recovered():
    table, place = series()
    result = infotalk.trends(table.assign(value=table["value"] * place ** np.where(place % 2, -0.1, 0.05)))
    found = slopes(result)
    assert result.claims.set_index("claim").loc["role_gap", "verdict"] == "found"
    assert found["estimate"][["initiator", "responder", "interaction"]].tolist() == pytest.approx(
        [-0.1, 0.05, -0.15], abs=0.02
    )


def test_a_costly_first_utterance_is_not_taken_for_convergence():
    table, place = series()
    result = infotalk.trends(table.assign(value=table["value"] * np.where(place == 1, 2, 1)))
    assert slopes(result)["p"]["initiator"] < 1e-6 < 0.05 < slopes(result)["p"]["interaction"]
    curve = result.topic_curve.set_index(["role", "offset"])["mean"]
    assert curve.idxmax() == ("initiator", 0) and curve.drop(("initiator", 0)).max() < 1.1
    assert ("responder", -1) in curve and ("initiator", -1) not in curve


@pytest.mark.slow
def test_a_slope_that_segmenting_makes_from_noise_is_not_significant():
    talk, fits = topical_talk(dialogues=16, topics=2).drop(columns="topic"), []
    for seed in range(12):
        table = talk.sample(frac=1, random_state=seed).sort_values("dialogue", kind="stable")
        seems_to_open = np.random.default_rng(seed).random(len(table)) < 0.08
        text = table["text"].mask(seems_to_open, "So, anyway, what about " + table["text"] + " " + table["text"] + "?")
        result = infotalk.trends(table.assign(text=text, size=text.str.len()), value="size", language="en")
        fits.append(slopes(result).loc["topic"])
    fits = pd.DataFrame(fits)
    assert (fits["p_uncontrolled"] < 0.05).mean() > 0.5
    assert (fits["p"] < 0.05).sum() <= 2


def test_an_earlier_runs_automatic_topics_are_controlled_too():
    topics = infotalk.topics(topical_talk().drop(columns="topic"))
    assert slopes(infotalk.trends(topics, model="ngram", context="none"))["shuffled"].drop("dialogue").notna().all()


def test_a_column_with_negative_values_is_fitted_as_it_is():
    table, place = series()
    found = slopes(infotalk.trends(table.assign(value=table["value"] - 2 * np.log(place))))
    assert set(found["scale"]) == {"linear"} and found["estimate"]["topic"] == pytest.approx(-2, abs=0.02)


@pytest.mark.parametrize(("shift", "amount"), [(0, r"\d+%"), (-5, r"0\.\d+")])
def test_sentences_know_the_scale_and_the_kind_of_topic_without_the_claims_labels(shift, amount):
    table, place = series()
    result = infotalk.trends(table.assign(value=table["value"] * place**-0.3 + shift))
    result.claims["label"] = None
    assert result.claims["label"].isna().all()
    assert re.search(f"falls as a topic goes on, by {amount} ", " ".join(result.findings()))


def test_labels_are_compared_with_dialogues_as_the_units():
    table, place = series()
    table = table.assign(act=np.where(place < 4, "ask", "tell"), half=table["dialogue"] % 2)
    found = infotalk.trends(table, by="act,half").by_label.set_index(["by", "label"])
    means = table.pivot_table("value", "dialogue", "act")
    assert found["p"]["act", "ask"] == pytest.approx(stats.ttest_rel(means["ask"], means["tell"]).pvalue)
    assert found["p"]["half"].isna().all()
    with pytest.raises(infotalk.InfotalkError, match="by= names 'acts'"):
        infotalk.trends(table, by="acts")


def test_dialogue_measures_agree_with_the_tables_they_come_from():
    table = topical_talk().assign(start=np.arange(480) * 3.0, end=np.arange(480) * 3.0 + 2)
    result = infotalk.trends(table, model="ngram")
    rows, words = (one.query("dialogue == 'd1'") for one in (result.utterances, result.words))
    expected = {
        "bits_per_second": rows["bits_context"].sum() / 240,
        "surprisal_variance": words["bits_context"].var(ddof=0),
        "surprisal_step": (words.groupby("position")["bits_context"].diff() ** 2).mean(),
        "value_step": (rows["h_context_norm"].diff() ** 2).mean(),
        "position_slope": np.polyfit(np.log(rows["position"]), np.log(rows["h_context_norm"]), 1)[0],
    }
    assert result.dialogues.loc[1, list(expected)].to_dict() == pytest.approx(expected)
    assert set(expected) <= set(result.run["measures"]["speakers"])


def test_context_lengths_rescore_with_the_inputs_model_and_settings(tmp_path):
    import tiny

    tiny.make_model(tmp_path)
    settings = {"model": tmp_path, "join": "space", "per": "token"}
    full, short = (infotalk.score(tiny.talk(), context=context, **settings) for context in ("all", 1))
    result, target = infotalk.trends(full, context_lengths=[0, 1, 50]), full.utterances["h_context"]
    expected = [full.utterances["h_alone"].corr(target), short.utterances["h_context"].corr(target), 1]
    assert result.context_lengths["r"].tolist() == pytest.approx(expected)
    assert result.utterances["h_context"].equals(target) and result.plot("context_lengths").axes


def test_an_ngrams_context_lengths_are_those_of_scoring_with_less_context():
    result = infotalk.trends(topical_talk(), model="ngram", context_lengths="0,1")
    less = infotalk.score(topical_talk(), model="ngram", context=1).utterances
    assert result.context_lengths["h"].tolist() == pytest.approx([less["h_alone"].mean(), less["h_context"].mean()])


ODD = {
    "three utterances": lambda table: table[:3],
    "one utterance": lambda table: table[:1],
    "a constant": lambda table: table.assign(value=0.1),
    "a constant in each dialogue": lambda table: table.assign(value=table.index // 40 + 1),
    "one dialogue": lambda table: table[:40],
    "one speaker": lambda table: table.assign(speaker="A"),
    "five speakers": lambda table: table.assign(speaker=(table.index % 5).astype(str)),
    "no text or labels": lambda table: table.drop(columns=["text", "topic"]),
    "one word": lambda table: table.assign(text=["go"] + ["..."] * (len(table) - 1)).drop(columns="topic"),
    "one label": lambda table: table.assign(topic="all"),
    "gaps": lambda table: table.assign(value=table["value"].mask(table.index % 3 == 0).mask(table.index == 4, np.inf)),
}


@pytest.mark.parametrize("case", ODD)
def test_odd_input_gives_notes_and_true_sentences(case):
    table = ODD[case](topical_talk(topics=2, rows=20).assign(value=np.random.default_rng(0).lognormal(size=160)))
    result = infotalk.peaks(infotalk.trends(table, value="value"), value="value")
    result = result if case == "no text or labels" else infotalk.topics(result)
    unfitted = set(result.trends["model"][result.trends["estimate"].isna()])
    assert unfitted <= set(result.notes["where"])
    assert ("dialogue" in unfitted) == (case in ("three utterances", "one utterance") or "a constant" in case)
    assert "nan" not in " ".join(result.findings())
    for section in ("topics", "trends", "peaks"):
        for plot in drawing.plots(section, result.tables) if section in result.run["details"] else ():
            drawing.draw(plot, result.tables, result.run["details"])
