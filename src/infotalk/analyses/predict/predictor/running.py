"""The measures of one dialogue that can be kept up as its utterances arrive.

Each is a ratio of sums, so an utterance costs the same however long the dialogue has gone on, and however many
have spoken. At every point they
equal the columns of the same names that the commands give for the dialogue so far. The one exception is
overlap: a single dialogue cannot tell whether its times could show any, so it is empty until they have.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import entr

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
    codes: Sequence[tuple[str, tuple[str, ...]]] = ()  # each column that it is coded in, with its labels' rates


class Speakers(NamedTuple):
    """The speakers' measures: a row of `values` for each speaker, in the order in which they first spoke."""

    measures: list[str]
    values: np.ndarray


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


def known_means(values: np.ndarray, weights: Any = 1.0, axis: Any = 0) -> np.ndarray:
    """The weighted means of the values that are not NaN, and NaN where there are none."""
    weights = np.where(np.isnan(values), 0, weights)
    total = weights.sum(axis=axis)
    return np.asarray(np.where(weights > 0, values * weights, 0).sum(axis=axis) / np.where(total > 0, total, NAN))


def _summary(sums: Mapping[Any, float], rates: Mapping[str, str]) -> Measures:
    """The measures that a speaker and a dialogue both have, from a Counter of their sums."""
    measures = {name: sums[name] for name in ("n_utterances", "n_words", *_COUNTS)}
    measures |= {name: _share(sums[name], sums[f"n {name}"]) for name in SCORES}
    for name in ("h_alone", "h_context"):
        n = sums[f"n {name}"]
        squares = sums[f"squares {name}"] - sums[name] * measures[name]
        measures[f"{name}_sd"] = math.sqrt(max(squares, 0) / (n - 1)) if n > 1 else NAN
    measures |= {rate: _share(sums["rate", rate], sums["coded", column]) for rate, column in rates.items()}
    return measures | {
        "seconds": sums["seconds"] if sums["timed"] else NAN,
        "bits_per_second": _share(sums["timed bits"], sums["scored seconds"]),
        "lexrep_rate": _share(sums["lexrep_count"], sums["n_words"]),
        "lexrep_self_rate": _share(sums["lexrep_self_count"], sums["n_words"]),
    }


def _own_sums(utterance: Said) -> dict[Any, float]:
    """What an utterance adds to the sums, whatever came before it."""
    sums: dict[Any, float] = {"n_utterances": 1, "n_words": len(utterance.forms), "spoken": bool(utterance.forms)}
    seconds = utterance.end - utterance.start
    if not math.isnan(seconds):
        sums |= {"timed": 1, "seconds": seconds}
    if seconds > 0 and not math.isnan(utterance.bits):
        sums |= {"timed bits": utterance.bits, "scored seconds": seconds}
    for name, value in zip(SCORES, utterance.scores, strict=True):
        if not math.isnan(value):
            sums |= {f"n {name}": 1, name: value, f"squares {name}": value**2}
    for column, rates in utterance.codes:
        sums["coded", column] = 1
        sums |= {("rate", rate): 1 for rate in rates}
    return sums


