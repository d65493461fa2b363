"""`sequences` on all of Switchboard, against reading it. Times are CPU seconds.

Usage: python benchmarks/sequences.py
"""

import time

from timing import DATA, print_table

import infotalk

FILES = sorted((DATA / "switchboard").glob("*.csv"))
REPEATS = 3


def cpu_seconds(command):
    """The least of a few runs, since the first also loads the libraries."""
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        result = command(FILES, quiet=True)
        times.append(time.process_time() - start)
    return min(times), result


def main():
    reading, corpus = cpu_seconds(infotalk.read)
    sequences, _ = cpu_seconds(infotalk.sequences)
    row = [f"{len(corpus.utterances):,}", f"{reading:.2f}", f"{sequences:.2f}", f"{sequences / reading:.1f}"]
    print_table(["utterances", "`read`", "`sequences`", "ratio"], [row])


if __name__ == "__main__":
    main()
