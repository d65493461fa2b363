"""Whether studies of the size that `units_needed` plans find an effect as often as planned, on Switchboard.

Usage: python studies/planning.py [STUDIES]

Each study is planned from a pilot of 60 calls, and then drawn from the other calls. The effect to find is that of
the whole corpus. Each call is cut to its first 60 utterances, since a few whole calls would find almost anything.
"""

import os
import sys
from pathlib import Path

import numpy as np

import infotalk

CALLS = Path(os.environ.get("INFOTALK_SHARED", Path(__file__).parents[2] / "shared")) / "data/switchboard/train.csv"
PILOT, STUDIES_A_PILOT, UTTERANCES, POWER = 60, 5, 60, 0.8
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
    rng = np.random.default_rng(1)
    calls = np.asarray(talk["dialogue"].unique())

    def claim_in(chosen, which):
        return CLAIMS[which](talk[talk["dialogue"].isin(chosen)]).claims.query(which).iloc[0]

    for which in CLAIMS:
        effect, sizes, n_found = claim_in(calls, which)["estimate"], [], 0
        for _ in range(int(n_studies) // STUDIES_A_PILOT):
            pilot, others = np.split(rng.permutation(calls), [PILOT])
            sizes.append(infotalk.units_needed(claim_in(pilot, which), effect, POWER))
            for _ in range(STUDIES_A_PILOT):
                n_found += claim_in(rng.choice(others, sizes[-1], replace=False), which)["verdict"] == "found"
        planned = f"{min(sizes)} to {max(sizes)} calls planned for {POWER:.0%}"
        print(f"{which}: {planned}; found in {n_found} of {len(sizes) * STUDIES_A_PILOT}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
