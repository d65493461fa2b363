"""Information before a partner's backchannel or request for repair, and on the clock."""

from typing import Any

from infotalk.analyses.information.word_noun import with_word_noun
from infotalk.analyses.turns.spec import WINSORISED
from infotalk.catalogue.measures import measure_name, measure_of
from infotalk.report.claims import Worded, claim_lines, claims_of, compared, either
from infotalk.report.section import Facts, Lines, Section
from infotalk.report.sizes import difference, in_percent, in_unit, scaled
from infotalk.report.wording import counted, value_words

_SIGNALS = {"backchannel": "backchannel", "repair": "request for repair"}


def before_wording(row: Any, way: int, facts: Facts) -> Worded:
    claimed = f"{measure_name(row.measure)} {compared(way)} usual just before a partner's {_SIGNALS[row.label]}"
    return Worded(claimed, difference(row), in_unit(_unit(row, facts)))


def _unit(row: Any, facts: Facts) -> str:
    measure = measure_of(row.measure)
    return with_word_noun(measure.unit, facts.tables, facts.details) if measure else ""


def duration_wording(row: Any, way: int, facts: Facts) -> Worded:
    how = f"{either(way)} time"
    if row.label == "word":
        claimed = f"a speaker takes {how} over the same word where it is more surprising"
    else:
        claimed = f"an utterance with more {measure_name(row.measure)} takes {how} to say than others of its length"
    figures = f"in percent for each bit: {difference(scaled(row, 100), 'slope')}"
    usual = "more surprising talk is spoken more slowly" if way > 0 else None
    return Worded(claimed, figures, in_percent(ending=" for each bit"), usual=usual)


def delay_wording(row: Any, way: int, facts: Facts) -> Worded:
    claimed = f"a reply comes {either(way, 'later', 'sooner')} after an utterance with more {measure_name(row.measure)}"
    figures = f"in ms for each bit: {difference(scaled(row, 1000), 'slope')}"
    return Worded(claimed, figures, in_unit("ms for each bit", 1000))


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
