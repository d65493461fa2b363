"""A predictor, and its folder: JSON and safetensors, so that opening one runs no code of its maker's."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from safetensors import SafetensorError
from safetensors.numpy import load, save

from infotalk.analyses.codes.codebook import Codebook
from infotalk.analyses.predict.openings import WHOLE, Opening
from infotalk.analyses.predict.predictor.likeness import TOO_SHORT, Memory, Usual
from infotalk.analyses.predict.predictor.rows import Reader
from infotalk.analyses.predict.regression.additive import Additive, ModelInputs, category
from infotalk.analyses.predict.regression.calibration import Calibration
from infotalk.analyses.predict.terms import TermIndex
from infotalk.corpus.files import user_path
from infotalk.errors import ModelError
from infotalk.models.ngram.model import Level, Ngram
from infotalk.store.opening import file_hash
from infotalk.store.records import plain
from infotalk.version import __version__

FORMAT_VERSION = 2
FOLDER = "predictor"
FILES = MANIFEST, WORDS, ARRAYS = "predictor.json", "words.json", "weights.safetensors"
_NOTICE = f"{WORDS} holds words from the training transcripts, and {ARRAYS} short runs of them. Guard them as those."
# These fields of a predictor and of its reader are saved as they are.
_PREDICTOR_FIELDS = ("target", "labels", "n", "mean", "covariates", "group", "utterance")
_READER_FIELDS = ("unit", "roles", "function_words", "model", "trusts_times")


@dataclass(frozen=True)
class Baseline:
    """The model of the amounts of talk and the covariates, under its `name` in `performance`."""

    name: str
    model: Additive
    calibration: Calibration

    def predict(self, known: pd.DataFrame) -> np.ndarray:
        rows = ModelInputs({str(name): values.to_numpy() for name, values in known.items()}, {}, len(known))
        return np.asarray(self.calibration(self.model.predict(rows))["predicted"])


@dataclass(frozen=True)
class Stage:
    """The model for one length of opening. `given` are the user's own measures, and `score` its cross-validation's."""

    opening: Opening
    model: Additive
    calibration: Calibration
    baseline: Baseline | None  # None in format 1, and if there is neither talk nor a covariate
    usual: Usual | None  # None without transcripts
    given: list[str]
    score: dict[str, float]

    @property
    def columns(self) -> list[str]:
        """What it reads of a row: its measures, and the facts that tell whether the talk is usual."""
        return list(dict.fromkeys([*self.model.curves, *(self.usual.facts if self.usual else ())]))

    def _flags(self, rows: ModelInputs, number: int, *, length: float, covariates: Sequence[str]) -> list[str]:
        row = {name: values[number] for name, values in rows.columns.items()}
        flags = []
        if self.usual:
            n_words = n_unknown = 0
            if rows.terms:
                # Slicing is slow, and a live forecast has only one row.
                words = rows.terms["words"][[number]] if rows.n > 1 else rows.terms["words"]
                n_words = words.data.sum()
                n_unknown = words.data @ (self.model.scales["words"][words.indices] == 0)
            flags = self.usual.flags(min(length, self.opening.size), row, n_words=n_words, n_unknown=n_unknown)
        if any(pd.isna(row[name]) for name in covariates):
            flags.append("a covariate is empty")
        elif any(category(row[name]) not in labels for name, labels in self.model.categories.items()):
            flags.append("a covariate has a new value")
        if self.given and all(pd.isna(row[name]) for name in self.given):
            flags.append("none of your own measures")
        return flags

    def predict(self, rows: ModelInputs, lengths: Sequence[float], covariates: Sequence[str]) -> dict[str, Any]:
        """The columns of `predictions`. `lengths` are those of the whole dialogues, in the opening's unit."""
        flags = [self._flags(rows, number, length=lengths[number], covariates=covariates) for number in range(rows.n)]
        predicted = np.where([TOO_SHORT in of_row for of_row in flags], np.nan, self.model.predict(rows))
        return self.calibration(predicted) | {"flag": ["; ".join(of_row) or None for of_row in flags]}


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
        """Choose the last stage whose opening a dialogue of this length has, or else the first.

        The stage for whole dialogues takes over at the median length of those that it was fitted on. If all the
        other stages have been passed, it takes over at the shortest of those lengths.
        """
        reached: list[int] = []
        for number, stage in enumerate(self.stages):
            size, unit = stage.opening
            if stage.opening == WHOLE and stage.usual:
                size = stage.usual.shortest if len(reached) == number else stage.usual.median
            # Seconds are known to be complete only when something goes on beyond them.
            if extent[unit] > size or (extent[unit] == size and unit != "second"):
                reached.append(number)
        return max(reached, default=0)


def _model_record(fitted: Stage | Baseline, arrays: dict[str, np.ndarray], prefix: str) -> dict[str, Any]:
    """Describe a model and its calibration, and add its arrays under names that start with `prefix`."""
    model = fitted.model
    arrays[f"{prefix}/outcomes"] = model.outcomes
    for part in ("scales", "weights", "curves"):
        arrays |= {f"{prefix}/{part}/{key}": values for key, values in getattr(model, part).items()}
    return {
        "views": list(model.weights),
        "measures": list(model.curves),
        "constant": model.constant.tolist(),
        "categories": model.categories,
        "error": model.error,
        "calibration": vars(fitted.calibration),
    }


