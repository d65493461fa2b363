"""The `topics` step, and the topics that later steps ask for."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from infotalk.analyses.topics.boundaries import evaluate, matches_by_dialogue
from infotalk.analyses.topics.episodes import ROLES, episodes, labelled_stretch, topic_labels
from infotalk.analyses.topics.segmenter import Segmenter, new_segmenter, same_segmenter
from infotalk.analyses.topics.spec import BOUNDARIES, Segmentation, TopicOptions, Topics
from infotalk.analyses.topics.telling_words import telling_words
from infotalk.analyses.topics.topic_learning import FEWEST_BOUNDARIES
from infotalk.engine.run import Run
from infotalk.engine.units import independent_units
from infotalk.errors import InputError, NeedsTextError, Note
from infotalk.stats.claims import Claim
from infotalk.store.records import at_revision
from infotalk.store.tables import KEYS

_LISTED = {
    "dialogue": "dialogue",
    "topic_auto": "topic_auto",
    "position": "first_position",
    "speaker": "speaker",
    "topic_auto_probability": "probability",
    "topic_auto_words": "topic_auto_words",
}
_NO_BOUNDARIES = "no dialogue has both a labelled change of topic and an automatic one"


def dialogue_codes(run: Run) -> np.ndarray:
    """Each utterance's dialogue, as a number from 0."""
    return pd.factorize(run.utterances["dialogue"])[0]


def _check_given(table: pd.DataFrame) -> None:
    """Refuse positions and roles from the input that do not mean what ours do."""
    if "topic_position" in table and table["topic_position"].notna().any():
        given = table["topic_position"]
        if not pd.api.types.is_numeric_dtype(given) or given.min() < 1:
            raise InputError("topic_position must count each topic's utterances from 1. Mend or rename that column")
    if "topic_role" in table and (others := set(table["topic_role"].dropna()) - set(ROLES)):
        first = min(map(str, others))
        raise InputError(f"topic_role holds {first!r}, not initiator or responder. Mend or rename that column")


def _in_dialogues_with(table: pd.DataFrame, column: str) -> np.ndarray:
    """Whether each row's dialogue has any value in this column."""
    return table[column].notna().groupby(table["dialogue"]).transform("any").to_numpy(bool)


def add_episodes(run: Run) -> None:
    """Give labelled rows their episode, position and role, but in dialogues for which the input has its own."""
    table, labels = run.utterances, topic_labels(run.utterances)
    _check_given(table)
    if not len(labels):
        return
    columns = episodes(table, labels).add_prefix("topic_")
    for name in ("topic_position", "topic_role"):
        if name in table and (own := _in_dialogues_with(table, name)).any():
            derived = columns.pop(name)
            differs = own & derived.notna() & derived.ne(table[name]).fillna(True)
            why = f"the input's own {name} says otherwise, and is kept. Drop that column to follow the labels"
            run.note(Note("the topic labels", dialogue, why) for dialogue in table["dialogue"][differs].unique())
            if derived[~own].notna().any():
                columns[name] = table[name].where(own, derived.astype(table[name].dtype))
    run.add_columns("utterances", columns)


def ensure_labelled(run: Run) -> bool:
    """Have the labelled episodes marked. True if there are any."""
    run.need("episodes")
    return "topic_position" in run.utterances and bool(run.utterances["topic_position"].notna().any())


def _described(run: Run, segmenter: Segmenter, starts: np.ndarray) -> pd.DataFrame:
    """For each row, its topic's telling words and, if it is a boundary, that boundary's probability."""
    talk, spoken, method = segmenter.talk, segmenter.spoken, segmenter.record["method"]
    topics, probability = np.cumsum(starts) - 1, np.full(len(starts), np.nan)
    if method != "texttiling":
        probability[spoken] = segmenter.probabilities[method]
    words = telling_words(talk, topics[spoken]).reindex(topics).array
    boundaries = np.where(starts & ~segmenter.opens, probability, np.nan)
    return pd.DataFrame({"probability": boundaries, "words": words}, run.utterances.index)


def add_segmentation(run: Run) -> Segmentation:
    """Add `topic_auto`, with its positions, roles, probabilities and words."""
    if run.options(TopicOptions).topic_method == "auto":
        run.need("episodes")
    segmenter = new_segmenter(run)
    record = segmenter.record
    starts = segmenter.starts(segmenter.probabilities[record["method"]])
    columns = episodes(run.utterances, pd.Series(np.cumsum(starts), run.utterances.index))
    columns = columns.join(_described(run, segmenter, starts)).add_prefix("topic_auto_")
    run.add_columns("utterances", columns.rename(columns={"topic_auto_episode": "topic_auto"}))
    _count_topics(run, starts, among=np.ones(len(starts), bool), suffix="_auto")
    signature = {"topic_method": record["method"]}
    if record["encoder"]:
        signature["topic_encoder"] = at_revision(dict(record["encoder"]))
    return {**record, "signature": signature}


