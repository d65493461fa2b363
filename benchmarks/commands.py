"""Every command, through the API and the command line, on a small and a large input, and against a released version.

    python benchmarks/commands.py [COMMAND ...] [--released CHECKOUT] [--scale SHARE]

The command line's time is that of a fresh process, with start-up and with writing every table and figure. The API's is
that of a later call in a running process, which writes nothing unless the command must.

CHECKOUT is a folder with another version of the project, which runs on this environment's libraries. It adds a second
table, of the jobs on which users wait longest. `--scale 0.1` shrinks the large corpora, to try the script out.
"""

import argparse
import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from timing import DATA, print_table, timed

import infotalk
from infotalk.analyses.live.spec import LIVE
from infotalk.catalogue import registry
from infotalk.options.declare import flag_name

COMMANDS = registry.COMMANDS | {LIVE.name: LIVE}
PROJECT = Path(__file__).parents[1]
NGRAM, WHISPER = {"model": "ngram"}, {"model": "openai/whisper-base"}
CALL = DATA / "audio/spokenwoz/SNG0696"
MUST_WRITE = ("analyze", "train")
CHATS, CHAT_LENGTH = 20_000, 8


@dataclass(frozen=True)
class Call:
    command: str
    sources: list[Path]
    options: dict = field(default_factory=dict)
    stdin: str = ""


def read_table(name):
    return pd.read_csv(DATA / name, keep_default_na=False)


def saved(table, path):
    table.to_csv(path, index=False)
    return path


def first_dialogues(table, count):
    return table[table["dialogue"].isin(table["dialogue"].unique()[:count])]


