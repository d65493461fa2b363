"""Xu and Reitter (2017) from the authors' own series: Tables 1 to 3 and the analyses in their text.

Usage: python studies/xu_reitter.py
"""

import warnings

import numpy as np
import pandas as pd
import statsmodels.api as sm
from pages import DATA, Page, number, show
from scipy.fft import next_fast_len
from scipy.ndimage import convolve1d
from scipy.special import boxcox
from statsmodels.stats.diagnostic import acorr_ljungbox, het_breuschpagan
from statsmodels.tools.sm_exceptions import ConvergenceWarning

import infotalk

PHASES = ["rp_mean", "rp_median", "rp_max"]

# What the paper prints, for the Map Task and for the Danish pairs.
PAPER = {
    "stationary by ADF, %": (82.4, 100),
    "stationary by KPSS, %": (95.5, 81.3),
    "stationary by PP, %": (100, 100),
    "entropy on position: slope": (2.3e-3, ""),
    "entropy on position: p": ("< .05", ""),
    "entropy on position: adjusted R²": (1.7e-4, ""),
    "on the speaker's own position: slope": ("", 7.2e-5),
    "on the speaker's own position: p": ("", 0.06),
    "on the speaker's own position: adjusted R²": ("", 2.2e-4),
    # The paper gives these three to the other corpus; the authors' scripts, which smooth the Danish spectra, do not.
    "power on frequency: slope": (314.1, 2.3e-2),
    "power on frequency: SE": (19.8, 9.4e-3),
    "power on frequency: p": ("< .001", "< .05"),
    "white noise on frequency: p": ("> .05", "> .05"),
    "Ljung-Box: mean smallest p": (0.23, 0.27),
    "pso: slope": (124.8, ""),
    "pso: SE": (49.4, ""),
    "pso: F": (6.39, 6.60),
    "pso: adjusted R²": (0.045, 0.271),
    "pso over the sum of the areas: slope": ("", -40.9),
    "pso over the sum of the areas: SE": ("", 15.9),
    "Breusch-Pagan": (5.62, ""),
    "Box-Cox: slope": (3.85, ""),
    "Box-Cox: SE": (1.67, ""),
    "Box-Cox: F": (5.32, ""),
    "phase at all frequencies: F": (0.004, 0.772),
    "stepwise rp_mean: slope": ("", 15.6),
    "stepwise rp_mean: SE": ("", 5.7),
    "stepwise rp_median: slope": ("", -7.4),
    "stepwise rp_median: SE": ("", 3.6),
    "stepwise rp_max: slope": (-64.9, -11.5),
    "stepwise rp_max: SE": (30.3, 7.2),
}


def map_task_outcomes():
    return pd.read_csv(DATA / "maptask/outcomes.csv")


def published_outcomes():
    """Path deviation for the 115 dialogues of the paper's regressions."""
    return map_task_outcomes().query("in_published_115 == 1").set_index("dialogue")["pathdev"]


def danish_outcomes():
    outcomes = pd.read_csv(DATA / "xu_reitter/danish_outcomes.csv", dtype={"dialogue": str})
    return outcomes.set_index("dialogue")["performance"]


def authors_series(corpus):
    return pd.read_csv(DATA / f"xu_reitter/{corpus}_series.csv", dtype={"dialogue": str})


def authors_moves():
    """The Map Task's moves with the authors' values, which are matched by their place and their speaker."""
    theirs = authors_series("maptask")
    theirs["position"] = theirs.groupby("dialogue").cumcount() + 1
    moves = infotalk.read(DATA / "maptask/transcripts", quiet=True).utterances.merge(theirs)
    print(f"{len(moves):,} of the authors' {len(theirs):,} values match a move in place and speaker.")
    return moves.assign(n_words=moves["text"].map(infotalk.measures.split_words).map(len))


def authors_spectra(corpus):
    return infotalk.spectra(authors_series(corpus), value="value", as_published=True, draws=0, quiet=True)


def ols(y, x):
    """Least squares over the rows of `y`."""
    return sm.OLS(y, pd.DataFrame(x).loc[y.index].assign(constant=1.0)).fit()


def slope(label, fit, name=None):
    name = fit.params.index[0] if name is None else name
    return {f"{label}: slope": fit.params[name], f"{label}: SE": fit.bse[name], f"{label}: p": fit.pvalues[name]}


def stepwise_aic(y, x):
    """Drop terms one at a time while AIC falls."""
    fit = ols(y, x)
    smaller = min((x.drop(columns=name) for name in x), key=lambda rest: ols(y, rest).aic, default=x)
    return stepwise_aic(y, smaller) if ols(y, smaller).aic < fit.aic else fit


def box_cox(y, x):
    """The power, in steps of 0.1, under which the regression is likeliest, and that regression."""
    fits = {power: ols(boxcox(y, power), x) for power in np.arange(-20, 21) / 10}
    power = max(fits, key=lambda power: fits[power].llf + (power - 1) * np.log(y).sum())
    return power, fits[power]


def mean_phase(dialogue):
    """The mean absolute phase between two speakers over all frequencies, where the measure takes only peaks."""
    series = [one.to_numpy() for _, one in dialogue.groupby("speaker")["value"]]
    n = min(map(len, series))
    a, b = (np.fft.rfft(one[:n], next_fast_len(n, real=True))[1:] for one in series)
    return np.abs(np.angle(a * b.conj())).mean()


def smoothed(spectrum):
    """A series' power under R's `spans = c(7, 7)`: two moving averages, mirrored at both ends."""
    power, window = spectrum["power"].to_numpy(), np.array([1, 2, 2, 2, 2, 2, 1]) / 12
    is_even = round(1 / spectrum["frequency"].iloc[0]) % 2 == 0
    circle = np.concatenate([power[:1], power, power[-1 - is_even :: -1]])
    return pd.Series(convolve1d(circle, np.convolve(window, window), mode="wrap")[1 : len(power) + 1], spectrum.index)


