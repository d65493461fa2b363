"""The battery's table: what each corpus is, what is run on it, and which claims must not, or must, be found."""

import tempfile
from importlib import import_module
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import soundfile
from synthetic_speech import RATE, dialogue

import infotalk
from battery import own, people, talk, topic_cases
from battery.cache_model import CacheModel
from battery.case import Case
from battery.gain_model import NETWORK, standing_in
from battery.limits import with_false_findings, with_plain_verdicts
from infotalk.analyses.information import step as score

QUIET = {"quiet": True, "language": "en"}
PAIRS = {"draws": 19, **QUIET}
TRENDS = "dialogue_trend topic_trend initiator_trend responder_trend role_gap convergence evenness"
OF_ORDER = f"{TRENDS} order slow_changes peaks_at_boundaries"


def analyze(table, **options):
    return infotalk.analyze(table, model="ngram", tagger="auto" if "pos" in table else "none", **PAIRS | options)


def pairs(table, **options):
    return infotalk.similarity(
        infotalk.alignment(table, tagger="none", **PAIRS | options), tagger="none", **PAIRS | options
    )


def trends(table, **options):
    return infotalk.trends(table, **QUIET | options)


def in_context(table, model=None):
    if model:
        return trends(infotalk.score(table, model=model, **QUIET))
    with mock.patch.object(score, "choose_scorer", lambda *_, **__: CacheModel()):
        return trends(infotalk.score(table, model="cache", **QUIET))


def scored(table):
    return infotalk.score(table, model="ngram", **QUIET)


def compare(table, by, **options):
    return infotalk.compare(table, by=by, tagger="none", **QUIET | {"draws": 0} | options)


def predict(table, outcome, **options):
    outcomes = outcome.rename("y").rename_axis("dialogue").reset_index()
    return infotalk.predict(
        table, outcomes=outcomes, tagger="none", **QUIET | {"draws": 0, "permutations": 199} | options
    )


def shuffled(table, rng):
    return infotalk.surrogate(table, "order", rng.integers(1000))


def z(values):
    return (values - values.mean()) / values.std()


def noise(table, rng):
    return pd.Series(rng.normal(size=table["dialogue"].nunique()), table["dialogue"].unique())


