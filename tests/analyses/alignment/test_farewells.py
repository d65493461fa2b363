"""A stranger who is cut to the partner's length loses their farewell, which must not count for the real pair."""

import numpy as np
import pandas as pd

import infotalk

FAREWELL = ["thank you so very much indeed", "thank you so very much indeed too", "good day now", "good day now then"]


def test_a_shared_farewell_is_no_likeness_between_partners():
    rng, rows = np.random.default_rng(0), []
    for dialogue in range(16):
        # Each speaker has words that the other never says, so only the farewell is ever repeated from a partner.
        body = [
            " ".join(f"{'ab'[n % 2]}{word}" for word in rng.integers(500, size=5)) for n in range(20 + 2 * dialogue)
        ]
        rows += [(dialogue, "AB"[n % 2], text) for n, text in enumerate(body + FAREWELL)]
    table = pd.DataFrame(rows, columns=["dialogue", "speaker", "text"])
    result = infotalk.alignment(table, tagger="none", draws=19, language="en", quiet=True)
    row = result.controls.set_index(["measure", "control"]).loc["lexrep_partner_rate", "pseudo"]
    assert row["observed_mean"] > 0.03 and abs(row["difference"]) < 1e-9
