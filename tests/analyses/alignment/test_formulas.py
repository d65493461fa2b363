"""Each fast measure against a slow one that follows its definition."""

from collections import Counter
from itertools import groupby
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from paired import real_talk
from scipy.stats import entropy

from infotalk.analyses.alignment.coordination import markers
from infotalk.analyses.alignment.expressions import Wording, shared_expressions
from infotalk.analyses.alignment.formulas import Repeatable, cross_recurrence, partner_repetition, repetition_counts
from infotalk.analyses.alignment.items import Items, loose_tokens_of, word_items
from infotalk.analyses.pairs.formulas import Talk
from infotalk.analyses.turns.timing import find_transfers, turn_taking


def dialogues(speakers="AB"):
    utterance = st.lists(st.sampled_from(["go", "up", "left", "1", "okay"]), min_size=1, max_size=6)
    turns = st.lists(st.tuples(st.sampled_from(speakers), utterance), min_size=2, max_size=10)
    return turns.filter(lambda lines: {"A", "B"} <= {speaker for speaker, _ in lines})


def encode(lines):
    words, forms = word_items(pd.Series([" ".join(words) for _, words in lines]))
    return words, forms, real_talk([speaker for speaker, _ in lines])


@given(dialogues("ABC"))
def test_repetition_counts_what_earlier_utterances_have(lines):
    words, forms, talk = encode(lines)
    kind = Repeatable(words, {"charrep": forms.str.len().to_numpy()})
    counts = repetition_counts(kind, np.zeros(len(lines), int), pd.factorize(pd.Series([s for s, _ in lines]))[0])

    def repeated(number, sources):
        earlier = {word for speaker, said in lines[:number] if speaker in sources for word in said}
        return sum(len(word) for word in lines[number][1] if word in earlier)

    for number, (speaker, _) in enumerate(lines):
        expected = [repeated(number, sources) for sources in ("ABC", speaker, "ABC".replace(speaker, ""))]
        assert list(counts.loc[number, ["charrep_count", "charrep_self_count", "charrep_partner_count"]]) == expected
    rate = sum(repeated(number, "B") for number in talk.slots_a) / counts["charrep_total"][talk.slots_a].sum()
    assert partner_repetition(kind, talk)["charrep_partner_rate_ab"] == pytest.approx([rate])


@pytest.mark.parametrize("short", [1, 2, 24])
@given(dialogues())
def test_shared_expressions_follow_their_definition(short, lines):
    words, forms, talk = encode(lines)
    spans = [[(i, j) for i in range(len(said)) for j in range(i + 1, len(said) + 1)] for _, said in lines]
    first = {}
    for number, (speaker, said) in enumerate(lines):
        for i, j in spans[number]:
            first.setdefault(tuple(said[i:j]), {}).setdefault(speaker, number)
    expressions, covered = set(), Counter()
    for number, (speaker, said) in enumerate(lines):
        shared = [(i, j) for i, j in spans[number] if len(first[tuple(said[i:j])]) == 2 and set(said[i:j]) != {"1"}]
        free = [(i, j) for i, j in shared if sum(k <= i and j <= m for k, m in shared) == 1]
        expressions |= {tuple(said[i:j]) for i, j in free}
        established = [(i, j) for i, j in free if max(first[tuple(said[i:j])].values()) <= number]
        covered[speaker] += len({place for i, j in established for place in range(i, j)})
    with patch("infotalk.analyses.alignment.expressions._SHORT", short):
        found = shared_expressions(Wording(words, (forms != "1").to_numpy()), talk)
    assert found["expression_variety"] * len(words.codes) == pytest.approx([len(expressions)])
    assert found["expression_repetition"] * len(words.codes) == pytest.approx([covered.total()])
    assert found["expression_reuse_ba"] * words.counts[talk.slots_b].sum() == pytest.approx([covered["B"]])


@pytest.mark.parametrize("period", [1, 7, 30_000])
def test_a_passage_that_both_say_is_one_expression_however_long(period):
    passage = [f"w{number % period}" for number in range(30_000)]
    words, forms, talk = encode([("A", passage), ("B", passage)])
    found = shared_expressions(Wording(words, np.ones(len(forms), bool)), talk)
    assert found["expression_variety"] == pytest.approx([1 / 60_000])
    assert (found["expression_reuse_ab"], found["expression_reuse_ba"]) == (0, 1)


