"""The measures of one dialogue that can be kept up as its utterances arrive.

Each is a ratio of sums, so an utterance costs the same however long the dialogue has gone on. At every point they
equal the columns of the same names that the commands give for the dialogue so far. The one exception is
overlap: a single dialogue cannot tell whether its times could show any, so it is empty until they have.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.alignment.coordination import coordination, markers
from infotalk.analyses.alignment.items import Items
from infotalk.analyses.alignment.table import MINIMUM
from infotalk.analyses.pairs.formulas import FEWEST_REPLIES, MOST_SPEAKERS

NAN = math.nan
SCORES = ("h_alone", "h_context", "mi", "h_alone_norm", "h_context_norm")
PAIR_MEASURES = ("lexrep_partner_rate", "lexical_cosine", "coordination", "overlapping_transfers")
_AMOUNTS = ("n_speakers", "n_utterances", "n_words", "seconds", "participation_equality")
_COUNTS = ("lexrep_count", "lexrep_self_count", "lexrep_partner_count")
FAMILIES = (
    dict.fromkeys(_AMOUNTS, "length")
    | dict.fromkeys([*SCORES, "h_alone_sd", "h_context_sd"], "information")
    | {"bits_per_second": "rate"}
    | dict.fromkeys([*_COUNTS, "lexrep_rate", "lexrep_self_rate", "talk_share", *PAIR_MEASURES], "alignment")
)

Measures = dict[str, float]


class Said(NamedTuple):
    """An utterance: its words' forms, the categories of function words that it has, its times, `SCORES` and bits."""

    speaker: str
    forms: Sequence[str]
    marks: np.ndarray
    start: float = NAN
    end: float = NAN
    is_cue: bool = False  # A caption's times are those of its display, and say nothing of overlap.
    scores: Sequence[float] = (NAN,) * len(SCORES)
    bits: float = NAN


def function_marks(utterances: Sequence[Sequence[str]], categories: Mapping[str, Sequence[str]]) -> np.ndarray:
    """Mark, for each utterance and category, whether the utterance has a word of that category."""
    counts = np.array([len(forms) for forms in utterances])
    marks = np.zeros((len(counts), len(categories)), bool)
    if counts.any() and categories:
        codes, forms = pd.factorize(np.array([form for utterance in utterances for form in utterance], object))
        marks[counts > 0] = markers(Items(codes, counts[counts > 0]), forms, categories)
    return marks


def _share(part: float, whole: float) -> float:
    return part / whole if whole else NAN


def mean_of(values: Iterable[float], weights: Iterable[float] | None = None) -> float:
    """Return the mean of the values that are not NaN."""
    values = list(values)
    weighted = zip(values, weights or [1] * len(values), strict=True)
    known = [(value, weight) for value, weight in weighted if not math.isnan(value)]
    return _share(sum(value * weight for value, weight in known), sum(weight for _, weight in known))


def _summary(sums: Mapping[str, float]) -> Measures:
    """The measures that a speaker and a dialogue both have, from a Counter of their sums."""
    measures = {name: sums[name] for name in ("n_utterances", "n_words", *_COUNTS)}
    measures |= {name: _share(sums[name], sums[f"n {name}"]) for name in SCORES}
    for name in ("h_alone", "h_context"):
        n = sums[f"n {name}"]
        squares = sums[f"squares {name}"] - sums[name] * measures[name]
        measures[f"{name}_sd"] = math.sqrt(max(squares, 0) / (n - 1)) if n > 1 else NAN
    return measures | {
        "seconds": sums["seconds"] if sums["timed"] else NAN,
        "bits_per_second": _share(sums["timed bits"], sums["scored seconds"]),
        "lexrep_rate": _share(sums["lexrep_count"], sums["n_words"]),
        "lexrep_self_rate": _share(sums["lexrep_self_count"], sums["n_words"]),
    }


class _Turn:
    """A speaker's run of utterances, and how it stands to the turn before."""

    def __init__(self, speaker: str, before: "_Turn | None") -> None:
        self.speaker, self.before = speaker, before
        self.words: dict[str, int] = {}
        self.marks: Any = False
        self.squares = self.product = 0

    def add(self, utterance: Said) -> None:
        words, answered = self.words, self.before.words if self.before else {}
        for form in utterance.forms:
            words[form] = count = words.get(form, 0) + 1
            self.squares += 2 * count - 1
            self.product += answered.get(form, 0)
        self.marks = self.marks | utterance.marks

    def as_reply(self, before: "_Turn") -> np.ndarray:
        """Return what this turn adds to its pair's sums.

        That is one reply, its cosine, and the categories that are in both turns, in the prompt and in the reply.
        """
        cosine = self.product / math.sqrt(self.squares * before.squares)
        return np.concatenate([(1, cosine), self.marks & before.marks, before.marks, self.marks])


