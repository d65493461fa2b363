"""Whether groups of dialogues were transcribed in different ways, and their transcripts with those ways taken out."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.stats import fisher_exact, mannwhitneyu

from infotalk.corpus.arrays import opens_run
from infotalk.corpus.summaries import constant_columns
from infotalk.corpus.words import count_words, split_words, word_forms
from infotalk.engine.run import Run
from infotalk.report.wording import listed
from infotalk.store.tables import SPEAKER

LINES, CAPITALS, PUNCTUATION, FILLERS, TIMES = HABITS = ("lines", "capitals", "punctuation", "fillers", "times")
_IN_WORDS = {LINES: "where lines are cut", FILLERS: "the writing of fillers", TIMES: "how times are set"}

# Sounds that transcribers spell as they please, or leave out. Each pattern is of a whole word's form.
_HESITATION = r"u+h+m*|u+m+|e+r+m*|e+h+m*|e+u+h+|[äöø]+h+m*"
_FEEDBACK = r"[hm]{2,}(?:-[hm]+)?|uh-?hu[hm]|u[hm]-?hum"
_OKAY = r"o\.?k|m?'?kay|okay"
_GRIDS = (1, 0.1, 0.01)  # seconds, to which times may have been rounded

# A way of transcribing parts nearly all dialogues of one group from the others, as a way of talking seldom does.
_PARTED = 0.9  # the share of pairs of dialogues, one from each side, that a sign puts in the same order
_FEWEST_DIALOGUES = 3
_SURELY_SEEN = 10  # If a sign is expected so many times, its absence is no accident.
_HARDLY_EVER = 10  # times rarer: no two groups of speakers differ so much in a common sound
_CLEARLY_RARER, _CLEARLY = 1.5, 0.01  # a ratio and a p, for the signs that are the transcriber's own choice
_BEYOND_DOUBT = 0.001  # a p, where only some of a group's dialogues lack a sign


class Sign(NamedTuple):
    """By dialogue, how often a sign of some habit is seen, and how often it could be."""

    habit: str
    seen: pd.Series
    chances: pd.Series


def habits_in_words(habits: Collection[str]) -> str:
    return listed([_IN_WORDS.get(habit, habit) for habit in HABITS if habit in habits])


def _count(texts: pd.Series, pattern: str) -> np.ndarray:
    return pc.count_substring_regex(pa.array(texts.fillna("")), pattern).to_numpy(zero_copy_only=False)


def _opens_turn(utterances: pd.DataFrame) -> np.ndarray:
    return opens_run(utterances.groupby(SPEAKER, sort=False, dropna=False).ngroup().to_numpy())


def _signs_in_text(utterances: pd.DataFrame) -> Iterator[Sign]:
    dialogue, texts = utterances["dialogue"], utterances["text"]
    words, counts = split_words(texts)
    n_words = pd.Series(counts).groupby(dialogue).sum()
    for habit, pattern in ((CAPITALS, r"\p{Lu}"), (PUNCTUATION, r"[.!?。！？]"), (PUNCTUATION, r"[,;:，、]")):
        yield Sign(habit, pd.Series(_count(texts, pattern)).groupby(dialogue).sum(), n_words)
    forms = word_forms(words)
    is_sound = pc.match_substring_regex(forms, f"^(?:{_HESITATION}|{_FEEDBACK}|{_OKAY})$")
    of_sounds = dialogue.repeat(counts)[is_sound.to_numpy(zero_copy_only=False)].reset_index(drop=True)
    for _, dialogues in of_sounds.groupby(forms.filter(is_sound).to_numpy(zero_copy_only=False)):
        yield Sign(FILLERS, dialogues.value_counts().reindex(n_words.index, fill_value=0), n_words)


def _signs_in_times(run: Run) -> Iterator[Sign]:
    table = run.utterances
    dialogue = table["dialogue"]
    start, end = (table.reindex(columns=[name])[name].astype(float) for name in ("start", "end"))
    offsets = (start - end.groupby(dialogue).shift()).round(6).where(_opens_turn(table))
    marks = [(offsets < 0, offsets.notna()), (offsets > 0, offsets.notna())]
    marks += [(((start / grid).round(4) % 1) > 0, start.notna()) for grid in _GRIDS]
    for seen, chances in marks:
        yield Sign(TIMES, seen.groupby(dialogue).sum(), chances.groupby(dialogue).sum())
    if "start" in run.details["corpus"]["columns"]["words"]:
        timed = pd.concat(
            piece.groupby("dialogue")["start"].agg(["count", "size"]) for piece in run.tables.pieces("words")
        )
        timed = timed.groupby("dialogue").sum()
        yield Sign(TIMES, timed["count"], timed["size"])


def signs_of(run: Run) -> list[Sign]:
    """All that shows how each dialogue was transcribed."""
    table = run.utterances
    opens = pd.Series(_opens_turn(table))
    signs = [Sign(LINES, (~opens).groupby(table["dialogue"]).sum(), opens.groupby(table["dialogue"]).sum())]
    if "text" in table:
        signs += _signs_in_text(table)
    if "start" in table:
        signs += _signs_in_times(run)
    return signs


def _is_rarer(sign: Sign, these: pd.Index, others: pd.Index, *, by_degree: bool) -> bool:
    """Whether a sign is so much rarer in these dialogues than in the others that it cannot be their speakers' doing."""
    rates = (sign.seen / sign.chances.where(sign.chances > 0)).dropna()
    these, others = these.intersection(rates.index), others.intersection(rates.index)
    if min(len(these), len(others)) < _FEWEST_DIALOGUES:
        return False
    rate, usual = (sign.seen[side].sum() / sign.chances[side].sum() for side in (these, others))
    if rate >= usual or usual * sign.chances[these].sum() < 2 * _SURELY_SEEN:
        return False
    order = mannwhitneyu(rates[others], rates[these], method="asymptotic")
    is_parted = order.statistic >= _PARTED * len(these) * len(others)
    if is_parted and rate * _HARDLY_EVER <= usual:
        return True
    # The lengths of turns vary so much by dialogue that no way of cutting them parts the groups.
    is_a_choice = sign.habit == LINES or (sign.habit in (CAPITALS, PUNCTUATION) and is_parted)
    if by_degree and is_a_choice and order.pvalue < _CLEARLY and rate * _CLEARLY_RARER <= usual:
        return True
    lacks = (sign.seen == 0)[usual * sign.chances >= _SURELY_SEEN]
    sides = [lacks[lacks.index.isin(side)] for side in (these, others)]
    counts = [[side.sum(), (~side).sum()] for side in sides]
    return bool(counts[0][0] and fisher_exact(counts, alternative="greater").pvalue < _BEYOND_DOUBT)


