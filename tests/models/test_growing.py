"""A dialogue scored while it runs, against `score` on the whole of it."""

import numpy as np
import pandas as pd
import pytest
from tiny import family_tokenizer, make_model, punctuated, talk

import infotalk
from infotalk.analyses.live.stream import open_stream
from infotalk.errors import OptionError
from infotalk.models.neural.network import Network

COLUMNS = ["n_words", "n_tokens", "context_tokens", "bits_alone", "bits_context", "h_alone", "h_context", "mi"]


def assert_as_score(table, **options):
    expected = infotalk.score(table, **options).utterances
    stream = open_stream(options)
    found = pd.DataFrame(map(stream.add, expected["speaker"], expected["text"]))
    np.testing.assert_allclose(found[COLUMNS].astype(float), expected[COLUMNS].astype(float), atol=2e-3)


def with_odd_lines(table):
    table.loc[[9, 20], "text"] = ["?", "go left " * 40]
    return table


@pytest.mark.parametrize(
    "options",
    [{}, {"join": "speaker"}, {"join": "eos"}, {"context": 3}, {"context": "none"}, {"min_context": "max"}],
    ids=str,
)
def test_every_setting_gives_the_bits_of_score_past_the_window(tiny_model, options):
    assert_as_score(with_odd_lines(talk(1, 45)), model=tiny_model("llama")[0], window=48, **options)


@pytest.mark.parametrize("family", ["gpt2", "bloom"])
def test_so_do_learnt_positions_and_a_model_with_its_own_attention(tiny_model, family):
    assert_as_score(talk(1, 40), model=tiny_model(family)[0], window=48, per="character")


@pytest.mark.parametrize("name", ["Qwen2Tokenizer", "LlamaTokenizer"])
@pytest.mark.parametrize("join", ["newline", "space"])
def test_so_do_tokens_that_span_an_utterances_end(tmp_path, name, join):
    make_model(tmp_path, "llama", family_tokenizer(name))
    assert_as_score(punctuated(talk(1, 45)), model=str(tmp_path), window=40, join=join)


def test_so_does_an_ngram(tmp_path):
    infotalk.train(talk(4, 40, seed=1), kind="ngram", output=tmp_path)
    assert_as_score(with_odd_lines(talk(1, 25)), model=str(tmp_path))
    with pytest.raises(OptionError, match="train"):
        open_stream({"model": "ngram"})


def test_only_what_is_new_is_run_and_old_lines_are_dropped(tiny_model, monkeypatch):
    streams = [open_stream({"model": tiny_model()[0], "window": 128}) for _ in range(2)]
    run, lengths = Network.run, []
    monkeypatch.setattr(Network, "run", lambda *given: lengths.append(given[1].tokens.size) or run(*given))
    rows = [stream.add("A", text) for _ in range(100) for stream, text in zip(streams, ["go left", "no"], strict=True)]
    assert np.median(lengths[::2]) == 2 * rows[0]["n_tokens"] + 1
    assert len(streams[0]._score.__self__.lines) * (rows[0]["n_tokens"] + 1) <= 2 * 128
    assert streams[0]._score.__self__.network.network is streams[1]._score.__self__.network.network
