"""Fit the segmenter's built-in weights, and measure it on every labelled corpus at hand.

python studies/segmenter.py          the manual's tables
python studies/segmenter.py fit      writes cohesion_weights.csv, and gives each corpus's F1 with the others' weights

The first takes about 20 minutes of one core and the second 10, nearly all of it in the sentence encoders.
Tangrams, the juries, Miami and every second dialogue of DialSeg711 and SuperDialseg take no part in the fit.
"""

import os
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

import infotalk
from infotalk.analyses.topics import cohesion
from infotalk.analyses.topics.boundaries import evaluate
from infotalk.analyses.topics.episodes import episodes, labelled_stretch, topic_labels
from infotalk.analyses.topics.segmenter import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from infotalk.analyses.topics.spec import TopicOptions
from infotalk.analyses.topics.stream import Stream, encode_stream
from infotalk.analyses.topics.topic_evidence import spokenness
from infotalk.analyses.topics.topic_meaning import without_common_part
from infotalk.models.neural import embedder
from infotalk.models.neural.loading import find_model
from infotalk.options.running import DeviceOptions

DATA = Path(os.environ.get("INFOTALK_SHARED", Path(__file__).parents[2] / "shared")) / "data"
NOT_ENGLISH = ("Paco", "Miami")
EXACT = ("DialSeg711", "SuperDialseg")  # scored on the very utterance, as published; all others within 2
PENALTY, BOUNDARIES, MOST_OTHER_ROWS = 4, 300, 3000
VECTORS = {}  # by encoder and text


def embed_once(texts, source, options, advance, embed=embedder.embed):
    """The corpora below share most of their utterances, so embeddings are kept from one to the next."""
    known, (codes, distinct) = VECTORS.setdefault(source.name, {}), pd.factorize(texts)
    if new := [text for text in distinct if text not in known]:
        known.update(zip(new, np.take(*embed(pd.Series(new), source, options, advance), axis=0), strict=True))
    return np.array([known[text] for text in distinct]), codes


@cache
def read(path, **options):
    return infotalk.read(DATA / path, quiet=True, **options).utterances


def timed_map_task():
    """The table of moves, which has the transactions, with the times of the NXT release."""
    timed, moves = read("maptask/nxt"), read("maptask/moves.csv")
    keys = ["dialogue", "speaker", "turn"]
    timed, moves = (one.assign(turn=one.groupby(keys[:2]).cumcount()) for one in (timed, moves))
    return moves.merge(timed[[*keys, "start", "end"]], "left", on=keys)


def spliced(table, shortest, longest, count=40):
    """Invented dialogues of six stretches each, taken from the middle of different real ones."""
    rng = np.random.default_rng(0)
    dialogues = [rows for _, rows in table.groupby("dialogue") if len(rows) > 3 * longest]
    stretches = []
    for number in range(count):
        for topic, source in enumerate(rng.choice(len(dialogues), 6, replace=False)):
            start = rng.integers(longest, len(dialogues[source]) - longest)
            rows = dialogues[source].iloc[start : start + rng.integers(shortest, longest + 1)]
            speakers = pd.factorize(rows["speaker"])[0]
            stretches.append(rows[["text"]].assign(dialogue=number, speaker=speakers, topic=topic))
    return pd.concat(stretches, ignore_index=True)


def one_subject(table, count=24):
    """The middle 150 utterances of telephone calls, each of which had one subject set for it."""
    long = table[table.groupby("dialogue")["text"].transform("size") >= 170]
    rows = long[long["dialogue"].isin(long["dialogue"].unique()[:count]) & long["position"].between(11, 160)]
    return rows[["dialogue", "speaker", "text"]].assign(topic=0)


def in_turns(table):
    """Speakers who alternate."""
    return table.assign(speaker=table.groupby("dialogue").cumcount() % 2)


def as_if_written(table, most=lambda _: np.inf):
    """Speech without its short utterances, and with up to `most(topic's number)` of the others in a topic."""
    long = table[table["text"].str.split().str.len() > 4]
    topics = long.groupby(["dialogue", "topic"])
    return in_turns(long[topics.cumcount() < most(topics.ngroup())])


def clipped(table):
    """Half of the topics lose their first utterance, and half their last, so that no formula marks them."""
    topics = table.groupby(["dialogue", "topic"])
    at_edge = (topics.cumcount() == 0) | (topics.cumcount(ascending=False) == 0)
    return in_turns(table[~(at_edge & (np.random.default_rng(0).random(len(table)) < 0.5))])


def every(table, step, first=0):
    return table[pd.factorize(table["dialogue"])[0] % step == first]


def labelled(table):
    return table[table.groupby("dialogue")["topic"].transform("count") > 0]


def untimed(table):
    return table.drop(columns=["start", "end"])


