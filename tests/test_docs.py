"""The manual: its examples run, its links lead somewhere, and its options are the declared ones."""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from infotalk.catalogue.commands import flags_of
from infotalk.catalogue.registry import COMMANDS
from infotalk.options.declare import flag_name

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "examples" / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
INSTALLING = re.compile(r"(make|pip|git|cd|source|\.|python3? -m (venv|pip|spacy))( |$)")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def command_lines(block):
    lines = (line.strip() for line in block.replace("\\\n", " ").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def run_line(line, cli):
    words = shlex.split(line, comments=True)
    if words[0] == "infotalk" and not re.search(r"[|<>&;*$]", line):
        status, _, error = cli(*words[1:])  # in this process, which has the libraries loaded
    else:
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        done = subprocess.run(line, shell=True, env=os.environ | {"PATH": path}, capture_output=True)
        status, error = done.returncode, done.stderr.decode(errors="replace")
    assert status == 0, f"{line}\n{error}"


def assert_quotes_are_true(page, results):
    """A quotation that is cut with an ellipsis is from a claim of the page's own results, and so is any decimal."""
    sentences = " ".join(" ".join(pd.read_csv(path)["sentence"]) for path in results.glob("*/claims.csv"))
    text = page.read_text("utf-8")
    assert [number for number in re.findall(r"\d\.\d+", text) if number not in sentences] == []
    quotes = [" ".join(quote.replace(">", " ").split()) for quote in re.findall(r"(?:^> .*\n)+", text, re.MULTILINE)]
    pieces = [piece for quote in quotes if "..." in quote for piece in re.sub(r"\*\*.*\*\*", "", quote).split("...")]
    assert pieces and [piece for piece in pieces if piece.strip() not in sentences] == []


@each_page
@pytest.mark.slow
def test_examples_run(page, cli, tmp_path, monkeypatch):
    """A page's `sh` and `python` blocks run in order, beside a copy of examples/. Lines that install do not."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, block in FENCED.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(block, page.name, "exec"), names)
        for line in command_lines(block) if language == "sh" else ():
            if not INSTALLING.match(line):
                run_line(line, cli)
    if page.name in ("tutorial.md", "studies.md"):
        assert_quotes_are_true(page, tmp_path / "results")


@each_page
def test_commands_that_are_only_shown_have_real_options(page):
    for _, block in FENCED.findall(page.read_text("utf-8")):
        for line in command_lines(block):
            if (called := re.match(r"infotalk ([a-z]+) ", line)) and called[1] in COMMANDS:
                known = {"--help", *map(flag_name, flags_of(COMMANDS[called[1]]))}
                assert set(re.findall(r"(?<= )--[a-z-]+", line.split(" #")[0])) <= known, line


@each_page
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", FENCED.sub("", page.read_text("utf-8")))
    assert not [target for target in targets if not (page.parent / target).exists()]


def test_the_tables_of_options_and_measures_are_in_step_with_their_declarations():
    script = runpy.run_path(str(ROOT / "docs" / "list_options.py"))
    for page, text in script["pages"]().items():
        assert page.read_text("utf-8") == text, "run: python docs/list_options.py"
