"""What speakers do with their turns, how they time them, and who takes up whom."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.information.word_noun import word_noun
from infotalk.analyses.pairs.formulas import FEWEST_REPLIES
from infotalk.analyses.turns.figures import PLOTS
from infotalk.analyses.turns.marks import KINDS, MARKS
from infotalk.analyses.turns.timing import DEEP_OVERLAP
from infotalk.analyses.turns.uptake import ENOUGH, STEM
from infotalk.report.claims import Worded, claim_lines, claims_of, either
from infotalk.report.section import Facts, Lines, Question, Section
from infotalk.report.sizes import difference_of_shares, in_points
from infotalk.report.wording import counted, listed, percent
from infotalk.stats.units import THESE_DIALOGUES
from infotalk.store.tables import SPEAKER, Tables

_PLURALS = dict(zip(KINDS, ("backchannels", "questions", "requests for repair", "interruptions"), strict=True))
_SIDES = ["speaker", "source"]
_MOST_NAMED = 6  # More roles or speakers than this would bury the findings under their rates.

_DYAD_CLAIMS = 3  # Two roles give a claim of uptake for all replies, and one each way.


def uptake_wording(row: Any, way: int, facts: Facts) -> Worded:
    if pd.isna(row.level_a):
        claimed = f"replies take up {either(way)} of the turn before"
    else:
        claimed = f"replies by {row.level_a} take up {either(way)} of {row.level_b}'s turn"
    usual = f"replies reuse the {word_noun(facts.tables, facts.details)}s just heard" if way > 0 else None
    return Worded(f"{claimed} than chance would give", f"uptake: {difference_of_shares(row)}", in_points, usual=usual)


def role_wording(row: Any, way: int, facts: Facts) -> Worded:
    others = "the others'" if pd.isna(row.level_b) else f"{row.level_b}'s"
    share = f"a {either(way, 'larger', 'smaller')} share of {row.level_a}'s"
    if row.measure == "overlap_rate":
        claimed = f"{share} turns than of {others} start in overlap"
    else:
        claimed = f"{_PLURALS[row.measure.removesuffix('_rate')]} are {share} utterances than of {others}"
    return Worded(claimed, difference_of_shares(row), in_points, usual="the roles take their turns differently")


def questions(facts: Facts) -> list[Question]:
    """The standard questions can seldom be tested on a conversation or two, and this one can."""
    rows = claims_of(facts.tables, "turns").sort_index()
    of_all_replies = rows[rows["claim"] == "uptake"].head(1)
    if THESE_DIALOGUES not in set(of_all_replies.get("holds_for", ())):
        return []
    return [Question("Do replies take up what was just said?", of_all_replies, way=1)]


def _parties(tables: Tables) -> tuple[str, pd.DataFrame] | None:
    """The column by which sentences name people (`role`, or `speaker` in a lone dialogue), and the busiest's rows."""
    if "turn_taking" in tables and len(tables["turn_taking"]) > 1:
        by, table = "role", tables["turn_taking"]
    elif len(tables["dialogues"]) == 1:
        by, table = "speaker", tables["speakers"]
    else:
        return None
    return by, table.nlargest(_MOST_NAMED, "n_utterances").set_index(by)


def _rates(row: pd.Series) -> list[str]:
    rates = [f"{percent(rate)} {_PLURALS[kind]}" for kind in KINDS if pd.notna(rate := row[f"{kind}_rate"])]
    return [listed(rates)] if rates else []


def _timing(row: pd.Series) -> list[str]:
    phrases = []
    if pd.notna(row["overlap_rate"]):
        phrases.append(f"{percent(row['overlap_rate'])} of turns start in overlap")
    medians = {name: row[f"{name}_seconds"] for name in ("gap", "overlap")}
    if known := [f"{name} {seconds:.2f} s" for name, seconds in medians.items() if pd.notna(seconds)]:
        phrases.append(f"median {listed(known)}")
    return phrases


def _overall(facts: Facts) -> Iterator[str]:
    """How common each mark is, and why any could not be made."""
    table = facts.tables["utterances"]
    shares = []
    for kind in KINDS:
        if len(marks := table[f"is_{kind}"].dropna()):
            out_of = f" of {len(marks):,}" if len(marks) < len(table) else ""
            shares.append(f"{_PLURALS[kind]} {percent(marks.mean())} ({marks.sum():,}{out_of})")
    if shares:
        yield f"As shares of the utterances: {listed(shares)}."
    reasons: dict[str, list[str]] = {}
    for name, why in facts.details["turns"]["left_out"].items():
        reasons.setdefault(why, []).append(_PLURALS[name.removeprefix("is_")])
    for why, kinds in reasons.items():
        yield f"{listed(kinds).capitalize()} could not be marked, since {why}."


def _habits(facts: Facts) -> Iterator[str]:
    """Each party's rates and timing or, if there are no parties to name, the timing of everybody."""
    table = facts.tables["utterances"]
    if parties := _parties(facts.tables):
        by, rows = parties
        n_marked = table[MARKS].notna().any(axis=1).groupby(table[by]).sum()
        for name, row in rows.iterrows():
            if phrases := _rates(row) + _timing(row):
                utterances = counted(n_marked[name] or row["n_utterances"], "utterance")
                yield f"Of {name}'s {utterances}: {'; '.join(phrases)}."
    elif len(gaps := table[["gap_seconds", "overlap_seconds"]].dropna(how="all")):
        share = gaps["overlap_seconds"].notna().mean() if facts.has("speakers", "overlap_rate") else np.nan
        phrases = _timing(pd.Series({**gaps.median(), "overlap_rate": share}))
        yield f"At {counted(len(gaps), 'change')} of speaker, {'; '.join(phrases)}."


