"""`turns` against `alignment --tagger none`, and on a corpus and a single dialogue that are four times as large.

Usage: python benchmarks/turns.py
"""

from functools import partial

import pandas as pd
from timing import DATA, print_table, timed

import infotalk

OPTIONS = {"quiet": True, "language": "en"}
ROWS = 45_000


def seconds(command, table, **options):
    return timed(partial(command, table, **OPTIONS, **options), repeats=2)[0]


def main():
    switchboard = pd.read_csv(DATA / "switchboard/train.csv", keep_default_na=False)
    corpora = {
        "Map Task, timed": infotalk.read(DATA / "maptask/nxt", quiet=True).utterances,
        "Persuasion": pd.read_csv(DATA / "persuasion/talk.csv"),
    }
    rows = []
    for name, table in corpora.items():
        ours = seconds(infotalk.turns, table)
        theirs = timed(partial(infotalk.alignment, table, tagger="none", **OPTIONS))[0]
        rows.append(
            [f"{name}: against `alignment --tagger none`", f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs:.2f}"]
        )
    for name, table in {"Switchboard": switchboard, "As one dialogue": switchboard.assign(dialogue="all")}.items():
        large, small = (seconds(infotalk.turns, table.head(size)) for size in (4 * ROWS, ROWS))
        rows.append(
            [
                f"{name}: {4 * ROWS:,} utterances against {ROWS:,}",
                f"{large:.2f}",
                f"{small:.2f}",
                f"{large / small:.2f}",
            ]
        )
    print_table(["`turns` on", "seconds", "against", "ratio"], rows)


if __name__ == "__main__":
    main()
