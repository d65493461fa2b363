"""Each measure's column in plain words, for sentences and figures."""

import re

from infotalk.measures.likeness.entrainment import FEATURES, KINDS

_KINDS = {"lexrep": "words", "charrep": "characters", "synrep": "syntactic rules"}
_SOURCES = {"": "used before", "_self": "that the speaker had used", "_partner": "that the partner had used"}
_UNEVEN = {"variance": "variance", "step": "mean squared step", "max": "maximum"}

_WORDS = {
    "n_words": "the number of words",
    "n_tokens": "the number of tokens",
    "n_utterances": "the number of utterances",
    "n_speakers": "the number of speakers",
    "seconds": "the time in seconds",
    "context_tokens": "the tokens of context",
    "talk_share": "the share of the words",
    "participation_equality": "the equality of the speakers' shares",
    "bits_alone": "an utterance's bits without context",
    "bits_context": "an utterance's bits in context",
    "bits_per_second": "the bits a second",
    "h_alone": "information without context",
    "h_context": "information in context",
    "h_alone_norm": "length-normalised information without context",
    "h_context_norm": "length-normalised information in context",
    "h_alone_sd": "the spread of information without context",
    "h_context_sd": "the spread of information in context",
    "mi": "the information that the context saves",
    "ig": "information gain",
    "ig_adjusted": "adjusted information gain",
    "position_slope": "the slope of information over the dialogue",
    "peak_rate": "the share of peaks",
    **{f"surprisal_{name}": f"the {words} of words' information" for name, words in _UNEVEN.items()},
    **{f"value_{name}": f"the {words} of utterances' values" for name, words in _UNEVEN.items()},
    "n_topics": "the number of labelled topics",
    "n_topics_auto": "the number of automatic topics",
    "topics_opened": "the labelled topics opened",
    "topics_opened_auto": "the automatic topics opened",
    "pso": "power spectrum overlap",
    "pso_shape": "power spectrum overlap at equal variances",
    "rp_mean": "mean relative phase",
    "rp_median": "median relative phase",
    "rp_max": "maximum relative phase",
    **{
        f"{kind}{source}_{name}": f"the {amount} of {items} {whose}"
        for kind, items in _KINDS.items()
        for source, whose in _SOURCES.items()
        for name, amount in (("count", "number"), ("rate", "share"))
    },
    "lexical_cosine": "turn-to-turn likeness in words",
    "pos_cosine": "turn-to-turn likeness in parts of speech",
    "semantic_cosine": "turn-to-turn likeness in meaning",
    "coordination": "coordination in function words",
    "expression_variety": "the variety of shared expressions",
    "expression_repetition": "the share of words in shared expressions",
    "expression_reuse": "a speaker's reuse of shared expressions",
    "recurrence_rate": "the cross-recurrence rate",
    "determinism": "the share of recurring words that come in runs",
    "mean_line": "the mean length of recurring runs",
    "line_entropy": "the variety in length of recurring runs",
    "floor_transfer_offset": "the offset at a change of speaker",
    "overlapping_transfers": "the share of turns begun in overlap",
    "overlap_rate": "the share of turns begun in overlap",
    "overlap": "the share of speech in overlap",
    "gap_seconds": "the gap before a turn",
    "overlap_seconds": "the overlap at a turn's start",
    "backchannel_rate": "the share of backchannels",
    "question_rate": "the share of questions",
    "repair_rate": "the share of requests for repair",
    "interruption_rate": "the share of interruptions",
    "uptake": "uptake",
    "keyword_distance": "the distance in keywords",
    "pos_kl2": "the distance in part-of-speech bigrams",
    "prosody_kl2": "the distance in prosodic bigrams",
    **{f"{name}_{kind}": f"{kind} of {label}" for name, label in FEATURES.items() for kind in KINDS},
    "prosody_llr": "the distance in syllables' prosody",
}
# A column that is made of another: its pattern, and its words around the other's.
_DERIVED = {
    r"(?P<of>.+)_by_(?P<role>.+)": "{of}, for the role {role}",
    r"(?P<of>.+)_ab": "{of}, first speaker to second",
    r"(?P<of>.+)_ba": "{of}, second speaker to first",
    r"(?P<of>.+)_shuffled": "{of} after shuffling",
    r"own_(?P<of>.+)": "{of}, the speaker's own",
    r"partner_(?P<of>.+)": "{of}, the partner's",
}


def measure_words(column: str) -> str | None:
    """`the share of backchannels, for the role giver`. None for a column that is the user's own."""
    if column in _WORDS:
        return _WORDS[column]
    for pattern, words in _DERIVED.items():
        if (found := re.fullmatch(pattern, column)) and (of := measure_words(found["of"])):
            return words.format(**found.groupdict() | {"of": of}).replace("the role role ", "role ")  # an alias
    return None


def measure_name(column: str) -> str:
    """For a sentence: the words, and the column by which to find it in the tables."""
    words = measure_words(column)
    return column if words in (None, column) else f"{words} ({column})"


def measure_label(column: str) -> str:
    """For an axis."""
    words = measure_words(column)
    return column if words is None else (label := words.removeprefix("the "))[0].upper() + label[1:]
