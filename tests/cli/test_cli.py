import inspect
import io
import subprocess
import sys

import pandas as pd
import pytest
from tiny import talk

import infotalk
from infotalk.catalogue.registry import COMMANDS
from infotalk.errors import OptionError
from infotalk.options.read import ReadOptions


@pytest.fixture
def source(tmp_path):
    talk().to_csv(tmp_path / "talk.csv", index=False)
    return tmp_path / "talk.csv"


def loaded_by(code):
    script = f"import sys, contextlib, infotalk.cli\nwith contextlib.suppress(SystemExit): {code}\nprint(*sys.modules)"
    return set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    )


def test_help_loads_nothing_heavy():
    loaded = loaded_by("infotalk.cli.main(['--help'])")
    assert "typer" in loaded
    assert not loaded & {"torch", "statsmodels", "pandas", "numpy"}


@pytest.mark.parametrize("name", sorted(set(COMMANDS) - {"couple"}))  # functions come only from Python
def test_a_command_and_its_function_have_the_same_options(cli, name):
    status, text, _ = cli(name, "--help")
    keywords = [one for one in list(inspect.signature(getattr(infotalk, name)).parameters)[1:] if one != "couple"]
    assert status == 0
    assert not [keyword for keyword in keywords if "--" + keyword.strip("_").replace("_", "-") not in text]


def test_a_pipe_gets_csv_and_the_summary_goes_to_stderr(cli, source):
    status, table, summary = cli("score", source, "--model", "ngram")
    assert status == 0
    assert pd.read_csv(io.StringIO(table))["h_alone"].gt(0).sum() == 28
    assert "28 utterances" in summary


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, [], "talk.csv"),
        ("who,t0,notes\nA,1,x\n", [], "--columns text="),
        ("speaker,text\n", [], "talk.csv"),
        ("speaker,text\nA,hello\n", ["--model", "./no/such/model"], "was not found"),
        ("speaker,text\nA,hello\n", ["--join", "comma"], "--join is 'comma'; it takes one of newline, space"),
        ("speaker,text\nA,hello\n", ["--context", "-1"], "all or none or a whole number"),
    ],
)
def test_a_users_error_is_one_message_and_status_2(cli, tmp_path, content, options, message):
    if content:
        (tmp_path / "talk.csv").write_text(content)
    status, table, text = cli("score", tmp_path / "talk.csv", *options)
    assert (status, table) == (2, "")
    assert message in text
    assert len(text.splitlines()) == 1


def test_options_take_typed_text_and_python_values_alike():
    typed = ReadOptions(exclude=["speaker=INV,EXP", "act=x"], tiers="a, b")
    assert typed == ReadOptions(exclude={"speaker": ["INV", "EXP"], "act": "x"}, tiers=["a", "b"])
    with pytest.raises(OptionError, match="no option 'modle'"):
        infotalk.score(talk(), modle="gpt2")
