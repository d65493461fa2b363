"""From talk to what a predictor takes of it. Nothing here looks beyond the one dialogue and what was learnt before."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.predict.features import sides
from infotalk.analyses.predict.openings import extents
from infotalk.analyses.predict.outcomes import UNITS
from infotalk.analyses.predict.predictor.running import FAMILIES, Measures, Running, Said, function_marks, mean_of
from infotalk.analyses.predict.terms import Vocabulary, forms_of
from infotalk.corpus.arrays import firsts_of
from infotalk.models.ngram.model import Ngram, NgramScorer

BITS = ["bits_alone", "bits_context"]


@dataclass(frozen=True)
class Reader:
    """What a predictor's measures rest on. Bits come from its own `ngram`, or from the `model` that it names."""

    unit: str
    roles: list[str]
    function_words: dict[str, list[str]]
    vocabulary: Vocabulary | None
    norms: np.ndarray  # for each number of words from 0, the mean bits a word: alone, and in context
    ngram: Ngram | None = None
    model: dict[str, Any] | None = None  # its `identity`, and the `options` of score that give it

    def scored(self, said: Sequence[Said], bits: np.ndarray) -> list[Said]:
        """Some utterances with the scores that follow from their `BITS`."""
        n_words = np.array([len(one.forms) for one in said], int)
        h = bits / np.where(n_words > 0, n_words, np.nan)[:, None]
        scores = np.column_stack([h, h[:, 0] - h[:, 1], h / self.norms.take(n_words, axis=0, mode="clip")]).tolist()
        totals = np.where(np.isnan(bits[:, 1]), *bits.T).tolist()
        return [one._replace(scores=own, bits=total) for one, own, total in zip(said, scores, totals, strict=True)]

    def measures(self, running: Running, side: Mapping[str, int]) -> dict[str | None, Measures]:
        """The row of a dialogue, under None; or else that of each of its speakers. `side` has their roles."""
        dialogue, speakers = running.measures()
        dialogue["is timed"] = running.first_start < np.inf
        dialogue["has other roles"] = bool(self.roles) and len(self.roles) in side.values()

        def means(pattern: str, names: list[str]) -> Measures:
            own = [speakers[name] for name in names]
            return {pattern.format(name): mean_of(one[name] for one in own) for name in (own[0] if own else ())}

        if self.unit == "dialogue":
            for number, role in enumerate(self.roles):
                pattern = "{}_by_" + role.replace("{", "{{").replace("}", "}}")
                dialogue |= means(pattern, [name for name in speakers if side[name] == number])
            return {None: dialogue}
        return {
            speaker: dialogue
            | means("own_{}", [speaker])
            | means("partner_{}", [name for name in speakers if name != speaker])
            | {f"has role {number}": side[speaker] == number for number in range(len(self.roles))}
            for speaker in speakers
        }

    def families(self) -> dict[str, str]:
        """Every measure that a row may have, with its family."""
        found = dict(FAMILIES)
        for name, family in FAMILIES.items():
            by_role = [f"{name}_by_{role}" for role in self.roles]
            found |= dict.fromkeys(by_role if self.unit == "dialogue" else [f"own_{name}", f"partner_{name}"], family)
        return found


def with_forms(utterances: pd.DataFrame) -> pd.DataFrame:
    """The columns that a predictor reads, and each utterance's `forms`."""
    table = utterances.filter(["dialogue", "speaker", "role", "participant", "text", "start", "end"])
    forms = forms_of(table["text"]) if "text" in table else [[]] * len(table)
    return table.assign(forms=pd.Series(forms, table.index, object))


def ngram_bits(model: Ngram, talk: pd.DataFrame) -> np.ndarray:
    """Each utterance's bits; NaN if it has no words."""
    counts, bits = talk["forms"].map(len).to_numpy(int), np.full(len(talk), np.nan)
    if (spoken := counts > 0).any():
        bits[spoken] = np.add.reduceat(NgramScorer(model, {}).score(talk[spoken]).bits_alone, firsts_of(counts[spoken]))
    return bits


def row_extents(utterances: pd.DataFrame, keys: pd.DataFrame) -> pd.DataFrame:
    """The length of each row's dialogue in each unit; for a participant, the mean of theirs."""
    lengths = dialogues_of(utterances, keys).join(extents(utterances), on="dialogue")
    return lengths.drop(columns="dialogue").groupby("row").mean().reindex(range(len(keys)))


def _said(reader: Reader, talk: pd.DataFrame) -> list[Said]:
    forms, numbers = talk["forms"].tolist(), talk.reindex(columns=[*BITS, "start", "end"]).astype(float)
    marks = function_marks(forms, reader.function_words)
    said = list(map(Said, talk["speaker"].tolist(), forms, marks, numbers["start"], numbers["end"]))
    return reader.scored(said, numbers[BITS].to_numpy())


def talk_measures(reader: Reader, talk: pd.DataFrame, keys: pd.DataFrame) -> pd.DataFrame:
    """The measures of each row of `keys`. `talk` is from `with_forms`, and has the `BITS` that there are."""
    said, side, rows = _said(reader, talk), sides(talk, reader.roles).tolist(), []
    for dialogue, places in talk.groupby("dialogue", sort=False).indices.items():
        running, roles = Running(), dict[str, int]()
        for place in places.tolist():
            running.add(said[place])
            roles.setdefault(said[place].speaker, side[place])
        rows += [{"dialogue": dialogue, "speaker": who} | row for who, row in reader.measures(running, roles).items()]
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
