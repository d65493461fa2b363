"""The claims of `compare`: how much each group says, and each measure beyond what that would give."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.compare.cells import GroupedMeasure, grouped, label_columns, rows_of, varies, within_sd
from infotalk.analyses.compare.contrasts import Comparison
from infotalk.analyses.compare.designs import Design, home_of
from infotalk.analyses.compare.held import with_talk_shares
from infotalk.analyses.compare.spec import AMOUNT, BETWEEN_PEOPLE, CONTRAST, VARIANCE, CompareOptions
from infotalk.analyses.compare.stand_ins import (
    STAND_INS,
    are_unequal,
    controlled,
    kind_trained_here,
    measures_of_the_model,
    on_levelled_transcripts,
)
from infotalk.analyses.compare.transcription import habits_in_words
from infotalk.analyses.compare.variance import split
from infotalk.catalogue.measures import is_amount, label_measures
from infotalk.engine.run import Run
from infotalk.stats.claims import Claim
from infotalk.stats.units import FEWEST_UNITS

_UNEQUAL = "the model was trained on more of one group's talk; use a pretrained one, or --model ngram"
_FAMILIAR = "the model has learnt each person's words from their other dialogues; use a pretrained one"
_NO_REPEATS = "too few of them have several dialogues, with different partners"
_LOST_IN_COVARIATES = "the groups differ wholly in a covariate, so none can be compared at equal values of it"
_LOST_IN_PEOPLE = "each group has its own one or two people in most dialogues, who may be all that differs"
_LOST_IN_AMOUNTS = "each group has its own fixed number of speakers or utterances, which may be all that differs"


class _Measured(NamedTuple):
    """A version of the corpus: its tables, the same beyond the controls, and each measure's control."""

    plain: Mapping[str, pd.DataFrame]
    beyond: Mapping[str, pd.DataFrame]
    controls: Mapping[str, str]
    why_unfair: str | None  # for the model's measures


def _obstacle(claim: Claim, comparison: Comparison) -> str | None:
    if comparison.is_lost_in_covariates():
        return _LOST_IN_COVARIATES
    # Stand-ins have every amount of the real talk, so they hold even one that no regression can.
    if claim.control not in (None, STAND_INS) and comparison.is_lost_in_amounts():
        return _LOST_IN_AMOUNTS
    return None


def _tested(design: Design, claim: Claim, *, plain: GroupedMeasure, beyond: GroupedMeasure) -> Iterator[Claim]:
    """A claim about one measure for each of a design's contrasts, or for its overall test."""
    for pairs in design.contrasts or [()]:
        keys = list(product(*pairs) if pairs else beyond.cells)
        if len(keys) < 2 or any(key not in beyond.cells for key in keys):
            continue
        if not varies(parts := [plain.cells[key] for key in keys]):
            continue
        comparison = Comparison(design, beyond, keys)
        test = comparison.claim_test(at_equal_amounts=claim.control is not None)
        why = claim.why or _obstacle(claim, comparison)
        if not pairs:
            why = why or (_NO_REPEATS if np.isnan(test.effect.p) else None)
            label = "people" if design.of_people else "groups"
            yield claim._replace(kind=BETWEEN_PEOPLE, test=test, label=label, why=why)
            continue
        has_dialogues_enough = len(np.unique(comparison.rows.dialogue)) >= 2 * FEWEST_UNITS
        if design.units.fixed and has_dialogues_enough and test.n < FEWEST_UNITS:
            why = why or _LOST_IN_PEOPLE
        observed, expected = (parts[0].mean(), parts[1].mean()) if len(pairs) == 1 else (np.nan, np.nan)
        scale = min(test.sd, within_sd(rows_of(parts)))
        levels = (claim.levels or {}) | label_columns(pairs)
        yield claim._replace(test=test, scale=scale, observed=observed, expected=expected, levels=levels, why=why)


