"""The GRU and fine-tuning, from the commands, on tiny models with random weights."""

import numpy as np
import pytest
import torch
import transformers
from route_talk import route_talk

import infotalk
from infotalk.analyses.information import finetune
from infotalk.errors import InfotalkError, ModelError
from infotalk.models.neural.gru import train_tokenizer

QUICK = {"quiet": True, "no_figures": True, "device": "cpu"}
TUNING = {"epochs": 2, "learning_rate": 0.01, "train_window": 32}
TALK, OTHER = route_talk(), route_talk(2, 8, seed=1)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder, tokenizer = tmp_path_factory.mktemp("base"), train_tokenizer(TALK["text"])
    torch.manual_seed(0)
    sizes = {"n_positions": 64, "n_embd": 32, "n_layer": 1, "n_head": 2, "bos_token_id": 0, "eos_token_id": 0}
    transformers.GPT2LMHeadModel(transformers.GPT2Config(vocab_size=len(tokenizer), **sizes)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def gru(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gru")
    infotalk.train(TALK, kind="gru", epochs=5, batch_size=4, output=folder, **QUICK)
    return folder


def test_a_saved_gru_gives_the_bits_of_a_plain_loop(gru):
    model, tokenizer = (
        auto.from_pretrained(gru) for auto in (transformers.AutoModelForCausalLM, transformers.AutoTokenizer)
    )
    result, history = infotalk.score(OTHER[:8], model=gru, **QUICK), [tokenizer.bos_token_id]
    for row in result.utterances.itertuples():
        ids = tokenizer.encode(row.text)
        for before, found in ((history, row.bits_context), (history[:1], row.bits_alone)):
            log_p = model(torch.tensor([before + ids])).logits[0, len(before) - 1 :].log_softmax(1)
            assert found == pytest.approx(-log_p[range(len(ids)), ids].sum().item() / np.log(2), abs=1e-3)
        history += ids + tokenizer.encode("a\n")[-1:]
    assert result.run["model"]["kind"] == "gru"
    losses = infotalk.load(gru).training["held_out_bits"]
    assert losses.min() < losses[0] / 2


def test_a_gru_spells_any_script_and_can_be_trained_further(gru, tmp_path):
    talk = route_talk(seed=2).assign(text=lambda table: table["text"] + " 中文 да 😀")
    losses = infotalk.train(talk, from_=gru, epochs=1, output=tmp_path, **QUICK).training["held_out_bits"]
    assert losses[1] < losses[0] < np.inf
    with pytest.raises(ModelError, match="trained on 6"):
        infotalk.score(TALK, model=tmp_path, **QUICK)


def test_a_fine_tuned_model_is_better_and_remembers_its_join(base, tmp_path):
    result = infotalk.train(
        TALK, from_=base, join="speaker", output=tmp_path, **TUNING, **QUICK | {"no_figures": False}
    )
    assert result.findings()[0].startswith("Fine-tuning") and (tmp_path / "figures/training.png").exists()
    assert [path.name for path in tmp_path.rglob("*.safetensors") if path.parent != tmp_path] == []
    compared = infotalk.perplexity(OTHER, model=[base, tmp_path], **QUICK)
    assert compared.perplexity["per_word"][1] < compared.perplexity["per_word"][0] / 3
    assert [model["join"] for model in compared.run["details"]["perplexity"]["models"]] == ["newline", "speaker"]


def test_cross_fitting_never_learns_from_what_it_scores_and_writes_nothing(base, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    given, train, chunks = [], finetune.train_network, finetune.dialogue_chunks
    monkeypatch.setattr(finetune, "train_network", lambda *job, **named: given.append(job[2]) or train(*job, **named))
    monkeypatch.setattr(finetune, "dialogue_chunks", lambda *job: given.append(job[0]) or chunks(*job))
    result = infotalk.score(TALK, model=base, finetune=True, folds=3, **TUNING, **QUICK)
    trained, scored = ([set(rows["dialogue"]) for rows in given[at::2]] for at in (0, 1))
    assert trained == [set(TALK["dialogue"]) - fold for fold in scored] and len(set().union(*scored)) == 6
    assert (
        result.words["bits_context"].mean() < infotalk.score(TALK, model=base, **QUICK).words["bits_context"].mean() - 1
    )
    assert set(result.training["fold"]) == {1, 2, 3} and "without it" in " ".join(result.findings())
    assert list(tmp_path.iterdir()) == []


def test_a_block_of_a_single_dialogue_has_the_blocks_before_it_as_context():
    scored = infotalk.score(TALK[:12], model="gru", folds=3, epochs=1, **QUICK).utterances
    assert (scored["context_tokens"][1:] > 0).all() and scored["bits_context"].notna().all()


def test_a_cross_fitted_network_that_only_guesses_supports_no_claim():
    scored = infotalk.score(TALK, model="gru", folds=2, epochs=1, learning_rate=1e-9, **QUICK)
    measures = {
        "bits": lambda a, b: a["h_alone"].mean() - b["h_alone"].mean(),
        "words": lambda a, b: a["n_words"].mean() - b["n_words"].mean(),
    }
    claims = infotalk.couple(scored, measures=measures, draws=3, quiet=True).claims.set_index("measure")
    assert claims["why"].str.contains("guessing")[["bits", "words"]].tolist() == [True, False]


def test_an_interrupted_run_keeps_its_finished_folds(base, tmp_path, monkeypatch):
    options, calls, train = {"model": base, "finetune": True, "folds": 2, **TUNING, **QUICK}, [], finetune.train_network

    def interrupted(*arguments, **keywords):
        calls.append(keywords["label"])
        if len(calls) == 2:
            raise KeyboardInterrupt
        return train(*arguments, **keywords)

    expected = infotalk.score(OTHER, **options)
    monkeypatch.setattr(finetune, "train_network", interrupted)
    with pytest.raises(KeyboardInterrupt):
        infotalk.score(OTHER, output=tmp_path, **options)
    resumed = infotalk.score(OTHER, output=tmp_path, **options)
    assert calls == ["fold 1 of 2", "fold 2 of 2", "fold 2 of 2"]
    np.testing.assert_array_equal(resumed.words["bits_context"], expected.words["bits_context"])
    infotalk.score(OTHER, output=tmp_path, **options | {"epochs": 1})
    assert len(calls) == 5


def test_what_cannot_be_trained_is_explained(base, tmp_path):
    with pytest.raises(InfotalkError, match="at most 64 tokens"):
        infotalk.train(TALK, from_=base, train_window=65, output=tmp_path, **QUICK)
    with pytest.raises(InfotalkError, match="too little talk"):
        infotalk.train(TALK[:1], kind="gru", output=tmp_path, **QUICK)
