"""Parts of speech from common tag sets, as Universal Dependencies tags."""

import re

import numpy as np
import pandas as pd

# Each universal tag, with its equivalents in the Penn Treebank and in CHAT's older %mor codes.
_EQUIVALENTS = {
    "ADJ": ("jj jjr jjs", "adj"),
    "ADP": ("in rp", "prep post"),
    "ADV": ("rb rbr rbs wrb", "adv"),
    "AUX": ("md", "aux mod cop"),
    "CCONJ": ("cc", "coord"),
    "DET": ("dt pdt wdt", "det art qn"),
    "INTJ": ("uh", "co fil int on"),
    "NOUN": ("nn nns", "n"),
    "NUM": ("cd", "num"),
    "PART": ("to pos", "inf neg"),
    "PRON": ("prp prp$ wp wp$ ex", "pro rel"),
    "PROPN": ("nnp nnps", ""),
    "SCONJ": ("", "conj comp"),
    "VERB": ("vb vbd vbg vbn vbp vbz", "v part"),
    "X": ("fw ls", "unk"),
    "PUNCT": ("", ""),
    "SYM": ("", ""),
}
UNIVERSAL = tuple(_EQUIVALENTS)
_TAG_SETS = [
    {tag.lower(): code for code, tag in enumerate(UNIVERSAL)},
    *({tag: code for code, one in enumerate(_EQUIVALENTS.values()) for tag in one[k].split()} for k in range(2)),
]


def universal_tags(tags: pd.Categorical) -> pd.Categorical:
    """Tags as `UNIVERSAL` ones, empty where they are unknown.

    The tag set is the one that knows most of the words, since `part` is a particle in one and a participle in another.
    """
    stems = [re.split(r"[:|+~]", str(tag).lower())[0] for tag in tags.categories]
    counts = np.bincount(tags.codes[tags.codes >= 0], minlength=len(stems))
    readings = [np.array([*(known.get(stem, -1) for stem in stems), -1]) for known in _TAG_SETS]
    best = max(readings, key=lambda codes: counts[codes[:-1] >= 0].sum())
    return pd.Categorical.from_codes(best[tags.codes], UNIVERSAL)
