"""Which dialogue each file's rows belong to."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from infotalk.corpus.arrays import first_cells
from infotalk.corpus.file_names import legible
from infotalk.corpus.files import Log
from infotalk.corpus.readers.columns import quoted
from infotalk.corpus.transcript import UNKNOWN, Transcript
from infotalk.errors import InputError, Note, OptionError

_MEDIA = re.compile(r"\.(wav|mp3|mp4|m4a|flac|ogg|transcript)(\.words)?$", re.IGNORECASE)
_RESERVED = ("text", "raw_text", "start", "end", "position", "sort_time", "is_cue")


@dataclass
class Part:
    """A transcript, its format, and the file (or the stand-in for one) that it came from."""

    path: Path
    format: str
    transcript: Transcript
    by_pattern: bool = False
    by_file_name: bool = False

    @property
    def rows(self) -> pd.DataFrame:
        return self.transcript.utterances

    @cached_property
    def stem(self) -> str:
        return _stem(self.path)


def _stem(path: Path) -> str:
    return _MEDIA.sub("", path.stem) or path.stem


def _pattern(text: str) -> re.Pattern[str]:
    pieces = re.split(r"\{(\w+)\}", text.replace("\\", "/"))
    fields = pieces[1::2]
    distinct = len(set(fields)) == len(fields) and all(map(str.isidentifier, fields))
    if not fields or not distinct or set(fields) & set(_RESERVED):
        raise OptionError(f"--name-pattern is {text!r}; it takes distinct fields, as in '{{dialogue}}_{{speaker}}'")
    pieces[::2] = [re.escape(piece).replace(r"\*", "[^/]*") for piece in pieces[::2]]
    # Where a name can be cut in several ways, the dialogue gets the most.
    pieces[1::2] = [f"(?P<{name}>[^/]+{'' if name == 'dialogue' else '?'})" for name in fields]
    return re.compile(f"(?:^|/){''.join(pieces)}$")


def fields_of_names(paths: list[Path], text: str | None, log: Log) -> list[dict[str, str]]:
    """What `--name-pattern` finds in each path; nothing in one that does not fit."""
    if not text:
        return [{} for _ in paths]
    pattern, found = _pattern(text), []
    for path in paths:
        whole = Path(legible(path.absolute()))
        match = pattern.search((whole.parent / _stem(whole)).as_posix()) or pattern.search(whole.as_posix())
        if not match:
            log.notes.append(Note("--name-pattern", str(path), "the name does not fit, so it is read as usual"))
        found.append(match.groupdict() if match else {})
    if not any(found):
        raise OptionError(f"--name-pattern {text!r} fits no file's name, such as {paths[0].name}")
    return found


def _apply_pattern(parts: list[Part], text: str, log: Log) -> None:
    for part, fields in zip(parts, fields_of_names([part.path for part in parts], text, log), strict=True):
        if "speaker" in fields and len(speakers := part.rows["speaker"].unique()) > 1:
            raise InputError(
                f"{part.path}: --name-pattern makes it one speaker's, but it has {quoted(speakers)}"
                ". Choose that speaker's tier with --tiers, or leave {speaker} out"
            )
        part.transcript.utterances = part.rows.assign(**fields)
        part.by_pattern = bool(fields)


def _is_one_voice(rows: pd.DataFrame) -> bool:
    return (
        "start" in rows
        and len(set(first_cells(rows["speaker"])) - {None}) < 2
        and rows["start"].notna().any()
        and rows["speaker"].nunique() == 1
    )


def _take_turns(group: list[Part], labels: list[str]) -> bool:
    """Whether files' speech fits together as one talk. Recordings of their own would nearly always collide."""
    times = pd.concat([part.rows.reindex(columns=["start", "end"]) for part in group], keys=range(len(group)))
    times = times.dropna().sort_values("start", kind="stable")
    overlap = (np.minimum(times["end"], times["end"].cummax().shift()) - times["start"]).clip(lower=0).sum()
    speech = (times["end"] - times["start"]).groupby(level=0).sum()
    changes = np.count_nonzero(np.diff(times.index.get_level_values(0)))
    enough = changes >= (6 if all(map(str.isdigit, labels)) else 1)  # numbers more often count recordings
    return bool(enough and overlap < 0.4 * (speech.sum() - speech.max()))


def _require_pairing(parts: list[Part]) -> None:
    groups = defaultdict(list)
    for part in parts:
        name = re.fullmatch(r"(.+)([-_. ])([^-_. ]+)", part.stem)
        if name and part.by_file_name and not part.by_pattern and _is_one_voice(part.rows):
            groups[part.path.parent, part.format, name[1], name[2]].append((part, name[3]))
    for (*_, separator), group in groups.items():
        if len(group) > 1 and _take_turns([part for part, _ in group], [label for _, label in group]):
            raise InputError(
                f"{group[0][0].path} and {group[1][0].path.name} look like the speakers of one dialogue, a file each. "
                f"Pair them: --name-pattern '{{dialogue}}{separator}{{speaker}}'. "
                "If each is a dialogue of its own: --name-pattern '{dialogue}'"
            )


