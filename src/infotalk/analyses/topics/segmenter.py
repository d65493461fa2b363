"""The segmenter that a run's options, model and labels call for."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from infotalk.analyses.tags.step import corpus_language
from infotalk.analyses.topics.cohesion import boundary_probabilities, cohesion, evidence, log_odds
from infotalk.analyses.topics.episodes import labelled_stretch
from infotalk.analyses.topics.spec import Encoder, Segmentation, TopicOptions
from infotalk.analyses.topics.stream import Stream, encode_stream
from infotalk.analyses.topics.texttiling import texttiling
from infotalk.analyses.topics.topic_learning import FEWEST_BOUNDARIES, learn
from infotalk.analyses.topics.topic_meaning import without_common_part
from infotalk.catalogue.commands import steps_of
from infotalk.catalogue.registry import with_needs
from infotalk.corpus.arrays import opens_run
from infotalk.engine.progress import progress, tell
from infotalk.engine.run import Run
from infotalk.engine.units import copied_dialogues
from infotalk.errors import ModelError
from infotalk.models.neural.loading import find_model
from infotalk.options.running import DeviceOptions
from infotalk.stats.folds import group_folds

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_COMMIT_LENGTH = 40  # of a revision on the hub; a folder's hash is shorter


@dataclass(frozen=True)
class Segmenter:
    """A corpus's talk, which is the `spoken` rows of `utterances`, and how it is segmented in any order."""

    record: Segmentation
    talk: Stream
    spoken: np.ndarray
    opens: np.ndarray  # by row of `utterances`: whether it opens a dialogue
    find: Callable[[Stream], np.ndarray]  # the probability of a boundary at each utterance; TextTiling's is 0 or 1
    probabilities: dict[str, np.ndarray]  # the same for the talk as it was, by method

    def starts(self, probabilities: np.ndarray) -> np.ndarray:
        """Whether each row of `utterances` starts a topic. A row without words never opens a new one."""
        starts = self.opens.copy()
        starts[self.spoken[(probabilities >= self.record["threshold"]) & ~self.talk.opens]] = True
        return starts

    def starts_in(self, order: np.ndarray) -> np.ndarray:
        """The same, with the talk's utterances in another order."""
        return self.starts(self.find(self.talk.take(order))) if len(order) else self.opens


def _uses_the_hub(run: Run) -> bool:
    """Whether the command works with a pretrained model that was downloaded, so that one more is no surprise."""
    step_names = {step.name for step in with_needs(steps_of(run.command))}
    if "information" not in run.details or "information" not in step_names:
        return False
    model = run.details["information"]["model"]
    is_tuned = model["name"].endswith("+finetune") and not Path(model["name"].removesuffix("+finetune")).exists()
    return model["kind"] == "causal" and (len(model["revision"]) == _COMMIT_LENGTH or is_tuned)


def _choose_encoder(run: Run, options: TopicOptions) -> Encoder | None:
    name = options.embedding_model
    if not name and options.topic_method != "texttiling" and _uses_the_hub(run):
        name = ENGLISH_ENCODER if corpus_language(run) == "en" else MULTILINGUAL_ENCODER
    if not name or name == "none":
        return None
    try:
        source = find_model(name)
    except ModelError as error:
        raise ModelError(f"{error}. To find topics without this sentence encoder: --embedding-model none") from error
    precision, on_hub = run.options(DeviceOptions).precision, not (source.is_folder or source.given)
    return {"name": source.name, "revision": source.revision, "on_hub": on_hub, "precision": precision}


def _with_meaning(run: Run, talk: Stream, spoken: np.ndarray, encoder: Encoder) -> Stream:
    from infotalk.models.neural.embedder import embed  # loads torch

    source = find_model(f"{encoder['name']}@{encoder['revision']}" if encoder["on_hub"] else encoder["name"])
    hardware = replace(run.peek(DeviceOptions), precision=encoder["precision"])
    tell(run, f"Finding topics with the sentence encoder {source.name}")
    with progress(run, "embedding", len(spoken)) as advance:
        vectors, meaning = embed(run.utterances["text"].iloc[spoken], source, hardware, advance)
    return replace(talk, meaning=meaning, vectors=without_common_part(vectors, meaning, talk.n_words))


