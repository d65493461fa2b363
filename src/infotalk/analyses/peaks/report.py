"""How many utterances stand out, whether they mark topics, and which words make them."""

from typing import Any

import pandas as pd

from infotalk.analyses.information.formulas import COLUMNS
from infotalk.analyses.information.word_noun import word_noun
from infotalk.analyses.peaks.figures import PLOTS
from infotalk.analyses.peaks.formulas import HIGH, NEIGHBOURS, OUTLIER_FACTOR, TOP_SHARE
from infotalk.catalogue.measures import measure_name
from infotalk.report.claims import Worded, claim_lines, claims_of, either
from infotalk.report.section import Facts, Line, Lines, Section
from infotalk.report.sizes import difference_of_shares, in_points
from infotalk.report.wording import counted, quoted, value_words

_FEWEST_WORDS = 10  # Shares of fewer words say nothing.
_MOST_QUOTED = 3
_DETECTORS = {
    "high": "values far above what is usual in their dialogue",
    "lof": "local outliers",
    "top": f"each dialogue's highest {TOP_SHARE:.0%}",
}
_RULES = {
    "high": f"values over {HIGH} SD high",
    "lof": f"high values with a local outlier factor above {OUTLIER_FACTOR} ({NEIGHBOURS} neighbours; "
    "Breunig et al., 2000)",
    "top": f"the highest {TOP_SHARE:.0%}",
}


def _allows_for_length(facts: Facts) -> bool:
    return facts.details["peaks"]["method"] == "high" and facts.details["peaks"]["value"] in COLUMNS


def _word_lines(words: pd.DataFrame, word: str) -> Lines:
    lines: Lines = [
        f"A peak's costliest {word} carries {words['share'].mean():.0%} of its bits, and "
        f"{(words['n_later'] == 0).mean():.0%} of such {word}s are not said again in the dialogue."
    ]
    if "pos" in words and words["pos"].notna().any():
        shares = words["pos"].value_counts(normalize=True).head(3)
        lines.append(f"Their main parts of speech are {', '.join(f'{pos} ({n:.0%})' for pos, n in shares.items())}.")
    return lines


def at_boundaries_wording(row: Any, way: int, facts: Facts) -> Worded:
    claimed = f"peaks are {either(way)} often near a change of topic than other utterances of their length"
    return Worded(claimed, f"within 2 utterances of one: {difference_of_shares(row)}", in_points)


def _highest(facts: Facts) -> Lines:
    """For a lone conversation, the utterances that stand out most. A report without text gives only their places."""
    utterances = facts.tables["utterances"]
    peaks = utterances[utterances["is_peak"].fillna(False).astype(bool)]
    if len(facts.tables["dialogues"]) > 1:
        return []
    named = []
    for _, row in peaks.nlargest(_MOST_QUOTED, "peak_height").iterrows():
        place = f"utterance {row['position']:,}, by {row['speaker']}"
        named.append(f"{quoted(row['text'])} ({place})" if row.get("text") else place)
    opening = "Its one peak is" if len(peaks) == 1 else f"Of its {len(peaks):,} peaks, the highest are"
    return [Line(f"{opening} {'; '.join(named)}.", leads=True)]


def findings(facts: Facts) -> Lines:
    record = facts.details["peaks"]
    is_peak = facts.tables["utterances"]["is_peak"].dropna().astype(bool)
    if is_peak.empty:
        return ["No dialogue has enough values that vary to look for peaks."]
    if not is_peak.any():
        sentence = f"No utterance stands out as a peak of {measure_name(record['value'])}."
        is_lone = len(facts.tables["dialogues"]) == 1
        return [Line(sentence, leads=is_lone), *claim_lines(claims_of(facts.tables, "peaks"), facts)]
    at_length = " and at their length" if _allows_for_length(facts) else ""
    lines: Lines = [
        f"{counted(is_peak.sum(), 'peak')} of {measure_name(record['value'])} in {counted(len(is_peak), 'utterance')} "
        f"({is_peak.mean():.1%}). They are {_DETECTORS[record['method']]}{at_length}."
    ]
    lines += _highest(facts) + claim_lines(claims_of(facts.tables, "peaks"), facts)
    if "peak_words" in facts.tables and len(facts.tables["peak_words"]) >= _FEWEST_WORDS:
        lines += _word_lines(facts.tables["peak_words"], word_noun(facts.tables, facts.details))
    return lines


def methods(facts: Facts) -> str:
    if not facts.has("utterances", "is_peak"):
        return ""
    record = facts.details["peaks"]
    scaling = ", after scaling among utterances of their length," if _allows_for_length(facts) else ""
    value = value_words(record["value"])
    text = f"Peaks were {_RULES[record['method']]}{scaling} in each dialogue's detrended {value}."
    if claims_of(facts.tables, "peaks")["p"].count():
        text += " Their nearness to a change of topic was set against that of other utterances of their length."
    return text


SECTION = Section(
    findings,
    methods,
    question="Which utterances stand out from those around them?",
    plots=PLOTS,
    ours={"peak_boundaries": "method topics", "peak_words": "pos", "peak_repetition": "uses"},
)
