"""The command line: arguments in, one call of the engine, a summary out."""

import inspect
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any

import typer

from infotalk.analyses.live.spec import LIVE
from infotalk.catalogue.commands import Keyword, flags_of
from infotalk.catalogue.declarations import Command
from infotalk.catalogue.registry import COMMANDS
from infotalk.errors import InfotalkError, OptionError
from infotalk.options.declare import FLAG, flag_name
from infotalk.process import own_the_process
from infotalk.version import __version__

_SOURCES = typer.Argument(metavar="INPUT...", help="Transcripts or recordings (files or folders), or a result folder.")
_RESULTS = typer.Argument(metavar="RESULT...", help="Folders that other commands wrote with -o.")
_HELP_ALL = "--help-all"
_MOST_IN_HELP = 12
_OFTEN_NEEDED = ("output", "columns", "metadata", "language", "unit", "format", "seed", "quiet")  # by every command


def _parameter(name: str, keyword: Keyword, *, hidden: bool) -> inspect.Parameter:
    is_flag = keyword.kind is FLAG
    described = typer.Option(
        *([flag_name(name), "-o"] if name == "output" else [flag_name(name)]),
        help=keyword.help,
        metavar=keyword.kind.metavar or None,
        show_default=False if is_flag or keyword.default is None else str(keyword.default),
        hidden=hidden,
    )
    # Values stay text here: the options' own declarations parse them, as they do for the API.
    annotation: Any = Annotated[bool if is_flag else list[str] | None, described]
    default = False if is_flag else None
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _named(command: Command, typed: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were typed. One that takes a single value is refused if it was given two."""
    flags, named = flags_of(command), {name: value for name, value in typed.items() if value}
    for name, values in named.items():
        if flags[name].kind is FLAG or flags[name].kind.repeatable:
            continue
        if len(set(values)) > 1:
            listed = " and ".join(map(repr, values))
            raise OptionError(f"{flag_name(name)} is given as {listed}, and {command.name} takes one. Leave one out")
        named[name] = values[0]
    return named


def _callback(command: Command, shown: Sequence[str]) -> Callable[..., None]:
    def call(sources: Sequence[str] = (), **typed: Any) -> None:
        named = _named(command, typed)
        if command is LIVE:
            from infotalk.cli.live import follow

            return follow(named)
        from infotalk.cli.show import show
        from infotalk.engine.execute import execute

        return show(execute(command, sources, named), command, named.get("output"), typed["quiet"])

    described = _SOURCES if command.reads_corpus else _RESULTS
    sources = inspect.Parameter("sources", inspect.Parameter.KEYWORD_ONLY, annotation=Annotated[list[str], described])
    parameters = [] if command.streams else [sources]
    parameters += [_parameter(name, keyword, hidden=name not in shown) for name, keyword in flags_of(command).items()]
    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return call


def _add_command(app: typer.Typer, command: Command, *, whole_help: bool) -> None:
    flags = list(flags_of(command))
    shown = [name for name in dict.fromkeys([*command.main, *_OFTEN_NEEDED]) if name in flags][:_MOST_IN_HELP]
    epilog = f"These are the main options. To see all {len(flags)}: infotalk {command.name} {_HELP_ALL}"
    if whole_help:
        shown, epilog = flags, ""
    app.command(command.name, help=command.summary, short_help=command.summary, epilog=epilog)(
        _callback(command, shown)
    )


def _print_version(asked: bool) -> None:
    if asked:
        print(f"infotalk {__version__}")
        raise typer.Exit


def _top(
    version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_print_version)] = False,
) -> None:
    """Measure how information flows and how people coordinate in conversation."""


def main(arguments: list[str] | None = None) -> None:
    own_the_process()
    arguments = sys.argv[1:] if arguments is None else arguments
    # Plain help and tracebacks: the fancy ones are slow to load, and could print transcript text.
    app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback()(_top)
    commands = [command for command in [*COMMANDS.values(), LIVE] if not command.python_only]
    for command in commands:
        if command.name in arguments:
            _add_command(app, command, whole_help=_HELP_ALL in arguments)
        else:  # it can only be listed, so building its options would be a waste of time
            app.command(command.name, short_help=command.summary)(lambda: None)
    try:
        app(["--help" if word == _HELP_ALL else word for word in arguments], prog_name="infotalk")
    except InfotalkError as error:
        print(f"infotalk: {error}", file=sys.stderr)
        sys.exit(2)
