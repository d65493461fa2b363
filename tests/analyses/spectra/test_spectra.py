import numpy as np
import pandas as pd
import pytest
from paired import chat, series

import infotalk


@pytest.fixture(scope="module")
def published(shared):
    return infotalk.spectra(shared / "data/xu_reitter/maptask_series.csv", value="value", as_published=True)


def test_as_published_gives_the_authors_values(published, shared):
    expected = pd.read_csv(shared / "data/xu_reitter/maptask_expected.csv", index_col="dialogue")
    ours = published.pairs.set_index("dialogue").loc[expected.index, expected.columns]
    assert len(ours) == 128
    np.testing.assert_allclose(ours, expected, rtol=0, atol=1e-9)


def test_the_series_tests_are_rs(published, shared):
    both = pd.read_csv(shared / "reference/stationarity.csv").merge(
        published.stationarity, on=["dialogue", "speaker", "test"]
    )
    assert len(both) == 1024
    np.testing.assert_allclose(both[["statistic_y", "p_y"]], both[["statistic_x", "p_x"]], rtol=0, atol=1e-6)
    stationary = (both["verdict"] == "stationary").groupby(both["test"]).sum()
    assert list(stationary[["adf", "kpss", "pp"]]) == [211, 246, 256]


def test_the_summary_says_that_shuffling_changes_little(published):
    row = published.controls.set_index(["measure", "control"]).loc["pso", "shuffle"]
    assert row[["observed_mean", "control_mean"]].tolist() == pytest.approx([0.264, 0.269], abs=0.001)
    assert published.claims.set_index("measure").loc["pso", "verdict"] == "absent"
    assert "is ruled out" in published.findings()[1]


def test_coupling_is_told_as_such_and_drawn(cli, tmp_path):
    series(coupling=2).to_csv(tmp_path / "series.csv", index=False)
    status, _, summary = cli("spectra", tmp_path / "series.csv", "-o", tmp_path / "out")
    assert status == 0
    assert "rises and falls more in step than chance would give" in summary
    drawn = {path.stem for path in (tmp_path / "out/figures").glob("*.png")}
    assert drawn == {"spectra_overlap", "mean_spectra", "spectra_controls"}


def test_the_length_control_is_the_measure_of_word_counts():
    table = chat(3, (50, 60))
    counted = table.assign(value=table["text"].str.count(" ") + 1)
    scored = infotalk.spectra(table, model="ngram", draws=0)
    assert list(scored.pairs["pso_length"]) == list(infotalk.spectra(counted, value="value", draws=0).pairs["pso"])
    assert list(scored.controls["control"].unique()) == ["length"]


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (lambda table: table.drop(table.index[table["speaker"] == "B"][3:]), "fewer than 10 utterances"),
        (lambda table: table.assign(value=table["value"].where(table["speaker"] == "A", 2.5)), "constant"),
        (lambda table: table.assign(speaker="A"), "only one speaker"),
        (lambda table: table.assign(value=1.0), "constant"),
    ],
)
def test_what_cannot_be_measured_is_empty_with_the_reason(spoil, why):
    result = infotalk.spectra(spoil(series(1)))
    assert result.pairs["pso"].isna().all()
    assert result.dialogues["pso"].isna().all()
    assert result.dialogues["n_pairs_used"].tolist() == [0]
    assert result.notes["why"].str.contains(why).any()
    assert "nan" not in " ".join(result.findings())


def test_missing_and_infinite_values_are_no_part_of_a_series():
    table = series(1)
    gaps = pd.concat([table.head(2).assign(value=[np.nan, np.inf]), table])
    assert infotalk.spectra(gaps, draws=0).pairs.equals(infotalk.spectra(table, draws=0).pairs)
