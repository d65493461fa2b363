"""Corpora that are like a real one, with one thing destroyed."""

import numpy as np
import pandas as pd

from infotalk.corpus.summaries import constant_columns
from infotalk.corpus.words import split_words
from infotalk.stats.controls import shuffled_within
from infotalk.store.tables import SPEAKER

# These belong to a place in the dialogue. Any other column that varies belongs to what is said there.
_OF_PLACES = ("position", "start", "end", "topic", "topic_position", "topic_role", "is_cue", "in_sequence")


def _moved(table: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
    moving = table.columns.difference([*constant_columns(table, SPEAKER), *_OF_PLACES], sort=False)
    return table.assign(**table[moving].iloc[rows].set_axis(table.index))


def without_words(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Every word goes anywhere in the corpus. Speakers, turns and lengths stay."""
    words, counts = split_words(table["text"])
    drawn = pd.Series(words.take(rng.permutation(len(words))), dtype="str")
    texts = drawn.groupby(np.repeat(table.index, counts)).agg(" ".join).reindex(table.index, fill_value="")
    return table.assign(text=texts.astype("str")).drop(columns=["raw_text", "pos"], errors="ignore")


def without_order(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Each speaker says the same things in the same places, in a random order."""
    return _moved(table, shuffled_within(table.groupby(SPEAKER, sort=False).ngroup().to_numpy(), rng))


def without_anything(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Every utterance goes anywhere in the corpus. Only who speaks when stays."""
    return _moved(table, rng.permutation(len(table)))


def without_partners(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Each speaker's talk stays whole and in order, among speakers from other dialogues.

    A dialogue keeps its first speaker, by role and name, with its own columns and topics. Its k-th speaker comes from
    the k-th dialogue after it in a random ring. Utterances are woven together by their relative places.
    """
    speakers = table.filter([*SPEAKER, "role"]).drop_duplicates(SPEAKER)
    speakers = speakers.sort_values([name for name in ("role", "speaker") if name in speakers])
    speakers["seat"] = speakers.groupby("dialogue").cumcount()
    ring = pd.Index(rng.permutation(table["dialogue"].unique()))
    rows = table.merge(speakers[[*SPEAKER, "seat"]], on=SPEAKER)
    seat = rows.pop("seat")
    host = (ring.get_indexer(rows["dialogue"]) - seat.to_numpy()) % len(ring)
    place = rows["position"] / rows.groupby("dialogue")["position"].transform("max")
    shared = constant_columns(table, ["dialogue"]).set_index("dialogue")
    rows = rows.assign(dialogue=ring[host], **shared.loc[ring[host]].set_axis(rows.index))
    # Two guests may have had the same label.
    clash = seat.groupby([rows["dialogue"], rows["speaker"]]).transform("nunique") > 1
    rows["speaker"] = rows["speaker"].mask(clash, rows["speaker"] + " " + (seat + 1).astype("str"))
    if "topic" in rows:
        rows["topic"] = rows["topic"].where(seat == 0)
    rows = rows.iloc[np.lexsort((place, pd.Index(table["dialogue"].unique()).get_indexer(rows["dialogue"])))]
    if "topic" in rows:
        rows["topic"] = rows.groupby("dialogue")["topic"].ffill()
    rows["position"] = rows.groupby("dialogue").cumcount() + 1
    return rows.drop(columns=["start", "end", "topic_position", "topic_role"], errors="ignore").reset_index(drop=True)


KINDS = {"words": without_words, "order": without_order, "partners": without_partners, "everything": without_anything}