def design():
    """What the weights are fitted on, with the share that each has in the fit."""
    calls, service = read("switchboard/train.csv"), every(read("topics/dialseg711.csv"), 2)
    paco = read("paco_cheese/paco-cheese.csv")
    splices, by_topic = spliced(calls, 10, 40), service["dialogue"] + service["topic"]
    return {
        "DialSeg711": (service, 0.7),
        "DialSeg711, eight in one": (
            service.assign(dialogue=pd.factorize(service["dialogue"])[0] // 8, topic=by_topic),
            0.3,
        ),
        "DialSeg711, one subject": (service.assign(dialogue=by_topic), 0.15),
        "DialSeg711, clipped": (clipped(service), 0.5),
        "SuperDialseg": (every(read("topics/superdialseg.csv"), 2), 1),
        "Paco-Cheese": (paco, 0.6),
        "Paco-Cheese, no times": (untimed(paco), 0.8),
        "Map Task": (timed_map_task(), 0.7),
        "Map Task, no times": (read("maptask/moves.csv"), 0.7),
        "AMI": (read("ami/meetings.csv"), 0.5),
        "Switchboard, spliced": (splices, 0.5),
        "Switchboard, short splices": (spliced(calls, 4, 10), 0.3),
        "Switchboard, one subject": (one_subject(calls), 0.3),
        "AMI, as if written": (as_if_written(read("ami/meetings.csv").dropna(subset="topic")), 0.25),
        "Switchboard, spliced, as if written": (as_if_written(splices), 0.4),
        "Switchboard, short splices, as if written": (as_if_written(splices, lambda topic: 3 + topic % 6), 0.6),
        "Switchboard, one subject, as if written": (as_if_written(one_subject(calls)), 0.6),
    }


def juries(count=40):
    """Each jury's rounds, which are on different cases, as one dialogue."""
    table = read("teams/juries.csv")
    table = table[["speaker", "text"]].assign(dialogue=table["dialogue"].str.split("r").str[0], topic=table["dialogue"])
    several = table[table.groupby("dialogue")["topic"].transform("nunique") > 1]
    return several[pd.factorize(several["dialogue"])[0] < count]


def measured():
    service, documents = read("topics/dialseg711.csv"), read("topics/superdialseg.csv")
    return {
        "DialSeg711": service,
        "SuperDialseg": documents,
        "DialSeg711, the half kept out": every(service, 2, 1),
        "SuperDialseg, the half kept out": every(documents, 2, 1),
        "Paco-Cheese, no times": untimed(read("paco_cheese/paco-cheese.csv")),
        "Paco-Cheese": read("paco_cheese/paco-cheese.csv"),
        "Map Task": read("maptask/moves.csv"),
        "AMI": read("ami/meetings.csv"),
        "Miami, spliced": spliced(read("miami"), 20, 60, 20),
        "Juries": juries(),
        "Tangrams": read("tangrams/messages.csv").rename(columns={"round": "topic"}),
    }


def encoder_for(name):
    return MULTILINGUAL_ENCODER if name.startswith(NOT_ENGLISH) else ENGLISH_ENCODER


class Examples(NamedTuple):
    name: str
    share: float
    talk: Stream
    signs: pd.DataFrame
    true: np.ndarray
    known: np.ndarray  # whether its dialogue has labels; the others still teach cues


def examples(name, table, share, encoder):
    table = table.reset_index(drop=True)
    talk, spoken = encode_stream(table)
    if encoder:
        source, hardware = find_model(encoder), DeviceOptions()
        vectors, meaning = embed_once(table["text"].iloc[spoken], source, hardware, lambda _: None)
        talk = replace(talk, meaning=meaning, vectors=without_common_part(vectors, meaning, talk.n_words))
    true = episodes(table, topic_labels(table))["position"].eq(1).to_numpy(bool, na_value=False)[spoken]
    known = table.index.isin(labelled(table).index)[spoken]
    return Examples(name, share, talk, cohesion.evidence(talk), true & ~talk.opens, known)


def small_corpora(name, table, share, encoder):
    """Four single dialogues, and two corpora of six, since users bring those too."""
    table = labelled(table)
    codes = pd.factorize(table["dialogue"])[0]
    chosen = [*([one] for one in range(4)), range(4, 10), range(10, 16)]
    return [examples(name, table[np.isin(codes, some)], share, encoder) for some in chosen]


def training(with_meaning):
    """Lists of examples. Each list has its first's share of the fit."""
    sets = []
    for name, (table, share) in design().items():
        encoder = encoder_for(name) if with_meaning else None
        sets += [[examples(name, table, share, encoder)], small_corpora(name, table, share / 5, encoder)]
    return sets


def regression_rows(corpora):
    """Every boundary and a sample of the other rows, weighted so that boundaries count alike in every corpus."""
    inner = np.concatenate([one.known & ~one.talk.opens for one in corpora])
    signs, true = pd.concat([one.signs for one in corpora])[inner], np.concatenate([one.true for one in corpora])[inner]
    # The difference between spoken and written talk is held closer to 0 than their mean is.
    contrast = (np.concatenate([spokenness(one.talk) for one in corpora])[inner, None] - 0.5) / np.sqrt(2)
    signs = signs.assign(constant=10.0).to_numpy()  # and the constant hardly at all
    sampled = min(1, MOST_OTHER_ROWS / (~true).sum())
    rows = true | (np.random.default_rng(0).random(len(true)) < sampled)
    weights = np.where(true, 1, 1 / sampled) * BOUNDARIES * corpora[0].share / (true.sum() or len(true) / 10)
    return np.hstack([signs, signs * contrast])[rows], true[rows], weights[rows]


def fit(sets):
    x, y, weights = map(np.concatenate, zip(*map(regression_rows, sets), strict=True))
    model = LogisticRegression(C=1 / PENALTY, fit_intercept=False, solver="newton-cholesky").fit(x, y, weights)
    mean, difference = model.coef_.reshape(2, -1) / [[1], [2 * np.sqrt(2)]]
    table = pd.DataFrame({"written": mean - difference, "spoken": mean + difference}, sets[0][0].signs.columns)
    table.loc["constant"] *= 10
    return table.round(2).rename_axis("sign") + 0.0


def tolerance_for(name):
    return 0 if name.startswith(EXACT) else 2


def scores(one, weights):
    odds = cohesion.log_odds(one.talk, one.signs, weights)
    found = cohesion.boundary_probabilities(one.talk, odds) >= TopicOptions().topic_threshold
    table = evaluate(found[one.known], one.true[one.known], one.talk.dialogue[one.known], np.random.default_rng(0))
    return table["f1"][tolerance_for(one.name)], 100 * found[one.known].mean()


def write_weights():
    tables = {}
    for with_meaning in (False, True):
        sets, rows = training(with_meaning), {}
        tables[with_meaning] = weights = fit(sets)
        for source in dict.fromkeys(one[0].name.split(",")[0] for one in sets):
            others = fit([one for one in sets if not one[0].name.startswith(source)])
            for (one,) in (one for one in sets[::2] if one[0].name.startswith(source)):
                rows[one.name] = 100 * one.true[one.known].mean(), *scores(one, weights), scores(one, others)[0]
        print(f"With{'' if with_meaning else 'out'} embeddings")
        show(pd.DataFrame(rows, ["true in 100", "f1", "found in 100", "f1 with the others' weights"]).T)
    pd.concat(tables, names=["with_meaning"]).to_csv(str(cohesion.WEIGHTS_FILE), lineterminator="\n")


def after_learning(name, table, encoder, count, draws=3):
    """F1 and Pk on the other dialogues, when `count` keep their labels: the means over some draws."""
    table, found = table.reset_index(drop=True), []
    positions = episodes(table, topic_labels(table))["position"].to_numpy(float, na_value=np.nan)
    true = positions == 1
    names, dialogues = labelled(table)["dialogue"].unique(), pd.factorize(table["dialogue"])[0]
    for rng in map(np.random.default_rng, range(draws)):
        taught = table["dialogue"].isin(rng.choice(names, count, replace=False)).to_numpy()
        result = infotalk.topics(table.assign(topic=table["topic"].where(taught)), embedding_model=encoder, quiet=True)
        starts = result.utterances["topic_auto_position"].eq(1).to_numpy(bool)
        tested = labelled_stretch(positions, dialogues) & ~taught
        found.append(evaluate(starts[tested], true[tested], dialogues[tested], rng))
    return pd.concat(found).groupby("tolerance").mean().loc[tolerance_for(name)]


def show(table):
    print(table.to_string(na_rep="", float_format="{:.3f}".format), end="\n\n", flush=True)


def measure():
    rows = {}
    for name, table in measured().items():
        table, encoder = table.filter(["dialogue", "speaker", "text", "start", "end", "topic"]), encoder_for(name)
        encoders = {"no encoder": "none", "encoder": encoder}
        encoders |= {"multilingual": MULTILINGUAL_ENCODER} if name in EXACT else {}
        for label, one in encoders.items():
            result = infotalk.topics(table, embedding_model=one, topic_method="cohesion", quiet=True)
            by_method = result.boundaries.set_index(["tolerance", "method"]).loc[tolerance_for(name)]
            rows[name, "texttiling"], rows[name, label] = by_method.loc["texttiling"], by_method.loc["cohesion"]
        if "half" not in name:
            count = min(20, labelled(table)["dialogue"].nunique() // 2)
            rows[name, f"{count} labelled"] = after_learning(name, table, encoder, count)
    show(pd.DataFrame(rows).T[["f1", "f1_chance", "pk", "n_found", "n_true"]])


if __name__ == "__main__":
    embedder.embed = embed_once
    write_weights() if sys.argv[1:] == ["fit"] else measure()