def doctors(rng):
    slopes = rng.normal(0, 0.15, 4)
    table = talk.series(rng, lambda rows: slopes[rows.index // 120 % 4] * np.log(rows["place"]), count=40)
    return trends(
        table.assign(
            participant=np.where(table["speaker"] == "A", (table.index // 120 % 4).astype(str), table["dialogue"])
        )
    )


def like_lengths(rng, measure=pairs):
    """Some dialogues are wordier than others, and lengths drift within each."""
    table = talk.real("switchboard", rng, 20, 80)
    bag, level = table["text"].str.split().explode().to_numpy(object), table["dialogue"].map(noise(table, rng))
    lengths = np.exp(1.6 + 0.5 * level + 0.8 * talk.drifting(len(table), 0.95, rng)).round().clip(1, 80).astype(int)
    return measure(table.assign(text=[" ".join(rng.choice(bag, n)) for n in lengths]))


def long_script(rng):
    lengths = rng.integers(12, 40, 20)
    return trends(talk.series(rng, lambda rows: -1.5 * (rows["place"] <= lengths[rows.index // 120]), count=20))


def half_as_long(rng, content=talk.salad):
    """The real acts would differ by role, so they are dealt anew."""
    table = talk.conditions(content(talk.real("maptask", rng, 20), rng), rng)
    table["act"] = rng.permutation(table["act"])
    return compare(table[(table["condition"] == "x") | (table.groupby("dialogue").cumcount() < 50)], "condition,role")


def unequal_groups(rng):
    """The smaller group has words of its own, and just as many."""
    table = talk.conditions(talk.real("switchboard", rng, 32, 80), rng, 0.75)
    words = table["text"].str.split().explode()
    is_own = ~words.isin(words.value_counts().index[:100]) & (table["condition"] == "y")[words.index]
    table["text"] = (words + np.where(is_own, "q", "")).groupby(level=0).agg(" ".join)
    return compare(infotalk.score(table, model="ngram", **QUIET), "condition")


def by_length(rng, two_valued=False):
    table = talk.salad(talk.real("maptask", rng, 40, 120), rng)
    table = table[
        table.groupby("dialogue").cumcount() < table["dialogue"].map(noise(table, rng)).mul(20).add(60).clip(25)
    ]
    amount = (
        table.groupby("dialogue").size()
        if rng.random() < 0.5
        else table["text"].str.split().str.len().groupby(table["dialogue"]).sum()
    )
    outcome = z(amount) + 0.7 * noise(table, rng)
    return predict(table, outcome > outcome.median() if two_valued else outcome)


def with_copies(rng):
    table = talk.real("switchboard", rng, 25, 50)
    outcome = noise(table, rng)
    return predict(talk.copied(table, 8), pd.concat([outcome, outcome[:8].add_suffix(" (1)")]))


def by_echo(rng):
    """The outcome follows how much replies echo, which the words' frequencies do not show."""
    table = talk.salad(talk.real("switchboard", rng, 60, 60), rng).drop(columns="pos")
    share = noise(table, rng).rank(pct=True) * 0.6
    table = pd.concat(
        talk.echoing(rows.reset_index(drop=True), rng, share[key]) for key, rows in table.groupby("dialogue")
    )
    return predict(table.reset_index(drop=True), z(share) + 0.4 * noise(table, rng))


def by_a_word(rng):
    """The outcome follows one word, which takes the place of others."""
    table = talk.salad(talk.real("switchboard", rng, 40, 50), rng).drop(columns="pos")
    share = noise(table, rng).rank(pct=True)
    words = table["text"].str.split().explode()
    words = words.where(
        words != "the", np.where(rng.random(len(words)) < table["dialogue"].map(share)[words.index], "the", "thy")
    )
    return predict(table.assign(text=words.groupby(level=0).agg(" ".join)), z(share) + 0.3 * noise(table, rng))


def voices(rng, coupling):
    """Eight recorded dialogues, in which each turn's pitch follows the last by `coupling`."""
    with tempfile.TemporaryDirectory() as folder:
        tables = []
        for number in range(8):
            hertz = np.resize(rng.uniform([100, 180], [140, 240]), 30) * 2 ** (talk.drifting(30, coupling, rng) / 6)
            rows, sound = dialogue(f"d{number}", 30, hertz, rng.integers(2**31))
            soundfile.write(Path(folder, f"d{number}.wav"), sound, RATE)
            tables.append(rows)
        return infotalk.similarity(pd.concat(tables), audio=folder, tagger="none", **PAIRS)


def gain(table, rng, planted=False):
    """Languages are tagged at random. If `planted`, every second utterance repeats the one before, and those that gain
    most at their start are switches."""
    table = table.reset_index(drop=True)
    options = {"model": NETWORK, "pseudo_pairs": 200, "quiet": True}
    switch = rng.random(len(table)) < 0.3
    if planted:
        table["text"] = table["text"].where(table.index % 2 == 0).ffill()
        first = infotalk.gain(table, **options | {"pseudo_pairs": 0}).tokens.query("token_index == 1")
        rows = table.assign(position=table.groupby("dialogue").cumcount() + 1).merge(
            first, "left", on=["dialogue", "position"]
        )
        switch = (rows["ig"] > rows["ig"].quantile(0.7)).to_numpy()
    return infotalk.gain(table.assign(language=np.where(np.cumsum(switch) % 2, "spa", "eng")), **options)


def gain_of_stand_in(table, rng, planted=False):
    with standing_in():
        return gain(table, rng, planted)


def short(rng):
    table = talk.real("maptask", rng, 12, 20)
    return table.assign(text=table["text"].str.split().str[:8].str.join(" "))


NULLS = (
    Case(
        "random utterances and labels",
        f"{OF_ORDER} partner boundaries",
        lambda rng: analyze(talk.random_utterances(talk.any_real(rng), rng)),
    ),
    Case(
        "random words in real turns",
        f"{OF_ORDER} partner",
        lambda rng: analyze(talk.salad(talk.any_real(rng), rng)),
        slow=1,
    ),
    Case("real talk in a random order", OF_ORDER, lambda rng: analyze(shuffled(talk.any_real(rng), rng)), slow=1),
    Case(
        "juries, kept out: random words",
        f"{OF_ORDER} partner",
        lambda rng: analyze(talk.salad(talk.real("juries", rng, 24), rng)),
        slow=1,
    ),
    Case(
        "random words in 200 dialogues",
        "order partner",
        lambda rng: pairs(talk.salad(talk.real("switchboard", rng, 200, 60), rng)),
        slow=0.1,
    ),
    Case("random words, in turns whose lengths go together", "order partner", like_lengths, slow=0.5),
    Case(
        "a user's measures: random words in real turns",
        "order partner",
        lambda rng: own.coupled(talk.salad(talk.real("maptask", rng, 16, 80), rng)),
        slow=0.25,
    ),
    Case(
        "a user's measures: lengths go together", "order partner", lambda rng: like_lengths(rng, own.coupled), slow=0.25
    ),
    Case(
        "a user's measures: strangers after a scripted greeting",
        "order partner",
        lambda rng: own.coupled(
            talk.scripted(talk.strangers("switchboard", rng)), own.OF_WORDS | {"gap": own.length_gap}
        ),
        slow=0.25,
    ),
    Case("noise in 300 short dialogues", TRENDS, lambda rng: trends(talk.series(rng, count=300).query("place <= 30"))),
    Case("noise after a script of up to a third", TRENDS, long_script),
    Case(
        "labels that say nothing of real talk",
        "boundaries",
        lambda rng: infotalk.topics(talk.random_topics(talk.real("maptask", rng, 20, 150), rng), **QUIET),
    ),
    Case(
        "strangers after a scripted greeting",
        "order partner",
        lambda rng: pairs(talk.scripted(talk.strangers(("maptask", "switchboard")[rng.integers(2)], rng))),
    ),
    Case(
        "strangers, each dialogue twice",
        "order partner",
        lambda rng: pairs(talk.copied(talk.strangers("switchboard", rng, 10))),
    ),
    Case(
        "strangers with one map, matched", "order partner", lambda rng: pairs(talk.same_map(rng), match="map"), slow=0.5
    ),
    Case(
        "strangers, in meaning",
        "order:semantic_cosine",
        lambda rng: infotalk.alignment(
            talk.strangers("switchboard", rng, 10).groupby("dialogue").head(50),
            tagger="none",
            embedding_model="sentence-transformers/all-MiniLM-L6-v2",
            **PAIRS,
        ),
        slow=0.1,
    ),
    Case(
        "independent drifting series, high at first",
        "order",
        lambda rng: infotalk.spectra(talk.series(rng, lambda rows: 4 * (rows["place"] <= 4), weight=0.5), **PAIRS),
    ),
    Case(
        "noise after a scripted opening",
        f"{TRENDS} label",
        lambda rng: trends(talk.series(rng, lambda rows: 3.0 * (rows["place"] <= 10) / rows["place"]), by="act"),
    ),
    Case(
        "a trend over the dialogue alone",
        "topic_trend initiator_trend responder_trend role_gap label",
        lambda rng: trends(talk.series(rng, lambda rows: -0.3 * np.log(rows["place"])), by="act"),
    ),
    Case("four doctors with slopes around 0", "dialogue_trend", doctors),
    Case(
        "one to five drifting dialogues",
        "dialogue_trend topic_trend",
        lambda rng: trends(talk.series(rng, count=rng.integers(1, 6), weight=0.3)),
    ),
    Case("shuffled talk, in a word cache's context", TRENDS, lambda rng: in_context(shuffled(talk.any_real(rng), rng))),
    Case(
        "shuffled talk, in the n-gram's context",
        TRENDS,
        lambda rng: trends(shuffled(talk.any_real(rng, count=24, most=150), rng), model="ngram"),
        slow=0.25,
    ),
    Case(
        "random utterances, in a word cache's context",
        "context",
        lambda rng: in_context(talk.random_utterances(talk.any_real(rng, count=24, most=40), rng)),
    ),
    Case(
        "random words in six to ten dialogues, in the n-gram's context",
        "context",
        lambda rng: scored(talk.salad(talk.real("maptask", rng, rng.integers(6, 11), 150), rng)),
    ),
    Case(
        "talk that follows a task's stages, in the n-gram's context",
        "context",
        lambda rng: scored(talk.by_stage(talk.real("maptask", rng, 24, 60), rng)),
    ),
    Case(
        "talk that follows a task's stages, in a word cache's context",
        "context",
        lambda rng: in_context(talk.by_stage(talk.real("maptask", rng, 24, 60), rng)),
    ),
    Case(
        "shuffled talk, in distilgpt2's context",
        TRENDS,
        lambda rng: in_context(shuffled(talk.real("maptask", rng, 8, 50), rng), NETWORK),
        slow=0.05,
    ),
    Case(
        "shuffled talk and random languages, by distilgpt2",
        "gain switch",
        lambda rng: gain(shuffled(short(rng), rng), rng),
        slow=0.05,
    ),
    Case(
        "shuffled talk and random languages, by a stand-in for gain's network",
        "gain switch",
        lambda rng: gain_of_stand_in(shuffled(short(rng), rng), rng),
        slow=1,
    ),
    Case(
        "shuffled talk after a scripted greeting, by the same stand-in",
        "gain",
        lambda rng: gain_of_stand_in(talk.scripted(shuffled(short(rng), rng)), rng),
        slow=0.5,
    ),
    Case("shuffled talk, labelled at turn starts", "boundaries", topic_cases.labelled_at_turn_starts, slow=0.5),
    Case(
        "shuffled talk, labelled away from the edges", "boundaries", topic_cases.labelled_away_from_the_edges, slow=0.5
    ),
    Case("shuffled talk, topics by meaning", topic_cases.TOPIC_TRENDS, topic_cases.by_meaning, slow=0.5),
    Case("shuffled talk, topics by MiniLM", topic_cases.TOPIC_TRENDS, topic_cases.by_real_encoder, slow=0.05),
    Case(
        "shuffled talk, topics learned at long turns",
        topic_cases.TOPIC_TRENDS,
        topic_cases.taught_to_cut_at_long_utterances,
        slow=0.5,
    ),
    Case("unrelated voices", "order partner", lambda rng: voices(rng, 0), slow=0.1),
    Case("random words by role, one condition half as long", "contrast", half_as_long, slow=1),
    Case(
        "real talk in random conditions, each twice",
        "contrast amount",
        lambda rng: compare(talk.copied(talk.conditions(talk.real("switchboard", rng, 14, 50), rng)), "condition"),
        slow=0.5,
    ),
    Case("like conditions of 24 and 8 dialogues", "contrast", unequal_groups, slow=1),
    Case("an outcome that follows length", "prediction measures_add effect", by_length, slow=0.25),
    Case(
        "two outcomes that follow length",
        "prediction measures_add effect",
        lambda rng: by_length(rng, two_valued=True),
        slow=0.25,
    ),
    Case("a random outcome, with copies", "prediction effect", with_copies, slow=1),
    Case("an outcome that follows one word", "measures_add", by_a_word, slow=0.25),
    *(Case(*one) for one in people.NULLS),
)
PLANTS = (
    Case(
        "replies echo a fifth of their words",
        "order:lexical_cosine order:coordination partner:lexrep_partner_rate",
        lambda rng: pairs(talk.echoing(talk.salad(talk.real("switchboard", rng, 24, 150), rng), rng)),
    ),
    Case(
        "a user's measures: replies echo a fifth",
        "order:echoed_words partner:shared_words",
        lambda rng: own.coupled(talk.echoing(talk.salad(talk.real("switchboard", rng, 16, 80), rng), rng)),
        slow=0.1,
    ),
    Case("series correlated at .45", "order:rp_mean", lambda rng: infotalk.spectra(talk.coupled(rng, 0.45), **PAIRS)),
    Case("drifting series", "slow_changes evenness", lambda rng: analyze(talk.series(rng, weight=0.3)), slow=1),
    Case(
        "a fall over the dialogue, and costly questions",
        "dialogue_trend label:ask",
        lambda rng: trends(
            talk.series(rng, lambda rows: 0.3 * (rows["act"] == "ask") - 0.2 * np.log(rows["place"]), count=30),
            by="act",
        ),
    ),
    Case(
        "a fall within topics",
        "topic_trend initiator_trend responder_trend",
        lambda rng: trends(talk.series(rng, lambda rows: -0.3 * np.log(rows["into"]))),
    ),
    Case(
        "the opener of a topic falls, the other rises",
        "role_gap",
        lambda rng: trends(talk.series(rng, lambda rows: np.where(rows["opener"], -0.25, 0.25) * np.log(rows["into"]))),
    ),
    Case(
        "peaks where topics start",
        "peaks_at_boundaries",
        lambda rng: infotalk.peaks(talk.series(rng, lambda rows: 2.0 * (rows["into"] == 1)), **QUIET),
    ),
    Case(
        "real labels of real talk",
        "boundaries",
        lambda rng: infotalk.topics(talk.real("maptask", rng, 20, 150), **QUIET),
    ),
    Case(
        "replies echo a tenth of random words, in the n-gram's context",
        "context",
        lambda rng: scored(talk.echoing(talk.salad(talk.real("maptask", rng, 10, 150), rng), rng, 0.1)),
    ),
    Case(
        "replies echo two fifths, in a word cache's context",
        "context",
        lambda rng: in_context(talk.echoing(talk.real("switchboard", rng, 24, 40), rng, 0.4)),
    ),
    Case(
        "repeats, and switches where the talk gains",
        "gain switch:first",
        lambda rng: gain(short(rng), rng, planted=True),
        slow=0.025,
    ),
    Case("a fall within automatic topics", "topic_trend", topic_cases.falling_in_spliced_talk, slow=0.25),
    Case("pitch follows the last turn's", "order:pitch_synchrony", lambda rng: voices(rng, 0.7), slow=0.05),
    Case(
        "followers echo, and say less",
        "contrast:lexical_cosine amount:n_words",
        lambda rng: compare(talk.echoing(talk.salad(talk.real("maptask", rng, 24, 150), rng), rng, 0.3, "f"), "role"),
    ),
    Case("an outcome that follows echoing", "prediction measures_add effect:lexical_cosine", by_echo, slow=0.1),
    *(Case(*one) for one in people.PLANTS),
)
# Every module named `*_cases.py` may add cases of its own.
for path in sorted(Path(__file__).parent.glob("*_cases.py")):
    module = import_module(f"battery.{path.stem}")
    NULLS += tuple(Case(*case) for case in getattr(module, "NULLS", ()))
    PLANTS += tuple(Case(*case) for case in getattr(module, "PLANTS", ()))


def rows_of(case, seed):
    """The claims that a case is about, from one run. An amount that really differs is no part of a null."""
    claims = case.run(np.random.default_rng([seed, len(case.name)])).claims
    if case.added_sections:
        claims = with_plain_verdicts(claims, case.added_sections)
    claims = claims[(claims["claim"] != "effect") | (claims["family"] != "amount")]
    parts = []
    for wanted in case.claims.split():
        kind, _, which = wanted.partition(":")
        is_named = claims[["measure", "level_a", "label"]].eq(which).any(axis=1) if which else True
        parts.append(claims[(claims["claim"] == kind) & is_named].assign(wanted=wanted, seed=seed))
    return with_false_findings(pd.concat(parts))
