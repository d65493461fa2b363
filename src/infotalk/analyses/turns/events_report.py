"""Information before a partner's backchannel or request for repair, and on the clock."""

from typing import Any

from infotalk.catalogue.measures import measure_name
from infotalk.report.claims import claim_lines, claims_of, compared, difference, pick
from infotalk.report.section import Facts, Lines, Section
from infotalk.report.wording import counted, value_words

_SIGNALS = {"backchannel": "backchannel", "repair": "request for repair"}


def before_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    claimed = f"{measure_name(row.measure)} {compared(way)} usual for the utterance's length just before a partner's"
    return f"{claimed} {_SIGNALS[row.label]}", f"in bits, {difference(row)}"


def duration_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    how = pick(way, "more or less time", "more time", "less time")
    claimed = (
        f"a speaker takes {how} over the same word where it costs more bits"
        if row.label == "word"
        else f"an utterance with more {measure_name(row.measure)} takes {how} "
        "than others with as many words and letters"
    )
    percent = row._replace(estimate=100 * row.estimate, low=100 * row.low, high=100 * row.high)
    return claimed, f"in percent for each bit, {difference(percent, 'slope')}"


def delay_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    how = pick(way, "later or sooner", "later", "sooner")
    claimed = f"a reply comes {how} after an utterance with more {measure_name(row.measure)}, at equal length"
    scaled = row._replace(estimate=1000 * row.estimate, low=1000 * row.low, high=1000 * row.high)
    return claimed, f"in ms for each bit, {difference(scaled, 'slope')}"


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
        "reply_delay": "the offset of the reply (winsorised at 1%)",
    }
    if not (names := [words for kind, words in related.items() if kind in set(tested["claim"])]):
        return ""
    of_words = " Durations were compared among a speaker's uses of one word." * ("word" in set(tested["label"]))
    return (
        f"Among each speaker's utterances of like length, and with log position held constant, "
        f"{value_words(facts.details['events']['value'] or '')} was related to {'; to '.join(names)}.{of_words}"
    )


SECTION = Section(
    findings,
    methods,
    question="Does information change before a partner's signal, and does it cost time?",
    ours={"events": "trial_type"},
)
