import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from infotalk.models.neural.packing import BLOCK, Request, batches, trees

sequences = st.lists(st.lists(st.integers(1, 3), min_size=1, max_size=50), min_size=1, max_size=30)


def requests_for(tokens):
    return [Request(np.array(one), np.arange(len(one))) for one in tokens]


def prefixes(tokens):
    return [one[: place + 1] for one in tokens for place in range(len(one))]


@given(sequences, st.integers(1, 200))
def test_a_node_of_a_tree_sees_exactly_its_own_prefix(tokens, budget):
    seen = {}
    for pack in trees(requests_for(tokens), budget):
        for slot, node in zip(pack.slots, pack.rows[pack.take], strict=True):
            visible = pack.tree.keys[node // BLOCK][pack.tree.visible[node // BLOCK, node % BLOCK]]
            assert pack.tree.depths[visible].tolist() == list(range(len(visible)))
            seen[slot] = pack.tokens[0, visible].tolist()
    assert [seen[slot] for slot in range(len(seen))] == prefixes(tokens)


@given(sequences)
def test_a_tree_runs_each_distinct_prefix_once(tokens):
    (pack,) = trees(requests_for(tokens), 10_000)
    assert (pack.tokens > 0).sum() == len(set(map(tuple, prefixes(tokens))))


@given(sequences, st.integers(1, 200), st.booleans())
def test_batches_answer_every_place_and_run_no_sequence_twice(tokens, budget, pad):
    packs, seen = list(batches(requests_for(tokens), budget, pad=pad)), {}
    for pack in packs:
        assert pad or pack.tokens.all()
        for slot, at in zip(pack.slots, pack.rows[pack.take], strict=True):
            row, place = divmod(at, pack.tokens.shape[1])
            seen[slot] = pack.tokens[row, : place + 1].tolist()
    assert [seen[slot] for slot in range(len(seen))] == prefixes(tokens)
    assert sum(len(pack.tokens) for pack in packs) == len(set(map(tuple, tokens)))
