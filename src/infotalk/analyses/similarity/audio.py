"""From `--audio` to the `syllables`, `channels` and `contours` tables."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.analyze.spec import AnalyzeOptions
from infotalk.analyses.similarity.spec import AudioOptions
from infotalk.analyses.similarity.syllables import SYMBOLS, symbol_codes
from infotalk.analyses.similarity.voices import analyse_chunk, join_tables
from infotalk.catalogue.declarations import Volunteered
from infotalk.corpus.arrays import firsts_of
from infotalk.corpus.audio.recordings import Recording, match_recordings
from infotalk.corpus.audio.sound import SUFFIXES, count_channels
from infotalk.corpus.audio.speech import speech_spans
from infotalk.corpus.file_names import on_disk
from infotalk.corpus.files import hash_input
from infotalk.engine.chunks import map_chunks
from infotalk.engine.run import Run
from infotalk.errors import NotApplicableError, Note, OptionError, import_extra
from infotalk.options.read import ReadOptions
from infotalk.store.tables import SPEAKER

_LOWEST_HZ, _HIGHEST_HZ = 40, 2000  # No speaking voice lies outside these.


def has_its_recordings(run: Run) -> bool:
    """A corpus that was made from recordings needs no `--audio`, as long as they are where they were."""
    if not run.is_from_sound or run.peek(AnalyzeOptions).no_audio:
        return False
    return any(on_disk(file).is_file() for file in run.utterances["audio_file"].dropna().astype("str").unique())


def recordings_beside(run: Run) -> Volunteered | None:
    """`analyze` takes up the sound files that lie in the transcripts' folders."""
    options = run.peek(AudioOptions)
    if options.audio or run.peek(AnalyzeOptions).no_audio or run.is_from_sound:
        return None
    folders = [Path(source).expanduser() for source in run.sources if isinstance(source, str | Path)]
    with_sound = [folder for folder in folders if any(path.suffix.lower() in SUFFIXES for path in folder.rglob("*"))]
    if not with_sound:
        return None
    excuse = "the recordings beside the transcripts could not be used"
    return Volunteered(replace(options, audio=tuple(map(str, with_sound))), excuse)


def _channel(value: str) -> int:
    number = {"left": "1", "right": "2"}.get(value, value)
    if not re.fullmatch(r"[1-9][0-9]{0,3}", number):
        raise OptionError(f"--channels has {value!r}; a channel is left, right or a number from 1")
    return int(number) - 1


def _hertz(value: str) -> tuple[float, float]:
    low, high = map(float, value.split("-")) if re.fullmatch(r"[0-9]+-[0-9]+", value) else (0, 0)
    if not _LOWEST_HZ <= low < high <= _HIGHEST_HZ:
        raise OptionError(f"--pitch-range has {value!r}; it takes LOW-HIGH in Hz, within {_LOWEST_HZ}-{_HIGHEST_HZ}")
    return low, high


def _per_speaker(
    flag: str, given: Sequence[tuple[str, str]], *, parse: Callable[[str], Any], people: pd.DataFrame
) -> dict[str, dict[str, Any]]:
    """An option's values by dialogue and speaker. The most particular key wins: `d1:A`, `d1:all`, `A`, `all`."""
    values = {key: parse(value) for key, value in given}
    known = set()
    by_dialogue: dict[str, dict[str, Any]] = {name: {} for name in people["dialogue"].unique()}
    for person in people.to_dict("records") if values else []:
        names = [*(str(person[column]) for column in ("speaker", "participant", "role") if column in person), "all"]
        keys = [f"{person['dialogue']}:{name}" for name in names] + names
        known.update(keys)
        if matching := [key for key in keys if key in values]:
            by_dialogue[person["dialogue"]][person["speaker"]] = values[matching[0]]
    for key in values.keys() - known:
        dialogue, speaker = people[["dialogue", "speaker"]].iloc[0]
        raise OptionError(
            f"{flag} names {key!r}, which is no speaker, participant or role of a recorded dialogue. "
            f"It takes names such as {speaker} or {dialogue}:{speaker}"
        )
    return by_dialogue


def _excerpts(given: Sequence[tuple[str, str]], dialogues: Mapping[str, Any]) -> dict[str, float]:
    for dialogue, seconds in given:
        if dialogue not in dialogues or not re.fullmatch(r"[0-9]{1,6}(\.[0-9]*)?", seconds):
            raise OptionError(
                f"--excerpt is {dialogue}={seconds}; it takes a recorded dialogue and a time in seconds, "
                f"such as {next(iter(dialogues))}=35"
            )
    return {dialogue: float(seconds) for dialogue, seconds in given}


