from infotalk.engine.units import independent_units
from infotalk.stats.claims import Claim

from .spec import LONGER, FarewellOptions


def add_farewells(run):
    closing = run.options(FarewellOptions).closing
    letters = run.utterances["text"].str.len().groupby(run.utterances["dialogue"], sort=False)
    farewell = letters.apply(lambda lengths: lengths.tail(closing).mean())
    run.add_measures("dialogues", farewell.reset_index(name="farewell"))
    run.claim([Claim(LONGER, "farewell", independent_units(run).mean(farewell - letters.first()))])
    return {"closing": closing}