@given(dialogues())
def test_cross_recurrence_is_that_of_the_whole_plot(lines):
    words, _, talk = encode(lines)
    a, b = (np.array([word for speaker, said in lines if speaker == name for word in said]) for name in "AB")
    plot = a[:, None] == b
    runs = [len(list(run)) for k in range(-len(a), len(b)) for point, run in groupby(plot.diagonal(k)) if point]
    long = [length for length in runs if length > 1]
    expected = {
        "recurrence_rate": plot.mean(),
        "determinism": sum(long) / sum(runs) if runs else np.nan,
        "mean_line": np.mean(long) if long else np.nan,
        "line_entropy": entropy(list(Counter(long).values()), base=2) if long else np.nan,
    }
    found = {name: values[0] for name, values in cross_recurrence(words, talk).items()}
    assert found == pytest.approx(expected, nan_ok=True)


@given(dialogues(), st.integers(0, 99))
def test_versions_in_one_batch_do_not_mix(lines, seed):
    words, forms, talk = encode(lines)
    strangers = np.random.default_rng(seed).integers(len(lines), size=(3, len(talk.slots_b)))
    for function, data in ((cross_recurrence, words), (shared_expressions, Wording(words, np.ones(len(forms))))):
        together = pd.DataFrame(function(data, talk._replace(a=np.tile(talk.a, (3, 1)), b=strangers)))
        apart = [pd.DataFrame(function(data, talk._replace(b=one[None]))) for one in strangers]
        pd.testing.assert_frame_equal(together, pd.concat(apart, ignore_index=True))


def test_function_words_are_found_in_contractions_and_compounds():
    words, forms = word_items(pd.Series(["It’s", "L'eau", "up-and-down", "item", "mill's"]))
    marked = markers(words, forms, {"pronoun": ["it"], "article": ["l"], "other": ["and", "s"]})
    assert marked.astype(int).tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0], [0, 0, 0]]


def test_feedback_within_a_turn_is_overlap_but_no_transfer():
    speakers = list("ABABA")
    start, end = np.array([[0, 4], [1, 2], [4.5, 6], [5.5, 8], [8.25, 9]]).T
    timing = find_transfers(start, end, np.zeros(5, int), np.array([0, 1, 0, 1, 0]))
    assert timing.offset == pytest.approx([np.nan, np.nan, np.nan, -0.5, 0.25], nan_ok=True)
    assert np.isnan(turn_taking(timing, real_talk(speakers))["floor_transfer_offset_ab"])  # one is too few
    later = 9 * np.arange(5).repeat(5)
    timing = find_transfers(np.tile(start, 5) + later, np.tile(end, 5) + later, later * 0, np.tile([0, 1, 0, 1, 0], 5))
    assert turn_taking(timing, real_talk(speakers * 5)) == pytest.approx(
        {
            "floor_transfer_offset_ab": 0.25,
            "floor_transfer_offset_ba": -0.5,
            "overlapping_transfers_ab": 0,
            "overlapping_transfers_ba": 1,
            "overlap": 1.5 / 8.25,
        }
    )


def test_no_offset_spans_an_untimed_utterance_or_two_dialogues():
    start = np.array([0, np.nan, 9, 0, 2])
    timing = find_transfers(start, start + 1, np.array([0, 0, 0, 1, 1]), np.array([0, 1, 1, 2, 3]))
    assert timing.offset == pytest.approx([np.nan] * 4 + [1], nan_ok=True)


def test_a_paced_stranger_begins_an_utterance_whenever_the_partner_does():
    # Every utterance opens with the same item, and nothing else is repeated. Row 4 and row 5 are the stranger's.
    counts = np.array([1, 1, 1, 5, 5, 1])
    items = Items(np.arange(1, counts.sum() + 1), counts)
    items.codes[items.starts] = 0
    talk = Talk.real(np.array([0, 2]), np.array([1, 3])).with_partners(np.array([[1, 3], [4, 5]]))
    tokens = loose_tokens_of(items, talk._replace(paced=True))
    for stream in (2, 3):
        assert tokens.slot[(tokens.stream == stream) & (tokens.code == 0)].tolist() == [1, 3]
    assert tokens.totals()[1].tolist() == [6, 6]
