"""Parts of speech and dependency rules from spaCy, for our own words."""

from importlib import metadata
from typing import Any

import numpy as np
import pandas as pd

from infotalk.corpus.words import word_spans
from infotalk.errors import ModelError, import_extra
from infotalk.models.kept import kept

_LONGEST = 1000  # words parsed as one text, which bounds the parser's memory


def installed_pipeline(language: str) -> str | None:
    """The name of an installed spaCy pipeline for a language, the small one first."""
    names = [entry.name for entry in metadata.entry_points(group="spacy_models")]
    ours = [name for name in names if name.startswith(f"{language}_")]
    return min(ours, key=lambda name: (not name.endswith("_sm"), name), default=None)


@kept
def load_pipeline(name: str) -> Any:
    try:
        pipeline = import_extra("spacy", "syntax").load(name, exclude=["ner", "lemmatizer"])
    except (OSError, ValueError) as error:
        raise ModelError(
            f"--tagger is {name!r}, which spaCy cannot load. Install it with: python -m spacy download {name}"
        ) from error
    if not {"tagger", "morphologizer"} & set(pipeline.pipe_names):
        raise ModelError(f"--tagger is {name!r}, which gives no parts of speech. Try en_core_web_sm")
    return pipeline


def _rule(head: Any) -> str | None:
    """A head's tag among its dependents' labels, in order: `nsubj VERB dobj`."""
    left, right = ([child.dep_ for child in side if not child.is_punct] for side in (head.lefts, head.rights))
    return " ".join([*left, head.pos_, *right]) if left or right else None


def tag_words(texts: pd.Series, name: str) -> pd.DataFrame:
    """`pos` and `dependency_rule` for each word of the texts.

    spaCy cuts some words in two (`do`, `n't`); such a word takes its first part's tag and its first rule.
    """
    spans, counts = word_spans(texts)
    words, ends = spans.to_pylist(), np.cumsum(counts)
    pieces = [
        tuple(words[start : min(start + _LONGEST, end)])
        for first, end in zip(ends - counts, ends, strict=True)
        for start in range(first, end, _LONGEST)
    ]
    distinct, tagged = sorted(dict.fromkeys(pieces), key=len), {}
    documents = load_pipeline(name).pipe(("".join(piece) for piece in distinct), batch_size=128)
    for piece, document in zip(distinct, documents, strict=True):
        owners = np.searchsorted(np.cumsum([len(word) for word in piece]), [one.idx for one in document], "right")
        rows: list[list[str | None]] = [[None, None] for _ in piece]
        for owner, token in zip(owners, document, strict=True):
            if any(map(str.isalnum, token.text)):
                rows[owner] = [rows[owner][0] or token.pos_ or None, rows[owner][1] or _rule(token)]
        tagged[piece] = rows
    return pd.DataFrame([row for piece in pieces for row in tagged[piece]], None, ["pos", "dependency_rule"], "str")
