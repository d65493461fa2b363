"""Uptake: how much of a turn the reply repeats, with rare words counting for more.

It is word overlap, as in Demszky et al. (2021), with weights in place of a list of words to leave out.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy import sparse

from infotalk.analyses.alignment.items import Items
from infotalk.corpus.arrays import opens_run, run_first
from infotalk.stats.controls import beyond_drift, nearby_turns, peer_turns

STEM = 4  # letters: enough to join "divide" and "dividing" in any language that inflects at the end
ENOUGH = 8  # words: nobody repeats the whole of a long turn, so this many of them count as all


def _first_places(turns: Items, forms: pd.Series) -> sparse.csr_array:
    """For each turn and stem, the number of the turn's first word with that stem. Numerals are not cut to stems."""
    stem_of_form, distinct = pd.factorize(forms.where(forms.str.contains(r"\d"), forms.str[:STEM]))
    owners, stems = turns.owners(), stem_of_form[turns.codes]
    firsts = np.flatnonzero(~pd.Index(owners * len(distinct) + stems).duplicated())
    places = firsts - turns.starts[owners[firsts]] + 1
    return sparse.csr_array((places, (owners[firsts], stems[firsts])), (len(turns.counts), len(distinct)))


def _worth(places: sparse.csr_array) -> sparse.csr_array:
    """What it counts to repeat each stem of each turn. A stem weighs the log of how rare it is among all turns."""
    worth = places.sign().astype(float)
    n_stems = np.diff(places.indptr)
    rarity = np.log((places.shape[0] + 1) / np.maximum(worth.sum(axis=0), 1))
    full_marks = (worth @ rarity) * np.minimum(ENOUGH / n_stems, 1)
    worth.data = rarity[worth.indices] / np.repeat(full_marks, n_stems)
    return worth


def uptake(
    turns: Items, forms: pd.Series, *, dialogue: np.ndarray, speaker: np.ndarray, stranger_kind: np.ndarray | None
) -> pd.DataFrame:
    """For each turn but a dialogue's first, under its number: its `uptake` of the turn before, and some excesses.

    `beyond_chance` is over the speaker's other turns. `beyond_strangers` is over the turns at the same point of other
    dialogues of its `stranger_kind`, which share any stages of a task. Each other turn is put in the reply's place,
    and the longer of the two is cut to the other's length.

    Without strangers there is `beyond_nearby`, over what the drift of the talk would give. So little talk needs a
    `weight` too, since the uptake of a turn of few words is mostly noise.
    """
    number = np.arange(len(dialogue)) - run_first(opens_run(dialogue))
    replies = np.flatnonzero(number > 0)
    places = _first_places(turns, forms)
    prompts = _worth(places)[replies - 1].tocoo()

    def places_in(others: np.ndarray) -> np.ndarray:
        """Where each stem of each prompt comes in the turn that is given for it; 0 if it does not."""
        return places[others[prompts.row], prompts.col]

    def taken_up(word_numbers: np.ndarray, n_words: np.ndarray) -> np.ndarray:
        is_repeated = (word_numbers > 0) & (word_numbers <= n_words[prompts.row])
        return np.bincount(prompts.row, prompts.data * is_repeated).round(12).clip(max=1)

    in_reply = places_in(replies)

    def excess(stand_ins: Iterable[np.ndarray]) -> pd.Series:
        excesses = []
        for peers in (peers_of_all[replies] for peers_of_all in stand_ins):
            n_words = np.minimum(turns.counts[replies], turns.counts[peers])
            difference = taken_up(in_reply, n_words) - taken_up(places_in(peers), n_words)
            # The turn that the prompt answered is no peer, or a speaker who is echoed would seem to be below chance.
            excesses.append(np.where((peers == replies) | (peers == replies - 2), np.nan, difference))
        return pd.DataFrame(np.transpose(excesses), replies).mean(axis=1)

    columns = {"beyond_chance": excess(peer_turns(turns.counts, speaker))}
    if stranger_kind is None:
        near, far = (excess(nearby_turns(speaker, far=far)) for far in (False, True))
        columns["beyond_nearby"] = beyond_drift(near, far)
        columns["weight"] = pd.Series(np.minimum(np.diff(places.indptr)[replies - 1], ENOUGH), replies)
    else:
        kind = number * (stranger_kind.max() + 1) + stranger_kind
        columns["beyond_strangers"] = excess(peer_turns(turns.counts, kind))
    return pd.DataFrame({"uptake": taken_up(in_reply, turns.counts[replies]), **columns}, replies)
