import inspect
import io
import re
import subprocess
import sys
from pathlib import Path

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
    status, text, _ = cli(name, "--help-all")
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


def test_help_shows_a_dozen_options_and_how_to_see_the_rest(cli):
    status, text, _ = cli("analyze", "--help")
    shown = re.findall(r"^  (?:-o, )?(--[a-z-]+)", text, re.MULTILINE)
    assert status == 0 and len(set(shown) - {"--help"}) == 12 and {"--model", "--by", "--output"} <= set(shown)
    assert "--help-all" in text


@pytest.mark.parametrize("flag", ["--model", "--value", "--seed"])
def test_an_option_that_takes_one_value_refuses_two(cli, source, flag):
    status, _, text = cli("trends", source, flag, "1", flag, "2")
    assert status == 2 and f"{flag} is given as '1' and '2'" in text


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it takes a device that is always full")
@pytest.mark.parametrize("command", ["read", "live"])
def test_a_full_disk_under_stdout_is_one_line_and_status_2(source, tmp_path, command):
    arguments = [str(source)]
    if command == "live":
        infotalk.train(source, output=tmp_path / "model", quiet=True)
        arguments = ["--model", str(tmp_path / "model")]
    with Path("/dev/full").open("w") as full:
        call, line = [sys.executable, "-m", "infotalk", command, *arguments], '{"speaker": "A", "text": "go"}'
        done = subprocess.run(call, input=line, stdout=full, stderr=subprocess.PIPE, text=True)
    [complaint] = [line for line in done.stderr.splitlines() if not line[:1].isdigit()]  # progress opens with a time
    assert done.returncode == 2 and complaint.startswith("infotalk: standard output: ")
