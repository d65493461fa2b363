"""Dropping the scripted opening of each dialogue (`--skip-through`)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from infotalk.corpus.files import Log
from infotalk.errors import Note, OptionError


def skip_opening(table: pd.DataFrame, labels: Sequence[str], log: Log) -> pd.DataFrame:
    """The rows after each dialogue's last one whose topic contains one of `labels`, in any case."""
    if not labels:
        return table
    if "topic" not in table:
        raise OptionError("--skip-through needs topic labels, and the input has none. Name them: --columns topic=COL")
    topics = table["topic"].astype("str").str.lower()
    scripted = np.any([topics.str.contains(label.lower(), regex=False, na=False) for label in labels], axis=0)
    rows = np.arange(1, len(table) + 1)
    last = pd.Series(rows * scripted).groupby(table["dialogue"].to_numpy()).transform("max").to_numpy()
    if (rows <= last).all():
        raise OptionError(f"--skip-through {','.join(labels)} leaves no utterances. Name only the opening's labels")
    log.notes.append(Note("--skip-through", "", f"dropped {(rows <= last).sum():,} utterances"))
    whole = table["dialogue"][last == 0].unique()
    log.notes.extend(Note("--skip-through", name, "no topic label matches, so it is kept whole") for name in whole)
    return table[rows > last]
