"""The `similarity` and `voices` steps: distances in wording and, with recordings, in voice."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.pairs.formulas import PairMeasure, ratio
from infotalk.analyses.pairs.spec import ControlOptions
from infotalk.analyses.pairs.step import add_pair_measures, speaker_attribute
from infotalk.analyses.pairs.tables import add_controls, control_columns
from infotalk.analyses.similarity import distances, idiolect, spec, syllables
from infotalk.analyses.similarity.audio import add_syllables
from infotalk.analyses.similarity.entrainment import ENTRAINMENT, find_turns, ipu_table
from infotalk.analyses.similarity.mixtures import Voice
from infotalk.analyses.similarity.spec import FAMILY, AudioOptions, SimilarityOptions
from infotalk.analyses.tags.step import word_tags
from infotalk.corpus.files import disk_file
from infotalk.corpus.keywords import MAP_TASK, parse_keywords
from infotalk.corpus.words import count_words
from infotalk.engine.run import Run
from infotalk.errors import NotApplicableError, Note, OptionError
from infotalk.models.tagging.tagsets import universal_tags
from infotalk.store.tables import KEYS, SPEAKER

# In talk about routes, the built-in keywords make up at least this share of the words. "Up" and "down" are common in
# any talk, so the higher share is needed unless the groups other than the commonest have a share of their own.
_ROUTE_SHARE, _ROUTE_SHARE_OF_ONE_GROUP, _OTHER_GROUPS_SHARE = 0.02, 0.05, 0.002
_MOST_UNTAGGED = 0.5  # If a larger share of the words has no class, the tags are of an unknown set.

_Modeller = Callable[[int], Any]  # It makes the model of a person, from the person's code.


class _People(NamedTuple):
    """For each row of `speakers`: its key, a code for the person, and whether it has the role of `--role`."""

    keys: pd.MultiIndex
    person: np.ndarray
    in_role: np.ndarray

    @property
    def n(self) -> int:
        return int(self.person.max()) + 1

    def owners(self, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The person of each of a table's rows, and whether they spoke it in that role."""
        speakers = self.keys.get_indexer(pd.MultiIndex.from_frame(table[SPEAKER]))
        return self.person[speakers], self.in_role[speakers]


def _people(run: Run) -> _People:
    keys = pd.MultiIndex.from_frame(run.tables["speakers"][SPEAKER])
    person, in_role = np.arange(len(keys)), np.ones(len(keys), bool)
    if "participant" in run.utterances:
        known = pd.factorize(speaker_attribute(run, "participant", "a speaker's model"))[0]
        person = pd.factorize(np.where(known < 0, len(keys) + person, known))[0]
    if (role := run.options(SimilarityOptions).role) is not None:
        if person.max() + 1 == len(keys):
            raise OptionError(
                "--role takes each person's speech from the dialogues in which they have that role, and nobody is "
                "known to be in two. Give a participant column, or --metadata with dialogue, speaker and participant"
            )
        roles = speaker_attribute(run, "role", "--role").astype("str")
        in_role = (roles == role).to_numpy()
        if not in_role.any():
            raise OptionError(f"--role is {role!r}; the roles are {', '.join(roles.dropna().unique()[:20])}")
    return _People(keys, person, in_role)


def _add_distance(run: Run, people: _People, measure: PairMeasure, *, amounts: np.ndarray, model: _Modeller) -> None:
    """Model each person who says enough, compare the pairs, and record how much each model rests on."""
    models = {person: model(person) for person in np.flatnonzero(amounts >= distances.LEAST).tolist()}
    profiles = {key: models[person] for key, person in zip(people.keys, people.person, strict=True) if person in models}
    sizes = dict(zip(people.keys, amounts[people.person], strict=True))
    add_pair_measures(run, measure, profiles, amounts=sizes)
    column = {f"{name}_amount": amounts[people.person] for name in measure.columns}
    run.add_columns("speakers", people.keys.to_frame(index=False).assign(**column))


def _add_bigram_distance(run: Run, people: _People, measure: PairMeasure, *, counts: np.ndarray) -> None:
    models = idiolect.conditionals(counts)
    _add_distance(run, people, measure, amounts=counts.sum(axis=(1, 2)), model=lambda person: models[person])


def _likeness(run: Run, people: _People) -> spec.LikenessRecord:
    controls = run.options(ControlOptions)
    one_role = run.options(SimilarityOptions).role is not None
    pooled = people.n < len(people.keys)
    return {"draws": controls.draws, "matched": bool(controls.match), "pooled": pooled, "one_role": one_role}


def _is_route_talk(counts: np.ndarray, n_words: int) -> bool:
    """Whether the Map Task's keywords are in use, by the count of each of their groups."""
    has_several_groups = (counts.sum() - counts.max()) / max(n_words, 1) >= _OTHER_GROUPS_SHARE
    return bool(counts.sum() / max(n_words, 1) >= (_ROUTE_SHARE if has_several_groups else _ROUTE_SHARE_OF_ONE_GROUP))


