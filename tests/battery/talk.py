"""Real turn structures, with their content destroyed or with an effect put in. Each function takes a generator."""

import os
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter

DATA = Path(os.environ.get("INFOTALK_SHARED", Path(__file__).parents[3] / "shared")) / "data"
FILES = {
    "maptask": "maptask/moves.csv",
    "switchboard": "switchboard/train.csv",
    "ami": "ami/meetings.csv",
    "juries": "teams/juries.csv",
}
DESIGN = ("maptask", "switchboard", "ami")  # the juries were kept out of the design of every test
GREETING = ["hello how are you", "hello i am fine and you", "are you ready to start now", "yes i am ready to start"]
_LONGEST = 25  # words
TAGS = np.array(["NOUN", "VERB", "ADJ", "ADV", "DET", "PRON", "ADP", "AUX"])


@cache
def corpus(name):
    """By name, the dialogues of 40 utterances or more, as plain lower-case words."""
    table = pd.read_csv(DATA / FILES[name], dtype="str", keep_default_na=False, nrows=60_000)
    table["text"] = (
        table["text"].str.replace(r"\{\w+\}", " ", regex=True).str.lower().str.findall(r"[a-z][a-z']*").str.join(" ")
    )
    table = table[table["text"] != ""].filter(["dialogue", "speaker", "text", "topic", "act"])
    return {key: rows for key, rows in table.groupby("dialogue") if len(rows) >= 40}


def real(name, rng, count=16, most=100):
    """Meetings have more pairs, so fewer of them are taken."""
    dialogues, count = corpus(name), count // 2 if name in ("ami", "juries") else count
    return pd.concat(
        [dialogues[key].head(most) for key in rng.choice(list(dialogues), count, replace=False)], ignore_index=True
    )


def any_real(rng, **sizes):
    return real(DESIGN[rng.integers(len(DESIGN))], rng, **sizes)


def tagged(words):
    """For each utterance, tags that follow from its words alone. `words` are under their utterances' index.

    A word's number in order of appearance would not do: the first dialogues would share a cycle of tags.
    """
    tags = TAGS[pd.util.hash_array(words.to_numpy(object)) % len(TAGS)]
    return pd.Series(tags, words.index).groupby(level=0).agg(" ".join)


def salad(table, rng):
    """Each word drawn afresh from the table's own, with a tag that follows from the word."""
    words = table["text"].str.split().explode()
    drawn = pd.Series(rng.choice(words.to_numpy(object), len(words)), words.index)
    return table.assign(text=drawn.groupby(level=0).agg(" ".join), pos=tagged(drawn))


def random_topics(table, rng, length=12):
    return table.assign(topic=np.cumsum(rng.random(len(table)) < 1 / length).astype(str))


def random_utterances(table, rng):
    return random_topics(table.assign(text=rng.choice(table["text"].to_numpy(object), len(table))), rng)


@cache
def _by_length():
    """Real utterances, from the shortest to the longest."""
    texts = pd.concat(corpus("switchboard").values(), ignore_index=True)["text"]
    n_words = texts.str.count(" ") + 1
    return texts[n_words[n_words <= _LONGEST].sort_values(kind="stable").index].to_numpy(object)


def by_wordiness(wordiness, rng):
    """Utterances at random, which are longer where `wordiness` is higher. At 0 any is as likely."""
    return _by_length()[(rng.random(len(wordiness)) ** np.exp(-np.asarray(wordiness)) * len(_by_length())).astype(int)]


def by_stage(table, rng, length=10):
    """Random utterances, drawn from another part of the corpus at each stage, as if a task set what is said when."""
    pools = [texts.to_numpy(object) for _, texts in table["text"].groupby(pd.factorize(table["dialogue"])[0] % 4)]
    stages = table.groupby("dialogue").cumcount() // length % len(pools)
    return table.assign(text=[rng.choice(pools[stage]) for stage in stages])


def woven(pairs, most=100):
    """Dialogues of the first speaker of one dialogue and the second of another, turn about."""
    dialogues = []
    for number, pair in enumerate(pairs):
        sides = []
        for side, rows in enumerate(pair):
            turn, own = (
                (rows["speaker"] != rows["speaker"].shift()).cumsum(),
                rows["speaker"] == sorted(set(rows["speaker"]))[side],
            )
            sides.append(rows[own].assign(turn=2 * pd.factorize(turn[own])[0] + side))
        both = pd.concat(sides).sort_values("turn", kind="stable")
        both = both[both["turn"] <= min(one["turn"].max() for one in sides)]
        dialogues.append(both[["speaker", "text"]].head(most).assign(dialogue=f"d{number}"))
    return pd.concat(dialogues, ignore_index=True)


