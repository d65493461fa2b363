"""The segmenter that a run's options, model and labels call for."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from infotalk.analyses.tags.step import corpus_language
from infotalk.analyses.topics.cohesion import boundary_probabilities, cohesion, evidence, log_odds
from infotalk.analyses.topics.episodes import labelled_stretch
from infotalk.analyses.topics.learning import FEWEST_BOUNDARIES, Learned, learn
from infotalk.analyses.topics.questions import with_unmarked_questions
from infotalk.analyses.topics.signs import without_common_part
from infotalk.analyses.topics.spec import SEGMENTER_VERSION, Encoder, Segmentation, TopicOptions
from infotalk.analyses.topics.stream import Stream, encode_stream
from infotalk.analyses.topics.texttiling import texttiling
from infotalk.catalogue.commands import steps_of
from infotalk.catalogue.registry import with_needs
from infotalk.corpus.arrays import opens_run
from infotalk.engine.run import Run
from infotalk.engine.units import copied_dialogues
from infotalk.errors import ModelError
from infotalk.models.neural.loading import find_model
from infotalk.options.running import DeviceOptions
from infotalk.progress import progress, tell
from infotalk.stats.folds import group_folds

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_COMMIT_LENGTH = 40  # of a revision on the hub; a folder's hash is shorter


@dataclass(frozen=True)
class Segmenter:
    """A corpus's talk, and how it is segmented in any order.

    `spoken` gives the row of `utterances` for each utterance of `talk`, whose dialogues are sorted by name.
    """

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
        """The same after a shuffle within dialogues. `order` numbers the rows that have words as the table has them."""
        if not len(order):
            return self.opens
        in_talk = np.argsort(self.spoken)
        shuffled = np.empty_like(order)
        shuffled[in_talk] = in_talk[order]
        return self.starts(self.find(self.talk.take(shuffled)))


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


def _with_meaning(run: Run, talk: Stream, *, spoken: np.ndarray, encoder: Encoder) -> Stream:
    from infotalk.models.neural.embedder import embed  # loads torch

    source = find_model(f"{encoder['name']}@{encoder['revision']}" if encoder["on_hub"] else encoder["name"])
    hardware = replace(run.peek(DeviceOptions), precision=encoder["precision"])
    tell(f"Finding topics with the sentence encoder {source.name}")
    with progress("embedding", len(spoken)) as advance:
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


def _folds(run: Run, talk: Stream, *, spoken: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Each dialogue's fold. A dialogue's copies share its fold, and those without labels have the last."""
    names = run.utterances["dialogue"].iloc[spoken[talk.opens]]
    groups = pd.factorize(names.replace(copied_dialogues(run).to_dict()))[0]
    labelled = np.isin(groups, groups[talk.dialogue[known]])
    folds = np.zeros(len(groups), int)
    # The folds are fixed, so that a later step, whatever its seed, builds the same segmenter.
    folds[labelled] = group_folds(pd.factorize(groups[labelled])[0], np.random.default_rng(0))
    return np.where(labelled, folds, folds.max() + 1)


def _talk_by_name(utterances: pd.DataFrame) -> tuple[Stream, np.ndarray]:
    """The talk with its dialogues sorted by name, so that no fold, sample or sum depends on the order they came in."""
    rows = np.argsort(pd.factorize(utterances["dialogue"], sort=True)[0], kind="stable")
    talk, spoken = encode_stream(utterances.filter(["dialogue", "speaker", "text", "start", "end"]).iloc[rows])
    return with_unmarked_questions(talk), rows[spoken]


def _learned(run: Run, talk: Stream, *, spoken: np.ndarray, signs: pd.DataFrame) -> Learned | None:
    """What the labels teach, if every fold has enough of them to learn from."""
    true, known = _labels(run, spoken)
    taught = talk.dialogue[true & known]
    if len(taught) < FEWEST_BOUNDARIES:
        return None
    folds = _folds(run, talk, spoken=spoken, known=known)
    if len(taught) - np.bincount(folds[taught]).max() < FEWEST_BOUNDARIES:
        return None
    return learn(talk, signs, true=true, known=known, folds=folds)


def _build(run: Run, *, method: str, threshold: float, encoder: Encoder | None) -> Segmenter:
    talk, spoken = _talk_by_name(run.utterances)
    record: Segmentation = {
        "method": "cohesion" if method == "auto" else method,
        "threshold": threshold,
        "encoder": encoder if len(spoken) else None,
        "n_labelled": 0,
        "version": SEGMENTER_VERSION,
    }
    find: Callable[[Stream], np.ndarray] = texttiling if method == "texttiling" else cohesion
    probabilities = {"cohesion": np.zeros(0), "texttiling": np.zeros(0)}
    if len(spoken):
        if encoder:
            talk = _with_meaning(run, talk, spoken=spoken, encoder=encoder)
        signs = evidence(talk)
        probabilities = {"cohesion": boundary_probabilities(talk, log_odds(talk, signs))}
        _, known = _labels(run, spoken)
        if method == "texttiling" or known.any():
            probabilities["texttiling"] = texttiling(talk)
        if method == "auto" and (learned := _learned(run, talk, spoken=spoken, signs=signs)):
            find = learned
            probabilities = {"learned": learned.probabilities(talk, signs)} | probabilities
            record.update({"method": "learned", "n_labelled": len(np.unique(talk.dialogue[known]))})
    opens = opens_run(run.utterances["dialogue"])
    return Segmenter(record, talk, spoken=spoken, opens=opens, find=find, probabilities=probabilities)


def new_segmenter(run: Run) -> Segmenter:
    """For the step that finds the topics. Its options are settled, so that they hold if it is ever taken again."""
    options = run.options(TopicOptions)
    encoder = _choose_encoder(run, options)
    if encoder and not options.embedding_model:
        options = replace(options, embedding_model=encoder["name"])
    run.settle(options)
    segmenter = _build(run, method=options.topic_method, threshold=options.topic_threshold, encoder=encoder)
    run.keep(segmenter)
    return segmenter


def same_segmenter(run: Run) -> Segmenter:
    """The one that found the result's topics. It is built again if they come from an earlier run."""
    record = run.details["segmentation"]
    method = "auto" if record["method"] == "learned" else record["method"]
    build = partial(_build, run, method=method, threshold=record["threshold"], encoder=record["encoder"])
    return run.kept(Segmenter, build)
