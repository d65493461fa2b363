"""Writing to standard output, which may be a file on a full disk."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from infotalk.errors import OutputError


@contextmanager
def writing_to_stdout() -> Iterator[None]:
    """Flush what is written inside, and tell the user in one line if that fails."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has had enough, as `head` has; Click then ends quietly
        raise
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python fails again as it exits
        raise OutputError(f"standard output: {error.strerror}. Send it somewhere else") from error
