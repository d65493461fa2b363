"""Contrasts between groups of dialogues or speakers, with errors that allow for people who recur.

An estimate is a plain difference of means. Its variance is a sandwich, in which any two values may be
correlated if their dialogues have a person in common (Aronow, Samii and Assenova 2015). The correction
for small samples and the degrees of freedom are Bell and McCaffrey's (2002). Where nobody recurs, that is
Welch's standard error between dialogues, and the paired t test within them.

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
_STEPS = 5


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
    kernels = np.array([np.eye(len(cell)), dialogue, *lasting, *(one * cell for one in lasting)])
    return np.array(list({one.tobytes(): one for one in kernels if one.any()}.values()))


def _modelled_variance(
    values: np.ndarray, cells: np.ndarray, loads: np.ndarray, kernels: np.ndarray
) -> tuple[float, float]:
    """The variance of `loads @ values` and its Satterthwaite df, from variance components fitted by REML."""
    design, scale = np.eye(cells.max() + 1)[cells], values.std()
    components = np.full(len(kernels), 1 / len(kernels))
    for _ in range(_STEPS):  # Fisher scoring, kept from negative variances
        inverse = np.linalg.inv(np.tensordot(components, kernels, 1) + 1e-3 * np.eye(len(cells)))
        fitted = inverse @ design
        residual = inverse - fitted @ np.linalg.solve(design.T @ fitted, fitted.T)
        products, left = residual @ kernels, residual @ values / scale
        information = np.einsum("aij,bji->ab", products, products)
        root = np.linalg.cholesky(information + 1e-9 * np.trace(information) * np.eye(len(kernels)))
        components = nnls(root.T, np.linalg.solve(root, kernels @ left @ left))[0]
    parts, used = kernels @ loads @ loads, components > 0
    variance = components @ parts
    df = variance**2 / (parts[used] @ np.linalg.pinv(information[np.ix_(used, used)]) @ parts[used])
    return variance * scale**2, df


def contrast(rows: Rows, signs: np.ndarray, links: Dependence) -> tuple[Effect, float]:
    """The sum of the cells' means, each times its sign, and its degrees of freedom.

    A dialogue has at most one value in a cell. There is no test if a cell has a single value, or if the
    cells differ only as a few people do.
    """
    values, cells, sizes = rows.value, rows.cell, np.bincount(rows.cell)
    means = np.bincount(cells, values) / sizes
    estimate = float(means @ signs)
    if sizes.min() < 2:
        return Effect(estimate), np.nan
    loads = (signs / np.sqrt(sizes * (sizes - 1)))[cells]
    clusters = links.members[rows.dialogue].multiply(loads[:, None]).tocsr()
    residuals = values - means[cells]
    variance = links.weights @ (residuals @ clusters) ** 2
    # The mean and spread of that variance for independent errors, from gram - fitted @ fitted.T, which is never built.
    gram, fitted = clusters.T @ clusters, (clusters.T @ indicator(cells, sizes[cells] ** -0.5)).toarray()
    signed = links.weights[:, None] * fitted
    mean = links.weights @ gram.diagonal() - (signed * fitted).sum()
    spread = links.weights @ gram.power(2) @ links.weights - 2 * (signed * (gram @ signed)).sum()
    spread += ((fitted.T @ signed) ** 2).sum()
    true = (signs**2 / sizes).sum()
    rounding = 1e-20 * np.abs(values).max() ** 2
    if mean < 1e-9 * true or residuals @ residuals <= rounding:
        return Effect(estimate), np.nan
    if links.n_people and len(values) <= _MOST_MODELLED:
        variance, df = _modelled_variance(residuals, cells, (signs / sizes)[cells], _kernels(rows, links))
    else:
        variance, df = variance * true / mean, mean**2 / spread
    return (t_effect(estimate, np.sqrt(variance), df), df) if variance > rounding else (Effect(estimate), np.nan)


def contrast_beside(rows: Rows, held: np.ndarray, signs: np.ndarray, links: Dependence) -> tuple[Effect, float]:
    """The same at equal values of `held`, by its slope within the cells. That slope's own error is added."""
    x, y = centred(held, rows.cell), centred(rows.value, rows.cell)
    spare = len(x) - len(signs) - 1
    if x @ x < 1e-12 or spare < 1:
        return contrast(rows, signs, links)
    slope = x @ y / (x @ x)
    scores = np.bincount(rows.dialogue, x * (y - slope * x)) / (x @ x)
    gap = np.bincount(rows.cell, held) / np.bincount(rows.cell) @ signs
    effect, df = contrast(rows._replace(value=rows.value - slope * held), signs, links)
    variance = (effect.difference / (effect.z or np.nan)) ** 2 + gap**2 * (scores @ scores) * len(x) / spare
    return t_effect(effect.difference, np.sqrt(variance), df), df
