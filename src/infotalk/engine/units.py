"""The independent units of a run's corpus, which every test takes from here."""

import pandas as pd

from infotalk.catalogue.registry import CORPUS
from infotalk.corpus.repeats import find_copies
from infotalk.engine.run import Run
from infotalk.stats.units import Units


def copied_dialogues(run: Run) -> pd.Series:
    return find_copies(run.utterances[run.details[CORPUS]["columns"]["utterances"]])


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
