"""The claims of `compare`: how much each group says, and each measure beyond what that would give."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd

from infotalk.measures.summaries import is_amount
from infotalk.pipeline.run import Run
from infotalk.stats.claims import SMALL, Claim
from infotalk.stats.compare import contrast, contrast_beside
from infotalk.stats.units import Tested, Units, weakest
from infotalk.steps.conclusions.cells import cells_of, home_of, rows_of, within_sd
from infotalk.steps.conclusions.stand_ins import LEVELS, beyond_stand_ins, learnt_unequally

Pairs = tuple[tuple[str, str], ...]  # for each column, the two labels that are contrasted

_OF_THE_MODEL = ("information", "uniformity", "trend", "rate", "peaks", "spectra")
_UNEQUAL = "the model was trained on more of one group's talk; use a pretrained one, or --model ngram"


def _test(parts: list[pd.Series], amounts: list[pd.Series] | None, units: Units) -> Tested:
    """The contrast; and with `amounts` it must also hold at equal amounts of talk."""
    rows, signs = rows_of(parts), np.array([1, -1, -1, 1][: len(parts)])
    results = [contrast(rows, signs, units.links)]
    if amounts:
        held = np.concatenate([one.reindex(part.index).fillna(0) for one, part in zip(amounts, parts, strict=True)])
        results.append(contrast_beside(rows, held, signs, units.links))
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


def contrast_claims(
    run: Run, designs: Mapping[tuple[str, ...], Sequence[Pairs]], measures: Mapping[str, str], units: Units
) -> Iterator[Claim]:
    """The user's own columns are contrasted as they are. So are amounts, which come first."""
    amount = "n_words" if "n_words" in run.tables["dialogues"] else "n_utterances"
    measures = {amount: "length"} | {
        name: one for name, one in measures.items() if one == "input" or "_shuffled" not in name
    }
    whole = [by[0] for by in designs if len(by) == 1 and home_of(run.tables, by[0]) != LEVELS.index("utterances")]
    whole = [name for name in whole if name in run.utterances]
    groups = run.utterances.groupby(whole or np.zeros(len(run.utterances))).ngroup().where(lambda code: code >= 0)
    tables, controls = _controlled(run, measures, groups)
    is_unfair = learnt_unequally(run, groups) not in (None, "ngram")
    for by, contrasts in designs.items():
        plain = cells_of(run.tables, by, measures, units.dialogues)
        found = cells_of(tables, by, [*measures, *(f"talk in {level}" for level in LEVELS)], units.dialogues)
        for name, pairs in product((name for name in measures if name in found), contrasts):
            (level, cells), keys, family = found[name], list(product(*pairs)), measures[name]
            if (
                any(key not in cells for key in keys)
                or np.ptp(rows_of(raw := [plain[name][1][key] for key in keys]).value) == 0
            ):
                continue
            amounts = [found[f"talk in {level}"][1][key] for key in keys] if name in controls else None
            test, counts = _test([cells[key] for key in keys], amounts, units), is_amount(name, family)
            means = (raw[0].mean(), raw[1].mean()) if len(by) == 1 else (np.nan, np.nan)
            levels = dict(zip(("level_a", "level_b", "within_a", "within_b"), sum(pairs, ()), strict=False))
            yield Claim(
                "amount" if counts else "contrast",
                "comparisons",
                name,
                "amount" if counts else family,
                controls.get(name, "the other group"),
                test,
                SMALL * min(test.sd, within_sd(rows_of(raw))),
                observed=means[0],
                expected=means[1],
                why=_UNEQUAL if is_unfair and family in _OF_THE_MODEL and not counts else None,
                levels={"by": " × ".join(by), **levels},
            )
