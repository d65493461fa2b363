"""Fit the segmenter's built-in weights, and measure it on talk that had no part in its design or its fit.

python studies/segmenter.py          the manual's tables
python studies/segmenter.py fit      the two tables of weights in infotalk/analyses/topics/cohesion.py

Each corpus is split in two. Its first, third, fifth dialogue and so on served to choose the signs, and give the
weights. The others are only measured, with weights that were fitted without any of that corpus. The juries and Miami
are only measured. Either command takes several minutes of one core, most of it in the sentence encoders.

persuasion_topics.csv lists the utterances, counted from 1, that start a topic in 60 chats of Persuasion for Good. These
are model-labelled, so no weight is fitted on them.
"""

import os
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment, minimize
from scipy.special import expit

import infotalk
from infotalk.analyses.topics import cohesion
from infotalk.analyses.topics.boundaries import evaluate
from infotalk.analyses.topics.episodes import episodes, labelled_stretch, topic_labels
from infotalk.analyses.topics.questions import with_unmarked_questions
from infotalk.analyses.topics.segmenter import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from infotalk.analyses.topics.signs import usual_topic_length, without_common_part
from infotalk.analyses.topics.stream import encode_stream
from infotalk.models.neural import embedder
from infotalk.models.neural.loading import find_model
from infotalk.options.running import DeviceOptions

DATA = Path(os.environ.get("INFOTALK_SHARED", Path(__file__).parents[2] / "shared")) / "data"
COLUMNS = ["dialogue", "speaker", "text", "start", "end", "topic"]
FITTED = ("DialSeg711", "SuperDialseg", "Map Task", "AMI", "Paco-Cheese", "Switchboard")
NOT_ENGLISH = ("Paco-Cheese", "Miami")
SHORT = ("DialSeg711", "SuperDialseg", "Persuasion")  # scored on the very utterance; all others within 2
BOUNDARIES_A_CORPUS = 100  # what each corpus counts as in the fit, whatever its size
PENALTY = 3
VECTORS = {}  # by encoder and text


def embed_once(texts, source, options, advance, embed=embedder.embed):
    """The same utterances are segmented many times over, so their embeddings are kept."""
    known, (codes, distinct) = VECTORS.setdefault(source.name, {}), pd.factorize(texts)
    if new := [text for text in distinct if text not in known]:
        vectors, rows = embed(pd.Series(new), source, options, advance)
        known.update(zip(new, vectors[rows], strict=True))
    return np.array([known[text] for text in distinct]), codes


def encoder_for(name):
    return MULTILINGUAL_ENCODER if name.startswith(NOT_ENGLISH) else ENGLISH_ENCODER


def embeddings(name, texts):
    return embed_once(texts, find_model(encoder_for(name)), DeviceOptions(), lambda count: None)


def read(path):
    return infotalk.read(DATA / path, quiet=True).utterances


def timed_map_task():
    """The table of moves, which has the transactions, with the times of the NXT release."""
    keys = ["dialogue", "speaker"]
    timed, moves = read("maptask/nxt"), read("maptask/moves.csv")
    timed, moves = (table.assign(move=table.groupby(keys).cumcount()) for table in (timed, moves))
    return moves.merge(timed[[*keys, "move", "start", "end"]], "left", on=[*keys, "move"])


def spliced(table, shortest, longest, count):
    """Invented dialogues of six stretches each, taken from the middle of different real ones."""
    rng = np.random.default_rng(0)
    dialogues = [rows for _, rows in table.groupby("dialogue") if len(rows) > 3 * longest]
    stretches = []
    for number in range(count):
        for topic, source in enumerate(rng.choice(len(dialogues), 6, replace=False)):
            start = rng.integers(longest, len(dialogues[source]) - longest)
            rows = dialogues[source].iloc[start : start + rng.integers(shortest, longest + 1)]
            codes, names = pd.factorize(rows["speaker"])
            # Either speaker may come first, or the speaker's number would give the splice away.
            speakers = rng.permutation(max(len(names), 2))[codes]
            stretches.append(rows[["text"]].assign(dialogue=number, speaker=speakers, topic=topic))
    return pd.concat(stretches, ignore_index=True)


def juries(count=40):
    """Each jury's rounds, which are on different cases, as one dialogue."""
    table = read("teams/juries.csv")
    table = table[["speaker", "text"]].assign(dialogue=table["dialogue"].str.split("r").str[0], topic=table["dialogue"])
    several = table[table.groupby("dialogue")["topic"].transform("nunique") > 1]
    return several[pd.factorize(several["dialogue"])[0] < count]


