"""Which turns follow a script. A scripted exchange shows nothing of how two people respond to each other."""

import numpy as np
import pandas as pd

from infotalk.analyses.alignment.items import Items
from infotalk.corpus.arrays import opens_run, run_first

_SHORTEST_PHRASE = 3  # words; "okay then" recurs without any script
_PHRASE_SHARE = 0.1  # of the dialogues; a script may have several versions
_END_TURNS = 12  # at most, and no more than a quarter of the dialogue
_WORD_SHARE, _FEWEST_WITH_WORD = 0.25, 3  # dialogues; a single word recurs more easily than a phrase
_TIMES_AS_OFTEN = 3  # at an end as elsewhere, for a word to belong to that end


def _n_dialogues_with(codes: np.ndarray, dialogue: np.ndarray) -> np.ndarray:
    """For each code, the number of dialogues that have it. Dialogue -1 does not count."""
    return pd.Series(dialogue).where(dialogue >= 0).groupby(codes).transform("nunique").to_numpy()


def _has_word_of_the_end(turns: Items, at_end: np.ndarray, dialogue: np.ndarray) -> np.ndarray:
    """Whether each turn is at the end, with a word that many dialogues have there and seldom elsewhere."""
    there = turns.where(at_end.repeat(turns.counts))
    n_there, n_in_all = np.bincount(there.codes)[there.codes], np.bincount(turns.codes)[there.codes]
    n_elsewhere = len(turns.codes) - len(there.codes)
    belongs = n_there * n_elsewhere >= _TIMES_AS_OFTEN * (n_in_all - n_there) * len(there.codes)
    fewest = max(_FEWEST_WITH_WORD, _WORD_SHARE * (dialogue.max() + 1))
    return there.where(belongs & (_n_dialogues_with(there.codes, dialogue[there.owners()]) >= fewest)).counts > 0


def opening_and_close(dialogue: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether each turn is among its dialogue's first few, and among its last."""
    before, size = np.arange(len(dialogue)) - run_first(opens_run(dialogue)), np.bincount(dialogue)[dialogue]
    n_turns = np.minimum(size / 4, _END_TURNS)
    return before < n_turns, size - 1 - before < n_turns


def scripted_turns(utterances: Items, *, turn: np.ndarray, dialogue: np.ndarray, is_copy: np.ndarray) -> np.ndarray:
    """Whether each turn has a phrase that many dialogues share word for word, or is part of a greeting or farewell.

    `turn` numbers each utterance's turn. `dialogue` and `is_copy` are of the turns: a copy makes no script.
    """
    counted = pd.factorize(np.where(is_copy, np.nan, dialogue))[0]
    fewest = max(2, _PHRASE_SHARE * (counted.max() + 1))
    is_shared = _n_dialogues_with(utterances.fingerprints(), counted[turn]) >= fewest
    is_scripted = np.bincount(turn, is_shared & (utterances.counts >= _SHORTEST_PHRASE)) > 0
    for at_end in opening_and_close(dialogue):
        is_scripted |= _has_word_of_the_end(utterances.grouped(turn), at_end, counted)
    return is_scripted