def text_calls(folder, talk, outcomes, coded):
    """By their row's name, the calls that take a whole corpus. `coded` is one whose utterances have codes."""
    corpus = [saved(talk.assign(role=talk["speaker"]), folder / "talk.csv")]
    outcomes = saved(outcomes[outcomes["dialogue"].isin(talk["dialogue"])], folder / "outcomes.csv")
    options = {"train": {"kind": "ngram"}, "compare": NGRAM | {"by": "role"}, "predict": NGRAM | {"outcomes": outcomes}}
    options |= {name: {} for name in ("read", "topics", "alignment", "similarity")}
    options |= dict.fromkeys(("analyze", "perplexity", "score", "trends", "spectra", "turns", "peaks"), NGRAM)
    calls = {f"`{name}`": Call(name, corpus, own) for name, own in options.items()}
    calls["`sequences`"] = Call("sequences", [saved(coded, folder / "coded.csv")])
    results = [folder / unit for unit in ("as-is", "turn")]
    for result in results:
        infotalk.turns(corpus, unit=result.name, output=result, no_figures=True, quiet=True)
    calls["`robustness`"] = Call("robustness", results)
    infotalk.train(corpus, kind="ngram", output=folder / "ngram", no_figures=True, quiet=True)
    lines = talk[["speaker", "text"]].head(len(talk) // 4).to_json(orient="records", lines=True)
    calls["`live`"] = Call("live", [], {"model": folder / "ngram"}, stdin=lines)
    return calls


def neural_calls(folder, talk, *, n_scored, n_gained, seconds):
    """The calls that run a neural model, on the first utterances of a corpus or the first seconds of a recording."""
    sound, rate = soundfile.read(CALL.with_suffix(".wav"))
    soundfile.write(audio := folder / "call.wav", sound[: round(seconds * rate)], rate)
    words = pd.DataFrame(json.loads(CALL.with_suffix(".json").read_text())).assign(dialogue="call")
    lines = infotalk.read(words, quiet=True).utterances.query(f"end < {seconds}")[["dialogue", "speaker", "text"]]
    return {
        "`score` with GPT-2": Call("score", [saved(talk.head(n_scored), folder / "scored.csv")]),
        "`gain`": Call("gain", [saved(talk.head(n_gained), folder / "gained.csv")]),
        "`transcribe`": Call("transcribe", [audio], WHISPER),
        "`sync`": Call("sync", [saved(lines, folder / "typed.csv")], WHISPER | {"audio": audio}),
    }


def small_and_large_calls(folder, scale):
    (small := folder / "small").mkdir()
    (large := folder / "large").mkdir()
    games = first_dialogues(read_table("tangrams/messages.csv"), 12)
    appeals = first_dialogues(read_table("persuasion/talk.csv"), round(300 * scale))
    moves = read_table("maptask/moves.csv")[["dialogue", "speaker", "text", "act"]]
    few_moves, many_moves = first_dialogues(moves, 2), first_dialogues(moves, round(128 * scale))
    return (
        text_calls(small, games, read_table("tangrams/outcomes.csv"), few_moves)
        | neural_calls(small, games, n_scored=50, n_gained=10, seconds=15),
        text_calls(large, appeals, read_table("persuasion/outcomes.csv"), many_moves)
        | neural_calls(
            large, appeals, n_scored=round(150 * scale), n_gained=round(20 * scale), seconds=15 + 90 * scale
        ),
    )


def call_api(call, output):
    function = getattr(infotalk, call.command)
    if call.command == "live":
        conversation = function(**call.options)
        return [conversation.add(**json.loads(line)) for line in call.stdin.splitlines()]
    writing = {"output": tempfile.mkdtemp(dir=output)} if call.command in MUST_WRITE else {}
    return function(*call.sources, **call.options, **writing, quiet=True)


@dataclass(frozen=True)
class CommandLine:
    """One version's command line. It runs from a compiled copy of the package, as an installed version would."""

    folder: Path

    @classmethod
    def of(cls, checkout, folder):
        shutil.copytree(checkout / "src/infotalk", folder / "infotalk")
        compileall.compile_dir(folder, quiet=1)
        return cls(folder)

    def run(self, call, output=None):
        """Return the seconds that the call takes."""
        arguments = [call.command, *call.sources]
        for name, value in call.options.items():
            arguments += [flag_name(name)] if value is True else [flag_name(name), value]
        with tempfile.TemporaryDirectory() as scratch:
            arguments += ["-o", output or scratch] if call.sources else []
            command = [sys.executable, "-m", "infotalk", *arguments]
            environment = os.environ | {"PYTHONPATH": str(self.folder)}
            seconds, done = timed(
                partial(subprocess.run, command, input=call.stdin, env=environment, capture_output=True, text=True)
            )
        if done.returncode:
            sys.exit(f"{call.command} failed:\n{done.stderr}")
        return seconds


def shown(seconds):
    return f"{seconds:.2f}" if seconds < 1 else f"{seconds:.1f}"


def time_every_command(ours, folder, *, names, scale):
    small, large = small_and_large_calls(folder, scale)
    commands = {name for name, command in COMMANDS.items() if not command.python_only}
    if untimed := commands - {call.command for call in small.values()}:
        sys.exit(f"This script has no call of {', '.join(untimed)}")
    rows = [["`--help`", "", shown(ours.run(Call("--help", []))), "", ""]]
    for label in sorted(label for label, call in small.items() if call.command in names):
        call_api(small[label], folder)  # This loads the libraries and the models.
        seconds = []
        for call in (small[label], large[label]):
            seconds += [timed(partial(call_api, call, folder))[0], ours.run(call)]
        rows.append([label, *map(shown, seconds)])
        print(*rows[-1], file=sys.stderr)
    print_table(["command", "small, API", "small, command line", "large, API", "large, command line"], rows)


def short_chats(count):
    """Chats between two people, of messages that are drawn at random from Tangrams."""
    texts = read_table("tangrams/messages.csv")["text"].sample(count * CHAT_LENGTH, replace=True, random_state=0)
    places = np.arange(len(texts))
    return pd.DataFrame({"dialogue": places // CHAT_LENGTH, "speaker": np.where(places % 2, "B", "A"), "text": texts})


def compare_versions(ours, released, folder, *, names, scale):
    examples, n_chats = [PROJECT / "examples/talks"], round(CHATS * scale)
    meetings = first_dialogues(read_table("ami/meetings.csv"), round(46 * scale))
    jobs = {
        "`analyze` of the examples, with the n-gram": Call("analyze", examples, NGRAM),
        "`analyze` of the examples, with GPT-2": Call("analyze", examples),
        "`analyze --no-text` of that result": Call("analyze", [], {"no_text": True}),
        f"`analyze` of {n_chats:,} short chats, with the n-gram": Call(
            "analyze", [saved(short_chats(n_chats), folder / "chats.csv")], NGRAM
        ),
        f"`alignment` of {meetings['dialogue'].nunique()} AMI meetings, with syntax": Call(
            "alignment", [saved(meetings, folder / "meetings.csv")]
        ),
    }
    rows, last_results = [], {}
    for label, call in jobs.items():
        if call.command not in names:
            continue
        seconds = []
        for version in (released, ours):
            # A job without sources goes on from the result of the job before it.
            sources, last_results[version] = call.sources or [last_results[version]], tempfile.mkdtemp(dir=folder)
            seconds.append(version.run(replace(call, sources=sources), last_results[version]))
        rows.append([label, *map(shown, seconds), f"{seconds[1] / seconds[0]:.2f}"])
        print(*rows[-1], file=sys.stderr)
    print_table(["job", "released version", "this version", "ratio"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="COMMAND")
    parser.add_argument("--released", type=Path, metavar="CHECKOUT")
    parser.add_argument("--scale", type=float, default=1, metavar="SHARE")
    arguments, started = parser.parse_args(), time.perf_counter()
    if unknown := set(arguments.names) - COMMANDS.keys():
        parser.error(f"there is no command {', '.join(unknown)}")
    wanted = {"names": arguments.names or list(COMMANDS), "scale": arguments.scale}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ours = CommandLine.of(PROJECT, folder / "ours")
        time_every_command(ours, folder, **wanted)
        if arguments.released:
            print()
            compare_versions(ours, CommandLine.of(arguments.released, folder / "released"), folder, **wanted)
    print(f"All of this took {time.perf_counter() - started:.0f} seconds.", file=sys.stderr)


if __name__ == "__main__":
    main()
