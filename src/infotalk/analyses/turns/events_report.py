"""Information before a partner's backchannel or request for repair, and on the clock."""

from typing import Any

from infotalk.analyses.turns.spec import WINSORISED
from infotalk.catalogue.measures import measure_name
from infotalk.report.claims import claim_lines, claims_of, compared, difference, pick
from infotalk.report.section import Facts, Lines, Section
from infotalk.report.wording import counted, value_words

_SIGNALS = {"backchannel": "backchannel", "repair": "request for repair"}


def _slope(row: Any, factor: int) -> str:
    scaled = row._replace(estimate=factor * row.estimate, low=factor * row.low, high=factor * row.high)
    return difference(scaled, "slope")


def before_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    claimed = f"{measure_name(row.measure)} {compared(way)} usual for the utterance's length just before a partner's"
    return f"{claimed} {_SIGNALS[row.label]}", f"in bits, {difference(row)}"


def duration_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    how = pick(way, "more or less time", "more time", "less time")
    if row.label == "word":
        claimed = f"a speaker takes {how} over the same word where it costs more bits"
    else:
        information = measure_name(row.measure)
        claimed = f"an utterance with more {information} takes {how} than others with as many words and syllables"
    return claimed, f"in percent for each bit, {_slope(row, 100)}"


def delay_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    how = pick(way, "later or sooner", "later", "sooner")
    claimed = f"a reply comes {how} after an utterance with more {measure_name(row.measure)}, at equal length"
    return claimed, f"in ms for each bit, {_slope(row, 1000)}"


def findings(facts: Facts) -> Lines:
    lines: Lines = claim_lines(claims_of(facts.tables, "events"), facts, n_others=4)
    if not facts.details["events"]["value"] and facts.has("uptake", "uptake"):
        lines.append("Information around turns is tested once the talk is scored: add --model gpt2 or --model ngram.")
    if "events" in facts.tables:
        lines.append(f"The events table has {counted(len(facts.tables['events']), 'onset')}, for EEG or gaze.")
    return lines


def methods(facts: Facts) -> str:
    tested = claims_of(facts.tables, "events").dropna(subset="p")
    related = {
        "before_event": "whether a partner's backchannel or request for repair came next",
        "duration": "log duration",
        "reply_delay": f"the offset of the reply (winsorised at {WINSORISED:.0%})",
    }
    if not (names := [words for kind, words in related.items() if kind in set(tested["claim"])]):
        return ""
    text = (
        "Among each speaker's utterances of like length, and with log position held constant, "
        f"{value_words(facts.details['events']['value'])} was related to {'; to '.join(names)}."
    )
    if "before_event" in set(tested["claim"]):
        text += (
            " Talk that resumed after a signal was compared apart, and the utterance before a signal had to differ "
            "both from whole utterances and from as many opening words of longer ones."
        )
    if "utterance" in set(tested["label"]):
        text += " For durations, letters, runs of vowels and the commonest word endings were held constant too."
    if "word" in set(tested["label"]):
        text += " Durations were compared among a speaker's uses of one word."
    return text


SECTION = Section(
    findings,
    methods,
    question="Does information change before a partner's signal, and does it cost time?",
    ours={"events": "trial_type"},
)
