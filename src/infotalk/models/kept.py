"""Models that stay loaded from one call to the next, until they are freed."""

import gc
import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

Loader = TypeVar("Loader", bound=Callable[..., Any])

_FORGETTERS: list[Callable[[], None]] = []


def on_unload(forget: Callable[[], None]) -> None:
    _FORGETTERS.append(forget)


def kept(load: Loader) -> Loader:
    """Keep what a loader returned for its latest arguments."""
    keeping = lru_cache(maxsize=1)(load)
    on_unload(keeping.cache_clear)
    return cast(Loader, keeping)


def unload() -> None:
    """Free the models that infotalk has loaded, on the GPU too.

    A model stays in memory after a call, so that the next call that uses it starts at once. Unloading does not affect
    your results, or a live conversation that is still running.

    Examples
    --------
    >>> import infotalk
    >>> infotalk.unload()
    """
    for forget in _FORGETTERS:
        forget()
    gc.collect()
    if (torch := sys.modules.get("torch")) and torch.accelerator.is_available():
        torch.accelerator.empty_cache()
