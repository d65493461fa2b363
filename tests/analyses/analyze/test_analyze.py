"""`analyze`: what it runs, what it skips, and what its report then says."""

import html
import json
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import soundfile
from synthetic_speech import RATE, dialogue

import infotalk
from infotalk.engine.run import Run
from infotalk.errors import OptionError
from infotalk.page import explorer
from infotalk.report.references import cited

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[3] / "examples"
TALKS = EXAMPLES / "talks"
QUICK = {"model": "ngram", "tagger": "none", "draws": 9, "no_figures": True, "quiet": True}


def page_of(folder):
    return (folder / "report.html").read_text("utf-8")


def part(folder, name):
    """The text of a section of the report."""
    section = re.search(rf'<section id="{name}">(.*?)</section>', page_of(folder), re.DOTALL)[1]
    return html.unescape(re.sub(r"<[^>]+>", "", section))


def skipped(result):
    return result.notes[result.notes["where"] == "skipped"].set_index("what")["why"]


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    folder = tmp_path_factory.mktemp("full")
    asked = {"outcomes": EXAMPLES / "outcomes.csv", "metadata": EXAMPLES / "conditions.csv", "by": "condition"}
    return folder, infotalk.analyze(TALKS, output=folder, permutations=9, **asked, **QUICK)


@pytest.mark.parametrize(
    ("command", "table"), [("trends", "trends"), ("spectra", "pairs"), ("alignment", "pairs"), ("similarity", "pairs")]
)
def test_it_gives_the_numbers_of_the_single_commands(full, command, table):
    function = getattr(infotalk, command)
    options = {key: value for key, value in QUICK.items() if key in function.__signature__.parameters}
    alone = getattr(function(TALKS, **options), table)
    pd.testing.assert_frame_equal(getattr(full[1], table)[list(alone)], alone)


def test_the_report_has_every_finding_and_says_that_it_holds_transcripts(full):
    folder, result = full
    assert {"comparisons", "performance", "peak_words", "boundaries"} <= set(result.tables)
    shown = part(folder, "overview") + part(folder, "findings")
    # The page has the further tests themselves, where the summary only counts them.
    lines = [line for line in result.findings() if not line.startswith("The claims table has")]
    lines += result.claims.query("verdict == 'found'")["sentence"].tolist()
    assert [line for line in lines if line not in shown] == []
    assert "contains the transcripts" in page_of(folder)


def test_what_is_skipped_names_its_option_and_its_time(full):
    folder, result = full
    why = skipped(result)
    assert set(why.index) == {"What follows what", "Similarity in voice", "Language switches", "Information gain"}
    assert re.search(r"about \d+ minutes? .*--gain", why["Information gain"])
    assert all("--" in one and one in part(folder, "skipped") for one in why)


def test_the_methods_follow_the_settings_and_cite_what_they_name(full, tmp_path):
    told = part(full[0], "methods")
    assert all(words in told for words in ("12 dialogues (437 utterances", "3-gram", "9 permutations", "up to 9 draws"))
    assert "Hearst" not in told and "Breunig" not in told and full[1].signature in told
    changed = {"order": 2, "peak_method": "lof", "topic_method": "texttiling", "draws": 0}
    infotalk.analyze(TALKS, output=tmp_path, **QUICK | changed)
    told = part(tmp_path, "methods")
    assert "2-gram" in told and all(f"{name}, M." in told for name in ("Hearst", "Breunig"))
    assert not any(words in told for words in ("predicted", "shuffling each"))


def test_a_reference_is_found_in_either_form():
    (work,) = cited("as Xu and Reitter (2017) did")
    assert cited("(Xu & Reitter, 2017)") == [work] and work.entry.startswith("Xu, Y., & Reitter, D. (2017)")


