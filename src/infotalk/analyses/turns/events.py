"""The `events` step: the talk as timed events, and how information goes with them, among like utterances."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from infotalk.analyses.information.spec import ModelOptions
from infotalk.analyses.pairs.formulas import ratio
from infotalk.analyses.turns.marks import Speech
from infotalk.analyses.turns.spec import BEFORE_EVENT, DURATION, REPLY_DELAY, WINSORISED, EventsRecord
from infotalk.analyses.turns.spelt_length import spelt_length
from infotalk.corpus.arrays import firsts_of, opens_run, ranges, strings
from infotalk.corpus.words import count_words, word_forms
from infotalk.engine.run import Run
from infotalk.engine.units import independent_units
from infotalk.stats.claims import Claim
from infotalk.stats.controls import length_classes
from infotalk.stats.lines import centred
from infotalk.stats.units import Tested, Units, weakest
from infotalk.store.tables import KEYS

_BITS_OF = {"h_alone": "bits_alone", "h_context": "bits_context"}  # the words' column behind each of the utterances'
_BITS = list(_BITS_OF.values())
_TYPES = ("repair", "backchannel", "interruption", "question")  # An utterance is the first of these that it can be.
_PLACE = ["speaker", "asks", "opens", "resumes"]  # what the utterances before a signal share with their controls
_SHORTEST_OPENING = 3  # words; a line that is cut any sooner may well pass for a backchannel, and be left out
_NO_TIMES = "it takes start and end times of the speech, which `sync` can find in a recording"


def partial_slope(
    rows: pd.DataFrame, x: str, y: str, *, alike: Sequence[str], held: Sequence[str], units: Units
) -> tuple[Tested, float]:
    """Test the change in `y` for a unit of `x`. Also return the slope at which one SD of `x` would move `y` by one SD.

    Rows are compared only with those of their dialogue that share the columns `alike`, and the columns `held` are
    regressed out of both values. If `x` is True or False, the slope is a difference, and the size is `y`'s SD.
    """
    rows = rows[np.isfinite(rows[[x, y, *held]].to_numpy(float, na_value=np.nan)).all(axis=1)]
    together = rows.groupby(["dialogue", *alike], sort=False, dropna=False)
    varies = (together[x].transform("max") != together[x].transform("min")).to_numpy(bool)
    if not varies.any():
        return Tested(), np.nan
    rows = rows[varies]
    groups = pd.factorize(together.ngroup()[varies])[0]
    values, others = (
        np.column_stack([centred(rows[name].to_numpy(float), groups) for name in names]) for names in ([x, y], held)
    )
    residual_x, residual_y = (values - others @ np.linalg.lstsq(others, values)[0]).T
    sums = pd.DataFrame({"xy": residual_x * residual_y, "xx": residual_x**2}).groupby(rows["dialogue"].array).sum()
    spread = 1 if rows[x].dtype.kind == "b" else residual_x.std()
    scale = residual_y.std() / spread if spread else np.nan
    return units.mean(units.shares(sums["xy"], sums["xx"])), scale


def _log(values: pd.Series | np.ndarray) -> np.ndarray:
    """NaN where there is no logarithm, as for a word of no length."""
    return np.log(np.where(values > 0, values, np.nan))


def _described(speech: Speech, value: str) -> pd.DataFrame:
    """What the tests need to know of each utterance."""
    rows, timing = speech.rows, speech.timing
    n_words = rows["n_words"].to_numpy()
    n_letters = rows["text"].str.count(r"[\pL\pN]").fillna(0).to_numpy()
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


def _openings(run: Run, speech: Speech, value: str) -> pd.DataFrame | None:
    """Each utterance as far as each of its words: its `row`, and the `value` that it would have if it were cut there.

    A word's bits do not depend on what follows it, so nothing has to be scored again.
    """
    keys, bits = KEYS["utterances"], _BITS_OF[value]
    if bits not in run.tables.columns("words"):
        return None
    n_words = speech.rows["n_words"].to_numpy(int)
    rows, index = np.repeat(np.arange(len(n_words)), n_words), ranges(np.ones_like(n_words), n_words)
    words = pd.concat(piece[[*keys, "word_index", bits]] for piece in run.tables.pieces("words"))
    wanted = speech.rows[keys].take(rows).assign(word_index=index)
    so_far = wanted.merge(words, "left")[bits].astype(float).groupby(rows).cumsum().to_numpy() / index
    # The value may be by tokens or characters, of which each word is taken to have its utterance's mean.
    whole = so_far[(firsts_of(n_words) + n_words - 1)[rows]]
    values = ratio(so_far, whole) * speech.rows[value].to_numpy(float, na_value=np.nan)[rows]
    openings = pd.DataFrame({"row": rows, "n_words": index, "value": values, "is_whole": index == n_words[rows]})
    return openings[index >= _SHORTEST_OPENING]


def _as_if_cut(rows: pd.DataFrame, openings: pd.DataFrame) -> pd.DataFrame:
    """The rows to compare if a signal cut every line whose speaker `goes_on` after it.

    Such a line is set beside the same number of words at the opening of others, as if those were cut by chance. A line
    after which somebody else takes over was whole, and stays beside whole lines.
    """
    is_before = rows["is_before"].fillna(False).astype(bool)
    whole = rows.loc[~(is_before & rows["goes_on"]), ["dialogue", *_PLACE, "is_before", "log_position"]]
    cut = openings.join(rows[[*whole, "goes_on"]], on="row", how="inner")
    cut = cut.assign(
        is_before=cut["is_before"].where(cut["is_whole"], False),
        length=cut["n_words"],
        log_words=np.log(cut["n_words"]),
    )
    cut = cut[cut["goes_on"] | ~cut["is_before"].fillna(False).astype(bool)]
    whole = whole.join(rows[["value", "length", "log_words"]])
    return pd.concat([whole.assign(is_opening=False), cut.assign(is_opening=True)], join="inner", ignore_index=True)


def _before(
    signal: str, rows: pd.DataFrame, *, openings: pd.DataFrame | None, value: str, speech: Speech, units: Units
) -> Claim:
    """Compare the utterances that a partner's signal follows with their speaker's others of that length.

    No backchannel follows a question, so questions are compared with questions. Backchannels are left out, and they
    are cheap and mostly come straight after a partner, so the utterances in that place are compared apart too.

    Many transcripts break a line wherever the signal falls. What resumes after it starts in mid-sentence and is
    costly, so it is compared only with other talk that resumes. What comes before it is no whole utterance, so the
    difference must also hold if every line that could have been cut was (see `_as_if_cut`).
    """
    marks = speech.rows[f"is_{signal}"]
    if marks.isna().all():
        return Claim(BEFORE_EVENT, value, scale=np.nan, label=signal, why="those could not be marked in this corpus")
    opens, opens_dialogue = opens_run(speech.speaker), opens_run(speech.dialogue)
    is_before = marks.where(opens, False).mask(opens_dialogue).shift(-1)
    is_signal = speech.rows[["is_backchannel", "is_repair"]].any(axis=1)
    resumes = is_signal.shift(fill_value=False).to_numpy(bool) & opens & ~opens_dialogue
    next_speaker = rows["speaker"].mask(is_signal.to_numpy(bool)).bfill().shift(-1)
    rows = rows.assign(is_before=is_before.array, opens=opens, resumes=resumes, goes_on=next_speaker == rows["speaker"])
    rows = rows[~rows["is_backchannel"]]
    compare = partial(partial_slope, x="is_before", y="value", held=["log_words", "log_position"], units=units)
    test, scale = compare(rows, alike=[*_PLACE, "length"])
    if openings is not None:
        if_cut, _ = compare(_as_if_cut(rows, openings), alike=[*_PLACE, "length", "is_opening"])
        test = weakest(test, if_cut)
    return Claim(BEFORE_EVENT, value, test, scale=scale, label=signal, needs="several such signals from a partner")


def _word_duration(words: pd.DataFrame, bits: str, units: Units) -> Claim:
    """Compare a speaker's uses of the same word. Those at an utterance's edge are slow, and are compared apart."""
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
    alike = ["speaker", "form", "is_first", "is_last"]
    held = ["log_words", "log_index", "log_position"]
    test, scale = partial_slope(rows, bits, "log_seconds", alike=alike, held=held, units=units)
    return Claim(DURATION, bits, test, scale=scale, label="word", control="the same word")


def _utterance_duration(rows: pd.DataFrame, *, value: str, speech: Speech, units: Units) -> Claim:
    """Rare words have more syllables for their letters, so all that spelling shows of length is held."""
    if rows["log_seconds"].isna().all():
        return Claim(DURATION, value, scale=np.nan, label="utterance", why=_NO_TIMES)
    alike = ["speaker", "length", "letters"]
    spelt = spelt_length(speech.rows["text"]) if "text" in speech.rows else rows[[]]
    held = ["log_words", "log_letters", "log_position", *spelt]
    test, scale = partial_slope(rows.join(spelt), "value", "log_seconds", alike=alike, held=held, units=units)
    return Claim(DURATION, value, test, scale=scale, label="utterance")


def _reply_delay(rows: pd.DataFrame, *, value: str, speech: Speech, units: Units) -> Claim:
    """Regress the offset of each reply that is no backchannel on the information of what had the floor."""
    timing = speech.timing
    is_backchannel = rows["is_backchannel"].to_numpy()
    replies = np.flatnonzero((timing.holder >= 0) & ~is_backchannel & ~is_backchannel[timing.holder])
    if not len(replies):
        return Claim(REPLY_DELAY, value, scale=np.nan, why=_NO_TIMES)
    offsets = timing.offset[replies]
    prompts = rows.iloc[timing.holder[replies]].assign(
        offset=offsets.clip(*np.quantile(offsets, [WINSORISED, 1 - WINSORISED])),
        replier=speech.speaker[replies],
        log_reply_words=rows["log_words"].to_numpy()[replies],
    )
    alike = ["speaker", "replier", "length", "asks"]
    held = ["log_words", "log_seconds", "log_reply_words", "log_position"]
    test, scale = partial_slope(prompts, "value", "offset", alike=alike, held=held, units=units)
    return Claim(REPLY_DELAY, value, test, scale=scale)


def _claims(run: Run, speech: Speech, *, words: pd.DataFrame | None, value: str) -> Iterator[Claim]:
    """`value` is the utterances' column of information, and `words` are those with times, if any have them."""
    units = independent_units(run)
    rows = _described(speech, value)
    openings = _openings(run, speech, value)
    for signal in ("backchannel", "repair"):
        yield _before(signal, rows, openings=openings, value=value, speech=speech, units=units)
    if words is None:
        yield _utterance_duration(rows, value=value, speech=speech, units=units)
    else:
        yield _word_duration(words, _BITS_OF[value], units)
    yield _reply_delay(rows, value=value, speech=speech, units=units)


