"""The battery's cases for `sequences`, and for the rates of codes: each has the fields of a `Case`."""

from types import SimpleNamespace

import numpy as np
import pandas as pd

import infotalk
from battery import talk

QUIET = {"quiet": True, "language": "en"}
LABELS = np.array(["ask", "tell", "agree", "doubt", "joke", "check"])
WEIGHTS = np.log([8, 6, 4, 2, 1, 0.4])
BOTH = "next_code next_value"


def sequences(table, **options):
    return infotalk.sequences(table, **QUIET | options)


def some_talk(rng, **sizes):
    """Real changes of speaker and real lengths, so that a reply's length follows that of the utterance before it."""
    return talk.any_real(rng, **sizes).filter(["dialogue", "speaker", "text"])


def one_conversation(rng):
    return talk.real("maptask", rng, 6).filter(["speaker", "text"]).assign(dialogue="all")


def drawn(table, rng, leanings=0):
    """A label for each row. `leanings` are added to the labels' log odds."""
    return LABELS[np.argmax(WEIGHTS + leanings + rng.gumbel(size=(len(table), len(LABELS))), axis=1)]


def following(table, rng, groups):
    """Codes whose odds depend only on each row's group."""
    numbers = pd.factorize(groups)[0]
    return table.assign(act=drawn(table, rng, rng.normal(0, 1.5, (numbers.max() + 1, len(LABELS)))[numbers]))


def persistent(table, rng):
    """Each speaker has their own odds, and mostly keeps their last code."""
    speaker = table.groupby(["dialogue", "speaker"]).ngroup()
    acts = following(table, rng, speaker)["act"]
    return table.assign(act=acts.where((rng.random(len(table)) < 0.3) | ~speaker.duplicated()).groupby(speaker).ffill())


def by_role(rng):
    """Each role has a column of its own, and the two use the same words."""
    table = talk.real("maptask", rng, 24).drop(columns="act")
    acts, is_giver = following(table, rng, table["speaker"])["act"], table["speaker"] == "g"
    if rng.random() < 0.5:
        return sequences(table.assign(act=acts))
    return sequences(table.assign(move=acts.where(is_giver), answer=acts.mask(is_giver)), codes="move,answer")


def by_position(rng):
    """The odds change every few utterances as in a script, or at each quarter of dialogues of unequal length."""
    table = some_talk(rng, count=40, most=150)
    rows = table.groupby("dialogue")["text"]
    stages = rows.cumcount() // rng.integers(1, 12), 4 * rows.cumcount() // rows.transform("size")
    return sequences(following(table, rng, stages[rng.integers(2)]))


def by_thirds(rng):
    """So much talk shows even what is left of a stage within a twentieth of the dialogue."""
    table = pd.concat(talk.corpus("switchboard").values(), ignore_index=True).drop(columns="act")
    rows = table.groupby("dialogue")["text"]
    return sequences(following(table, rng, 3 * rows.cumcount() // rows.transform("size")))


def by_length(rng):
    table = some_talk(rng, count=40)
    return sequences(following(table, rng, np.digitize(table["text"].str.count(" ") + 1, [2, 5, 11])))


def in_phases(table, rng):
    """Both speakers' odds drift together, slowly, and differently in each dialogue."""
    drifts = np.column_stack([talk.drifting(len(table), 0.99, rng) for _ in LABELS])
    return table.assign(act=drawn(table, rng, drifts))


def drifting_at_length(rng):
    """So much talk shows even what is left of the drift within a stretch."""
    table = pd.concat(talk.corpus("switchboard").values(), ignore_index=True)
    return sequences(in_phases(table[["dialogue", "speaker"]], rng))


def answered(table, rng, share):
    """A `share` of the replies to `ask` are made `agree`, and as many get six more words."""
    acts = pd.Series(drawn(table, rng))
    is_reply = (table["speaker"] != table["speaker"].shift()) & table["dialogue"].duplicated()
    agrees = is_reply & (acts.shift() == "ask") & (rng.random(len(table)) < share)
    acts = acts.mask(agrees & ~agrees.shift(fill_value=False), "agree")
    goes_on = is_reply & (acts.shift() == "ask") & (rng.random(len(table)) < share)
    return table.assign(act=acts, text=table["text"] + np.where(goes_on, " and then there is one more", ""))


def one_way(rng):
    """The giver's persistent codes answer the follower's, who pays no heed. Only the way back is a null."""
    table = persistent(talk.real("maptask", rng, 60, 60).drop(columns="act"), rng)
    is_giver = table["speaker"] == "g"
    heard = table["act"].mask(is_giver).groupby(table["dialogue"]).ffill()
    moves = heard.where(is_giver & (rng.random(len(table)) < 0.4)).groupby(table["dialogue"]).ffill().where(is_giver)
    result = sequences(table.assign(move=moves, answer=table["act"].mask(is_giver)), codes="move,answer")
    return SimpleNamespace(claims=result.claims.query("by != 'answer -> move'"))


def compared(rng, effect):
    """Thirty labels. By `effect`, that share of one condition's utterances get the first of them."""
    table = talk.conditions(talk.real("maptask", rng, 24, 80), rng)
    acts = np.where(
        (table["condition"] == "x") & (rng.random(len(table)) < effect), 0, rng.integers(30, size=len(table))
    )
    result = infotalk.compare(table.drop(columns="text").assign(act=acts, value=table.index), by="condition", **QUIET)
    return SimpleNamespace(claims=result.claims.query("family == 'codes'"))


NULLS = (
    ("codes dealt at random", BOTH, lambda rng: sequences((table := some_talk(rng)).assign(act=drawn(table, rng)))),
    ("codes that persist within a speaker", BOTH, lambda rng: sequences(persistent(some_talk(rng, count=40), rng))),
    ("codes that follow role", BOTH, by_role),
    ("codes that follow position", BOTH, by_position),
    ("codes that follow position, in a large corpus", BOTH, by_thirds, 0.25),
    ("codes that follow length", BOTH, by_length),
    ("codes that drift slowly", BOTH, lambda rng: sequences(in_phases(some_talk(rng), rng))),
    ("codes that drift slowly, in a large corpus", "next_code", drifting_at_length, 0.25),
    ("codes that only the other speaker answers", "next_code", one_way, 1),
    ("codes that persist in one conversation", BOTH, lambda rng: sequences(persistent(one_conversation(rng), rng))),
    ("codes that drift in one conversation", BOTH, lambda rng: sequences(in_phases(one_conversation(rng), rng))),
    ("thirty codes that two conditions use alike", "contrast", lambda rng: compared(rng, 0), 1),
)
PLANTS = (
    (
        "codes: two fifths of the replies to one agree, or go on",
        "next_code:ask next_value:ask",
        lambda rng: sequences(answered(talk.real("maptask", rng, 24).drop(columns="act"), rng, 0.4)),
    ),
    (
        "codes in one conversation: three fifths of the replies to one agree",
        "next_code:ask",
        lambda rng: sequences(answered(one_conversation(rng), rng, 0.6)),
    ),
    ("one of thirty codes takes a tenth of a condition", "contrast:act_0_rate", lambda rng: compared(rng, 0.1), 1),
)
