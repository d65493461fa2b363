"""`sync`: the transcripts are read, their recordings are heard, and the two are put together."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from infotalk.analyses.corpus.recordings import listen_to
from infotalk.analyses.corpus.step import read_transcripts
from infotalk.analyses.corpus.transcribe import choose_whisper, recognise
from infotalk.analyses.sync.dialogue import MIXED, Timed, time_words
from infotalk.analyses.sync.spec import SyncOptions
from infotalk.corpus.audio.grouping import Take
from infotalk.corpus.audio.recordings import match_recordings, recordings_in
from infotalk.corpus.file_names import legible
from infotalk.corpus.files import Log
from infotalk.corpus.reading import Corpus, in_usual_order, sound_record
from infotalk.corpus.sources import refuse_or_note
from infotalk.engine.chunks import Frames
from infotalk.engine.run import Run
from infotalk.engine.start import Start
from infotalk.errors import SKIPPED, InputError, Note, OptionError
from infotalk.models.tagging.language_id import identify_language
from infotalk.options.read import ReadOptions
from infotalk.store.tables import KEYS, pieces_of

_TIMES = ["start", "end"]
_LEAST_FIT = 0.25  # two service calls share stock phrases, but those are far fewer of their words
_POOR_FIT = 0.5
_OPENING_LINES = 100
_MUCH_UNTYPED = 0.1  # of the speech
_BETTER_HEARING = "give --language, or a larger model: --model openai/whisper-small"


def sync_input(start: Start) -> None:
    """Read the transcripts, and begin with them timed."""
    read_transcripts(start, partial(_timed_corpus, start.run))


def _takes(run: Run, utterances: pd.DataFrame, log: Log) -> list[Take]:
    sources = [Path(source).expanduser() for source in run.sources if isinstance(source, str | Path)]
    if not (audio := run.options(SyncOptions).audio or [str(path) for path in sources if recordings_in(path)]):
        raise OptionError("sync needs the recording of each transcript: --audio PATH")
    speakers = {str(name): own.unique().tolist() for name, own in utterances.groupby("dialogue", sort=False)["speaker"]}
    recordings, notes = match_recordings(audio, speakers)
    log.notes += notes
    why = "no recording has its name, so it is left as it was"
    log.notes += [Note("sync", name, why) for name in speakers if name not in recordings]
    for table in (file for files in recordings.values() for file in files if file.is_table):
        raise InputError(f"{table.path}: a table of frames has no words to hear. Give --audio the recording itself")
    openings = utterances.groupby("dialogue").head(_OPENING_LINES).groupby("dialogue")["text"].agg(" ".join)
    takes = []
    for name, files in recordings.items():
        named = {file.path: {"speaker": file.speaker} if file.speaker else {} for file in files}
        takes.append(Take(name, named, is_typed=True, language=identify_language(openings[name])))
    return takes


def _wrong_recording(take: Take, timed: Timed) -> InputError:
    return InputError(
        f"{', '.join(map(str, take.files))}: it does not seem to be the recording of {take.dialogue}, since only "
        f"{timed.fit:.0%} of the words are in phrases that both have. If it is the right one, {_BETTER_HEARING}"
    )


def _untyped_seconds(speech: pd.DataFrame, lines: pd.DataFrame) -> float:
    """The length of the stretches of speech that no line of their track reaches into."""
    seconds = 0.0
    for track, own in speech.groupby("track"):
        timed = lines[lines["track"].isin([track, MIXED])].dropna(subset="start").sort_values("start")
        latest_ends = np.append(-np.inf, timed["end"].cummax())[np.searchsorted(timed["start"], own["end"])]
        seconds += (own["end"] - own["start"])[latest_ends <= own["start"]].sum()
    return seconds


def _notes(dialogue: str, timed: Timed, *, lines: pd.DataFrame, speech: pd.DataFrame) -> list[Note]:
    whys = []
    if n_untimed := np.isnan(timed.times[:, 0]).sum():
        why = f"{n_untimed:,} of its {len(timed.times):,} words were not found in the recording and have no times"
        if n_lines := (lines["start"].isna() & lines["has_words"]).sum():
            why += f", which leaves {n_lines:,} of its {len(lines):,} utterances untimed"
        whys.append(why)
    if n_wordless := (~lines["has_words"]).sum():
        whys.append(f"there is no word to listen for in {n_wordless:,} of its utterances, so those have no times")
    spoken = (speech["end"] - speech["start"]).sum()
    if (untyped := _untyped_seconds(speech, lines)) > _MUCH_UNTYPED * spoken:
        whys.append(f"{untyped:,.0f} s of the recording's {spoken:,.0f} s of speech are not in the transcript")
    if timed.fit < _POOR_FIT:
        whys.append(f"few of its phrases were recognised, so its times are rough. For better ones, {_BETTER_HEARING}")
    return [Note("sync", dialogue, why) for why in whys]


def _timed_lines(rows: pd.DataFrame, typed: pd.DataFrame, *, timed: Timed, heard: Frames) -> pd.DataFrame:
    """A dialogue's utterances: their times, where they were heard, and whether overlap would show there."""
    words = pd.DataFrame(timed.times, typed["line"], _TIMES)
    lines = words.groupby(level=0).agg({"start": "min", "end": "max"}).reindex(rows.index)
    tracks, sources = rows["speaker"].map(timed.tracks), heard["tracks"].set_index("track")
    is_shared = len(set(timed.tracks.values())) < len(timed.tracks)
    return lines.assign(
        track=tracks,
        has_words=rows.index.isin(typed["line"]),
        audio_file=tracks.map(sources["file"]).fillna(sources["file"].iloc[0]),
        audio_channel=tracks.map(sources["channel"] + 1).astype("Int64"),
        in_sequence=is_shared,
    )


