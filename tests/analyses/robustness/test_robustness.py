"""Several results, lined up."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import infotalk
from infotalk.cli import main
from infotalk.errors import InputError

TESTS = Path(__file__).parents[2]
TALKS = TESTS.parent / "examples" / "talks"


def series(seed, slope, name="d"):
    """Twelve dialogues whose `value` changes by `slope` over each, beside `noise` that does not."""
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame({"dialogue": np.repeat([f"{name}{k}" for k in range(12)], 80), "speaker": ["A", "B"] * 480})
    place = np.tile(np.linspace(0, 1, 80), 12)
    return rows.assign(value=10 + slope * place + rng.normal(size=960), noise=10 + rng.normal(size=960))


def trend(table, value="value", **options):
    return infotalk.trends(table, value=value, quiet=True, **options)


def over_the_dialogue(result):
    return result.robustness.query("claim == 'dialogue_trend'")


def test_each_row_is_its_results_own_claim_with_the_setting_that_differs(tmp_path, capsys):
    folders = [tmp_path / "lines", tmp_path / "turns"]
    results = [
        infotalk.turns(TALKS, unit=unit, output=folder, no_figures=True, quiet=True)
        for unit, folder in zip(["as-is", "turn"], folders, strict=True)
    ]
    with pytest.raises(SystemExit) as exit:
        main(["robustness", *map(str, folders), "-o", str(tmp_path / "both")])
    assert not exit.value.code and "variants of one corpus" in capsys.readouterr().err
    assert (tmp_path / "both" / "figures" / "robustness.pdf").exists()
    table = infotalk.load(tmp_path / "both").robustness
    for result, folder, differs in zip(results, folders, ["unit: as-is", "unit: turn"], strict=True):
        rows = table[table["result"] == str(folder)]
        assert set(rows["differs"]) == {differs}
        assert sorted(rows["sentence"]) == sorted(result.claims["sentence"])
    assert set(table.groupby("number").size()) == {2}


def test_the_reading_options_of_a_chained_result_count():
    chained = [infotalk.turns(infotalk.read(TALKS, unit=unit), quiet=True) for unit in ("as-is", "turn")]
    assert infotalk.robustness(*chained).robustness["differs"].unique().tolist() == ["unit: as-is", "unit: turn"]


def test_other_talk_under_the_same_names_is_a_replication():
    result = infotalk.robustness(trend(series(0, 3)), trend(series(1, 3)), trend(series(2, 0)))
    rows = over_the_dialogue(result)
    assert rows["corpus"].tolist() == [1, 2, 3] and set(rows["n_found"]) == {2} and set(rows["n_tested"]) == {3}
    told = " ".join(result.findings())
    assert "are replications" in told and "Found in 2 of 3 corpora" in told


def test_a_part_of_the_same_talk_under_other_names_is_no_replication():
    table = series(0, 3)
    part = table.head(640).assign(dialogue=lambda rows: "again " + rows["dialogue"])
    result = infotalk.robustness(trend(table), trend(part))
    assert over_the_dialogue(result)["differs"].tolist() == ["dialogues: 12", "dialogues: 8"]
    assert "not a replication" in result.findings()[0]


def test_opposite_findings_do_not_pass_for_agreement():
    result = infotalk.robustness(trend(series(0, 3)), trend(series(1, -3)))
    assert not over_the_dialogue(result)["signs_agree"].any()
    assert any(line.startswith("Found in opposite directions") for line in result.findings())


def test_other_columns_are_lined_up_but_share_no_axis():
    table = series(0, 3)
    result = infotalk.robustness(trend(table), trend(table, "noise"))
    rows = over_the_dialogue(result)
    assert rows["number"].nunique() == 1 and rows["scale"].tolist() == [1, 2]
    assert rows["differs"].tolist() == ["value: value", "value: noise"]
    assert {len(axes.get_yticks()) for axes in result.plot().axes} == {1}


def test_the_figure_draws_the_claims_own_intervals():
    result = infotalk.robustness(trend(series(0, 3)), trend(series(1, 0)))
    drawn = {tuple(line.get_xdata()) for axes in result.plot().axes for line in axes.lines}
    for row in over_the_dialogue(result).itertuples():
        assert (row.low, row.estimate, row.high) in drawn


def test_a_claim_that_no_setting_touches_is_not_said_to_hold_twice():
    results = [infotalk.turns(TALKS, seed=seed, quiet=True) for seed in (0, 1)]
    told = " ".join(infotalk.robustness(*results).findings())
    assert "do not change at all" in told and "backchannels" not in told


def test_the_order_of_the_results_changes_no_count():
    results = [trend(series(seed, slope)) for seed, slope in enumerate([3, 0, 0.5])]
    counts = [
        over_the_dialogue(infotalk.robustness(*ordered))[["n_found", "n_tested", "signs_agree"]].to_numpy().tolist()
        for ordered in (results, results[::-1])
    ]
    assert counts[0] == counts[1]


def test_a_result_of_an_earlier_release_is_lined_up():
    stored = TESTS / "stored" / "2" / "analysis"
    table = infotalk.robustness(stored, infotalk.turns(TALKS, quiet=True)).robustness
    assert (table["result"] == str(stored)).sum() == len(infotalk.load(stored).claims)
    assert table["differs"].str.contains("release: 0.2").any()


def test_what_cannot_be_compared_is_refused(tmp_path):
    result = trend(series(0, 3))
    refused = {
        "two or more": [result],
        "same talk, settings and estimates": [result, trend(series(0, 3))],
        "has no claims": [result, infotalk.read(TALKS)],
        "is not one": [result, series(0, 3)],
        "no run.json": [result, TALKS],
    }
    for message, sources in refused.items():
        with pytest.raises(InputError, match=message):
            infotalk.robustness(*sources, output=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_default_column_is_lined_up_with_a_chosen_one():
    table = series(0, 3)
    rows = over_the_dialogue(infotalk.robustness(infotalk.trends(table, quiet=True), trend(table, "noise")))
    assert rows["measure"].tolist() == ["value", "noise"] and rows["number"].nunique() == 1


def test_contrasts_of_two_columns_stay_apart_when_the_value_is_varied():
    table = series(0, 3).assign(group=np.repeat(["a", "b"], 480))
    options = {"by": "group", "measures": ["value", "noise"], "draws": 3, "quiet": True}
    results = [infotalk.compare(trend(table, value), **options) for value in ("value", "noise")]
    contrasts = infotalk.robustness(*results).robustness.query("claim == 'contrast'")
    assert contrasts.groupby("number")["measure"].agg(list).sort_values().tolist() == [["noise"] * 2, ["value"] * 2]


def test_a_trend_in_logs_is_lined_up_with_one_that_is_not_on_another_axis():
    around_zero = series(1, 3).assign(value=lambda rows: rows["value"] - 10)
    rows = over_the_dialogue(infotalk.robustness(trend(series(0, 3)), trend(around_zero)))
    assert rows["number"].nunique() == 1 and rows["scale"].tolist() == [1, 2]


def test_a_pair_measure_is_lined_up_whatever_an_earlier_release_called_it():
    today = infotalk.alignment(TALKS, draws=3, tagger="none", quiet=True)
    today.tables.held["claims"] = today.claims.assign(label=today.claims["label"] + ", in other words")
    table = infotalk.robustness(TESTS / "stored" / "2" / "analysis", today).robustness
    in_both = table[table.groupby(["claim", "measure"])["result"].transform("nunique") == 2]
    assert in_both.groupby("measure")["label"].nunique().max() == 2
    assert set(in_both.groupby("number").size()) == {2}


def test_a_result_that_does_not_test_a_claim_is_named():
    too_few = series(2, 3).head(80)
    result = infotalk.robustness(trend(series(0, 3)), trend(series(1, 3)), trend(too_few))
    assert "It is not tested in result 3." in next(
        line for line in result.findings() if line.startswith("Found in both")
    )


def test_variants_with_other_amounts_of_talk_say_so():
    talk = infotalk.read(TALKS, quiet=True).utterances
    results = infotalk.turns(talk, quiet=True), infotalk.turns(talk[talk["position"] < 20], seed=1, quiet=True)
    n_words = [result.dialogues["n_words"].sum() for result in results]
    expected = [f"seed: {seed}; words: {size}" for seed, size in enumerate(n_words)]
    assert infotalk.robustness(*results).robustness["differs"].unique().tolist() == expected