def _value_column(run: Run) -> str | None:
    """The column of information, if the result has scores or the call names a model. Nothing is scored unasked."""
    if "information" not in run.steps and not (run.named(ModelOptions) and "text" in run.utterances):
        return None
    run.need("information")
    return next((name for name in ("h_context", "h_alone") if run.utterances[name].notna().any()), None)


def _timed_words(run: Run) -> pd.DataFrame | None:
    """The words that have both bits and times, with their speakers."""
    if not {"start", "end", *_BITS} <= set(run.tables.columns("words")):
        return None
    keys = KEYS["utterances"]
    wanted = [*keys, "word_index", "word", "start", "end", *_BITS]
    words = pd.concat(piece[wanted].dropna(subset=["start", "end"]) for piece in run.tables.pieces("words"))
    return words.merge(run.utterances[[*keys, "speaker", "n_words"]], on=keys)


def _events_table(speech: Speech, words: pd.DataFrame | None, bits_columns: list[str]) -> pd.DataFrame:
    """A row for each timed utterance and scored word, with the columns of BIDS first. It quotes no text."""
    rows = speech.rows
    marks = [rows[f"is_{kind}"].to_numpy(bool, na_value=False) for kind in _TYPES]
    events = rows.reindex(columns=["start", "end", "dialogue", "speaker", "position"]).assign(
        trial_type=np.select(marks, _TYPES, "talk"),
        n_words=rows["n_words"].astype("Int64").where(rows["n_words"] > 0),
        floor_transfer_offset=speech.timing.offset,
        **rows[["uptake", *bits_columns]],
    )
    if words is not None:
        of_words = words.drop(columns=["word", "n_words"]).astype({"word_index": "Int64"})
        events = pd.concat([events, of_words.assign(trial_type="word")], ignore_index=True)
    events = events.dropna(subset="start")
    start, end = events.pop("start"), events.pop("end").astype(float)
    first = pd.DataFrame({"onset": start, "duration": end - start, "trial_type": events.pop("trial_type")})
    order = np.lexsort([start, pd.factorize(events["dialogue"])[0]])
    return first.join(events).iloc[order].reset_index(drop=True)


def add_events(run: Run) -> EventsRecord:
    """Add the table of timed events and, if the talk is scored, test how information goes with them."""
    run.need("turns")
    value = _value_column(run)
    table = run.utterances
    speech = Speech.of(table, count_words(table["text"]) if "text" in table else np.zeros(len(table), int))
    words = _timed_words(run) if value else None
    if "start" in table and table["start"].notna().any():
        run.put("events", _events_table(speech, words, _BITS if value else []))
    if value:
        run.claim(_claims(run, speech, words=words, value=value))
    return {"value": value}
