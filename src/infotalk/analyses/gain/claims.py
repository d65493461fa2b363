"""The claims about information gain. They are a step apart, since they are quick to make again and gain is not."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from infotalk.analyses.gain.spec import GAIN, SWITCH
from infotalk.engine.run import Run
from infotalk.engine.units import independent_units
from infotalk.errors import NotApplicableError
from infotalk.stats.claims import Claim
from infotalk.stats.lines import centred
from infotalk.stats.units import Units


def _reply(tokens: pd.DataFrame, units: Units) -> Claim:
    """Any utterance of the dialogue shows its subject and its language. Does the one just before help more?"""
    claim = Claim(GAIN, "ig")
    if "ig_shuffled" not in tokens or tokens["ig_shuffled"].isna().all():
        return claim._replace(why="it takes a sample with other contexts (--pseudo-pairs), from several dialogues")
    sample = tokens.dropna(subset="ig_shuffled").groupby("dialogue")
    real, other = (units.shares(sample[name].sum(), sample.size()) for name in ("ig", "ig_shuffled"))
    return claim._replace(test=units.mean(real - other), observed=real.mean(), expected=other.mean())


def _switches(run: Run, units: Units) -> Iterator[Claim]:
    """Words that switch against words of the same language, speaker and dialogue that do not, by their first tokens."""
    keys, home = (
        ["dialogue", "position", "word_index"],
        "words" if "language" in run.tables.columns("words") else "utterances",
    )
    languages = run.tables[home].filter([*keys, "language"])
    tokens = run.tables["tokens"].drop_duplicates(keys).dropna(subset="ig_adjusted").merge(languages, "left")
    for place, rows in (("first", tokens[tokens["token_index"] == 1]), ("later", tokens[tokens["token_index"] > 1])):
        groups = rows.groupby(["dialogue", "speaker", "language"], dropna=False).ngroup().to_numpy()
        x = pd.Series(centred(rows["is_switch"].to_numpy(float), groups), rows.index)
        sums = (one.groupby(rows["dialogue"]).sum() for one in (x * rows["ig_adjusted"], np.square(x)))
        yield Claim(SWITCH, "ig_adjusted", units.mean(units.shares(*sums)), label=place)


def add_gain_claims(run: Run) -> None:
    if not run.holds("gain"):
        raise NotApplicableError("there is no gain to test")
    run.need("gain")
    units = independent_units(run)
    run.claim([_reply(run.tables["tokens"], units), *(_switches(run, units) if "switches" in run.tables else ())])
