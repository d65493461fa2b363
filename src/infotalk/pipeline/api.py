"""Commands as Python functions. pandas and the rest load on the first call."""

import inspect
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from infotalk.errors import InfotalkError
from infotalk.options.commands import Command
from infotalk.options.spelling import in_python
from infotalk.options.usage import docstring, ordered_keywords

if TYPE_CHECKING:
    from infotalk.pipeline.result import Result


class _Type(str):
    """An annotation that `help` shows as it is written, without importing what it names."""

    __repr__ = str.__str__


@contextmanager
def naming_keywords(command: Command | None = None) -> Iterator[None]:
    """Reword the errors that are raised inside, for a caller in Python."""
    try:
        yield
    except InfotalkError as error:
        error.args = (in_python(str(error), command),)
        raise


def signature(command: Command) -> inspect.Signature:
    """A function's signature. None stands for any option's default."""
    parameter = inspect.Parameter
    parameters = [parameter("sources", parameter.VAR_POSITIONAL, annotation=_Type("Source | Sequence[Source]"))]
    for keyword, declared in ordered_keywords(command).items():
        default = None if declared.default == () else declared.default
        annotation = _Type(declared.metadata["kind"].annotation + " | None" * (not isinstance(default, bool)))
        parameters.append(parameter(keyword, parameter.KEYWORD_ONLY, default=default, annotation=annotation))
    return inspect.Signature(parameters, return_annotation=_Type("Result"))


def as_function(command: Command) -> Callable[..., "Result"]:
    """The function that runs a command, with its options in its signature and docstring."""

    def function(*sources: Any, **options: Any) -> "Result":
        from infotalk.pipeline.execute import execute

        with naming_keywords(command):
            return execute(command, sources, options)

    function.__signature__ = signature(command)  # type: ignore[attr-defined]
    function.__name__ = function.__qualname__ = command.name
    function.__module__ = "infotalk"
    function.__doc__ = docstring(command)
    return function


def load(folder: str | os.PathLike[str]) -> "Result":
    """Open a result folder. Each table is read when it is first asked for.

    Parameters
    ----------
    folder
        What a command or a function wrote as its `output`.

    Returns
    -------
    Result
        As the function that wrote it returned it.

    Examples
    --------
    >>> import infotalk
    >>> written = infotalk.read("examples/talks", output="results/read")
    >>> len(infotalk.load("results/read").dialogues)
    12
    """
    from infotalk.pipeline.result import open_result

    with naming_keywords():
        return open_result(folder)
