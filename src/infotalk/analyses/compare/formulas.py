"""How much of a measure's variance goes with people: one test over a role's people, and the social relations split."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import lsqr
from scipy.special import fdtrc, fdtri

from infotalk.stats.compare import Rows, indicator, separate_groups
from infotalk.stats.folds import linked_groups
from infotalk.stats.intervals import Effect, t_effect
from infotalk.stats.lines import z_scores
from infotalk.stats.units import Tested, Units

PARTS = ("speaker", "partner", "pair")
_FEWEST_PAIRS = 6  # A part of the variance that rests on fewer pairs is not estimated.
_CLEARLY = 3  # standard errors
_ROUNDING = 1e-9


def _residuals(y: np.ndarray, columns: list[sparse.csr_array]) -> np.ndarray:
    design = sparse.hstack(columns, "csr")
    return y - design @ lsqr(design, y, atol=1e-12, btol=1e-12)[0]


def _noise(residuals: np.ndarray, cell: np.ndarray, df: int) -> tuple[float, float]:
    """The mean square that noise alone would put between the cells, and its df (Brown and Forsythe 1974).

    Each cell has its own variance. A pooled one would be that of the busiest doctors, and a doctor with a few short
    consultations would seem to stand out. The residuals have `df` degrees of freedom in all.
    """
    sizes = np.bincount(cell)
    squares = np.bincount(cell, residuals**2)[sizes > 1]
    sizes = sizes[sizes > 1]
    cell_df = (sizes - 1) * df / (sizes - 1).sum()
    weights = 1 - sizes / len(cell)
    parts = weights * np.maximum(squares / cell_df, 1e-12)
    return parts.sum() / weights.sum(), parts.sum() ** 2 / (parts**2 / cell_df).sum()


def _rank_beside(held: np.ndarray, columns: list[sparse.csr_array]) -> int:
    """The degrees of freedom that the standardised columns of `held` take beyond the others."""
    left = [_residuals(column, columns) for column in held.T]
    return int(np.linalg.matrix_rank(np.array(left), tol=1e-6)) if left else 0


def between_cells(rows: Rows, units: Units, held: np.ndarray | None = None) -> Tested:
    """The share of the variance that lies between the cells (an intraclass correlation), with its F test.

    A cell's dialogues that share other people count as one. If most such groups reach into several cells, as patients
    who see several doctors do, their own effects are taken out first. So are the slopes on `held`.
    """
    table = pd.DataFrame(rows.value if held is None else np.column_stack([rows.value, held]))
    table = table.groupby([rows.cell, separate_groups(units.links)[rows.dialogue]]).mean()
    cell, block = (pd.factorize(table.index.get_level_values(level))[0] for level in range(2))
    if (np.bincount(block)[block] > 1).mean() < 0.5:
        block = np.zeros(len(table), int)
    scores = np.column_stack([z_scores(table[name].to_numpy(), np.zeros(len(table), int)) for name in table])
    y, x = scores[:, 0], scores[:, 1:]
    beside = [indicator(block), sparse.csr_array(x)]
    n_cells, n_blocks = cell.max() + 1, block.max() + 1
    # Cells can be told apart only where blocks connect them.
    df_between = n_cells - (linked_groups([pd.Series(block, cell)], n_cells).max() + 1)
    n_slopes = _rank_beside(x, [indicator(block), indicator(cell)])
    df_within = len(y) - n_blocks - df_between - n_slopes
    df_between -= _rank_beside(x, [indicator(block)]) - n_slopes  # those that lie wholly between the cells
    if df_between < 1 or df_within < 2 or not y.any():
        return Tested(n=len(y))
    without, within = _residuals(y, beside), _residuals(y, [*beside, indicator(cell)])
    noise, df_noise = _noise(within, cell, df_within)
    f = (without @ without - within @ within) / df_between / noise
    # The expected F is 1 + size × the ratio of the two variances, where size is a cell's effective number of values.
    spent = n_blocks if n_blocks > 1 else (np.bincount(cell) ** 2).sum() / len(y)
    size = (len(y) - spent) / df_between
    ratios = (f / np.array([1, *fdtri(df_between, df_noise, [0.975, 0.025])]) - 1).clip(0) / size
    share, low, high = ratios / (1 + ratios)
    return Tested(Effect(share, low, high, p=fdtrc(df_between, df_noise, max(f, 0))), len(y))


def _totals(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """For each row, the sum of `z` and the count `n` of the rows that have its keys."""
    return rows.groupby(keys)[["z", "n"]].transform("sum")


def _mean(totals: pd.DataFrame) -> pd.Series:
    return totals["z"] / totals["n"].where(totals["n"] > 0)


def _of_others(rows: pd.DataFrame) -> pd.Series:
    """The mean of the dialogues that have neither of a row's people: in its own group of dialogues, if there are any.

    So what a whole group shares, such as a condition or a site, is not taken for its people's.
    """
    seats = pd.concat([rows.assign(person=rows[seat]) for seat in ("speaker", "partner")])
    present = seats.groupby("person")[["z", "n"]].sum()
    related = sum(present.loc[rows[seat]].set_axis(rows.index) for seat in ("speaker", "partner"))
    related = related - _totals(rows, ["couple"])
    return _mean(_totals(rows, ["group"]) - related).fillna(_mean(rows[["z", "n"]].sum() - related))


def _tested(share: float, errors: pd.Series, *, couples: pd.Series, n_pairs: int, units: Units) -> Tested:
    """A share's test, from each dialogue's part in its error. A negative share is 0, and no evidence.

    A share may rest on a few pairs of a large corpus. So it is never surer than with those pairs as its units.
    """
    overall = replace(units, given_them=None).mean(
        (share + errors * len(errors)).set_axis(units.dialogues[errors.index])
    )
    by_pair = np.linalg.norm(errors.groupby(couples).sum()) * n_pairs / (n_pairs - 1)
    n = min(overall.n, n_pairs)
    effect = t_effect(max(share, 0), np.maximum(share / (overall.effect.z or np.nan), by_pair), n - 1)
    share, low, high = np.clip(effect[:3], 0, 1)
    return Tested(Effect(share, low, high, p=effect.p), n)


def _is_negative(shares: dict[str, float], errors: dict[str, pd.Series], *, couples: pd.Series) -> bool:
    """Whether the speaker's and the partner's shares together lie clearly below 0."""
    error = errors["speaker"].add(errors["partner"], fill_value=0).groupby(couples).sum()
    return bool(shares["speaker"] + shares["partner"] < -_CLEARLY * np.linalg.norm(error))


def variance_parts(rows: pd.DataFrame, units: Units) -> dict[str, Tested]:
    """The shares of the variance of `z` that go with the speaker, the partner and the pair, where they can be told.

    `rows` has a standardised value `z` for a speaker of a dialogue, the dialogue's number, and the numbers of the
    `speaker` and the `partner` as people. The speaker's share is the covariance of a person's values with different
    partners, and the partner's that of different speakers' values with one partner. The pair's is what the
    covariance of the same two people's values has beyond both. A clearly negative covariance shows that something else
    changes with the partner, such as the stage of the study, and the pair's share cannot be told from that.
    """
    people = np.sort(rows[["speaker", "partner"]].to_numpy(), axis=1)
    couple = np.unique(people, axis=0, return_inverse=True)[1]
    rows = rows.assign(n=1, couple=couple, group=separate_groups(units.links)[rows["dialogue"]])
    others = _of_others(rows)
    same_two = _totals(rows, ["speaker", "partner"])
    matches = {seat: _totals(rows, [seat]) - same_two for seat in ("speaker", "partner")}
    matches["pair"] = same_two - rows[["z", "n"]]
    shares, errors, n_pairs = {}, {}, {}
    for part, totals in matches.items():
        products = (rows["z"] * (_mean(totals) - others)).dropna()
        squares = rows["z"][products.index] ** 2
        meetings = rows["couple"][products.index].value_counts()
        n_pairs[part] = meetings.sum() ** 2 // max(meetings @ meetings, 1)  # fewer, if some pairs meet most often
        if n_pairs[part] >= _FEWEST_PAIRS and squares.sum() > _ROUNDING:
            shares[part] = products.sum() / squares.sum()
            errors[part] = ((products - shares[part] * squares) / squares.sum()).groupby(rows["dialogue"]).sum()
    couples = rows.groupby("dialogue")["couple"].first()
    if len(shares) == len(PARTS) and not _is_negative(shares, errors, couples=couples):
        for part in ("speaker", "partner"):
            if shares[part] > 0:  # A variance is never negative, and taking one off would only inflate the rest.
                shares["pair"] -= shares[part]
                errors["pair"] = errors["pair"].sub(errors[part], fill_value=0)
    else:
        shares.pop("pair", None)
    return {
        part: _tested(share, errors[part], couples=couples, n_pairs=n_pairs[part], units=units)
        for part, share in shares.items()
    }
