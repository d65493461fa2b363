"""Where a measure of utterances goes."""

import pandas as pd

from infotalk.pipeline.run import Run
from infotalk.store.tables import KEYS


def add_utterance_measures(run: Run, values: pd.DataFrame) -> None:
    """Add columns to `utterances`, and their means to `speakers` and `dialogues`. Their family is the step's name."""
    run.add_columns("utterances", values, run.step.name)
    for name in ("speakers", "dialogues"):
        means = values.astype(float).groupby([run.utterances[key] for key in KEYS[name]], sort=False).mean()
        run.add_columns(name, means.reset_index(), run.step.name)
