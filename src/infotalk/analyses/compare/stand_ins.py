"""What each measure would be if the groups differed only in how much, and when, they speak."""

from collections.abc import Collection, Mapping
from contextlib import suppress

import numpy as np
import pandas as pd

from infotalk.analyses.compare.designs import LEVELS
from infotalk.analyses.compare.held import with_talk_shares
from infotalk.analyses.compare.transcription import TIMES, levelled
from infotalk.analyses.information.columns import WORD_COLUMNS
from infotalk.analyses.information.formulas import COLUMNS
from infotalk.analyses.information.variants import ControlScoring, variant
from infotalk.analyses.pairs.spec import ControlOptions
from infotalk.analyses.tags.spec import TagOptions
from infotalk.catalogue.commands import Given
from infotalk.catalogue.measures import is_amount
from infotalk.catalogue.registry import STEPS
from infotalk.corpus.arrays import firsts_of, ranges
from infotalk.corpus.words import count_words, word_table
from infotalk.engine.run import Run
from infotalk.errors import ModelError, NotApplicableError
from infotalk.options.running import OutputOptions
from infotalk.progress import progress
from infotalk.stats.controls import like_for_like
from infotalk.store.tables import Tables

STAND_INS = "like utterances"  # the name of this control in `claims`
_DRAWS = 2  # Each stand-in is measured anew, which takes as long as the real corpus did.
_UNEQUAL_RATIO = 1.15  # A model favours a group that gave it this many times as many words as another.
_ROUNDING = 1e-9


def _repeatable_steps(run: Run, measures: set[str]) -> list[str]:
    """The steps that made some of the measures, and can make them of other talk.

    Recordings stay with the talk that is in them, and a user's functions are not stored.
    """
    return [
        name
        for name, done in run.steps.items()
        if STEPS[name].kind == "measure" and not STEPS[name].needs_recordings and not STEPS[name].takes_functions
        if any(measures & set(columns) for columns in done["columns"].values())
    ]


def _rests_on_scores(run: Run, step: str) -> bool:
    return step == "information" or any(_rests_on_scores(run, needed) for needed in run.steps[step]["needs"])


def measures_of_the_model(run: Run) -> set[str]:
    """The measures that are made of the language model's bits."""
    made = [done["columns"] for step, done in run.steps.items() if _rests_on_scores(run, step)]
    return {name for tables in made for columns in tables.values() for name in columns}


def _bare_options(run: Run) -> Given:
    """A stand-in is measured quietly and in memory, with no controls of its own and no new tagging."""
    tagger = "auto" if "pos" in run.tables.columns("words") else "none"
    quiet = {**run.named(OutputOptions), "quiet": True, "output": None}
    return {ControlOptions: {"draws": 0}, TagOptions: {"tagger": tagger}, OutputOptions: quiet}


def _measured(stand_in: Run, steps: list[str]) -> Run:
    for name in steps:
        stand_in.need(name)
    return stand_in


def _exchanged(run: Run, rng: np.random.Generator) -> Run:
    """The corpus after each utterance, with its bits and tags, has changed places with a like one."""
    table = run.utterances
    counts = count_words(table["text"]) if "text" in table else np.ones(len(table), int)
    rows = like_for_like(counts, table["position"].to_numpy(), rng)
    analysed = [record["value"] for record in run.details.values() if "value" in record]
    moved = table.filter(dict.fromkeys(["text", *COLUMNS, *analysed])).iloc[rows].set_axis(table.index)
    words = None
    if "words" in run.tables:
        places = table[["dialogue", "position"]].take(np.repeat(table.index, counts[rows])).reset_index(drop=True)
        words = run.tables["words"].take(ranges(firsts_of(counts)[rows], counts[rows]))
        words = words.reset_index(drop=True).assign(**places)
    return variant(run, table.assign(**moved), words, purpose="a control", scored=True, options=_bare_options(run))


