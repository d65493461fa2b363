import json
import shutil

import huggingface_hub
import pytest
import torch
from safetensors.torch import load_file, save_file
from tiny import talk

import infotalk
from infotalk.errors import ModelError, OptionError
from infotalk.models.neural.loading import find_model


@pytest.fixture
def copied(tiny_model, tmp_path):
    return shutil.copytree(tiny_model()[0], tmp_path / "model")


def test_a_masked_model_is_named_as_such(tiny_model):
    with pytest.raises(ModelError, match="masked model"):
        infotalk.score(talk(), model=tiny_model("bert")[0])


@pytest.mark.parametrize(
    ("failure", "message"),
    [("LocalEntryNotFoundError", "cannot be reached"), ("HFValidationError", "Check the spelling")],
)
def test_no_network_and_a_wrong_name_are_told_apart(monkeypatch, failure, message):
    def download(*_, **__):
        raise getattr(huggingface_hub.errors, failure)("mock")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    with pytest.raises(ModelError, match=message):
        find_model("invented/model")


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
