"""Backchannels, questions and requests for repair, from an utterance's words and from what it follows."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.resources import files

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from infotalk.analyses.alignment.items import Items
from infotalk.corpus.arrays import opens_run, run_first
from infotalk.corpus.keywords import Groups, parse_keywords

KINDS = ("backchannel", "question", "repair", "interruption")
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
_PUNCTUATED = 0.05  # of the utterances: fewer full stops and question marks than that are strays
_LONGEST_WH, _LONGEST_CHECK = 4, 10  # words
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
class Said:
    """The utterances that have words, in order: their words, their punctuation, and whose they are."""

    words: Items
    plain: pa.Array  # loosely spelled, with a space after each word
    has_question_mark: np.ndarray
    is_punctuated: np.ndarray  # whether its dialogue's transcript would show a question mark
    dialogue: np.ndarray
    speaker: np.ndarray

    @classmethod
    def of(cls, texts: pd.Series, words: Items, forms: pd.Series, dialogue: np.ndarray, speaker: np.ndarray) -> "Said":
        spelled = pa.array([f"{_loosely(form)} " for form in forms.tolist()], pa.large_string())
        lists = pa.LargeListArray.from_arrays(np.append(0, words.counts.cumsum()), spelled.take(words.codes))
        plain = pc.binary_join(lists, pa.scalar("", pa.large_string()))
        texts = texts.str.replace(_LINK, "", regex=True)
        asks = texts.str.contains("[?？¿؟]").to_numpy(bool)
        ends_a_sentence = asks | texts.str.contains(r"[.!。！](?:\s|$)").to_numpy(bool)
        has_any = np.bincount(dialogue, ends_a_sentence)[dialogue] > 0
        is_habit = ends_a_sentence.sum() >= _PUNCTUATED * has_any.sum()
        return cls(words, plain, asks, has_any & is_habit, dialogue, speaker)

    def matches(self, pattern: str) -> np.ndarray:
        return pc.match_substring_regex(self.plain, pattern).to_numpy(zero_copy_only=False)

    @property
    def follows_partner(self) -> np.ndarray:
        return opens_run(self.speaker) & ~opens_run(self.dialogue)


def _any_of(lists: Groups, *groups: str) -> str:
    """A pattern for one entry of some groups."""
    entries = [re.escape(_loosely(" ".join(entry)) + " ") for group in groups for entry in lists.get(group, ())]
    return f"(?:{'|'.join(entries) or _NOTHING})"


def _is_feedback(said: Said, lists: Groups) -> np.ndarray:
    """Whether an utterance is nothing but words of feedback. "Really?" is, but "Okay?" asks for some."""
    around = _any_of(lists, "backchannel", "surprise", "filler")
    plain, surprised = (said.matches(f"^{around}*{_any_of(lists, group)}{around}*$") for group in GROUPS[:2])
    return surprised | (plain & ~said.has_question_mark)


def _is_after_own_talk(said: Said, feedback: np.ndarray) -> np.ndarray:
    """Whether the speaker has said more than feedback since anybody else spoke."""
    last_talk = np.maximum.accumulate(np.where(feedback, -1, np.arange(len(feedback))))
    return last_talk >= run_first(opens_run(said.speaker))


def _opens_own_talk(said: Said, feedback: np.ndarray, backchannel: np.ndarray) -> np.ndarray:
    """Whether a speaker goes straight on with more than feedback, after a partner who only gave a backchannel."""
    opens = opens_run(said.speaker)
    goes_on = np.append(~opens[1:] & ~feedback[1:], False)
    return goes_on & said.follows_partner[run_first(opens)] & backchannel[run_first(opens) - 1]


def _invites_answer(said: Said, lists: Groups, feedback: np.ndarray) -> np.ndarray:
    """Whether an utterance has a question mark, or opens as questions do.

    Without punctuation nothing shows where a sentence opens. There such words count anywhere, and so does an "okay"
    after one's own talk.
    """
    opening = _any_of(lists, "question_opening")
    asks = said.has_question_mark | said.matches(f"^{_any_of(lists, 'backchannel', 'filler')}*{opening}.")
    may_ask = said.matches(f" {opening}") | (feedback & _is_after_own_talk(said, feedback))
    return (asks & ~feedback) | (may_ask & ~said.is_punctuated)


def _is_repair(said: Said, lists: Groups) -> np.ndarray:
    """Whether an utterance asks the partner to repeat or clear up what they have just said."""

    def is_only(group: str) -> np.ndarray:
        lead_in = _any_of(lists, "filler", "backchannel", "repair_if_asked")
        return said.matches(f"^{lead_in}*{_any_of(lists, group)}+$")

    n_words = said.words.counts
    ends_in_question_word = said.matches(f" {_any_of(lists, 'question_word')}$") & (n_words <= _LONGEST_WH)
    checks = said.matches(f"(?:^| ){_any_of(lists, 'checking')}") & (n_words <= _LONGEST_CHECK)
    is_asked = (is_only("repair_if_asked") | ends_in_question_word | checks) & said.has_question_mark
    # Without punctuation a bare "what" is taken to be asked, but not a "huh", which has other uses.
    is_bare = said.matches(f"^{_any_of(lists, 'repair_if_asked')}$") & ~said.is_punctuated
    is_bare &= ~said.matches(f"^{_any_of(lists, 'backchannel', 'filler')}$")
    is_idiom = said.matches(f"(?:^| ){_any_of(lists, 'no_repair')}$")
    return (is_only("repair") | is_asked | is_bare) & ~is_idiom & said.follows_partner


def find_marks(said: Said, lists: Groups) -> pd.DataFrame:
    """The marks of each utterance. One is empty where the lists or the punctuation cannot tell it.

    A backchannel is feedback to a partner that answers no question, and does not follow the speaker's own talk.
    """
    feedback = _is_feedback(said, lists)
    repair = _is_repair(said, lists) & ~feedback
    asks = _invites_answer(said, lists, feedback) | repair
    run = run_first(opens_run(said.speaker))
    backchannel = feedback & said.follows_partner[run] & ~asks[run - 1] & ~_is_after_own_talk(said, feedback)
    # Without punctuation, such a "right" cannot be told from the first word of what follows.
    backchannel &= said.is_punctuated | ~_opens_own_talk(said, feedback, backchannel)
    has_repair_words = "repair" in lists or "repair_if_asked" in lists
    return pd.DataFrame(
        {
            "is_backchannel": pd.Series(backchannel, dtype="boolean").where(np.full(len(run), "backchannel" in lists)),
            "is_question": pd.Series(asks, dtype="boolean").where(said.is_punctuated),
            "is_repair": pd.Series(repair, dtype="boolean").where(np.full(len(run), has_repair_words)),
            "invites_answer": pd.array(asks, "boolean"),
        }
    )
