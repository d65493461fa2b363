"""The battery's cases for how far a claim reaches: few dialogues, scripts, and people who recur."""

import numpy as np
import pandas as pd

import infotalk
from battery import talk

QUIET = {"quiet": True, "language": "en"}
QUICK = {"tagger": "none", "draws": 19, **QUIET}
FAREWELL = ["okay well thank you very much", "thank you very much", "have a good day bye", "you have a good day bye"]
OF_REPLIES = "order:lexical_cosine order:coordination"


def turns(table):
    return infotalk.turns(table, **QUIET)


def alignment(table):
    return infotalk.alignment(table, **QUICK)


def whole(name, rng, count=1):
    """Whole real dialogues."""
    dialogues = talk.corpus(name)
    chosen = [dialogues[key] for key in rng.choice(list(dialogues), count, replace=False)]
    return pd.concat(chosen, ignore_index=True)[["dialogue", "speaker", "text"]]


def meetings(rng, count):
    """Whole real meetings. Their speakers' letters are no roles, so each meeting gets its own."""
    table = whole("ami", rng, count)
    return turns(table.assign(speaker=table["dialogue"] + table["speaker"]))


def alternating(texts, name="d"):
    return pd.DataFrame({"dialogue": name, "speaker": np.resize(["A", "B"], len(texts)), "text": texts})


def drifting(rng, size=400):
    """One conversation that moves from one real call's utterances to another's, some twenty turns to a subject."""
    calls = talk.corpus("switchboard")
    subject = np.cumsum(rng.random(size) < 1 / 20)
    pools = [calls[key]["text"].to_numpy(object) for key in rng.choice(list(calls), subject[-1] + 1)]
    return alternating([rng.choice(pools[number]) for number in subject])


def sliding(rng, size=400):
    """One conversation of random words, from a vocabulary that is wholly new after thirty turns."""
    words = talk.real("switchboard", rng)["text"].str.split().explode().unique()
    words = rng.permutation(np.asarray(words, object))
    return alternating([" ".join(rng.choice(words[2 * turn :][:60], rng.integers(3, 14))) for turn in range(size)])


def with_scripts(rng, count, *, lengths=(20, 80), greeting=(), most_after=0, reworded=False):
    """Unrelated utterances and then a farewell, after which up to `most_after` more follow."""
    pool = talk.real("switchboard", rng, 60, 150)["text"].to_numpy(object)
    dialogues = []
    for number in range(count):
        farewell = [f"{line} {rng.choice(pool).split()[-1]}" if reworded else line for line in FAREWELL]
        body, after = rng.choice(pool, rng.integers(*lengths)), rng.choice(pool, rng.integers(most_after + 1))
        dialogues.append(alternating([*greeting, *body, *farewell, *after], f"d{number}"))
    return pd.concat(dialogues, ignore_index=True)


def one_scripted(rng):
    return with_scripts(rng, rng.integers(1, 4), lengths=(100, 300), greeting=talk.GREETING)


def one_shuffled(rng):
    return infotalk.surrogate(whole(talk.DESIGN[rng.integers(3)], rng), "order", rng.integers(1000))


def one_series(rng, weight):
    return infotalk.spectra(talk.series(rng, count=1, size=600, weight=weight), draws=0, **QUIET)


def random_marks(rng, lean=0.0):
    """One conversation in which both ask more at some times than at others, and by `lean` one asks more throughout."""
    table = alternating(["well that is so"] * 400).assign(role=lambda rows: rows["speaker"])
    eagerness = talk.drifting(len(table), 0.97, rng) + lean * (table["speaker"] == "A")
    return turns(table.assign(is_question=eagerness + rng.logistic(size=len(table)) > 1.5))


def sessions(rng, n_pairs, n_sessions):
    """Real calls, each cut into the sessions of one pair whose names are in `speaker`."""
    calls = [rows for rows in talk.corpus("switchboard").values() if len(rows) >= 200]
    pairs = [calls[number].head(200) for number in rng.choice(len(calls), n_pairs, replace=False)]
    table = pd.concat(pairs, ignore_index=True)
    pair, session = table.index // 200, table.index % 200 * n_sessions // 200
    names = {"dialogue": [f"s{p}_{s}" for p, s in zip(pair, session, strict=True)], "pair": pair}
    return table[["text"]].assign(speaker="P" + pair.astype(str) + table["speaker"], **names)


