"""Backchannels, questions and requests for repair, from an utterance's words and from what it follows."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from infotalk.analyses.alignment.items import Items
from infotalk.analyses.turns.timing import Timing, speech_timing
from infotalk.corpus.arrays import opens_run, run_first
from infotalk.corpus.keywords import Groups, parse_keywords
from infotalk.store.tables import SPEAKER

KINDS = ("backchannel", "question", "repair", "interruption")
MARKS = [f"is_{kind}" for kind in KINDS]
GROUPS = (
    "backchannel",
    "surprise",
    "filler",
    "repair",
    "repair_if_asked",
    "checking",
    "question_word",
    "no_repair",
    "question_opening",
)
_LISTS = files(__package__) / "turn_words"
_PUNCTUATED = 0.05  # If a smaller share of the utterances has a full stop or question mark, those are strays.
# A longer utterance that ends in a question word, or has a checking phrase, asks something new and is no repair.
_MOST_WORDS_IN_ECHO = 4
_MOST_WORDS_IN_CHECK = 10
_LINK = r"(?:://|www\.)\S*\w"
_NOTHING = r"[^\s\S]"


def built_in_words(languages: Iterable[str]) -> Groups:
    """The word lists of these languages, as one. A language that has none adds nothing."""
    names = {f"{language}.txt" for language in languages}
    texts = [file.read_text("utf-8") for file in sorted(_LISTS.iterdir(), key=str) if file.name in names]
    return parse_keywords("\n".join(texts)) if texts else {}


def _loosely(text: str) -> str:
    """Transcribers spell feedback in many ways. Here `mm-hmm` and `mmm hm` are one."""
    return re.sub(r"(.)\1+", r"\1", text.replace("-", " "))


@dataclass(frozen=True)
class Speech:
    """The utterances in which something is said. `rows` keep their index in `utterances`."""

    rows: pd.DataFrame
    dialogue: np.ndarray  # a code for each row
    speaker: np.ndarray  # likewise, and never the same in two dialogues

    @classmethod
    def of(cls, utterances: pd.DataFrame, n_words: np.ndarray) -> "Speech":
        """An utterance without words is a laugh or a noise, unless its whole dialogue has no transcript."""
        dialogue = pd.factorize(utterances["dialogue"])[0]
        is_speech = (n_words > 0) | (np.bincount(dialogue, n_words)[dialogue] == 0)
        rows = utterances[is_speech].assign(n_words=n_words[is_speech])
        return cls(rows, dialogue[is_speech], rows.groupby(SPEAKER, sort=False, dropna=False).ngroup().to_numpy())

    @cached_property
    def has_words(self) -> np.ndarray:
        return self.rows["n_words"].to_numpy() > 0

    @cached_property
    def has_partner(self) -> np.ndarray:
        return pd.Series(self.speaker).groupby(self.dialogue).transform("nunique").to_numpy() > 1

    @cached_property
    def timing(self) -> Timing:
        return speech_timing(self.rows, self.dialogue, self.speaker)


@dataclass(frozen=True)
class SpokenText:
    """The utterances that have words, in order: their words, their punctuation, and whose they are."""

    n_words: np.ndarray
    plain: pa.Array  # loosely spelled, with a space after each word
    has_question_mark: np.ndarray
    is_punctuated: np.ndarray  # whether its dialogue's transcript would show a question mark
    dialogue: np.ndarray
    speaker: np.ndarray

    @classmethod
    def of(cls, speech: Speech, words: Items, forms: pd.Series) -> "SpokenText":
        dialogue, speaker = speech.dialogue[speech.has_words], speech.speaker[speech.has_words]
        spelled = pa.array([f"{_loosely(form)} " for form in forms.tolist()], pa.large_string())
        lists = pa.LargeListArray.from_arrays(np.append(0, words.counts.cumsum()), spelled.take(words.codes))
        plain = pc.binary_join(lists, pa.scalar("", pa.large_string()))
        texts = speech.rows["text"][speech.has_words].str.replace(_LINK, "", regex=True)
        asks = texts.str.contains("[?？¿؟]").to_numpy(bool)
        ends_a_sentence = asks | texts.str.contains(r"[.!。！](?:\s|$)").to_numpy(bool)
        has_any = np.bincount(dialogue, ends_a_sentence)[dialogue] > 0
        is_habit = ends_a_sentence.sum() >= _PUNCTUATED * has_any.sum()
        is_punctuated = has_any & is_habit
        return cls(
            words.counts, plain, has_question_mark=asks, is_punctuated=is_punctuated, dialogue=dialogue, speaker=speaker
        )

    def matches(self, pattern: str) -> np.ndarray:
        return pc.match_substring_regex(self.plain, pattern).to_numpy(zero_copy_only=False)

    @property
    def follows_partner(self) -> np.ndarray:
        return opens_run(self.speaker) & ~opens_run(self.dialogue)


def _any_of(lists: Groups, *groups: str) -> str:
    """A pattern for one entry of some groups."""
    entries = [re.escape(_loosely(" ".join(entry)) + " ") for group in groups for entry in lists.get(group, ())]
    return f"(?:{'|'.join(entries) or _NOTHING})"


def _is_feedback(spoken: SpokenText, lists: Groups) -> np.ndarray:
    """Whether an utterance is nothing but words of feedback. "Really?" is, but "Okay?" asks for some."""
    around = _any_of(lists, "backchannel", "surprise", "filler")
    acknowledges = spoken.matches(f"^{around}*{_any_of(lists, 'backchannel')}{around}*$")
    is_surprised = spoken.matches(f"^{around}*{_any_of(lists, 'surprise')}{around}*$")
    return is_surprised | (acknowledges & ~spoken.has_question_mark)


def _is_after_own_talk(spoken: SpokenText, feedback: np.ndarray) -> np.ndarray:
    """Whether the speaker has said more than feedback since anybody else spoke."""
    last_talk = np.maximum.accumulate(np.where(feedback, -1, np.arange(len(feedback))))
    return last_talk >= run_first(opens_run(spoken.speaker))


def _opens_own_talk(spoken: SpokenText, feedback: np.ndarray, backchannel: np.ndarray) -> np.ndarray:
    """Whether a speaker goes straight on with more than feedback, after a partner who only gave a backchannel."""
    opens = opens_run(spoken.speaker)
    goes_on = np.append(~opens[1:] & ~feedback[1:], False)
    return goes_on & spoken.follows_partner[run_first(opens)] & backchannel[run_first(opens) - 1]


def _invites_answer(spoken: SpokenText, lists: Groups, feedback: np.ndarray) -> np.ndarray:
    """Whether an utterance has a question mark, or opens as questions do.

    Without punctuation nothing shows where a sentence opens. There such words count anywhere, and so does an "okay"
    after one's own talk.
    """
    opening = _any_of(lists, "question_opening")
    asks = spoken.has_question_mark | spoken.matches(f"^{_any_of(lists, 'backchannel', 'filler')}*{opening}.")
    may_ask = spoken.matches(f" {opening}") | (feedback & _is_after_own_talk(spoken, feedback))
    return (asks & ~feedback) | (may_ask & ~spoken.is_punctuated)


def _is_repair(spoken: SpokenText, lists: Groups) -> np.ndarray:
    """Whether an utterance asks the partner to repeat or clear up what they have just said."""

    def is_only(group: str) -> np.ndarray:
        lead_in = _any_of(lists, "filler", "backchannel", "repair_if_asked")
        return spoken.matches(f"^{lead_in}*{_any_of(lists, group)}+$")

    ends_in_question_word = spoken.matches(f" {_any_of(lists, 'question_word')}$") & (
        spoken.n_words <= _MOST_WORDS_IN_ECHO
    )
    checks = spoken.matches(f"(?:^| ){_any_of(lists, 'checking')}") & (spoken.n_words <= _MOST_WORDS_IN_CHECK)
    is_asked = (is_only("repair_if_asked") | ends_in_question_word | checks) & spoken.has_question_mark
    # Without punctuation a bare "what" is taken to be asked, but not a "huh", which has other uses.
    is_bare = spoken.matches(f"^{_any_of(lists, 'repair_if_asked')}$") & ~spoken.is_punctuated
    is_bare &= ~spoken.matches(f"^{_any_of(lists, 'backchannel', 'filler')}$")
    is_idiom = spoken.matches(f"(?:^| ){_any_of(lists, 'no_repair')}$")
    return (is_only("repair") | is_asked | is_bare) & ~is_idiom & spoken.follows_partner


def find_marks(spoken: SpokenText, lists: Groups) -> pd.DataFrame:
    """The marks of each utterance. One is empty where the lists or the punctuation cannot tell it.

    A backchannel is feedback to a partner that answers no question, and does not follow the speaker's own talk.
    """
    feedback = _is_feedback(spoken, lists)
    repair = _is_repair(spoken, lists) & ~feedback
    asks = _invites_answer(spoken, lists, feedback) | repair
    run_start = run_first(opens_run(spoken.speaker))
    backchannel = (
        feedback & spoken.follows_partner[run_start] & ~asks[run_start - 1] & ~_is_after_own_talk(spoken, feedback)
    )
    # Without punctuation, such a "right" cannot be told from the first word of what follows.
    backchannel &= spoken.is_punctuated | ~_opens_own_talk(spoken, feedback, backchannel)
    columns = {"is_backchannel": backchannel, "is_question": asks, "is_repair": repair, "invites_answer": asks}
    marks = pd.DataFrame(columns, dtype="boolean")
    # Where full stops were typed but never a question mark, word order alone would mark mostly statements.
    marks.loc[~(spoken.is_punctuated & spoken.has_question_mark.any()), "is_question"] = pd.NA
    if "backchannel" not in lists:
        marks["is_backchannel"] = pd.NA
    if "repair" not in lists and "repair_if_asked" not in lists:
        marks["is_repair"] = pd.NA
    return marks
