"""The battery's cases for `turns`: each has the fields of a `Case`."""

import numpy as np
import pandas as pd

import infotalk
from battery import talk

QUIET = {"quiet": True, "language": "en"}
OF_INFORMATION = "before_event:backchannel before_event:repair duration:utterance reply_delay"


def turns(table, **options):
    return infotalk.turns(table, **QUIET | options)


def shuffled(rng, **sizes):
    return infotalk.surrogate(talk.any_real(rng, **sizes), "order", rng.integers(1000))


def scored(table):
    return infotalk.score(table, model="ngram", **QUIET)


def on_the_clock(rng, effect, count=24):
    """Shuffled talk, whose times and signals follow length; and by `effect` its information too."""
    table = shuffled(rng, count=count)
    cost = scored(table).utterances["h_alone"].to_numpy() if effect else np.arange(len(table))
    cost = effect * (cost - cost.mean()) / cost.std()
    n_words, n_letters = table["text"].str.count(" ") + 1, table["text"].str.count("[a-z]")
    seconds = (0.2 + 0.07 * n_letters) * np.exp(0.1 * cost + rng.normal(0, 0.2, len(table)))
    pause = 0.15 * np.log(n_words) + 0.15 * cost + rng.normal(0.1, 0.3, len(table))
    end = (seconds + pause.shift(fill_value=5)).groupby(table["dialogue"]).cumsum() + 5
    signs = {"is_repair": 1, "is_backchannel": -1} if effect else {"is_repair": 1}
    marks = {
        name: (0.5 * np.log(n_words) + sign * cost + rng.logistic(size=len(table)) > 2).shift(fill_value=False)
        for name, sign in signs.items()
    }
    return turns(table.assign(start=end - seconds, end=end, **marks), model="ngram")


def timed_words(rng, effect):
    """Rare words are slow, and so is an utterance's last; by `effect`, a word is slower where it costs more."""
    table = talk.real("maptask", rng, 12, 80)
    table = table[(table["speaker"] != table["speaker"].shift()) | (table["dialogue"] != table["dialogue"].shift())]
    result = scored(table[["dialogue", "speaker", "text"]])
    words = result.words.merge(result.utterances[["dialogue", "position", "speaker", "n_words"]])
    is_last, rarity = words["word_index"] == words["n_words"], -np.log(words.groupby("word").transform("size"))
    seconds = 0.4 * np.exp(
        0.15 * rarity + 0.4 * is_last + effect * words["bits_alone"] + rng.normal(0, 0.2, len(words))
    )
    end = (seconds + (words["word_index"] == 1)).groupby(words["dialogue"]).cumsum()
    return turns(words[["dialogue", "speaker", "word"]].assign(start=end - seconds, end=end), model="ngram")


def like_lengths(rng):
    """Many short dialogues of random words, in which a long turn draws a long reply."""
    bag = talk.real("switchboard", rng)["text"].str.split().explode().to_numpy(object)
    lengths = np.exp(2 + talk.drifting(4000, 0.8, rng)).round().clip(1, 150).astype(int)
    texts = [" ".join(rng.choice(bag, n)) for n in lengths]
    return turns(pd.DataFrame({"dialogue": np.arange(4000) // 20, "speaker": ["A", "B"] * 2000, "text": texts}))


def followers_echo(rng):
    return turns(talk.echoing(talk.salad(talk.real("maptask", rng, 30, 50), rng), rng, 0.4, "f"))


def random_roles(rng):
    """Each dialogue is there twice, and one of its speakers may well say far more than the other."""
    table = talk.real("maptask", rng, 14)
    is_turned = table["dialogue"].isin(rng.permutation(table["dialogue"].unique())[: rng.binomial(14, 0.5)])
    return turns(talk.copied(table.assign(role=np.where(is_turned == (table["speaker"] == "g"), "x", "y"))))


NULLS = (
    (
        "shuffled talk, whose times and repairs follow length",
        f"uptake {OF_INFORMATION}",
        lambda rng: on_the_clock(rng, 0),
    ),
    ("timed words, slow if rare or last", "duration:word", lambda rng: timed_words(rng, 0)),
    ("200 dialogues of random words, whose lengths go together", "uptake", like_lengths, 0.5),
    ("givers, where only followers echo", "uptake:g", followers_echo),
    (
        "replies of strangers, after a scripted greeting",
        "uptake",
        lambda rng: turns(talk.scripted(talk.strangers(("maptask", "switchboard")[rng.integers(2)], rng))),
    ),
    ("random roles, each dialogue twice", "role_turns", random_roles),
)
PLANTS = (
    ("costly talk is slow, delays replies and draws repairs", OF_INFORMATION, lambda rng: on_the_clock(rng, 1, 40)),
    ("a word is slower where it costs more", "duration:word", lambda rng: timed_words(rng, 0.03)),
    ("followers echo two fifths", "uptake:f", followers_echo),
    ("real givers and followers", "role_turns:backchannel_rate", lambda rng: turns(talk.real("maptask", rng))),
)