def power_slope(label, spectra, smooth):
    """Power on frequency, with a random intercept for each series."""
    series = spectra.groupby(["dialogue", "speaker"])
    power = pd.concat(smoothed(one) for _, one in series).sort_index() if smooth else spectra["power"]
    model = sm.MixedLM(power, spectra[["frequency"]].assign(constant=1.0), series.ngroup())
    # statsmodels warns of any variance under 0.01, whatever its unit.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return slope(label, model.fit(method="nm"))


def prerequisites(result, smooth):
    """Section 4: stationarity, the trend with position, and the comparison with white noise."""
    rows, tests = result.utterances, result.stationarity
    passed = (tests["verdict"] == "stationary").groupby(tests["test"]).mean()
    found = {f"stationary by {test.upper()}, %": 100 * passed[test] for test in ("adf", "kpss", "pp")}
    series = rows.groupby(["dialogue", "speaker"])["value"]
    for label, position in (
        ("entropy on position", rows["position"]),
        ("on the speaker's own position", series.cumcount()),
    ):
        trend = ols(rows["value"], position)
        found |= slope(label, trend) | {f"{label}: adjusted R²": trend.rsquared_adj}
    noise = rows.assign(value=np.random.default_rng(0).normal(series.transform("mean"), series.transform("std")))
    flat = infotalk.spectra(noise, value="value", draws=0, quiet=True).spectra
    found |= power_slope("power on frequency", result.spectra, smooth)
    found |= power_slope("unsmoothed", result.spectra, False)
    found |= power_slope("white noise on frequency", flat, smooth)
    for label, table in (("Ljung-Box", rows), ("Ljung-Box on white noise", noise)):
        each = table.groupby(["dialogue", "speaker"])["value"]
        smallest = each.agg(lambda one: acorr_ljungbox(one, int(np.log(len(one))))["lb_pvalue"].min())
        found[f"{label}: mean smallest p"] = smallest.mean()
    return found


def regressions(result, y):
    """Sections 5 and 6: the outcome on overlap and on phase."""
    pairs = result.pairs.set_index("dialogue")
    fit, (power, transformed) = ols(y, pairs["pso"]), box_cox(y, pairs["pso"])
    found = slope("pso", fit) | {"pso: F": fit.fvalue, "pso: adjusted R²": fit.rsquared_adj}
    # The two areas add up to those under the minimum and the maximum.
    found |= slope("pso over the sum of the areas", ols(y, pairs["pso"] / (1 + pairs["pso"])))
    found["Breusch-Pagan"] = het_breuschpagan(fit.resid, fit.model.exog)[0]
    found |= {"Box-Cox: power": power, **slope("Box-Cox", transformed), "Box-Cox: F": transformed.fvalue}
    found["phase at all frequencies: F"] = ols(y, result.utterances.groupby("dialogue").apply(mean_phase)).fvalue
    kept = stepwise_aic(y, pairs[PHASES])
    for name in kept.params.index.intersection(PHASES):
        found |= slope(f"stepwise {name}", kept, name)
    return found


def regressions_table(figures):
    """The slopes that the paper's conclusions rest on, with their standard errors."""
    predictors = {
        "Map Task, PSO": ("maptask", "pso", "pso"),
        "Map Task, maximum RP": ("maptask", "stepwise rp_max", "stepwise rp_max"),
        "Danish, PSO": ("danish", "pso", "pso over the sum of the areas"),
        "Danish, overlap over the sum of the areas": ("danish", *["pso over the sum of the areas"] * 2),
        "Danish, mean RP": ("danish", "stepwise rp_mean", "stepwise rp_mean"),
    }
    rows = []
    for predictor, (corpus, ours, theirs) in predictors.items():
        row = {"predictor": predictor}
        for source, label in {"paper": theirs, "ours": ours}.items():
            column = figures[f"{corpus}, {source}"]
            row[source] = f"{number(column[f'{label}: slope'], 1)} ({number(column[f'{label}: SE'], 1)})"
        rows.append(row)
    return pd.DataFrame(rows)


def reservations_table(figures):
    """The statistics on which we and the paper part."""
    statistics = {
        "Ljung-Box: mean smallest p": "a series' smallest Ljung-Box p, on average",
        "Ljung-Box on white noise: mean smallest p": "the same for white noise",
        "power on frequency: p": "p of the slope of power on frequency",
        "unsmoothed: p": "the same without smoothing",
        "phase at all frequencies: F": "F for phase at all frequencies",
    }
    table = figures.loc[list(statistics)].map(lambda value: value if isinstance(value, str) else number(value, 3))
    table = table.replace(".000", "< .001").rename(index=statistics)
    table.columns = ["Map Task, paper", "Map Task, ours", "Danish, paper", "Danish, ours"]
    return table.reset_index(names="statistic")


def main():
    columns = {}
    for place, (corpus, y) in enumerate({"maptask": published_outcomes(), "danish": danish_outcomes()}.items()):
        result = authors_spectra(corpus)
        ours = prerequisites(result, smooth=corpus == "danish") | regressions(result, y)
        columns[f"{corpus}, paper"] = {name: both[place] for name, both in PAPER.items()}
        columns[f"{corpus}, ours"] = ours
    figures, page = pd.DataFrame(columns).reindex(list(ours)), Page("xu-reitter.md")
    show("Tables 1 to 3, and the figures in the text", figures.reset_index(names="statistic"))
    page.write("regressions", regressions_table(figures))
    page.write("reservations", reservations_table(figures))


if __name__ == "__main__":
    main()