def strangers(name, rng, count=16):
    return woven(
        [[corpus(name)[key] for key in pair] for pair in rng.choice(list(corpus(name)), (count, 2), replace=False)]
    )


def same_map(rng):
    """Givers and followers who had one map, and never met."""
    facts, pairs = pd.read_csv(DATA / "maptask/outcomes.csv").query("dialogue in @corpus('maptask')"), []
    for one in rng.choice(facts["map"].unique(), 6, replace=False):
        # The followers are of other quads than any giver, or a "stranger" could be the real partner.
        rows = facts[facts["map"] == one]
        gives = rows["quad"].isin(rng.permutation(rows["quad"].unique())[::2])
        pairs += [
            (one, *keys)
            for keys in zip(rows["dialogue"][gives], rng.permutation(rows["dialogue"][~gives]), strict=False)
        ]
    table = woven([[corpus("maptask")[key] for key in keys] for _, *keys in pairs], 60)
    return table.assign(map=table["dialogue"].map({f"d{number}": pair[0] for number, pair in enumerate(pairs)}))


def scripted(table):
    speakers = sorted(set(table["speaker"])) * 2
    heads = [
        pd.DataFrame({"dialogue": key, "speaker": speakers, "text": GREETING}) for key in table["dialogue"].unique()
    ]
    return pd.concat([*heads, table]).sort_values("dialogue", kind="stable").reset_index(drop=True)


def echoing(table, rng, share=0.2, who=None):
    """A reply takes a share of its words from the utterance before."""
    texts, replies = table["text"].str.split().tolist(), table["speaker"] != table["speaker"].shift()
    for row in np.flatnonzero(
        replies & (table["dialogue"] == table["dialogue"].shift()) & (who is None or table["speaker"] == who)
    ):
        texts[row] = [rng.choice(texts[row - 1]) if rng.random() < share else word for word in texts[row]]
    return table.assign(text=[" ".join(words) for words in texts])


def conditions(table, rng, share=0.5):
    keys = rng.permutation(table["dialogue"].unique())
    return table.assign(condition=np.where(table["dialogue"].isin(keys[: round(share * len(keys))]), "x", "y"))


def copied(table, count=None):
    twice = table[table["dialogue"].isin(table["dialogue"].unique()[:count])]
    return pd.concat([table, twice.assign(dialogue=twice["dialogue"] + " (1)")], ignore_index=True)


def drifting(size, weight, rng):
    """An AR(1) series of unit variance."""
    return lfilter([np.sqrt(1 - weight**2)], [1, -weight], rng.normal(size=size + 50))[50:]


def series(rng, effect=lambda table: 0, count=20, size=120, weight=0.0):
    """Two speakers' values, which are noise but for an `effect` of the table's other columns."""
    table = pd.DataFrame(
        {"dialogue": np.repeat([f"d{k}" for k in range(count)], size), "place": np.tile(np.arange(size) + 1, count)}
    )
    table = random_topics(
        table.assign(speaker=rng.choice(["A", "B"], len(table)), act=rng.choice(["ask", "tell", "agree"], len(table))),
        rng,
    )
    episodes = table.groupby(["dialogue", "topic"])
    table = table.assign(
        into=episodes.cumcount() + 1, opener=table["speaker"] == episodes["speaker"].transform("first")
    )
    noise = table.groupby(["dialogue", "speaker"])["place"].transform(lambda own: drifting(len(own), weight, rng))
    return table.assign(value=np.exp(0.3 * (noise + effect(table))))


def coupled(rng, coupling, count=20, size=64):
    """Speakers who alternate, with unequal variances, and whose values are correlated."""
    a, other = rng.normal(size=(2, count, size))
    values = np.stack([a, coupling * a + np.sqrt(1 - coupling**2) * other], axis=-1) * rng.lognormal(
        0, 0.5, (count, 1, 2)
    )
    return pd.DataFrame(
        {
            "dialogue": np.repeat(np.arange(count), 2 * size),
            "speaker": ["A", "B"] * count * size,
            "value": values.ravel(),
        }
    )
