"""The `events` step: the talk as timed events, and how information goes with them."""

import numpy as np
import pandas as pd

from infotalk.analyses.information.spec import ModelOptions
from infotalk.analyses.turns.event_claims import event_claims
from infotalk.analyses.turns.spec import Events
from infotalk.analyses.turns.speech import Speech
from infotalk.corpus.words import count_words
from infotalk.engine.run import Run
from infotalk.store.tables import KEYS

_BITS = ["bits_alone", "bits_context"]
_TYPES = ("repair", "backchannel", "interruption", "question")  # an utterance is the first of these that it can be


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


def _events_table(speech: Speech, words: pd.DataFrame | None, *, is_scored: bool) -> pd.DataFrame:
    """A row for each timed utterance and scored word, with the columns of BIDS first. It quotes no text."""
    rows = speech.rows
    marks = [rows[f"is_{kind}"].to_numpy(bool, na_value=False) for kind in _TYPES]
    events = rows.reindex(columns=["start", "end", "dialogue", "speaker", "position"]).assign(
        trial_type=np.select(marks, _TYPES, "talk"),
        n_words=rows["n_words"].astype("Int64").where(rows["n_words"] > 0),
        floor_transfer_offset=speech.timing.offset,
        **rows[["uptake", *_BITS * is_scored]],
    )
    if words is not None:
        of_words = words.drop(columns=["word", "n_words"]).astype({"word_index": "Int64"})
        events = pd.concat([events, of_words.assign(trial_type="word")], ignore_index=True)
    events = events.dropna(subset="start")
    start, end = events.pop("start"), events.pop("end").astype(float)
    first = pd.DataFrame({"onset": start, "duration": end - start, "trial_type": events.pop("trial_type")})
    order = np.lexsort([start, pd.factorize(events["dialogue"])[0]])
    return first.join(events).iloc[order].reset_index(drop=True)


def add_events(run: Run) -> Events:
    run.need("turns")
    value, table = _value_column(run), run.utterances
    speech = Speech.of(table, count_words(table["text"]) if "text" in table else np.zeros(len(table), int))
    words = _timed_words(run) if value else None
    if "start" in table and table["start"].notna().any():
        run.put("events", _events_table(speech, words, is_scored=bool(value)))
    if value:
        run.claim(event_claims(run, speech, words, value))
    return {"value": value}
