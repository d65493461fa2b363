"""The rules by which a spaCy pipeline turns its own tags into universal parts of speech.

spaCy tries every rule on every token, which takes as long as parsing does. Here equal tokens are tried once.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from infotalk.models.tagging.tokens import distinct_tokens, token_table

RULER = "attribute_ruler"
_WANTED = ("POS", "DEP")
_OF_A_TOKEN = ["ORTH", "TAG", "POS", "DEP"]
_KNOWN_CONDITIONS = {*_OF_A_TOKEN, "TEXT", "LOWER", "IS_SPACE"}  # these all follow from the four above


def _wanted_rules(pipeline: Any) -> list[dict[str, Any]]:
    return [rule for rule in pipeline.get_pipe(RULER).patterns if rule["attrs"].keys() & _WANTED]


def has_plain_rules(pipeline: Any) -> bool:
    """Whether a pipeline ends in rules that `TagRules` can apply: those on a fixed number of tokens."""
    if pipeline.pipe_names[-1] != RULER:
        return False
    conditions = [token for rule in _wanted_rules(pipeline) for pattern in rule["patterns"] for token in pattern]
    return all(condition and condition.keys() <= _KNOWN_CONDITIONS for condition in conditions)


class TagRules:
    """Stands in for the last component of a pipeline that `has_plain_rules`."""

    def __init__(self, pipeline: Any) -> None:
        from spacy.matcher import Matcher

        self.vocabulary, self.rules = pipeline.vocab, _wanted_rules(pipeline)
        self.matcher = Matcher(self.vocabulary)
        for name, condition in {
            repr(token): token for rule in self.rules for pattern in rule["patterns"] for token in pattern
        }.items():
            self.matcher.add(name, [[condition]])

    def apply(self, documents: Sequence[Any]) -> pd.DataFrame:
        """The `POS` and `DEP` of each token. Where several rules fit, the last one holds."""
        tokens = token_table(documents, _OF_A_TOKEN)
        distinct, places = distinct_tokens(tokens, self.vocabulary)
        meets: dict[int, np.ndarray] = defaultdict(lambda: np.zeros(len(distinct), bool))
        for condition, place, _ in self.matcher(distinct, allow_missing=True):
            meets[condition][place] = True
        lengths = [len(document) for document in documents]
        document_end = np.repeat(np.cumsum(lengths), lengths)
        labels = {name: tokens[name].to_numpy(copy=True) for name in _WANTED}
        strings = self.vocabulary.strings
        for rule in self.rules:
            for pattern in rule["patterns"]:
                first, *later = (meets[strings[repr(condition)]] for condition in pattern)
                starts = np.flatnonzero(first[places])
                starts = starts[starts + len(pattern) <= document_end[starts]]
                for offset, is_met in enumerate(later, 1):
                    starts = starts[is_met[places[starts + offset]]]
                for name in rule["attrs"].keys() & _WANTED:
                    labels[name][starts + rule["index"] % len(pattern)] = strings.as_int(rule["attrs"][name])
        return pd.DataFrame(labels)