def named_pairs_compared(rng):
    table = sessions(rng, 10, 6)
    scored = infotalk.score(table.assign(condition=np.array(["x", "y"])[table.pop("pair") % 2]), model="ngram", **QUIET)
    return infotalk.compare(scored, by="condition", measures="h_alone", tagger="none", draws=0, **QUIET)


def named_pairs_predicted(rng):
    table = sessions(rng, 12, 5).drop(columns="pair")
    outcomes = table[["dialogue"]].drop_duplicates().assign(y=rng.normal(size=12).repeat(5) + rng.normal(0, 0.5, 60))
    return infotalk.predict(table, outcomes=outcomes, tagger="none", draws=0, permutations=199, **QUIET)


def two_doctors(table):
    doctor = pd.factorize(table["dialogue"])[0] % 2
    return turns(table.assign(participant=np.where(table["speaker"] == "A", doctor.astype(str), table["dialogue"])))


def shuffled_calls(rng):
    return infotalk.surrogate(talk.real("switchboard", rng, 20), "order", rng.integers(1000))


# A name, the claims, the run, and for a slow case its share of the runs.
NULLS = (
    ("one shuffled conversation: uptake", "uptake", lambda rng: turns(one_shuffled(rng))),
    ("one shuffled conversation: alignment", OF_REPLIES, lambda rng: alignment(one_shuffled(rng)), 0.5),
    ("one conversation whose subject changes: uptake", "uptake", lambda rng: turns(drifting(rng)), 1),
    ("one conversation whose subject changes: alignment", OF_REPLIES, lambda rng: alignment(drifting(rng)), 0.5),
    ("one conversation whose words drift: uptake", "uptake", lambda rng: turns(sliding(rng))),
    ("one conversation whose words drift: alignment", OF_REPLIES, lambda rng: alignment(sliding(rng)), 0.5),
    ("one to three scripted conversations: uptake", "uptake", lambda rng: turns(one_scripted(rng)), 1),
    ("one to three scripted conversations: alignment", OF_REPLIES, lambda rng: alignment(one_scripted(rng)), 0.5),
    ("one conversation of white noise", "slow_changes", lambda rng: one_series(rng, 0), 1),
    ("one conversation in which both ask in bursts", "role_turns:question_rate", random_marks, 1),
    ("a scripted farewell", "uptake", lambda rng: turns(with_scripts(rng, 30)), 1),
    (
        "a scripted greeting, and a farewell near the end",
        "uptake",
        lambda rng: turns(with_scripts(rng, 30, greeting=talk.GREETING, most_after=4)),
    ),
    ("a farewell that is never quite the same", "uptake", lambda rng: turns(with_scripts(rng, 30, reworded=True)), 1),
    (
        "a reworded farewell near the end: alignment",
        "order partner",
        lambda rng: alignment(with_scripts(rng, 30, most_after=4, reworded=True)),
        0.25,
    ),
    ("named pairs who meet six times, in random conditions", "contrast", named_pairs_compared, 0.5),
    ("named pairs who meet five times, with outcomes by pair", "prediction effect", named_pairs_predicted, 0.25),
    ("two doctors' shuffled calls", "uptake", lambda rng: two_doctors(shuffled_calls(rng)), 1),
)
PLANTS = (
    (
        "one shuffled conversation, whose replies echo a fifth",
        "uptake",
        lambda rng: turns(talk.echoing(infotalk.surrogate(whole("ami", rng), "order", rng.integers(1000)), rng)),
    ),
    ("two real meetings", "uptake", lambda rng: meetings(rng, 2), 1),
    ("three real meetings", "uptake", lambda rng: meetings(rng, 3), 1),
    (
        "one drifting conversation, whose replies echo a fifth",
        "order:lexical_cosine",
        lambda rng: alignment(talk.echoing(drifting(rng), rng)),
        0.5,
    ),
    ("one conversation of slow waves", "slow_changes", lambda rng: one_series(rng, 0.4), 1),
    ("one conversation in which one asks more", "role_turns:question_rate", lambda rng: random_marks(rng, 1.5), 1),
    ("two doctors' real calls", "uptake", lambda rng: two_doctors(talk.real("switchboard", rng, 40)), 1),
)
