"""`live`: its rows against the commands', bad lines, and what a long call holds."""

import gc
import inspect
import io
import json
import sys
from types import FunctionType, ModuleType

import numpy as np
import pandas as pd
import pytest
from sales import QUICK, calls, follow

import infotalk
from infotalk.analyses.live.spec import LIVE
from infotalk.analyses.predict.predictor.fitting import function_words
from infotalk.analyses.predict.predictor.rows import BITS, Reader, talk_measures, with_forms
from infotalk.analyses.predict.predictor.running import FAMILIES
from infotalk.catalogue.commands import keywords_of

TALK = calls(3, turns=40)[0]
TALK.loc[(TALK["dialogue"] == "call0-02") & (TALK.index % 3 == 0), "speaker"] = "manager"
ONE = TALK[TALK["dialogue"] == "call0-00"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    infotalk.train(calls(5, seed=1)[0], output=(folder := tmp_path_factory.mktemp("ngram")), quiet=True)
    return folder


def test_running_measures_equal_the_commands_for_two_speakers_and_for_three(tiny_model):
    options = {"draws": 0, "tagger": "none", "language": "en", "quiet": True}
    result = infotalk.alignment(infotalk.peaks(TALK, model=tiny_model()[0], tagger="none", quiet=True), **options)
    for unit, prefix in (("dialogue", ""), ("speaker", "own_")):
        expected = result.tables[f"{unit}s"]
        reader = Reader(unit, [], function_words("en"), None, np.ones((1, 2)))
        talk = with_forms(result.utterances, reader).join(result.utterances[BITS])
        found = talk_measures(reader, talk, expected.filter(["dialogue", "speaker"]))
        names = [name for name in FAMILIES if name in expected and not name.endswith("_norm")]
        assert len(names) >= 18 and expected[names].notna().any().all()
        pd.testing.assert_frame_equal(
            found[[prefix + name for name in names]], expected[names].astype(float).add_prefix(prefix)
        )


def test_rows_are_those_of_the_commands_on_the_call_so_far(model):
    table = ONE.assign(text=ONE["text"].mask(ONE.index == 4, "  well [laughter]   yes"))
    rows = follow(infotalk.live(model=model, language="en"), table)
    for count in (31, len(table)):
        scored = infotalk.spectra(table[:count], model=model, draws=0, quiet=True)
        result = infotalk.alignment(scored, draws=0, tagger="none", language="en", quiet=True)
        expected = result.dialogues.iloc[0].add_suffix("_so_far").rename({"pso_so_far": "pso_recent"})
        names = rows.columns.intersection(expected.index)
        assert len(names) == 6 and rows.loc[count - 1, names].tolist() == pytest.approx(expected[names].tolist())
    assert rows["text"].tolist() == result.utterances["text"].tolist()
    assert rows["bits_alone"].tolist() == pytest.approx(result.utterances["bits_alone"].tolist(), nan_ok=True)
    assert rows["lexical_cosine_so_far"][:8].isna().all()


def test_a_bad_line_gets_an_error_line_and_the_calls_go_on(model, cli, monkeypatch):
    good = b'{"dialogue": "%s", "speaker": "A", "text": "go left"}'
    bad = [b"{oops", b"[1]", b'{"text": "no one"}', b"\xff", b'{"speaker": "A", "text": 5}']
    bad += [b'{"speaker": "A", "text": "x", "start": "now"}', b'{"speaker": "A", "text": "\\ud83d"}']
    lines = [good % b"a", *bad, good % b"b", good % b"a", b'{"dialogue": "a", "done": true}', b"", good % b"a"]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"\n".join(lines))))
    status, out, _ = cli("live", "--model", model)
    first, *errors, other, second, done, anew = map(json.loads, out.splitlines())
    assert status == 0 and [one["line"] for one in errors] == list(range(2, 9)) and all(one["error"] for one in errors)
    assert [one["position"] for one in (first, other, second, anew)] == [1, 1, 2, 1]
    assert done == {"dialogue": "a", "done": True} and first["bits_alone"] == first["bits_context"] > 0
    assert cli("live", "--model", "ngram")[0] == 2


def test_calls_are_neither_merged_nor_split_by_how_a_line_names_them(model, cli, monkeypatch):
    keys = [{"dialogue": 7}, {"dialogue": "7", "call_id": 1, "confidence": 0.9}, {"call_id": 7}, {"conversation": 7}]
    keys += [{"dialogue": 7, "startTime": 2}, {"dialogue": 7, "done": "true"}, {"dialogue": 7}]
    lines = "\n".join(json.dumps({"speaker": "A", "text": "go"} | one) for one in keys)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))
    answers = list(map(json.loads, cli("live", "--model", model)[1].splitlines()))
    assert [one.get("position") for one in answers] == [1, 2, None, None, None, None, 3]
    assert 'Call it "dialogue"' in answers[2]["error"] and answers[5]["dialogue"] == 7


def test_the_function_has_the_commands_options():
    assert set(inspect.signature(infotalk.live).parameters) == set(keywords_of(LIVE))


def bytes_held(root):
    sizes, waiting = {}, [root]
    while waiting:
        if id(one := waiting.pop()) not in sizes and not isinstance(one, type | ModuleType | FunctionType):
            sizes[id(one)] = sys.getsizeof(one)
            waiting += gc.get_referents(one)
    return sum(sizes.values())


@pytest.mark.slow
def test_a_long_call_holds_no_more_than_a_short_one(tmp_path):
    talk, outcomes = calls(12)
    infotalk.predict(talk, outcomes=outcomes, output=tmp_path, no_figures=True, **QUICK)
    call, table, held = infotalk.live(predictor=tmp_path), calls(1, turns=600)[0], []
    for part in (table[:400], table[400:]):
        assert follow(call, part)["predicted"][20:].notna().all()
        held.append(bytes_held(call))
    assert held[1] - held[0] < 4 * len(table[400:])  # less than one number an utterance
