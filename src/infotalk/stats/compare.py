"""Contrasts between groups of dialogues or speakers, with errors that allow for people who recur.

An estimate is a difference of means, by least squares if other columns are held equal. Its variance is a sandwich,
in which any two values may be correlated if their dialogues have a person in common (Aronow, Samii and Assenova
2015). The correction for small samples and the degrees of freedom are Bell and McCaffrey's (2002). Where nobody
recurs, that is Welch's standard error between dialogues, and the paired t test within them.

A small pool of people who are paired every which way leaves a sandwich next to no degrees of freedom.
There the variance comes from a model with random effects for people, teams and dialogues.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import nnls

from infotalk.stats.folds import linked_groups
from infotalk.stats.intervals import Effect, t_effect
from infotalk.stats.lines import centred

_ENOUGH_GROUPS = 6  # of dialogues that nobody connects, for those groups to be the units
_MOST_MODELLED = 300  # values; the model's time grows with their cube
_STEPS = 5  # of Fisher scoring, in the fit of the variance components
_LOPSIDED = 2  # A group with at most half of another's values is not trusted to show its own spread.
_UNBALANCED = 2  # standard errors: a measure that only followed a column with a smaller gap would not reach p = .05
_ROUNDING = 1e-9


class Dependence(NamedTuple):
    """Signed clusters of dialogues. Over the clusters that hold both, two dependent dialogues' weights add up to 1."""

    members: sparse.csr_array  # dialogues by clusters
    weights: np.ndarray
    n_people: int = 0  # if clusters overlap: this many are persons, and the rest are teams


class Rows(NamedTuple):
    """Values, each with the numbers of its cell, its dialogue, and the person whose it is (-1 for nobody's)."""

    value: np.ndarray
    cell: np.ndarray
    dialogue: np.ndarray
    person: np.ndarray


def indicator(codes: np.ndarray, values: np.ndarray | None = None) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(codes)) if values is None else values, (np.arange(len(codes)), codes)))


def dependence(people: pd.Series, n_dialogues: int) -> Dependence:
    """Which dialogues depend on each other. `people` has participants, under their dialogues' numbers."""
    present = people.dropna().rename_axis("dialogue").reset_index(name="person").drop_duplicates()
    seen = present.groupby("person")["dialogue"].transform("size")
    # Somebody who is in every dialogue, such as the one interviewer, is a constant of the study.
    recurring = present[(seen > 1) & (seen < n_dialogues)].set_index("dialogue")["person"]
    groups = linked_groups([recurring], n_dialogues)
    sizes = np.bincount(groups)
    are_teams = (sizes[groups[recurring.index]] == recurring.map(recurring.value_counts())).all()
    if are_teams or recurring.nunique() < _ENOUGH_GROUPS or sizes.max() * _ENOUGH_GROUPS <= n_dialogues:
        return Dependence(indicator(groups), np.ones(groups.max() + 1))
    codes, names = pd.factorize(recurring)
    by_person = sparse.csr_array((np.ones(len(codes)), (recurring.index, codes)), (n_dialogues, len(names)))
    casts = [tuple(row) or -1 - number for number, row in enumerate(by_person.tolil().rows)]
    team = pd.factorize(pd.Series(casts, dtype=object))[0]
    # The same k people's dialogues are in k persons' clusters, so their team's cluster takes k - 1 off again.
    extra = 1 - by_person.sum(axis=1)[np.unique(team, return_index=True)[1]]
    members = sparse.hstack([by_person, indicator(team)], "csr")
    return Dependence(members, np.append(np.ones(len(names)), extra), len(names))


def separate_groups(links: Dependence) -> np.ndarray:
    """For each dialogue, the number of its group: no chain of people leads from one group to another."""
    dialogues, clusters = links.members.nonzero()
    return linked_groups([pd.Series(clusters, dialogues)], links.members.shape[0])


