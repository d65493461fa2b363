"""The battery's cases for what a transcript does to talk: where it cuts lines, and how it spells."""

import re

import numpy as np
import pandas as pd

import infotalk
from battery import talk

QUIET = {"quiet": True, "language": "en"}
OTHER_SPELLINGS = {"uh": "er", "um": "erm", "yeah": "yeh", "okay": "ok", "huh": "hm", "because": "cos"}


def cut_at_backchannels(table, rng, rate, broken=1):
    """Listeners say "uh-huh" at random words. A share of the lines are `broken` there; the others wait for the end."""
    rows = []
    for row in table.to_dict("records"):
        words, start = row["text"].split(), 0
        signal = row | {"speaker": "AB"[row["speaker"] == "A"], "text": "uh-huh"}
        cuts = np.flatnonzero(rng.random(len(words)) < rate) + 1
        for cut in cuts if rng.random() < broken else [len(words)][: len(cuts)]:
            rows += [row | {"text": " ".join(words[start:cut])}, signal]
            start = cut
        if start < len(words):
            rows.append(row | {"text": " ".join(words[start:])})
    return pd.DataFrame(rows)


def backchannels_anywhere(rng):
    table = talk.real("switchboard", rng, 16, 140)
    table = table.loc[table["text"].str.count(" ") >= 3, ["dialogue", "speaker", "text"]]
    return infotalk.turns(cut_at_backchannels(table, rng, 0.05, rng.choice([1, 1, 0.5, 0])), model="ngram", **QUIET)


def syllables(word):
    """English syllables by rule: runs of vowels, but for silent endings."""
    return max(1, len(re.findall("[aeiouy]+", re.sub("(?<=[^aeiouyl])(e|es|ed)$", "", word))))


def duration_by_syllables(rng, count=20, most=120):
    table = talk.real("switchboard", rng, count, most)[["dialogue", "speaker", "text"]]
    seconds = 0.2 * table["text"].map(lambda text: sum(map(syllables, text.split())))
    seconds *= rng.lognormal(0, 0.2, len(table))
    end = (seconds + rng.normal(0.3, 0.3, len(table))).groupby(table["dialogue"]).cumsum() + 5
    return infotalk.turns(table.assign(start=end - seconds, end=end), model="ngram", **QUIET)


def typed_by_several(table, rng):
    """A third to a half of the dialogues have other conventions, of a kind that is drawn anew."""
    common = table["text"].str.split().explode().value_counts().index
    conventions = [
        [OTHER_SPELLINGS],
        [{"uh": "", "um": ""}],
        [{"uh": "er", "yeah": "yeh"}, {"uh": "eh", "and": "an'", "that's": "that is"}],
        [{word: word[::-1] + "x" for word in rng.choice(common[:30], 5, replace=False)}],
    ][rng.integers(4)]
    typists = [{}, *conventions]
    typist = pd.factorize(table["dialogue"])[0] % len(typists)
    texts = [
        " ".join(typists[number].get(word, word) for word in text.split()).strip() or text
        for number, text in zip(typist, table["text"], strict=True)
    ]
    return table.assign(text=texts).drop(columns="pos", errors="ignore")


def transcribers(rng, content=talk.salad, count=18):
    table = typed_by_several(content(talk.real("switchboard", rng, count, 90), rng), rng)
    return infotalk.alignment(infotalk.score(table, model="ngram", **QUIET), tagger="none", draws=19, **QUIET)


def like_wordiness(rng, count=60):
    """Whole real utterances at random, which are longer in some dialogues than in others, and at some times."""
    table = talk.real("switchboard", rng, count, 40)[["dialogue", "speaker", "text"]]
    wordiness = rng.normal(0, 0.4, count)[pd.factorize(table["dialogue"])[0]]
    table["text"] = talk.by_wordiness(wordiness + 0.5 * talk.drifting(len(table), 0.9, rng), rng)
    table["pos"] = talk.tagged(table["text"].str.split().explode())
    result = infotalk.spectra(table, model="ngram", draws=0, **QUIET)
    return infotalk.similarity(infotalk.alignment(result, draws=19, **QUIET), draws=19, **QUIET)


def either_begins(rng):
    """Unrelated utterances after a greeting, whose two parts fall to the speakers at random."""
    table = talk.random_utterances(talk.real("switchboard", rng, 36, 44), rng)[["dialogue", "speaker", "text"]]
    table = talk.scripted(table)
    is_turned = rng.integers(2, size=36)[pd.factorize(table["dialogue"])[0]] == 1
    table["speaker"] = np.where(is_turned == (table["speaker"] == "A"), "A", "B")
    return infotalk.alignment(table, tagger="none", draws=19, **QUIET)


NULLS = (
    ("a greeting that either speaker may begin", "order partner", either_begins),
    ("real utterances at random, whose lengths go together", "partner slow_changes", like_wordiness, 0.5),
    ("backchannels at random words, where lines may be cut", "before_event:backchannel", backchannels_anywhere, 0.5),
    ("durations that follow syllables", "duration:utterance reply_delay", duration_by_syllables, 0.5),
    ("random words, typed by two or three transcribers", "partner order context", transcribers, 0.5),
)
PLANTS = (
    (
        "real calls, typed by two or three transcribers",
        "partner:lexrep_partner_rate",
        lambda rng: transcribers(rng, lambda table, rng: table, 30),
        0.1,
    ),
)
