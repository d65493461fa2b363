"""The full battery: `python -m battery [RUNS] [PATTERN]` in tests/. It prints a table, and fails if a rate is off."""

import re
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import pandas as pd
from scipy.stats import binom

from battery.cases import NULLS, PLANTS, rows_of

CASES = (*NULLS, *PLANTS)
MOST_FALSE, MOST_ANY, LEAST_COVERED, LEAST_FOUND = 0.08, 0.10, 0.90, 0.80
FULL = 200


def one_run(number, seed):
    return rows_of(CASES[number], seed)


def is_within(count, runs, limit):
    """With the full runs a limit is strict. With fewer, a rate may pass it by what chance would give at the limit."""
    return count <= (limit * runs if runs >= FULL else binom.ppf(0.99, runs, limit))


def null_row(case, rows, runs):
    found = rows[rows["verdict"] == "found"]
    each = found.groupby(["claim", "measure", "by", "level_a"], dropna=False)["seed"].nunique()
    worst, anything, bounded = max(each, default=0), found["seed"].nunique(), rows.dropna(subset="low")
    covered = ((bounded["low"] <= 0) & (bounded["high"] >= 0)).mean()
    passes = is_within(worst, runs, MOST_FALSE) and rows["p"].count() > 0
    passes &= is_within((1 - covered) * runs, runs, 1 - LEAST_COVERED)
    passes &= is_within(anything, runs, MOST_ANY) or case is not NULLS[0]
    which = " ".join(each.idxmax()[:2]) if worst else ""
    cells = [runs, f"{rows['p'].count() / runs:.0f}", f"{worst / runs:.1%}", f"{anything / runs:.1%}", f"{covered:.0%}"]
    return [case.name, *cells], passes, which


def plant_row(case, rows, runs):
    hits = (
        rows[rows["verdict"] == "found"].groupby("wanted")["seed"].nunique().reindex(case.claims.split(), fill_value=0)
    )
    rates = ", ".join(f"`{name}` {count / runs:.0%}" for name, count in hits.items())
    return [case.name, runs, rates], is_within(runs - hits.min(), runs, 1 - LEAST_FOUND + 1e-9), ""


def main(runs=FULL, pattern="", workers=2):
    failed = []
    with ProcessPoolExecutor(int(workers)) as pool:
        for number, case in enumerate(CASES):
            if re.search(pattern, case.name):
                count, started = max(round(int(runs) * (case.slow or 1)), 2), time.monotonic()
                rows = pd.concat(pool.map(one_run, [number] * count, range(count)))
                cells, passes, which = (null_row if case in NULLS else plant_row)(case, rows, count)
                print("|", " | ".join(map(str, cells)), "|", flush=True)
                print(f"  {time.monotonic() - started:.0f} s {which}{'' if passes else '  FAILED'}", file=sys.stderr)
                failed += [] if passes else [case.name]
    sys.exit(f"Failed: {'; '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
