"""The package as editors, type checkers and `help` see it."""

import ast
import doctest
import inspect
import pickle
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import infotalk
from infotalk import measures
from infotalk.catalogue.commands import keywords_of
from infotalk.catalogue.registry import COMMANDS
from infotalk.catalogue.spelling import in_python

ROOT = Path(__file__).parents[2]
TALKS = ROOT / "examples" / "talks"


def test_the_stub_and_the_reference_are_in_step_with_the_options():
    script = runpy.run_path(str(ROOT / "docs" / "write_api.py"))
    for path, text in ((script["STUB"], script["stub"]()), (script["PAGE"], script["page"]())):
        assert path.read_text("utf-8") == text, "run: python docs/write_api.py"
    functions = [one for one in ast.parse(script["stub"]()).body if isinstance(one, ast.FunctionDef)]
    found = {one.name: {keyword.arg for keyword in one.args.kwonlyargs} for one in functions}
    assert found == {name: set(keywords_of(command)) for name, command in COMMANDS.items()}


@pytest.mark.slow
def test_mypy_rejects_a_users_slips_and_accepts_the_manual(tmp_path):
    slips = [
        'infotalk.score("x", modle="gpt2")',
        'infotalk.score("x", window="wide")',
        'infotalk.score("x", precision="quick")',
        'infotalk.score("x", model=3)',
        "infotalk.score(3)",
        'infotalk.predict("x", outcomes=3)',
        'infotalk.scoer("x")',
        'infotalk.score("x").findings().upper()',
        "infotalk.measures.spectral_overlap(1, 2)",
        "infotalk.measures.spectral_overlop([1], [2])",
    ]
    (tmp_path / "slips.py").write_text("\n".join(["import infotalk", *slips]))
    for number, page in enumerate([ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]):
        blocks = re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
        (tmp_path / f"page{number}.py").write_text("\n".join(blocks), "utf-8")
    for function in documented():
        examples = doctest.DocTestParser().get_examples(inspect.getdoc(function))
        (tmp_path / f"help_{function.__name__}.py").write_text("".join(one.source for one in examples), "utf-8")
    options = ["--ignore-missing-imports", "--check-untyped-defs", "--cache-dir", ROOT / ".mypy_cache" / "users"]
    said = subprocess.run([sys.executable, "-m", "mypy", *options, "."], cwd=tmp_path, capture_output=True, text=True)
    faults = set(re.findall(r"^(\S+:\d+): error", said.stdout, re.MULTILINE))
    assert faults == {f"slips.py:{line}" for line in range(2, len(slips) + 2)}, said.stdout


def documented():
    named = [getattr(module, name) for module in (infotalk, measures) for name in module.__all__]
    return [one for one in named if inspect.isfunction(one)]


@pytest.mark.parametrize(
    "function",
    [pytest.param(one, marks=[pytest.mark.slow] * (one.__name__ in COMMANDS), id=one.__name__) for one in documented()],
)
def test_a_docstrings_example_runs_and_gives_its_tables(function, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    name, results = function.__name__, []
    if name in COMMANDS:
        monkeypatch.setattr(infotalk, name, lambda *a, **k: results.append(function(*a, **k)) or results[-1])
    test = doctest.DocTestParser().get_doctest(inspect.getdoc(function), {}, name, None, 0)
    outcome = doctest.DocTestRunner().run(test)
    assert outcome.attempted and not outcome.failed
    assert name not in COMMANDS or set(COMMANDS[name].tables) <= set(results[0].tables)


@pytest.mark.parametrize(
    ("message", "reworded"),
    [
        ("--min-context is 9; lower --window, or", "min_context= is 9; lower window=, or"),
        ("Name it: --columns text=said.", "Name it: columns={'text': 'said'}."),
        ("use --model ngram, or --allow-seen to go on", "use model='ngram', or allow_seen=True to go on"),
        ("add -o DIR (--draws 0)", "add output=DIR (draws=0)"),
        ("infotalk train CORPUS --kind gru -o DIR", "infotalk.train(CORPUS, kind='gru', output=DIR)"),
        ("--first and --group wrangle here, so --by role fails", "first= and group= wrangle here, so by='role' fails"),
        ("--from needs a/--window/b--seed.csv", "from_= needs a/--window/b--seed.csv"),
    ],
)
def test_flags_become_keywords(message, reworded):
    assert in_python(message) == reworded


def test_an_error_names_the_keyword_in_python_and_the_flag_on_the_command_line(cli):
    with pytest.raises(infotalk.InfotalkError, match=r"^min_context= is 'lots'"):
        infotalk.score(TALKS, min_context="lots")
    with pytest.raises(infotalk.InfotalkError, match=r"no model that infotalk can use"):
        infotalk.analyze(TALKS, gain_model=3)
    with pytest.raises(infotalk.InfotalkError, match=r"Did you mean model"):
        infotalk.score(TALKS, modle="gpt2")
    assert "--min-context is 'lots'" in cli("score", TALKS, "--min-context", "lots")[2]


def test_results_and_functions_pickle(tmp_path):
    for result in (
        infotalk.score(TALKS, model="ngram"),
        infotalk.read(TALKS, output=tmp_path),
        infotalk.load(tmp_path),
    ):
        copy = pickle.loads(pickle.dumps(result))
        assert copy.findings() == result.findings()
        for name in result.tables:
            pd.testing.assert_frame_equal(copy.tables[name], result.tables[name])
    assert pickle.loads(pickle.dumps(infotalk.score)) is infotalk.score


def test_a_figure_with_too_few_values_is_told_from_a_misspelt_one():
    result = infotalk.score(pd.DataFrame({"speaker": ["A", "B"], "text": ["go left", "go on"]}), model="ngram")
    with pytest.raises(infotalk.InfotalkError, match="too few values to draw information_by_length"):
        result.plot("information_by_length")
    with pytest.raises(infotalk.InfotalkError, match="offers information_by_length"):
        result.plot("length")


@pytest.mark.slow
def test_importing_and_running_change_no_setting_of_the_process(tiny_model, tmp_path):
    (tmp_path / "ragged.csv").write_text('speaker,text,note\nA,"go\nleft"\nB,okay,x\n')
    script = f"""
import csv, gc, logging, os, pkgutil, sys, warnings
import matplotlib, numpy, pandas, pyarrow, scipy.stats, sklearn.linear_model, torch, transformers
transformers.AutoModelForCausalLM.from_pretrained({tiny_model()[0]!r})
def settings():
    return [dict(os.environ), csv.field_size_limit(), gc.isenabled(), gc.get_threshold(), numpy.geterr(),
            dict(dict.items(matplotlib.rcParams)) | {{"backend": 0}}, torch.get_num_threads(), torch.is_grad_enabled(),
            torch.get_rng_state().tolist(), transformers.logging.get_verbosity(), logging.root.level]
before = settings()
import infotalk
for module in pkgutil.walk_packages(infotalk.__path__, "infotalk."):
    module.name.endswith("__main__") or __import__(module.name)
torch.backends.cpu.get_cpu_capability = lambda: "AVX512"
infotalk.score("ragged.csv", model={tiny_model()[0]!r})
infotalk.score({str(ROOT / "examples/talks")!r}, model="ngram").plot()
assert settings() == before, [pair for pair in zip(before, settings()) if pair[0] != pair[1]]
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
