"""Parts of speech and dependency rules from spaCy, for our own words."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from infotalk.corpus.words import word_spans
from infotalk.models.tagging.pipeline import Pipeline, load_pipeline

_COLUMNS = ["pos", "dependency_rule"]
# These bound the parser's memory: the words that are parsed as one text, and those that are parsed at one time.
_LONGEST, _AT_ONCE = 1000, 40_000


def _rules(tokens: pd.DataFrame) -> pd.Series:
    """Each head's tag among its dependents' labels, in order: `nsubj VERB dobj`."""
    heads = tokens["head"].to_numpy()
    dependents = np.flatnonzero((heads != tokens.index) & ~tokens["is_punct"].to_numpy())
    governing, n_dependents = np.unique(heads[dependents], return_counts=True)
    order = np.lexsort((np.r_[dependents, governing], np.r_[heads[dependents], governing]))
    labels = np.r_[np.asarray(tokens["dep"])[dependents], np.asarray(tokens["pos"])[governing]][order]
    parts = pa.ListArray.from_arrays(np.r_[0, np.cumsum(n_dependents + 1)], pa.array(labels, pa.string()))
    return pd.Series(pc.binary_join(parts, " "), governing, "str")


def _tag_pieces(pieces: list[tuple[str, ...]], pipeline: Pipeline) -> pd.DataFrame:
    """A row for each word of the pieces, in order."""
    texts = ["".join(piece) for piece in pieces]
    tokens = pipeline.parse(texts)
    text_starts = np.cumsum([0, *map(len, texts)])
    word_ends = np.cumsum([len(word) for piece in pieces for word in piece])
    owners = np.searchsorted(word_ends, text_starts[tokens["text_number"]] + tokens["start"], "right")
    is_word = np.array([any(map(str.isalnum, token)) for token in tokens["token"].cat.categories])
    tags = pd.DataFrame({"pos": tokens["pos"].astype("str").replace("", None), "dependency_rule": _rules(tokens)})
    counts = is_word[tokens["token"].cat.codes]
    return tags[counts].groupby(owners[counts]).first().reindex(range(len(word_ends)))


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
    if not pieces:
        return pd.DataFrame(columns=_COLUMNS, dtype="str")
    distinct = sorted(dict.fromkeys(pieces), key=len)
    first_rows = np.cumsum([0, *map(len, distinct)])[:-1]
    batches = pd.Series(distinct).groupby(first_rows // _AT_ONCE)
    tagged = pd.concat(_tag_pieces(batch.tolist(), load_pipeline(name)) for _, batch in batches)
    first_row = dict(zip(distinct, first_rows.tolist(), strict=True))
    rows = [row for piece in pieces for row in range(first_row[piece], first_row[piece] + len(piece))]
    return tagged.take(rows).reset_index(drop=True).astype("str")
