"""The claims about information before a partner's signal, and on the clock. Each compares like with like."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from infotalk.analyses.turns.partial_slope import partial_slope
from infotalk.analyses.turns.spec import BEFORE_EVENT, DURATION, REPLY_DELAY
from infotalk.analyses.turns.speech import Speech
from infotalk.catalogue.declarations import ClaimKind
from infotalk.corpus.arrays import opens_run, strings
from infotalk.corpus.words import word_forms
from infotalk.engine.run import Run
from infotalk.engine.units import independent_units
from infotalk.stats.claims import Claim
from infotalk.stats.surrogates import length_classes
from infotalk.stats.units import Units

_NO_TIMES = "it takes start and end times of the speech"
_TAILS = (0.01, 0.99)  # of offsets: a lapse of a minute should not outweigh hundreds of replies


def _log(values: pd.Series | np.ndarray) -> np.ndarray:
    """NaN where there is no logarithm, as for a word of no length."""
    return np.log(np.where(values > 0, values, np.nan))


def _described(speech: Speech, value: str) -> pd.DataFrame:
    """What the tests need to know of each utterance."""
    rows, timing = speech.rows, speech.timing
    n_words, n_letters = rows["n_words"].to_numpy(), rows["text"].str.count(r"[\pL\pN]").fillna(0).to_numpy()
    columns = {
        "dialogue": rows["dialogue"].array,
        "speaker": speech.speaker,
        "value": rows[value].to_numpy(float, na_value=np.nan),
        "length": length_classes(n_words),
        "letters": length_classes(n_letters),
        "log_words": _log(n_words),
        "log_letters": _log(n_letters),
        "log_seconds": _log(timing.end - timing.start),
        "log_position": np.log(rows["position"].to_numpy(float)),
        "is_backchannel": rows["is_backchannel"].to_numpy(bool, na_value=False),
        "asks": rows[["invites_answer", "is_question"]].any(axis=1).to_numpy(bool),
    }
    return pd.DataFrame(columns)


def _tested(claim: Claim, rows: pd.DataFrame, x: str, y: str, alike: list[str], held: list[str], units: Units) -> Claim:
    test, size = partial_slope(rows, x, y, alike=alike, held=held, units=units)
    return claim._replace(test=test, scale=size)


def _before(claim: Claim, rows: pd.DataFrame, speech: Speech, units: Units) -> Claim:
    """Utterances that a partner's signal follows, against their speaker's others of that length.

    No backchannel follows a question, so questions are compared with questions. Backchannels are left out, and they
    are cheap and mostly come straight after a partner, so the utterances in that place are compared apart too.
    """
    marks, opens = speech.rows[f"is_{claim.label}"], opens_run(speech.speaker)
    if marks.isna().all():
        return claim._replace(why="those could not be marked in this corpus")
    is_before = marks.where(opens, False).mask(opens_run(speech.dialogue)).shift(-1)
    rows = rows.assign(is_before=is_before.array, opens=opens)[~rows["is_backchannel"]]
    alike, held = ["speaker", "length", "asks", "opens"], ["log_words", "log_position"]
    return _tested(claim, rows, "is_before", "value", alike, held, units)


def _word_duration(claim: Claim, words: pd.DataFrame, units: Units) -> Claim:
    """One speaker's uses of one word, which are alike in length in any sense. Words at an utterance's edge are slow."""
    seconds = (words["end"] - words["start"]).to_numpy(float)
    # Words that were timed as one have no duration of their own.
    is_shared = words.duplicated(["dialogue", "position", "start", "end"], keep=False).to_numpy()
    rows = words.assign(
        form=word_forms(strings(words["word"])).dictionary_encode().indices.to_numpy(),
        is_first=words["word_index"] == 1,
        is_last=words["word_index"] == words["n_words"],
        log_seconds=_log(np.where(is_shared, np.nan, seconds)),
        log_words=_log(words["n_words"]),
        log_index=_log(words["word_index"]),
        log_position=_log(words["position"]),
    )
    alike, held = ["speaker", "form", "is_first", "is_last"], ["log_words", "log_index", "log_position"]
    return _tested(claim, rows, claim.measure, "log_seconds", alike, held, units)


def _utterance_duration(claim: Claim, rows: pd.DataFrame, units: Units) -> Claim:
    if rows["log_seconds"].isna().all():
        return claim._replace(why=_NO_TIMES)
    alike, held = ["speaker", "length", "letters"], ["log_words", "log_letters", "log_position"]
    return _tested(claim, rows, "value", "log_seconds", alike, held, units)


def _reply_delay(claim: Claim, rows: pd.DataFrame, speech: Speech, units: Units) -> Claim:
    """The offset of each reply that is no backchannel, on the information of the utterance that had the floor."""
    timing, is_backchannel = speech.timing, rows["is_backchannel"].to_numpy()
    replies = np.flatnonzero((timing.holder >= 0) & ~is_backchannel & ~is_backchannel[timing.holder])
    if not len(replies):
        return claim._replace(why=_NO_TIMES)
    offsets = timing.offset[replies]
    prompts = rows.iloc[timing.holder[replies]].assign(
        offset=offsets.clip(*np.quantile(offsets, _TAILS)),
        replier=speech.speaker[replies],
        log_reply_words=rows["log_words"].to_numpy()[replies],
    )
    held = ["log_words", "log_seconds", "log_reply_words", "log_position"]
    return _tested(claim, prompts, "value", "offset", ["speaker", "replier", "length", "asks"], held, units)


def event_claims(run: Run, speech: Speech, words: pd.DataFrame | None, value: str) -> Iterator[Claim]:
    """`value` is the utterances' column of information, and `words` are those with times, if any have them."""
    units, rows = independent_units(run), _described(speech, value)

    def claim(kind: ClaimKind, label: str | None = None) -> Claim:
        return Claim(kind, value, scale=np.nan, label=label)

    for label in ("backchannel", "repair"):
        yield _before(claim(BEFORE_EVENT, label), rows, speech, units)
    if words is None:
        yield _utterance_duration(claim(DURATION, "utterance"), rows, units)
    else:
        of_words = claim(DURATION, "word")._replace(measure=value.replace("h_", "bits_"), control="the same word")
        yield _word_duration(of_words, words, units)
    yield _reply_delay(claim(REPLY_DELAY), rows, speech, units)
