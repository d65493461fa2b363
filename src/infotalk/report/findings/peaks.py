"""How many utterances stand out, whether they mark topics, and which words make them."""

import pandas as pd

from infotalk.report.findings.topics import against_chance
from infotalk.report.findings.trends import value_name
from infotalk.report.sections import Details
from infotalk.report.wording import counted, interval
from infotalk.store.tables import Tables

_FEWEST_WORDS = 10  # shares of fewer say nothing
_DETECTORS = {"lof": "local outliers", "top": "each dialogue's highest 2%"}


def _words(words: pd.DataFrame, repetition: pd.DataFrame) -> list[str]:
    lines = [
        f"A peak's costliest word carries {words['share'].mean():.0%} of its bits, and "
        f"{(words['n_later'] == 0).mean():.0%} of such words are not said again in the dialogue."
    ]
    if "pos" in words and words["pos"].notna().any():
        shares = words["pos"].value_counts(normalize=True).head(3)
        lines.append(f"Their main parts of speech are {', '.join(f'{pos} ({n:.0%})' for pos, n in shares.items())}.")
    changes = repetition.dropna(subset="low").set_index("uses")
    sizes = {row.Index: f"{row.change:+.1f} bits, {interval(row.low, row.high, '.1f')}" for row in changes.itertuples()}
    if "later" in sizes and "earlier" in sizes:
        cheaper = changes["high"]["later"] < min(changes["low"]["earlier"], 0)
        lines.append(
            f"These words {'get' if cheaper else 'do not clearly get'} cheaper by being repeated: against the peak, "
            f"later uses cost {sizes['later']}; earlier uses, which repetition cannot explain, {sizes['earlier']}."
        )
    elif "later" in sizes:
        lines.append(
            f"Against the peak, their later uses cost {sizes['later']}; too few were said earlier for a control."
        )
    return lines


def findings(tables: Tables, details: Details) -> list[str]:
    about, peaks = details["peaks"], tables["utterances"]["is_peak"].dropna().astype(bool)
    if peaks.empty:
        return [f"No dialogue has enough varying values of {about['value']} to look for peaks."]
    lines = [
        f"{counted(peaks.sum(), 'peak')} of {value_name(about['value'])} in {counted(len(peaks), 'utterance')} "
        f"({peaks.mean():.1%}), as {_DETECTORS[about['method']]}."
    ]
    if "peak_boundaries" in tables:
        table = tables["peak_boundaries"]
        for topics, matches in table[table["method"] == about["method"]].groupby("topics", sort=False):
            kind = "labelled" if topics == "labels" else "automatic"
            caveat = " Both come from the same words, so some agreement is built in." if kind == "automatic" else ""
            lines.append(f"Peaks against {kind} topic boundaries: {against_chance(matches)}.{caveat}")
    if "peak_words" in tables and len(tables["peak_words"]) >= _FEWEST_WORDS:
        lines += _words(tables["peak_words"], tables["peak_repetition"])
    return lines
