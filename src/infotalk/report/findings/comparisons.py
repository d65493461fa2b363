"""Which measures differ between conditions or roles."""

from typing import Any

import pandas as pd

from infotalk.report.sections import Details
from infotalk.report.wording import counted, interval, p_value
from infotalk.store.tables import Tables

_TOLD = 3  # contrasts, for each column or interaction
_AMOUNTS = "^bits_(?:alone|context)$|_(?:count|tokens|shuffled)$"  # these grow with the talk, or are controls


def strongest(comparisons: pd.DataFrame) -> pd.DataFrame:
    """The contrasts in order of p, with those that only say how much was said last among the clear ones."""
    amounts = (comparisons["family"] == "length") | comparisons["measure"].str.contains(_AMOUNTS)
    ranks = comparisons.assign(unclear=~(comparisons["q"] < 0.05), amounts=amounts)
    return ranks.sort_values(["unclear", "amounts", "p"])


def _sentence(row: Any) -> str:
    test = "no test is possible" if pd.isna(row.p) else f"{interval(row.low, row.high, '.3g')}; {p_value(row.q, 'q')}"
    figures = f"{row.estimate:+.3g}, {test}; {counted(row.n_dialogues, 'dialogue')}"
    if pd.isna(row.mean_a):
        return (
            f"the gap in {row.measure} ({row.level_a} minus {row.level_b}) is "
            f"{'higher' if row.estimate > 0 else 'lower'} for {row.within_a} than for {row.within_b} (by {figures})"
        )
    means = f"{row.mean_a:.4g} for {row.level_a} and {row.mean_b:.4g} for {row.level_b}"
    return f"{row.measure} is {means} (difference {figures})"


def findings(tables: Tables, details: Details) -> list[str]:
    table = tables["comparisons"]
    if table.empty:
        return ["No measure has values in two of the groups, so nothing could be contrasted."]
    lines = []
    for by, rows in table.groupby("by", sort=False):
        best, tested = strongest(rows), counted(rows["p"].count(), "contrast")
        if clear := (rows["q"] < 0.05).sum():
            lines.append(f"By {by}, there is a clear difference (q < .05) in {clear:,} of {tested}.")
            lines += [f"By {by}, {_sentence(row)}." for row in best.head(min(clear, _TOLD)).itertuples()]
        else:
            nearest = _sentence(next(rows.sort_values("p").itertuples()))
            opening = f"no difference is beyond chance in {tested}. The nearest"
            lines.append(
                f"By {by}, {opening if rows['p'].count() else 'nothing can be tested. For example'}: {nearest}."
            )
    if details["comparisons"]["participants"]:
        return [*lines, "The intervals allow for people who are in several dialogues."]
    return [*lines, "Each dialogue is taken to have its own people. If some recur, name them in a participant column."]
