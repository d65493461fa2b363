"""The command line: arguments in, one pipeline call, a summary out."""

import atexit
import gc
import inspect
import sys
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer

from infotalk.analyses.live.spec import LIVE
from infotalk.catalogue.commands import flags_of
from infotalk.catalogue.declarations import Command
from infotalk.catalogue.registry import COMMANDS
from infotalk.errors import InfotalkError
from infotalk.options.declare import FLAG, flag_name
from infotalk.version import __version__

_SOURCES = typer.Argument(metavar="INPUT...", help="Transcripts or recordings (files or folders), or a result folder.")


def _parameter(keyword: str, panel: str | None, declared: Any) -> inspect.Parameter:
    kind = declared.metadata["kind"]
    flags = [flag_name(keyword), *(["-o"] if keyword == "output" else [])]
    described = typer.Option(
        *flags,
        help=declared.metadata["help"],
        metavar=kind.metavar or None,
        show_default=False if kind is FLAG or declared.default in (None, ()) else str(declared.default),
        rich_help_panel=panel,
    )
    # Values stay text here: the options' own declarations parse them, as they do for the API.
    text_type = bool if kind is FLAG else list[str] | None if kind.repeatable else str | None
    default = False if kind is FLAG else None
    annotation: Any = Annotated[text_type, described]
    return inspect.Parameter(keyword, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _callback(command: Command) -> Callable[..., None]:
    def call(sources: Sequence[str] = (), **options: Any) -> None:
        named = {keyword: value for keyword, value in options.items() if value is not False}
        if command is LIVE:
            from infotalk.cli.live import follow

            return follow(named)
        from infotalk.cli.show import show
        from infotalk.engine.execute import execute

        return show(execute(command, sources, named), command, options["output"], options["quiet"])

    sources = inspect.Parameter("sources", inspect.Parameter.KEYWORD_ONLY, annotation=Annotated[list[str], _SOURCES])
    parameters = [] if command is LIVE else [sources]
    parameters += [_parameter(name, group.__doc__, declared) for name, (group, declared) in flags_of(command).items()]
    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    call.__annotations__ = {one.name: one.annotation for one in parameters}
    return call


def _print_version(asked: bool) -> None:
    if asked:
        print(f"infotalk {__version__}")
        raise typer.Exit


def _top(
    version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_print_version)] = False,
) -> None:
    """Measure how information flows and how people coordinate in conversation."""


def main(arguments: list[str] | None = None) -> None:
    # By default the collector spends seconds on the lasting objects of pandas, torch and transformers.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Plain help and tracebacks: the fancy ones are slow to load, and could print transcript text.
    app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback()(_top)
    for command in (one for one in [*COMMANDS.values(), LIVE] if not one.python_only):
        app.command(command.name, help=command.summary, short_help=command.summary)(_callback(command))
    try:
        app(arguments, prog_name="infotalk")
    except InfotalkError as error:
        print(f"infotalk: {error}", file=sys.stderr)
        sys.exit(2)
