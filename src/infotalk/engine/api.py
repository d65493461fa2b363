"""Commands as Python functions. pandas and the rest load on the first call."""

import inspect
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from infotalk.catalogue.commands import keywords_of
from infotalk.catalogue.declarations import Command
from infotalk.catalogue.docstrings import docstring
from infotalk.catalogue.spelling import in_python
from infotalk.errors import InfotalkError

if TYPE_CHECKING:
    from infotalk.engine.result import Result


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
    for name, keyword in keywords_of(command).items():
        annotation = keyword.kind.annotation
        if not isinstance(keyword.default, bool):
            annotation += " | None"
        parameters.append(
            parameter(name, parameter.KEYWORD_ONLY, default=keyword.default, annotation=_Type(annotation))
        )
    return inspect.Signature(parameters, return_annotation=_Type("Result"))


def as_function(command: Command) -> Callable[..., "Result"]:
    """The function that runs a command, with its options in its signature and docstring."""

    def function(*sources: Any, **options: Any) -> "Result":
        from infotalk.engine.execute import execute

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
        The folder that a command or a function was given as its `output`.

    Returns
    -------
    Result
        The result, as it was when it was saved.

    Examples
    --------
    >>> import infotalk
    >>> written = infotalk.read("examples/talks", output="results/read")
    >>> len(infotalk.load("results/read").dialogues)
    12
    """
    from infotalk.engine.result import open_result

    with naming_keywords():
        return open_result(folder)
