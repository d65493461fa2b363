"""The `turns` step: what each utterance does, how it is timed, and how far it takes up the turn before."""

import numpy as np
import pandas as pd

from infotalk.analyses.alignment.items import Items, word_items
from infotalk.analyses.alignment.scripts import scripted_turns
from infotalk.analyses.codes.rates import mark_rates
from infotalk.analyses.tags.step import corpus_language
from infotalk.analyses.turns.claims import turn_claims, turn_units
from infotalk.analyses.turns.given import own_marks, own_words
from infotalk.analyses.turns.marks import KINDS, MARKS, Speech, SpokenText, built_in_words, find_marks
from infotalk.analyses.turns.spec import TurnsRecord
from infotalk.analyses.turns.timing import NO_OVERLAP, cuts_in
from infotalk.analyses.turns.uptake import uptake
from infotalk.corpus.arrays import opens_run
from infotalk.engine.run import Run
from infotalk.engine.units import conventions_of, independent_units
from infotalk.errors import NeedsTextError, NotApplicableError, Note
from infotalk.models.tagging.language_id import language_code
from infotalk.stats.units import THESE_DIALOGUES
from infotalk.store.tables import KEYS, SPEAKER

_RATES = {f"is_{kind}": f"{kind}_rate" for kind in KINDS}
_COMPARED_BY_ROLE = ("overlap_rate", "interruption_rate", "question_rate", "backchannel_rate")
_NO_WORDS = "there is no transcript"
_NO_LIST = "there is no list of words for the language; give --turn-words, --acts or --language"
_WHY_EMPTY = {
    "is_backchannel": _NO_LIST,
    "is_question": "the transcripts have no question marks",
    "is_repair": _NO_LIST,
    "is_interruption": "the speech has no start and end times",
}


def _languages(run: Run) -> list[str]:
    """The languages that the transcripts declare, unless the call names one or they declare none."""
    corpus = run.details["corpus"]
    if corpus["languages"] and not corpus["language"]:
        return [language_code(name) for name in corpus["languages"]]
    return [corpus_language(run)]


def _by_words(run: Run, speech: Speech, *, words: Items, forms: pd.Series, record: TurnsRecord) -> pd.DataFrame:
    """The marks that the words give, for the utterances that have any."""
    own_lists = own_words(run)
    record["own_words"] = bool(own_lists)
    if not speech.has_words.any():
        return pd.DataFrame()
    record["word_lists"] = [code for code in _languages(run) if built_in_words([code])]
    marks = find_marks(SpokenText.of(speech, words, forms), built_in_words(record["word_lists"]) | own_lists)
    return marks.set_axis(speech.rows.index[speech.has_words])


def _by_the_clock(speech: Speech, is_backchannel: np.ndarray, record: TurnsRecord) -> pd.DataFrame:
    """Interruptions, and the gap or the overlap with which each utterance takes the floor."""
    timing = speech.timing
    offset = pd.Series(timing.offset).round(6)
    is_timed = pd.Series(~np.isnan(timing.start + timing.end))
    if timing.hides_overlap:
        record["left_out"]["is_interruption"] = NO_OVERLAP
        is_timed[:] = False
        if not (offset > 0).any():  # each end is just the next start
            offset[:] = np.nan
    elif not is_timed.any() and "is_cue" in speech.rows:
        record["left_out"]["is_interruption"] = "the times of captions are not those of the speech"
    columns = {
        "is_interruption": pd.Series(cuts_in(timing) & ~is_backchannel, dtype="boolean").where(is_timed),
        "gap_seconds": offset.where(offset >= 0),
        "overlap_seconds": -offset.where(offset < 0),
        "in_overlap": (offset < 0).where(offset.notna() & is_timed).astype(float),
    }
    return pd.DataFrame(columns).set_axis(speech.rows.index)


def _replies(run: Run, speech: Speech, *, words: Items, forms: pd.Series, is_backchannel: np.ndarray) -> pd.DataFrame:
    """A row for each turn that follows a partner's, under the index of its first utterance.

    A turn is a run of one speaker's utterances. Backchannels are no turns, and do not end one.
    """
    in_turn = speech.has_words & ~is_backchannel
    opens = opens_run(speech.speaker[in_turn])
    dialogue, speaker = speech.dialogue[in_turn][opens], speech.speaker[in_turn][opens]
    firsts = speech.rows.loc[in_turn, SPEAKER][opens]
    replies = firsts.assign(source=firsts["speaker"].shift())[~opens_run(dialogue)]
    if replies.empty:
        return replies.assign(uptake=np.nan, beyond_chance=np.nan)
    is_kept = in_turn[speech.has_words]
    utterances = Items(words.codes[is_kept.repeat(words.counts)], words.counts[is_kept])
    turn = np.cumsum(opens) - 1
    is_copy = ~firsts["dialogue"].isin(independent_units(run).dialogues).to_numpy()
    has_strangers = turn_units(run)[0].holds_for != THESE_DIALOGUES
    # The copy of a dialogue is no stranger to it.
    stranger_kind = 2 * conventions_of(run, firsts["dialogue"]) + is_copy if has_strangers else None
    uptakes = uptake(utterances.grouped(turn), forms, dialogue=dialogue, speaker=speaker, stranger_kind=stranger_kind)
    is_scripted = scripted_turns(utterances, turn=turn, dialogue=dialogue, is_copy=is_copy)
    return replies.join(uptakes.assign(answers_script=is_scripted[uptakes.index - 1]).set_axis(replies.index))


