"""Work that kills its worker once. It has a module of its own, so that worker processes can import it."""

import os

from infotalk.analyses.information.step import _score_chunk


def score_or_die(marker, scorer, chunk):
    if chunk["dialogue"].iloc[0] == "d4" and not marker.exists():
        marker.touch()
        os._exit(9)
    return _score_chunk(scorer, chunk)
