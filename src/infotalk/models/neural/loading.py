"""Finding and loading Hugging Face models, with errors that name the cause. Remote code never runs."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from infotalk.errors import ModelError
from infotalk.models.given import GivenNetwork, find_given
from infotalk.models.neural import hub
from infotalk.models.saved import locate
from infotalk.progress import progress
from infotalk.store.opening import file_hash

_MODEL_FILES = (".json", ".safetensors", ".txt", ".model")
_LIMITS = ("max_position_embeddings", "n_positions", "max_seq_len", "max_target_positions", "context_length")
_AUTO = {"causal": "AutoModelForCausalLM", "masked": "AutoModelForMaskedLM", "encoder": "AutoModel"}
_SMALL = 200_000_000  # weights: so few take under a gigabyte in float32, in which they are the quickest


@dataclass(frozen=True)
class ModelSource:
    """A model at one revision: a commit on the hub, or a hash of a folder's files or of weights in memory."""

    name: str
    location: str
    revision: str
    is_folder: bool
    max_positions: int | None
    vocabulary_size: int | None
    apart: bool = False  # this and the next are as in `saved.Source`
    named_start: bool = False

    @property
    def given(self) -> GivenNetwork | None:
        """The caller's own objects, if it is in memory."""
        return found if isinstance(found := find_given(self.name), GivenNetwork) else None

    @property
    def folder(self) -> Path:
        """Where its files are on this machine. A hub model's may not all be there yet."""
        if self.given:
            raise ModelError(f"{self.name} has no files, and this step reads them. Give the model's name or folder")
        return Path(self.location) if self.is_folder else hub.snapshot(self.location, self.revision)

    def file(self, name: str) -> Path | None:
        """One of its files, fetched if need be. None if it has no such file."""
        if self.given:
            return None
        if not self.is_folder:
            return hub.fetch(self.location, self.revision, name)
        return self.folder / name if (self.folder / name).is_file() else None

    def config(self) -> Any:
        return self.given.model.config if self.given else _config(self.name, self.folder)


def _stamp(file: Path) -> tuple[int, ...]:
    status = file.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


@cache
def _hash(file: Path, stamp: tuple[int, ...]) -> str:
    """Gigabytes of weights are hashed once a process, unless the file changes."""
    return file_hash(file)


def find_model(name: str) -> ModelSource:
    """Resolve a folder, or a hub name with an optional `@revision`. This loads no weights."""
    if given := find_given(name):
        if not isinstance(given, GivenNetwork):
            raise ModelError(f"{name} only scores words, and this step needs a transformers model")
        if given.has_changed:
            raise ModelError(f"{name} has been changed since it was given. Give it again")
        # Two models with equal weights are still two: either may be trained further, and copies share its weights.
        return ModelSource(name, str(id(given.model)), given.revision, False, *_sizes(name, given.model.config))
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
        if (folder / "modules.json").is_file():  # a sentence encoder keeps its pooling and last layers in subfolders
            files += sorted(file for file in folder.glob("*/*") if file.suffix in _MODEL_FILES)
        revision = hashlib.sha256("".join(_hash(file.resolve(), _stamp(file)) for file in files).encode()).hexdigest()
        source, trained = ModelSource(name, str(folder.resolve()), revision, True, *_sizes(name, folder)), locate(name)
        return replace(source, apart=trained.apart, named_start=trained.named_start)
    repository, _, wanted = name.partition("@")
    folder = hub.snapshot(repository, wanted or None)
    return ModelSource(repository, repository, folder.name, False, *_sizes(name, folder))


def _sizes(name: str, described: Any) -> tuple[int | None, int | None]:
    """The tokens that a model reads at most, and those that it chooses among, by its folder or its config."""
    try:
        is_folder = isinstance(described, Path)
        whole = json.loads((described / "config.json").read_bytes()) if is_folder else described.to_dict()
        config = whole | (whole.get("text_config") or {})
        if quantised := config.get("quantization_config") or config.get("quantization"):
            raise ModelError(
                f"model {name!r} is quantised ({quantised.get('quant_method', 'to fewer bits')}), and infotalk reads "
                "only unquantised weights. Use the model that it was made from; --precision fast holds that in 16 bits"
            )
        if is_folder and "vocab_size" not in config:  # a multimodal model's may leave out its class's defaults
            config |= _config(name, described).get_text_config().to_dict()
        return _max_positions(config), config.get("vocab_size")
    except (OSError, ValueError, AttributeError, TypeError) as error:
        raise ModelError(f"{name}: its config.json is damaged ({error})") from None


def _max_positions(config: dict[str, Any]) -> int | None:
    limit = next((one for one in map(config.get, _LIMITS) if isinstance(one, int) and one > 0), None)
    rotary = config.get("rope_parameters") or config.get("rope_scaling") or {}
    if rotary.get("rope_type", rotary.get("type")) in ("longrope", "su"):
        # Beyond this length Phi-3's kind turns every position differently, so later talk would change earlier bits.
        return (rotary | config).get("original_max_position_embeddings") or limit
    if limit and any(family in config.get("model_type", "") for family in ("roberta", "camembert", "xmod", "data2vec")):
        return limit - (config.get("pad_token_id") or 1) - 1  # their positions are counted from after the padding's
    return limit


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
def loading(name: str) -> Iterator[None]:
    """Show our own progress in place of the library's reports, and reword its failures."""
    from transformers.utils import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        with without_progress_bars(), progress(f"loading {name}"):
            yield
    except ModelError:
        raise
    except Exception as error:  # on a damaged file the libraries raise any class, and `tokenizers` this very one
        reason = " ".join(str(error).split())[:300] or type(error).__name__
        if "trust_remote_code" in str(error):
            reason = "it needs code of its own, which infotalk never runs"
        raise ModelError(f"model {name!r} cannot be loaded: {reason}") from error
    finally:
        logging.set_verbosity(verbosity)


