"""Recordings as a corpus: who speaks when in each, and their words if those are asked for."""

import json
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from infotalk.analyses.corpus.spec import TranscribeOptions
from infotalk.corpus.audio.grouping import Take, find_takes
from infotalk.corpus.file_names import legible
from infotalk.corpus.files import File, Log, hash_input
from infotalk.corpus.naming import Part
from infotalk.corpus.sources import RECORDING, refuse_or_note
from infotalk.corpus.transcript import Transcript
from infotalk.engine.chunks import Frames, map_chunks
from infotalk.engine.run import Run
from infotalk.errors import InputError, Note
from infotalk.options.read import ReadOptions


def _as_chunk(take: Take, log: Log) -> pd.DataFrame:
    """All that listening depends on. The files' hashes are in it, so that a changed file is heard again."""
    files = [
        (str(path), str(path.absolute()), named, hash_input(path, log.inputs)) for path, named in take.files.items()
    ]
    turns = None if take.turns is None else take.turns.to_dict("list")
    size = sum(path.stat().st_size for path in take.files)
    return pd.DataFrame({"take": [json.dumps([take.dialogue, files, turns, take.mend, take.is_typed])], "bytes": size})


def _listen(chunk: pd.DataFrame) -> Frames:
    from infotalk.corpus.audio.listening import listen

    dialogue, files, turns, mend, is_typed = json.loads(chunk["take"].iloc[0])
    named = {Path(given if Path(given).exists() else whole): fields for given, whole, fields, _ in files}
    try:
        return listen(Take(dialogue, named, turns and pd.DataFrame(turns), mend=mend, is_typed=is_typed))._asdict()
    except InputError as error:  # so that one message can name every bad file
        return {"fault": pd.DataFrame({"message": [legible(error)]})}


def listen_to(run: Run, takes: Sequence[Take], log: Log) -> list[tuple[Take, Frames]]:
    """Each take that can be read, with the tables of what was `Heard` in it."""
    chunks = [_as_chunk(take, log) for take in takes]
    results = map_chunks(run, "listening", _listen, chunks, None, lambda chunk: chunk["bytes"].sum())
    faults = {
        next(iter(take.files)): InputError(result["fault"]["message"].iloc[0])
        for take, result in zip(takes, results, strict=True)
        if "fault" in result
    }
    heard = [(take, result) for take, result in zip(takes, results, strict=True) if "fault" not in result]
    refuse_or_note(faults, bool(heard), run.options(ReadOptions), log)
    log.notes += [Note(*row) for _, result in heard for row in result["notes"].itertuples(index=False)]
    return heard


def hear(run: Run, transcribes: bool, files: Sequence[File], log: Log) -> list[Part]:
    """A part for each dialogue in some recordings."""
    if transcribes:
        from infotalk.analyses.corpus.transcribe import choose_whisper, transcribe

        options = run.options(TranscribeOptions)
        # A wrong name should show before the work.
        whisper = choose_whisper(run, options.model, device=options.device, prompt=options.prompt)
    heard = listen_to(run, find_takes(files, run.options(ReadOptions), log), log)
    transcripts = (
        transcribe(run, whisper, heard, log) if transcribes else [Transcript(one["utterances"]) for _, one in heard]
    )
    parts = []
    for (take, _), transcript in zip(heard, transcripts, strict=True):
        transcript.utterances = transcript.utterances.drop(columns="track").assign(dialogue=take.dialogue)
        parts.append(Part(Path(legible(next(iter(take.files)))), RECORDING, transcript, by_pattern=True))
    return parts
