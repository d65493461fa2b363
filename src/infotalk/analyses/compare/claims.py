"""The claims of `compare`: how much each group says, and each measure beyond what that would give."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd

from infotalk.analyses.compare.cells import SIGNS, Cells, grouped, label_columns, rows_of, varies, within_sd
from infotalk.analyses.compare.designs import LEVELS, Design, home_of
from infotalk.analyses.compare.formulas import between_cells
from infotalk.analyses.compare.spec import AMOUNT, BETWEEN_PEOPLE, CONTRAST, VARIANCE, CompareOptions
from infotalk.analyses.compare.stand_ins import are_unequal, controlled, kind_trained_here
from infotalk.analyses.compare.variance import split
from infotalk.catalogue.measures import is_amount
from infotalk.engine.run import Run
from infotalk.stats.claims import Claim
from infotalk.stats.compare import contrast, contrast_beside
from infotalk.stats.units import Tested, weakest

_FAMILIES_OF_THE_MODEL = ("information", "uniformity", "trend", "rate", "peaks", "spectra")
_UNEQUAL = "the model was trained on more of one group's talk; use a pretrained one, or --model ngram"
_FAMILIAR = "the model has learnt each person's words from their other dialogues; use a pretrained one"
_NO_REPEATS = "too few of them have several dialogues, with different partners"


def _test(design: Design, cells: Cells, talk: Cells | None) -> Tested:
    """The contrast of some cells, or their overall test. With `talk` it must also hold at equal amounts of talk."""
    rows = rows_of(list(cells.values()))
    held = []
    if talk:
        held.append(np.concatenate([talk[key].reindex(values.index).fillna(0) for key, values in cells.items()]))
    if not design.contrasts:
        return weakest(*(between_cells(rows, design.units, amounts) for amounts in [None, *held]))
    signs = SIGNS[: len(cells)]
    results = [contrast(rows, signs, design.units.links)]
    results += [contrast_beside(rows, amounts, signs=signs, links=design.units.links) for amounts in held]
    return weakest(*(Tested(effect, design.units.count(rows.dialogue, df), within_sd(rows)) for effect, df in results))


def _tested(design: Design, claim: Claim, *, plain: Cells, cells: Cells, talk: Cells | None) -> Iterator[Claim]:
    """A claim about one measure for each of a design's contrasts, or for its overall test."""
    for pairs in design.contrasts or [()]:
        keys = list(product(*pairs) if pairs else cells)
        if len(keys) < 2 or any(key not in cells for key in keys) or not varies(plain[key] for key in keys):
            continue
        test = _test(design, {key: cells[key] for key in keys}, talk)
        if not pairs:
            why = claim.why or (_NO_REPEATS if np.isnan(test.effect.p) else None)
            yield claim._replace(
                kind=BETWEEN_PEOPLE, test=test, label="people" if design.of_people else "groups", why=why
            )
            continue
        parts = [plain[key] for key in keys]
        observed, expected = (parts[0].mean(), parts[1].mean()) if len(pairs) == 1 else (np.nan, np.nan)
        scale = min(test.sd, within_sd(rows_of(parts)))
        levels = (claim.levels or {}) | label_columns(pairs)
        yield claim._replace(test=test, scale=scale, observed=observed, expected=expected, levels=levels)


def _speaker_groups(run: Run, designs: Sequence[Design]) -> pd.Series:
    """A code for each utterance's group, by those contrasted columns that belong to whole dialogues or speakers."""
    columns = [design.by[0] for design in designs if len(design.by) == 1]
    columns = [name for name in columns if home_of(run.tables, name) != "utterances" and name in run.utterances]
    return run.utterances.groupby(columns or np.zeros(len(run.utterances))).ngroup().where(lambda code: code >= 0)


def contrast_claims(run: Run, designs: Sequence[Design], measures: Mapping[str, str]) -> Iterator[Claim]:
    """The user's own columns are contrasted as they are. So are amounts, which come first."""
    amount = "n_words" if "n_words" in run.tables["dialogues"] else "n_utterances"
    unshuffled = {name: family for name, family in measures.items() if family == "input" or "_shuffled" not in name}
    measures = {amount: "length"} | unshuffled
    groups = _speaker_groups(run, designs)
    tables, controls = controlled(run, measures, groups)

    def claim_about(name: str, why_unfair: str | None, **levels: str | None) -> Claim:
        if is_amount(name, measures[name]):
            return Claim(AMOUNT, name, family=AMOUNT.family, levels=levels)
        why = why_unfair if measures[name] in _FAMILIES_OF_THE_MODEL else None
        return Claim(CONTRAST, name, family=measures[name], control=controls.get(name), why=why, levels=levels)

    model_kind = kind_trained_here(run)
    why_unfair = _UNEQUAL if model_kind not in (None, "ngram") and are_unequal(run, groups) else None
    with_talk = [*measures, *(f"talk in {level}" for level in LEVELS)]
    for design in designs:
        plain = {measure.name: measure.cells for measure in grouped(run.tables, design, measures)}
        beyond = {measure.name: measure for measure in grouped(tables, design, with_talk)}
        for name, level, role, cells in (beyond[name] for name in measures if name in beyond):
            claim = claim_about(name, why_unfair, by=" × ".join(design.by), role=role)
            talk = beyond[f"talk in {level}"].cells if name in controls else None
            yield from _tested(design, claim, plain=plain[name], cells=cells, talk=talk)
    if "participant" in run.options(CompareOptions).by:
        for share in split(run, tables, measures, at_equal_amounts=controls):
            claim = claim_about(share.measure, _FAMILIAR if model_kind else None, by="participant", role=share.role)
            label = "person" if share.level == "dialogues" and share.part == "speaker" else share.part
            yield claim._replace(kind=VARIANCE, test=share.test, label=label)
