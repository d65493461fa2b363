from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from infotalk.analyses.predict.terms import KINDS, Vocabulary, forms_of

WORDS = st.lists(st.sampled_from(["a", "Left", "left,", "lefty", "été", "да"]), max_size=4)


def naive(words, kind):
    forms = [word.lower().strip(",") for word in words]
    if kind == "letters":
        return [f" {form} "[k : k + 4] for form in forms for k in range(max(len(form) - 1, 1))]
    return forms if kind == "words" else list(pairwise(["", *forms, ""])) if forms else []


@given(st.lists(st.tuples(st.integers(0, 2), WORDS), min_size=1, max_size=8))
def test_rows_share_as_many_terms_as_a_loop_finds(utterances):
    rows, texts = np.array([row for row, _ in utterances]), pd.Series([" ".join(words) for _, words in utterances])
    forms = forms_of(texts)
    for kind in KINDS:
        counts = Vocabulary.of(forms).count(forms, rows, 3, kind)
        bags = [Counter(t for row, words in utterances if row == k for t in naive(words, kind)) for k in range(3)]
        assert (counts @ counts.T).toarray().tolist() == [[sum(a[t] * b[t] for t in a) for b in bags] for a in bags]
