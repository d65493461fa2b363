import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from infotalk.stats.controls import own_utterances, shuffled_within, stranger_dialogues, stranger_utterances

GROUPS = st.lists(st.integers(0, 5), min_size=1, max_size=40).map(np.array)


@given(GROUPS)
def test_a_shuffle_moves_rows_only_within_their_groups(groups):
    for rows in shuffled_within(groups, np.random.default_rng(0), 3):
        assert sorted(rows) == list(range(len(groups)))
        assert (groups[rows] == groups).all()


@given(GROUPS)
def test_each_of_a_speakers_utterances_stands_in_once_for_one_next_in_length(speakers):
    rng = np.random.default_rng(0)
    lengths = rng.permutation(len(speakers))
    others, rows = own_utterances(speakers, lengths, rng), np.arange(len(speakers))
    ranks = pd.Series(lengths).groupby(speakers).rank().to_numpy()
    assert sorted(others) == rows.tolist()
    assert (speakers[others] == speakers).all()
    assert ((others == rows) == (np.bincount(speakers)[speakers] == 1)).all()
    assert np.abs(ranks[others] - ranks).max() <= 2


def test_a_line_of_a_script_gets_the_same_line_under_the_same_conventions():
    dialogues = np.repeat([0, 1, 2], [4, 4, 6])
    others = stranger_utterances(
        np.array([0, 3]),
        np.random.default_rng(0),
        dialogues=dialogues,
        lengths=np.ones(14),
        conventions=dialogues == 1,
    )
    assert others[0] in (8, 10)  # as far from the start, or from the end
    assert others[1] in (11, 13)


def test_a_dialogue_alone_in_its_conventions_has_no_stranger():
    talk = pd.DataFrame({"dialogue": list("abc"), "convention": [0, 1, 0]})
    assert stranger_dialogues(talk).tolist() == [2, -1, 0]