def differing_habits(signs: list[Sign], groups: pd.Series, *, of_people: bool = False) -> set[str]:
    """The habits of transcription in which some group of dialogues differs from the rest.

    One person may well have fillers of their own, or longer turns. So between people only the lack of a sign counts.
    """
    signs = [sign for sign in signs if not (of_people and sign.habit == FILLERS)]
    labels = groups.unique()
    sides = [(groups.index[groups == label], groups.index[groups != label]) for label in labels]
    if len(labels) > 2:
        sides += [(others, these) for these, others in sides]
    return {sign.habit for sign in signs if any(_is_rarer(sign, *pair, by_degree=not of_people) for pair in sides)}


def _replaced(texts: pd.Series, pattern: str, replacement: str) -> pd.Series:
    return pd.Series(pc.replace_substring_regex(pa.array(texts), pattern, replacement), texts.index, dtype="str")


def _levelled_text(texts: pd.Series, habits: Collection[str]) -> pd.Series:
    texts = texts.fillna("")
    if FILLERS in habits:
        # With its spaces doubled, each word has a space of its own on either side for a pattern to take.
        texts = " " + _replaced(texts, r"\s+", "  ") + " "
        texts = _replaced(texts, rf"(?i) \pP*(?:{_HESITATION})\pP* ", "")
        texts = _replaced(texts, rf"(?i) \pP*(?:{_FEEDBACK})(\pP*) ", r" mm\1 ")
        texts = _replaced(texts, rf"(?i) \pP*(?:{_OKAY})(\pP*) ", r" okay\1 ")
    if PUNCTUATION in habits:  # Apostrophes and hyphens within a word are part of its spelling.
        texts = _replaced(_replaced(texts, r"[^\pL\pN\pM\s'’-]", ""), r"(^|\s)['’-]+|['’-]+(\s|$)", " ")
    if CAPITALS in habits:
        texts = texts.str.lower()
    return _replaced(texts, r"\s+", " ").str.strip()


def _in_turns(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each turn. Numbers are averaged, and a label that belongs to a single line is lost."""
    kept = [*constant_columns(table, SPEAKER), "topic"]
    turns = table.groupby(np.cumsum(_opens_turn(table)))
    numbers = table.select_dtypes("number").columns.difference(kept)
    rows = turns[list(table.columns.intersection(kept))].first().join(turns[list(numbers)].mean())
    if "text" in table:
        rows["text"] = turns["text"].agg(" ".join).str.strip()
    return rows.assign(position=rows.groupby("dialogue").cumcount() + 1).reset_index(drop=True)


def levelled(run: Run, habits: Collection[str]) -> pd.DataFrame:
    """The corpus's utterances, with only what every group's transcripts show alike.

    Another transcriber also sets times in another way, which no sign need show, so the times go too. They stay if only
    the fillers differ, as they may between speakers of two dialects.
    """
    table = run.utterances[run.details["corpus"]["columns"]["utterances"]]
    if set(habits) != {FILLERS}:
        table = table.drop(columns=["start", "end"], errors="ignore")
    if "text" in table and set(habits) != {TIMES}:
        texts = _levelled_text(table["text"], habits)
        has_same_words = LINES not in habits and (count_words(texts) == count_words(table["text"])).all()
        table = table.assign(text=texts).drop(columns=[] if has_same_words else "pos", errors="ignore")
    return _in_turns(table.drop(columns="topic_position", errors="ignore")) if LINES in habits else table