def _kernels(rows: Rows, links: Dependence) -> np.ndarray:
    """Which values share each random effect.

    There is noise and a dialogue's effect; and, overall and within a cell, that of each person present,
    of the team, and of the person whose value it is.
    """
    members = links.members[rows.dialogue]
    present, team = ((part @ part.T).toarray() for part in (members[:, : links.n_people], members[:, links.n_people :]))
    own, dialogue, cell = (codes[:, None] == codes for codes in (rows.person, rows.dialogue, rows.cell))
    lasting = [present, team, own * (rows.person >= 0)]
    kernels = np.array([np.eye(len(cell)), dialogue, *lasting, *(kernel * cell for kernel in lasting)])
    return np.array(list({kernel.tobytes(): kernel for kernel in kernels if kernel.any()}.values()))


def _modelled_variance(
    values: np.ndarray, design: np.ndarray, loads: np.ndarray, kernels: np.ndarray
) -> tuple[float, float]:
    """The variance of `loads @ values` and its Satterthwaite df, from variance components fitted by REML."""
    scale = values.std()
    components = np.full(len(kernels), 1 / len(kernels))
    for _ in range(_STEPS):  # Fisher scoring, kept from negative variances
        inverse = np.linalg.inv(np.tensordot(components, kernels, 1) + 1e-3 * np.eye(len(values)))
        fitted = inverse @ design
        residual = inverse - fitted @ np.linalg.solve(design.T @ fitted, fitted.T)
        products = residual @ kernels
        left = residual @ values / scale
        information = np.einsum("aij,bji->ab", products, products)
        root = np.linalg.cholesky(information + 1e-9 * np.trace(information) * np.eye(len(kernels)))
        components = nnls(root.T, np.linalg.solve(root, kernels @ left @ left))[0]
    parts = kernels @ loads @ loads
    used = components > 0
    variance = components @ parts
    df = variance**2 / (parts[used] @ np.linalg.pinv(information[np.ix_(used, used)]) @ parts[used])
    return variance * scale**2, df


class LinearFit(NamedTuple):
    """A contrast is `weights @ values`. `basis` spans the cells and whatever is held, in orthonormal columns."""

    weights: np.ndarray
    basis: np.ndarray

    def residuals(self, values: np.ndarray) -> np.ndarray:
        return values - self.basis @ (self.basis.T @ values)


def linear_fit(cells: np.ndarray, signs: np.ndarray, held: np.ndarray | None = None) -> LinearFit | None:
    """The least-squares contrast at equal values of the columns of `held`, by their slopes within the cells.

    It is None if the cells differ in some way in which no cell varies, so that the two cannot be told apart.
    """
    sizes = np.bincount(cells)
    weights, basis = (signs / sizes)[cells], np.diag(sizes**-0.5)[cells]
    if held is None or not (varies := np.ptp(held, axis=0) > _ROUNDING * np.abs(held).max(axis=0)).any():
        return LinearFit(weights, basis)
    held = (held[:, varies] - held[:, varies].mean(axis=0)) / held[:, varies].std(axis=0)
    scores, lengths, directions = np.linalg.svd(held - basis @ (basis.T @ held), full_matrices=False)
    is_seen = lengths**2 > _ROUNDING
    gap = weights @ held
    seen_gap = directions[is_seen] @ gap
    if gap @ gap - seen_gap @ seen_gap > _ROUNDING:
        return None
    scores = scores[:, is_seen]
    return LinearFit(weights - scores @ (seen_gap / lengths[is_seen]), np.hstack([basis, scores]))


def _spread_of_flat_cells(rows: Rows, weights: np.ndarray) -> float:
    """What cells whose values are all the same add to a contrast's variance.

    A rare event's rate only seems steady until the event is seen. So such a cell is given the spread of all values
    together, as a permutation test would give it.
    """
    is_flat = np.bincount(rows.cell, centred(rows.value, rows.cell) ** 2) <= _ROUNDING**2 * (rows.value @ rows.value)
    return float(rows.value.var(ddof=1) * (weights[is_flat[rows.cell]] ** 2).sum())