def _labels(run: Run, spoken: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the spoken rows: those that start a labelled topic, and those of which the labels say whether they do."""
    dialogues = pd.factorize(run.utterances["dialogue"])[0]
    positions = run.utterances.get("topic_position", pd.Series(np.nan, run.utterances.index)).astype(float).to_numpy()
    inside = labelled_stretch(positions, dialogues)[spoken]
    # A topic that starts on a row without words is heard to start at the next utterance.
    begun = np.cumsum(positions == 1)[spoken]
    return opens_run(begun), inside & np.roll(inside, 1) & ~opens_run(dialogues[spoken])


def _folds(run: Run, talk: Stream, spoken: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Each dialogue's fold. A dialogue's copies share its fold, and those without labels have the last."""
    names = run.utterances["dialogue"].iloc[spoken[talk.opens]]
    groups = pd.factorize(names.replace(copied_dialogues(run).to_dict()))[0]
    labelled = np.isin(groups, groups[talk.dialogue[known]])
    folds = np.zeros(len(groups), int)
    # The folds are fixed, so that a later step, whatever its seed, builds the same segmenter.
    folds[labelled] = group_folds(pd.factorize(groups[labelled])[0], np.random.default_rng(0))
    return np.where(labelled, folds, folds.max() + 1)


def _build(run: Run, method: str, threshold: float, encoder: Encoder | None) -> Segmenter:
    (talk, spoken), opens = encode_stream(run.utterances), opens_run(run.utterances["dialogue"])
    record: Segmentation = {
        "method": "cohesion" if method == "auto" else method,
        "threshold": threshold,
        "encoder": encoder if len(spoken) else None,
        "n_labelled": 0,
    }
    if not len(spoken):
        return Segmenter(record, talk, spoken, opens, cohesion, dict.fromkeys(("cohesion", "texttiling"), np.zeros(0)))
    talk = _with_meaning(run, talk, spoken, encoder) if encoder else talk
    (true, known), signs = _labels(run, spoken), evidence(talk)
    found = {"cohesion": boundary_probabilities(talk, log_odds(talk, signs))}
    if method == "texttiling" or known.any():
        found["texttiling"] = texttiling(talk)
    find: Callable[[Stream], np.ndarray] = texttiling if method == "texttiling" else cohesion
    taught = talk.dialogue[true & known]
    if method == "auto" and len(taught) >= FEWEST_BOUNDARIES:
        folds = _folds(run, talk, spoken, known)
        fewest_left = len(taught) - np.bincount(folds[taught]).max()  # for a fold to learn from
        if fewest_left >= FEWEST_BOUNDARIES:
            find = learned = learn(talk, signs, true, known, folds)
            found = {"learned": learned.probabilities(talk, signs)} | found
            n_labelled = len(np.unique(talk.dialogue[known]))
            record.update({"method": "learned", "n_labelled": n_labelled})
    return Segmenter(record, talk, spoken, opens, find, found)


def new_segmenter(run: Run) -> Segmenter:
    """For the step that finds the topics. Its options are settled, so that they hold if it is ever taken again."""
    options = run.options(TopicOptions)
    encoder = _choose_encoder(run, options)
    if encoder and not options.embedding_model:
        options = replace(options, embedding_model=encoder["name"])
    run.settle(options)
    segmenter = _build(run, options.topic_method, options.topic_threshold, encoder)
    run.keep(segmenter)
    return segmenter


def same_segmenter(run: Run) -> Segmenter:
    """The one that found the result's topics. It is built again if they come from an earlier run."""
    record = run.details["segmentation"]
    method = "auto" if record["method"] == "learned" else record["method"]
    return run.kept(Segmenter, lambda: _build(run, method, record["threshold"], record["encoder"]))
