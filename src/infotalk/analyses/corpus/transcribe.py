"""The words of recordings in which it is known who speaks when."""

import json
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from infotalk.corpus.audio.grouping import Take
from infotalk.corpus.audio.pieces import in_recording, pack, read_piece
from infotalk.corpus.audio.recognised import with_words
from infotalk.corpus.files import Log
from infotalk.corpus.transcript import Transcript
from infotalk.engine.chunks import Frames, map_chunks
from infotalk.engine.run import Run
from infotalk.errors import Note, import_extra
from infotalk.models.speech.conversion import find_whisper
from infotalk.models.speech.prompts import PROMPTS
from infotalk.models.speech.whisper import Whisper, release
from infotalk.models.tagging.language_id import language_code
from infotalk.options.read import ReadOptions

_PIECES = 8  # in a chunk: what an interruption can lose, and enough to tell the language by


def choose_whisper(run: Run, model: str, *, device: str, prompt: str | None = None) -> Whisper:
    import_extra("ctranslate2", "transcribe")
    names = (run.options(ReadOptions).language or "").split(",")
    languages = tuple(dict.fromkeys(language_code(name) for name in names if name.strip()))
    return Whisper(find_whisper(model), device, languages=languages, prompt=prompt)


def _chunks(take: Take, heard: Frames, log: Log) -> list[pd.DataFrame]:
    """A dialogue's clips, a few minutes of talk at a time. `sound` says what to read, and `hashes` what it held."""
    tracks = heard["tracks"].groupby("track")
    sounds = {track: json.dumps(own[["file", "channel"]].to_numpy().tolist()) for track, own in tracks}
    clips = pd.concat([pack(own) for _, own in heard["clips"].groupby("track")], ignore_index=True)
    begins = clips.groupby(["track", "piece"])["first"].transform("min")
    pieces = clips.assign(begins=begins).groupby(["begins", "track"]).ngroup()
    hashes = " ".join(log.inputs[str(path)] for path in take.files)
    clips = clips.assign(piece=pieces, sound=clips["track"].map(sounds), hashes=hashes, likely=take.language or "")
    n_pieces = pieces.max() + 1
    return [own for _, own in clips.groupby(pieces * -(-n_pieces // _PIECES) // n_pieces)]


def _transcribe_chunk(whisper: Whisper, chunk: pd.DataFrame) -> Frames:
    pieces = [clips for _, clips in chunk.groupby("piece")]
    sounds = [read_piece(clips, json.loads(clips["sound"].iloc[0])) for clips in pieces]
    found = whisper.transcribe(sounds, chunk["likely"].iloc[0])
    words = [
        in_recording(own, clips).assign(track=clips["track"].iloc[0]) for own, clips in zip(found, pieces, strict=True)
    ]
    return {"words": pd.concat(words, ignore_index=True)}


def _notes(dialogue: str, transcript: Transcript, whisper: Whisper) -> list[Note]:
    whys, rows = [], transcript.utterances
    if len(transcript.languages) > 1 and not whisper.languages:
        heard_in = " and ".join(transcript.languages)
        whys.append(f"it was heard in {heard_in}, as the column language says. If that is wrong: --language")
    if not whisper.prompt and (plain := [code for code in transcript.languages if code not in PROMPTS]):
        whys.append(f"Whisper drops fillers unless it is shown some, and none are built in for {plain[0]}: --prompt")
    seconds = rows["end"] - rows["start"]
    if seconds[rows["text"] == ""].sum() > 0.1 * seconds.sum():
        whys.append("no words were recognised in over a tenth of its speech. Listen to its utterances with no text")
    if wordless := sorted(set(rows["speaker"]) - set(rows.loc[rows["text"] != "", "speaker"])):
        whys.append(f"no word was recognised from {' or '.join(wordless)}. Listen, in case it is music or noise")
    return [Note("transcription", dialogue, why) for why in whys]


def recognise(run: Run, whisper: Whisper, *, heard: Sequence[tuple[Take, Frames]], log: Log) -> Iterator[pd.DataFrame]:
    """Each take's `word`s, with their `start`, `end`, `language` and `track`."""
    chunks = [_chunks(take, frames, log) for take, frames in heard]
    settings = [whisper.identity, whisper.languages, whisper.prompt, PROMPTS]
    work, flat = partial(_transcribe_chunk, whisper), [chunk for own in chunks for chunk in own]
    try:
        results = iter(map_chunks(run, "transcribing", work, flat, settings, lambda chunk: chunk["piece"].nunique()))
    finally:
        release()
    return (pd.concat([next(results)["words"] for _ in own], ignore_index=True) for own in chunks)


def transcribe(run: Run, whisper: Whisper, heard: Sequence[tuple[Take, Frames]], log: Log) -> list[Transcript]:
    """Each take's utterances with their words."""
    transcripts = []
    for (take, frames), words in zip(heard, recognise(run, whisper, heard=heard, log=log), strict=True):
        transcript = with_words(frames["utterances"], words)
        transcript.recogniser = whisper.identity
        log.notes += _notes(take.dialogue, transcript, whisper)
        transcripts.append(transcript)
    if wordless := int(np.sum([(one.utterances["text"] == "").sum() for one in transcripts])):
        why = "speech was heard and no word recognised, so they have their times and no text"
        log.notes.append(Note("transcription", f"{wordless:,} of the utterances", why))
    return transcripts
