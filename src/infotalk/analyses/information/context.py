"""How much of what the context saves is the dialogue's own, and not the model getting used to transcripts."""

import numpy as np
import pandas as pd

from infotalk.analyses.information.spec import CONTEXT
from infotalk.analyses.information.variants import control_bits
from infotalk.engine.run import Run
from infotalk.engine.units import independent_units
from infotalk.errors import NotApplicableError
from infotalk.stats.claims import TOO_FEW, Claim
from infotalk.stats.units import FEWEST_UNITS, Units

_WORDS = 1000  # that are scored again


def _openings(spoken: pd.DataFrame, units: Units, rng: np.random.Generator) -> np.ndarray:
    """Rows of `spoken`: a line a dialogue, of its first utterances, and no more of those than there are lines."""
    count = _WORDS / spoken["n_words"].mean()
    rows = [one for name, one in spoken.groupby("dialogue", sort=False).indices.items() if name in units.dialogues]
    depth = int(min(np.sqrt(count), len(rows) / 2 + 1, np.median(list(map(len, rows)))))
    rows = [one[:depth] for one in rows if len(one) >= depth]
    if depth < 2 or len(rows) < max(depth, FEWEST_UNITS):
        raise NotApplicableError(TOO_FEW)
    return rng.permutation(rows)[: int(count / depth)]


def _claim(run: Run, claim: Claim) -> Claim:
    spoken, units = run.utterances[run.utterances["n_words"] > 0], independent_units(run)
    real = _openings(spoken, units, run.rng("strangers' context"))
    # Each place takes its utterance from one line further on, so all that comes before an utterance is strangers'.
    mixed = np.column_stack([np.roll(place, -number) for number, place in enumerate(real.T)]).ravel()
    places, said = spoken.iloc[real.ravel()], spoken.iloc[mixed]
    bits = control_bits(run, places.assign(text=said["text"].array), "strangers' context")
    savings = said[["n_words"]].assign(
        real=said["bits_alone"] - said["bits_context"], strangers=said["bits_alone"] - bits
    )
    has_context = np.arange(len(said)) % real.shape[1] > 0
    sums = savings[has_context].groupby(said["dialogue"]).sum()
    own, others = (units.shares(sums[name], sums["n_words"]) for name in ("real", "strangers"))
    return claim._replace(test=units.mean(own - others), observed=own.mean(), expected=others.mean())


def add_context_control(run: Run) -> None:
    """Score the openings of some dialogues again, each utterance after talk from other dialogues."""
    run.need("information")
    if run.utterances["bits_context"].notna().any():
        claim = Claim(CONTEXT, "mi")
        try:
            run.claim([_claim(run, claim)])
        except NotApplicableError as error:
            run.claim([claim._replace(why=str(error))])
