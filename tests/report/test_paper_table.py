"""The claims as a table for a paper."""

import re
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import infotalk
from infotalk.errors import OptionError
from infotalk.report.paper_table import as_latex

TALKS = Path(__file__).parents[2] / "examples" / "talks"
ROLE = r"R&D 50% \input{x}_#1"
ESCAPES = re.compile(r"\\[&%$#_{}]|\\text(backslash|asciitilde|asciicircum|less|greater|bar)\{\}|-\{\}")


@settings(derandomize=True, database=None)
@given(st.text("\\&%$#_{}~^<>|- a\n"))
def test_no_text_is_left_with_a_sign_that_latex_acts_on(text):
    assert set(ESCAPES.sub("", as_latex(text))) <= set("- a")


def test_the_export_has_a_line_for_each_tested_claim(tmp_path):
    table = pd.concat([pd.read_csv(path).assign(dialogue=path.stem) for path in sorted(TALKS.glob("*.csv"))])
    table = table.replace({"speaker": {"giver": ROLE}})
    claims = infotalk.turns(table, output=tmp_path, export="latex", no_figures=True, quiet=True).claims
    tested = claims[claims["verdict"] != "untested"]
    written = (tmp_path / "claims.tex").read_text("utf-8")
    rows = [re.split(r" & ", line) for line in written.splitlines() if line.startswith("Whether")]
    assert [(row[2], len(row)) for row in rows] == [(f"{n:.0f} dialogues", 5) for n in tested["n"]]
    assert r"R\&D 50\% \textbackslash{}input\{x\}\_\#1" in written and ROLE not in written


def test_a_command_without_claims_refuses_the_export(tmp_path):
    with pytest.raises(OptionError, match="makes none"):
        infotalk.read(TALKS, output=tmp_path / "out", export="latex")


def test_no_text_hides_the_labels_in_the_export_too(tmp_path):
    talk = infotalk.read(TALKS, quiet=True).utterances.query("position <= 16")
    options = {"model": "ngram", "draws": 3, "tagger": "none", "no_figures": True, "quiet": True}
    infotalk.analyze(talk, output=tmp_path, export="latex", no_text=True, **options)
    latex = (tmp_path / "claims.tex").read_text("utf-8")
    assert "role 1" in latex and "giver" not in latex and "follower" not in latex
