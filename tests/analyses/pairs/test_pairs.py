"""The mechanism that all pair measures share."""

import numpy as np
import pandas as pd
import pytest
from paired import series

import infotalk
from infotalk.analyses.pairs.formulas import MOST_SPEAKERS, PairMeasure, both_ways, directed
from infotalk.analyses.pairs.step import add_pair_measures
from infotalk.catalogue.commands import parse
from infotalk.catalogue.declarations import Step
from infotalk.catalogue.registry import COMMANDS
from infotalk.engine.job import Job
from infotalk.engine.run import Run
from infotalk.engine.start import read_input
from infotalk.errors import OptionError


def _lead(values, talk):
    return both_ways("lead", lambda talk: values[talk.a].mean(axis=1) - values[talk.b].min(axis=1), talk)


def measured(table, measure, data=None, **options):
    command = COMMANDS["spectra"]
    job = Job(command, (table,), parse(command, options))
    read_input(job)
    run = Run(job, Step(name="invented", title="Invented", function=None))
    add_pair_measures(run, "invented", [measure], run.utterances["value"].to_numpy() if data is None else data)
    job.enter(run, None)
    return run


def test_a_new_measure_gets_its_columns_from_one_line():
    table = series(4).assign(role=lambda table: table["speaker"].map({"A": "pupil", "B": "coach"}))
    run = measured(table, PairMeasure(_lead, directed("lead", "The lead")))
    pairs, values = run.tables["pairs"], table.groupby(["speaker", "dialogue"])["value"]
    assert set(pairs["speaker_a"]) == {"B"}  # coach comes before pupil
    assert list(pairs["lead_ab"]) == pytest.approx(list(values.mean()["B"] - values.min()["A"]))
    assert list(pairs["lead"]) == pytest.approx(list(pairs[["lead_ab", "lead_ba"]].mean(axis=1)))
    assert list(run.tables["speakers"].query("speaker == 'A'")["lead"]) == pytest.approx(list(pairs["lead_ba"]))
    assert (pairs["lead_shuffle_p"] == 1).all()  # order cannot matter to it
    assert {"lead_pseudo_mean", "lead_ab_shuffle_mean"} <= set(run.tables["dialogues"])
    assert {name for name, family in run.measures["dialogues"].items() if family == "invented"} == {
        "lead",
        "lead_ab",
        "lead_ba",
    }


def test_five_speakers_give_the_talk_weighted_mean_of_the_pairs_with_enough_talk():
    rng, talk = np.random.default_rng(0), pd.Series([40, 30, 20, 15, 3], list("ABCDE"))
    speakers = rng.permutation(talk.index.repeat(talk))
    result = infotalk.spectra(pd.DataFrame({"dialogue": "d", "speaker": speakers, "value": rng.normal(size=108)}))
    used, dialogue = result.pairs.dropna(subset="pso"), result.dialogues.iloc[0]
    assert (len(result.pairs), len(used), dialogue["n_pairs_used"]) == (10, 6, 6)
    weights = used["speaker_a"].map(talk) + used["speaker_b"].map(talk)
    assert dialogue["pso"] == pytest.approx(np.average(used["pso"], weights=weights))
    assert dialogue["participation_equality"] == pytest.approx(-(talk / 108 @ np.log(talk / 108)) / np.log(5))
    assert result.pairs["pso_pseudo_p"].isna().all()
    assert "the pseudo control" in set(result.notes["what"])


def test_a_crowd_has_a_bounded_number_of_pairs():
    table = pd.DataFrame({"dialogue": "d", "speaker": [f"s{number}" for number in range(300)], "value": 1.0})
    result = infotalk.spectra(table)
    assert len(result.pairs) == MOST_SPEAKERS * (MOST_SPEAKERS - 1) // 2
    assert result.notes["why"].str.contains("most talkative").any()


def test_draws_follow_the_seed_and_shuffles_ignore_the_rest_of_the_corpus():
    table = series(4)
    first, again, other = (infotalk.spectra(table, seed=seed, draws=20).pairs for seed in (1, 1, 2))
    alone = infotalk.spectra(table[table["dialogue"] == "d2"], seed=1, draws=20).pairs
    assert first.equals(again)
    assert not first["pso_shuffle_z"].equals(other["pso_shuffle_z"])
    assert alone["pso_shuffle_z"][0] == first["pso_shuffle_z"][2]


def test_strangers_follow_the_tables_columns():
    table = series(6, (30, 31))
    number = table["dialogue"].str[1].astype(int)
    people = np.where(table["speaker"] == "A", "a" + table["dialogue"], "b" + (number // 2).astype(str))
    table = table.assign(value=10.0**number, task=number < 4, participant=people)
    who = PairMeasure(lambda values, talk: {"who": values[talk.b][:, 0]}, {"who": ""}, ("pseudo",))
    pairs = measured(table, who, match="task").tables["pairs"]
    assert list(pairs["who_pseudo_mean"]) == pytest.approx([550, 550, 5.5, 5.5, np.nan, np.nan], nan_ok=True)
    for column, fault in (("map", "no column"), ("position", "changes within")):
        with pytest.raises(OptionError, match=fault):
            measured(table, who, match=column)


def test_a_pooled_profile_is_one_stranger_and_never_a_real_partner():
    table, profiles = (
        series(5, (30, 31)),
        {name: [value] for name, value in zip("pqxyz", (0, 0, 1, 10, 100), strict=True)},
    )
    casts = ["px", "py", "qz", "qz", "qz"]
    data = {
        (f"d{k}", side): profiles[name] for k, cast in enumerate(casts) for side, name in zip("AB", cast, strict=True)
    }
    who = PairMeasure(lambda a, b: {"who": b[0]}, {"who": ""}, ("pseudo",), profiles=True)
    pairs = measured(table, who, data).tables["pairs"]
    assert list(pairs["who_pseudo_mean"]) == pytest.approx([100, 100, 5.5, 5.5, 5.5])


def test_running_again_leaves_no_stale_controls():
    again = infotalk.spectra(infotalk.spectra(series(3), draws=10), draws=0)
    assert again.controls.empty
    assert not [name for name in [*again.pairs, *again.dialogues] if "shuffle" in name or "pseudo" in name]
