"""Every command, through the API and the command line, on a small and a large input.

    python benchmarks/commands.py [COMMAND ...]

Each figure is a fresh process's. The command line's includes start-up and writing every table and figure; the
API's is a second call, with the libraries loaded and nothing written. Commands that need scores use the n-gram.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import DATA, print_table, timed

from infotalk.options.declare import flag_name

EXAMPLES = Path(__file__).parents[1] / "examples"
SMALL, LARGE = str(EXAMPLES / "talks"), str(DATA / "ami/meetings.csv")
NGRAM = {"model": "ngram"}
SMALL_OUTCOMES = {"outcomes": str(EXAMPLES / "outcomes.csv"), "target": "errors"}
LARGE_OUTCOMES = {"outcomes": str(DATA / "tangrams/outcomes.csv"), "target": "score"}

# By row: the command, and its (input, options) when small and when large.
CASES = {
    **{
        name: (name, (SMALL, options), (LARGE, options))
        for name, options in {
            "read": {},
            "score": NGRAM,
            "train": {"kind": "ngram"},
            "perplexity": NGRAM,
            "topics": {},
            "trends": NGRAM,
            "peaks": NGRAM,
            "spectra": NGRAM,
            "alignment": {},
            "turns": NGRAM,
            "similarity": {},
            "compare": {**NGRAM, "by": "role"},
            "analyze": NGRAM,
        }.items()
    },
    "predict": ("predict", (SMALL, SMALL_OUTCOMES), (str(DATA / "tangrams/messages.csv"), LARGE_OUTCOMES)),
    "score, GPT-2": ("score", (SMALL, {}), (str(DATA / "switchboard/val.csv"), {})),
    "gain": (
        "gain",
        (str(DATA / "formats/vtt/webvtt_example_01.vtt"), {}),
        (str(DATA / "formats/chat/KB0RE000.cha"), {}),
    ),
}

API_CALL = """
import json, sys, time, infotalk
name, calls = json.loads(sys.argv[1])
for number, (source, options) in enumerate([calls[0], *calls]):
    output = {"output": f"{sys.argv[2]}/{number}"} if name in ("train", "analyze") else {}
    started = time.perf_counter()
    getattr(infotalk, name)(source, quiet=True, **options, **output)
    print(time.perf_counter() - started)
"""


def api_seconds(name, calls):
    with tempfile.TemporaryDirectory() as folder:
        printed = subprocess.check_output([sys.executable, "-c", API_CALL, json.dumps([name, calls]), folder])
    return [float(line) for line in printed.split()[1:]]


def command_seconds(name, source, options):
    flags = [part for key, value in options.items() for part in (flag_name(key), value)]
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "infotalk", name, source, *flags, "-o", folder]
        return timed(lambda: subprocess.run(command, check=True, capture_output=True))[0]


def main():
    helped = timed(lambda: subprocess.run([sys.executable, "-m", "infotalk", "--help"], capture_output=True), 3)[0]
    rows = [["`--help`", "", f"{helped:.2f}", "", ""]]
    for label, (name, *calls) in CASES.items():
        if name in sys.argv[1:] or not sys.argv[1:]:
            api, line = api_seconds(name, calls), [command_seconds(name, *call) for call in calls]
            rows.append([label, *(f"{seconds:.2f}" for seconds in (api[0], line[0], api[1], line[1]))])
    print_table(["seconds", "small: API", "command line", "large: API", "command line"], rows)


if __name__ == "__main__":
    main()
