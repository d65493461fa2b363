"""The test of a measure's cells, with what its design holds equal."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from infotalk.analyses.compare.cells import SIGNS, GroupedMeasure, Key, rows_of, within_sd
from infotalk.analyses.compare.designs import Design
from infotalk.analyses.compare.formulas import between_cells
from infotalk.analyses.compare.held import SUSPECT
from infotalk.stats.compare import Dependence, Rows, contrast, indicator, linear_fit, unbalanced
from infotalk.stats.lines import centred
from infotalk.stats.units import Tested, Units, weakest

_ROUNDING = 1e-9


def _differs_among(values: np.ndarray, groups: np.ndarray, n_spent: int = 1) -> bool:
    """Whether an F test suspects that values differ between groups. `n_spent` means have been taken out of them."""
    groups = pd.factorize(groups)[0]
    df_between, df_within = groups.max() + 1 - n_spent, len(values) - groups.max() - 1
    within, total = (centred(values, groups) ** 2).sum(), values.var() * len(values)
    if min(df_between, df_within) < 1 or total <= _ROUNDING**2 * (values @ values):
        return False
    f = max(total - within, 0) / df_between / max(within / df_within, _ROUNDING * total)
    return bool(fdtrc(df_between, df_within, f) < SUSPECT)


class Comparison:
    """Some of a measure's cells: two for a contrast, four for an interaction, or all for an overall test."""

    def __init__(self, design: Design, measure: GroupedMeasure, keys: Sequence[Key]) -> None:
        self.design, self.signs = design, SIGNS[: len(keys)]
        self.rows = rows_of([measure.cells[key] for key in keys])
        self.covariates, self.amounts = (
            np.vstack([beside[key].to_numpy()[beside[key].index.get_indexer(measure.cells[key].index)] for key in keys])
            for beside in (measure.covariates, measure.amounts)
        )
        self.covariates = self._apart_within_dialogues(self.covariates)
        if len(design.by) == 1 and pd.Series(self.rows.dialogue).duplicated(keep=False).mean() > 0.5:
            # Two sides of the same dialogues share their speakers and their talk, but for each one's own part in it.
            self.amounts = self.amounts[:, :1]

    def _apart_within_dialogues(self, columns: np.ndarray) -> np.ndarray:
        """In an interaction, a site may also change the gap between two roles, so each role gets its own slopes."""
        if len(self.design.by) == 2:
            for side in divmod(self.rows.cell, 2):
                if centred(side, pd.factorize(self.rows.dialogue)[0]).any():
                    return np.hstack([columns, (columns - columns.mean(axis=0)) * (side - 0.5)[:, None]])
        return columns

    def _is_flat(self, columns: np.ndarray) -> np.ndarray:
        """Which columns have one value in each cell."""
        return np.array([centred(column, self.rows.cell).std() < _ROUNDING for column in columns.T], bool)

    def is_lost_in_covariates(self) -> bool:
        return bool(self.design.contrasts) and linear_fit(self.rows.cell, self.signs, self.covariates) is None

    def is_lost_in_amounts(self) -> bool:
        """Whether an amount goes wholly with the cells, as the number of speakers may."""
        flat = self.amounts[:, self._is_flat(self.amounts)]
        if not self.design.contrasts:
            return bool((np.ptp(flat, axis=0) > _ROUNDING).any())
        return linear_fit(self.rows.cell, self.signs, flat) is None

    def _with_amounts(self, held: np.ndarray) -> np.ndarray:
        """`held`, the first amount, and those others in which the cells differ."""
        amounts = self.amounts[:, ~self._is_flat(self.amounts)]
        held, others = np.hstack([held, amounts[:, :1]]), amounts[:, 1:]
        if self.design.contrasts:
            return unbalanced(self.rows, self.signs, held, candidates=others)
        return np.column_stack([held, *(column for column in others.T if _differs_among(column, self.rows.cell))])

    def _contrast(self, units: Units, held: np.ndarray) -> Tested:
        effect, df = contrast(self.rows, self.signs, units.links, held)
        n = units.count(self.rows.dialogue, df)
        return Tested(effect, n, within_sd(self.rows), holds_for=units.holds_for, df=df)

    def _units_and_held(self) -> tuple[Units, np.ndarray]:
        """A few people who recur are held fixed, unless the groups differ only in having different ones."""
        units = self.design.units
        if units.given_them and self.design.contrasts:
            present = self._apart_within_dialogues(self.design.fixed_people[self.rows.dialogue])
            if linear_fit(self.rows.cell, self.signs, held := np.hstack([self.covariates, present])):
                return units.given_them, held
        return units, self.covariates

    def plain_test(self) -> Tested:
        """The test at equal covariates."""
        units, held = self._units_and_held()
        return self._contrast(units, held) if self.design.contrasts else between_cells(self.rows, units, held)

    def claim_test(self, *, at_equal_amounts: bool) -> Tested:
        """The weakest of the plain test, that at equal amounts of talk, and those that allow for each confounder."""
        units, held = self._units_and_held()
        tests = [self.plain_test()]
        if not self.design.contrasts:
            tests += [between_cells(self.rows, units, self._with_amounts(held))] if at_equal_amounts else []
            return weakest(*tests)
        if at_equal_amounts:
            held = self._with_amounts(held)
            tests.append(self._contrast(units, held))
        for confounder in self.design.confounders:
            labels = pd.factorize(confounder.codes[self.rows.dialogue])[0]
            if not confounder.is_nested:
                beside = np.hstack([held, self._apart_within_dialogues(indicator(labels).toarray())])
                if linear_fit(self.rows.cell, self.signs, beside):
                    tests.append(self._contrast(units, beside))
                    continue
            if _goes_with(self.rows, labels):
                clusters = Dependence(indicator(confounder.codes), np.ones(confounder.codes.max() + 1))
                tests.append(self._contrast(Units(units.dialogues, clusters, units.holds_for), held))
        return weakest(*tests)


def _goes_with(rows: Rows, labels: np.ndarray) -> bool:
    """Whether the values differ from label to label within their cells."""
    n_cells = rows.cell.max() + 1
    return _differs_among(centred(rows.value, rows.cell), labels * n_cells + rows.cell, n_spent=n_cells)
