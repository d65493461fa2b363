import json
import shutil

import pytest
import torch
import transformers
from naive import assert_naive
from safetensors.torch import load_file, save_file
from tiny import make_model, make_tokenizer, talk

import infotalk
from infotalk.errors import ModelError, OptionError
from infotalk.models.neural import loading
from infotalk.models.neural.loading import find_model


@pytest.fixture
def copied(tiny_model, tmp_path):
    return shutil.copytree(tiny_model()[0], tmp_path / "model")


def test_a_masked_model_is_named_as_such(tiny_model):
    with pytest.raises(ModelError, match="masked model"):
        infotalk.score(talk(), model=tiny_model("bert")[0])


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    "config",
    [
        transformers.XLNetConfig(vocab_size=400, d_model=16, n_layer=1, n_head=2, d_inner=16),
        transformers.BertGenerationConfig(
            vocab_size=400, hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=16
        ),
    ],
    ids=lambda config: config.model_type,
)
def test_a_model_that_passes_for_causal_but_sees_the_future_is_refused(tmp_path, config):
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path)
    make_tokenizer().save_pretrained(tmp_path)
    with pytest.raises(ModelError, match="changes with what follows"):
        infotalk.score(talk(), model=tmp_path)
    with pytest.raises(ModelError, match="changes with what follows"):
        infotalk.train(talk(), from_=tmp_path, output=tmp_path / "trained")


@pytest.mark.parametrize(("factor", "message"), [(20, "bits a token, where guessing"), (torch.nan, "not numbers")])
@pytest.mark.parametrize("context", ["all", "none"])
def test_damaged_weights_stop_the_run(copied, factor, message, context):
    weights = {name: one.clone() for name, one in load_file(copied / "model.safetensors").items()}
    weights["transformer.ln_f.weight"] *= factor
    save_file(weights, copied / "model.safetensors")
    with pytest.raises(ModelError, match=message):
        infotalk.score(talk(1, 4), model=copied, context=context)


def test_random_weights_are_scored_and_the_record_can_tell_them_from_guessing(tiny_model):
    folder, model, _ = tiny_model()
    assert infotalk.score(talk(), model=folder).run["model"]["vocabulary_size"] == model.config.vocab_size


def test_a_quantised_model_is_named_as_such(copied):
    edit_config(copied, quantization_config={"quant_method": "awq", "bits": 4})
    with pytest.raises(ModelError, match=r"quantised \(awq\)"):
        find_model(str(copied))


def test_a_multimodal_model_is_scored_by_its_text(tmp_path):
    text = make_model(tmp_path / "text", "llama")[0].config
    vision = {"model_type": "clip_vision_model", "hidden_size": 8, "num_attention_heads": 1, "num_hidden_layers": 1}
    model = transformers.LlavaForConditionalGeneration(transformers.LlavaConfig(text_config=text, vision_config=vision))
    model.save_pretrained(tmp_path)
    make_tokenizer().save_pretrained(tmp_path)
    assert_naive(str(tmp_path), model.eval(), make_tokenizer(), talk(1, 6))


def test_a_sentencepiece_file_alone_is_read_or_the_packages_are_named(shared, monkeypatch):
    case = shared / "cases/models/sentencepiece-only"
    with monkeypatch.context() as patched, pytest.raises(ModelError, match="pip install sentencepiece protobuf"):
        patched.setattr(loading, "find_spec", lambda name: None)
        infotalk.score(case / "talk.csv", model=case / "model")
    model, tokenizer = (
        auto.from_pretrained(case / "model") for auto in (transformers.AutoModelForCausalLM, transformers.AutoTokenizer)
    )
    tokenizer.backend_tokenizer.model.unk_token = tokenizer.unk_token  # SentencePiece's own token for a newline
    assert_naive(case / "model", model, tokenizer, case / "talk.csv")


@pytest.mark.parametrize(
    ("changes", "limit"),
    [
        ({"rope_scaling": {"type": "longrope"}, "original_max_position_embeddings": 128}, 128),
        ({"rope_parameters": {"rope_type": "llama3", "original_max_position_embeddings": 128}}, 512),
        ({"model_type": "roberta", "pad_token_id": 1}, 510),
    ],
)
def test_the_limit_is_what_a_model_can_read_without_changing_earlier_bits(copied, changes, limit):
    edit_config(copied, **changes)
    assert find_model(str(copied)).max_positions == limit


def test_pickled_weights_are_not_opened(copied):
    torch.save(load_file(copied / "model.safetensors"), copied / "pytorch_model.bin")
    (copied / "model.safetensors").unlink()
    with pytest.raises(ModelError, match="Pickled"):
        infotalk.score(talk(), model=copied)


def test_a_models_own_code_never_runs(copied):
    (copied / "own.py").write_text(f"open({str(copied / 'ran')!r}, 'w')")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}}
    (copied / "config.json").write_text(json.dumps(config))
    with pytest.raises(ModelError, match="code of its own"):
        infotalk.score(talk(), model=copied)
    assert not (copied / "ran").exists()


def test_missing_weights_are_not_made_up(copied):
    weights = load_file(copied / "model.safetensors")
    save_file({name: one.clone() for name, one in weights.items() if "h.1.mlp" not in name}, copied / "new")
    (copied / "new").replace(copied / "model.safetensors")
    with pytest.raises(ModelError, match="would be random"):
        infotalk.score(talk(), model=copied)


@pytest.mark.parametrize("name", ["model.safetensors", "config.json", "tokenizer.json"])
def test_a_truncated_file_gets_our_own_error(copied, name):
    (copied / name).write_bytes((copied / name).read_bytes()[:100])
    with pytest.raises(ModelError):
        infotalk.score(talk(), model=copied)


def test_a_folder_without_a_tokenizer_is_refused(copied):
    for file in copied.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(ModelError, match="tokenizer"):
        infotalk.score(talk(), model=copied)


def test_a_device_that_is_not_there_is_refused(tiny_model):
    with pytest.raises(OptionError, match=r"this machine has .*cpu"):
        infotalk.score(talk(), model=tiny_model()[0], device="cuda:99")
