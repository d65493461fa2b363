"""Whether studies of the size that `units_needed` plans find an effect as often as planned, on Switchboard.

Usage: python studies/planning.py [STUDIES]

A pilot of 100 calls gives the plan. The effect to find is that of all the other calls, and the studies are drawn from
those. Each call is cut to its first 60 utterances, since a few whole calls would find almost anything.
"""

import os
import sys
from pathlib import Path

import numpy as np

import infotalk

CALLS = Path(os.environ.get("INFOTALK_SHARED", Path(__file__).parents[2] / "shared")) / "data/switchboard/train.csv"
PILOT, UTTERANCES, POWER = 100, 60, 0.8
OPTIONS = {"quiet": True, "language": "en"}
CLAIMS = {
    "claim == 'uptake' and level_a.isna()": lambda talk: infotalk.turns(talk, **OPTIONS),
    "claim == 'partner' and measure == 'recurrence_rate'": lambda talk: infotalk.alignment(
        talk, tagger="none", draws=19, **OPTIONS
    ),
    "claim == 'evenness'": lambda talk: infotalk.trends(
        talk.assign(letters=talk["text"].str.len()).drop(columns="text"), value="letters", **OPTIONS
    ),
}


def main(n_studies=100):
    talk = infotalk.read(CALLS, quiet=True).utterances.query("position <= @UTTERANCES")[["dialogue", "speaker", "text"]]
    rng = np.random.default_rng(0)
    pilot, others = np.split(rng.permutation(talk["dialogue"].unique()), [PILOT])

    def claim_in(calls, which):
        return CLAIMS[which](talk[talk["dialogue"].isin(calls)]).claims.query(which).iloc[0]

    for which in CLAIMS:
        needed = infotalk.units_needed(claim_in(pilot, which), claim_in(others, which)["estimate"], POWER)
        studies = [claim_in(rng.choice(others, needed, replace=False), which) for _ in range(int(n_studies))]
        n_found = sum(claim["verdict"] == "found" for claim in studies)
        print(f"{which}: {needed} calls planned for {POWER:.0%}; found in {n_found} of {n_studies}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