def _stage_record(stage: Stage, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    name, baseline = stage.opening.name, stage.baseline
    return {
        "first": None if stage.opening == WHOLE else stage.opening,
        "cross_validated": stage.score,
        "given": stage.given,
        **_model_record(stage, arrays, name),
        "baseline": baseline and {"name": baseline.name, **_model_record(baseline, arrays, f"{name}/baseline")},
        "usual": stage.usual and vars(stage.usual),
    }


def save_predictor(predictor: Predictor, folder: Path) -> None:
    reader, ngram = predictor.reader, predictor.reader.ngram
    arrays = {"norms": reader.norms} | {f"seen/{name}": values for name, values in vars(predictor.memory).items()}
    for length, level in enumerate(ngram.levels if ngram else (), 1):
        arrays |= {f"ngram/{length}/{name}": getattr(level, name) for name in ("keys", "probabilities", "backoffs")}
    stages = [_stage_record(stage, arrays) for stage in predictor.stages]
    words = {
        "terms": reader.vocabulary and {kind: list(terms) for kind, terms in reader.vocabulary.columns.items()},
        "ngram": ngram and ngram.vocabulary.to_pylist(),
    }
    folder.mkdir(exist_ok=True)
    (folder / WORDS).write_text(json.dumps(words, ensure_ascii=False), encoding="utf-8")
    (folder / ARRAYS).write_bytes(save({name: np.ascontiguousarray(values) for name, values in arrays.items()}))
    manifest = {"format_version": FORMAT_VERSION, "version": __version__, "notice": words["terms"] and _NOTICE}
    manifest |= {name: getattr(predictor, name) for name in _PREDICTOR_FIELDS}
    manifest |= {name: getattr(reader, name) for name in _READER_FIELDS}
    manifest["codebooks"] = [asdict(book) for book in reader.codebooks]
    manifest |= {"ngram_order": len(ngram.levels) if ngram else 0, "stages": stages}
    manifest["sha256"] = {name: file_hash(folder / name) for name in (WORDS, ARRAYS)}
    (folder / MANIFEST).write_text(json.dumps(plain(manifest), indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def _read_model(
    record: Mapping[str, Any], arrays: Mapping[str, np.ndarray], prefix: str
) -> tuple[Additive, Calibration]:
    model = Additive(
        constant=np.array(record["constant"]),
        scales={view: arrays[f"{prefix}/scales/{view}"] for view in record["views"]},
        weights={view: arrays[f"{prefix}/weights/{view}"] for view in record["views"]},
        curves={measure: arrays[f"{prefix}/curves/{measure}"] for measure in record["measures"]},
        categories=record["categories"],
        error=record["error"],
        outcomes=arrays[f"{prefix}/outcomes"],
    )
    return model, Calibration(**record["calibration"])


def _read_stage(record: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Stage:
    opening = Opening(*record["first"]) if record["first"] else WHOLE
    model, calibration = _read_model(record, arrays, opening.name)
    baseline = None
    if of_baseline := record["baseline"]:
        baseline = Baseline(of_baseline["name"], *_read_model(of_baseline, arrays, f"{opening.name}/baseline"))
    score = {name: math.nan if value is None else value for name, value in record["cross_validated"].items()}
    usual = record["usual"] and Usual(**record["usual"])
    return Stage(opening, model, calibration, baseline=baseline, usual=usual, given=record["given"], score=score)


def _migrate_format_1(manifest: dict[str, Any]) -> None:
    """Format 1 has no baselines or codes, and its models learnt from an overlap of 0 wherever the times showed none."""
    manifest |= {"trusts_times": True, "codebooks": []}
    for stage in manifest["stages"]:
        stage["baseline"] = None
    if (model := manifest["model"]) and model["identity"]["kind"] == "ngram" and "memory" not in model["identity"]:
        model["options"]["context"] = "none"  # it was fitted before n-grams had a memory, so on bits without context


@lru_cache(maxsize=4)  # so that many calls share one
def _read(folder: Path, text: bytes) -> Predictor:
    manifest = json.loads(text)
    if manifest["format_version"] > FORMAT_VERSION:
        raise ModelError(f"{folder}: saved by infotalk {manifest['version']}, which is newer. Upgrade to use it")
    for name in (WORDS, ARRAYS):
        if file_hash(folder / name) != manifest["sha256"][name]:
            raise ValueError(f"{name} has changed")
    if manifest["format_version"] == 1:
        _migrate_format_1(manifest)
    words, arrays = json.loads((folder / WORDS).read_bytes()), load((folder / ARRAYS).read_bytes())
    levels = tuple(
        Level(*(arrays[f"ngram/{length + 1}/{name}"] for name in ("keys", "probabilities", "backoffs")))
        for length in range(manifest["ngram_order"])
    )
    reader = Reader(
        vocabulary=words["terms"] and TermIndex(words["terms"]),
        norms=arrays["norms"],
        codebooks=[Codebook(**fields) for fields in manifest["codebooks"]],
        ngram=Ngram(pa.array(words["ngram"], pa.large_string()), levels) if levels else None,
        **{name: manifest[name] for name in _READER_FIELDS},
    )
    memory = Memory(*(arrays[f"seen/{name}"] for name in ("dialogues", "runs", "people")))
    stages = [_read_stage(record, arrays) for record in manifest["stages"]]
    return Predictor(
        **{name: manifest[name] for name in _PREDICTOR_FIELDS}, reader=reader, stages=stages, memory=memory
    )


def find_predictor(name: str) -> Path:
    """Find the folder that `--predictor` means, which may be the one inside a result's folder."""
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