def _add_empty_keyword_distance(run: Run) -> None:
    """The tables have the same columns whether or not the built-in keywords suit the talk."""
    run.need("pairs")
    pairs = run.tables["pairs"][KEYS["pairs"]]
    run.add_measures("pairs", pairs.assign(keyword_distance=np.nan))
    if run.options(ControlOptions).draws:
        run.add_columns("pairs", pairs.assign(**dict.fromkeys(control_columns("keyword_distance", "pseudo"), np.nan)))
    add_controls(run, FAMILY, pd.DataFrame())
    why = "the built-in keywords are for giving routes; --keywords FILE gives your own"
    run.note([Note("keyword_distance", "", why)])


def _add_keywords(run: Run, people: _People) -> float:
    """Add `keyword_distance`, and return the keywords' share of all words."""
    path = run.options(SimilarityOptions).keywords
    groups = parse_keywords(MAP_TASK) if path is None else parse_keywords(disk_file(path, run.log).text, path)
    owners, in_role = people.owners(run.utterances)
    texts, owners = run.utterances["text"][in_role], owners[in_role]
    counts = idiolect.keyword_counts(texts, owners, n_owners=people.n, groups=groups)
    amounts = np.bincount(owners, count_words(texts), people.n).astype(int)
    if path is None and not _is_route_talk(counts.sum(axis=0), amounts.sum()):
        _add_empty_keyword_distance(run)
    else:
        rates = ratio(counts, amounts[:, None])
        _add_distance(run, people, distances.KEYWORDS, amounts=amounts, model=lambda person: rates[person])
        columns = pd.DataFrame(rates[people.person], people.keys, [f"keywords_{name}" for name in groups])
        run.add_columns("speakers", columns.reset_index())
    return float(ratio(counts.sum(), amounts.sum()))


def _add_pos(run: Run, people: _People) -> None:
    try:
        classes = idiolect.word_classes(universal_tags(word_tags(run)["pos"].array))
    except NotApplicableError as error:
        run.note([Note("pos_kl2", "", str(error))])
        return
    if np.mean(classes < 0) > _MOST_UNTAGGED:
        why = "most words have no tag of Universal Dependencies, the Penn Treebank or CHAT. Name a spaCy --tagger"
        run.note([Note("pos_kl2", "", why)])
        return
    pauses = np.concatenate([idiolect.pauses_after(piece) for piece in run.tables.pieces("words")])
    owners, _ = people.owners(run.utterances)
    counts = idiolect.pos_counts(classes, pauses, count_words(run.utterances["text"]), owners=owners, n_owners=people.n)
    _add_bigram_distance(run, people, distances.POS, counts=counts)


def add_idiolect(run: Run) -> spec.SimilarityRecord:
    """Add `keyword_distance` and, if there are parts of speech, `pos_kl2`."""
    run.require_text("similarity without --audio")
    people = _people(run)
    own_keywords = run.options(SimilarityOptions).keywords is not None
    share = _add_keywords(run, people)
    _add_pos(run, people)
    return {**_likeness(run, people), "own_keywords": own_keywords, "keyword_share": share}


def add_prosody(run: Run) -> spec.VoicesRecord:
    """Analyse the recordings of `--audio`, and add the prosodic distances and entrainment."""
    if not run.options(AudioOptions).audio and not run.is_from_sound:
        raise OptionError("--channels, --pitch-range, --intensity and --excerpt are about recordings. Add --audio")
    people = _people(run)
    units, praat = add_syllables(run)
    if run.options(AudioOptions).intensity == "relative":
        medians = units.groupby(SPEAKER)["intensity_0"].transform("median")
        units = units.assign(intensity_0=units["intensity_0"] - medians)
    owners, in_role = people.owners(units)
    features = units[syllables.FEATURES].to_numpy()[in_role]
    rows = units[in_role].groupby(owners[in_role]).indices
    amounts = np.bincount(owners[in_role], minlength=people.n)
    _add_distance(run, people, distances.MIXTURES, amounts=amounts, model=lambda person: Voice(features[rows[person]]))
    symbols = syllables.symbol_codes(units)
    ipus = units.groupby([*SPEAKER, "ipu"]).ngroup().to_numpy()
    counts = idiolect.bigram_counts(symbols, ipus, owners, n_symbols=syllables.N_SYMBOLS, n_owners=people.n)
    _add_bigram_distance(run, people, distances.DYNAMICS, counts=counts)
    speakers, turns = find_turns(ipu_table(units))
    add_pair_measures(run, ENTRAINMENT, turns, units=speakers, unit="measured turns")
    return {**_likeness(run, people), "praat": praat}
