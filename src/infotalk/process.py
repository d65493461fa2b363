"""What infotalk may do only in a process of its own, and never in a user's program."""

import atexit
import gc
from dataclasses import dataclass


@dataclass
class _Process:
    is_ours: bool = False


PROCESS = _Process()


def own_the_process() -> None:
    """Declare that this process runs one command and nothing else."""
    PROCESS.is_ours = True
    # By default the collector spends seconds on the lasting objects of pandas, torch and transformers.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
