"""The `train` step: the output folder becomes a model that `--model` takes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.information.default_model import default_model
from infotalk.analyses.information.ngrams import mix_weight, open_ngram
from infotalk.analyses.information.scorers import seen_dialogues
from infotalk.analyses.information.spec import FitOptions
from infotalk.analyses.information.step import spoken_utterances
from infotalk.analyses.training.spec import NewModelOptions
from infotalk.corpus.words import has_characters_for_words
from infotalk.engine.chunks import content_hash
from infotalk.engine.run import Run
from infotalk.errors import Note, OptionError, OutputError
from infotalk.models.ngram.arpa import write_arpa
from infotalk.models.ngram.estimate import index_grams, kneser_ney
from infotalk.models.ngram.memory import Weights
from infotalk.models.ngram.mix import mix
from infotalk.models.ngram.scoring import NgramScorer, fit_memory
from infotalk.models.saved import ARPA, Source, locate, write_manifest
from infotalk.models.training.fingerprints import dialogue_hashes, fingerprint
from infotalk.models.training.folds import hold_out
from infotalk.models.vocabulary import WordIds, word_ids
from infotalk.options.context import ContextOptions


@dataclass(frozen=True)
class _Training:
    """What to train on, what to start from, and where the files go."""

    spoken: pd.DataFrame
    words: WordIds
    held: np.ndarray
    base: Source | None
    folder: Path


def _train_ngram(run: Run, training: _Training) -> tuple[dict[str, Any], pd.DataFrame]:
    """The saved n-gram uses all of the corpus; its held-out loss and memory are those of one trained on the rest."""
    options, held_out = run.options(FitOptions), training.spoken[training.held]
    index = index_grams(training.words, options.order)
    model, trial = kneser_ney(index), kneser_ney(index, ~training.held)
    facts: dict[str, Any] = {"kind": "ngram", "from": None, "join": None}
    if training.base:
        base = open_ngram(run, training.base)
        weight = mix_weight(trial, base.model, held_out["text"], options.mix_weight)
        model, trial = mix(model, base.model, weight), mix(trial, base.model, weight)
        facts |= {"from": {key: base.identity[key] for key in ("name", "revision")}, "mix_weight": weight}
    write_arpa(model, training.folder / ARPA)
    if held_out.empty:
        run.note([Note("held-out loss", "", "one utterance leaves nothing to hold out")])
    loss = np.nan if held_out.empty else NgramScorer(trial, {}).score(held_out).bits_alone.mean()
    facts |= {"memory": fit_memory(trial, held_out)._asdict()}
    facts |= {"order": len(model.levels), "n_grams": [len(level.keys) for level in model.levels]}
    return facts, pd.DataFrame({"epoch": [1], "train_bits": np.nan, "held_out_bits": loss, "kept": True})


def _train_network(run: Run, training: _Training) -> tuple[dict[str, Any], pd.DataFrame]:
    from infotalk.analyses.information.networks import make_plan, train_network

    context = ContextOptions(join=run.options(NewModelOptions).join)
    plan = make_plan(run, training.base, options=run.options(FitOptions), context=context)
    key = content_hash(training.spoken.assign(held=training.held), plan.facts)[:32]
    work = run.work and run.work / "training" / key
    learner, losses = train_network(run, plan, training.spoken, held=training.held, label="training", work=work)
    learner.save(training.folder)
    if work:
        # Once the model is in place, whatever lies beside a used chunk is cleared away: here, every checkpoint.
        run.keep_work([work.with_name("none")])
    return plan.facts, losses


def _base(run: Run, spoken: pd.DataFrame, output: Path) -> tuple[str, Source | None]:
    """The kind to train, and the model to start from."""
    options = run.options(NewModelOptions)
    kind = options.kind or ("finetune" if options.from_ else "ngram")
    if not options.from_ and kind != "finetune":
        return kind, None
    base = locate(options.from_ or default_model(run, spoken, to_finetune=True)[0])
    if Path(base.name).expanduser().resolve() in (output.resolve(), output.resolve() / ARPA):
        raise OutputError(f"{base.name} is an input, and inputs are never overwritten. Give another -o")
    if kind not in ("finetune", base.kind):
        raise OptionError(
            f"--kind {kind} cannot start from {base.name}, which is no model of that kind. "
            f"Use --kind finetune, or first make one: infotalk train CORPUS --kind {kind} -o DIR"
        )
    if seen := len(seen_dialogues(base, spoken)):
        run.note([Note("held-out loss", "", f"{base.name} was trained on {seen:,} of these dialogues: it is too low")])
    return base.kind, base


def add_model(run: Run) -> dict[str, Any]:
    """Train a model into the output folder."""
    if run.output is None or run.staging is None:
        raise OptionError("train needs a folder to save the model in: add -o DIR")
    spoken = spoken_utterances(run)
    kind, base = _base(run, spoken, run.output)
    words = word_ids(spoken["text"])
    hashes = dialogue_hashes(spoken, words)
    held = hold_out(spoken["dialogue"], hashes, run.options(FitOptions).held_out, run.rng("held out"))
    training = _Training(spoken=spoken, words=words, held=held, base=base, folder=run.staging)
    facts, losses = _train_ngram(run, training) if kind == "ngram" else _train_network(run, training)
    facts |= {
        "n_dialogues": len(hashes),
        "n_words": len(words.ids),
        "held_out_dialogues": spoken["dialogue"][held].nunique(),
        "held_out_words": int(words.counts[held].sum()),
    }
    if has_characters_for_words(spoken["text"]):
        facts["word"] = "character"
    seen = fingerprint(spoken, words)
    if base and base.seen:
        seen |= base.seen
    memory = Weights(**facts["memory"]) if "memory" in facts else None
    write_manifest(run.staging, kind, join=facts["join"], seen=seen, about=facts, memory=memory)
    run.put("training", losses)
    return facts
