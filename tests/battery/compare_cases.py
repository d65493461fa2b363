"""The battery's cases for what else may differ between the groups of a comparison."""

from functools import cache

import numpy as np
import pandas as pd

import infotalk
from battery import talk

QUIET = {"quiet": True, "language": "en"}
BARE = {"tagger": "none", "draws": 0, **QUIET}
OF_TURNS = "question_rate,backchannel_rate,repair_rate,uptake"
OF_BITS = "h_alone,h_context,bits_alone,h_alone_sd,n_utterances"


def of_turns(table):
    return infotalk.compare(infotalk.turns(table, **QUIET), by="condition", measures=OF_TURNS, **BARE)


def of_everything(table):
    return infotalk.compare(table, by="condition", model="ngram", **BARE)


def one_role_says_more(rng):
    """Random words. In one condition the second speaker's lines are twice as long."""
    table = talk.conditions(talk.real("switchboard", rng, 16, 40), rng)
    is_doubled = (table["condition"] == "x") & (table["speaker"] == "B")
    table["text"] = table["text"].mask(is_doubled, table["text"] + " " + table["text"])
    return of_everything(talk.salad(table, rng).drop(columns="pos"))


def team_sizes(rng):
    """Random words, from teams of two in one condition and of four in the other."""
    table = talk.conditions(talk.salad(talk.real("switchboard", rng, 12, 50), rng).drop(columns="pos"), rng)
    size = table["condition"].map({"x": 2, "y": 4})
    seat = pd.Series(rng.integers(1, size)).groupby(table["dialogue"]).cumsum() % size
    return of_everything(table.assign(speaker=table["dialogue"] + "-" + seat.astype(str)))


def of_values(values, **columns):
    """Dialogues of two lines, with one value and one label in each column."""
    rows = pd.DataFrame({"dialogue": np.arange(len(values)), "value": values, **columns})
    return pd.concat([rows.assign(speaker="doctor"), rows.assign(speaker="patient")]).sort_values("dialogue")


def compared(table, **options):
    return infotalk.compare(table, by="condition", measures="value", **QUIET | options)


def rare_event(rng, rate=0.25):
    """Five dialogues against 55. In those, an event comes 0.25 times a dialogue, and in the five `rate` times."""
    is_few, lengths = np.arange(60) < 5, rng.integers(35, 45, 60)
    counts = rng.poisson(np.where(is_few, rate, 0.25) * lengths / 40)
    return compared(of_values(counts / lengths, condition=np.where(is_few, "x", "y")))


def by_age(rng, effect=0.0):
    """The value follows age and ward. One condition is older, and more often on the last ward."""
    is_x = np.arange(40) % 2
    age, ward = rng.normal(40 + 10 * is_x, 10), rng.binomial(2, 0.4 + 0.2 * is_x)
    columns = {"condition": np.where(is_x, "x", "y"), "age": age, "ward": np.array(list("abc"))[ward]}
    values = age / 5 + ward**2 + effect * is_x + rng.normal(size=40)
    return compared(of_values(values, **columns), covariates="age,ward")


def by_site(rng, shares=(0.15, 0.15, 0.85, 0.85), effect=0.0):
    """The value differs by site, and `shares` says how much of each site is in one condition. Nobody names the site."""
    site = np.arange(80) % len(shares)
    is_x = np.arange(80) / 80 < np.array(shares)[site]
    values = rng.normal(size=len(shares))[site] + effect * is_x + rng.normal(size=80)
    return compared(of_values(values, condition=np.where(is_x, "x", "y"), place=[f"site {code}" for code in site]))


