"""A chained command gives what it would give from scratch, or stops and says why."""

import random
from pathlib import Path

import pandas as pd
import pytest

import infotalk
from infotalk.analyses.turns import report as turns_report
from infotalk.errors import InfotalkError, InputError
from infotalk.report import drawing
from infotalk.report.plots import Plot
from infotalk.report.section import Section

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[2] / "examples"
QUIET = {"quiet": True, "no_figures": True}
SCORED = {"model": "ngram"}
PAIRED = {"draws": 3, "tagger": "none"}
# Each command's options, the choices among which a chain draws, and the tables that are its answer.
COMMANDS = {
    "score": (SCORED, {"per": ["word", "token"], "order": [2, 3]}, ["speakers"]),
    "topics": ({}, {"topic_threshold": [0.2, 0.3]}, ["topics_auto"]),
    "turns": ({"turn_words": "words.txt"}, {}, ["speakers", "uptake"]),
    "spectra": (SCORED | {"draws": 3}, {"order": [2, 3], "as_published": [True, False]}, ["pairs", "spectra"]),
    "peaks": (SCORED | {"tagger": "none"}, {"peak_method": ["high", "top"]}, ["utterances", "peak_words"]),
    "alignment": (PAIRED, {"lag": [1, 2]}, ["pairs", "coordination"]),
    "compare": (SCORED | PAIRED | {"by": "condition"}, {"lag": [1, 2]}, ["comparisons", "group_means"]),
}


@pytest.fixture
def study(tmp_path, monkeypatch):
    """The first utterances of the examples in one file, a sheet of conditions and a list of words."""
    monkeypatch.chdir(tmp_path)
    files = sorted((EXAMPLES / "talks").glob("*.csv"))
    pd.concat(pd.read_csv(file).head(24).assign(dialogue=file.stem) for file in files).to_csv("talk.csv", index=False)
    pd.read_csv(EXAMPLES / "conditions.csv").to_csv("conditions.csv", index=False)
    Path("words.txt").write_text("backchannel: okay, right\n")


def correct_a_condition():
    sheet = pd.read_csv("conditions.csv")
    sheet.loc[0, "condition"] = {"video": "phone", "phone": "video"}[sheet.loc[0, "condition"]]
    sheet.to_csv("conditions.csv", index=False)


def correct_the_words():
    Path("words.txt").write_text(Path("words.txt").read_text().strip() + ", yes, yeah\n")


def correct_the_talk():
    talk = pd.read_csv("talk.csv")
    talk.loc[3, "text"] += " and then some more"
    talk.to_csv("talk.csv", index=False)


def assert_same_tables(chained, scratch, names):
    """A chain's shared tables may have more columns, from its earlier commands."""
    for name in names:
        expected = scratch.tables[name]
        found = chained.tables[name][list(expected)]
        pd.testing.assert_frame_equal(found, expected, check_dtype=False, obj=name)


@pytest.mark.parametrize("seed", range(10))
def test_a_chain_equals_scratch_or_stops(study, seed):
    """From scratch, the last command is given the settings that the chain's record says it rests on."""
    rng, metadata = random.Random(seed), {"metadata": "conditions.csv"}
    in_one_folder = seed % 2 == 0
    result = infotalk.read("talk.csv", output="0", **metadata, **QUIET)
    for number, name in enumerate(rng.sample(sorted(COMMANDS), 3), 1):
        fixed, choices, tables = COMMANDS[name]
        named = {key: rng.choice(values) for key, values in (choices | {"seed": [0, 4]}).items() if rng.random() < 0.5}
        if rng.random() < 0.5:
            rng.choice([correct_a_condition, correct_the_words, *([correct_the_talk] if in_one_folder else [])])()
        source, output = ("talk.csv", "0") if in_one_folder else (str(number - 1), str(number))
        command = getattr(infotalk, name)
        try:
            result = command(source, output=output, **fixed, **named, **QUIET)
        except InfotalkError as error:
            assert "metadata" in str(error)  # its advice must work
            result = command(source, output=output, **fixed, **named, **metadata, **QUIET)
    stated = {key: value for key, value in result.run["settings"].items() if key in command.__signature__.parameters}
    assert all(stated[key] == value for key, value in named.items())
    scratch = command("talk.csv", **stated | fixed | metadata | QUIET)
    for table in tables:  # corrected talk leaves the folder's sheet behind, with a note
        scratch.tables.held[table] = scratch.tables[table].drop(columns="condition", errors="ignore")
    assert_same_tables(result, scratch, tables)


def test_compare_takes_the_same_measures_whatever_came_before(study):
    options = SCORED | PAIRED | QUIET | {"by": "role"}
    earlier = infotalk.topics(infotalk.alignment("talk.csv", **PAIRED, **QUIET), **QUIET)
    assert_same_tables(infotalk.compare(earlier, **options), infotalk.compare("talk.csv", **options), ["comparisons"])
    named = infotalk.compare(earlier, by="role", measures="topics_opened", **QUIET).comparisons
    assert named[["measure", "family"]].to_numpy().tolist() == [["topics_opened", "topics"]]


