"""Where scores go in a result, whether they were just made or came with the input."""

import pandas as pd

from infotalk.measures.information import summarise_information
from infotalk.pipeline.run import Run
from infotalk.store.tables import KEYS, Table

WORD_COLUMNS = ["bits_alone", "bits_context", "bits_context_corrected"]


def add_information(run: Run, scores: pd.DataFrame, word_bits: Table | None) -> None:
    """Add each utterance's scores and each word's, and their summaries for speakers and dialogues."""
    run.add_columns("utterances", scores[["n_words"]].fillna(0).astype(int), "length")
    run.add_columns("utterances", scores.drop(columns="n_words"), "information")
    if word_bits is not None:
        run.add_columns("words", word_bits)
    for name in ("speakers", "dialogues"):
        run.add_columns(name, summarise_information(run.utterances[KEYS[name]].join(scores), KEYS[name]), "information")
