"""From talk to what a predictor takes of it. Nothing here looks beyond the one dialogue and what was learnt before."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from infotalk.analyses.codes.codebook import Codebook
from infotalk.analyses.codes.spec import RATE
from infotalk.analyses.predict.features import row_terms, sides
from infotalk.analyses.predict.openings import extents
from infotalk.analyses.predict.outcomes import UNITS
from infotalk.analyses.predict.predictor.running import FAMILIES, Measures, Running, Said, function_marks, known_means
from infotalk.analyses.predict.terms import TermIndex, forms_of
from infotalk.corpus.arrays import firsts_of
from infotalk.corpus.readers.columns import find_column
from infotalk.models.ngram.model import Ngram
from infotalk.models.ngram.scoring import NgramScorer

BITS = ["bits_alone", "bits_context"]


@dataclass(frozen=True)
class Reader:
    """What a predictor's measures rest on. Bits come from its own `ngram`, or from the `model` that it names."""

    unit: str
    roles: list[str]
    function_words: dict[str, list[str]] = field(default_factory=dict)
    vocabulary: TermIndex | None = None
    # For each number of words from 0, these are the mean bits a word, alone and in context.
    norms: np.ndarray = field(default_factory=lambda: np.full((1, len(BITS)), np.nan))
    ngram: Ngram | None = None
    model: dict[str, Any] | None = None  # its `identity`, and the `options` of score that give it
    codebooks: list[Codebook] = field(default_factory=list)  # those of the training talk, with its pools of rare labels
    trusts_times: bool = False  # in format 1, times that showed no overlap meant that there was none

    @property
    def rates(self) -> dict[str, str]:
        """By the name of each label's rate, its column of codes."""
        return {rate: book.column for book in self.codebooks for rate in book.rates.values()}

    def codes(self, utterances: pd.DataFrame) -> list[Sequence[tuple[str, tuple[str, ...]]]]:
        """Each utterance's codes, as `Said` has them. Where a column is lacking, nothing is coded in it."""
        by_column = []
        for book in self.codebooks:
            if column := find_column(utterances, book.column):
                coding = book.coding(utterances[column])
                codes = [*((book.column, tuple(compress(book.rates.values(), own))) for own in coding.sets), None]
                by_column.append([codes[number] for number in coding.numbers])
        return [list(filter(None, codes)) for codes in zip(*by_column, strict=True)] or [()] * len(utterances)

    def terms(self, talk: pd.DataFrame | None, keys: pd.DataFrame) -> dict[str, csr_array]:
        """Count the terms of each row of `keys`. There are none if the training talk had no words."""
        return row_terms(talk, keys, roles=self.roles, vocabulary=self.vocabulary) if self.vocabulary else {}

    def scored(self, utterances: Sequence[Said], bits: np.ndarray) -> list[Said]:
        """Give some utterances the scores that follow from their `BITS`."""
        n_words = np.array([len(utterance.forms) for utterance in utterances], int)
        h = bits / np.where(n_words > 0, n_words, np.nan)[:, None]
        scores = np.column_stack([h, h[:, 0] - h[:, 1], h / self.norms.take(n_words, axis=0, mode="clip")]).tolist()
        totals = np.where(np.isnan(bits[:, 1]), *bits.T).tolist()
        rows = zip(utterances, scores, totals, strict=True)
        return [utterance._replace(scores=own, bits=total) for utterance, own, total in rows]

    def measures(
        self, running: Running, side: Sequence[int], whose: Iterable[str] | None = None
    ) -> dict[str | None, Measures]:
        """Return the dialogue's row under None, or else a row for each speaker, or for those `whose` row is wanted.

        `side` has the speakers' roles, in the order in which they first spoke.
        """
        dialogue, speakers = running.measures(trusts_times=self.trusts_times)
        dialogue["is timed"] = running.first_start < np.inf
        dialogue["has other roles"] = bool(self.roles) and len(self.roles) in side
        if self.codebooks:
            dialogue["is coded"] = all(running.totals["coded", book.column] for book in self.codebooks)

        def means(chosen: np.ndarray, *, prefix: str = "", suffix: str = "") -> Measures:
            names = (f"{prefix}{name}{suffix}" for name in speakers.measures)
            return dict(zip(names, known_means(speakers.values[chosen]).tolist(), strict=True)) if chosen.any() else {}

        if self.unit == "dialogue":
            for number, role in enumerate(self.roles):
                dialogue |= means(np.equal(side, number), suffix=f"_by_{role}")
            return {None: dialogue}
        rows: dict[str | None, Measures] = {}
        for speaker in running.numbers if whose is None else whose:
            number = running.numbers[speaker]
            is_own = np.arange(len(side)) == number
            has_roles = {f"has role {role}": side[number] == role for role in range(len(self.roles))}
            rows[speaker] = dialogue | means(is_own, prefix="own_") | means(~is_own, prefix="partner_") | has_roles
        return rows

    def families(self) -> dict[str, str]:
        """Every measure that a row may have, with its family."""
        families = FAMILIES | dict.fromkeys(self.rates, str(RATE.family))
        for name, family in list(families.items()):
            by_role = [f"{name}_by_{role}" for role in self.roles]
            families |= dict.fromkeys(
                by_role if self.unit == "dialogue" else [f"own_{name}", f"partner_{name}"], family
            )
        return families