def _as_heard(utterances: pd.DataFrame) -> tuple[dict[str, list[Recording]], dict[str, dict[str, int]]]:
    """For a corpus that was made from recordings, each dialogue's files, and each speaker's track among them."""
    people = utterances.reindex(columns=["dialogue", "speaker", "audio_file", "audio_channel"])
    people = people.dropna(subset="audio_file").drop_duplicates(["dialogue", "speaker"])
    recordings, tracks = {}, {}
    for dialogue, own in people.groupby("dialogue", sort=False):
        paths = {file: on_disk(file) for file in sorted(own["audio_file"].unique())}
        if all(path.is_file() for path in paths.values()):
            recordings[dialogue] = [Recording(path) for path in paths.values()]
            firsts = dict(zip(paths, firsts_of(np.array(list(map(count_channels, paths.values())))), strict=True))
            tracks[dialogue] = {
                row.speaker: int(firsts[row.audio_file] + row.audio_channel - 1) for row in own.dropna().itertuples()
            }
    if not recordings:
        raise NotApplicableError("the recordings are no longer where they were. Say where they are: --audio FOLDER")
    return recordings, tracks


def _jobs(run: Run) -> dict[str, dict[str, Any]]:
    """For each recorded dialogue, all that its result depends on but the transcript's times."""
    options = run.options(AudioOptions)
    people = run.utterances.filter(["dialogue", "speaker", "participant", "role"]).drop_duplicates(SPEAKER)
    speakers = people.groupby("dialogue", sort=False)["speaker"].agg(list).to_dict()
    heard: dict[str, dict[str, int]] = {}
    if options.audio:
        recordings, notes = match_recordings(options.audio, speakers)
        run.note(notes)
    else:
        recordings, heard = _as_heard(run.utterances)
    why = "no file of --audio has its name" if options.audio else "its files are not where they were: --audio FOLDER"
    run.note(Note("recording", name, why) for name in speakers if name not in recordings)
    people = people[people["dialogue"].isin(list(recordings))]
    channels = _per_speaker("--channels", options.channels, parse=_channel, people=people)
    ranges = _per_speaker("--pitch-range", options.pitch_range, parse=_hertz, people=people)
    excerpts = _excerpts(options.excerpt, recordings)
    tables = [name for name, files in recordings.items() if files[0].is_table]
    if 0 < len(tables) < len(recordings):
        why = "it is a frame table and others are sound; their measures come from different analyses and do not compare"
        run.note(Note("recording", name, why) for name in tables)
    praat = None
    if len(tables) < len(recordings):
        import_extra("soundfile", "audio")
        praat = import_extra("parselmouth", "audio").PRAAT_VERSION
    return {
        name: {
            "files": [(str(file.path.absolute()), file.speaker, hash_input(file.path, run.inputs)) for file in files],
            "channels": heard.get(name, {}) | channels[name],
            "pitch_range": ranges[name],
            "excerpt": excerpts.get(name),
            "praat": praat,
        }
        for name, files in recordings.items()
    }


def add_syllables(run: Run) -> tuple[pd.DataFrame, str | None]:
    """Analyse the run's recordings, and return their syllables and the version of Praat that found them."""
    if not {"start", "end"} <= set(run.utterances) or run.utterances[["start", "end"]].dropna().empty:
        raise NotApplicableError(
            "--audio needs to know when each utterance starts and ends, and the transcripts do not say. "
            "Time them first: infotalk sync TRANSCRIPTS --audio PATH -o timed. "
            "If a table has the times, name its columns: --columns start=COLUMN,end=COLUMN"
        )
    jobs = _jobs(run)
    recorded = run.utterances[run.utterances["dialogue"].isin(list(jobs))]
    spans = speech_spans(recorded, run.tables.pieces("words") if "words" in run.tables else [])
    # The job, with its files' hashes, is part of the chunk, so that a changed file redoes its own dialogue only.
    chunks = [
        rows.assign(job=pd.Categorical([json.dumps(jobs[name])] * len(rows)))
        for name, rows in spans.groupby("dialogue", sort=False)
    ]
    timed = spans[["dialogue", "position"]].drop_duplicates().groupby("dialogue").size()
    untimed = recorded.groupby("dialogue").size().sub(timed, fill_value=0)
    why = "utterances without times are not measured"
    run.note(Note("recording", name, why) for name in untimed.index[untimed > 0])
    skip_bad = run.options(ReadOptions).skip_bad
    tables = join_tables(map_chunks(run, "recordings", partial(analyse_chunk, skip_bad), chunks, settings=skip_bad))
    run.note(Note(*row) for row in tables["notes"].itertuples(index=False))
    units, contours = tables["syllables"], tables["contours"]
    run.put("syllables", units.assign(symbol=pd.array(SYMBOLS[symbol_codes(units)], "str")))
    options = run.options(AudioOptions)
    if not options.audio and not options.channels:  # It was the corpus that gave the channels, and not the user.
        tables["channels"] = tables["channels"].replace({"chosen_by": {"given": "speech"}})
    run.put("channels", tables["channels"])
    # The figure shows the table's first dialogue.
    asked = contours["dialogue"].isin([name for name, job in jobs.items() if job["excerpt"] is not None])
    run.put("contours", pd.concat([contours[asked], contours[~asked]], ignore_index=True))
    return units, next(iter(jobs.values()))["praat"]
