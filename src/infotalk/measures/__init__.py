"""The measures' formulas, for lists and arrays of your own. They come without chance controls: `infotalk.couple`
gives those to any function of two speakers.

>>> from infotalk import measures
>>> series = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8]
>>> measures.spectral_overlap(series, series)
1.0

The modules beside this one are what the steps use, on whole tables. Nothing here touches a file.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = [
    "bigram_distance",
    "boundary_scores",
    "coordination",
    "cross_recurrence",
    "find_peaks",
    "keyword_distance",
    "mixture_distance",
    "normalise_by_length",
    "periodogram",
    "relative_phase",
    "shared_expressions",
    "spectral_overlap",
    "split_words",
]

if TYPE_CHECKING:
    from infotalk.measures.formulas.series import (
        boundary_scores,
        find_peaks,
        normalise_by_length,
        periodogram,
        relative_phase,
        spectral_overlap,
    )
    from infotalk.measures.formulas.talk import (
        bigram_distance,
        coordination,
        cross_recurrence,
        keyword_distance,
        mixture_distance,
        shared_expressions,
        split_words,
    )
else:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        modules = (import_module(f"infotalk.measures.formulas.{part}") for part in ("series", "talk"))
        return next(getattr(module, name) for module in modules if hasattr(module, name))

    def __dir__() -> list[str]:
        return list(__all__)