class _Turn:
    """A speaker's run of utterances, and how it stands to the turn before."""

    def __init__(self, speaker: int, before: "_Turn | None") -> None:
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
    """One dialogue so far. Beside its sums it holds the last two turns, and for each word the speakers who used it.

    `rates` has, by the name of each label's rate, its column of codes. Speakers go by their `numbers`.
    """

    def __init__(self, rates: Mapping[str, str] | None = None) -> None:
        self.rates = rates or {}
        self.numbers: dict[str, int] = {}
        self.sums: list[Counter[Any]] = []
        self.totals: Counter[Any] = Counter()
        self.users: dict[str, int] = {}  # by word, a bit for each speaker who has used it
        self.repeated: list[np.ndarray] = []  # for each speaker, how many of their words each partner had used
        self.towards: defaultdict[tuple[int, int], defaultdict[str, Any]] = defaultdict(lambda: defaultdict(int))
        self.turn: _Turn | None = None
        self.floor: Said | None = None  # the utterance that lasts longest so far
        self.shows_overlap = False
        self.first_start, self.last_end = math.inf, -math.inf
        # A speaker's own measures, and theirs towards each partner, stand until they speak again.
        self._names = [*_summary(self.totals, self.rates), "spoken", "turns"]
        self._own = np.empty((0, len(self._names)))
        self._ways: dict[int, dict[int, list[float]]] = {}
        self._changed: set[int] = set()

    def add(self, utterance: Said) -> None:
        speaker = self.numbers.setdefault(utterance.speaker, len(self.numbers))
        if speaker == len(self.sums):
            self.sums.append(Counter())
            self.repeated.append(np.zeros(0, int))
        self._changed.add(speaker)
        self.first_start, self.last_end = min(self.first_start, utterance.start), max(self.last_end, utterance.end)
        added = _own_sums(utterance)
        if utterance.forms:
            added |= self._repeat(speaker, utterance.forms)
            added["turns"] = self._answer(speaker, utterance)
            self._take_floor(speaker, utterance)
        self.sums[speaker].update(added)
        self.totals.update(added)

    def _repeat(self, speaker: int, forms: Sequence[str]) -> dict[str, float]:
        """Enter some words, and return the `_COUNTS` of those that were used before."""
        own, n_speakers = 1 << speaker, len(self.sums)
        users = [self.users.get(form, 0) for form in forms]
        self.users.update((form, before | own) for form, before in zip(forms, users, strict=True))
        packed = np.frombuffer(b"".join([bits.to_bytes(n_speakers // 8 + 1, "little") for bits in users]), np.uint8)
        repeated = np.unpackbits(packed.reshape(len(users), -1), 1, n_speakers, "little").sum(axis=0, dtype=int)
        of_own = int(repeated[speaker])
        repeated[: len(self.repeated[speaker])] += self.repeated[speaker]
        self.repeated[speaker] = repeated
        of_anyone = len(users) - users.count(0)
        return dict(zip(_COUNTS, (of_anyone, of_own, of_anyone - users.count(own)), strict=True))

    def _answer(self, speaker: int, utterance: Said) -> bool:
        """Add an utterance to its turn, and return whether it opens one."""
        turn = self.turn
        if turn and turn.speaker == speaker:
            turn.add(utterance)
            return False
        if turn and turn.before:
            self.towards[turn.speaker, turn.before.speaker]["replies"] += turn.as_reply(turn.before)
            turn.before = None
        self.turn = _Turn(speaker, turn)
        self.turn.add(utterance)
        return True

    def _take_floor(self, speaker: int, utterance: Said) -> None:
        holder = self.floor
        if utterance.is_cue or math.isnan(utterance.start + utterance.end):
            self.floor = None
        elif holder is None or utterance.end > holder.end:
            self.floor = utterance
            if holder and holder.speaker != utterance.speaker:
                sums = self.towards[speaker, self.numbers[holder.speaker]]
                sums["transfers"] += 1
                sums["overlapping"] += utterance.start < holder.end
                self.shows_overlap |= round(utterance.start - holder.end, 6) < 0

    def _directed(self, speaker: int, partner: int) -> list[float]:
        """The `PAIR_MEASURES` of a speaker towards a partner, however little either has said."""
        repeated = self.repeated[speaker]
        repetition = _share(repeated[partner] if partner < len(repeated) else 0, self.sums[speaker]["n_words"])
        cosine = echoing = overlapping = NAN
        if sums := self.towards.get((speaker, partner)):
            replies = np.atleast_1d(sums["replies"])
            turn = self.turn
            if turn and turn.before and (turn.speaker, turn.before.speaker) == (speaker, partner):
                replies = replies + turn.as_reply(turn.before)
            if replies[0] >= FEWEST_REPLIES:
                cosine = replies[1] / replies[0]
                echoed, prompted, replied = replies[2:].reshape(3, -1)
                echoing = float(known_means(coordination(echoed, prompted, replied, replies[0])))
            if sums["transfers"] >= FEWEST_REPLIES:
                overlapping = sums["overlapping"] / sums["transfers"]
        return [repetition, cosine, echoing, overlapping]

    def _refresh(self) -> None:
        if n_new := len(self.sums) - len(self._own):
            self._own = np.vstack([self._own, np.empty((n_new, len(self._names)))])
        for speaker in self._changed:
            sums = self.sums[speaker]
            self._own[speaker] = [*_summary(sums, self.rates).values(), sums["spoken"], sums["turns"]]
            self._ways[speaker] = {speaker: [NAN] * len(PAIR_MEASURES)}
        self._changed.clear()

    def _between(self, paired: np.ndarray, *, trusts_times: bool) -> np.ndarray:
        """The pair measures by speaker, partner and measure. They are empty where either has said too little."""
        speakers, rows = paired.tolist(), []
        for speaker in speakers:
            ways = self._ways[speaker]
            ways.update({partner: self._directed(speaker, partner) for partner in speakers if partner not in ways})
            rows.append([ways[partner] for partner in speakers])
        has_spoken, has_turns = self._own[paired, -2:].T >= MINIMUM
        shows_overlap = np.full(len(paired), trusts_times or self.shows_overlap)
        has_enough = np.column_stack([has_spoken, has_turns, has_turns, shows_overlap])
        return np.where(has_enough[:, None] & has_enough, rows, NAN)

    def measures(self, *, trusts_times: bool = False) -> tuple[Measures, Speakers]:
        """The dialogue's measures and each speaker's. Pairs weigh by their talk, as in `dialogues` and `speakers`."""
        self._refresh()
        talk = self._own[:, self._names.index("n_words" if self.totals["n_words"] else "n_utterances")]
        paired = np.argsort(-talk, kind="stable")[:MOST_SPEAKERS]
        ways, weights = self._between(paired, trusts_times=trusts_times), (talk[paired, None] + talk[paired])[..., None]
        of_pairs = known_means(known_means(np.stack([ways, ways.transpose(1, 0, 2)])), weights, axis=(0, 1))
        towards_partners = np.full((len(talk), len(PAIR_MEASURES)), NAN)
        towards_partners[paired] = known_means(ways, weights, axis=1)
        shares, span = talk / talk.sum(), self.last_end - self.first_start
        dialogue = _summary(self.totals, self.rates) | dict(zip(PAIR_MEASURES, of_pairs.tolist(), strict=True))
        dialogue |= {
            "n_speakers": len(talk),
            "seconds": span if math.isfinite(span) else NAN,
            "participation_equality": _share(float(entr(shares).sum()), math.log(len(talk))),
        }
        values = np.column_stack([self._own[:, :-2], towards_partners, shares])
        return dialogue, Speakers([*self._names[:-2], *PAIR_MEASURES, "talk_share"], values)
