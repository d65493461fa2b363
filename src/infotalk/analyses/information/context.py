"""How much of what the context saves is the dialogue's own, and not the model getting used to transcripts."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from infotalk.analyses.information.spec import CONTEXT, ContextControl
from infotalk.analyses.information.variants import control_bits, folds_again, ngram_again
from infotalk.corpus.arrays import opens_run
from infotalk.engine.run import Run
from infotalk.engine.units import conventions_of, independent_units
from infotalk.errors import NotApplicableError
from infotalk.models.ngram.scoring import NgramScorer
from infotalk.stats.claims import Claim
from infotalk.stats.controls import stranger_dialogues, stranger_stretches
from infotalk.stats.units import FEWEST_UNITS

_PURPOSE = "strangers' context"
# A network reads the sample twice, as it has read the corpus at least twice, so the control adds about this share.
_SAMPLE_SHARE = 1 / 6
_FEWEST_WORDS, _MOST_WORDS = 600, 6000  # in the sample
_LONGEST_STRETCH = 12  # utterances
_FEWEST_BLOCKS = 4  # points in the dialogues; in a small sample the stretches are shorter, to leave this many
_FEWEST_CROSS_FITTED = 4  # dialogues: two that are strangers to each other, and two to train on, in turn


def _groups(run: Run, talk: pd.DataFrame) -> Iterator[tuple[NgramScorer, pd.DataFrame]]:
    """Sets of dialogues, each with a model that has seen none of them.

    A stranger whom the model was trained on would be no fair control: such talk never has a word that the model lacks.
    So strangers come from the same fold, and folds that hold a single dialogue are joined.
    """
    if not run.details["information"]["model"].get("cross_fitted"):
        yield ngram_again(run), talk
        return
    if talk["dialogue"].nunique() < _FEWEST_CROSS_FITTED:
        raise NotApplicableError("it needs four dialogues, or a model that was not trained on this corpus")
    folds = folds_again(run)
    of_rows = pd.Series(folds.split.folds, folds.split.spoken.index)[talk.index]
    sizes = talk.groupby(of_rows)["dialogue"].nunique()
    alone = sizes.index[sizes == 1].tolist()
    groups = [[fold] for fold in sizes.index[sizes > 1]] + [alone[at : at + 2] for at in range(0, len(alone) - 1, 2)]
    if len(alone) % 2:
        groups[-1].append(alone[-1])
    if len(groups) < 2:
        raise NotApplicableError("it needs two folds of two dialogues. Give more --folds")
    # A stranger must also share the conventions, so with several sets of those it takes larger groups to find one.
    n_groups = max(len(groups) // talk["convention"].nunique(), 2)
    for group in ([fold for joined in groups[first::n_groups] for fold in joined] for first in range(n_groups)):
        yield folds.scorer_without(group), talk[of_rows.isin(group)]


def _all_of_the_talk(run: Run, talk: pd.DataFrame) -> pd.DataFrame:
    """Under an n-gram, every utterance's bits after its own dialogue and after a stranger's."""
    parts = []
    for scorer, rows in _groups(run, talk):
        others = stranger_dialogues(rows)
        alone, own, strangers = scorer.bits_in_place_of(rows, others)
        has_both = (others >= 0) & ~opens_run(rows["dialogue"])
        parts.append(rows.assign(bits_alone=alone, own=own, strangers=strangers)[has_both])
    return pd.concat(parts)


def _stretches(talk: pd.DataFrame, rng: np.random.Generator) -> list[np.ndarray]:
    """Blocks of rows. Each line of a block is a stretch of another dialogue, and all begin at the same utterance."""
    dialogues = list(talk.groupby("dialogue", sort=False).indices.values())
    lengths = np.array([len(rows) for rows in dialogues])
    wanted = np.clip(_SAMPLE_SHARE * talk["n_words"].sum(), _FEWEST_WORDS, _MOST_WORDS) / talk["n_words"].mean()
    # With no more utterances in a stretch than half of a block's lines, no two dialogues are each other's context.
    depth = int(min(_LONGEST_STRETCH, np.sqrt(wanted / 2 / _FEWEST_BLOCKS), len(dialogues) / 2 + 1, np.median(lengths)))
    depth = max(depth, 2)
    width = max(2 * depth - 2, FEWEST_UNITS)
    candidates = []
    conventions = np.asarray(talk.get("convention", np.zeros(len(talk))))[[rows[0] for rows in dialogues]]
    for start, convention in product(range(0, lengths.max(), depth), np.unique(conventions)):
        long_enough = rng.permutation(np.flatnonzero((lengths >= start + depth) & (conventions == convention)))
        if len(long_enough) >= max(depth, FEWEST_UNITS):
            candidates += [(start, lines) for lines in np.array_split(long_enough, max(len(long_enough) // width, 1))]
    if not candidates:
        raise NotApplicableError(f"it takes {FEWEST_UNITS} or more dialogues that are transcribed alike, and not brief")
    # Blocks are taken at even steps, from the openings to the ends.
    count = int(np.clip(wanted / depth / np.mean([len(lines) for _, lines in candidates]), 1, len(candidates)))
    chosen = ((np.arange(count) + rng.random()) * len(candidates) / count).astype(int)
    return [
        np.array([dialogues[line][start : start + depth] for line in lines])
        for start, lines in map(candidates.__getitem__, chosen)
    ]


def _a_sample(run: Run, talk: pd.DataFrame) -> pd.DataFrame:
    """Under a network, some stretches' bits as they were said, and with each utterance after strangers' utterances."""
    blocks = _stretches(talk, run.rng(_PURPOSE))
    real = np.vstack(blocks)
    mixed = np.vstack([stranger_stretches(block) for block in blocks])
    names = np.repeat([f"stretch {number}" for number in range(2 * len(real))], real.shape[1])
    texts = talk["text"].iloc[np.append(real, mixed)].array
    # The speakers stay in their places, so that they take turns alike in both.
    places = talk.iloc[np.append(real, real)].assign(dialogue=pd.array(names, "str"), text=texts)
    own, strangers = np.split(control_bits(run, places, _PURPOSE), 2)
    by_row = pd.Series(strangers, mixed.ravel())[real.ravel()].to_numpy()
    has_context = np.arange(real.size) % real.shape[1] > 0
    return talk.iloc[real.ravel()].assign(own=own, strangers=by_row)[has_context]


def _is_ngram(run: Run) -> bool:
    return "information" in run.details and run.details["information"]["model"]["kind"] == "ngram"


def _claim(run: Run, claim: Claim) -> Claim:
    units, utterances = independent_units(run), run.utterances
    talk = utterances[(utterances["n_words"] > 0) & utterances["dialogue"].isin(units.dialogues)]
    if talk["dialogue"].nunique() < FEWEST_UNITS:
        return claim._replace(needs="words")
    talk = talk.assign(convention=conventions_of(run, talk["dialogue"]))
    scored = _all_of_the_talk(run, talk) if _is_ngram(run) else _a_sample(run, talk)
    sums = scored.groupby("dialogue")[["n_words", "bits_alone", "own", "strangers"]].sum()
    own, others = (units.shares(sums["bits_alone"] - sums[name], sums["n_words"]) for name in ("own", "strangers"))
    return claim._replace(test=units.mean(own - others), observed=own.mean(), expected=others.mean())


def add_context_control(run: Run) -> ContextControl:
    """Score utterances from all through the dialogues again, after as much of strangers' talk from the same point."""
    run.need("information")
    if run.utterances["bits_context"].notna().any():
        claim = Claim(CONTEXT, "mi")
        try:
            run.claim([_claim(run, claim)])
        except NotApplicableError as error:
            run.claim([claim._replace(why=str(error))])
    return {"tested_on": "all" if _is_ngram(run) else "stretches"}
