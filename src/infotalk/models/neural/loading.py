"""Finding and loading Hugging Face models, with errors that name the cause. Remote code never runs."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from infotalk.errors import ModelError
from infotalk.store.opening import file_hash

_MODEL_FILES = (".json", ".safetensors", ".txt", ".model")


@dataclass(frozen=True)
class ModelSource:
    """A model at one revision: a commit on the hub, or a hash of a folder's files."""

    name: str
    location: str
    revision: str
    is_folder: bool
    max_positions: int | None


def _stamp(file: Path) -> tuple[int, ...]:
    status = file.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


@cache
def _hash(file: Path, stamp: tuple[int, ...]) -> str:
    """Gigabytes of weights are hashed once a process, unless the file changes."""
    return file_hash(file)


def find_model(name: str) -> ModelSource:
    """Resolve a folder, or a hub name with an optional `@revision`. This loads neither torch nor weights."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        if not (folder / "config.json").is_file():
            raise ModelError(f"{name}: no config.json, so this folder holds no model. Check --model")
        if not any(folder.glob("*.safetensors")):
            raise ModelError(
                f"{name}: no .safetensors weights. Pickled weights can run code and are not opened; "
                "save the model again with save_pretrained"
            )
        files = sorted(file for file in folder.iterdir() if file.suffix in _MODEL_FILES and file.name != "run.json")
        revision = hashlib.sha256("".join(_hash(file.resolve(), _stamp(file)) for file in files).encode()).hexdigest()
        return ModelSource(name, str(folder.resolve()), revision, True, _max_positions(name, folder / "config.json"))
    repository, _, wanted = name.partition("@")
    config = _hub_config(repository, wanted or None)
    return ModelSource(repository, repository, config.parent.name, False, _max_positions(name, config))


def _hub_config(repository: str, revision: str | None) -> Path:
    """The model's config.json. A copy in the cache is used as it is, so that reruns agree and work offline."""
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(repository, "config.json", revision=revision)
        return Path(
            cached if isinstance(cached, str) else hf_hub_download(repository, "config.json", revision=revision)
        )
    except errors.GatedRepoError:
        cause = "it is gated. Accept its terms on huggingface.co, then run: hf auth login"
    except errors.LocalEntryNotFoundError as error:
        cause = "it is not on this machine, and huggingface.co cannot be reached. Connect, or use --model ngram"
        if isinstance(error.__cause__, errors.HfHubHTTPError):
            cause = "it is no folder here, and huggingface.co does not offer it. Check the spelling"
    except (errors.HFValidationError, errors.HfHubHTTPError):
        cause = "it is no folder here, and no model of that name is on huggingface.co. Check the spelling"
    raise ModelError(f"model {repository!r} was not found: {cause}")


def _max_positions(name: str, path: Path) -> int | None:
    try:
        config = json.loads(path.read_bytes())
    except ValueError as error:
        raise ModelError(f"{name}: its config.json is damaged ({error})") from None
    config = config.get("text_config") or config
    limits = (config.get(key) for key in ("max_position_embeddings", "n_positions", "max_seq_len"))
    return next((limit for limit in limits if isinstance(limit, int) and limit > 0), None)


@contextmanager
def without_progress_bars() -> Iterator[None]:
    """Hide transformers' own bars, and leave them as they were."""
    from transformers.utils import logging

    shown = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if shown:
            logging.enable_progress_bar()


@contextmanager
def _loading(source: ModelSource) -> Iterator[dict[str, Any]]:
    """Yield `from_pretrained`'s keywords; silence the library's reports, and reword its failures."""
    from safetensors import SafetensorError
    from transformers.utils import logging

    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")  # or it asks the hub to convert the model
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        with without_progress_bars():
            yield {"trust_remote_code": False, **({} if source.is_folder else {"revision": source.revision})}
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        reason = " ".join(str(error).split())[:300]
        if "trust_remote_code" in str(error):
            reason = "it needs code of its own, which infotalk never runs"
        raise ModelError(f"model {source.name!r} cannot be loaded: {reason}") from error
    finally:
        logging.set_verbosity(verbosity)


def model_kind(source: ModelSource) -> str:
    """`causal`, `masked` or `other`."""
    import transformers

    with _loading(source) as keywords:
        config = transformers.AutoConfig.from_pretrained(source.location, **keywords)
    if getattr(config, "is_encoder_decoder", False):
        return "other"
    if type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING and not getattr(config, "is_decoder", False):
        return "masked"
    return "causal" if type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING else "other"


def load_tokenizer(source: ModelSource) -> Any:
    import transformers

    with _loading(source) as keywords:
        tokenizer = transformers.AutoTokenizer.from_pretrained(source.location, **keywords)
    if not hasattr(tokenizer, "backend_tokenizer") or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ModelError(f"model {source.name!r} has no tokenizer.json, or other files that one can be made from")
    return tokenizer


def load_model(source: ModelSource, kind: str) -> Any:
    """The model in float32, for inference. `kind` is `causal`, `masked`, or `encoder` for no output layer."""
    import torch
    import transformers

    if kind != "encoder" and (found := model_kind(source)) != kind:
        what = "a masked model, which sees the words to come" if found == "masked" else f"no {kind} language model"
        raise ModelError(f"model {source.name!r} is {what}. This needs a {kind} one, such as gpt2")
    auto = {"causal": "AutoModelForCausalLM", "masked": "AutoModelForMaskedLM", "encoder": "AutoModel"}[kind]
    with _loading(source) as keywords:
        model, report = getattr(transformers, auto).from_pretrained(
            source.location,
            dtype=torch.float32,
            use_safetensors=source.is_folder or None,
            output_loading_info=True,
            **keywords,
        )
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise ModelError(
            f"model {source.name!r} has no weights for {missing[0]}, so its numbers would be random. "
            "Use a checkpoint that was saved as a language model"
        )
    return model.eval()
