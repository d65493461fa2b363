"""The measures of one dialogue that can be kept up as its utterances arrive.

Each is a ratio of sums, so an utterance costs the same however long the dialogue has gone on. At every point they
equal the columns of the same names that the commands give for the dialogue so far.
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
    scores: Sequence[float] = (NAN,) * len(SCORES)
    bits: float = NAN


def function_marks(utterances: Sequence[Sequence[str]], categories: Mapping[str, Sequence[str]]) -> np.ndarray:
    """Utterances by categories: whether the utterance has a word of the category."""
    counts = np.array([len(forms) for forms in utterances])
    marks = np.zeros((len(counts), len(categories)), bool)
    if counts.any() and categories:
        codes, forms = pd.factorize(np.array([form for one in utterances for form in one], object))
        marks[counts > 0] = markers(Items(codes, counts[counts > 0]), forms, categories)
    return marks


def _share(part: float, whole: float) -> float:
    return part / whole if whole else NAN


def mean_of(values: Iterable[float], weights: Iterable[float] | None = None) -> float:
    """The mean of those that are known."""
    values = list(values)
    known = [(one, weight) for one, weight in zip(values, weights or [1] * len(values), strict=True) if one == one]
    return _share(sum(one * weight for one, weight in known), sum(weight for _, weight in known))


def _summary(sums: Mapping[str, float]) -> Measures:
    """The measures that a speaker and a dialogue both have, from a Counter of their sums."""
    found = {name: sums[name] for name in ("n_utterances", "n_words", *_COUNTS)}
    found |= {name: _share(sums[name], sums[f"n {name}"]) for name in SCORES}
    for name in ("h_alone", "h_context"):
        n, squares = sums[f"n {name}"], sums[f"squares {name}"] - sums[name] * found[name]
        found[f"{name}_sd"] = math.sqrt(max(squares, 0) / (n - 1)) if n > 1 else NAN
    return found | {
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

    def add(self, said: Said) -> None:
        words, answered = self.words, self.before.words if self.before else {}
        for form in said.forms:
            words[form] = count = words.get(form, 0) + 1
            self.squares += 2 * count - 1
            self.product += answered.get(form, 0)
        self.marks = self.marks | said.marks

    def as_reply(self, before: "_Turn") -> np.ndarray:
        """What it adds to its pair's sums: 1, the cosine, and the categories that both, the prompt and it have."""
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
        self.first_start, self.last_end = math.inf, -math.inf

    def add(self, said: Said) -> None:
        if said.speaker not in self.sums:
            self.sums[said.speaker], self.used[said.speaker] = defaultdict(int), set()
        sums, seconds = self.sums[said.speaker], said.end - said.start
        sums["n_utterances"] += 1
        self.first_start, self.last_end = min(self.first_start, said.start), max(self.last_end, said.end)
        if not math.isnan(seconds):
            sums["timed"] += 1
            sums["seconds"] += seconds
        if seconds > 0 and not math.isnan(said.bits):
            sums["timed bits"] += said.bits
            sums["scored seconds"] += seconds
        for name, value in zip(SCORES, said.scores, strict=True):
            if not math.isnan(value):
                sums[f"n {name}"] += 1
                sums[name] += value
                sums[f"squares {name}"] += value**2
        if said.forms:
            sums["spoken"] += 1
            sums["n_words"] += len(said.forms)
            self._repeat(said)
            self._answer(said)
            self._take_floor(said)

    def _repeat(self, said: Said) -> None:
        sums, own, of_partners = self.sums[said.speaker], self.used[said.speaker], set()
        for partner, words in self.used.items():
            if partner != said.speaker and (shared := words.intersection(said.forms)):
                self.towards[said.speaker, partner]["repeated"] += sum(map(shared.__contains__, said.forms))
                of_partners |= shared
        of_own = own.intersection(said.forms)
        for name, words in zip(_COUNTS, (of_own | of_partners, of_own, of_partners), strict=True):
            sums[name] += sum(map(words.__contains__, said.forms))
        own.update(said.forms)

    def _answer(self, said: Said) -> None:
        turn = self.turn
        if turn is None or turn.speaker != said.speaker:
            if turn and turn.before:
                self.towards[turn.speaker, turn.before.speaker]["replies"] += turn.as_reply(turn.before)
                turn.before = None
            self.turn = turn = _Turn(said.speaker, turn)
            self.sums[said.speaker]["turns"] += 1
        turn.add(said)

    def _take_floor(self, said: Said) -> None:
        holder = self.floor
        if math.isnan(said.start + said.end):
            self.floor = None
        elif holder is None or said.end > holder.end:
            self.floor = said
            if holder and holder.speaker != said.speaker:
                sums = self.towards[said.speaker, holder.speaker]
                sums["transfers"] += 1
                sums["overlapping"] += said.start < holder.end

    def _directed(self, speaker: str, partner: str) -> Measures:
        """What a speaker does towards a partner."""
        sums, turn, found = self.towards[speaker, partner], self.turn, dict.fromkeys(PAIR_MEASURES, NAN)
        least = {name: min(self.sums[speaker][name], self.sums[partner][name]) for name in ("spoken", "turns")}
        if least["spoken"] >= MINIMUM:
            found["lexrep_partner_rate"] = sums["repeated"] / self.sums[speaker]["n_words"]
        replies = np.atleast_1d(sums["replies"])
        if turn and turn.before and (turn.speaker, turn.before.speaker) == (speaker, partner):
            replies = replies + turn.as_reply(turn.before)
        if least["turns"] >= MINIMUM and replies[0] >= FEWEST_REPLIES:
            found["lexical_cosine"] = float(replies[1] / replies[0])
            echoed, prompted, replied = replies[2:].reshape(3, -1)
            found["coordination"] = mean_of(coordination(echoed, prompted, replied, replies[0]).tolist())
        if sums["transfers"] >= FEWEST_REPLIES:
            found["overlapping_transfers"] = sums["overlapping"] / sums["transfers"]
        return found

    def measures(self) -> tuple[Measures, dict[str, Measures]]:
        """The dialogue's measures and each speaker's. Pairs weigh by their talk, as in `dialogues` and `speakers`."""
        totals: Counter[str] = Counter()
        for sums in self.sums.values():
            totals.update(sums)
        dialogue, speakers = _summary(totals), {name: _summary(sums) for name, sums in self.sums.items()}
        talk = {name: sums["n_words" if totals["n_words"] else "n_utterances"] for name, sums in self.sums.items()}
        paired = sorted(talk, key=lambda name: -talk[name])[:MOST_SPEAKERS]
        pairs = list(combinations(paired, 2))
        ways = {way: self._directed(*way) for a, b in pairs for way in ((a, b), (b, a))}
        for name in PAIR_MEASURES:
            both_ways = (mean_of([ways[a, b][name], ways[b, a][name]]) for a, b in pairs)
            dialogue[name] = mean_of(both_ways, [talk[a] + talk[b] for a, b in pairs])
            for speaker, own in speakers.items():
                partners = [one for one in paired if (speaker, one) in ways]
                weights = [talk[speaker] + talk[one] for one in partners]
                own[name] = mean_of((ways[speaker, one][name] for one in partners), weights)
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
