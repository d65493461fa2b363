"""The table of steps: one file and one line add a step to every command that should have it."""

from pathlib import Path

import pytest

import infotalk
from infotalk.catalogue.declarations import Step
from infotalk.catalogue.registry import COMMANDS, STEPS

EXAMPLES = Path(__file__).parents[2] / "examples"
QUICK = {"model": "ngram", "tagger": "none", "draws": 3, "quiet": True, "no_figures": True}
TOYS = (
    Step("questions", "Questions", "toys.questions:add_questions"),
    Step("gap", "The gap", "toys.gap:add_gap", needs=("pairs",)),
    Step("farewells", "Farewells", "toys.farewells:add_farewells", section="toys.farewells", tables=("farewells",)),
)
COLUMNS = {"question", "gap", "farewell"}


@pytest.fixture(autouse=True)
def toys(monkeypatch):
    for step in TOYS:
        monkeypatch.setitem(STEPS, step.name, step)


def test_analyze_and_its_report_have_them(tmp_path):
    result = infotalk.analyze(EXAMPLES / "talks", output=tmp_path, no_text=True, **QUICK)
    assert set(result.dialogues) >= COLUMNS and (tmp_path / "farewells.csv").exists()
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(words in page for words in ("question is 0.", "gap in letters", "The longest farewell has"))


def test_compare_has_them():
    result = infotalk.compare(EXAMPLES / "talks", metadata=EXAMPLES / "conditions.csv", by="condition", **QUICK)
    assert set(result.comparisons["measure"]) >= COLUMNS


def test_predict_has_them():
    result = infotalk.predict(EXAMPLES / "talks", outcomes=EXAMPLES / "outcomes.csv", permutations=0, **QUICK)
    assert set(result.effects["measure"]) >= COLUMNS
    assert set(result.performance["model"]) >= {step.name for step in TOYS}


def test_a_command_has_the_options_of_every_step_that_it_may_take():
    assert {"peak_method", "topic_method", "model", "tagger"} <= set(COMMANDS["peaks"].keywords())
    assert {"peak_method", "audio", "lag"} <= set(COMMANDS["compare"].keywords())
    assert not {"model", "draws"} & set(COMMANDS["topics"].keywords())
    assert {name for name in infotalk.__all__ if name in COMMANDS and hasattr(infotalk, name)} == set(COMMANDS)
