"""The `similarity` step: distances in wording and, with recordings, in voice."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.pairs.formulas import PairMeasure, ratio
from infotalk.analyses.pairs.spec import ControlOptions
from infotalk.analyses.pairs.step import add_pair_measures, speaker_attribute
from infotalk.analyses.pairs.tables import add_controls, control_columns
from infotalk.analyses.similarity import distances as similarity
from infotalk.analyses.similarity import idiolect, syllables
from infotalk.analyses.similarity.audio import add_syllables
from infotalk.analyses.similarity.bigrams import bigram_counts, conditionals
from infotalk.analyses.similarity.entrainment import ENTRAINMENT, find_turns, ipu_table
from infotalk.analyses.similarity.mixtures import Voice
from infotalk.analyses.similarity.spec import AudioOptions, Likeness, SimilarityOptions, Voices, Wording
from infotalk.analyses.tags.step import word_tags
from infotalk.corpus.files import disk_file
from infotalk.corpus.keywords import MAP_TASK, Groups, parse_keywords
from infotalk.corpus.words import count_words
from infotalk.engine.run import Run
from infotalk.errors import NotApplicableError, Note, OptionError
from infotalk.models.tagging.tagsets import universal_tags
from infotalk.store.tables import KEYS, SPEAKER

FAMILY = "similarity"
_KEYWORD_SHARE = 0.02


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
    keys, role = pd.MultiIndex.from_frame(run.tables["speakers"][SPEAKER]), run.options(SimilarityOptions).role
    person, in_role = np.arange(len(keys)), np.ones(len(keys), bool)
    if "participant" in run.utterances:
        known = pd.factorize(speaker_attribute(run, "participant", "a speaker's model"))[0]
        person = pd.factorize(np.where(known < 0, len(keys) + person, known))[0]
    if role is not None:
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


def _add_distance(
    run: Run,
    people: _People,
    measure: PairMeasure,
    amounts: np.ndarray,
    model: Callable[[int], Any],
) -> None:
    """Model each person who says enough, compare the pairs, and record how much each model rests on."""
    models = {person: model(person) for person in np.flatnonzero(amounts >= similarity.LEAST).tolist()}
    profiles = {key: models[one] for key, one in zip(people.keys, people.person, strict=True) if one in models}
    sizes = dict(zip(people.keys, amounts[people.person], strict=True))
    add_pair_measures(run, FAMILY, [measure], profiles, amounts=sizes)
    column = {f"{name}_amount": amounts[people.person] for name in measure.labels}
    run.add_columns("speakers", people.keys.to_frame(index=False).assign(**column))


def _likeness(run: Run, people: _People) -> Likeness:
    controls, role = run.options(ControlOptions), run.options(SimilarityOptions).role
    pooled = people.n < len(people.keys)
    return Likeness(draws=controls.draws, matched=bool(controls.match), pooled=pooled, one_role=role is not None)


def _keywords(run: Run) -> Groups:
    path = run.options(SimilarityOptions).keywords
    if path is None:
        return parse_keywords(MAP_TASK)
    return parse_keywords(disk_file(path, run.log).text, path)


def _is_route_talk(counts: np.ndarray, n_words: int) -> bool:
    """Whether the Map Task's keywords are in use. "Up" and "down" are common in any talk, so one group needs more."""
    share, of_others = counts.sum() / max(n_words, 1), (counts.sum() - counts.max()) / max(n_words, 1)
    return bool(share >= (_KEYWORD_SHARE if of_others >= _KEYWORD_SHARE / 10 else 2.5 * _KEYWORD_SHARE))


