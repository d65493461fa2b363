import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from infotalk.errors import OptionError
from infotalk.models.neural.windows import Context, Stream, plan_pieces, settle_context
from infotalk.options.score import ContextOptions

WINDOW = 32
lengths = st.lists(st.integers(1, 6) | st.integers(1, 70), min_size=1, max_size=40)
contexts = st.builds(
    Context,
    st.just("all") | st.integers(0, 6),
    st.just("speaker"),
    st.just(WINDOW),
    st.just("max") | st.integers(0, WINDOW - 1),
)


def stream_of(counts):
    """Each utterance has a label of two tokens before it and a separator after it."""
    leads = np.cumsum([0, *(count + 3 for count in counts)])
    return Stream(np.zeros(leads[-1]), leads[:-1].tolist(), (leads[:-1] + 2).tolist(), (leads[1:] - 1).tolist())


@settings(max_examples=300)
@given(lengths, contexts)
def test_every_token_is_scored_once_with_the_promised_context(counts, context):
    stream = stream_of(counts)
    pieces = list(plan_pieces(stream, context))
    scored = [at for piece in pieces for at in range(piece.start, piece.end)]
    assert scored == [at for start, end in zip(stream.starts, stream.ends, strict=True) for at in range(start, end)]
    assert all(piece.origin <= piece.start and piece.end - piece.origin < WINDOW for piece in pieces)
    first = {piece.start: piece for piece in pieces}
    for number, (start, count) in enumerate(zip(stream.starts, counts, strict=True)):
        history = start - stream.leads[0 if context.context == "all" else max(number - context.context, 0)]
        seen, fits = start - first[start].origin, WINDOW - 1 - count
        least = fits if context.min_context == "max" else min(context.min_context, fits)
        assert seen == history if history <= fits else least <= seen <= history


@given(lengths, contexts)
def test_later_utterances_do_not_move_a_window(counts, context):
    opening = list(plan_pieces(stream_of(counts[: len(counts) // 2]), context))
    assert list(plan_pieces(stream_of(counts), context))[: len(opening)] == opening


def test_windows_move_in_steps_that_begin_at_an_utterance():
    stream = stream_of([2] * 100)
    origins = {piece.origin for piece in plan_pieces(stream, Context("all", "speaker", 64, 32))}
    assert origins < set(stream.leads)
    assert len(origins) < 20


def test_the_window_follows_the_model():
    assert settle_context(ContextOptions(), 8192) == Context("all", "newline", 1024, 768)
    assert settle_context(ContextOptions(), 128) == Context("all", "newline", 128, 96)
    with pytest.raises(OptionError, match="at most 128"):
        settle_context(ContextOptions(window=256), 128)
    with pytest.raises(OptionError, match="below the window"):
        settle_context(ContextOptions(min_context=128), 128)
