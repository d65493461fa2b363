"""Every kind of claim against every nuisance: `python -m battery.grid [RUNS] [PATTERN] [WORKERS]` in tests/.

The kinds come from the declarations and the nuisances from `nuisances.py`, so a new one of either meets all of the
others. It prints the share of runs in which each kind was falsely found, and fails by the battery's limits.
"""

import re
import sys
import zlib

import numpy as np
import pandas as pd

import infotalk
from battery import limits
from battery.gain_model import NETWORK, standing_in
from battery.nuisances import NUISANCES, finished, in_fours, plain
from battery.running import seconds_taken, settled
from infotalk.catalogue.registry import CLAIM_KINDS

NEVER_TESTED: dict[str, str] = {}  # kinds that no call below can test, each with the reason
_QUIET = {"quiet": True, "language": "en"}
_ANALYZE = {
    "model": "ngram",
    "by": "condition",
    "by_label": "act",
    "target": "outcome",
    "gain": True,
    "gain_model": NETWORK,
    "pseudo_pairs": 200,
    "draws": 19,
    "permutations": 199,
}


def _of_people(result, options):
    """The claims about people, for which the same talk is dealt out among groups of four, and among six doctors."""
    table = result.utterances.filter(["dialogue", "speaker", "session", "site"])
    seat = table.groupby("dialogue")["speaker"].rank("dense")
    table = table.assign(value=result.utterances["h_alone"], speaker=np.where(seat == 1, "A", "B"))[seat <= 2]
    named = {"measures": "value", **_QUIET} | {name: options[name] for name in options if name == "covariates"}
    in_groups = table.assign(participant=[f"p{number}" for number in in_fours(table)])
    # The doctors take the dialogues in runs, so that each has all sites and sessions, and whole pairs.
    with_doctors = table.assign(A=pd.factorize(table["dialogue"], sort=True)[0] // 6)
    return [
        infotalk.compare(in_groups, by="participant", **named).claims,
        infotalk.compare(with_doctors, by="A", **named).claims.query("claim == 'people'"),
    ]


def claims_under(nuisance, seed):
    """All claims of one run that the nuisance does not make true."""
    rng = np.random.default_rng([seed, zlib.crc32(nuisance.name.encode())])
    table, options = finished(nuisance.change(plain(rng), rng), rng), dict(nuisance.options)
    with standing_in():
        result = infotalk.analyze(table, **_ANALYZE | _QUIET | options)
    true = set(nuisance.makes_true.split())
    rows = pd.concat([result.claims, *_of_people(result, options)])
    is_true = rows["claim"].isin(true) | (rows["claim"] + ":" + rows["measure"]).isin(true)
    is_true |= (rows["family"] == "amount") & rows["claim"].isin(["effect", "people"]) & ("amount" in true)
    return limits.with_false_findings(rows[~is_true].assign(seed=seed))


def one_run(number, seed):
    return claims_under(NUISANCES[number], seed)


def never_tested(rows):
    """The declared kinds that these rows never test, and for which no reason is stated."""
    return sorted(set(CLAIM_KINDS) - set(rows.loc[rows["p"].notna(), "claim"]) - set(NEVER_TESTED))


def _percent(count, runs):
    return f"{100 * count / runs:.0f}"


def _column(nuisance, rows, tally):
    """For each kind, how often its worst claim was found."""
    worst = limits.runs_by_claim(rows).groupby("claim").max()
    tested = set(rows.loc[rows["p"].notna(), "claim"])
    cells = {}
    for kind in CLAIM_KINDS:
        if kind in tested:
            cells[f"`{kind}`"] = _percent(worst.get(kind, 0), tally.runs)
        else:
            cells[f"`{kind}`"] = "true" if kind in nuisance.makes_true.split() else "–"
    cells["any claim"] = _percent(tally.wrong, tally.runs)
    return cells | {"intervals that cover": _percent(limits.coverage(rows), 1), "runs": str(tally.runs)}


def main(runs=100, pattern="", workers=2):
    chosen = [number for number, nuisance in enumerate(NUISANCES) if re.search(pattern, nuisance.name)]
    plans = [(number, limits.tally_null, int(runs)) for number in chosen]
    columns, tested, failed = {}, [], []
    for number, (rows, tally) in zip(chosen, settled(one_run, plans, int(workers)), strict=True):
        nuisance = NUISANCES[number]
        columns[nuisance.name] = _column(nuisance, rows, tally)
        tested.append(rows[["claim", "p"]].dropna().drop_duplicates("claim"))
        failed += [] if tally.passes else [nuisance.name]
        found = [f"{kind}:{measure} {n}" for (kind, measure, *_), n in limits.runs_by_claim(rows).nlargest(8).items()]
        print(f"  {nuisance.name}: {tally.runs} runs, {seconds_taken(rows):.0f} s; {', '.join(found)}", file=sys.stderr)
    print("| % of runs |", " | ".join(columns), "|\n|" + "---|" * (len(columns) + 1))
    for name, cells in pd.DataFrame(columns).iterrows():
        print("|", " | ".join([name, *cells]), "|")
    if not pattern:
        failed += [f"{kind} is never tested" for kind in never_tested(pd.concat(tested))]
    sys.exit(f"Failed: {'; '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
