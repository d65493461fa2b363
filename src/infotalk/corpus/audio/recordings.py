"""Finding recordings, and matching them to dialogues by name."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from infotalk.corpus.audio import opensmile, sound
from infotalk.corpus.file_names import legible
from infotalk.errors import InputError, Note

_SEPARATOR = re.compile(r"[-_. ]+")
_FORMATS = "The usual sound and video files and openSMILE's CSV tables are read"


class Recording(NamedTuple):
    """A file of a dialogue, and the speaker that its name gives, if any."""

    path: Path
    speaker: str | None = None

    @property
    def is_table(self) -> bool:
        return self.path.suffix.lower() == opensmile.SUFFIX


def _is_recording(path: Path) -> bool:
    suffix = path.suffix.lower()
    return path.is_file() and (
        suffix in sound.SUFFIXES or (suffix == opensmile.SUFFIX and opensmile.is_frame_table(path))
    )


def recordings_in(path: Path) -> list[Path]:
    """The recordings in a folder, or the file itself if it is one."""
    inside = (one for one in path.rglob("*") if not any(part.startswith(".") for part in one.relative_to(path).parts))
    try:
        return sorted(filter(_is_recording, inside if path.is_dir() else [path]))
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from error


def _files(source: str) -> list[Path]:
    path = Path(source).expanduser()
    if not path.exists():
        raise InputError(f"--audio {source}: no such file or folder")
    found = recordings_in(path)
    if not found:
        raise InputError(
            f"--audio {source}: no recording. {_FORMATS}; convert others, as in: ffmpeg -i IN.ds2 OUT.flac"
        )
    return found


def _composed(name: str) -> str:
    """macOS gives the accents of file names decomposed."""
    return unicodedata.normalize("NFC", legible(name))


def _readings(path: Path) -> Iterator[tuple[str, str, bool]]:
    """Ways to read a path as a dialogue and a rest, likeliest first, and whether the rest comes first."""
    *parents, stem = map(_composed, path.absolute().with_suffix("").parts[1:])
    folders = ["".join(name + "/" for name in parents[depth:]) for depth in range(len(parents) + 1)]
    cuts = [(stem[: cut.start()], stem[cut.end() :]) for cut in _SEPARATOR.finditer(stem)]
    for first, rest in [(stem, ""), (_composed(path.name), ""), *reversed(cuts)]:
        yield from ((folder + first, rest, False) for folder in folders)
    yield from ((last, rest, True) for rest, last in cuts)
    yield from ((folder[:-1], stem, False) for folder in folders[:-1])


def _match(
    path: Path, dialogues: Mapping[str, str], speakers: Mapping[str, Collection[str]], spell: Callable[[str], str]
) -> tuple[str, str] | None:
    """A file's dialogue, and the rest of its name: as the speaker's label where it is one."""
    for name, rest, reverse in _readings(path):
        if dialogue := dialogues.get(spell(name)):
            labels = [one for one in speakers[dialogue] if _composed(one).casefold() == rest.casefold()]
            if labels or not reverse:
                return dialogue, labels[0] if len(labels) == 1 else rest
    return None


def _by_dialogue(paths: Sequence[Path], speakers: Mapping[str, Collection[str]]) -> dict[str, list[tuple[Path, str]]]:
    """Names are compared as they are. What is left over is compared without case, where that leaves no doubt."""
    matched: dict[str, list[tuple[Path, str]]] = defaultdict(list)
    for spell in (str, str.casefold):
        spelled = {name: spell(_composed(name)) for name in speakers}
        counts, used = Counter(spelled.values()), {path for files in matched.values() for path, _ in files}
        dialogues = {key: name for name, key in spelled.items() if counts[key] == 1 and name not in matched}
        for path in paths:
            if path not in used and (match := _match(path, dialogues, speakers, spell=spell)):
                matched[match[0]].append((path, match[1]))
    return matched


def _choose(dialogue: str, files: list[tuple[Path, str]], speakers: Collection[str]) -> list[Recording]:
    """Sound before frame tables; a file for every speaker before one for all."""
    files = [(path, rest) for path, rest in files if not Recording(path).is_table] or files
    named = [(path, rest) for path, rest in files if rest in speakers]
    whole = [(path, rest) for path, rest in files if not rest]
    chosen = named if {rest for _, rest in named} == set(speakers) else whole or files
    first: dict[str, Path] = {}
    for path, rest in chosen:
        if first.setdefault(rest, path) != path:
            raise InputError(f"{first[rest]} and {path} both match dialogue {dialogue}. Give --audio only one of them")
    return [Recording(path, rest if rest in speakers else None) for path, rest in chosen]


def match_recordings(
    sources: Sequence[str], speakers: Mapping[str, Collection[str]]
) -> tuple[dict[str, list[Recording]], list[Note]]:
    """The recordings of each dialogue that has any, given each dialogue's speakers.

    `d1.wav` is dialogue d1; `d1_A.wav`, `A_d1.wav`, `d1/A.wav` and `d1.left.wav` are parts of it that
    were recorded together. Files that are given one by one for a single dialogue may have any name.
    """
    paths = list({path.resolve(): path for source in sources for path in _files(source)}.values())
    matched = _by_dialogue(paths, speakers)
    if not matched and len(speakers) == 1 and all(Path(source).expanduser().is_file() for source in sources):
        matched[next(iter(speakers))] = [(path, path.stem) for path in paths]
    if not matched:
        example = next(iter(speakers))
        raise InputError(
            f"--audio: no recording, such as {paths[0].name}, is named after a dialogue, such as {example}. "
            f"Name them {example}.wav, or {example}_SPEAKER.wav for a file a speaker"
        )
    found = {name: _choose(name, matched[name], speakers[name]) for name in speakers if name in matched}
    used = {one.path for files in found.values() for one in files}
    why = "its name is no dialogue's, or another file of that dialogue was used"
    return found, [Note("recording", str(path), why) for path in paths if path not in used]