def few_doctors(rng, effect=0.0, uneven=False):
    """Forty patients of two or three doctors who differ, or of one and a locum. Each sees both conditions."""
    number = np.arange(40)
    doctor = (number // 2 % 2, number // 2 % 3, number == 0)[0 if uneven else rng.integers(3)] * 1
    is_x = number < np.where(doctor, 30, 10) if uneven else number % 2
    table = of_values(
        rng.normal(0, 2, 3)[doctor] + effect * is_x + rng.normal(size=40), condition=np.where(is_x, "x", "y")
    )
    is_doctor = table["speaker"] == "doctor"
    return compared(table.assign(participant=np.where(is_doctor, -1 - doctor[table["dialogue"]], table["dialogue"])))


def practice(rng, pair=0.0, groups=12, in_order=True):
    """In groups of four, each pair meets twice running, and everybody improves by 0.4 SD a session."""
    rounds = (((0, 1), (2, 3)), ((0, 2), (1, 3)), ((0, 3), (1, 2)))
    rows = [
        (f"{group}-{a}{b}-{again}", role, 4 * group + own, 2 * stage + again)
        for group in range(groups)
        for stage, pairs in enumerate(rounds)
        for a, b in pairs
        for again in range(2)
        for role, own in (("AB"[again], a), ("BA"[again], b))
    ]
    table = pd.DataFrame(rows, columns=["dialogue", "speaker", "participant", "session"])
    with_partner = table.groupby([table["participant"], table["session"] // 2]).ngroup()
    table["value"] = (
        rng.normal(size=len(table)) + 0.4 * table["session"] + rng.normal(0, pair, len(table))[with_partner]
    )
    table = table.drop(columns="session") if in_order else table.sample(frac=1, random_state=rng)
    return infotalk.compare(table, by="participant", measures="value", **QUIET)


@cache
def as_typed():
    table = pd.read_csv(talk.DATA / talk.FILES["switchboard"], dtype="str", keep_default_na=False, nrows=40_000)
    return dict(list(table[["dialogue", "speaker", "text"]].groupby("dialogue")))


def calls(rng, count=16, most=60):
    """Real calls as they were typed, with capitals and punctuation, in random conditions."""
    dialogues = as_typed()
    keys = rng.choice(list(dialogues), count, replace=False)
    return talk.conditions(pd.concat([dialogues[key].head(most) for key in keys], ignore_index=True), rng)


def a_line_a_turn(table):
    """Condition y has each turn on one line."""
    is_new = table[["dialogue", "speaker"]].ne(table[["dialogue", "speaker"]].shift()).any(axis=1)
    lines = table.groupby((is_new | (table["condition"] == "x")).cumsum())
    return lines.first().assign(text=lines["text"].agg(" ".join))


def cut_at_commas(table):
    """Condition y starts a new line after each comma, as a recogniser does after a pause."""
    texts = table["text"].str.replace(", ", ",\n").where(table["condition"] == "y", table["text"])
    return table.assign(text=texts.str.split("\n")).explode("text", ignore_index=True)


def by_another_hand(table):
    """Condition y has no capitals, punctuation or hesitations, and spells its feedback in another way."""
    texts = table["text"].str.lower().str.replace(r"[.,?!]|\b(uh|um)\b(?!-)", "", regex=True)
    texts = texts.str.replace("uh-huh", "mhm").str.split().str.join(" ")
    return table.assign(text=texts.where(table["condition"] == "y", table["text"]))


def of_bits_and_turns(table):
    measured = infotalk.turns(infotalk.score(table, model="ngram", **QUIET), **QUIET)
    return infotalk.compare(measured, by="condition", measures=f"{OF_BITS},{OF_TURNS}", **BARE)


def echoes_in_other_lines(rng):
    table = calls(rng, 30)
    echoing = talk.echoing(table, rng, 0.6)
    return of_turns(a_line_a_turn(table.assign(text=echoing["text"].where(table["condition"] == "x", table["text"]))))


NULLS = (
    ("random words, one role saying more in one condition", "contrast", one_role_says_more, 0.5),
    ("random words, in teams of two and of four", "contrast", team_sizes, 0.5),
    ("a rare event in groups of 5 and 55", "contrast", rare_event),
    ("a value that follows a covariate", "contrast", by_age),
    ("conditions that lean toward unnamed sites", "contrast", by_site),
    ("whole unnamed sites in each condition", "contrast", lambda rng: by_site(rng, (0, 0, 0, 1, 1, 1))),
    ("a few doctors who see both conditions", "contrast", few_doctors),
    ("two doctors who see the conditions unevenly", "contrast", lambda rng: few_doctors(rng, uneven=True)),
    ("practice, in pairs who meet twice running", "variance", practice),
    ("practice, by a column of sessions", "variance", lambda rng: practice(rng, in_order=False), 1),
    ("one condition typed a line a turn", "contrast amount", lambda rng: of_turns(a_line_a_turn(calls(rng))), 1),
    ("one condition cut at its commas", "contrast amount", lambda rng: of_turns(cut_at_commas(calls(rng))), 1),
    (
        "one condition typed by another hand",
        "contrast amount",
        lambda rng: of_bits_and_turns(by_another_hand(calls(rng))),
        1,
    ),
)
PLANTS = (
    ("an event that is common in a group of 5", "contrast", lambda rng: rare_event(rng, 6)),
    ("a difference beyond a covariate", "contrast", lambda rng: by_age(rng, 1.5)),
    ("a difference within unnamed sites", "contrast", lambda rng: by_site(rng, effect=2), 1),
    ("a few doctors, and conditions 1.5 SD apart", "contrast", lambda rng: few_doctors(rng, 1.5)),
    ("pairs who differ, and also practise", "variance:pair", lambda rng: practice(rng, 1.5, groups=24), 1),
    ("one condition echoes, and is cut otherwise", "contrast:uptake", echoes_in_other_lines, 1),
)