def _with_new(table: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """The table with new values in some rows. Where those are empty, the old ones go too."""
    kept = table.drop(index=new.index).filter(new.columns)
    return table.assign(**(pd.concat([new, kept]) if len(kept) else new).reindex(table.index))


def _timed_corpus(run: Run, corpus: Corpus) -> Corpus:
    if corpus.words is None:
        raise InputError("sync needs a transcript's words, and the input has none. From sound alone, use transcribe")
    options, utterances, log = run.options(SyncOptions), corpus.utterances, Log(inputs=dict(corpus.inputs))
    takes = _takes(run, utterances, log)
    whisper = choose_whisper(run, options.model, device=options.device)
    heard = listen_to(run, takes, log)
    words = pd.concat(pieces_of(corpus.words), ignore_index=True)
    keys = utterances[[*KEYS["utterances"], "speaker"]].assign(line=utterances.index)
    all_typed = words[[*KEYS["utterances"], "word"]].merge(keys, "left")
    rows_of, words_of = (table.groupby("dialogue").indices for table in (utterances, all_typed))

    new_lines, new_words, faults = [], [], {}
    for (take, frames), recognised in zip(heard, recognise(run, whisper, heard=heard, log=log), strict=True):
        typed, speech = all_typed.iloc[words_of.get(take.dialogue, [])], frames["utterances"]
        timed = time_words(typed, recognised, speech)
        if timed.fit < _LEAST_FIT:
            faults[next(iter(take.files))] = _wrong_recording(take, timed)
            continue
        lines = _timed_lines(utterances.iloc[rows_of[take.dialogue]], typed, timed=timed, heard=frames)
        log.notes += _notes(take.dialogue, timed, lines=lines, speech=speech)
        new_lines.append(lines.drop(columns=["track", "has_words"]).assign(is_cue=False))
        new_words.append(pd.DataFrame(timed.times, typed.index, _TIMES))
    refuse_or_note(faults, bool(new_lines), run.options(ReadOptions), log)

    utterances, words = _with_new(utterances, pd.concat(new_lines)), _with_new(words, pd.concat(new_words))
    for flag in ("is_cue", "in_sequence"):
        is_set = utterances.pop(flag).isin([True])
        if is_set.any():
            utterances[flag] = is_set
    # Reading passed over the recordings that lie among the transcripts.
    used = {legible(path.resolve()) for take in takes for path in take.files}
    notes = [note for note in corpus.notes if note.what != SKIPPED or str(Path(note.where).resolve()) not in used]
    return replace(
        corpus,
        utterances=in_usual_order(utterances),
        words=words,
        notes=[*notes, *(Note(*map(legible, note)) for note in log.notes)],
        inputs=log.inputs,
        about=corpus.about | sound_record(corpus.about.get("recognisers", []), [whisper.identity]),
        same_rows=False,
    )
