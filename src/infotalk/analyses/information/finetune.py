"""Cross-fitted neural models: for each fold, train without it, score it, and let the model go."""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from safetensors import SafetensorError
from safetensors.numpy import load, save

from infotalk.analyses.information.crossfit import Split, split_corpus
from infotalk.analyses.information.networks import CHECKPOINT, Plan, make_plan, train_network
from infotalk.analyses.information.spec import TrainingOptions
from infotalk.engine.chunks import content_hash, dialogue_chunks
from infotalk.engine.run import Run
from infotalk.models.saved import Source
from infotalk.models.scorer import Scorer, Scores
from infotalk.models.training.folds import computed, cross_fit
from infotalk.models.vocabulary import word_ids
from infotalk.options.context import ContextOptions
from infotalk.options.running import DeviceOptions
from infotalk.progress import progress, tell

Arrays = dict[str, np.ndarray]

_RESULT = "fold.safetensors"
_LOSSES = ["epoch", "train_bits", "held_out_bits", "kept"]
_CHUNK_WORDS = 12_000


@dataclass(frozen=True)
class _Fold:
    """A fold to score with a model that is trained on the others. `rows` are those that the model reads."""

    plan: Plan
    split: Split
    number: int
    rows: pd.DataFrame


def _train_and_score(run: Run, fold: _Fold, work: Path | None) -> Arrays:
    """A fold's scores, and its model's loss by epoch and number of tokens."""
    split, rows = fold.split, fold.rows
    label, used = f"fold {fold.number + 1} of {split.folds.max() + 1}", split.folds != fold.number
    held = split.held_out(run, fold.number)[used]
    learner, losses = train_network(run, fold.plan, split.spoken[used], held=held, label=label, work=work)
    score, parts = learner.scorer(fold.plan.context, run.options(DeviceOptions)), []
    with progress(f"{label}, scoring", len(rows)) as advance:
        for chunk in dialogue_chunks(rows, rows["n_words"].to_numpy(), _CHUNK_WORDS):
            parts.append(computed(score(chunk)))
            advance(len(chunk))
    scores = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    size = {"vocabulary_size": np.array([learner.vocabulary.size])}
    return scores | size | {name: losses[name].to_numpy() for name in _LOSSES}


def _fold_result(run: Run, fold: _Fold, revision: str) -> Arrays:
    """The same, kept under the output folder so that no finished fold is trained twice."""
    if run.work is None:
        return _train_and_score(run, fold, work=None)
    work = run.work / "training" / f"{revision[:32]}-{fold.number}"
    run.keep_work([work])
    with suppress(FileNotFoundError, SafetensorError):
        result = load((work / _RESULT).read_bytes())
        tell(f"fold {fold.number + 1}: reusing the scores of an earlier run")
        return result
    result = _train_and_score(run, fold, work)
    (work / _RESULT).write_bytes(save(result))
    (work / CHECKPOINT).unlink()
    return result


def cross_fitted_network(run: Run, spoken: pd.DataFrame, source: Source | None) -> Scorer:
    """`source` fine-tuned on the corpus, or without one a GRU trained on it. It adds the `training` table."""
    options, split = run.options(TrainingOptions), split_corpus(run, spoken, word_ids(spoken["text"]))
    plan = make_plan(run, source, options=options, context=run.options(ContextOptions))
    settings = plan.facts | asdict(plan.context) | {"held_out": options.held_out}
    name = f"{source.name}+finetune" if source else "gru"
    identity: dict[str, Any] = split.identity(name, plan.kind, content_hash(spoken, settings)) | settings
    losses, sizes = [], []

    def score_fold(fold: int, rows: pd.DataFrame) -> Scores:
        result = _fold_result(run, _Fold(plan=plan, split=split, number=fold, rows=rows), identity["revision"])
        losses.append(pd.DataFrame({"fold": fold + 1} | {name: result.pop(name) for name in _LOSSES}))
        sizes.append(result.pop("vocabulary_size").item())
        return Scores(**result)

    scorer = cross_fit(split.spoken, split.folds, score_fold, identity)
    run.put("training", pd.concat(losses, ignore_index=True))
    # Each fold's GRU has a tokenizer of its own. The smallest is the hardest guess to beat.
    return replace(scorer, identity=identity | {"vocabulary_size": min(sizes)})
