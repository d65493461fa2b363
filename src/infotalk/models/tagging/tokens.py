"""spaCy's documents as one table of tokens."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd


def token_table(documents: Sequence[Any], attributes: Sequence[str]) -> pd.DataFrame:
    """A row for each token of the documents. Its texts and labels are spaCy's codes for them."""
    return pd.DataFrame(np.concatenate([document.to_array(attributes) for document in documents]), columns=attributes)


def distinct_tokens(tokens: pd.DataFrame, vocabulary: Any) -> tuple[Any, np.ndarray]:
    """A document with one token for each distinct row, and the place in it of each row. `ORTH` must be a column."""
    from spacy.tokens import Doc

    places = tokens.groupby(list(tokens), sort=False).ngroup().to_numpy()
    distinct = tokens.take(np.unique(places, return_index=True)[1])
    document: Any = Doc(vocabulary, [vocabulary.strings[word] for word in distinct["ORTH"].tolist()])
    return document.from_array(list(distinct), np.ascontiguousarray(distinct)), places