def test_a_result_is_analysed_again_without_scoring_and_with_the_same_methods(full, tmp_path):
    again = infotalk.analyze(full[0], output=tmp_path, **QUICK | {"model": None})
    assert again.utterances["h_alone"].equals(full[1].utterances["h_alone"])
    assert "3-gram" in part(tmp_path, "methods")
    assert again.performance.equals(full[1].performance) and "predicted" in part(tmp_path, "methods")
    other = infotalk.analyze(full[0], **QUICK | {"model": None, "lag": 2})
    assert sorted(skipped(other).index) == sorted([*skipped(full[1]).index, "Comparisons", "Prediction"])
    assert "performance" not in other.tables


def test_a_second_run_reuses_a_neural_models_scores(cli, tiny_model, tmp_path):
    command = ["analyze", TALKS / "tent.csv", "--model", tiny_model()[0], "--tagger", "none", "--no-figures"]
    first, second = (cli(*command, "-o", tmp_path)[2] for _ in range(2))
    assert "scoring: reusing" not in first and "scoring: reusing 1 of 1" in second
    assert re.search(r"about \d+ minutes? .*--finetune", first)
    assert "after the preceding dialogue" in part(tmp_path, "methods")


def test_french_is_not_scored_in_english(tmp_path):
    said = ["alors tu prends la première rue à gauche après la boulangerie", "d'accord et ensuite je vais tout droit"]
    result = infotalk.analyze(pd.DataFrame({"speaker": ["A", "B"] * 5, "text": said * 5}), output=tmp_path / "out")
    assert "ngram" in result.signature and "gpt2" not in result.signature


def test_a_wrong_target_stops_the_run_before_a_model_is_looked_for():
    with pytest.raises(OptionError, match="target= is"):
        infotalk.analyze(TALKS, outcomes=EXAMPLES / "outcomes.csv", target="nothing", model="no/such-model")


@pytest.mark.parametrize(
    ("table", "absent"),
    [
        (pd.DataFrame({"speaker": ["A"], "text": ["okay"]}), "surprisal"),
        (pd.read_csv(TALKS / "tent.csv").assign(speaker="A"), "Xu"),
        (pd.read_csv(TALKS / "tent.csv").head(3), "Peaks were"),
        (pd.read_csv(TALKS / "tent.csv").drop(columns="text").assign(value=lambda rows: rows["end"] % 3), "surprisal"),
    ],
    ids=["one word", "monologue", "three utterances", "values alone"],
)
def test_thin_input_gets_a_report_that_claims_no_more_than_was_done(table, absent, tmp_path):
    infotalk.analyze(table, output=tmp_path, **QUICK)
    told = "".join(part(tmp_path, name) for name in ("overview", "findings", "methods"))
    assert not re.search(r"\b(nan|None|inf)\b|<NA>", told)
    assert absent not in part(tmp_path, "methods")


def test_a_doubt_about_the_input_stands_before_the_findings(tmp_path):
    table = pd.read_csv(TALKS / "tent.csv")
    infotalk.analyze(pd.concat([table.assign(speaker=name) for name in "AB"]), output=tmp_path, **QUICK)
    assert "copied speech" in part(tmp_path, "overview").partition("The standard questions")[0]
    assert "copied speech" not in part(tmp_path, "skipped")


def test_an_asked_step_that_cannot_apply_says_why_and_leaves_nothing_behind():
    result = infotalk.analyze(sorted(TALKS.glob("b*.csv")), outcomes=EXAMPLES / "outcomes.csv", **QUICK)
    assert "2 of the dialogues" in skipped(result)["Prediction"]
    assert "prediction" not in result.run["details"] and "performance" not in result.tables


def test_recordings_beside_the_transcripts_are_used_unless_that_fails_or_is_turned_off(tmp_path):
    spoken, sound = dialogue(n_turns=8)
    spoken.to_csv(tmp_path / "d1.csv", index=False)
    soundfile.write(tmp_path / "d1.wav", sound, RATE)
    result = infotalk.analyze(tmp_path, **QUICK)
    assert len(result.syllables) == 40 and "not a transcript" not in set(result.notes["why"])
    assert "--audio" in skipped(infotalk.analyze(tmp_path, no_audio=True, **QUICK))["Similarity in voice"]
    (tmp_path / "d1.wav").rename(tmp_path / "other.wav")
    result = infotalk.analyze(tmp_path, **QUICK)
    assert "other.wav" in skipped(result)["Similarity in voice"] and "audio" not in result.run["changed"]


