"""A Whisper model from the hub or a folder, converted once for CTranslate2 and kept beside the hub's downloads."""

import json
import shutil
from pathlib import Path

from filelock import FileLock

from infotalk.errors import ModelError, import_extra
from infotalk.models.neural import hub
from infotalk.models.neural.loading import ModelSource, find_model, load_tokenizer, loading


def find_whisper(name: str) -> ModelSource:
    source = find_model(name)
    if json.loads((source.folder / "config.json").read_bytes()).get("model_type") != "whisper":
        raise ModelError(
            f"model {name!r} is no Whisper model in the format of transformers. Give one such as openai/whisper-small"
        )
    return source


def converted(source: ModelSource) -> Path:
    """The folder of a model's weights in 8 bits, with its tokenizer."""
    from huggingface_hub import cached_assets_path

    ctranslate2 = import_extra("ctranslate2", "transcribe")
    with loading(source.name):
        folder = cached_assets_path("infotalk", "whisper") / source.revision
        with FileLock(folder.with_suffix(".lock")):  # workers start together
            if not folder.exists():
                tokenizer, partial = load_tokenizer(source), folder.with_suffix(".partial")
                if not source.is_folder:
                    hub.fetch_generation_settings(source.location, source.folder)
                    hub.fetch_weights(source.location, source.folder)
                shutil.rmtree(partial, ignore_errors=True)
                ctranslate2.converters.TransformersConverter(str(source.folder)).convert(str(partial), None, "int8")
                tokenizer.backend_tokenizer.save(str(partial / "tokenizer.json"))
                partial.replace(folder)
    return folder
