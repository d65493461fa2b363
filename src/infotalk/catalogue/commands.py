"""What follows from a command's declaration: the steps that it takes, and the keywords that it has."""

from collections.abc import Container, Mapping
from dataclasses import Field, fields
from difflib import get_close_matches
from typing import Any, NamedTuple

from infotalk.catalogue.declarations import Command
from infotalk.catalogue.registry import STEPS, of_kind, with_needs
from infotalk.errors import OptionError
from infotalk.options.declare import BadValueError, Kind, Options
from infotalk.options.read import ReadOptions
from infotalk.options.running import OutputOptions

COMMON = (ReadOptions, OutputOptions)

Given = dict[type[Options], dict[str, Any]]  # by group, the options that a call names


class Keyword(NamedTuple):
    """An option as one command has it: the first of its groups that declares it, and that group's field."""

    group: type[Options]
    declared: Field[Any]

    @property
    def kind(self) -> Kind:
        kind: Kind = self.declared.metadata["kind"]
        return kind

    @property
    def help(self) -> str:
        return str(self.declared.metadata["help"])

    @property
    def default(self) -> Any:
        """None if it has no default, or an empty one."""
        return None if self.declared.default == () else self.declared.default


def steps_of(command: Command) -> list[str]:
    if command.takes_every_step:
        return of_kind("measure", "analysis", "conclusion")
    return list(command.steps)


def groups_of(command: Command) -> list[type[Options]]:
    """Its own options, those of every step that it may take, and those that all commands share."""
    if command.streams:
        return list(command.options)
    of_steps = [group for step in with_needs(steps_of(command)) for group in step.options]
    common = COMMON if command.reads_corpus else (OutputOptions,)
    return list(dict.fromkeys([*of_steps, *command.options, *common]))


def keyword_for(command: Command, group: type[Options], declared: Field[Any]) -> str:
    """An option keeps its field's name in its own command. Beside other commands' options it may need another."""
    own_groups = [*command.options, *(own for step in command.steps for own in STEPS[step].options)]
    if group in own_groups and not command.takes_every_step:
        return declared.name
    return str(declared.metadata["elsewhere"] or declared.name)


def keywords_of(command: Command) -> dict[str, Keyword]:
    """Each keyword, the main ones first. Groups that declare the same keyword all get its value."""
    keywords: dict[str, Keyword] = {}
    for group in groups_of(command):
        for declared in fields(group):
            if declared.name not in command.without:
                keywords.setdefault(keyword_for(command, group, declared), Keyword(group, declared))
    return {name: keywords[name] for name in command.main} | keywords


def flags_of(command: Command) -> dict[str, Keyword]:
    """Those of the keywords that a command line can give."""
    return {name: keyword for name, keyword in keywords_of(command).items() if not keyword.kind.python_only}


def parse(command: Command, arguments: Mapping[str, Any]) -> Given:
    """Check a call's keywords, and sort them into their groups."""
    known = keywords_of(command)
    for name in arguments:
        if name not in known:
            near = get_close_matches(name, known)
            advice = f". Did you mean {' or '.join(near)}?" if near else f"; it has {', '.join(known)}"
            raise OptionError(f"{command.name} has no option {name!r}{advice}")
    return {group: _parse_group(command, group, arguments) for group in groups_of(command)}


def _parse_group(command: Command, group: type[Options], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The options of one group that a call names. None and an empty list name nothing."""
    keywords = {declared.name: keyword_for(command, group, declared) for declared in fields(group)}
    values = {name: arguments.get(keyword) for name, keyword in keywords.items()}
    try:
        parsed = vars(group(**values))
    except BadValueError as error:  # a group knows its options only by their fields' names
        raise BadValueError(keywords[error.keyword], error.value, error.expected) from None
    return {name: value for name, value in parsed.items() if values[name] is not None and not _is_empty(value)}


def _is_empty(value: Any) -> bool:
    return isinstance(value, tuple) and not value


def printed_table(command: Command, tables: Container[str]) -> str | None:
    """The table that a command shows of a result, if the result has one of those that it prints."""
    return next((name for name in command.prints if name in tables), None)