@pytest.mark.parametrize(("limit", "rows"), [(80, [35, 36]), (71, [35, 36]), (20, [20])])
def test_a_large_corpus_is_cut_at_a_dialogues_end(full, monkeypatch, limit, rows):
    monkeypatch.setattr(explorer, "MOST_UTTERANCES", limit)
    data = explorer.explorer_data(full[1].tables, full[1].run["details"], with_text=True)
    assert [len(one["words"]) for one in data["dialogues"]] == rows and (data["shown"], data["total"]) == (
        sum(rows),
        437,
    )
    assert all(len(one["bits"]["alone"]) == sum(map(len, one["words"])) for one in data["dialogues"])
    json.dumps(data, allow_nan=False)


@pytest.fixture
def steps_taken(monkeypatch):
    """The names of the steps that are begun from now on, whether or not they can apply."""
    names, begin = [], Run.__init__

    def recording(run, job, step, defaults=None, **how):
        names.extend([step.name] if "told" in how else [])
        begin(run, job, step, defaults, **how)

    monkeypatch.setattr(Run, "__init__", recording)
    return names


def assert_same_result(again, first):
    assert again.run["steps"].keys() == first.run["steps"].keys() and again.signature == first.signature
    for name in first.tables:
        pd.testing.assert_frame_equal(again.tables[name], first.tables[name], check_dtype=False, obj=name)


def test_hiding_the_names_takes_no_step_again(full, steps_taken, tmp_path):
    hidden = infotalk.analyze(full[0], output=tmp_path, no_text=True, no_figures=True, quiet=True)
    assert not steps_taken
    assert_same_result(hidden, infotalk.load(full[0]))
    assert "contains the transcripts" not in page_of(tmp_path) and not re.search(r"\bgiver\b", page_of(tmp_path))


@pytest.mark.parametrize(
    ("change", "step"),
    [
        ({"lag": 2}, "alignment"),
        ({"seed": 1}, "turns"),
        ({"codes": "act"}, "codes"),
        ({"metadata": pd.DataFrame({"dialogue": ["tent"], "site": ["north"]})}, "turns"),
    ],
)
def test_a_changed_setting_still_has_steps_taken(change, step, request):
    table = pd.read_csv(TALKS / "tent.csv").head(8).assign(dialogue="tent", act=["ask", "tell"] * 4)
    first = infotalk.analyze(table, **QUICK)
    steps_taken = request.getfixturevalue("steps_taken")
    infotalk.analyze(first, **QUICK)
    assert not steps_taken
    infotalk.analyze(first, **QUICK | change)
    assert step in steps_taken


def test_hiding_the_names_loads_no_model_and_keeps_what_was_volunteered(tiny_model, tmp_path):
    spoken, sound = dialogue(n_turns=8)
    (talk := tmp_path / "talk").mkdir()
    spoken.to_csv(talk / "d1.csv", index=False)
    soundfile.write(talk / "d1.wav", sound, RATE)
    infotalk.analyze(talk, output=tmp_path / "first", **QUICK | {"model": tiny_model()[0]})
    first = infotalk.load(tmp_path / "first")
    assert "syllables" in first.tables and "Fine-tuning" in skipped(first)
    program = (
        "import sys, infotalk; infotalk.analyze('first', output='hidden', no_text=True, no_figures=True, quiet=True);"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True).split()
    assert not {"torch", "transformers", "spacy", "py3langid", "parselmouth", "onnxruntime"} & set(loaded)
    assert_same_result(infotalk.load(tmp_path / "hidden"), first)
