"""A predictor's forecast for a dialogue that is still going on. It equals `--predictor` on the dialogue so far."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from infotalk.analyses.predict.features import side_of
from infotalk.analyses.predict.predictor.likeness import BEGINNING, SEEN_TALK, TOO_SHORT
from infotalk.analyses.predict.predictor.running import Measures, Running, Said
from infotalk.analyses.predict.predictor.saved import Predictor
from infotalk.analyses.predict.regression.additive import ModelInputs
from infotalk.analyses.predict.terms import KINDS
from infotalk.corpus.readers.columns import quoted
from infotalk.errors import InputError


class _Row(NamedTuple):
    measures: Measures
    terms: dict[str, csr_array]


def _one_row(counts: np.ndarray) -> csr_array:
    used = np.flatnonzero(counts > 0)
    return csr_array((counts[used], used, [0, len(used)]), (1, len(counts)))


class Forecast:
    """It holds counts of the predictor's terms, and the rows as they stood at the end of each of its openings."""

    def __init__(self, predictor: Predictor, running: Running) -> None:
        self.predictor, self.reader, self.running = predictor, predictor.reader, running
        self.by_speaker = self.reader.unit != "dialogue"
        self.side: dict[str, int] = {}
        self.counts: dict[str | int, dict[str, np.ndarray]] = {}  # by speaker, or else by role
        self.all_counts = self._zero_counts()
        self.closed: list[dict[str | None, _Row]] = []
        self.beginning: list[str] = []
        self.extent = {"utterance": 0.0, "second": math.nan}
        given = [name for stage in predictor.stages for name in stage.given]
        self.needs = list(dict.fromkeys([*predictor.covariates, *given]))

    def checked(self, known: Mapping[str, Any], start: float) -> dict[str, Any]:
        """The values that the predictor needs beside the talk. This raises before anything is entered."""
        if self.predictor.stages[0].opening.unit == "second" and math.isnan(start):
            raise InputError("the predictor's openings are in seconds, so each utterance needs its start")
        if missing := [name for name in self.needs if name not in known]:
            raise InputError(f"the predictor was fitted with your own {quoted(missing)}. Give them in known")
        if unused := [name for name in known if name not in self.needs]:
            raise InputError(f"known has {quoted(unused)}, which the predictor was not fitted with. Leave it out")
        values = {name: math.nan if known[name] is None else known[name] for name in self.needs}
        if odd := [name for name, value in values.items() if not np.isscalar(value)]:
            raise InputError(f"known {quoted(odd)} takes a number or a label")
        for name in (name for name in values if any(name in stage.model.curves for stage in self.predictor.stages)):
            try:
                values[name] = float(values[name])
            except (TypeError, ValueError, OverflowError):
                raise InputError(f'known "{name}" is {values[name]!r}, and the predictor takes a number') from None
        return values

    def expect(self, utterance: Said, role: str | None) -> None:
        """Take note of an utterance, before it is added to the running measures."""
        self.beginning += utterance.forms[: BEGINNING - len(self.beginning)]
        over = np.fmax(utterance.start, utterance.end) - min(self.running.first_start, utterance.start)
        self.extent = {"utterance": self.extent["utterance"] + 1, "second": np.fmax(self.extent["second"], over)}
        for size, unit in (stage.opening for stage in self.predictor.stages[len(self.closed) :]):
            if self.extent[unit] > size:
                whose: Sequence[str | None] = list(self.side) if self.by_speaker else [None]
                self.closed.append(self._rows(whose) if self.side else {})
        side = self.side.setdefault(utterance.speaker, side_of(self.reader.roles, utterance.speaker, role))
        if (vocabulary := self.reader.vocabulary) and len(self.closed) < len(self.predictor.stages):
            key = utterance.speaker if self.by_speaker else side
            if key not in self.counts:
                self.counts[key] = self._zero_counts()
            for kind, counts in self.counts[key].items():
                terms = list(vocabulary.encode(utterance.forms, kind))
                np.add.at(counts, terms, 1)
                np.add.at(self.all_counts[kind], terms, 1)

    def _zero_counts(self) -> dict[str, np.ndarray]:
        vocabulary = self.reader.vocabulary
        return {kind: np.zeros(vocabulary.width(kind), np.float32) for kind in KINDS} if vocabulary else {}

    def _terms(self, speaker: str | None) -> dict[str, csr_array]:
        """Lay out the counts so far in the way that `row_terms` does."""
        zeros = self._zero_counts()
        if not zeros:
            return {}
        if speaker is None:
            parts = own = [self.counts.get(side, zeros) for side in range(len(self.reader.roles) + 1)]
        else:
            own = [self.counts[speaker]]
            parts = [*own, {kind: self.all_counts[kind] - own[0][kind] for kind in KINDS}]
        apart = {f"{kind} by speaker": _one_row(np.concatenate([counts[kind] for counts in parts])) for kind in KINDS}
        return {"words": _one_row(sum((counts["words"] for counts in own), zeros["words"])), **apart}

    def _rows(self, speakers: Sequence[str | None]) -> dict[str | None, _Row]:
        measures = self.reader.measures(self.running, list(self.side.values()), filter(None, speakers))
        return {speaker: _Row(measures[speaker], self._terms(speaker)) for speaker in speakers}

    def predict(self, speaker: str, known: Mapping[str, Any]) -> dict[str, Any]:
        """The forecast for the dialogue, or for this speaker if the outcome is a person's."""
        who = speaker if self.by_speaker else None
        number = self.predictor.stage_for(self.extent)
        stage = self.predictor.stages[number]
        rows = self.closed[number] if number < len(self.closed) else self._rows([who])
        if who not in rows:  # nothing of theirs lies within the opening
            return stage.calibration(np.float64("nan")) | {"flag": TOO_SHORT, "first": stage.opening.name}
        measures, terms = rows[who]
        values = dict.fromkeys(stage.columns, math.nan) | measures | dict(known)
        row = ModelInputs({name: np.array([values[name]]) for name in (*stage.columns, *known)}, terms, 1)
        forecast = stage.predict(row, [self.extent[stage.opening.unit]], self.predictor.covariates)
        if self.predictor.memory.has_opening(self.beginning):
            forecast["flag"] = ["; ".join(filter(None, [SEEN_TALK, *forecast["flag"]]))]
        return {name: column[0] for name, column in forecast.items()} | {"first": stage.opening.name}
