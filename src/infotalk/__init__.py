"""How information flows and how people coordinate in conversation.

Each command is a function of the same name. It takes paths, DataFrames or an earlier result, and the
command's options as keywords, and returns a result whose attributes are tables. `infotalk.measures` has the
formulas, for arrays of your own.

>>> import infotalk
>>> result = infotalk.score("examples/talks", model="ngram")
>>> table = result.utterances[["speaker", "text", "h_alone"]]
"""

from pkgutil import resolve_name as _resolve
from typing import Any as _Any

from infotalk.catalogue.registry import COMMANDS as _COMMANDS
from infotalk.engine.api import as_function as _as_function
from infotalk.engine.api import load
from infotalk.errors import InfotalkError
from infotalk.version import __version__

# What is imported only when it is asked for. docs/write_api.py makes __init__.pyi from this and from the commands.
_ELSEWHERE = {
    "Result": "infotalk.engine.result:Result",
    "Scorer": "infotalk.models.scorer:Scorer",
    "Scores": "infotalk.models.scorer:Scores",
    "live": "infotalk.analyses.live.call:live",
    "measures": "infotalk.measures",
    "surrogate": "infotalk.analyses.corpus.surrogate:surrogate",
    "units_needed": "infotalk.analyses.robustness.planning:units_needed",
    "unload": "infotalk.models.kept:unload",
}

__all__ = ["InfotalkError", "__version__", "load"]
__all__.extend([*_COMMANDS, *_ELSEWHERE])


def __getattr__(name: str) -> _Any:
    if name not in _COMMANDS and name not in _ELSEWHERE:
        raise AttributeError(f"module 'infotalk' has no attribute {name!r}")
    globals()[name] = _as_function(_COMMANDS[name]) if name in _COMMANDS else _resolve(_ELSEWHERE[name])
    return globals()[name]


def __dir__() -> list[str]:
    return list(__all__)
