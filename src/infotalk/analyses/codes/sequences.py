"""The `sequences` step: after a speaker's code, what does the partner do next?"""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.codes.codebook import Codebook
from infotalk.analyses.codes.exchanges import Exchanges, length_terms
from infotalk.analyses.codes.formulas import Slopes, group_numbers
from infotalk.analyses.codes.spec import DELAY, INFORMATION, LENGTH, NEXT_CODE, NEXT_VALUE, THEN, SequencesRecord
from infotalk.analyses.codes.step import code_column, codebooks, role_labels
from infotalk.analyses.information.spec import ModelOptions
from infotalk.analyses.information.values import numbers
from infotalk.analyses.turns.marks import Speech
from infotalk.analyses.turns.spec import WINSORISED
from infotalk.corpus.words import count_words
from infotalk.engine.run import Run
from infotalk.engine.units import independent_units
from infotalk.errors import NotApplicableError
from infotalk.stats.claims import LEVEL, Claim, is_tested
from infotalk.stats.intervals import t_effect
from infotalk.stats.screening import screened
from infotalk.stats.units import THESE_DIALOGUES, Tested, Units, weakest

_COLUMNS = {"by": "str", "first": "str", "then": "str", "n": "int", "share": "float", "expected": "float"}
_FEWEST_REPLIES = 5  # A transition that is neither seen nor expected so often is not tested.
_MOST_VALUE_CLAIMS = 4  # for one column and one value of the replies
_TOO_RARE = "no code has enough replies beside other codes of the same speaker"


class _Coded(NamedTuple):
    """A column's codebook, and the fields of its `Coding`."""

    book: Codebook
    numbers: np.ndarray
    sets: np.ndarray

    def marks(self, rows: np.ndarray) -> np.ndarray:
        return self.sets.astype(float)[self.numbers[rows]]

    def claimed(self, rows: np.ndarray) -> np.ndarray:
        """The labels that claims are about. The pool is no one thing, and of two labels one mirrors the other."""
        sets = self.sets[np.unique(self.numbers[rows])]
        used = np.flatnonzero(sets.any(axis=0)[: len(self.book.rates) - bool(self.book.rare)])
        are_mirrored = len(used) == 2 and (sets[:, used].sum(axis=1) == 1).all()
        return used[1:] if are_mirrored else used


def _or_untested(claims: list[Claim], untested: Claim) -> list[Claim]:
    return claims or [untested._replace(why=_TOO_RARE)]


@dataclass(frozen=True)
class _Study:
    exchanges: Exchanges
    units: Units

    def _test(self, slopes: Slopes, label: int, outcome: int, *, variance: float) -> Tested:
        """A coefficient must pass a test over the units, and one that takes each reply to have this `variance`.

        Alone, the first is fooled by what is rare: where a code happens never to follow, all units agree closely.
        What passes must also hold beyond drift. It takes the larger p, and keeps its size and interval.
        """
        names = self.units.dialogues[: len(slopes.squares)]
        squares = pd.Series(slopes.squares[:, label], names)

        def over_units(products: np.ndarray) -> Tested:
            return self.units.mean(self.units.shares(pd.Series(products[:, label, outcome], names), squares))

        tested = over_units(slopes.products)
        over_replies = t_effect(tested.effect.difference, np.sqrt(variance / squares.sum()), np.inf)
        tested = weakest(tested, tested._replace(effect=over_replies))
        if not tested.effect.p < LEVEL:
            return tested
        p = weakest(tested, over_units(slopes.products_beyond_drift)).effect.p
        return tested._replace(effect=tested.effect._replace(p=p))

    def transitions(self, first: _Coded, then: _Coded) -> tuple[pd.DataFrame, list[Claim]] | None:
        """The rows of `transitions` for two columns, and their claims. None if the second never follows the first."""
        replies = self.exchanges.replies
        replies = replies[(first.numbers[replies - 1] >= 0) & (then.numbers[replies] >= 0)]
        if not len(replies):
            return None
        labels, outcomes = first.marks(replies - 1), then.marks(replies)
        slopes = self.exchanges.slopes(replies, labels=labels, outcomes=outcomes)
        counts, n_first = labels.T @ outcomes, labels.sum(axis=0)[:, None]
        share, beyond = counts / n_first.clip(1), slopes.coefficients
        expected = (share - beyond).clip(0, 1)
        by = first.book.column if first is then else first.book.column + THEN + then.book.column
        cells = pd.MultiIndex.from_product([first.book.labels, then.book.labels], names=["first", "then"])
        table = pd.DataFrame({"n": counts.ravel(), "share": share.ravel(), "expected": expected.ravel()}, cells)
        table = table[np.outer(n_first, outcomes.sum(axis=0)).ravel() > 0].reset_index().assign(by=by)

        def strength(cell: tuple[int, int]) -> tuple[bool, float]:
            """What is more likely comes before what is less so, and then they go by their partial correlation."""
            return beyond[cell] > 0, beyond[cell] ** 2 * slopes.squares[:, cell[0]].sum() / spread[cell[1]]

        spread = outcomes.var(axis=0)
        is_testable = (np.maximum(share, expected) * n_first >= _FEWEST_REPLIES) & (slopes.unexplained > 0)
        tested = [cell for cell in product(first.claimed(replies - 1), then.claimed(replies)) if is_testable[cell]]
        about = Claim(NEXT_CODE, then.book.column, levels={"by": by})
        claims = [
            about._replace(
                test=self._test(slopes, a, b, variance=max(p * (1 - p) for p in (share[a, b], expected[a, b]))),
                observed=share[a, b],
                expected=expected[a, b],
                levels={"by": by, "level_a": first.book.labels[a], "level_b": then.book.labels[b]},
            )
            for a, b in sorted(tested, key=strength, reverse=True)
        ]
        return table, _or_untested(screened(claims), about)

    def value_claims(self, first: _Coded, measure: str, values: np.ndarray) -> list[Claim]:
        """Whether a value of the reply differs with the code before it, given the replier's own last value."""
        exchanges = self.exchanges
        replies = exchanges.replies
        replies = replies[(first.numbers[replies - 1] >= 0) & np.isfinite(values[replies])]
        if not len(replies) or not np.ptp(values[replies]):
            return []
        values = values.clip(*np.quantile(values[replies], [WINSORISED, 1 - WINSORISED]))
        # Bits a word depend much on the number of words, which has a claim of its own.
        categories, lines = length_terms(exchanges.length[replies]) if measure == INFORMATION else ([], [])
        lines.append(exchanges.own_previous(values)[replies])
        labels, outcome = first.marks(replies - 1), values[replies, None]
        slopes = exchanges.slopes(replies, labels=labels, outcomes=outcome, categories=categories, lines=lines)
        if not slopes.unexplained[0]:
            return []
        beyond, n_first, spread = slopes.coefficients[:, 0], labels.sum(axis=0), slopes.squares.sum(axis=0)
        means = outcome[:, 0] @ labels / n_first.clip(1)
        tested = [a for a in first.claimed(replies - 1) if n_first[a] >= _FEWEST_REPLIES and spread[a] > 0]
        about = Claim(NEXT_VALUE, measure, scale=outcome.std(), levels={"by": first.book.column})
        claims = [
            about._replace(
                test=self._test(slopes, a, 0, variance=slopes.unexplained[0]),
                observed=means[a],
                expected=means[a] - beyond[a],
                levels={"by": first.book.column, "level_a": first.book.labels[a]},
            )
            for a in sorted(tested, key=lambda a: -(beyond[a] ** 2) * spread[a])
        ]
        return _or_untested(screened(claims, most=_MOST_VALUE_CLAIMS), about)


