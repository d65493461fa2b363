"""A Whisper model from the hub or a folder, converted once for CTranslate2 and kept beside the hub's downloads."""

import json
import re
import shutil
from itertools import product
from pathlib import Path
from typing import Any

from filelock import FileLock

from infotalk.errors import ModelError, import_extra
from infotalk.models.neural import hub
from infotalk.models.neural.loading import ModelSource, find_model, load_tokenizer, loading

_LANGUAGE_TOKEN = re.compile(r"<\|[a-z]{2,3}\|>")


def find_whisper(name: str) -> ModelSource:
    source = find_model(name)
    if json.loads((source.folder / "config.json").read_bytes()).get("model_type") != "whisper":
        raise ModelError(
            f"model {name!r} is no Whisper model in the format of transformers. Give one such as openai/whisper-small"
        )
    return source


def _converter(source: ModelSource) -> Any:
    class Converter(import_extra("ctranslate2", "transcribe").converters.TransformersConverter):  # type: ignore[misc]
        def load_model(self, *arguments: Any, **options: Any) -> Any:
            model = super().load_model(*arguments, **options)
            _mend_settings(model, load_tokenizer(source))
            return model

    return Converter(str(source.folder))


def _mend_settings(model: Any, tokenizer: Any) -> None:
    """Give a model the generation settings that it lacks, or has wrong.

    A distilled model may keep its teacher's alignment heads, in layers that it does not have. Then we take all
    heads of the upper half of the decoder, as Whisper's authors do where none are named.
    """
    settings, config = model.generation_config, model.config
    heads = getattr(settings, "alignment_heads", None) or []
    if not heads or any(
        layer >= config.decoder_layers or head >= config.decoder_attention_heads for layer, head in heads
    ):
        layers = range(config.decoder_layers // 2, config.decoder_layers)
        settings.alignment_heads = list(product(layers, range(config.decoder_attention_heads)))
    if not getattr(settings, "lang_to_id", None):
        vocabulary = tokenizer.get_vocab()
        settings.lang_to_id = {name: code for name, code in vocabulary.items() if _LANGUAGE_TOKEN.fullmatch(name)}
    settings.suppress_tokens = settings.suppress_tokens or []
    settings.begin_suppress_tokens = settings.begin_suppress_tokens or []


def converted(source: ModelSource) -> Path:
    """The folder of a model's weights in 8 bits, with its tokenizer."""
    from huggingface_hub import cached_assets_path

    with loading(source.name):
        folder = cached_assets_path("infotalk", "whisper") / source.revision
        with FileLock(folder.with_suffix(".lock")):  # workers start together
            if not folder.exists():
                tokenizer, partial = load_tokenizer(source), folder.with_suffix(".partial")
                if not source.is_folder:
                    hub.fetch_generation_settings(source.location, source.folder)
                    hub.fetch_weights(source.location, source.folder)
                shutil.rmtree(partial, ignore_errors=True)
                _converter(source).convert(str(partial), None, "int8")
                tokenizer.backend_tokenizer.save(str(partial / "tokenizer.json"))
                partial.replace(folder)
    return folder