def persuasion():
    labels = pd.read_csv(Path(__file__).with_name("persuasion_topics.csv"), dtype=str, index_col="dialogue")
    starts = {(dialogue, int(place)) for dialogue, places in labels["topic_starts"].items() for place in places.split()}
    table = read("persuasion/talk.csv")
    table = table[table["dialogue"].isin(labels.index)]
    return table.assign(
        topic=np.cumsum([row in starts for row in zip(table["dialogue"], table["position"], strict=True)])
    )


@cache
def split_corpora():
    paco = read("paco_cheese/paco-cheese.csv")
    return {
        "Persuasion": persuasion(),
        "DialSeg711": read("topics/dialseg711.csv"),
        "SuperDialseg": read("topics/superdialseg.csv"),
        "Paco-Cheese": paco[paco.groupby("dialogue")["topic"].transform("count") > 0],
        "Map Task": timed_map_task(),
        "AMI": read("ami/meetings.csv"),
        "Tangrams": read("tangrams/messages.csv").rename(columns={"round": "topic"}),
    }


def half(table, which):
    return table[pd.factorize(table["dialogue"])[0] % 2 == which]


def fitted_corpora():
    corpora = {name: half(table, 0) for name, table in split_corpora().items() if name in FITTED}
    return corpora | {"Switchboard": spliced(read("switchboard/train.csv"), shortest=4, longest=40, count=30)}


def measured_corpora():
    corpora = {name: half(table, 1) for name, table in split_corpora().items()}
    for name in ("Paco-Cheese", "Map Task"):
        corpora[f"{name}, no times"] = corpora[name].drop(columns=["start", "end"])
    chats = corpora["Persuasion"]
    corpora["Persuasion, no question marks"] = chats.assign(text=chats["text"].str.replace("?", ""))
    corpora |= {"Juries": juries(), "Miami": spliced(read("miami"), shortest=20, longest=60, count=20)}
    return {name: table.filter(COLUMNS).reset_index(drop=True) for name, table in corpora.items()}


def labelled_starts(table):
    """The rows that start a labelled topic, and those of which the labels say whether they do."""
    positions = episodes(table, topic_labels(table))["position"].to_numpy(float, na_value=np.nan)
    return positions == 1, labelled_stretch(positions, pd.factorize(table["dialogue"])[0])


def examples(name, table, with_meaning):
    """A corpus's signs, with whether each row is a boundary and the log odds that its dialogue's length gives it."""
    table = table.reset_index(drop=True)
    talk, spoken = encode_stream(table)
    talk = with_unmarked_questions(talk)
    if with_meaning:
        vectors, meaning = embeddings(name, table["text"].iloc[spoken])
        talk = replace(talk, meaning=meaning, vectors=without_common_part(vectors, meaning, talk.n_words))
    true, known = labelled_starts(table)
    rows = cohesion.evidence(talk).assign(true=true[spoken], offset=-np.log(usual_topic_length(talk))[talk.dialogue])
    return rows[known[spoken] & ~talk.opens].assign(corpus=name)


@cache
def all_examples(with_meaning):
    return pd.concat(examples(name, table, with_meaning) for name, table in fitted_corpora().items())


