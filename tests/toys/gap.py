"""An invented measure of pairs."""

import numpy as np

from infotalk.analyses.pairs.formulas import PairMeasure
from infotalk.analyses.pairs.step import add_pair_measures


def mean_gap(values, talk):
    return {"gap": np.abs(values[talk.a].mean(axis=1) - values[talk.b].mean(axis=1))}


def add_gap(run):
    gap = PairMeasure(mean_gap, {"gap": "The gap in letters"}, controls=("pseudo",))
    return add_pair_measures(run, "gap", [gap], run.utterances["text"].str.len().to_numpy())
