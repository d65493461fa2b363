"""The measures that a transcript may or may not show: codes and overlap. And many speakers."""

import io
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sales import calls, follow

import infotalk
from infotalk.analyses.predict.predictor.rows import Reader, talk_measures, with_forms
from infotalk.analyses.predict.predictor.saved import load_predictor
from infotalk.errors import InfotalkError

OLD, CODED = (Path(__file__).parents[2] / "stored_predictors" / version for version in "12")
CALL = pd.read_csv(CODED / "talk.csv").query("dialogue == 'call5-01'").reset_index(drop=True)


def measured(reader, talk):
    return talk_measures(reader, with_forms(talk, reader), talk[["dialogue"]].drop_duplicates())


def predicted(talk):
    return infotalk.predict(talk, predictor=CODED, quiet=True).predictions.iloc[0]


def test_new_labels_are_pooled_as_in_training_and_uncoded_rows_do_not_count():
    talk = CALL[:6].assign(act=["ASK", "joke", "never seen", None, "tell", "ask"])
    rates = measured(load_predictor(CODED).reader, talk).iloc[0]
    assert rates[["act_ask_rate", "act_other_rate", "act_tell_rate", "act_complain_rate"]].tolist() == [
        0.4,
        0.4,
        0.2,
        0,
    ]


def test_codes_move_the_forecast_alike_in_a_batch_and_live(cli, monkeypatch):
    expected = predicted(CALL)["predicted"]
    assert predicted(CALL.assign(act="complain"))["predicted"] < predicted(CALL.assign(act="tell"))["predicted"]
    assert "coded otherwise" in predicted(CALL.drop(columns="act"))["flag"]
    call = infotalk.live(predictor=CODED, known={"shop": CALL["shop"][0]})
    for bad in ({"mood": "ask"}, {"act": ["ask"]}, "ask"):
        with pytest.raises(InfotalkError, match="codes"):
            call.add("agent", "hello", codes=bad)
    rows = [call.add(row.speaker, row.text, row.start, row.end, codes={"act": row.act}) for row in CALL.itertuples()]
    assert rows[-1]["predicted"] == pytest.approx(expected)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CALL.to_json(orient="records", lines=True).encode())))
    answers = cli("live", "--predictor", CODED, "--known", f"shop={CALL['shop'][0]}")[1].splitlines()
    assert json.loads(answers[-1])["predicted"] == pytest.approx(expected)


def test_overlap_is_empty_until_the_times_have_shown_some():
    talk = calls(1, turns=20)[0]
    talk = talk.assign(start=talk.index * 1.0, end=talk.index + 1.0, text="go on")
    reader = load_predictor(CODED).reader
    assert np.isnan(measured(reader, talk)["overlapping_transfers"][0])
    assert measured(load_predictor(OLD).reader, talk)["overlapping_transfers"][0] == 0  # as it was fitted
    talk.loc[talk.index[talk["speaker"] != talk["speaker"].shift()][-1], "start"] -= 0.5
    so_far = follow(infotalk.live(predictor=OLD, known={"shop": "a"}), talk)["overlapping_transfers_so_far"]
    assert so_far[talk["start"] % 1 == 0][:20].isna().all() and so_far.iloc[-1] == pytest.approx(0.1 / 2)
    assert np.isnan(measured(reader, talk.assign(is_cue=True))["overlapping_transfers"][0])


def test_the_running_measures_of_many_speakers_are_the_commands():
    talk = calls(1, turns=400)[0]
    shares = 1 / np.arange(1, 31)
    talk["speaker"] = np.random.default_rng(0).choice(30, len(talk), p=shares / shares.sum()).astype(str)
    options = {"draws": 0, "tagger": "none", "language": "en", "quiet": True}
    expected = infotalk.alignment(talk, **options).dialogues
    names = [
        "lexrep_partner_rate",
        "lexrep_self_count",
        "lexrep_partner_count",
        "lexical_cosine",
        "overlapping_transfers",
    ]
    rows = measured(Reader("dialogue", []), talk.sort_values("start", kind="stable"))
    assert rows[names].iloc[0].tolist() == pytest.approx(expected[names].iloc[0].tolist())
