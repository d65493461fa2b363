"""Two questions that Xu and Reitter raise and leave open, put to their own series.

Is it overlap at slow or at fast frequencies that goes with the outcome (their section 5.2)? And is a speaker's rhythm
the person's, or does it arise in the pair (the end of their section 7)?

Usage: python studies/xu_reitter_rhythms.py
"""

import numpy as np
import pandas as pd
from pages import DATA, Page, interval
from scipy import stats
from xu_reitter import authors_moves, authors_series, danish_outcomes, map_task_outcomes, published_outcomes

from infotalk.analyses.spectra.formulas import MIN_LENGTH, on_common_grid, overlap, periodogram

# In cycles an utterance. It halves the range of frequencies, so a slow cycle takes more than four utterances.
SLOW_BELOW = 0.25
# The shortest series has five frequencies, and this is the most bands of equal width that padding leaves filled.
N_BANDS = 4
SHUFFLES = 200


def band_overlaps(a, b):
    """PSO within the slow and within the fast frequencies. Series lie along the last axis."""
    grid, power_a, power_b = on_common_grid(periodogram(a), periodogram(b))
    bands = {"slow": grid <= SLOW_BELOW, "fast": grid >= SLOW_BELOW}
    return {name: overlap(grid[band], power_a[..., band], power_b[..., band]) for name, band in bands.items()}


def overlaps_by_dialogue(moves, column, rng=None):
    """Each dialogue's overlap in each band. With `rng`, its mean over shuffles of each speaker's utterances."""
    rows = {}
    for dialogue, talk in moves.groupby("dialogue"):
        pair = [values.to_numpy(float)[None] for _, values in talk.groupby("speaker")[column]]
        if rng:
            pair = [rng.permuted(series.repeat(SHUFFLES, axis=0), axis=1) for series in pair]
        rows[dialogue] = {band: values.mean() for band, values in band_overlaps(*pair).items()}
    return pd.DataFrame(rows).T


def jackknife(statistic, rows, units):
    """A statistic of the rows, with its standard error from leaving out one unit at a time."""
    without_one = np.array([statistic(rows[units != unit]) for unit in units.unique()])
    return statistic(rows), np.sqrt((len(without_one) - 1) * without_one.var(axis=0))


def t_interval(estimate, error, n_units):
    """An estimate and the ends of its 95% interval."""
    return estimate + stats.t.ppf(0.975, n_units - 1) * error * np.array([0, -1, 1])


def correlation_cells(rows, units):
    """The outcome's r with each band's overlap, and their difference. An r's interval is taken on Fisher's scale."""

    def correlations(part):
        slow, fast = part[["slow", "fast"]].corrwith(part["outcome"])
        return np.array([np.arctanh(slow), np.arctanh(fast), slow - fast])

    slow, fast, difference = (
        t_interval(estimate, error, units.nunique())
        for estimate, error in zip(*jackknife(correlations, rows, units), strict=True)
    )
    ends = {"r, slow": np.tanh(slow), "r, fast": np.tanh(fast), "slow less fast": difference}
    return {name: interval(*values) for name, values in ends.items()}


def band_rows(corpus, moves, *, outcome, units):
    """The outcome's correlation with the overlap in each band, as spoken and under the controls."""
    moves = moves[moves["dialogue"].isin(outcome.index)]
    spoken = overlaps_by_dialogue(moves, "value")
    shuffled = overlaps_by_dialogue(moves, "value", np.random.default_rng(0))
    versions = {"as spoken": spoken, "shuffled": shuffled, "as spoken less shuffled": spoken - shuffled}
    if "n_words" in moves:
        versions["word counts"] = overlaps_by_dialogue(moves, "n_words")
    for version, overlaps in versions.items():
        cells = correlation_cells(overlaps.assign(outcome=outcome), units[overlaps.index])
        yield {"corpus": corpus, "overlap": version, **cells}