def _gain_from_pooling(cells: np.ndarray, weights: np.ndarray, residuals: np.ndarray) -> tuple[float, float]:
    """The factors by which a contrast's variance and degrees of freedom change if its cells have one spread."""
    free, squares, parts = np.bincount(cells) - 1, np.bincount(cells, residuals**2), np.bincount(cells, weights**2)
    separate_df = parts.sum() ** 2 / (parts**2 / free).sum()
    return squares.sum() / free.sum() * parts.sum() / (squares / free @ parts), free.sum() / separate_df


def contrast(rows: Rows, signs: np.ndarray, links: Dependence, held: np.ndarray | None = None) -> tuple[Effect, float]:
    """The sum of the cells' means, each times its sign, and its degrees of freedom. `held` is as in `linear_fit`.

    A dialogue has at most one value in a cell. There is no test if a cell has a single value, or if the
    cells differ only as a few people do. Lopsided cells must also pass the test with their spread pooled.
    """
    values, sizes = rows.value, np.bincount(rows.cell)
    if (fit := linear_fit(rows.cell, signs, held)) is None:
        return Effect(), np.nan
    estimate, residuals = float(fit.weights @ values), fit.residuals(values)
    rounding = 1e-20 * np.abs(values).max() ** 2
    if sizes.min() < 2 or residuals @ residuals <= rounding:
        return Effect(estimate), np.nan
    unfitted = 1 - (fit.basis**2).sum(axis=1)
    loads = fit.weights / np.sqrt(np.where(unfitted > _ROUNDING, unfitted, np.inf))
    clusters = links.members[rows.dialogue].multiply(loads[:, None]).tocsr()
    variance = links.weights @ (residuals @ clusters) ** 2
    # The mean and spread of that variance for independent errors, from gram - fitted @ fitted.T, which is never built.
    gram = clusters.T @ clusters
    fitted = clusters.T @ fit.basis
    signed = links.weights[:, None] * fitted
    mean = links.weights @ gram.diagonal() - (signed * fitted).sum()
    spread = links.weights @ gram.power(2) @ links.weights - 2 * (signed * (gram @ signed)).sum()
    spread += ((fitted.T @ signed) ** 2).sum()
    true = fit.weights @ fit.weights
    if mean < _ROUNDING * true:
        return Effect(estimate), np.nan
    if links.n_people and len(values) <= _MOST_MODELLED:
        variance, df = _modelled_variance(residuals, fit.basis, loads=fit.weights, kernels=_kernels(rows, links))
    else:
        variance, df = variance * true / mean, mean**2 / spread
    if variance <= rounding:
        return Effect(estimate), np.nan
    errors = [(variance + _spread_of_flat_cells(rows, fit.weights), df)]
    if sizes.max() >= _LOPSIDED * sizes.min():
        more_variance, more_df = _gain_from_pooling(rows.cell, fit.weights, residuals)
        errors.append((variance * more_variance, df * more_df))
    return max(((t_effect(estimate, np.sqrt(variance), df), df) for variance, df in errors), key=lambda test: test[0].p)


def unbalanced(rows: Rows, signs: np.ndarray, held: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """`held`, and then one by one the `candidates` in which the cells still differ at equal values of those.

    A column in which they do not differ can make no finding, and holding it would only cost degrees of freedom.
    """
    left = list(candidates.T)
    while left and (fit := linear_fit(rows.cell, signs, held)):
        columns = np.column_stack(left)
        errors = np.linalg.norm(indicator(rows.dialogue, fit.weights).T @ fit.residuals(columns), axis=0)
        t = np.abs(fit.weights @ columns) / np.where(errors > _ROUNDING, errors, np.inf)
        if t.max() < _UNBALANCED:
            break
        held = np.column_stack([held, left.pop(t.argmax())])
    return held
