"""A fault in a sentence or a figure must never cost the user their tables."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

LOG = logging.getLogger("infotalk")


@contextmanager
def left_out_on_a_fault(what: str) -> Iterator[None]:
    """Go on without what is made inside if making it fails, and say so. A disk that is full still stops the run."""
    try:
        yield
    except OSError:
        raise
    except Exception as error:  # noqa: BLE001 (no number rests on what is left out)
        LOG.error("infotalk: %s is left out, through a fault in infotalk (%r). The tables are complete", what, error)