def band_shares(values):
    """A series' rhythm: how its power is shared among bands of frequency, whatever its variance."""
    spectrum = periodogram(values)
    bands = np.ceil(spectrum.frequencies * 2 * N_BANDS).astype(int) - 1
    power = np.bincount(bands, spectrum.power) / np.bincount(bands)
    return power / power.sum()


def likeness_beyond_strangers(speakers, shares):
    """For each quad and each way of linking two series, how much more alike their rhythms are than strangers'.

    `speakers` has each series' dialogue, speaker (the role), participant, quad and map, and `shares` has its rhythm.
    Likeness is the correlation of the bands' shares, which are standardised within each role. A stranger to a series
    has the other series' role and map, in another quad.
    """
    z = pd.DataFrame(shares).groupby(speakers["speaker"].to_numpy()).transform(stats.zscore).to_numpy()
    likeness = z @ z.T / N_BANDS
    same = {name: values.to_numpy()[:, None] == values.to_numpy() for name, values in speakers.items()}
    stand_ins = same["speaker"] & same["map"] & ~same["quad"]
    beyond = likeness - likeness @ stand_ins / stand_ins.sum(axis=0)
    gives = (speakers["speaker"] == "g").to_numpy()[:, None]
    elsewhere = same["participant"] & ~same["dialogue"]
    links = {
        "one person, twice as giver": elsewhere & same["speaker"] & gives,
        "one person, twice as follower": elsewhere & same["speaker"] & ~gives,
        "one person, in the two roles": elsewhere & ~same["speaker"],
        "the partners in one dialogue": same["dialogue"] & ~same["speaker"],
    }
    quads = speakers["quad"].to_numpy()
    return pd.DataFrame(
        {name: pd.Series(beyond[linked]).groupby(quads[linked.nonzero()[0]]).mean() for name, linked in links.items()}
    )


def owners_table(moves):
    """Whose rhythm is it? A cell is bold if it is not 0 by a t test over quads, at a false discovery rate of .05."""
    series = moves.groupby(["dialogue", "speaker"])
    moves = moves.assign(
        beyond_length=moves["value"] - moves.groupby("n_words")["value"].transform("mean"),
        shuffled=series["value"].transform(np.random.default_rng(0).permutation),
    )
    series = moves[series.transform("size") >= MIN_LENGTH].groupby(["dialogue", "speaker"])
    speakers = (
        series.size()
        .index.to_frame(index=False)
        .merge(pd.read_csv(DATA / "maptask/participants.csv"), "left")
        .merge(map_task_outcomes()[["dialogue", "quad", "map"]], "left")
    )
    versions = {
        "the authors' values": "value",
        "word counts": "n_words",
        "the values beyond length": "beyond_length",
        "the values, shuffled": "shuffled",
    }
    by_quad = {}
    for version, column in versions.items():
        shares = np.array([band_shares(values.to_numpy(float)) for _, values in series[column]])
        by_quad[version] = likeness_beyond_strangers(speakers, shares)
    by_quad = pd.concat(by_quad, axis=1)
    q = stats.false_discovery_control(stats.ttest_1samp(by_quad, 0, nan_policy="omit").pvalue)
    cells = by_quad.apply(lambda quads: interval(*t_interval(quads.mean(), quads.sem(), quads.count())))
    cells = cells.mask(q < 0.05, "**" + cells + "**")
    return pd.DataFrame({version: cells[version] for version in versions}).reset_index(names="two series of")


def main():
    page, moves, danish = Page("xu-reitter.md"), authors_moves(), danish_outcomes()
    quads = map_task_outcomes().set_index("dialogue")["quad"]
    bands = [
        *band_rows("Map Task", moves, outcome=published_outcomes(), units=quads),
        *band_rows("Danish", authors_series("danish"), outcome=danish, units=danish.index.to_series()),
    ]
    page.write("bands", pd.DataFrame(bands))
    page.write("owners", owners_table(moves))


if __name__ == "__main__":
    main()
