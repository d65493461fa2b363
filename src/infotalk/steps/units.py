"""The independent units of a run's corpus, which every test takes from here."""

import pandas as pd

from infotalk.corpus.repeats import find_copies
from infotalk.pipeline.run import Run
from infotalk.stats.units import Units


def copied_dialogues(run: Run) -> pd.Series:
    return find_copies(run.utterances[run.details["corpus"]["columns"]["utterances"]])


def independent_units(run: Run) -> Units:
    if run.job.units is None:
        table = run.utterances
        dialogues = pd.Index(table["dialogue"].unique()).difference(copied_dialogues(run).index, sort=False)
        people = table[["dialogue", "participant"]].drop_duplicates() if "participant" in table else None
        run.job.units = Units.of(dialogues, None if people is None else people.set_index("dialogue")["participant"])
    return run.job.units