def _add_keywords(run: Run, people: _People) -> float:
    """Returns the keywords' share of all words."""
    groups, (owners, in_role) = _keywords(run), people.owners(run.utterances)
    texts, owners = run.utterances["text"][in_role], owners[in_role]
    counts = idiolect.keyword_counts(texts, owners, people.n, groups)
    amounts = np.bincount(owners, count_words(texts), people.n).astype(int)
    rates, share = ratio(counts, amounts[:, None]), float(ratio(counts.sum(), amounts.sum()))
    is_built_in = run.options(SimilarityOptions).keywords is None
    if is_built_in and not _is_route_talk(counts.sum(axis=0), amounts.sum()):
        run.need("pairs")
        pairs = run.tables["pairs"][KEYS["pairs"]]
        run.add_measures("pairs", pairs.assign(keyword_distance=np.nan))
        if run.options(ControlOptions).draws:
            run.add_columns(
                "pairs", pairs.assign(**dict.fromkeys(control_columns("keyword_distance", "pseudo"), np.nan))
            )
        add_controls(run, FAMILY, pd.DataFrame())
        why = "the built-in keywords are for giving routes; --keywords FILE gives your own"
        run.note([Note("keyword_distance", "", why)])
        return share
    _add_distance(run, people, similarity.KEYWORDS, amounts, rates.__getitem__)
    columns = pd.DataFrame(rates[people.person], people.keys, [f"keywords_{name}" for name in groups])
    run.add_columns("speakers", columns.reset_index())
    return share


def _add_pos(run: Run, people: _People) -> None:
    try:
        classes = idiolect.word_classes(universal_tags(word_tags(run)["pos"].array))
    except NotApplicableError as error:
        run.note([Note("pos_kl2", "", str(error))])
        return
    if np.mean(classes < 0) > 0.5:
        why = "most words have no tag of Universal Dependencies, the Penn Treebank or CHAT. Name a spaCy --tagger"
        run.note([Note("pos_kl2", "", why)])
        return
    pauses = np.concatenate([idiolect.pauses_after(piece) for piece in run.tables.pieces("words")])
    lengths, owners = count_words(run.utterances["text"]), people.owners(run.utterances)[0]
    counts = idiolect.pos_counts(classes, pauses, lengths, owners, people.n)
    _add_distance(run, people, similarity.POS, counts.sum(axis=(1, 2)), conditionals(counts).__getitem__)


def add_idiolect(run: Run) -> Wording:
    """Add `keyword_distance` and, if there are parts of speech, `pos_kl2`."""
    run.require_text("similarity without --audio")
    people, own = _people(run), run.options(SimilarityOptions).keywords is not None
    share = _add_keywords(run, people)
    _add_pos(run, people)
    return {**_likeness(run, people), "own_keywords": own, "keyword_share": share}


def add_prosody(run: Run) -> Voices:
    """Analyse the recordings of `--audio`, and add the prosodic distances and entrainment."""
    if not run.options(AudioOptions).audio and not run.is_from_sound:
        raise OptionError("--channels, --pitch-range, --intensity and --excerpt are about recordings. Add --audio")
    people, (units, praat) = _people(run), add_syllables(run)
    if run.options(AudioOptions).intensity == "relative":
        units = units.assign(
            intensity_0=units["intensity_0"] - units.groupby(SPEAKER)["intensity_0"].transform("median")
        )
    owners, in_role = people.owners(units)
    features, modelled = units[syllables.FEATURES].to_numpy()[in_role], pd.Series(owners[in_role])
    rows, amounts = modelled.groupby(modelled).indices, np.bincount(modelled, minlength=people.n)
    _add_distance(run, people, similarity.MIXTURES, amounts, lambda person: Voice(features[rows[person]]))
    runs = units.groupby([*SPEAKER, "ipu"]).ngroup().to_numpy()
    counts = bigram_counts(syllables.symbol_codes(units), runs, owners, syllables.N_SYMBOLS, people.n)
    _add_distance(run, people, similarity.DYNAMICS, counts.sum(axis=(1, 2)), conditionals(counts).__getitem__)
    speakers, turns = find_turns(ipu_table(units))
    add_pair_measures(run, FAMILY, [ENTRAINMENT], turns, units=speakers, unit="measured turns")
    return {**_likeness(run, people), "praat": praat}
