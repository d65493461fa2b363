"""Cross-recurrence of two speakers' words (Dale and Spivey 2006; Coco and Dale 2014).

The plot has a point wherever a's i-th word is b's j-th. It is never built: the pairs of equal n-grams
are the diagonal stretches of n points, and a line of n or more has just one more of those than of n + 1.
"""

from itertools import islice

import numpy as np
from scipy.special import entr

from infotalk.analyses.alignment.items import Items, shared_ngrams, tokens_of
from infotalk.analyses.pairs.formulas import Talk, ratio

LONGEST = 100  # in the entropy, lines of this many words or more are one class


def cross_recurrence(words: Items, talk: Talk) -> dict[str, np.ndarray]:
    """Recurrence rate, determinism, mean line length and line entropy (bits), for lines of two points or more."""
    tokens = tokens_of(words, talk)
    stretches = np.zeros((LONGEST + 1, tokens.versions))
    for row, shared in zip(stretches, islice(shared_ngrams(tokens, across_units=True), LONGEST + 1), strict=False):
        of_a = shared.side == 0
        row[:] = np.bincount(tokens.stream[shared.starts[of_a]], shared.counts[shared.grams[of_a], 1], len(row))
    at_least = (stretches[:-1] - stretches[1:])[1:]
    lines = at_least[0]
    points_in_lines = stretches[1] + lines
    return {
        "recurrence_rate": stretches[0] / tokens.totals().prod(axis=0),
        "determinism": ratio(points_in_lines, stretches[0]),
        "mean_line": ratio(points_in_lines, lines),
        "line_entropy": entr(ratio(-np.diff(at_least, axis=0, append=0), lines)).sum(axis=0) / np.log(2),
    }
