"""What `--model` names, and the files that make a folder a model of ours."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.numpy import load, save

from infotalk.errors import ModelError
from infotalk.models.ngram.arpa import is_arpa
from infotalk.models.ngram.memory import Weights
from infotalk.models.training.fingerprints import Seen
from infotalk.version import __version__

FORMAT_VERSION = 1
MANIFEST = "infotalk-model.json"
SEEN = "seen.safetensors"
ARPA = "model.arpa"


@dataclass(frozen=True)
class Source:
    """A model by the name that the user gave. `path` is its ARPA file or our folder; None for other models."""

    name: str
    kind: str  # ngram, gru or causal
    path: Path | None = None
    join: str | None = None
    seen: Seen | None = None
    apart: bool = False  # trained on utterances that were tokenised one by one, and not as one text
    named_start: bool = False  # trained after the start token that its tokenizer names, even a chat's turn marker
    memory: Weights | None = None  # an n-gram's, if they were fitted when it was trained


def write_manifest(
    folder: Path, kind: str, join: str | None, seen: Seen, about: dict[str, Any], memory: Weights | None = None
) -> None:
    """Mark a folder of weights as a trained model. `about` is for its readers, and is never read back."""
    manifest = {"format_version": FORMAT_VERSION, "version": __version__, "kind": kind, "join": join}
    manifest |= {"tokens": "joined", "start": "document", "memory": memory and memory._asdict(), "about": about}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    (folder / SEEN).write_bytes(save(vars(seen)))


def _weights(stored: dict[str, float]) -> Weights:
    weights = Weights(**stored)
    if not (min(weights) > 0 and math.isclose(sum(weights), 1, abs_tol=1e-6)):
        raise ValueError("the memory's weights must be positive and sum to 1")
    return weights


def _read_manifest(name: str, folder: Path) -> Source:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise ModelError(f"{folder}: trained by infotalk {manifest['version']}, which is newer. Upgrade to use it")
        path = {"ngram": folder / ARPA, "gru": folder, "causal": folder}[manifest["kind"]]
        seen = Seen(**load((folder / SEEN).read_bytes()))
        return Source(
            name=name,
            kind=manifest["kind"],
            path=path,
            join=manifest["join"],
            seen=seen,
            apart=manifest.get("tokens") != "joined",
            named_start=manifest.get("start") != "document",
            memory=_weights(manifest["memory"]) if manifest.get("memory") else None,
        )
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise ModelError(
            f"{folder}: its {MANIFEST} or {SEEN} is damaged ({error}). Copy the whole folder again, or retrain"
        ) from error


def locate(name: str) -> Source:
    """Tell a trained model's folder, an ARPA file and a Hugging Face model apart."""
    path = Path(name).expanduser()
    folder = path.parent if path.name == ARPA else path
    if (folder / MANIFEST).is_file():
        return _read_manifest(name, folder)
    if is_arpa(path):
        return Source(name, "ngram", path)
    if path.is_file():
        raise ModelError(
            f"{path}: not an ARPA file (KenLM's and SRILM's binary formats are not read). "
            "Give an ARPA file, or a model's folder; infotalk train makes one from transcripts"
        )
    if ".arpa" in path.suffixes:
        raise ModelError(f"{path}: no such file. Check the path")
    return Source(name, "causal")