def with_forms(utterances: pd.DataFrame, reader: Reader) -> pd.DataFrame:
    """The columns that a predictor reads, and each utterance's `forms` and `codes`."""
    table = utterances.filter(["dialogue", "speaker", "role", "participant", "text", "start", "end", "is_cue"])
    forms = forms_of(table["text"]) if "text" in table else [[]] * len(table)
    return table.assign(
        forms=pd.Series(forms, table.index, object), codes=pd.Series(reader.codes(utterances), table.index, object)
    )


def ngram_bits(model: Ngram, talk: pd.DataFrame) -> np.ndarray:
    """Return each utterance's bits, or NaN if it has no words."""
    counts = talk["forms"].map(len).to_numpy(int)
    bits = np.full(len(talk), np.nan)
    if (spoken := counts > 0).any():
        bits[spoken] = np.add.reduceat(NgramScorer(model, {}).score(talk[spoken]).bits_alone, firsts_of(counts[spoken]))
    return bits


def row_extents(utterances: pd.DataFrame, keys: pd.DataFrame) -> pd.DataFrame:
    """Return the length of each row's dialogue in each unit. A participant gets the mean of their dialogues."""
    lengths = dialogues_of(utterances, keys).join(extents(utterances), on="dialogue")
    return lengths.drop(columns="dialogue").groupby("row").mean().reindex(range(len(keys)))


def _utterances(reader: Reader, talk: pd.DataFrame) -> list[Said]:
    forms = talk["forms"].tolist()
    numbers = talk.reindex(columns=[*BITS, "start", "end"]).astype(float)
    marks = function_marks(forms, reader.function_words)
    is_cue = talk.reindex(columns=["is_cue"])["is_cue"].isin([True]) & (not reader.trusts_times)
    unscored = list(map(Said, talk["speaker"].tolist(), forms, marks, numbers["start"], numbers["end"], is_cue))
    if reader.codebooks:
        unscored = [said._replace(codes=codes) for said, codes in zip(unscored, talk["codes"], strict=True)]
    return reader.scored(unscored, numbers[BITS].to_numpy())


def talk_measures(reader: Reader, talk: pd.DataFrame, keys: pd.DataFrame) -> pd.DataFrame:
    """The measures of each row of `keys`. `talk` is from `with_forms`, and has the `BITS` that there are."""
    utterances = _utterances(reader, talk)
    side = sides(talk, reader.roles).tolist()
    rows = []
    for dialogue, places in talk.groupby("dialogue", sort=False).indices.items():
        running = Running(reader.rates)
        roles: dict[str, int] = {}
        for place in places.tolist():
            running.add(utterances[place])
            roles.setdefault(utterances[place].speaker, side[place])
        measured = reader.measures(running, list(roles.values()))
        rows += [{"dialogue": dialogue, "speaker": who} | row for who, row in measured.items()]
    table = pd.DataFrame(rows or {"dialogue": [], "speaker": []}).astype({"dialogue": "str", "speaker": "str"})
    names = table.columns.drop(UNITS["speaker"])
    if reader.unit == "participant":
        people = talk.groupby(UNITS["speaker"], as_index=False)["participant"].first()
        table = table.merge(people, on=UNITS["speaker"]).groupby("participant", as_index=False)[names].mean()
    return keys.merge(table, "left", on=list(keys))[names].astype(float)


def dialogues_of(utterances: pd.DataFrame, keys: pd.DataFrame) -> pd.DataFrame:
    """The number of each row of `keys`, as `row`, beside each dialogue that it takes part in."""
    key = "dialogue" if "dialogue" in keys else "participant"
    present = utterances[list(dict.fromkeys([key, "dialogue"]))].drop_duplicates()
    return keys[[key]].assign(row=np.arange(len(keys))).merge(present, on=key)[["row", "dialogue"]]


def takes_part(utterances: pd.DataFrame, keys: pd.DataFrame, dialogues: pd.Index) -> np.ndarray:
    """Mark the rows of `keys` that take part in any of some dialogues."""
    present = dialogues_of(utterances, keys)
    return np.isin(np.arange(len(keys)), present["row"][present["dialogue"].isin(dialogues)])
