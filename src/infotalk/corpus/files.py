"""The files in what a user names: a file, a folder or a zip."""

import hashlib
import io
import json
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from lzma import LZMAError
from pathlib import Path
from typing import Any, TypeVar, cast

import chardet

from infotalk.corpus import limits
from infotalk.corpus.file_names import legible
from infotalk.errors import InputError, Note, OptionError
from infotalk.store.opening import RECORD, file_hash, listed_files, own_files

# Left to choose among all that it knows, the detector takes short French or Spanish for a rare code page.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp932 cp949 gb18030"
_PRIOR = {"cp1252": 3}  # a few accents fit several code pages about as well, and this one is by far the commonest
_BULLETS = bytes.maketrans(b"\x15", b" ")  # CHAT's, for which the detector would call a file binary
_TELLING = re.compile(rb"[^\x01-\x7f]")
_TWICE_ENCODED = re.compile("Ã[\xa1-\xbc]|â[€Œ‰]")
_SAMPLE_BYTES = 100_000
_HIDDEN = (".", "~$", "__MACOSX")
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, LZMAError, EOFError, OSError, RuntimeError, ValueError)
Answer = TypeVar("Answer", bound=Hashable)
Settle = Callable[[Hashable, Any], Any]  # `Log.settle` for one file: from a question and its answer to the study's


def _with_line_feeds(text: str) -> str:
    text = text.removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


@dataclass
class Log:
    """What reading has to report: its notes, and each file read with its SHA-256."""

    notes: list[Note] = field(default_factory=list)
    inputs: dict[str, str] = field(default_factory=dict)
    columns_found: set[str] = field(default_factory=set)  # those of `--columns` that some table had
    companions: set[Path] = field(default_factory=set)  # read as part of another file, so not skipped
    answers: dict[str, dict[Hashable, Hashable]] = field(default_factory=dict)  # each file's own guesses
    agreed: dict[Hashable, Hashable] = field(default_factory=dict)  # what most files guessed
    codes: tuple[str, ...] = ()  # the columns or tiers that `--codes` names, which readers keep and never take for text

    def settle(self, where: str, question: Hashable, answer: Answer | None) -> Answer | None:
        """Enter a file's guess, which is None if it cannot tell. Returns the study's answer, once there is one.

        Like files ask the same `question`: for a table, it includes the header.
        """
        self.answers.setdefault(where, {})[question] = answer
        return cast("Answer | None", self.agreed.get(question, answer))


@dataclass(frozen=True)
class File:
    """A file on disk or in a zip. It is `named` if the user gave it itself, not its folder."""

    path: Path
    load: Callable[[Path], bytes]
    log: Log
    encoding: str | None = None
    named: bool = True
    exists: Callable[[Path], bool] = os.path.isfile
    parsed: dict[str, Any] = field(default_factory=dict, init=False, compare=False)  # kept from one reader to the next

    def __str__(self) -> str:
        return legible(self.path)

    @cached_property
    def suffix(self) -> str:
        """Its kind. A pipe has no suffix, and is taken for text."""
        return self.path.suffix.lower() or (".txt" if self.named else "")

    @cached_property
    def data(self) -> bytes:
        return self.load(self.path)

    @cached_property
    def _encoding(self) -> str:
        if self.encoding:
            return self.encoding
        if self.data.isascii() and b"\0" not in self.data:
            return "ascii"
        # What tells encodings apart may come late in a file, so the sample starts a little before it.
        first = _TELLING.search(self.data)
        at = max(0, first.start() - 1000) if first else 0
        guesses = chardet.detect_all(
            self.data[at : at + 2 * _SAMPLE_BYTES].translate(_BULLETS),
            ignore_threshold=True,
            max_bytes=_SAMPLE_BYTES,
            compat_names=False,
            include_encodings=_ENCODINGS.split(),
        )
        name = max(guesses, key=lambda guess: guess["confidence"] * _PRIOR.get(guess["encoding"] or "", 1))["encoding"]
        if name is None:
            raise InputError(f"{self}: not text in any usual encoding. Save it as UTF-8, or give --encoding")
        if not name.startswith(("utf", "ascii")):
            self.note("encoding", f"not Unicode, so read as {name}. If letters look wrong, give --encoding")
        elif _TWICE_ENCODED.search(self.data[:_SAMPLE_BYTES].decode(name, "ignore")):
            self.note("encoding", "letters such as Ã© or â€™ show that an earlier program garbled it; read as it is")
        return name

    @cached_property
    def text(self) -> str:
        """The file as text, each line ended by a line feed."""
        try:
            text = self.data.decode(self._encoding)
        except UnicodeError as error:
            raise InputError(
                f"{self}: not all {self._encoding} ({error}). Save it as UTF-8, or give --encoding"
            ) from None
        except LookupError:
            raise OptionError(f"--encoding is {self.encoding!r}; it takes a name such as utf-8 or cp1251") from None
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise InputError(f"{self}, line {line}: a NUL character, which text lacks. Remove it, or give --encoding")
        return _with_line_feeds(text)

    @cached_property
    def utf8(self) -> bytes:
        """The same text as bytes, for a parser that checks them itself. Its lines may end in any way."""
        is_ready = self._encoding in ("ascii", "utf-8") and b"\0" not in self.data
        return self.data if is_ready else self.text.encode(errors="replace")

    @cached_property
    def head(self) -> str:
        """The start of the text, without decoding the rest."""
        return _with_line_feeds(self.utf8[:_SAMPLE_BYTES].decode(errors="ignore"))

    def beside(self, relative: str) -> "File | None":
        """A file that belongs with this one, by its path from this one's folder; None if it is not there."""
        other = replace(self, path=Path(os.path.normpath(self.path.parent / relative)))
        if not self.exists(other.path):
            return None
        self.log.companions.add(other.path)
        return other

    def note(self, what: str, why: str) -> None:
        self.log.notes.append(Note(what, str(self), why))


