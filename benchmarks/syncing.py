"""How near `sync` comes to the corpora's own times, with their recordings mixed down and their times removed.

    python benchmarks/syncing.py FOLDER [hour]

FOLDER keeps what was recognised, so that a second run takes seconds. With `hour`, the four calls are joined over and
over to make an hour, which is timed beside transcribing its first two minutes.
"""

import resource
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from timing import print_table
from transcripts import AUDIO, DESIGN, references

import infotalk
from infotalk.analyses.sync import step
from infotalk.errors import InputError

NEAR = 0.3  # seconds
TYPED = ["dialogue", "speaker", "text"]


def recordings():
    """Each dialogue's corpus, and its files."""
    calls = {path.stem: ("spokenwoz", [path]) for path in sorted(AUDIO.glob("spokenwoz/*.wav"))}
    return calls | {
        "test": ("games_es", sorted(AUDIO.glob("games_es/*.wav"))),
        "sample": ("mono", [AUDIO / "mono/sample.wav"]),
    }


def mixed(paths):
    sounds = [soundfile.read(path, always_2d=True) for path in paths]
    return np.hstack([sound for sound, _ in sounds]).mean(axis=1), sounds[0][1]


def as_turns(result, dialogue):
    """A dialogue's turns, and its words with their line and times. A corpus without word times has only its lines."""
    has_word_times = "start" in result.words
    turns = infotalk.read(result, unit="turn" if has_word_times else "as-is")
    lines, words = (table[table["dialogue"] == dialogue] for table in (turns.utterances, turns.words))
    return lines.reset_index(drop=True), words.reindex(columns=["position", "start", "end"]).reset_index(drop=True)


def errors(lines, words, audio, output):
    """How far the starts of words and of lines are from the corpus's. It is NaN for what stayed untimed."""
    ours = infotalk.sync(lines[TYPED], audio=audio, output=output, quiet=True)
    of_words = pd.DataFrame({"error": ours.words["start"] - words["start"].to_numpy(), "start": ours.words["start"]})
    return of_words, ours.utterances.assign(error=ours.utterances["start"] - lines["start"].to_numpy())


def near(values, limit=NEAR):
    return f"{(values.abs() <= limit).mean():.1%}" if values.notna().any() else ""


def onset_errors(ours, paths):
    """How far each line starts from the nearest onset on its speaker's own channel, which `sync` did not have."""
    pattern = "{dialogue}-{speaker}" if len(paths) > 1 else None
    onsets = infotalk.read(paths, name_pattern=pattern, quiet=True).utterances.groupby("speaker")["start"]
    return [(onsets.get_group(line.speaker) - line.start).abs().min() for line in ours.itertuples()]


def accuracy(folder):
    corpora, rng, rows = references(), np.random.default_rng(0), {}
    for dialogue, (corpus, paths) in recordings().items():
        soundfile.write(audio := folder / f"{dialogue}.wav", *mixed(paths))
        lines, words = as_turns(corpora[corpus][0], dialogue)
        group = corpus if corpus != "spokenwoz" else "calls of the design" if dialogue in DESIGN else "other calls"
        fewer = lines.drop(index=rng.choice(len(lines), round(len(lines) / 5), replace=False))
        for name, typed in (("whole", lines), ("a fifth missing", fewer)):
            own = words[words["position"].isin(typed["position"])]
            of_words, of_lines = errors(typed, own, audio, folder / f"{dialogue}-timed")
            of_lines["onset"] = np.nan if corpus == "mono" else onset_errors(of_lines, paths)
            rows.setdefault((group, name), []).append((of_words, of_lines))
    header = ["recordings", "transcript", "words", "untimed", "within 0.3 s", "within 1 s", "median error (s)"]
    table = []
    for key, own in rows.items():
        words, lines = (pd.concat(parts) for parts in zip(*own, strict=True))
        of_words = [len(words), words["start"].isna().sum(), near(words["error"]), near(words["error"], 1)]
        of_lines = [len(lines), near(lines["error"]), near(lines["onset"])]
        table.append([*key, *of_words, f"{words['error'].dropna().abs().median():.2f}", *of_lines])
    print_table([*header, "lines", "within 0.3 s", "within 0.3 s of an onset"], table)


def wrong_recordings(folder):
    """Every call's transcript with every call's recording: the share that fits, and whether it is refused."""
    calls, fits, time_words = references()["spokenwoz"][0], [], step.time_words
    step.time_words = lambda *tables: fits.append(time_words(*tables)) or fits[-1]
    names, outcomes = calls.dialogues["dialogue"], []
    for recording in names:
        for dialogue in names:
            lines = as_turns(calls, dialogue)[0][TYPED].assign(dialogue=recording)
            try:
                infotalk.sync(
                    lines, audio=folder / f"{recording}.wav", output=folder / f"{recording}-timed", quiet=True
                )
                is_refused = False
            except InputError:
                is_refused = True
            outcomes.append((recording == dialogue, fits[-1].fit, is_refused))
    outcomes = pd.DataFrame(outcomes, columns=["is_right", "fit", "is_refused"])
    print(outcomes.groupby("is_right").agg({"fit": ["size", "min", "max"], "is_refused": "sum"}).round(2))


def hour(folder):
    calls, parts, at = references()["spokenwoz"][0], [], 0.0
    with soundfile.SoundFile(audio := folder / "hour.wav", "w", 8000, 1) as file:
        while at < 3600:
            for dialogue in calls.dialogues["dialogue"]:
                sound, rate = mixed(recordings()[dialogue][1])
                file.write(sound)
                parts.append([table.assign(start=table["start"] + at) for table in as_turns(calls, dialogue)])
                at += len(sound) / rate
    lines, words = (pd.concat(tables, ignore_index=True) for tables in zip(*parts, strict=True))
    before = time.process_time()
    of_words, _ = errors(lines.assign(dialogue="hour"), words, audio, folder / "hour-timed")
    seconds, peak = time.process_time() - before, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{at:.0f} s and {len(words)} words took {seconds:.0f} s of CPU, and {peak:.2f} GB at the peak")
    eighths = of_words["error"].groupby(np.arange(len(words)) * 8 // len(words))
    print_table(["eighth", "within 0.3 s", "within 1 s"], [[n + 1, near(own), near(own, 1)] for n, own in eighths])
    soundfile.write(part := folder / "part.wav", *soundfile.read(audio, stop=120 * 8000))
    before = time.process_time()
    infotalk.transcribe(part, name_pattern="{speaker}", quiet=True)
    print(f"Transcribing its first 120 s took {time.process_time() - before:.0f} s of CPU")


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(exist_ok=True)
    for part in [hour] if sys.argv[2:] == ["hour"] else [accuracy, wrong_recordings]:
        part(Path(sys.argv[1]))