def _fairly_scored(run: Run, groups: pd.Series, steps: list[str]) -> Run:
    """An n-gram that is trained on the corpus knows the larger group's words better, so train it on equal parts."""
    words = run.tables.held["words"]
    balanced = variant(run, run.utterances, words, purpose="on equal groups", scored=False, options=_bare_options(run))
    balanced.keep(ControlScoring(balance=groups))
    return _measured(balanced, ["information", *steps])


def on_levelled_transcripts(run: Run, habits: Collection[str], measures: set[str]) -> Run:
    """The corpus without the habits in which its groups' transcripts differ, with the measures that it allows."""
    table, words = levelled(run, habits), None
    if "text" in table:
        words = word_table(table)
        if "words" in run.tables and count_words(run.utterances["text"]).sum() == len(words):
            words = run.tables["words"].filter(["pos", "dependency_rule", *WORD_COLUMNS]).join(words)
    keeps_scores = set(habits) == {TIMES}
    if keeps_scores:
        table = table.assign(**run.utterances.filter(COLUMNS))
    other = variant(run, table, words, purpose="levelled transcripts", scored=keeps_scores, options=_bare_options(run))
    can_score = keeps_scores or ("information" in run.details and kind_trained_here(run) in (None, "ngram"))
    for name in _repeatable_steps(run, measures):
        if can_score or not _rests_on_scores(run, name):
            with suppress(NotApplicableError, ModelError):  # Its measures are then lacking, and so untested.
                other.need(name)
    return other


def kind_trained_here(run: Run) -> str | None:
    """The kind of the model that scored the corpus, if it was also trained on it."""
    model = run.details["information"]["model"] if "information" in run.details else {}
    return str(model["kind"]) if model.get("cross_fitted") else None


def are_unequal(run: Run, groups: pd.Series) -> bool:
    """Whether the groups give a model unequal amounts of talk to learn from."""
    n_words = run.utterances["n_words"].groupby(groups).sum()
    return bool(n_words.max() > _UNEQUAL_RATIO * n_words.min())


def _beyond_stand_ins(run: Run, measures: set[str], groups: pd.Series) -> dict[str, dict[str, pd.Series]]:
    """By table, the measures less their mean in the stand-ins. Those that no stand-in changes are left out."""
    rng = run.rng("stand-ins")
    if not (steps := _repeatable_steps(run, measures)):
        return {}
    real = _fairly_scored(run, groups, steps) if kind_trained_here(run) == "ngram" and are_unequal(run, groups) else run
    stand_ins: list[Tables] = []
    with progress("measuring controls", _DRAWS) as advance:
        for _ in range(_DRAWS):
            stand_ins.append(_measured(_exchanged(real, rng), steps).tables)
            advance(1)
    beyond = {}
    for level in LEVELS:
        names = list(measures.intersection(real.measures.get(level, {}), *(tables[level] for tables in stand_ins)))
        chance = pd.concat(tables[level][names].astype(float) for tables in stand_ins).groupby(level=0).mean()
        excess = real.tables[level][names].astype(float) - chance
        beyond[level] = {name: excess[name] for name in names if (excess[name].abs() > _ROUNDING).any()}
    return beyond


def controlled(
    run: Run, measures: Mapping[str, str], groups: pd.Series
) -> tuple[dict[str, pd.DataFrame], dict[str, str]]:
    """The tables with each measure less its control and with the roles' shares of talk, and each control's name."""
    ours = {name for name, family in measures.items() if family != "input" and not is_amount(name, family)}
    excess = _beyond_stand_ins(run, ours, groups)
    controls = dict.fromkeys(ours, "equal amounts")
    tables = with_talk_shares(run.tables)
    for level in LEVELS:
        table = tables[level]
        beyond = excess.get(level, {})
        controls |= dict.fromkeys(beyond, STAND_INS)
        for name in ours - set(beyond):
            if f"{name}_pseudo_mean" in table:
                beyond[name] = table[name] - table[f"{name}_pseudo_mean"]
                controls[name] = "pseudo"
        tables[level] = pd.concat([table.drop(columns=list(beyond)), pd.DataFrame(beyond, table.index)], axis=1)
    return tables, controls
