"""Results appear whole or not at all, and cost nothing that was there before."""

import errno
import json
from pathlib import Path

import pytest
from tiny import talk

import infotalk
from infotalk.engine import writing
from infotalk.errors import InputError, OutputError
from infotalk.store import publishing as folder


def contents(output):
    return {path.name: path.read_bytes() for path in output.iterdir() if path.is_file()}


@pytest.fixture
def output(tmp_path):
    infotalk.read(talk(), output=tmp_path / "out")
    return tmp_path / "out"


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_fault_while_writing_leaves_the_earlier_result(output, monkeypatch, fault):
    before, write = contents(output), writing.write_table

    def failing(pieces, path):
        types = write(pieces, path)
        if path.stem == "speakers":
            raise fault
        return types

    monkeypatch.setattr(writing, "write_table", failing)
    with pytest.raises(OutputError if isinstance(fault, OSError) else KeyboardInterrupt):
        infotalk.read(talk(seed=1), output=output)
    assert contents(output) == before
    assert not list(output.rglob("staging"))


def test_a_run_killed_while_moving_files_in_still_opens_whole(output, monkeypatch):
    replace = Path.replace

    def dying(source, target):
        if source.name == "utterances.csv":
            raise KeyboardInterrupt
        return replace(source, target)

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(Path, "replace", dying)
        infotalk.read(talk(5), output=output)
    result = infotalk.load(output)
    assert len(result.dialogues) == result.utterances["dialogue"].nunique() == 5


def test_a_second_run_into_a_folder_in_use_is_refused(output):
    with folder.claim(output), pytest.raises(OutputError, match="another infotalk run"):
        infotalk.read(talk(), output=output)


def test_a_users_own_file_is_never_overwritten(tmp_path):
    (tmp_path / "notes.csv").write_text("mine")
    with pytest.raises(OutputError, match="not a result of infotalk's"):
        infotalk.read(talk(), output=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.csv"]


@pytest.mark.parametrize("source", [".", "utterances.csv"])
def test_an_input_is_never_overwritten(output, source):
    before = contents(output)
    with pytest.raises(OutputError, match="input"):
        infotalk.read(output / source, output=output)
    assert contents(output) == before


def test_a_table_that_the_user_edited_is_not_overwritten(output):
    (output / "utterances.csv").write_text("hours of coding")
    with pytest.raises(OutputError, match="changed since"):
        infotalk.read(talk(), output=output)
    with pytest.raises(InputError, match="changed since"):
        infotalk.load(output).tables["utterances"]
    assert (output / "utterances.csv").read_text() == "hours of coding"


def test_a_folder_has_each_table_once(output):
    infotalk.read(talk(), output=output, format="parquet")
    assert not list(output.glob("*.csv"))
    infotalk.score(talk(), model="ngram", output=output, no_figures=True)
    assert not list(output.glob("*.parquet"))


def test_a_failed_first_run_leaves_no_folder(tmp_path):
    with pytest.raises(InputError):
        infotalk.read(tmp_path / "missing.csv", output=tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_a_folder_from_a_later_release_is_refused(output):
    record = json.loads((output / "run.json").read_text())
    (output / "run.json").write_text(json.dumps({**record, "format_version": 99}))
    with pytest.raises(InputError, match="Upgrade"):
        infotalk.load(output)


@pytest.mark.parametrize("name", ["dialogues.csv", "utterances.csv", "words.csv", "run.json"])
def test_a_file_that_cannot_be_replaced_leaves_the_earlier_result_whole(output, monkeypatch, name):
    before, replace = contents(output), Path.replace

    def locked(source, target):
        if target == output / name:
            raise PermissionError(errno.EACCES, "Permission denied", str(source), None, str(target))
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(OutputError, match=f"{output / name}.*intact"):
        infotalk.read(talk(5), output=output)
    assert contents(output) == before and len(infotalk.load(output).dialogues) == len(talk()["dialogue"].unique())


def test_a_read_only_file_is_refused_before_a_model_is_looked_for(output):
    (output / "words.csv").chmod(0o444)
    with pytest.raises(OutputError, match=r"words\.csv is read-only"):
        infotalk.score(talk(), model="no/such-model", output=output)