def _lost_in_levelling(design: Design, claim: Claim) -> Iterator[Claim]:
    """The untested claims about a measure that the real transcripts give, and the levelled ones do not."""
    why = f"the groups' transcripts differ in {habits_in_words(design.habits)}, and it cannot be measured alike in them"
    for pairs in design.contrasts or [()]:
        if pairs:
            yield claim._replace(why=why, levels=(claim.levels or {}) | label_columns(pairs))
        else:
            yield claim._replace(why=why, kind=BETWEEN_PEOPLE)


def _speaker_groups(run: Run, designs: Sequence[Design]) -> pd.Series:
    """A code for each utterance's group, by those contrasted columns that belong to whole dialogues or speakers."""
    columns = [design.by[0] for design in designs if len(design.by) == 1]
    columns = [name for name in columns if home_of(run.tables, name) != "utterances" and name in run.utterances]
    return run.utterances.groupby(columns or np.zeros(len(run.utterances))).ngroup().where(lambda code: code >= 0)


def _measured(run: Run, designs: Sequence[Design], measures: Mapping[str, str], habits: frozenset[str]) -> _Measured:
    version = on_levelled_transcripts(run, habits, set(measures)) if habits else run
    groups = _speaker_groups(version, designs)
    beyond, controls = controlled(version, measures, groups)
    is_unfair = kind_trained_here(run) not in (None, "ngram") and are_unequal(run, _speaker_groups(run, designs))
    return _Measured(with_talk_shares(version.tables), beyond, controls, _UNEQUAL if is_unfair else None)


def contrast_claims(run: Run, designs: Sequence[Design], measures: Mapping[str, str]) -> Iterator[Claim]:
    """The user's own columns, and their labels' rates, are contrasted as they are. So are amounts, which come first."""
    amount = "n_words" if "n_words" in run.tables["dialogues"] else "n_utterances"
    unshuffled = {name: family for name, family in measures.items() if family == "input" or "_shuffled" not in name}
    measures = {amount: "length"} | unshuffled
    of_the_model, real_tables = measures_of_the_model(run), with_talk_shares(run.tables)
    as_given = {name for name, family in measures.items() if family == "input"} | set(label_measures(run.details))
    to_control = {name: family for name, family in measures.items() if name not in as_given}
    measured = cache(partial(_measured, run, designs, to_control))

    def claim_about(name: str, version: _Measured, why_unfair: str | None, **levels: str | None) -> Claim:
        family = measures[name]
        if is_amount(name, family):
            return Claim(AMOUNT, name, family=AMOUNT.family, levels=levels)
        why = why_unfair if name not in as_given and name in of_the_model else None
        return Claim(CONTRAST, name, family=family, control=version.controls.get(name), why=why, levels=levels)

    for design in designs:
        version = measured(design.habits)
        real, plain, beyond = (
            {measure.name: measure for measure in grouped(tables, design, measures)}
            for tables in (real_tables, version.plain, version.beyond)
        )
        for name in (name for name in measures if name in real):
            claim = claim_about(name, version, version.why_unfair, by=design.name, role=real[name].role)
            if name in as_given:
                yield from _tested(design, claim, plain=real[name], beyond=real[name])
            elif name in beyond and (not design.habits or len(beyond[name].cells) > 1):
                yield from _tested(design, claim, plain=plain[name], beyond=beyond[name])
            elif varies(real[name].cells.values()):
                yield from _lost_in_levelling(design, claim)
    if "participant" in run.options(CompareOptions).by:
        version, why_unfair = measured(frozenset()), _FAMILIAR if kind_trained_here(run) else None
        for share in split(run, version.beyond, measures, at_equal_amounts=version.controls):
            claim = claim_about(share.measure, version, why_unfair, by="participant", role=share.role)
            label = "person" if share.level == "dialogues" and share.part == "speaker" else share.part
            yield claim._replace(kind=VARIANCE, test=share.test, label=label)
