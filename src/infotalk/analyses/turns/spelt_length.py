"""What an utterance's spelling shows of how long it takes to say, beyond its numbers of words and letters.

No language's rules are used. A run of vowels is roughly a syllable, and the columns beside that count let a regression
learn where it is wrong in this corpus: silent endings, two vowels that are two syllables, and signs that stand for
more than one sound. In a script that writes syllables, or no vowels, the number of letters does the work.
"""

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy import sparse

from infotalk.corpus.words import split_words, word_forms

_VOWELS = "aeiouyæøœıəαεηιουωаеиоуыэюяієъ"  # Latin, Greek and Cyrillic, once their accents are taken off
_SIGNS = {"vowels": f"[{_VOWELS}]", "digits": r"\pN", "ideographs": r"\p{Han}", "marks": r"\pM"}
# The commonest endings from the last vowel on, and as many of two letters. Those that are silent, as -e and -es in
# English or -ent in French, are among them, and so are the exceptions, as -le.
_ENDINGS = 12


def spelt_length(texts: pd.Series) -> pd.DataFrame:
    """For each text: the log of its runs of vowels, and its signs and endings of each kind for each such run."""
    words, counts = split_words(texts)
    encoded = word_forms(words).dictionary_encode()
    owners = np.repeat(np.arange(len(texts)), counts)
    shape = (len(texts), len(encoded.dictionary))
    uses = sparse.csr_array((np.ones(len(owners)), (owners, encoded.indices.to_numpy())), shape)
    forms = pd.Series(pc.utf8_normalize(encoded.dictionary, "NFD"), dtype="str")
    bare = forms.str.replace(r"\pM", "", regex=True)
    runs = bare.str.count(f"[{_VOWELS}]+")
    kinds = {name: forms.str.count(pattern) for name, pattern in _SIGNS.items()}
    totals = pd.Series(uses.sum(axis=0))
    for pattern in (f"([{_VOWELS}]+[^{_VOWELS}]*)$", "(..)$"):
        endings = bare.str.extract(pattern, expand=False).where(runs > 1)  # a word's only vowel is never silent
        for ending in totals.groupby(endings).sum().nlargest(_ENDINGS).index:
            kinds[f"ending_{len(kinds)}"] = endings == ending
    syllables = np.where(counts > 0, uses @ runs.clip(lower=1).to_numpy(float), np.nan)
    shares = {name: uses @ values.to_numpy(float) / syllables for name, values in kinds.items()}
    return pd.DataFrame({"log_syllables": np.log(syllables), **shares})
