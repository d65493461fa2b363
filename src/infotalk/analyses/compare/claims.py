"""The claims of `compare`: how much each group says, and each measure beyond what that would give."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd

from infotalk.analyses.compare.cells import Cells, cells_of, home_of, role_in, rows_of, varies, within_sd
from infotalk.analyses.compare.designs import Design
from infotalk.analyses.compare.people import between_cells
from infotalk.analyses.compare.spec import AMOUNT, BETWEEN_PEOPLE, CONTRAST, VARIANCE, CompareOptions
from infotalk.analyses.compare.stand_ins import LEVELS, beyond_stand_ins, learnt_unequally
from infotalk.analyses.compare.variance import split
from infotalk.catalogue.measures import is_amount
from infotalk.engine.run import Run
from infotalk.stats.claims import Claim
from infotalk.stats.compare import contrast, contrast_beside
from infotalk.stats.units import Tested, weakest

_OF_THE_MODEL = ("information", "uniformity", "trend", "rate", "peaks", "spectra")
_UNEQUAL = "the model was trained on more of one group's talk; use a pretrained one, or --model ngram"
_FAMILIAR = "the model has learnt each person's words from their other dialogues; use a pretrained one"
_NO_REPEATS = "too few of them have several dialogues, with different partners"


def _test(parts: list[pd.Series], amounts: list[pd.Series] | None, design: Design) -> Tested:
    """The contrast, or the overall test; and with `amounts` it must also hold at equal amounts of talk."""
    rows, signs, units = rows_of(parts), np.array([1, -1, -1, 1][: len(parts)]), design.units
    held = []
    if amounts:
        held = [np.concatenate([one.reindex(part.index).fillna(0) for one, part in zip(amounts, parts, strict=True)])]
    if not design.contrasts:
        return weakest(*(between_cells(rows, units, one) for one in [None, *held]))
    results = [contrast(rows, signs, units.links), *(contrast_beside(rows, one, signs, units.links) for one in held)]
    return weakest(*(Tested(effect, units.count(rows.dialogue, df), within_sd(rows)) for effect, df in results))


def _controlled(
    run: Run, measures: Mapping[str, str], groups: pd.Series
) -> tuple[dict[str, pd.DataFrame], dict[str, str]]:
    """The tables with each measure less its control, and the log of each row's talk; and each control's name."""
    ours = {name for name, family in measures.items() if family != "input" and not is_amount(name, family)}
    excess, tables, controls = beyond_stand_ins(run, ours, groups), {}, dict.fromkeys(ours, "equal amounts")
    for level in LEVELS:
        table, beyond = run.tables[level], dict(excess[level].items())
        controls |= dict.fromkeys(beyond, "like utterances")
        for name in (name for name in ours - set(beyond) if f"{name}_pseudo_mean" in table):
            beyond[name], controls[name] = table[name] - table[f"{name}_pseudo_mean"], "pseudo"
        talk = table.get("n_words", table.get("n_utterances", pd.Series(0, table.index)))
        added = pd.DataFrame({**beyond, f"talk in {level}": np.log1p(talk.astype(float))})
        tables[level] = pd.concat([table.drop(columns=list(beyond)), added], axis=1)
    return tables, controls


def _tests(design: Design, claim: Claim, plain: Cells, cells: Cells, talk: Cells | None) -> Iterator[Claim]:
    """A claim about one measure for each of a design's contrasts, or for its overall test."""
    for pairs in design.contrasts or [()]:
        keys = list(product(*pairs)) if pairs else list(cells)
        if len(keys) < 2 or any(key not in cells for key in keys) or not varies({key: plain[key] for key in keys}):
            continue
        test = _test([cells[key] for key in keys], [talk[key] for key in keys] if talk else None, design)
        if not pairs:
            label = "people" if design.of_people else "groups"
            why = claim.why or (_NO_REPEATS if np.isnan(test.effect.p) else None)
            yield claim._replace(kind=BETWEEN_PEOPLE, test=test, label=label, why=why)
            continue
        raw = [plain[key] for key in keys]
        means = (raw[0].mean(), raw[1].mean()) if len(pairs) == 1 else (np.nan, np.nan)
        levels = dict(zip(("level_a", "level_b", "within_a", "within_b"), sum(pairs, ()), strict=False))
        yield claim._replace(
            test=test,
            scale=min(test.sd, within_sd(rows_of(raw))),
            observed=means[0],
            expected=means[1],
            levels=(claim.levels or {}) | levels,
        )


def contrast_claims(run: Run, designs: Sequence[Design], measures: Mapping[str, str]) -> Iterator[Claim]:
    """The user's own columns are contrasted as they are. So are amounts, which come first."""
    amount = "n_words" if "n_words" in run.tables["dialogues"] else "n_utterances"
    measures = {amount: "length"} | {
        name: one for name, one in measures.items() if one == "input" or "_shuffled" not in name
    }
    columns = [design.by[0] for design in designs if len(design.by) == 1]
    whole = [
        name for name in columns if home_of(run.tables, name) != LEVELS.index("utterances") and name in run.utterances
    ]
    groups = run.utterances.groupby(whole or np.zeros(len(run.utterances))).ngroup().where(lambda code: code >= 0)
    tables, controls = _controlled(run, measures, groups)

    def claim_about(name: str, unfair: str | None, **levels: str | None) -> Claim:
        counts, family = is_amount(name, measures[name]), measures[name]
        kind, why = AMOUNT if counts else CONTRAST, unfair if family in _OF_THE_MODEL and not counts else None
        control = controls.get(name)
        return Claim(kind, name, family="amount" if counts else family, control=control, why=why, levels=levels)

    unequal = _UNEQUAL if learnt_unequally(run, groups) not in (None, "ngram") else None
    for design in designs:
        plain = cells_of(run.tables, design.by, measures, design.units.dialogues, design.role)
        names = [*measures, *(f"talk in {level}" for level in LEVELS)]
        found = cells_of(tables, design.by, names, design.units.dialogues, design.role)
        for name in (name for name in measures if name in found):
            level, cells = found[name]
            claim = claim_about(name, unequal, by=" × ".join(design.by), role=role_in(level, design.role))
            talk = found[f"talk in {level}"][1] if name in controls else None
            yield from _tests(design, claim, plain[name][1], cells, talk)
    if "participant" in run.options(CompareOptions).by:
        is_familiar = "information" in run.details and run.details["information"]["model"].get("cross_fitted")
        for one in split(run, tables, measures, controls):
            claim = claim_about(one.measure, _FAMILIAR if is_familiar else None, by="participant", role=one.role)
            label = "person" if (one.unit, one.part) == ("dialogues", "speaker") else one.part
            control = controls.get(one.measure)
            yield claim._replace(kind=VARIANCE, control=control, test=one.test, label=label)