def _are_channels(rows: list[pd.DataFrame]) -> bool:
    return all(map(_is_one_voice, rows)) and len({channel["speaker"].iloc[0] for channel in rows}) == len(rows)


def _together(name: str, parts: list[Part], rows: dict[int, pd.DataFrame], same: list[int]) -> list[list[int]]:
    """Which of the files that give one dialogue name are one dialogue."""
    if all(parts[at].by_pattern for at in same) and _are_channels([rows[at] for at in same]):
        return [same]
    near = defaultdict(list)
    for at in same:
        near[parts[at].path.parent, parts[at].format].append(at)
    groups = []
    for group in near.values():
        if all(parts[at].by_pattern for at in group) or _are_channels([rows[at] for at in group]):
            groups.append(group)
        else:
            groups += [[at] for at in group]
    for group in (group for group in groups if len(group) > 1 and not _are_channels([rows[at] for at in group])):
        if all(rows[at]["speaker"].nunique() == 1 for at in group):
            timed = all(_is_one_voice(rows[at]) for at in group)
            fault = (
                "two have the same one. Give --name-pattern a {speaker} that tells them apart"
                if timed
                else "they have no times to order them by"
            )
            raise InputError(
                f'{parts[group[0]].path}: "{name}" is in {len(group)} files of one speaker each, but {fault}'
            )
    return groups


def _distinct_names(name: str, parts: list[Part]) -> list[str]:
    """Names that tell dialogues apart, by as little of their files' paths as it takes."""
    paths = [Path(legible(part.path.absolute())) for part in parts]
    named = [part.by_file_name or part.by_pattern for part in parts]
    short = [(path.parent if own else path.with_suffix("")) / name for path, own in zip(paths, named, strict=True)]
    full = [path if part.by_file_name else path / name for path, part in zip(paths, parts, strict=True)]
    for places in (short, full):
        for depth in range(1, max(len(place.parts) for place in places)):
            names = ["/".join(place.parts[1:][-depth:]) for place in places]
            if len(set(names)) == len(names):
                return names
    return [f"{name}/{number}" for number in range(1, len(parts) + 1)]


def _settle_shared_names(parts: list[Part], log: Log) -> None:
    """Files that give the same dialogue name are joined if they make up one dialogue, and renamed if they do not."""
    files = defaultdict(list)
    for at, part in enumerate(parts):
        for name in [part.stem] if part.by_file_name else part.rows["dialogue"].unique():
            files[name].append(at)
    shared = {name: same for name, same in files.items() if len(same) > 1}
    for at in {at for same in shared.values() for at in same if parts[at].by_file_name}:
        parts[at].rows["dialogue"], parts[at].transcript.dialogue = parts[at].stem, None
    places = {at: parts[at].rows.groupby("dialogue").indices for same in shared.values() for at in same}
    renamed: dict[int, dict[str, str]] = defaultdict(dict)
    for name, same in shared.items():
        rows = {at: parts[at].rows.iloc[places[at][name]] for at in same}
        groups = _together(name, parts, rows, same)
        for group in (group for group in groups if len(group) > 1):
            interleave = _are_channels([rows[at] for at in group])
            for number, at in enumerate(group):
                if interleave:
                    parts[at].transcript.utterances = parts[at].rows.drop(columns="position", errors="ignore")
                else:
                    parts[at].rows["sort_file"] = number
        if len(groups) > 1:
            names = _distinct_names(name, [parts[group[0]] for group in groups])
            log.notes.append(Note("dialogue names", quoted(names), "several files gave one name; they are kept apart"))
            for group, new in zip(groups, names, strict=True):
                for at in group:
                    renamed[at][name] = new
    for at, new_names in renamed.items():
        old = parts[at].rows["dialogue"]
        parts[at].rows["dialogue"] = old.map(new_names).fillna(old).astype("str")


def name_dialogues(parts: list[Part], pattern: str | None, log: Log) -> None:
    """Give every part's rows their `dialogue` and `speaker`."""
    for part in (part for part in parts if "speaker" not in part.rows):
        part.rows["speaker"] = UNKNOWN
    if pattern:
        _apply_pattern(parts, pattern, log)
    for part in (part for part in parts if "dialogue" not in part.rows):
        part.transcript.dialogue, part.by_file_name = part.stem, True
    if len(parts) > 1:
        _require_pairing(parts)
        _settle_shared_names(parts, log)