def test_predict_after_analyze_gives_the_predictions_of_scratch(study):
    options = SCORED | PAIRED | QUIET
    outcome = {"outcomes": EXAMPLES / "outcomes.csv", "permutations": 0}
    chained = infotalk.predict(infotalk.analyze("talk.csv", **options), **outcome, **QUIET)
    scratch = infotalk.predict("talk.csv", **options, **outcome)
    assert list(chained.features) == list(scratch.features)
    assert_same_tables(chained, scratch, ["predictions", "performance", "effects"])


def test_a_corrected_sheet_counts(study):
    infotalk.turns("talk.csv", metadata="conditions.csv", output="r", **QUIET)
    correct_a_condition()
    with pytest.raises(InputError, match=r"conditions\.csv has changed"):
        infotalk.compare("r", by="condition", measures="uptake", **QUIET)
    options = {"by": "condition", "measures": "uptake", **QUIET}
    scratch = infotalk.compare(infotalk.turns("talk.csv", metadata="conditions.csv", **QUIET), **options)
    assert_same_tables(infotalk.compare("r", metadata="conditions.csv", **options), scratch, ["comparisons"])
    assert_same_tables(infotalk.compare("talk.csv", output="r", **options), scratch, ["comparisons"])


@pytest.mark.parametrize(("first", "then"), [(None, 4), (4, None)])
def test_one_seed_holds_for_a_whole_chain(study, first, then):
    chained = infotalk.spectra(infotalk.score("talk.csv", seed=first, **SCORED, **QUIET), seed=then, draws=3, **QUIET)
    scratch = infotalk.spectra("talk.csv", seed=4, draws=3, **SCORED, **QUIET)
    assert chained.signature == scratch.signature
    assert_same_tables(chained, scratch, ["utterances", "pairs"])


def test_figures_stay_without_names_after_no_text(study, monkeypatch):
    infotalk.analyze("talk.csv", output="hidden", no_text=True, **SCORED, **PAIRED, **QUIET)
    drawn = []
    monkeypatch.setattr(
        drawing, "save_figures", lambda tables, *_: drawn.append(set(tables["speakers"]["speaker"])) or {}
    )
    infotalk.turns("hidden", output="next", quiet=True)
    infotalk.topics("next", output="last", quiet=True)
    assert drawn == [{"speaker 1", "speaker 2", *drawn[0]}] * 2 and "giver" not in drawn[0]


def test_a_fault_in_a_sentence_or_a_figure_costs_no_table(study, monkeypatch, caplog):
    def fail(*_):
        raise IndexError

    monkeypatch.setattr(turns_report, "SECTION", Section(fail, plots=(Plot("broken", "", (), fail),)))
    monkeypatch.setattr(turns_report, "uptake_wording", fail)
    result = infotalk.turns("talk.csv", output="out", quiet=True)
    assert len(pd.read_csv("out/utterances.csv")) == len(pd.read_csv("talk.csv"))
    assert result.claims["sentence"].notna().all() and any("could not be worded" in line for line in result.findings())
    assert "the figure broken is left out" in caplog.text
    caplog.clear()


def test_what_rests_on_a_corrected_column_through_another_step_is_left_behind(study):
    talk = pd.read_csv("talk.csv").assign(move=["ask", "tell", "tell"] * 96)
    talk.to_csv("talk.csv", index=False)
    options = {"metadata": "conditions.csv", **SCORED, **QUIET}
    infotalk.sequences("talk.csv", codes="move", output="out", **options)
    talk.assign(move=["ask", "tell"] * 144).to_csv("talk.csv", index=False)
    later = infotalk.compare("talk.csv", by="condition", output="out", **PAIRED, **options)
    assert "transitions" not in later.tables and "sequences" in later.notes["where"].tolist()
    assert later.dialogues.filter(like="ask").iloc[:, 0].eq(0.5).all()


@pytest.mark.parametrize(("column", "is_kept"), [("participant", True), ("participant", False), ("site", True)])
def test_the_folders_sheet_still_replaces_what_the_transcripts_give(study, column, is_kept):
    talk = pd.read_csv("talk.csv")
    seat = talk.groupby(["dialogue", "speaker"]).ngroup()
    names = ["Ana", "Ben", "Cyd", "Dov", "Eli", "Flo", "Gus", "Hal"]
    talk = talk.assign(speaker=[names[number % 8] for number in seat], site="north")
    talk.to_csv("talk.csv", index=False)
    assert infotalk.read("talk.csv", quiet=True).run["details"]["corpus"]["people_recognised"]
    sheet = talk[["dialogue", "speaker"]].assign(**{column: "p" + seat.astype(str)}).drop_duplicates()
    sheet.to_csv("seats.csv", index=False)
    scratch = infotalk.turns("talk.csv", metadata="seats.csv", **QUIET)
    infotalk.read("talk.csv", metadata="seats.csv", output="out", **QUIET)
    if not is_kept:
        Path("seats.csv").unlink()
    chained = infotalk.turns("talk.csv", output="out", **QUIET)
    assert_same_tables(chained, scratch, ["utterances", "claims"])
    assert chained.run["details"]["corpus"]["people_recognised"] == (column != "participant")


def test_talk_that_is_cut_anew_is_scored_by_the_model_that_the_result_had(study):
    scored = infotalk.score("talk.csv", order=2, **SCORED, **QUIET)
    chained = infotalk.peaks(scored, unit="turn", tagger="none", **QUIET)
    assert_same_tables(
        chained, infotalk.peaks("talk.csv", unit="turn", order=2, tagger="none", **SCORED, **QUIET), ["words"]
    )
