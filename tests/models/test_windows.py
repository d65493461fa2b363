import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny import spelt_out

from infotalk.errors import OptionError
from infotalk.models.neural.windows import Context, read_dialogue, settle_context
from infotalk.options.context import ContextOptions

WINDOW = 32
lengths = st.lists(st.integers(1, 6) | st.integers(1, 70), min_size=1, max_size=40)
contexts = st.builds(
    Context,
    st.just("all") | st.integers(0, 6),
    st.just("speaker"),
    st.just(WINDOW),
    st.just("max") | st.integers(0, WINDOW - 1),
)


def read(lengths, context):
    """Each utterance's pieces, as (tokens of context, tokens scored). Its label takes two, and its space one."""
    readings = read_dialogue(spelt_out(lengths, "speaker"), context, context.window - 1)
    return [[(piece.seen, len(piece.tokens) - piece.seen) for piece in one.pieces] for one in readings]


@settings(max_examples=150)
@given(lengths, contexts)
def test_every_token_is_scored_once_with_the_promised_context(lengths, context):
    for number, (pieces, length) in enumerate(zip(read(lengths, context), lengths, strict=True)):
        assert sum(scored for _, scored in pieces) == length + 1
        assert all(seen >= 0 and seen + scored < WINDOW for seen, scored in pieces)
        earlier = lengths[0 if context.context == "all" else max(number - context.context, 0) : number]
        history, seen, fits = sum(earlier) + 4 * len(earlier) + 2, pieces[0][0], WINDOW - 2 - length
        least = fits if context.min_context == "max" else min(context.min_context, fits)
        assert seen == history if history <= fits else least <= seen <= history


@given(lengths, contexts)
def test_later_utterances_do_not_move_a_window(lengths, context):
    opening = read(lengths[: len(lengths) // 2 + 1], context)
    assert read(lengths, context)[: len(opening)] == opening


def test_windows_move_in_steps_that_begin_at_an_utterance():
    origins = {5 * at + 2 - seen for at, [(seen, _)] in enumerate(read([1] * 100, Context("all", "speaker", 64, 32)))}
    assert all(origin % 5 == 0 for origin in origins)
    assert len(origins) < 20


def test_the_window_follows_the_model():
    assert settle_context(ContextOptions(), 4096) == Context("all", "newline", 4096, 3072)
    assert settle_context(ContextOptions(), 131_072).window == 8192
    assert settle_context(ContextOptions(), None).window == 2048
    assert settle_context(ContextOptions(), 128) == Context("all", "newline", 128, 96)
    with pytest.raises(OptionError, match="at most 128"):
        settle_context(ContextOptions(window=256), 128)
    with pytest.raises(OptionError, match="below the window"):
        settle_context(ContextOptions(min_context=128), 128)
