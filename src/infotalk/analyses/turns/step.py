"""The `turns` step: what each utterance does, how it is timed, and how far it takes up the turn before."""

import numpy as np
import pandas as pd

from infotalk.analyses.alignment.items import Items, word_items
from infotalk.analyses.tags.step import corpus_language
from infotalk.analyses.turns.claims import turn_claims
from infotalk.analyses.turns.given import own_marks, own_words
from infotalk.analyses.turns.marks import KINDS, Said, built_in_words, find_marks
from infotalk.analyses.turns.spec import Turns
from infotalk.analyses.turns.speech import Speech
from infotalk.analyses.turns.timing import cuts_in
from infotalk.analyses.turns.uptake import uptake
from infotalk.corpus.arrays import opens_run
from infotalk.engine.run import Run
from infotalk.engine.units import independent_units
from infotalk.errors import NeedsTextError, NotApplicableError, Note
from infotalk.models.tagging.language_id import language_code
from infotalk.store.tables import KEYS, SPEAKER

FAMILY = "turns"
_MARKS = [f"is_{kind}" for kind in KINDS]
_RATES = {f"is_{kind}": f"{kind}_rate" for kind in KINDS}
_NEVER_BY_CHANCE = 100  # changes of speaker: if none of so many is in overlap, the transcripts cannot show it
_NO_WORDS = "there is no transcript"
_NO_LIST = "there is no list of words for the language; give --turn-words, --acts or --language"
_WHY_EMPTY = {
    "is_backchannel": _NO_LIST,
    "is_question": "the transcripts have no punctuation",
    "is_repair": _NO_LIST,
    "is_interruption": "the speech has no start and end times",
}


def _languages(run: Run) -> list[str]:
    about = run.details["corpus"]
    declared = [] if about["language"] else about["languages"]
    return [language_code(name) for name in declared] or [corpus_language(run)]


def _by_words(run: Run, speech: Speech, words: Items, forms: pd.Series, about: Turns) -> pd.DataFrame:
    """The marks that the words give, for the utterances that have any."""
    own, has_words = own_words(run), speech.rows["n_words"].to_numpy() > 0
    about["own_words"] = bool(own)
    if not has_words.any():
        return pd.DataFrame()
    about["word_lists"] = [code for code in _languages(run) if built_in_words([code])]
    texts = speech.rows["text"][has_words]
    said = Said.of(texts, words, forms, speech.dialogue[has_words], speech.speaker[has_words])
    return find_marks(said, built_in_words(about["word_lists"]) | own).set_axis(texts.index)


def _by_the_clock(speech: Speech, is_backchannel: np.ndarray, about: Turns) -> pd.DataFrame:
    """Interruptions, and the gap or the overlap with which each utterance takes the floor."""
    timing = speech.timing
    offset, is_timed = pd.Series(timing.offset).round(6), pd.Series(~np.isnan(timing.start + timing.end))
    n_changes = (is_timed & opens_run(speech.speaker) & ~opens_run(speech.dialogue)).sum()
    if n_changes >= _NEVER_BY_CHANCE and not (offset < 0).any():
        about["left_out"]["is_interruption"] = "the times never show two speakers at once"
        is_timed[:] = False
        if not (offset > 0).any():  # each end is just the next start
            offset[:] = np.nan
    elif not is_timed.any() and "is_cue" in speech.rows:
        about["left_out"]["is_interruption"] = "the times of captions are not those of the speech"
    columns = {
        "is_interruption": pd.Series(cuts_in(timing) & ~is_backchannel, dtype="boolean").where(is_timed),
        "gap_seconds": offset.where(offset >= 0),
        "overlap_seconds": -offset.where(offset < 0),
        "in_overlap": (offset < 0).where(offset.notna() & is_timed).astype(float),
    }
    return pd.DataFrame(columns).set_axis(speech.rows.index)


def _replies(run: Run, speech: Speech, words: Items, forms: pd.Series, is_backchannel: np.ndarray) -> pd.DataFrame:
    """A row for each turn that follows a partner's, under the index of its first utterance.

    A turn is a run of one speaker's utterances. Backchannels are no turns, and do not end one.
    """
    has_words = speech.rows["n_words"].to_numpy() > 0
    counts = has_words & ~is_backchannel
    dialogue, speaker = speech.dialogue[counts], speech.speaker[counts]
    opens = opens_run(speaker)
    firsts, replies = speech.rows.loc[counts, SPEAKER][opens], np.flatnonzero(~opens_run(dialogue[opens]))
    table = firsts.assign(source=firsts["speaker"].shift()).iloc[replies]
    if not len(replies):
        return table.assign(uptake=np.nan, beyond_chance=np.nan)
    kept = Items(words.codes[counts[has_words].repeat(words.counts)], words.counts[counts[has_words]])
    turns = kept.grouped(np.cumsum(opens) - 1)
    is_copy = ~firsts["dialogue"].isin(independent_units(run).dialogues).to_numpy()
    return table.join(uptake(turns, forms, dialogue[opens], speaker[opens], is_copy).set_axis(table.index))


