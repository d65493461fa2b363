"""What each measure would be if the groups differed only in how much, and when, they speak."""

import numpy as np
import pandas as pd

from infotalk.analyses.information.formulas import COLUMNS
from infotalk.analyses.information.variants import ControlScoring, variant
from infotalk.analyses.pairs.spec import ControlOptions
from infotalk.analyses.tags.spec import TagOptions
from infotalk.catalogue.commands import Given
from infotalk.catalogue.registry import STEPS
from infotalk.corpus.arrays import firsts_of, ranges
from infotalk.corpus.words import count_words
from infotalk.engine.progress import progress
from infotalk.engine.run import Run
from infotalk.options.running import OutputOptions
from infotalk.stats.surrogates import like_for_like

LEVELS = ("dialogues", "speakers", "utterances")  # from coarse to fine
_DRAWS = 2
UNEQUAL = 1.15  # times as many words in one group as in another


def _steps(run: Run, measures: set[str]) -> list[str]:
    """The steps that made some measures, and can make them of other talk. Voices stay with their recordings,
    and a user's functions are not stored."""
    return [
        name
        for name, done in run.steps.items()
        if STEPS[name].kind == "measure"
        and name != "voices"
        and not STEPS[name].takes_functions
        and any(measures & set(columns) for columns in done["columns"].values())
    ]


def _bare_options(run: Run) -> Given:
    """A stand-in is measured quietly and in memory, with no controls of its own and no new tagging."""
    tagger = "auto" if "pos" in run.tables.columns("words") else "none"
    quiet = {**run.named(OutputOptions), "quiet": True, "output": None}
    return {ControlOptions: {"draws": 0}, TagOptions: {"tagger": tagger}, OutputOptions: quiet}


def _measured(other: Run, steps: list[str]) -> Run:
    for name in steps:
        other.need(name)
    return other


def _exchanged(run: Run, rng: np.random.Generator) -> Run:
    """The corpus after each utterance, with its bits and tags, has changed places with a like one."""
    table = run.utterances
    counts = count_words(table["text"]) if "text" in table else np.ones(len(table), int)
    rows = like_for_like(counts, table["position"].to_numpy(), rng)
    analysed = [record["value"] for record in run.details.values() if "value" in record]
    said = table.filter(dict.fromkeys(["text", *COLUMNS, *analysed])).iloc[rows].set_axis(table.index)
    words = None
    if "words" in run.tables:
        places = table[["dialogue", "position"]].take(np.repeat(table.index, counts[rows])).reset_index(drop=True)
        words = (
            run.tables["words"]
            .take(ranges(firsts_of(counts)[rows], counts[rows]))
            .reset_index(drop=True)
            .assign(**places)
        )
    return variant(run, table.assign(**said), words, "a control", scored=True, options=_bare_options(run))


def _fairly_scored(run: Run, groups: pd.Series, steps: list[str]) -> Run:
    """An n-gram that is trained on the corpus knows the larger group's words better, so train it on equal parts."""
    other = variant(
        run, run.utterances, run.tables.held["words"], "on equal groups", scored=False, options=_bare_options(run)
    )
    other.keep(ControlScoring(balance=groups))
    return _measured(other, ["information", *steps])


def learnt_unequally(run: Run, groups: pd.Series) -> str | None:
    """The kind of the model, if it was trained on this corpus and the groups gave it unequal amounts."""
    model = run.details["information"]["model"] if "information" in run.details else {}
    words = run.utterances["n_words"].groupby(groups).sum() if model.get("cross_fitted") else pd.Series([1])
    return str(model["kind"]) if words.max() > UNEQUAL * words.min() else None


def beyond_stand_ins(run: Run, measures: set[str], groups: pd.Series) -> dict[str, pd.DataFrame]:
    """By table, the measures less their mean in the stand-ins. Those that no stand-in changes are left out."""
    steps, rng = _steps(run, measures), run.rng("stand-ins")
    if not steps:
        return {level: pd.DataFrame() for level in LEVELS}
    real = _fairly_scored(run, groups, steps) if learnt_unequally(run, groups) == "ngram" else run
    others = []
    with progress(run, "measuring controls", _DRAWS) as advance:
        for _ in range(_DRAWS):
            others.append(_measured(_exchanged(real, rng), steps).tables)
            advance(1)
    found = {}
    for level in LEVELS:
        names = [
            name
            for name in measures
            if name in real.measures.get(level, {}) and all(name in one[level] for one in others)
        ]
        chance = pd.concat(one[level][names].astype(float) for one in others).groupby(level=0).mean()
        excess = real.tables[level][names].astype(float) - chance
        found[level] = excess.loc[:, (excess.abs() > 1e-9).any()]
    return found