def _check_size(path: Path, size: int) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(f"{path}: {size:,} bytes, and the limit for a file is {limits.FILE_BYTES:,}. Split it")


def _from_disk(log: Log, path: Path) -> bytes:
    try:
        _check_size(path, path.stat().st_size)
        with path.open("rb") as file:
            # A pipe or a device has no size to check beforehand.
            data = file.read() if path.is_file() else file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path") from None
    _check_size(path, len(data))
    log.inputs[str(path)] = hashlib.sha256(data).hexdigest()
    return data


def hash_input(path: Path, inputs: dict[str, str]) -> str:
    """Enter a file that is too large to load, such as a recording, among the inputs. Returns its SHA-256."""
    try:
        inputs[str(path)] = file_hash(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    return inputs[str(path)]


def user_path(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib raises for a name that merely starts with ~)


def disk_file(path: str | os.PathLike[str], log: Log, encoding: str | None = None) -> File:
    return File(user_path(path), partial(_from_disk, log), log, encoding)


@contextmanager
def _unzipping(path: Path) -> Iterator[None]:
    try:
        yield
    except _ZIP_FAULTS as error:
        raise InputError(f"{path}: damaged, encrypted or not what its name says ({error}). Save it again") from None


def open_zip(file: File) -> zipfile.ZipFile:
    """A zip, which an xlsx or docx file is too, once it is known not to expand past the limits."""
    with _unzipping(file.path):
        archive = zipfile.ZipFile(io.BytesIO(file.data))
    size = sum(member.file_size for member in archive.infolist())
    if size > min(limits.EXPANDED_BYTES, max(limits.SMALL_BYTES, limits.EXPANSION * len(file.data))):
        raise InputError(
            f"{file}: expands to {size:,} bytes. The limit is {limits.EXPANSION} times a zip's size, "
            f"and {limits.EXPANDED_BYTES:,} in all. If that is right, unpack it yourself"
        )
    return archive


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path) -> bytes:
    _check_size(path, member.file_size)
    with _unzipping(path), archive.open(member) as opened:
        return opened.read(member.file_size)  # never more than it declares


def _natural(path: Path) -> list[list[str]]:
    """Sorts `talk2` before `talk10`, the same on every system."""
    return [[re.sub(r"\d+", lambda run: run[0].zfill(20), part), part] for part in path.parts]


def _in_zip(file: File) -> Iterator[File]:
    archive = open_zip(file)
    members = {}
    for member in archive.infolist():
        parts = [part for part in re.split(r"[\\/]", member.filename) if part not in ("", ".", "..")]
        if parts and not member.is_dir() and not any(part.startswith(_HIDDEN) for part in parts):
            members[Path(os.path.normpath(file.path), *parts)] = member

    def load(path: Path) -> bytes:
        return read_member(archive, members[path], path)

    for record in [path for path in members if path.name == RECORD]:
        if record in members and b'"package": "infotalk"' in load(record)[:100]:
            ours = {record, *(record.parent / name for name in listed_files(json.loads(load(record))))}
            members = {path: member for path, member in members.items() if path not in ours}
            replace(file, path=record.parent).note("skipped", "the results in it; unpack them to use them")

    return (
        replace(file, path=path, load=load, named=False, exists=members.__contains__)
        for path in sorted(members, key=_natural)
    )


def _in_folder(folder: File, seen: set[Path], results: set[Path], depth: int = 0) -> Iterator[File]:
    if depth > limits.NESTING:
        raise InputError(f"{folder}: more than {limits.NESTING} folders deep. Give the inner folder")
    try:
        paths = sorted(folder.path.iterdir(), key=lambda path: _natural(Path(path.name)))
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    if ours := own_files(folder.path):
        folder.note("skipped", "the results in it")
        results = results | ours
    for path in (path for path in paths if not path.name.startswith(_HIDDEN) and path not in results):
        file = replace(folder, path=path, named=False)
        if not path.is_dir():
            yield from [file] if path.is_file() or not path.exists() else []
        elif path.resolve() not in seen:  # a link may lead back up
            seen.add(path.resolve())
            yield from _in_folder(file, seen, results, depth + 1)


def files_in(source: File) -> Iterator[File]:
    """A folder's files at any depth, a zip's members, or the file itself. Hidden files and results are left out."""
    if source.path.is_dir():
        return _in_folder(source, {source.path.resolve()}, set())
    return _in_zip(source) if source.suffix == ".zip" else iter([source])
