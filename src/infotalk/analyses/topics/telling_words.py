"""The few words that tell a topic from the rest of the talk."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from infotalk.analyses.topics.stream import Stream

_WORDS_A_TOPIC = 4
_LEAST_RATIO = 3  # of a word's rate in the topic to its rate elsewhere
_RARE = 3e-4  # a rate below this makes a word no more telling, or slips of the tongue would win
_OWN_DIALOGUE = 0.5  # the share of "elsewhere" that the topic's own dialogue gets


def telling_words(talk: Stream, topic_of: np.ndarray) -> pd.Series:
    """Each topic's most telling words, parted by commas. `topic_of` gives the number of each utterance's topic.

    A word tells by the root of its count in the topic, times the log of how much more often it comes there than in the
    rest of its dialogue and of the corpus. Words that all talk needs are no more frequent here, so no list is needed.
    Numbers and codes are left out.
    """
    topics = topic_of[talk.owners]
    uses = pd.DataFrame({"dialogue": talk.dialogue[talk.owners], "topic": topics, "form": talk.words})
    rows = uses.groupby(["dialogue", "topic", "form"], sort=False).size().reset_index(name="count")
    count, size = rows["count"], np.bincount(topics)[rows["topic"]]
    in_dialogue = rows.groupby(["dialogue", "form"])["count"].transform("sum") - count
    dialogue_size = np.bincount(uses["dialogue"])[rows["dialogue"]] - size
    in_corpus = (np.bincount(talk.words)[rows["form"]] - count + 1) / (len(talk.words) - size + len(talk.forms))
    elsewhere = _OWN_DIALOGUE * in_dialogue / np.maximum(dialogue_size, 1) + (1 - _OWN_DIALOGUE) * in_corpus
    ratio = count / size / (elsewhere + _RARE)
    is_word = ~pc.match_substring_regex(talk.forms, r"\d").to_numpy(zero_copy_only=False)
    rows = rows.assign(score=np.sqrt(count) * np.log(ratio))[(ratio > _LEAST_RATIO) & is_word[rows["form"]]]
    best = rows.sort_values("score", ascending=False, kind="stable").groupby("topic").head(_WORDS_A_TOPIC)
    words = pd.Series(talk.forms.take(best["form"].to_numpy()), dtype="str")
    return words.groupby(best["topic"].to_numpy()).agg(", ".join).astype("str")
