"""Convergence within topics, early changes, trends in context, and tests within a single conversation."""

from unittest import mock

import numpy as np
import pandas as pd

import infotalk
from battery import talk
from battery.cache_model import CacheModel
from battery.case import Case
from infotalk.analyses.information import step as score

QUIET = {"quiet": True, "language": "en"}
WITHIN_TOPICS = "topic_trend initiator_trend responder_trend role_gap convergence"


def trends(rng, effect=lambda rows: 0, **sizes):
    return infotalk.trends(talk.series(rng, effect, **sizes), **QUIET)


def lead(rows):
    return np.where(rows["opener"], 0.5, -0.5)


def changing_sides(rows):
    """The initiator's lead falls from 1 at a topic's second utterance to -1 at the typical last one."""
    last = np.log(rows.groupby(["dialogue", "topic"])["into"].transform("max"))[rows["into"] > 1].mean()
    return lead(rows) * (1 - 2 * np.log(rows["into"] / 2) / (last - np.log(2)))


def plateau(rows):
    return np.minimum(rows["place"] / 80, 1)


def one_conversation(rng, effect=lambda rows: 0, weight=0.0, size=900):
    table = talk.series(rng, effect, count=1, size=size, weight=weight)
    return infotalk.peaks(infotalk.trends(table, **QUIET), **QUIET)


def in_context(table, **options):
    with mock.patch.object(score, "choose_scorer", lambda *_, **__: CacheModel()):
        return infotalk.trends(table, model="cache", **QUIET | options)


def shuffled(rng, count, most=100):
    table = talk.random_topics(talk.real("switchboard", rng, count, most), rng)
    return infotalk.surrogate(table, "order", rng.integers(1000))


def changing_subjects(rng, count=60, size=100):
    """Half of the words are from the present subject's eight. It changes at a steady rate, so nothing trends."""
    subjects = np.cumsum(rng.random(count * size) < 0.15)[:, None]
    of_subject = (
        50 + rng.integers(2000, size=(subjects.max() + 1, 8))[subjects, rng.integers(8, size=(count * size, 6))]
    )
    words = np.where(rng.random(of_subject.shape) < 0.5, of_subject, rng.integers(50, size=of_subject.shape))
    rows = np.arange(count * size)
    columns = {"dialogue": rows // size, "speaker": np.array(["A", "B"])[rows % 2], "topic": "all"}
    table = pd.DataFrame(columns).assign(text=[" ".join(f"w{word}" for word in line) for line in words])
    return infotalk.trends(table, model="ngram", **QUIET)


def calls_with_scripts(rng, count=30):
    """Unrelated utterances between a greeting and a farewell that are cheap for a model trained on these calls."""
    greeting = ["hello thank you for calling how can i help", "hi i am calling about my account", "and your number"]
    farewell = ["is there anything else i can help with", "no there is nothing else thanks", "have a nice day"]
    pool = talk.real("switchboard", rng, 60, 150)["text"].to_numpy(object)
    calls = [[*greeting, *rng.choice(pool, rng.integers(20, 80)), *farewell] for _ in range(count)]
    rows = [(number, "AB"[place % 2], text) for number, call in enumerate(calls) for place, text in enumerate(call)]
    return infotalk.trends(pd.DataFrame(rows, columns=["dialogue", "speaker", "text"]), model="ngram", **QUIET)


def ever_rarer_words(rng):
    """Toward the end of a dialogue, up to a tenth of the words are new ones."""
    table = shuffled(rng, 40)
    words = table["text"].str.split().explode()
    progress = table.groupby("dialogue").cumcount() / table.groupby("dialogue")["text"].transform("size")
    is_new = rng.random(len(words)) < 0.1 * progress[words.index]
    words = words.where(~is_new, words + rng.integers(10**6, size=len(words)).astype(str))
    return in_context(table.assign(text=words.groupby(level=0).agg(" ".join)))


NULLS = (
    Case("a topic's initiator keeps a lead", "convergence", lambda rng: trends(rng, lead)),
    Case(
        "a topic's initiator loses a lead, and trails by as much",
        "convergence",
        lambda rng: trends(rng, changing_sides),
    ),
    Case(
        "a costly first utterance, and a fall for everybody",
        "convergence",
        lambda rng: trends(rng, lambda rows: 2.0 * (rows["into"] == 1) - 0.3 * np.log(rows["into"])),
    ),
    Case("a steady fall", "early_change", lambda rng: trends(rng, lambda rows: -0.3 * np.log(rows["place"]))),
    Case("a rise in a straight line", "early_change", lambda rng: trends(rng, lambda rows: rows["place"] / 120)),
    Case(
        "noise after greetings",
        "early_change dialogue_trend convergence",
        lambda rng: trends(rng, lambda rows: -2.0 * (rows["place"] <= 10), weight=0.5),
    ),
    Case(
        "no trend after an early rise",
        "dialogue_trend",
        lambda rng: trends(rng, plateau, count=40, size=240),
    ),
    Case(
        "one drifting conversation",
        f"{WITHIN_TOPICS} peaks_at_boundaries",
        lambda rng: one_conversation(rng, weight=0.95),
    ),
    Case(
        "one conversation, with a long script and a steady rise",
        f"{WITHIN_TOPICS} peaks_at_boundaries",
        lambda rng: one_conversation(rng, lambda rows: rows["place"] / 450 - 1.5 * (rows["place"] <= 200)),
    ),
    Case(
        "two shuffled conversations, in a word cache's context",
        WITHIN_TOPICS,
        lambda rng: in_context(shuffled(rng, 2, 400)),
        slow=1,
    ),
    Case(
        "forty shuffled dialogues in context, some of them scored again",
        f"dialogue_trend early_change evenness {WITHIN_TOPICS}",
        lambda rng: in_context(shuffled(rng, 40)),
        slow=0.5,
    ),
    Case(
        "subjects that change at a steady rate, in the n-gram's context",
        "dialogue_trend early_change",
        changing_subjects,
        slow=0.5,
    ),
    Case("scripts at both ends, on automatic topics", WITHIN_TOPICS, calls_with_scripts, slow=0.5),
    Case(
        "twenty shuffled dialogues in context, on automatic topics",
        WITHIN_TOPICS,
        lambda rng: in_context(shuffled(rng, 20).drop(columns="topic")),
        slow=0.25,
    ),
)
PLANTS = (
    Case(
        "a topic's initiator starts 1.5 SD higher, and the gap fades",
        "convergence",
        lambda rng: trends(rng, lambda rows: 1.5 * lead(rows) * np.exp(-(rows["into"] - 1) / 6), count=40),
    ),
    Case(
        "a rise of 1 SD over the first third, which levels off",
        "early_change",
        lambda rng: trends(rng, plateau, count=40, size=240),
    ),
    Case(
        "a fall within the topics of one conversation",
        "topic_trend",
        lambda rng: one_conversation(rng, lambda rows: -0.4 * np.log(rows["into"]), size=1800),
    ),
    Case("ever rarer words, in a word cache's context", "dialogue_trend:h_context_norm", ever_rarer_words, slow=0.25),
)
