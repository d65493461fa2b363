"""An analysis is one folder and one line, and the engine knows none by name."""

import ast
import os
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pandas as pd
import pytest

import infotalk
from infotalk.catalogue.commands import keywords_of
from infotalk.catalogue.declarations import Lazy
from infotalk.catalogue.registry import ANALYSES, CLAIM_KINDS, COMMANDS, CORPUS, MEASURES, STEPS

PACKAGE, EXAMPLES = Path(infotalk.__file__).parent, Path(__file__).parents[2] / "examples"
USES_THE_TOY = """
import sys, infotalk, infotalk.cli
talks, conditions, outcomes = (f"{sys.argv[1]}/{name}" for name in ("talks", "conditions.csv", "outcomes.csv"))
infotalk.analyze(
    talks, metadata=conditions, by="condition", measures="farewell", outcomes=outcomes, permutations=0, closing=2,
    model="ngram", tagger="none", draws=0, no_figures=True, quiet=True, output="everything",
)
infotalk.cli.main(["farewells", talks, "--closing", "3", "-o", "alone"])
"""


@pytest.mark.slow
def test_one_folder_and_one_line_add_an_analysis_to_every_command_that_should_have_it(tmp_path):
    analyses = shutil.copytree(PACKAGE, tmp_path / "src" / "infotalk") / "analyses"
    shutil.copytree(Path(__file__).with_name("farewells"), analyses / "farewells")
    listing = analyses / "__init__.py"
    listing.write_text(listing.read_text().replace('    "compare",\n', '    "farewells",\n    "compare",\n'))
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "src")}
    subprocess.run([sys.executable, "-c", USES_THE_TOY, EXAMPLES], cwd=tmp_path, env=environment, check=True)

    page = (tmp_path / "everything" / "report.html").read_text("utf-8")
    assert "arewell is shorter than a greeting" in page and "the length of the farewell" in page and "closing:2" in page
    for table in ("comparisons", "effects"):
        assert "farewell" in pd.read_csv(tmp_path / "everything" / f"{table}.csv")["measure"].tolist()
    assert (tmp_path / "alone" / "figures" / "farewells.png").exists()
    last_three = pd.read_csv(EXAMPLES / "talks" / "bakery.csv")["text"].tail(3).str.len().mean()
    assert pd.read_csv(tmp_path / "alone" / "dialogues.csv")["farewell"][0] == pytest.approx(last_three)


def test_the_engine_names_no_step_or_command():
    names = {*STEPS, *COMMANDS} - {CORPUS}
    names -= {"pairs", "events", "tags"}  # tables have these names too
    for path in (PACKAGE / "engine").glob("*.py"):
        constants = {
            node.value for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.Constant)
        }
        assert not constants & names, path.name


def test_all_that_the_specs_name_exists_and_is_declared_once():
    for declaration in [*ANALYSES, *STEPS.values(), *COMMANDS.values(), *CLAIM_KINDS.values()]:
        for field in fields(declaration):
            if isinstance(value := getattr(declaration, field.name), Lazy):
                assert value.load() is not None
    for part, by_name in (("steps", STEPS), ("commands", COMMANDS), ("measures", MEASURES)):
        assert sum(len(getattr(analysis, part)) for analysis in ANALYSES) == len(by_name)
    assert sum(len(step.claims) for step in STEPS.values()) == len(CLAIM_KINDS)


def test_a_command_has_the_options_of_every_step_that_it_may_take():
    assert {"peak_method", "topic_method", "model", "tagger"} <= set(keywords_of(COMMANDS["peaks"]))
    assert {"peak_method", "audio", "lag"} <= set(keywords_of(COMMANDS["compare"]))
    assert not {"model", "draws"} & set(keywords_of(COMMANDS["topics"]))
    assert {name for name in infotalk.__all__ if name in COMMANDS and hasattr(infotalk, name)} == set(COMMANDS)
