"""Fixtures that tests of every layer use."""

import os
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from infotalk.cli import main

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder of real corpora and reference values, which is no part of the project."""
    folder = Path(os.environ.get("INFOTALK_SHARED", Path(__file__).parents[2] / "shared"))
    if not folder.is_dir():
        reason = f"no real data at {folder}; INFOTALK_SHARED names its folder"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    return folder


@pytest.fixture
def cli(capfd):
    """Run the command line in this process: returns its exit status, stdout and stderr."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return stopped.value.code, *capfd.readouterr()

    return run


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """Make a small random model of a family, once: returns its folder, the model and its tokenizer."""
    from tiny import make_model

    @cache
    def make(family="gpt2"):
        folder = tmp_path_factory.mktemp(family)
        return str(folder), *make_model(folder, family)

    return make


@pytest.fixture(autouse=True)
def no_fault_is_passed_over(caplog):
    """A user keeps their tables when a sentence or a figure fails. A test fails."""
    yield
    faults = [record.getMessage() for record in caplog.get_records("call") if record.name == "infotalk"]
    assert not faults
