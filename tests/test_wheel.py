"""The package as a user gets it: built, installed elsewhere, and run from there."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_built_wheel_has_every_file_and_writes_a_report(tmp_path):
    python("-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path, cwd=ROOT)
    site = tmp_path / "site"
    python("-m", "pip", "install", "--no-deps", "--no-index", "--no-compile", "--target", site, *tmp_path.glob("*.whl"))

    def files(folder):
        found = (path for path in (folder / "infotalk").rglob("*") if path.is_file())
        return {path.relative_to(folder) for path in found if "__pycache__" not in path.parts}

    assert files(site) == files(ROOT / "src")
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site), "PYTHONUTF8": "1"}}
    assert Path(python("-c", "import infotalk; print(infotalk.__file__)", **outside).strip()).is_relative_to(site)
    options = ["--model", "ngram", "--tagger", "none", "--no-figures", "-o", "results"]
    python("-m", "infotalk", "analyze", ROOT / "examples" / "talks", *options, **outside)
    assert "awning" in (tmp_path / "results" / "report.html").read_text("utf-8")
