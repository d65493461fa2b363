"""Uptake: the share of a turn's words that the reply repeats, with rare words counting for more.

It is Demszky et al.'s (2021) word overlap, with weights in place of a list of words to leave out.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from infotalk.measures.pairs import ratio
from infotalk.measures.reuse.items import Items

STEM = 4  # letters: enough to join "divide" and "dividing" in any language that inflects at the end
_PEERS = 4  # turns of one speaker that count as being of like length


def stem_sets(turns: Items, forms: pd.Series) -> sparse.csr_array:
    """Turns by stems: 1 where the turn has a word that starts so. Numbers stay whole."""
    stems, distinct = pd.factorize(forms.where(forms.str.contains(r"\d"), forms.str[:STEM]))
    places = (turns.owners(), stems[turns.codes])
    return sparse.csr_array((np.ones(len(turns.codes)), places), (len(turns.counts), len(distinct))).sign()


def _shares(sets: sparse.csr_array, prompts: np.ndarray) -> sparse.coo_array:
    """For each prompt, each stem's share of its weight. A stem weighs the log of how rare it is among all turns."""
    rarity = np.log((sets.shape[0] + 1) / np.maximum(sets.sum(axis=0), 1))
    shares = sets[prompts].tocoo()
    weights = rarity[shares.col]
    shares.data = weights / np.bincount(shares.row, weights)[shares.row]
    return shares


def _peer_groups(n_words: np.ndarray, speaker: np.ndarray) -> np.ndarray:
    """Each speaker's turns in groups of about `_PEERS`, by length. Turns of one length stay together."""
    own = pd.Series(n_words).groupby(speaker)
    last_group = np.maximum(own.transform("size") // _PEERS - 1, 0)
    group = np.minimum((own.rank(method="min") - 1) // _PEERS, last_group)
    return group.groupby([speaker, group]).ngroup().to_numpy()


def uptake(sets: sparse.csr_array, n_words: np.ndarray, speaker: np.ndarray, replies: np.ndarray) -> pd.DataFrame:
    """For each reply: its `uptake` of the turn before it, and the mean that its peers would have in its place.

    A reply's peers are its speaker's other turns of like length. The one that the prompt itself answered is left out,
    or a speaker who is echoed would seem to take up less than `chance`.
    """
    shares, groups = _shares(sets, replies - 1), _peer_groups(n_words, speaker)

    def taken_up(table: sparse.csr_array, rows: np.ndarray) -> np.ndarray:
        return np.bincount(shares.row, shares.data * table[rows[shares.row], shares.col], len(replies))

    members = sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))
    by_group = (members @ sets).sorted_indices()
    own = taken_up(sets, replies)
    is_peer_answered = (replies >= 2) & (groups[replies - 2] == groups[replies])
    of_peers = taken_up(by_group, groups[replies]) - own - is_peer_answered * taken_up(sets, replies - 2)
    n_peers = np.bincount(groups)[groups[replies]] - 1 - is_peer_answered
    return pd.DataFrame({"uptake": own.clip(max=1), "chance": ratio(of_peers, n_peers)})
