"""Tables 5, 8 and 9 of Maës et al. (2022), with the authors' detectors and matching. studies/maes.py runs this."""

import numpy as np
import pandas as pd
from pages import lined_up, number, show, variant_cells
from sklearn.neighbors import LocalOutlierFactor

import infotalk

# How far before a boundary a prediction may fall, and how far after.
WINDOWS = {"exact": (0, 0), "window 2": (1, 0), "window 5": (2, 2)}
# The number of predictions, then precision and recall in each window.
TABLE_8 = {
    "TextTiling": (565, 0.050, 0.104, 0.060, 0.108, 0.136, 0.299),
    "LocalOutlier, MI": (2137, 0.033, 0.265, 0.066, 0.440, 0.154, 0.720),
    "NormOutlier, MI": (70, 0.043, 0.011, 0.086, 0.011, 0.129, 0.030),
    "LocalOutlier, H": (1602, 0.037, 0.220, 0.072, 0.377, 0.172, 0.646),
    "NormOutlier, H": (138, 0.043, 0.022, 0.101, 0.034, 0.174, 0.086),
    "DumStrat": (261, 0.057, 0.027, 0.115, 0.050, 0.268, 0.113),
}
TABLE_9 = {
    "LocalOutlier, H": (1602, 0.070, 0.198, 0.125, 0.287, 0.280, 0.563),
    "NormOutlier, H": (138, 0.109, 0.027, 0.159, 0.025, 0.225, 0.055),
    "LocalOutlier, MI": (2137, 0.057, 0.216, 0.117, 0.359, 0.278, 0.674),
    "NormOutlier, MI": (70, 0.014, 0.002, 0.071, 0.004, 0.200, 0.025),
}
DRAWS = 100


def near(marks, dialogues, before, after):
    """Whether a row of the same dialogue, from `before` rows back to `after` rows on, is marked."""
    shifts = range(-after, before + 1)
    return np.any([np.roll(marks, shift) & (np.roll(dialogues, shift) == dialogues) for shift in shifts], axis=0)


def many_to_many(found, true, dialogues, before, after):
    """Precision and recall when one prediction may serve several boundaries, and one boundary several predictions."""
    return near(true, dialogues, after, before)[found].mean(), near(found, dialogues, before, after)[true].mean()


def local_outliers(table, column):
    """All dialogues pooled, position and value unscaled, and low values as well as high ones."""
    points, flags = table[["position", column]].dropna(), pd.Series(False, table.index)
    flags[points.index] = LocalOutlierFactor(n_neighbors=5).fit_predict(points) < 0
    return flags.to_numpy()


def norm_outliers(table, column):
    """The corpus's highest 2%, after each dialogue is detrended and scaled."""
    z = infotalk.peaks(table[["dialogue", "speaker", column]], value=column, quiet=True).utterances["peak_z"]
    return (z > z.quantile(0.98)).to_numpy()


def comparison(paper, predictions, true, dialogues, rng):
    rows = []
    for name in paper:
        found = predictions[name]
        for place, (window, reach) in enumerate(WINDOWS.items()):
            chance = np.mean([many_to_many(rng.permutation(found), true, dialogues, *reach) for _ in range(DRAWS)], 0)
            theirs, ours = paper[name][1 + 2 * place :], many_to_many(found, true, dialogues, *reach)
            row = {"method": name, "match": window, "paper n": paper[name][0], "n": found.sum()}
            for k, measure in enumerate(("precision", "recall")):
                row |= {f"paper {measure}": theirs[k], measure: ours[k], f"chance {measure}": chance[k]}
            rows.append(row)
    return pd.DataFrame(rows)


def summary(comparisons):
    """The paper's widest window, for the detector with the most recall and for TextTiling."""
    rows = []
    for boundaries, table in comparisons.items():
        chosen = table.query("match == 'window 5' and method in ['LocalOutlier, H', 'LocalOutlier, MI', 'TextTiling']")
        for _, match in chosen.iterrows():
            row = {"boundaries": boundaries, "detector": match["method"]}
            for title, prefix in {"paper": "paper ", "ours": "", "random marks": "chance "}.items():
                row[title] = f"{number(match[f'{prefix}precision'], 3)}, {number(match[f'{prefix}recall'], 3)}"
            rows.append(row)
    return pd.DataFrame(rows)


def boundary_claims(scored):
    """For each of our detectors and each cut of the corpus, the claim that peaks lie near labelled boundaries."""
    rows = []
    for method in ("high", "lof", "top"):
        options = {"peak_method": method, "tagger": "none", "quiet": True}
        claims = lined_up({variant: infotalk.peaks(result, **options) for variant, result in scored.items()})
        rows.append({"`--peak-method`": f"`{method}`", **variant_cells(claims, "peaks_at_boundaries")})
    return pd.DataFrame(rows)


def published_matches(ours, published):
    """Print the paper's comparisons in full, and return their summary."""
    topics = infotalk.topics(ours, topic_method="texttiling", quiet=True)
    labelled = (published.groupby("dialogue")["topic"].transform("count") > 0).to_numpy()
    table, rng = published[labelled].reset_index(drop=True), np.random.default_rng(0)
    true, tiled = (
        topics.utterances[name].eq(1).to_numpy(bool, na_value=False)[labelled]
        for name in ("topic_position", "topic_auto_position")
    )
    # A stratified dummy classifier marks rows at random, at the rate of the true boundaries.
    predictions = {"TextTiling": tiled, "DumStrat": rng.random(len(true)) < true.mean()}
    for name, column in {"H": "published_h_context", "MI": "published_mi"}.items():
        predictions[f"LocalOutlier, {name}"] = local_outliers(table, column)
        predictions[f"NormOutlier, {name}"] = norm_outliers(table, column)
    dialogues = pd.factorize(table["dialogue"])[0]
    comparisons = {
        "labelled": comparison(TABLE_8, predictions, true, dialogues, rng),
        "TextTiling's": comparison(TABLE_9, predictions, tiled, dialogues, rng),
    }
    for boundaries, matches in comparisons.items():
        show(f"Tables 5, 8 and 9: against {boundaries} boundaries", matches)
    return summary(comparisons)