def fit(with_meaning, left_out=""):
    """A logistic regression in which each corpus has a level of its own, and so only the signs' weights are shared."""
    rows = all_examples(with_meaning)
    rows = rows[rows["corpus"] != left_out]
    signs = rows.drop(columns=["true", "offset", "corpus"])
    features = np.hstack([signs, pd.get_dummies(rows["corpus"])]).astype(float)
    true, offset = rows["true"].to_numpy(float), rows["offset"].to_numpy()
    counts = BOUNDARIES_A_CORPUS / rows.groupby("corpus")["true"].transform("sum").to_numpy()
    penalty = np.where(np.arange(features.shape[1]) < signs.shape[1], PENALTY, 0)

    def cost(weights):
        odds = offset + features @ weights
        misfit = counts @ (np.logaddexp(0, odds) - true * odds) + penalty @ weights**2 / 2
        return misfit, (counts * (expit(odds) - true)) @ features + penalty * weights

    best = minimize(cost, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x
    return {name: round(float(weight), 2) for name, weight in zip(signs, best, strict=False)}


def simple_rule(name, table):
    """The top quarter of utterances by their cosine to the next, less twice their larger cosine to the two before."""
    vectors, rows = embeddings(name, table["text"].fillna(""))
    vectors, dialogues = vectors[rows], pd.factorize(table["dialogue"])[0]

    def cosine(shift):
        return np.where(np.roll(dialogues, shift) == dialogues, (vectors * np.roll(vectors, shift, 0)).sum(1), np.nan)

    scores = np.nan_to_num(cosine(-1)) - 2 * np.fmax(cosine(1), cosine(2))
    return scores > np.nanquantile(scores, 0.75)


def found_starts(table, **options):
    result = infotalk.topics(table, quiet=True, **options)
    return result.utterances["topic_auto_position"].eq(1).to_numpy(bool)


def agreement(name, table, found, among=True):
    true, known = labelled_starts(table)
    rows, dialogues, speakers = known & among, pd.factorize(table["dialogue"])[0], pd.factorize(table["speaker"])[0]
    scores = evaluate(found[rows], true[rows], dialogues[rows], np.random.default_rng(0), speakers=speakers[rows])
    return scores.set_index("tolerance").loc[0 if name.startswith(SHORT) else 2]


def right_initiators(table, found):
    """Of the found changes of topic within 2 utterances of a labelled one, the share that name its initiator."""
    (true, known), dialogues = labelled_starts(table), pd.factorize(table["dialogue"])[0]
    inner = known & np.roll(known, 1) & (np.roll(dialogues, 1) == dialogues)
    ours, theirs = np.flatnonzero(found & inner), np.flatnonzero(true & inner)
    distance = np.abs(ours[:, None] - theirs)
    is_near = (distance <= 2) & (dialogues[ours, None] == dialogues[theirs])
    left, right = linear_sum_assignment(np.where(is_near, distance, len(table)))
    paired, speakers = is_near[left, right], table["speaker"].to_numpy()
    return (speakers[ours[left[paired]]] == speakers[theirs[right[paired]]]).mean(), paired.sum()


def one_by_one(name, table, encoder, most=20):
    """The F1 of dialogues that are each segmented as a corpus of their own."""
    table = table[pd.factorize(table["dialogue"])[0] < most]
    dialogues = table.drop(columns="topic").groupby("dialogue", sort=False)
    found = np.concatenate([found_starts(rows, embedding_model=encoder) for _, rows in dialogues])
    return agreement(name, table, found)["f1"]


def after_learning(name, table, encoder, unlearned, draws=3):
    """The F1 on the other dialogues when 20 keep their labels, or two thirds if that is fewer, and the gain in it."""
    names, scores = table["dialogue"].unique(), []
    for rng in map(np.random.default_rng, range(draws)):
        taught = table["dialogue"].isin(rng.choice(names, min(20, 2 * len(names) // 3), replace=False)).to_numpy()
        learned = found_starts(table.assign(topic=table["topic"].where(taught)), embedding_model=encoder)
        scores.append([agreement(name, table, found, among=~taught)["f1"] for found in (learned, unlearned)])
    with_labels, without = np.mean(scores, axis=0)
    return with_labels, with_labels - without


def measure(name, table):
    unlabelled = table.drop(columns="topic")
    baselines = {"texttiling": found_starts(unlabelled, topic_method="texttiling"), "rule": simple_rule(name, table)}
    row = {("baseline", method): agreement(name, table, found)["f1"] for method, found in baselines.items()}
    for label, encoder in {"no encoder": "none", "encoder": encoder_for(name)}.items():
        found = found_starts(unlabelled, embedding_model=encoder)
        scores = agreement(name, table, found)
        figures = {"f1": scores["f1"], "chance": scores["f1_chance"], "pk": scores["pk"]}
        figures["found/true"] = scores["n_found"] / scores["n_true"]
        figures["initiator"], figures["of"] = right_initiators(table, found)
        figures["alone"] = one_by_one(name, table, encoder)
        figures["labels"], figures["gain"] = after_learning(name, table, encoder, found)
        row |= {(label, figure): value for figure, value in figures.items()}
    return row


def print_accuracy():
    rows = {}
    for name, table in measured_corpora().items():
        corpus = name.partition(",")[0]
        weights = {"WEIGHTS": fit(False, left_out=corpus), "WEIGHTS_WITH_MEANING": fit(True, left_out=corpus)}
        with mock.patch.multiple(cohesion, **weights):
            rows[name] = measure(name, table)
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table.mean()
    for label in ("baseline", "no encoder", "encoder"):
        print(label, table[label].to_string(float_format="{:.3f}".format), sep="\n", end="\n\n")


if __name__ == "__main__":
    embedder.embed = embed_once
    if sys.argv[1:] == ["fit"]:
        print("WEIGHTS =", fit(with_meaning=False))
        print("WEIGHTS_WITH_MEANING =", fit(with_meaning=True))
    else:
        print_accuracy()
