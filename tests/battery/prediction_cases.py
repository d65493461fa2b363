"""The battery's cases for `predict` and a saved predictor: each has the fields of a `Case`."""

from functools import cache, partial
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import infotalk
from battery import talk

QUICK = {"quiet": True, "language": "en", "tagger": "none", "draws": 0, "permutations": 199, "no_figures": True}
EVERY_CLAIM = "prediction measures_add effect"


def random_words(rng, n_dialogues, lengths, prefix="d"):
    """An agent and a client by turns, whose words are drawn from Switchboard's. Each is as wordy as chance has it."""
    sizes = np.broadcast_to(lengths, n_dialogues)
    dialogue = np.repeat(np.arange(n_dialogues), sizes)
    side = np.concatenate([np.arange(size) % 2 for size in sizes])
    n_words = 1 + rng.poisson(rng.uniform(2, 8, (n_dialogues, 2))[dialogue, side])
    words = np.split(rng.choice(bag(), n_words.sum()), n_words.cumsum()[:-1])
    names = [f"{prefix}{number:03}" for number in dialogue]
    speakers = np.array(["agent", "client"])[side]
    return pd.DataFrame({"dialogue": names, "speaker": speakers, "text": map(" ".join, words), "words": n_words})


@cache
def bag():
    texts = talk.real("switchboard", np.random.default_rng(0))["text"]
    return texts.str.split().explode().to_numpy(object)


def following(amount, rng, noise=0.7):
    """Outcomes that follow a value that is given by dialogue."""
    y = (amount - amount.mean()) / amount.std() + rng.normal(0, noise, len(amount))
    return y.rename("y").rename_axis("dialogue").reset_index()


def predict(table, outcomes, **options):
    table = table.drop(columns="words", errors="ignore")
    return infotalk.predict(table, outcomes=outcomes, target="y", **QUICK | options)


def one_roles_words(rng):
    table = random_words(rng, 40, 12)
    return predict(table, following(table.query("speaker == 'client'").groupby("dialogue")["words"].sum(), rng))