def _summary(values: pd.DataFrame, keys: list[pd.Series]) -> pd.DataFrame:
    """For each group of utterances: its rates, its replies' mean uptake, and its median gap and overlap."""
    values = values.astype(float)
    groups = values.groupby(keys, sort=False)
    rates = mark_rates(values[MARKS].rename(columns=_RATES), keys)
    means = groups[["uptake", "in_overlap"]].mean().rename(columns={"in_overlap": "overlap_rate"})
    return rates.join(means).join(groups[["gap_seconds", "overlap_seconds"]].median())


def _by_role(values: pd.DataFrame, roles: pd.Series) -> pd.DataFrame:
    is_transfer = values[["gap_seconds", "overlap_seconds"]].notna().any(axis=1)
    counts = pd.DataFrame({"n_utterances": 1, "n_replies": values["uptake"].notna(), "n_transfers": is_transfer})
    return counts.groupby(roles).sum().join(_summary(values, [roles])).reset_index()


def _uptake_table(replies: pd.DataFrame) -> pd.DataFrame:
    pairs = replies.groupby([*SPEAKER, "source"], sort=False)
    return pairs.size().to_frame("n_replies").join(pairs[["uptake", "beyond_chance"]].mean()).reset_index()


def _note_what_is_empty(run: Run, speech: Speech, *, marks: pd.DataFrame, record: TurnsRecord) -> None:
    for name in MARKS:
        is_known = marks[name].notna()[speech.has_partner]
        why = _WHY_EMPTY[name] if speech.has_words.any() or name == "is_interruption" else _NO_WORDS
        if not is_known.any():
            run.note([Note(name, "", record["left_out"].setdefault(name, why))])
        elif missing := (~is_known).sum():
            why = "they have no label" if name in record["labelled"] else f"for those, {why}"
            run.note([Note(name, f"{missing:,} of the utterances", why)])
    record["left_out"] = {name: why for name, why in record["left_out"].items() if marks[name].isna().all()}


def add_turns(run: Run) -> TurnsRecord:
    """Mark the utterances, and sum the marks up by speaker, dialogue and role."""
    table = run.utterances
    words, forms = word_items(table.get("text", pd.Series("", table.index, dtype="str")))
    speech = Speech.of(table.filter([*SPEAKER, "text", "start", "end", "is_cue", "in_sequence"]), words.counts)
    has_words = words.counts > 0
    words = Items(words.codes, words.counts[has_words])
    given = own_marks(run)
    if not speech.has_partner.any():
        raise NotApplicableError("turn-taking needs two speakers in a dialogue. Name them: --columns speaker=COLUMN")
    if not (len(forms) or given or np.isfinite(speech.timing.offset).any()):
        raise NeedsTextError("turn-taking needs text, or start and end times. Name them: --columns text=COLUMN")
    record = TurnsRecord(word_lists=[], own_words=False, labelled=list(given), left_out={}, skips_scripts=True)

    marks = _by_words(run, speech, words=words, forms=forms, record=record)
    marks = marks.reindex(speech.rows.index, columns=[*MARKS, "invites_answer"]).astype("boolean").assign(**given)
    is_backchannel = marks["is_backchannel"].to_numpy(bool, na_value=False)
    marks = marks.assign(**_by_the_clock(speech, is_backchannel, record))
    # A monologue can have questions, but every other mark needs a partner.
    marks.loc[~speech.has_partner, marks.columns.difference(["is_question", "invites_answer"])] = np.nan
    marks = marks.assign(**given)
    _note_what_is_empty(run, speech, marks=marks, record=record)

    replies = _replies(run, speech, words=words, forms=forms, is_backchannel=is_backchannel)
    values = marks.reindex(table.index).assign(**given, uptake=replies["uptake"])
    # A backchannel takes up nothing. It is no reply, so the means leave it out.
    uptakes = values["uptake"].mask(values["is_backchannel"].fillna(False) & has_words, 0.0)
    run.add_columns("utterances", values[[*MARKS, "invites_answer", "gap_seconds", "overlap_seconds"]])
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
    rates = values.rename(columns=_RATES | {"in_overlap": "overlap_rate"})
    run.claim(turn_claims(run, replies, rates[list(_COMPARED_BY_ROLE)]))
    return record
