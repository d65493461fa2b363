"""Time and memory along one very long call, with the n-gram, the running measures and a forecast.

    python benchmarks/long_call.py [UTTERANCES]

The call is the Map Task's dialogues end to end. The predictor is fitted on four quads that it does not reach.
"""

import gc
import sys
import time
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil
from timing import DATA, print_table

import infotalk

PARTS = 5


def main(count=10_000):
    talk = infotalk.read(DATA / "maptask/transcripts", quiet=True).utterances
    options = {"outcomes": pd.read_csv(DATA / "maptask/outcomes.csv"), "target": "pathdev", "group": "quad"}
    options |= {"permutations": 0, "draws": 0, "tagger": "none", "no_figures": True, "quiet": True}
    with TemporaryDirectory() as folder:
        infotalk.predict(talk[talk["dialogue"] >= "q7"], output=folder, **options)
        call = infotalk.live(predictor=folder)
    lines, rows = talk[["speaker", "text"]].head(int(count)).to_numpy(), []
    for part in np.array_split(np.arange(len(lines)), PARTS):
        seconds = np.empty(len(part))
        for number, line in enumerate(lines[part]):
            started = time.process_time()
            call.add(*line)
            seconds[number] = time.process_time() - started
        gc.collect()
        times = (f"{1000 * one:.1f}" for one in (np.median(seconds), seconds.max()))
        rows.append(
            [f"{part[0] + 1:,} to {part[-1] + 1:,}", *times, f"{psutil.Process().memory_info().rss / 2**20:.1f}"]
        )
    print_table(["utterances", "median, CPU ms", "slowest", "the process, MiB"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