def _config(name: str, folder: Path) -> Any:
    import transformers

    with loading(name):
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    config.name_or_path = name  # transformers mends some tokenizers by their model's name
    return config


def _is_multimodal(config: Any) -> bool:
    """Whether transformers offers a model only as one that reads images or sound too. Given text, it reads that."""
    import transformers

    return (
        type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
        and type(config) in transformers.MODEL_FOR_MULTIMODAL_LM_MAPPING
    )


def model_kind(source: ModelSource) -> str:
    """`causal`, `masked` or `other`."""
    import transformers

    config = source.config()
    if getattr(config, "is_encoder_decoder", False):
        return "other"
    if type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING and not getattr(config, "is_decoder", False):
        return "masked"
    return "causal" if type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING or _is_multimodal(config) else "other"


def _refuse_without_sentencepiece(source: ModelSource) -> None:
    """Without these packages, transformers takes SentencePiece's file for another kind, and asks for tiktoken."""
    folder = source.folder
    if (folder / "tokenizer.json").exists() or not any(one.stem != "tiktoken" for one in folder.glob("*.model")):
        return
    if not (find_spec("sentencepiece") and find_spec("google") and find_spec("google.protobuf")):
        raise ModelError(
            f"model {source.name!r} has its tokenizer only as a SentencePiece file, which takes two more packages "
            "to read. Run: pip install sentencepiece protobuf"
        )


def _read_tokenizer(source: ModelSource) -> Any:
    import transformers

    with loading(source.name):
        if not source.is_folder:
            hub.fetch_tokenizer(source.location, source.folder)
        _refuse_without_sentencepiece(source)
        return transformers.AutoTokenizer.from_pretrained(
            source.folder, config=source.config(), trust_remote_code=False
        )


def load_tokenizer(source: ModelSource) -> Any:
    tokenizer = deepcopy(source.given.tokenizer) if source.given else _read_tokenizer(source)
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ModelError(f"model {source.name!r} has no tokenizer.json, or other files that one can be made from")
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise ModelError(
            f"model {source.name!r} has a {type(tokenizer).__name__}, which cannot say which characters a token "
            "holds, so its bits cannot be given to words. Use a model that has a tokenizer.json"
        )
    return tokenizer


def _is_small(auto: Any, source: ModelSource) -> bool:
    import torch

    with torch.device("meta"):
        return bool(auto.from_config(source.config(), trust_remote_code=False).num_parameters() <= _SMALL)


def _copied(model: Any, kind: str, narrow: bool, shared: bool) -> Any:
    """A copy of a model in memory, whose layers can be replaced. With `shared`, it does not take its memory again."""
    import torch

    if kind == "encoder":
        model = model.base_model
    elif model.get_output_embeddings() is None:
        raise ModelError(f"this {type(model).__name__} has no output layer. Load it with {_AUTO[kind]}")
    copy = deepcopy(model, {id(one): torch.nn.Parameter(one.detach()) for one in model.parameters()} if shared else {})
    return (copy if narrow else copy.float()).eval()


def load_model(source: ModelSource, kind: str, narrow: bool = False, *, to_train: bool = False) -> Any:
    """The model, in float32, or in 16 bits if it is large and `narrow` allows that.

    `kind` is `causal`, `masked`, or `encoder` for no output layer. Its weights may be written only if it is `to_train`.
    """
    import torch
    import transformers

    from infotalk.models.neural.narrow import read_narrowed

    if kind != "encoder" and (found := model_kind(source)) != kind:
        what = "a masked model, which sees the words to come" if found == "masked" else f"no {kind} language model"
        raise ModelError(f"model {source.name!r} is {what}. This needs a {kind} one, such as gpt2")
    if source.given:
        return _copied(source.given.model, kind, narrow, not to_train)
    is_multimodal = kind == "causal" and _is_multimodal(source.config())
    auto = getattr(transformers, "AutoModelForMultimodalLM" if is_multimodal else _AUTO[kind])
    with loading(source.name):
        if not source.is_folder:
            hub.fetch_weights(source.location, source.folder)
        narrow = narrow and not _is_small(auto, source)
        model, report = auto.from_pretrained(
            source.folder,
            dtype="auto" if narrow else torch.float32,
            use_safetensors=source.is_folder or None,
            trust_remote_code=False,
            output_loading_info=True,
        )
        # So far the files are only mapped. Were transformers to narrow them, both copies would be in memory.
        if narrow and model.dtype == torch.float32 and (weights := read_narrowed(source.folder)):
            model = type(model).from_pretrained(None, config=model.config, state_dict=weights, dtype=torch.float16)
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise ModelError(
            f"model {source.name!r} has no weights for {missing[0]}, so its numbers would be random. "
            "Use a checkpoint that was saved as a language model"
        )
    return model.eval()