def _summary(values: pd.DataFrame, keys: list[pd.Series]) -> pd.DataFrame:
    """For each group of utterances: its rates, its replies' mean uptake, and its median gap and overlap."""
    groups = values.astype(float).groupby(keys, sort=False)
    means = groups[[*_MARKS, "uptake", "in_overlap"]].mean().rename(columns=_RATES | {"in_overlap": "overlap_rate"})
    return means.join(groups[["gap_seconds", "overlap_seconds"]].median())


def _by_role(values: pd.DataFrame, roles: pd.Series) -> pd.DataFrame:
    counts = pd.DataFrame(
        {
            "n_utterances": 1,
            "n_replies": values["uptake"].notna(),
            "n_transfers": values[["gap_seconds", "overlap_seconds"]].notna().any(axis=1),
        }
    )
    return counts.groupby(roles).sum().join(_summary(values, [roles])).reset_index()


def _uptake_table(replies: pd.DataFrame) -> pd.DataFrame:
    pairs = replies.groupby([*SPEAKER, "source"], sort=False)
    return pairs.size().to_frame("n_replies").join(pairs[["uptake", "beyond_chance"]].mean()).reset_index()


def _note_what_is_empty(run: Run, speech: Speech, marks: pd.DataFrame, about: Turns) -> None:
    has_words = speech.rows["n_words"].any()
    for name in _MARKS:
        is_known = marks[name].notna()[speech.has_partner]
        why = _WHY_EMPTY[name] if has_words or name == "is_interruption" else _NO_WORDS
        if not is_known.any():
            run.note([Note(name, "", about["left_out"].setdefault(name, why))])
        elif missing := (~is_known).sum():
            why = "they have no label" if name in about["labelled"] else f"for those, {why}"
            run.note([Note(name, f"{missing:,} of the utterances", why)])
    about["left_out"] = {name: why for name, why in about["left_out"].items() if marks[name].isna().all()}


def add_turns(run: Run) -> Turns:
    """Mark the utterances, and sum the marks up by speaker, dialogue and role."""
    table = run.utterances
    words, forms = word_items(table.get("text", pd.Series("", table.index, dtype="str")))
    speech = Speech.of(table.filter([*SPEAKER, "text", "start", "end", "is_cue"]), words.counts)
    has_words = words.counts > 0
    words, given = Items(words.codes, words.counts[has_words]), own_marks(run)
    if not speech.has_partner.any():
        raise NotApplicableError("turn-taking needs two speakers in a dialogue. Name them: --columns speaker=COLUMN")
    if not (len(forms) or given or np.isfinite(speech.timing.offset).any()):
        raise NeedsTextError("turn-taking needs text, or start and end times. Name them: --columns text=COLUMN")
    about = Turns(word_lists=[], own_words=False, labelled=list(given), left_out={})

    marks = _by_words(run, speech, words, forms, about).reindex(speech.rows.index, columns=[*_MARKS, "invites_answer"])
    marks = marks.astype("boolean").assign(**given)
    is_backchannel = marks["is_backchannel"].to_numpy(bool, na_value=False)
    marks = marks.assign(**_by_the_clock(speech, is_backchannel, about))
    # With nobody to hear, only a question is what it seems.
    marks.loc[~speech.has_partner, marks.columns.difference(["is_question", "invites_answer"])] = np.nan
    marks = marks.assign(**given)
    _note_what_is_empty(run, speech, marks, about)

    replies = _replies(run, speech, words, forms, is_backchannel)
    values = marks.reindex(table.index).assign(**given, uptake=replies["uptake"])
    # A backchannel takes up nothing. It is no reply, so the means leave it out.
    uptakes = values["uptake"].mask(values["is_backchannel"].fillna(False) & has_words, 0.0)
    run.add_columns("utterances", values[[*_MARKS, "invites_answer", "gap_seconds", "overlap_seconds"]])
    run.add_measures("utterances", uptakes.to_frame())
    summaries = {name: _summary(values, [table[key] for key in KEYS[name]]) for name in ("speakers", "dialogues")}
    for name, summary in summaries.items():
        measures = [*_RATES.values(), "uptake"]
        run.add_measures(name, summary[measures].reset_index())
        # `alignment` has the measures of timing that `compare` and `predict` take unasked.
        run.add_columns(name, summary.drop(columns=measures).reset_index())
    run.put("uptake", _uptake_table(replies))
    if "role" in run.tables["speakers"]:
        run.put("turn_taking", _by_role(values, table["role"]))
    run.claim(turn_claims(run, replies, summaries["speakers"].reset_index()) if run.told else ())
    return about