def team_size(rng):
    table, sizes = random_words(rng, 40, 15), rng.integers(2, 6, 40)
    member = table.index % 15 % sizes[table.index // 15]
    table["speaker"] = table["dialogue"] + "_" + member.astype(str)
    return predict(table, following(table.groupby("dialogue")["speaker"].nunique(), rng))


def named_pairs(rng):
    """Ten pairs meet four times. Each has a word of its own, and an outcome of its own."""
    table = random_words(rng, 40, 10)
    pair = table.index // 40
    table["speaker"] = "P" + pair.astype(str) + np.where(table["speaker"] == "agent", "a", "b")
    table["text"] += " " + np.array([letter * 4 for letter in "bcdfghjklm"], object)[pair]
    return predict(
        table, following(pd.Series(rng.normal(size=10)[pair], table["dialogue"]).groupby(level=0).first(), rng)
    )


def told_by_the_last_line(rng):
    table, is_sold = random_words(rng, 60, 2 * rng.integers(2, 9, 60)), rng.permutation(60) < 30
    is_last = ~table["dialogue"].duplicated(keep="last")
    table.loc[is_last, "text"] = np.where(is_sold, "great sign me up", "no thanks not interested")
    outcomes = pd.DataFrame({"dialogue": table["dialogue"].unique(), "y": is_sold})
    return predict(table, outcomes, first="8u")


def features(values, prefix="d"):
    return pd.DataFrame(values).add_prefix("x").assign(dialogue=[f"{prefix}{row}" for row in range(len(values))])


def by_site(rng, n_sites=4, effect=0):
    """Skewed measures and the outcome both differ by a column that is not named."""
    site = np.arange(80) % n_sites
    values = rng.lognormal(0, 0.8, (80, 30)) + rng.normal(0, 0.7, (n_sites, 30))[site]
    table = features(values)
    y = rng.normal(size=n_sites)[site] + rng.normal(size=80) + effect * values[:, 0]
    return predict(table, table[["dialogue"]].assign(y=y, site=site + 1))


def worded_by_site(rng):
    """Each site has a word of its own. Its name is a column of the corpus."""
    table = random_words(rng, 42, 10)
    site = table.index // 10 % 3
    table["text"] += np.where(rng.random(len(table)) < 0.5, np.array([" aye", " yep", " okey"], object)[site], "")
    outcomes = following(pd.Series(site, table["dialogue"]).groupby(level=0).first(), rng)
    return predict(table.assign(clinic=np.array(["north", "east", "south"])[site]), outcomes)


def beside_other_outcomes(rng):
    """The file also has a pass mark, a grade, and a second judge's rating of the same quality."""
    quality = rng.normal(size=80)
    values = rng.normal(size=(80, 10))
    values[:, :2] += 1.2 * quality[:, None]
    table, y = features(values), quality + rng.normal(0, 0.5, 80)
    others = {"passed": y > 0, "grade": np.array(list("DCBA"))[np.digitize(y + rng.normal(0, 0.3, 80), [-1, 0, 1])]}
    rating = (3 + quality + rng.normal(0, 0.5, 80)).round().clip(1, 5)
    return predict(table, table[["dialogue"]].assign(y=y, rating=rating, **others))


def by_length(rng, prefix):
    table = random_words(rng, 60, rng.integers(6, 20, 60), prefix)
    return table, following(table.groupby("dialogue")["words"].sum(), rng)


def by_a_word(rng, prefix):
    table, share = random_words(rng, 60, 10, prefix), rng.random(60)
    table["text"] += np.where(rng.random(len(table)) < share[table.index // 10], " refund", " thanks")
    return table, following(pd.Series(share, table["dialogue"].unique()), rng, 0.4)


def rare_events(rng, prefix):
    table = features(rng.normal(size=(100, 5)), prefix)
    return table, table[["dialogue"]].assign(y=rng.permutation(100) < rng.choice([2, 5, 10, 12, 20]))


@cache
def fitted(corpus, seed):
    """A predictor's folder, which lasts as long as the process."""
    folder = TemporaryDirectory()
    predict(*corpus(np.random.default_rng(seed), "old"), output=folder.name, permutations=0)
    return folder


def on_new_rows(corpus, rng):
    """One of five predictors, tested on fresh rows."""
    return predict(*corpus(rng, "new"), predictor=fitted(corpus, rng.integers(5)).name)


NULLS = (
    ("an outcome that follows one role's words", EVERY_CLAIM, one_roles_words, 0.5),
    ("an outcome that follows the team's size", EVERY_CLAIM, team_size, 0.5),
    ("an outcome by pair, with their names in speaker", EVERY_CLAIM, named_pairs, 0.5),
    ("an outcome that only the last line tells, under --first", EVERY_CLAIM, told_by_the_last_line, 0.5),
    ("outcome and measures differ by an unused site", "prediction effect", by_site, 0.5),
    ("outcome and measures differ by 25 unused teams", "prediction effect", partial(by_site, n_sites=25), 0.5),
    ("outcome and wording differ by an unused site", EVERY_CLAIM, worded_by_site, 0.5),
    ("a saved predictor, where the outcome follows length", "prediction", partial(on_new_rows, by_length), 0.5),
    (
        "a saved predictor, on 2 to 20 random events",
        "prediction",
        partial(on_new_rows, rare_events),
        0.5,
    ),
)
PLANTS = (
    ("a saved predictor, where the outcome follows a word", "prediction", partial(on_new_rows, by_a_word), 0.25),
    ("a measure's effect beside an unused site", "prediction effect:x0", partial(by_site, effect=1), 0.25),
    ("a measure's effect beside other outcomes", "prediction effect:x0", beside_other_outcomes, 0.25),
)
