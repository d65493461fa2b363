"""The battery's cases for what a transcript does to talk: where it cuts lines, and how it spells."""

import re

import numpy as np
import pandas as pd

import infotalk
from battery import talk

QUIET = {"quiet": True, "language": "en"}
OTHER_SPELLINGS = {"uh": "er", "um": "erm", "yeah": "yeh", "okay": "ok", "huh": "hm", "because": "cos"}


def backchannels_anywhere(rng, count=16, most=140):
    """Listeners say "uh-huh" at random words. Some transcripts break the line there, and some wait for its end."""
    table, rows = talk.real("switchboard", rng, count, most), []
    broken = rng.choice([1, 1, 0.5, 0])
    for dialogue, speaker, text in table.loc[table["text"].str.count(" ") >= 3, ["dialogue", "speaker", "text"]].values:
        words, start = text.split(), 0
        cuts = np.flatnonzero(rng.random(len(words)) < 0.05) + 1
        for cut in cuts if rng.random() < broken else [len(words)][: len(cuts)]:
            rows += [(dialogue, speaker, " ".join(words[start:cut])), (dialogue, "AB"[speaker == "A"], "uh-huh")]
            start = cut
        if start < len(words):
            rows.append((dialogue, speaker, " ".join(words[start:])))
    return infotalk.turns(pd.DataFrame(rows, columns=["dialogue", "speaker", "text"]), model="ngram", **QUIET)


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


NULLS = (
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