def _matrix(tables: Tables) -> tuple[str | None, pd.DataFrame]:
    """The dialogue that is shown, or None for roles over all of them; and each `speaker`'s mean for each `source`."""
    uptake = tables["uptake"].dropna(subset="beyond_chance")
    name = None
    if (parties := _parties(tables)) and parties[0] == "role":
        role_of = tables["speakers"].set_index(SPEAKER)["role"]
        uptake = uptake.assign(**{side: uptake.join(role_of, on=["dialogue", side])["role"] for side in _SIDES})
    elif len(uptake):
        name = uptake.groupby("dialogue", sort=False)["n_replies"].sum().idxmax()
        uptake = uptake[uptake["dialogue"] == name]
    totals = uptake.assign(total=uptake["beyond_chance"] * uptake["n_replies"]).groupby(_SIDES)
    sums = totals[["n_replies", "total"]].sum()
    sums = sums[sums["n_replies"] >= FEWEST_REPLIES]
    return name, sums.assign(beyond_chance=sums["total"] / sums["n_replies"]).reset_index()


def _extremes(tables: Tables) -> list[str]:
    name, cells = _matrix(tables)
    if cells["beyond_chance"].round(3).nunique() < 2:  # As they would be written, none is higher than another.
        return []
    if len(tables["dialogues"]) == 1:
        where = "In this dialogue"
    else:
        where = "Over all dialogues" if name is None else f'In the dialogue "{name}", which has most replies'
    low, high = (
        f"{row.speaker} answers {row.source} ({row.beyond_chance:+z.3f}, {counted(row.n_replies, 'reply', 'replies')})"
        for row in cells.sort_values("beyond_chance").iloc[[0, -1]].itertuples()
    )
    return [
        f"{where}, uptake beyond the speaker's other turns is highest where {high} and lowest where {low}. "
        f"That order is of pairs with {FEWEST_REPLIES} or more replies, and is not tested."
    ]


def findings(facts: Facts) -> Lines:
    claims = claims_of(facts.tables, "turns")
    of_uptake = claims[claims["claim"] == "uptake"]
    # The figure has a team's many pairs. Telling one that was not found would hide those that were.
    n_shown = _DYAD_CLAIMS if len(of_uptake) <= _DYAD_CLAIMS else 1
    n_found = (of_uptake["verdict"] == "found").sum()
    return [
        *_overall(facts),
        *_habits(facts),
        *claim_lines(claims[claims["claim"] == "role_turns"].sort_values("p"), facts, n_others=1, n_found=4),
        *claim_lines(of_uptake, facts, n_others=1 if n_found <= n_shown else 0, n_found=n_shown),
        *_extremes(facts.tables),
    ]


def _methods(facts: Facts) -> Iterator[str]:
    record, word = facts.details["turns"], word_noun(facts.tables, facts.details)
    marked = [kind for kind in KINDS if facts.has("utterances", f"is_{kind}")]
    detected = [kind for kind in marked if f"is_{kind}" not in record["labelled"]]
    if labelled := [_PLURALS[kind] for kind in marked if kind not in detected]:
        yield f"{listed(labelled).capitalize()} were taken from the corpus's labels."
    if by_words := [_PLURALS[kind] for kind in detected if kind != "interruption"]:
        lists = "our own word lists" if record["own_words"] else "word lists"
        kinds = listed(by_words).capitalize()
        yield f"{kinds} were detected by rule, from {lists}, any punctuation and the preceding utterance."
    if "interruption" in detected:
        yield f"An interruption took the floor at least {DEEP_OVERLAP} s before its holder stopped."
    if facts.has("uptake", "uptake"):
        stemmed = f"cut to {STEM} letters and " if word == "word" else ""
        yield (
            f"Uptake (after Demszky et al., 2021) was the share of a turn's {word}s, {stemmed}weighted by inverse "
            f"frequency over turns, that the reply repeated, with {ENOUGH} {word}s counting as the whole of a longer "
            "turn."
        )
    claims = claims_of(facts.tables, "turns").dropna(subset="p")
    tested = set(claims["claim"])
    if "uptake" in tested:
        second = "replies at the same point of other dialogues"
        if THESE_DIALOGUES in set(claims.get("holds_for", ())):
            second = "the speaker's nearby turns, extrapolated to the reply's place"
            yield f"In its test, a reply was weighted by the different {word}s of the turn before, up to {ENOUGH}."
        yield f"Uptake had to exceed that of the speaker's other turns of like length, and that of {second}."
        yield "We report the weaker of those tests."
        if record.get("skips_scripts") and len(facts.tables["dialogues"]) > 1:
            yield "Replies to stock greetings, farewells and other phrases that many dialogues shared were left out."
    if "role_turns" in tested:
        yield "A role's rates were set against those of the others in the same dialogue."


SECTION = Section(
    findings,
    lambda facts: " ".join(_methods(facts)),
    question="Who asks, who listens, who cuts in, and who takes up whom?",
    questions=questions,
    plots=PLOTS,
    terms=(
        ("backchannel", r"[Bb]ackchannel", "A listener's “mm-hm” or “right”, which answers no question."),
        (
            "uptake",
            r"\b(uptake|take up \w+ (of|or))\b",
            "The share of a turn's words that the reply repeats; rare words count more.",
        ),
    ),
)