def _delays(table: pd.DataFrame, n_words: np.ndarray) -> np.ndarray:
    """The floor-transfer offset of each utterance that takes the floor from the one before it."""
    speech = Speech.of(table.reset_index(drop=True), n_words)
    rows, timing = speech.rows.index.to_numpy(), speech.timing
    delays = np.full(len(table), np.nan)
    delays[rows] = np.where(rows[timing.holder] == rows - 1, timing.offset.round(6), np.nan)
    return delays


def _reply_values(run: Run) -> dict[str, np.ndarray]:
    """Each utterance's length, information and delay, as far as the input has them. Nothing is scored unasked."""
    table, values = run.utterances, {}
    n_words = count_words(table["text"]) if "text" in table else np.zeros(len(table), int)
    if n_words.any():
        values[LENGTH] = n_words.astype(float)
    if "information" in run.steps or (run.named(ModelOptions) and n_words.any()):
        run.need("information")
        values[INFORMATION] = numbers(run, INFORMATION)
    if "start" in table and "end" in table:
        values[DELAY] = _delays(table, n_words)
    return values


def _units(run: Run, columns: list[_Coded]) -> tuple[Units, pd.Series]:
    """The units of the tests, and each utterance's. If only a few dialogues are coded, they are cut into stretches."""
    units, dialogue = independent_units(run), run.utterances["dialogue"]
    coded = dialogue[np.any([column.numbers >= 0 for column in columns], axis=0)].unique()
    stretches, stretch = Units.of(units.dialogues.intersection(coded, sort=False)).in_stretches(dialogue)
    return (stretches, stretch) if stretches.holds_for == THESE_DIALOGUES else (units, dialogue)


def _study(run: Run, columns: list[_Coded], n_words: np.ndarray | None) -> _Study:
    """Without text, an utterance's length is its duration."""
    table = run.utterances
    units, unit = _units(run, columns)
    times, roles = table.reindex(columns=["start", "end"]).astype(float), role_labels(table)
    exchanges = Exchanges(
        dialogue=pd.factorize(table["dialogue"])[0],
        speaker=group_numbers(*(pd.factorize(table[key])[0] for key in ("dialogue", "speaker"))),
        role=np.zeros(len(table), int) if roles is None else pd.factorize(roles)[0],
        unit=units.dialogues.get_indexer(unit),
        length=(times["end"] - times["start"]).clip(lower=0).to_numpy() if n_words is None else n_words,
        codes=[column.numbers for column in columns],
    )
    return _Study(exchanges, units)


def add_sequences(run: Run) -> SequencesRecord:
    """Count which code follows which, and test the partner's next code, length, information and delay."""
    run.need("codes")
    if not (books := codebooks(run)):
        raise NotApplicableError(run.step.hint)
    if run.utterances.groupby("dialogue")["speaker"].nunique().max() < 2:
        raise NotApplicableError("sequences need two speakers in a dialogue. Name them: --columns speaker=COLUMN")
    columns = [_Coded(book, *book.coding(code_column(run, book.column))) for book in books]
    values = _reply_values(run)
    study = _study(run, columns, values.get(LENGTH))
    of_pairs = list(filter(None, (study.transitions(*pair) for pair in product(columns, repeat=2))))
    tables, claims = [table for table, _ in of_pairs], [claim for _, of_pair in of_pairs for claim in of_pair]
    # Where each role has its own column, one that cannot be tested against itself is no news.
    run.claim(list(filter(is_tested, claims)) or claims)
    transitions = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
    run.put("transitions", transitions.reindex(columns=list(_COLUMNS)).astype(_COLUMNS))
    for column, measure in product(columns, values):
        run.claim(study.value_claims(column, measure, values[measure]))
    return {"n_rare": {book.column: len(book.rare) for book in books if book.rare}}
