"""An invented measure of pairs."""

import numpy as np

from infotalk.analyses.pairs.formulas import PairMeasure
from infotalk.analyses.pairs.step import add_pair_measures
from infotalk.catalogue.declarations import Measure


def mean_gap(values, talk):
    return {"gap": np.abs(values[talk.a].mean(axis=1) - values[talk.b].mean(axis=1))}


def add_gap(run):
    declared = Measure("gap", "the gap in letters", unit="letters", family="gap")
    gap = PairMeasure(mean_gap, ("gap",), controls=("pseudo",), own=declared)
    return add_pair_measures(run, gap, run.utterances["text"].str.len().to_numpy())