class Running:
    """One dialogue so far. Beside its sums it holds the last two turns, and the set of words of each speaker."""

    def __init__(self) -> None:
        self.sums: dict[str, defaultdict[str, float]] = {}
        self.used: dict[str, set[str]] = {}
        self.towards: defaultdict[tuple[str, str], defaultdict[str, Any]] = defaultdict(lambda: defaultdict(int))
        self.turn: _Turn | None = None
        self.floor: Said | None = None  # the utterance that lasts longest so far
        self.shows_overlap = False
        self.first_start, self.last_end = math.inf, -math.inf

    def add(self, utterance: Said) -> None:
        if utterance.speaker not in self.sums:
            self.sums[utterance.speaker], self.used[utterance.speaker] = defaultdict(int), set()
        sums = self.sums[utterance.speaker]
        seconds = utterance.end - utterance.start
        sums["n_utterances"] += 1
        self.first_start, self.last_end = min(self.first_start, utterance.start), max(self.last_end, utterance.end)
        if not math.isnan(seconds):
            sums["timed"] += 1
            sums["seconds"] += seconds
        if seconds > 0 and not math.isnan(utterance.bits):
            sums["timed bits"] += utterance.bits
            sums["scored seconds"] += seconds
        for name, value in zip(SCORES, utterance.scores, strict=True):
            if not math.isnan(value):
                sums[f"n {name}"] += 1
                sums[name] += value
                sums[f"squares {name}"] += value**2
        if utterance.forms:
            sums["spoken"] += 1
            sums["n_words"] += len(utterance.forms)
            self._repeat(utterance)
            self._answer(utterance)
            self._take_floor(utterance)

    def _repeat(self, utterance: Said) -> None:
        sums, own = self.sums[utterance.speaker], self.used[utterance.speaker]
        of_partners: set[str] = set()
        for partner, words in self.used.items():
            if partner != utterance.speaker and (shared := words.intersection(utterance.forms)):
                self.towards[utterance.speaker, partner]["repeated"] += sum(map(shared.__contains__, utterance.forms))
                of_partners |= shared
        of_own = own.intersection(utterance.forms)
        for name, words in zip(_COUNTS, (of_own | of_partners, of_own, of_partners), strict=True):
            sums[name] += sum(map(words.__contains__, utterance.forms))
        own.update(utterance.forms)

    def _answer(self, utterance: Said) -> None:
        turn = self.turn
        if turn is None or turn.speaker != utterance.speaker:
            if turn and turn.before:
                self.towards[turn.speaker, turn.before.speaker]["replies"] += turn.as_reply(turn.before)
                turn.before = None
            self.turn = turn = _Turn(utterance.speaker, turn)
            self.sums[utterance.speaker]["turns"] += 1
        turn.add(utterance)

    def _take_floor(self, utterance: Said) -> None:
        holder = self.floor
        if utterance.is_cue or math.isnan(utterance.start + utterance.end):
            self.floor = None
        elif holder is None or utterance.end > holder.end:
            self.floor = utterance
            if holder and holder.speaker != utterance.speaker:
                sums = self.towards[utterance.speaker, holder.speaker]
                sums["transfers"] += 1
                sums["overlapping"] += utterance.start < holder.end
                self.shows_overlap |= round(utterance.start - holder.end, 6) < 0

    def _directed(self, speaker: str, partner: str, *, trusts_times: bool) -> Measures:
        """What a speaker does towards a partner."""
        sums = self.towards[speaker, partner]
        measures = dict.fromkeys(PAIR_MEASURES, NAN)
        least = {name: min(self.sums[speaker][name], self.sums[partner][name]) for name in ("spoken", "turns")}
        if least["spoken"] >= MINIMUM:
            measures["lexrep_partner_rate"] = sums["repeated"] / self.sums[speaker]["n_words"]
        replies = np.atleast_1d(sums["replies"])
        turn = self.turn
        if turn and turn.before and (turn.speaker, turn.before.speaker) == (speaker, partner):
            replies = replies + turn.as_reply(turn.before)
        if least["turns"] >= MINIMUM and replies[0] >= FEWEST_REPLIES:
            measures["lexical_cosine"] = float(replies[1] / replies[0])
            echoed, prompted, replied = replies[2:].reshape(3, -1)
            measures["coordination"] = mean_of(coordination(echoed, prompted, replied, replies[0]).tolist())
        if sums["transfers"] >= FEWEST_REPLIES and (trusts_times or self.shows_overlap):
            measures["overlapping_transfers"] = sums["overlapping"] / sums["transfers"]
        return measures

    def measures(self, *, trusts_times: bool = False) -> tuple[Measures, dict[str, Measures]]:
        """The dialogue's measures and each speaker's. Pairs weigh by their talk, as in `dialogues` and `speakers`."""
        totals: Counter[str] = Counter()
        for sums in self.sums.values():
            totals.update(sums)
        dialogue = _summary(totals)
        speakers = {name: _summary(sums) for name, sums in self.sums.items()}
        talk = {name: sums["n_words" if totals["n_words"] else "n_utterances"] for name, sums in self.sums.items()}
        paired = sorted(talk, key=lambda name: -talk[name])[:MOST_SPEAKERS]
        pairs = list(combinations(paired, 2))
        ways = {way: self._directed(*way, trusts_times=trusts_times) for a, b in pairs for way in ((a, b), (b, a))}
        for name in PAIR_MEASURES:
            both_ways = (mean_of([ways[a, b][name], ways[b, a][name]]) for a, b in pairs)
            dialogue[name] = mean_of(both_ways, [talk[a] + talk[b] for a, b in pairs])
            for speaker, own in speakers.items():
                partners = [partner for partner in paired if (speaker, partner) in ways]
                weights = [talk[speaker] + talk[partner] for partner in partners]
                own[name] = mean_of((ways[speaker, partner][name] for partner in partners), weights)
        shares = [_share(amount, sum(talk.values())) for amount in talk.values()]
        for own, share in zip(speakers.values(), shares, strict=True):
            own["talk_share"] = share
        entropy = -sum(share * math.log(share) for share in shares if share)
        span = self.last_end - self.first_start
        return dialogue | {
            "n_speakers": len(speakers),
            "seconds": span if math.isfinite(span) else NAN,
            "participation_equality": _share(entropy, math.log(len(shares))),
        }, speakers
