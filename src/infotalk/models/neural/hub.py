"""Downloads from the Hugging Face hub. What the cache has is used as it is, without a request.

Given a model's name, transformers asks the hub at every load, and takes a failed download for a file that does not
exist. So the files are fetched here, and transformers is given their folder.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from infotalk.errors import ModelError
from infotalk.progress import progress

_TOKENIZER_SETTINGS = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json")
# Each of these is enough by itself. The first that a model has is taken.
_VOCABULARIES = (
    ["tokenizer.json"],
    ["vocab.json", "merges.txt"],
    ["vocab.txt"],
    *([f"{name}.model"] for name in ("tokenizer", "spiece", "sentencepiece", "sentencepiece.bpe", "tiktoken")),
    ["tekken.json"],
)
_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin", "pytorch_model.bin.index.json")


def _download(repository: str, revision: str | None, file: str) -> Path:
    """The hub's own bar would ignore `--quiet` and write over our line, so it only counts for ours."""
    from huggingface_hub import hf_hub_download, utils

    class Counter(utils.tqdm):
        share_shown = 0.0  # Some downloads have two bars, of which the one in front counts.

        def __init__(self, *arguments: Any, **settings: Any) -> None:
            super().__init__(*arguments, **settings | {"disable": True})

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if self.total and (share := self.n / self.total) > Counter.share_shown:
                advance(share - Counter.share_shown)
                Counter.share_shown = share

    with progress(f"downloading {file} of {repository}", 1) as advance:
        return Path(hf_hub_download(repository, file, revision=revision, tqdm_class=Counter))


def fetch(repository: str, revision: str | None, file: str) -> Path | None:
    """A file, in the cache. None if the model has no such file."""
    from huggingface_hub import errors, try_to_load_from_cache

    try:
        if (cached := try_to_load_from_cache(repository, file, revision=revision)) is None:
            return _download(repository, revision, file)
    except errors.RemoteEntryNotFoundError:
        return None
    except (OSError, ValueError, RuntimeError, errors.HTTPError) as error:
        if file != "config.json" and _status(error) == 404:  # a mirror may not say what it is that it lacks
            return None
        is_absent = _status(error) == 404 or isinstance(error, errors.HFValidationError)
        outcome = "was not found" if is_absent else "cannot be fetched"
        raise ModelError(f"model {repository!r} {outcome}: {_fault(error, revision)}") from error
    return Path(cached) if isinstance(cached, str) else None


def snapshot(repository: str, revision: str | None) -> Path:
    """The cache's folder for a revision, which is named after its commit. It has config.json, and maybe no more."""
    if config := fetch(repository, revision, "config.json"):
        return config.parent
    raise ModelError(
        f"model {repository!r} has no config.json, so it is not in the format of transformers. "
        "GGUF files and adapters are not read"
    )


def fetch_tokenizer(repository: str, folder: Path) -> None:
    """A vocabulary without weights may be all that another program fetched, and its settings name the start token."""
    has_weights = any((folder / file).exists() for file in _WEIGHTS)
    has_settings = (folder / _TOKENIZER_SETTINGS[0]).exists()
    if (has_weights or has_settings) and any(all((folder / one).exists() for one in files) for files in _VOCABULARIES):
        return
    for file in _TOKENIZER_SETTINGS:
        fetch(repository, folder.name, file)
    for files in _VOCABULARIES:
        if all(fetch(repository, folder.name, file) for file in files):
            return


def fetch_generation_settings(repository: str, folder: Path) -> None:
    fetch(repository, folder.name, "generation_config.json")


def fetch_weights(repository: str, folder: Path) -> None:
    here = [file for file in _WEIGHTS if (folder / file).exists()]
    for file in here or _WEIGHTS:
        if path := fetch(repository, folder.name, file):
            for shard in shards(path):
                fetch(repository, folder.name, shard)
            return


def shards(weights: Path) -> list[str]:
    """The names of the files that an index lists. A file of weights is its own only shard."""
    if weights.suffix != ".json":
        return [weights.name]
    return sorted(set(json.loads(weights.read_bytes())["weight_map"].values()))


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _status(error: BaseException) -> int | None:
    from huggingface_hub.errors import HfHubHTTPError

    return next((cause.response.status_code for cause in _causes(error) if isinstance(cause, HfHubHTTPError)), None)


def _fault(error: BaseException, revision: str | None) -> str:
    """What went wrong between here and the hub, and its mend."""
    from huggingface_hub import errors

    unknown = "it is no folder here, and huggingface.co shows no model of that name. Check the spelling"
    by_class = {
        errors.GatedRepoError: "it is gated. Accept its terms on huggingface.co, then run: hf auth login",
        errors.DisabledRepoError: "huggingface.co has disabled it. Use another model",
        errors.RevisionNotFoundError: f"it has no revision {revision!r}. Give one of its branches, tags or commits",
        errors.RepositoryNotFoundError: f"{unknown}; for a private one, run: hf auth login",
        errors.HFValidationError: unknown,
    }
    by_status = {
        401: "huggingface.co does not accept your token. Run: hf auth login",
        403: "it is no folder here, and huggingface.co, or a proxy before it, refuses access to it (HTTP 403)",
        404: f"huggingface.co has no revision {revision!r} under that name" if revision else unknown,
        429: "huggingface.co is limiting your requests (HTTP 429). Wait some minutes, or run: hf auth login",
    }
    causes = list(_causes(error))
    for kind, fault in by_class.items():
        if any(isinstance(cause, kind) for cause in causes):
            return fault
    if status := _status(error):
        return by_status.get(status, f"huggingface.co is out of order (HTTP {status}). Try again later")
    if any(isinstance(cause, errors.OfflineModeIsEnabled) for cause in causes):
        return "it is not on this machine, and HF_HUB_OFFLINE forbids a download. Unset that, or use --model ngram"
    if any(isinstance(cause, (errors.LocalEntryNotFoundError, errors.HTTPError)) for cause in causes):
        return "it is not on this machine, and huggingface.co cannot be reached. Connect, or use --model ngram"
    return " ".join(str(error).split())[:300]
