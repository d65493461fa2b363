"""A predictor, and its folder: JSON and safetensors, so that opening one runs no code of its maker's."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from safetensors import SafetensorError
from safetensors.numpy import load, save

from infotalk.analyses.predict.openings import WHOLE, Opening
from infotalk.analyses.predict.predictor.likeness import TOO_SHORT, Memory, Usual
from infotalk.analyses.predict.predictor.rows import Reader
from infotalk.analyses.predict.regression.additive import Additive, Rows, category
from infotalk.analyses.predict.regression.calibration import Calibration
from infotalk.analyses.predict.terms import Vocabulary
from infotalk.corpus.files import user_path
from infotalk.errors import ModelError
from infotalk.models.ngram.model import Level, Ngram
from infotalk.store.opening import file_hash
from infotalk.store.records import plain
from infotalk.version import __version__

FORMAT_VERSION = 1
FOLDER = "predictor"
FILES = MANIFEST, WORDS, ARRAYS = "predictor.json", "words.json", "weights.safetensors"
_NOTICE = f"{WORDS} holds words from the training transcripts, and {ARRAYS} short runs of them. Guard them as those."


@dataclass(frozen=True)
class Stage:
    """The model for one length of opening. `given` are the user's own measures, and `score` its cross-validation's."""

    opening: Opening
    model: Additive
    calibration: Calibration
    usual: Usual | None  # None without transcripts
    given: list[str]
    score: dict[str, float]

    @property
    def columns(self) -> list[str]:
        """What it reads of a row: its measures, and the facts that tell whether the talk is usual."""
        return list(dict.fromkeys([*self.model.curves, *(self.usual.facts if self.usual else ())]))

    def _flags(self, rows: Rows, lengths: Sequence[float], number: int, covariates: Sequence[str]) -> list[str]:
        row, flags = {name: values[number] for name, values in rows.columns.items()}, []
        if self.usual:
            words = rows.terms["words"][[number]] if rows.n > 1 and rows.terms else rows.terms.get("words")
            counts = (0, 0) if words is None else (words.data.sum(), words.data @ self._is_new(words.indices))
            flags = self.usual.flags(min(lengths[number], self.opening.size), row, *counts)
        if any(pd.isna(row[name]) for name in covariates):
            flags.append("a covariate is empty")
        elif any(category(row[name]) not in labels for name, labels in self.model.categories.items()):
            flags.append("a covariate has a new value")
        return flags + ["none of your own measures"] * (bool(self.given) and all(pd.isna(row[n]) for n in self.given))

    def _is_new(self, words: np.ndarray) -> np.ndarray:
        return self.model.scales["words"][words] == 0

    def predict(self, rows: Rows, lengths: Sequence[float], covariates: Sequence[str]) -> dict[str, Any]:
        """The columns of `predictions`. `lengths` are those of the whole dialogues, in the opening's unit."""
        flags = [self._flags(rows, lengths, number, covariates) for number in range(rows.n)]
        predicted = np.where([TOO_SHORT in one for one in flags], np.nan, self.model.predict(rows))
        return self.calibration(predicted) | {"flag": ["; ".join(one) or None for one in flags]}


@dataclass(frozen=True)
class Predictor:
    """`stages` go from the shortest opening on. `mean` is that of the `n` training outcomes."""

    target: str
    labels: list[str] | None
    n: int
    mean: float
    covariates: list[str]
    group: str | None
    utterance: str | None  # the `--unit` that the transcripts were cut into
    reader: Reader
    stages: list[Stage]
    memory: Memory

    def stage_for(self, extent: Mapping[str, float]) -> int:
        """The last stage whose opening a dialogue of this length has, or else the first.

        The one for whole dialogues takes over where half of those had ended; after the others, as soon as any had.
        """
        reached = [0]
        for number, stage in enumerate(self.stages):
            size, unit = stage.opening
            if stage.opening == WHOLE and stage.usual:
                size = stage.usual.shortest if len(reached) > number else stage.usual.median
            # Seconds are known to be complete only when something goes on beyond them.
            reached += [number] * bool(extent[unit] > size if unit == "second" else extent[unit] >= size)
        return reached[-1]