def ensure_automatic(run: Run) -> bool:
    """Have the automatic topics found. False if there is no text."""
    if "text" in run.utterances:
        run.need("segmentation")
    return "text" in run.utterances


def starts_of(run: Run, position: str) -> tuple[np.ndarray, np.ndarray]:
    """From a column of topic positions: the rows that start a topic, and the rows that the topics span."""
    positions = run.utterances[position].to_numpy(float, na_value=np.nan)
    return positions == 1, labelled_stretch(positions, dialogue_codes(run))


def _count_topics(run: Run, starts: np.ndarray, *, among: np.ndarray, suffix: str) -> None:
    """Count the topics of each dialogue, and those that each speaker opens, among some of the rows."""
    for name, column in (("dialogues", "n_topics"), ("speakers", "topics_opened")):
        rows = run.utterances[KEYS[name]].assign(**{column + suffix: pd.array(starts, "Int64")})[among]
        run.add_measures(name, rows.groupby(KEYS[name], sort=False).sum().reset_index())


def _boundaries(run: Run) -> pd.DataFrame:
    """How well each method's boundaries match the labelled ones."""
    true, known = starts_of(run, "topic_position")
    segmenter, dialogues, tables = same_segmenter(run), dialogue_codes(run), {}
    for method, probabilities in segmenter.probabilities.items():
        found = segmenter.starts(probabilities)
        tables[method] = evaluate(found[known], true[known], dialogues[known], rng=run.rng(f"boundaries {method}"))
    return pd.concat(tables, names=["method"]).reset_index("method").reset_index(drop=True)


def _agreement(run: Run) -> Iterator[Claim]:
    """The claim that the automatic boundaries match the labelled ones better than chance."""
    true, known = starts_of(run, "topic_position")
    found, _ = starts_of(run, "topic_auto_position")
    counts = matches_by_dialogue(found[known], true[known], dialogue_codes(run)[known], rng=run.rng("agreement"))
    counts = counts.set_axis(run.utterances["dialogue"][known].unique())
    units = independent_units(run)
    real = units.shares(counts["real"], counts["size"])
    chance = units.shares(counts["chance"], counts["size"])
    shared_variance = 0.0
    if run.details["segmentation"]["method"] == "learned":
        # What is learned varies with the labels, which the dialogues' spread cannot show. As in `predict`, that is
        # taken to double the variance.
        shared_variance = (real - chance).sem() ** 2
    test = units.mean(real - chance, shared_variance)
    why = None if counts["chance"].any() else _NO_BOUNDARIES
    yield Claim(BOUNDARIES, "topic_auto", test, observed=real.mean(), expected=chance.mean(), why=why)


def _note_unlearned(run: Run) -> None:
    was_to_learn = run.steps["segmentation"]["options"]["topic_method"] == "auto"
    if was_to_learn and run.details["segmentation"]["method"] != "learned":
        why = f"that takes {FEWEST_BOUNDARIES} labelled changes of topic, besides those of the dialogue with most"
        run.note([Note("learning from the topic labels", "", why)])


def _listed(run: Run) -> pd.DataFrame:
    """A row for each automatic topic."""
    starts = starts_of(run, "topic_auto_position")[0]
    table = run.utterances.loc[starts, list(_LISTED)].rename(columns=_LISTED).reset_index(drop=True)
    table.insert(3, "n_utterances", np.diff(np.flatnonzero(starts), append=len(starts)))
    return table


def add_topics(run: Run) -> Topics:
    """Add labelled and automatic episodes to `utterances` and, where there are both, compare them."""
    labelled, automatic = ensure_labelled(run), ensure_automatic(run)
    if not labelled and not automatic:
        raise NeedsTextError("topics need text or labels. Name them: --columns text=COLUMN or topic=COLUMN")
    if labelled:
        has_labels = _in_dialogues_with(run.utterances, "topic_position")
        _count_topics(run, starts_of(run, "topic_position")[0], among=has_labels, suffix="")
        unlabelled = run.utterances["dialogue"][~has_labels].unique()
        run.note(Note("labelled topics", name, "it has no topic labels") for name in unlabelled)
    if automatic:
        run.put("topics_auto", _listed(run))
    if labelled and automatic:
        run.put("boundaries", boundaries := _boundaries(run))
        if not boundaries["n_true"].any():
            run.note([Note("boundaries", "", "the labels never change within a dialogue")])
        else:
            run.claim(_agreement(run))
            _note_unlearned(run)
    else:
        run.note([Note("boundaries", "", "comparing takes both text and topic labels (--columns topic=COLUMN)")])
    return {"labelled": labelled}
