"""Commands as Python functions. pandas and the rest load on the first call."""

import inspect
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from infotalk.options.commands import Command

if TYPE_CHECKING:
    from infotalk.pipeline.result import Result


def as_function(command: Command) -> Callable[..., "Result"]:
    """The function that runs a command, with its options in its signature and docstring."""

    def function(*sources: Any, **options: Any) -> "Result":
        from infotalk.pipeline.execute import execute

        return execute(command, sources, options)

    declared = {keyword: one for keyword, (_, one) in command.keywords().items()}
    parameters = [inspect.Parameter("sources", inspect.Parameter.VAR_POSITIONAL)] + [
        inspect.Parameter(keyword, inspect.Parameter.KEYWORD_ONLY, default=one.default)
        for keyword, one in declared.items()
    ]
    function.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    function.__name__ = function.__qualname__ = command.name
    function.__module__ = "infotalk"
    function.__doc__ = "\n".join(
        [
            command.summary,
            "",
            "Parameters\n----------",
            "sources\n    Files, folders, zips, DataFrames, or an earlier result.",
            *(f"{key} : {one.metadata['kind'].expected}\n    {one.metadata['help']}" for key, one in declared.items()),
        ]
    )
    return function


def load(folder: str | os.PathLike[str]) -> "Result":
    """Open a result folder. Each table is read when it is first asked for."""
    from infotalk.pipeline.result import open_result

    return open_result(folder)
