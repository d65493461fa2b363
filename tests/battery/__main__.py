"""The full battery: `python -m battery [RUNS] [PATTERN] [WORKERS]` in tests/. It prints a table, or fails."""

import re
import sys
from functools import partial

from battery import limits
from battery.cases import NULLS, PLANTS, rows_of
from battery.running import seconds_taken, settled

CASES = (*NULLS, *PLANTS)


def one_run(number, seed):
    return rows_of(CASES[number], seed)


def null_cells(rows, tally):
    shares = (count / tally.runs for count in (max(limits.runs_by_claim(rows), default=0), tally.wrong))
    return [f"{rows['p'].count() / tally.runs:.0f}", *map("{:.1%}".format, shares), f"{limits.coverage(rows):.0%}"]


def plant_cells(rows, tally, wanted):
    cells = []
    for verdict in rows.filter(["verdict", "plain_verdict"]):
        counts = limits.runs_by_plant(rows, wanted, verdict)
        cells.append(", ".join(f"`{name}` {count / tally.runs:.0%}" for name, count in counts.items()))
    return cells


def plan(number, runs):
    case = CASES[number]
    tally_plant = limits.tally_against_plain if case.added_sections else limits.tally_plant
    tally = limits.tally_null if case in NULLS else partial(tally_plant, wanted=case.claims.split())
    return number, tally, max(round(runs * (case.slow or 1)), 1)


def main(runs=limits.FULL, pattern="", workers=2):
    plans = [plan(number, int(runs)) for number, case in enumerate(CASES) if re.search(pattern, case.name)]
    failed, of_nulls, of_plants = [], [], []
    for (number, *_), (rows, tally) in zip(plans, settled(one_run, plans, int(workers)), strict=True):
        case, remark = CASES[number], ""
        if case in NULLS:
            of_nulls.append(tally)
            cells = null_cells(rows, tally)
            if len(found := limits.runs_by_claim(rows)):
                remark = " ".join(found.idxmax()[:2])
        else:
            of_plants.append(tally)
            cells = plant_cells(rows, tally, case.claims.split())
        print("|", " | ".join([case.name, str(tally.runs), *cells]), "|", flush=True)
        print(f"  {seconds_taken(rows):.0f} s {remark}{'' if tally.passes else '  FAILED'}", file=sys.stderr)
        failed += [] if tally.passes else [case.name]
    for name, limit, tallies in (("nulls", limits.FALSE, of_nulls), ("plants", limits.MISSED, of_plants)):
        wrong, total = sum(tally.wrong for tally in tallies), sum(tally.runs for tally in tallies)
        print(f"  All {name}: {wrong} of {total} runs went wrong", file=sys.stderr)
        failed += [f"all {name} together"] if limit.is_beyond_chance(wrong, total) else []
    sys.exit(f"Failed: {'; '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
