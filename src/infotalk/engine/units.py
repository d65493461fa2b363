"""The independent units of a run's corpus, which every test takes from here."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.catalogue.registry import CORPUS
from infotalk.corpus.conventions import convention_sets
from infotalk.corpus.repeats import find_copies
from infotalk.engine.run import Run
from infotalk.stats.obstacles import CorpusSize
from infotalk.stats.units import Units


def copied_dialogues(run: Run) -> pd.Series:
    return find_copies(run.utterances[run.details[CORPUS]["columns"]["utterances"]])


class _Conventions(NamedTuple):
    of_dialogues: pd.Series


def conventions_of(run: Run, dialogues: pd.Series) -> np.ndarray:
    """For rows with these dialogues, a number that those share which were written down alike. Strangers share it."""
    sets = run.kept(_Conventions, lambda: _Conventions(convention_sets(run.utterances))).of_dialogues
    return sets.to_numpy()[sets.index.get_indexer(dialogues)]


def independent_units(run: Run) -> Units:
    def build() -> Units:
        table = run.utterances
        dialogues = pd.Index(table["dialogue"].unique()).difference(copied_dialogues(run).index, sort=False)
        if "participant" not in table:
            return Units.of(dialogues)
        people = table[["dialogue", "participant"]].drop_duplicates()
        return Units.of(dialogues, people.set_index("dialogue")["participant"])

    return run.kept(Units, build)


def units_within_dialogues(run: Run) -> tuple[Units, pd.Series]:
    """The units for a claim that is fair within one dialogue, and the name of each utterance's unit.

    They are the dialogues, or stretches of the talk if there are few dialogues.
    """
    return independent_units(run).in_stretches(run.utterances["dialogue"])


def corpus_size(run: Run) -> CorpusSize:
    if "utterances" not in run.tables:
        return CorpusSize()
    units = independent_units(run)
    units = units.given_them or units
    n_counted = len(units.dialogues)
    return CorpusSize(run.utterances["dialogue"].nunique(), units.count(np.arange(n_counted), df=n_counted))