def _stage_record(stage: Stage, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    model, name = stage.model, stage.opening.name
    arrays[f"{name}/outcomes"] = model.outcomes
    for part in ("scales", "weights", "curves"):
        arrays |= {f"{name}/{part}/{key}": values for key, values in getattr(model, part).items()}
    return {
        "first": None if stage.opening == WHOLE else stage.opening,
        "cross_validated": stage.score,
        "views": list(model.weights),
        "measures": list(model.curves),
        "given": stage.given,
        "constant": model.constant.tolist(),
        "categories": model.categories,
        "error": model.error,
        "calibration": vars(stage.calibration),
        "usual": stage.usual and vars(stage.usual),
    }


def save_predictor(predictor: Predictor, folder: Path) -> None:
    reader, ngram = predictor.reader, predictor.reader.ngram
    arrays = {"norms": reader.norms} | {f"seen/{name}": one for name, one in vars(predictor.memory).items()}
    for length, level in enumerate(ngram.levels if ngram else (), 1):
        arrays |= {f"ngram/{length}/{name}": getattr(level, name) for name in ("keys", "probabilities", "backoffs")}
    stages = [_stage_record(stage, arrays) for stage in predictor.stages]
    words = {
        "terms": reader.vocabulary and {kind: list(terms) for kind, terms in reader.vocabulary.columns.items()},
        "ngram": ngram and ngram.vocabulary.to_pylist(),
    }
    folder.mkdir(exist_ok=True)
    (folder / WORDS).write_text(json.dumps(words, ensure_ascii=False), encoding="utf-8")
    (folder / ARRAYS).write_bytes(save({name: np.ascontiguousarray(one) for name, one in arrays.items()}))
    manifest = {"format_version": FORMAT_VERSION, "version": __version__, "notice": words["terms"] and _NOTICE}
    manifest |= {name: getattr(predictor, name) for name in _ABOUT} | {name: getattr(reader, name) for name in _READING}
    manifest |= {"ngram_order": len(ngram.levels) if ngram else 0, "stages": stages}
    manifest["sha256"] = {name: file_hash(folder / name) for name in (WORDS, ARRAYS)}
    (folder / MANIFEST).write_text(json.dumps(plain(manifest), indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


_ABOUT = ("target", "labels", "n", "mean", "covariates", "group", "utterance")
_READING = ("unit", "roles", "function_words", "model")


def _read_stage(record: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Stage:
    opening = Opening(*record["first"]) if record["first"] else WHOLE
    scales, weights, curves = (
        {key: arrays[f"{opening.name}/{part}/{key}"] for key in record[keys]}
        for part, keys in (("scales", "views"), ("weights", "views"), ("curves", "measures"))
    )
    outcomes, constant = arrays[f"{opening.name}/outcomes"], np.array(record["constant"])
    model = Additive(constant, scales, weights, curves, record["categories"], record["error"], outcomes)
    score = {name: math.nan if value is None else value for name, value in record["cross_validated"].items()}
    usual = record["usual"] and Usual(**record["usual"])
    return Stage(opening, model, Calibration(**record["calibration"]), usual, record["given"], score)


@lru_cache(maxsize=4)  # so that many calls share one
def _read(folder: Path, text: bytes) -> Predictor:
    manifest = json.loads(text)
    if manifest["format_version"] > FORMAT_VERSION:
        raise ModelError(f"{folder}: saved by infotalk {manifest['version']}, which is newer. Upgrade to use it")
    for name in (WORDS, ARRAYS):
        if file_hash(folder / name) != manifest["sha256"][name]:
            raise ValueError(f"{name} has changed")
    words, arrays = json.loads((folder / WORDS).read_bytes()), load((folder / ARRAYS).read_bytes())
    levels = tuple(
        Level(*(arrays[f"ngram/{length + 1}/{name}"] for name in ("keys", "probabilities", "backoffs")))
        for length in range(manifest["ngram_order"])
    )
    reader = Reader(
        vocabulary=words["terms"] and Vocabulary(words["terms"]),
        norms=arrays["norms"],
        ngram=Ngram(pa.array(words["ngram"], pa.large_string()), levels) if levels else None,
        **{name: manifest[name] for name in _READING},
    )
    memory = Memory(*(arrays[f"seen/{name}"] for name in ("dialogues", "runs", "people")))
    stages = [_read_stage(record, arrays) for record in manifest["stages"]]
    return Predictor(**{name: manifest[name] for name in _ABOUT}, reader=reader, stages=stages, memory=memory)


def find_predictor(name: str) -> Path:
    """The folder that `--predictor` means: itself, or the one in a result's."""
    for folder in (user_path(name), user_path(name) / FOLDER):
        if (folder / MANIFEST).is_file():
            return folder
    raise ModelError(f"{name}: no {MANIFEST} there. Give DIR/{FOLDER} of a run of: infotalk predict ... -o DIR")


def load_predictor(folder: Path) -> Predictor:
    try:
        return _read(folder.resolve(), (folder / MANIFEST).read_bytes())
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise ModelError(
            f"{folder}: the predictor is damaged ({error}). Copy the whole folder again, or fit it anew"
        ) from error
