"""A corpus in which nothing is so, and the nuisances that a control must keep. The grid runs every claim on each.

To add a nuisance, write a function of the corpus and a generator, and list it in `NUISANCES`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from battery import talk
from battery.transcript_cases import cut_at_backchannels, syllables, typed_by_several

DIALOGUES, UTTERANCES = 36, 44
FAREWELL = ["thanks a lot for your time today", "thanks a lot for your time", "well goodbye then", "goodbye then"]


class Nuisance(NamedTuple):
    """`makes_true` has the claims that are then right, as kinds or `kind:measure`. `options` go to `analyze`.

    With `amount`, it is also right that an amount of talk goes with the outcome or the person.
    """

    name: str
    change: Callable
    makes_true: str = ""
    options: tuple = ()


def _dealt(rng, count=DIALOGUES):
    return rng.permutation(count) % 2


def plain(rng, sizes=(UTTERANCES,) * DIALOGUES):
    """Unrelated utterances by two like speakers, with a random condition and a random outcome for each dialogue."""
    dialogue = np.repeat(np.arange(len(sizes)), sizes)
    columns = {
        "dialogue": dialogue,
        "speaker": np.array(["A", "B"])[np.cumsum(rng.random(len(dialogue)) < 0.7) % 2],
        "text": talk.by_wordiness(np.zeros(len(dialogue)), rng),
        "act": rng.choice(["ask", "tell", "agree"], len(dialogue)),
        "condition": np.array(["x", "y"])[_dealt(rng)[dialogue]],
        "outcome": rng.normal(size=len(sizes))[dialogue],
    }
    return pd.DataFrame(columns)


def finished(table, rng):
    """With times that follow syllables, tags that follow words, and topics and languages at random."""
    table = talk.random_topics(table.reset_index(drop=True), rng)
    words = table["text"].str.split().explode()
    codes, distinct = pd.factorize(words)
    seconds = pd.Series(np.array([syllables(word) for word in distinct])[codes]).groupby(words.index).sum()
    seconds *= rng.lognormal(np.log(0.2), 0.2, len(table))
    end = (seconds + rng.normal(0.3, 0.3, len(table)).clip(-0.1)).groupby(table["dialogue"]).cumsum() + 5
    language = np.where(rng.random(len(table)) < 0.05, "spa", "eng")
    names = table["dialogue"].map("d{:02}".format)
    return table.assign(dialogue=names, start=end - seconds, end=end, pos=talk.tagged(words), language=language)


def _following(table, cause, rng):
    """The condition and the outcome follow something that each dialogue has."""
    cause = (cause - cause.mean()) / cause.std()
    is_high = cause + rng.normal(0, 0.5, DIALOGUES) > 0
    outcome = cause + rng.normal(0, 0.5, DIALOGUES)
    return table.assign(condition=np.where(is_high, "x", "y")[table["dialogue"]], outcome=outcome[table["dialogue"]])


def lengths(table, rng):
    """Dialogues differ in length and in wordiness, which also drifts. The rest follows one role's words."""
    table = plain(rng, rng.integers(UTTERANCES // 2, 3 * UTTERANCES // 2, DIALOGUES))
    wordiness = rng.normal(0, 0.3, DIALOGUES)[table["dialogue"]] + 0.5 * talk.drifting(len(table), 0.9, rng)
    table = table.assign(text=talk.by_wordiness(wordiness, rng))
    of_one_role = (table["text"].str.count(" ") + 1).where(table["speaker"] == "A", 0)
    return _following(table, of_one_role.groupby(table["dialogue"]).sum().to_numpy(), rng)


def team_size(table, rng):
    sizes = 2 + rng.permutation(DIALOGUES) % 3
    speakers = np.array(list("ABCD"))[rng.integers(sizes[table["dialogue"]])]
    return _following(table.assign(speaker=speakers), sizes, rng)


def _script(table, rng, lines):
    """The same lines, with the same codes, for every dialogue. Either speaker may begin."""
    script = table.groupby("dialogue").head(len(lines))
    place = script.groupby("dialogue").cumcount().to_numpy()
    speakers = np.array(["A", "B"])[(place + rng.integers(2, size=DIALOGUES)[script["dialogue"]]) % 2]
    return script.assign(text=np.array(lines)[place], speaker=speakers, act=np.array(["ask", "agree"])[place % 2])


def opening(table, rng):
    return pd.concat([_script(table, rng, talk.GREETING), table]).sort_values("dialogue", kind="stable")


def closing(table, rng):
    table = plain(rng, rng.integers(UTTERANCES - 12, UTTERANCES + 12, DIALOGUES))
    return pd.concat([table, _script(table, rng, FAREWELL)]).sort_values("dialogue", kind="stable")


def dialect(table, rng):
    """Half of the dialogues spell the ten commonest words otherwise. Milder spellings can escape a single run."""
    words = table["text"].str.split().explode()
    is_respelt = words.isin(words.value_counts().index[:10]) & (_dealt(rng)[table["dialogue"]][words.index] == 1)
    return table.assign(text=words.mask(is_respelt, words + "h").groupby(level=0).agg(" ".join))


def cut_lines(table, rng):
    table = cut_at_backchannels(table, rng, 0.03)
    return table.assign(act=rng.choice(table["act"], len(table)))


def a_line_a_turn(table, rng):
    """One condition was typed with all of a turn on one line."""
    opens = (table[["dialogue", "speaker"]] != table[["dialogue", "speaker"]].shift()).any(axis=1)
    lines = table.groupby((opens | (table["condition"] == "x")).cumsum())
    return lines.first().assign(text=lines["text"].agg(" ".join))


def _with_habit(texts, word, rates, rng):
    """A filler takes the place of some words."""
    words = texts.reset_index(drop=True).str.split().explode()
    return words.mask(rng.random(len(words)) < rates[words.index], word).groupby(level=0).agg(" ".join).to_numpy()


def recurring_people(table, rng):
    """Twelve pairs meet three times, under their names. People have habits, and pairs a condition and a skill."""
    pair = table["dialogue"] // 3
    person = 2 * pair + (table["speaker"] == "B")
    return table.assign(
        role=table["speaker"],
        speaker=np.array(
            [f"{first}{last}" for first in ("Al", "Bo", "Cy", "Di", "El", "Fa") for last in ("na", "ra", "lo", "mi")]
        )[person],
        text=_with_habit(table["text"], "like", rng.uniform(0, 0.08, 24)[person], rng),
        condition=np.array(["x", "y"])[_dealt(rng, 12)[pair]],
        outcome=rng.normal(size=12)[pair] + 0.3 * table["outcome"],
    )


def sites(table, rng):
    """Three sites differ in wording and outcome, and have the two conditions in unequal shares."""
    site = np.arange(DIALOGUES) % 3
    table = _following(table.assign(site=np.array(["north", "middle", "south"])[site[table["dialogue"]]]), site, rng)
    condition = np.where(rng.permutation(DIALOGUES // 3).repeat(3) < 3 + 3 * site, "x", "y")[table["dialogue"]]
    texts = _with_habit(table["text"], "like", 0.01 + 0.03 * site[table["dialogue"]], rng)
    return table.assign(text=texts, condition=condition)


def in_fours(table):
    """The number of each row's person, if groups of four meet in four of their pairs, which follow each other."""
    meetings = np.array([(0, 1), (2, 3), (0, 2), (1, 3)])
    numbers = pd.factorize(table["dialogue"], sort=True)[0]
    sides = (table.groupby("dialogue")["speaker"].rank("dense").to_numpy(int) - 1) % 2
    return numbers // 4 * 4 + meetings[numbers % 4, sides]


def practice(table, rng):
    """Everybody has two sessions with different partners, and in the second is briefer and does better."""
    session = np.arange(DIALOGUES) % 4 // 2
    later = session[table["dialogue"]]
    return table.assign(
        participant=[f"p{person}" for person in in_fours(table)],
        session=later + 1,
        text=talk.by_wordiness(-0.5 * later, rng),
        outcome=table["outcome"] + 2 * later,
    )


def rare_values(table, rng):
    """Four dialogues are in one condition and four have the outcome; one code and all questions are rare."""
    is_rare = rng.random(len(table)) < 0.01
    return table.assign(
        act=table["act"].mask(is_rare, "object"),
        text=table["text"].mask(rng.random(len(table)) < 0.005, "sorry what did you say?"),
        condition=np.where(rng.permutation(DIALOGUES) < 4, "x", "y")[table["dialogue"]],
        outcome=(rng.permutation(DIALOGUES) < 4).astype(int)[table["dialogue"]],
    )


NUISANCES = (
    Nuisance("none", lambda table, rng: table),
    Nuisance("lengths", lengths, "amount"),
    Nuisance("team size", team_size, "amount"),
    Nuisance("opening", opening),
    Nuisance("closing", closing),
    Nuisance("spelling", typed_by_several),
    Nuisance("dialect", dialect),
    Nuisance("cut lines", cut_lines),
    Nuisance("line a turn", a_line_a_turn, "amount"),
    Nuisance("people", recurring_people, "people variance"),
    Nuisance("sites", sites, options=(("covariates", "site"), ("match", "site"))),
    Nuisance("practice", practice, options=(("covariates", "session"),)),
    Nuisance("rare", rare_values),
)
