"""Messages are written with the command line's flags. In Python they name keywords."""

import re
from collections.abc import Mapping

from infotalk.catalogue.commands import Keyword, keywords_of
from infotalk.catalogue.declarations import Command
from infotalk.catalogue.registry import COMMANDS
from infotalk.options.declare import FLAG, Kind, flag_name

_VALUE = r"""'[^']*'|"[^"]*"|[^\s()]*[^\s().,;:]"""
_FLAG = re.compile(rf"(?<![\w/=-])(?P<flag>--[a-z][a-z-]*[a-z]|-o)(?![\w/=]|\.\w)(?: (?!-)(?P<next>{_VALUE}))?")
_CALL = re.compile(rf"infotalk (?P<name>[a-z]+) (?P<source>\.\.\.|[A-Z]+)(?P<flags>(?: -[a-z-]+(?: (?:{_VALUE}))?)+)")
_ASSIGNMENTS = re.compile(r"[^=,]+=[^=,]*(,[^=,]+=[^=,]*)*")
_REPEATED = re.compile(r'(\w+)="[^"]*"(?: \1="[^"]*")+')
_RUNS_ON = re.compile(r" [^\s(]")  # what follows a word in the middle of a clause

Flags = Mapping[str, tuple[str, Keyword]]


def _is_value(match: re.Match[str], kind: Kind) -> bool:
    """Whether what follows a flag is its value, and not the sentence going on.

    A bare word in lower case is one only if the option declares it, or if the option takes any text and the word ends
    its clause. Messages put any other such value in quotes.
    """
    word = match["next"]
    if kind is FLAG or not word:
        return False
    if not re.fullmatch("[a-z]+", word) or word in kind.words:
        return True
    return kind.takes_text and not _RUNS_ON.match(match.string, match.end())


def _argument(name: str, kind: Kind, value: str) -> str:
    is_quoted = value[0] in "'\""
    unquoted = value[1:-1] if is_quoted else value
    if kind.annotation == "Assignments" and _ASSIGNMENTS.fullmatch(unquoted):
        return f"{name}={dict(part.split('=') for part in unquoted.split(','))}"
    is_number_or_placeholder = re.fullmatch(r"[\d.]+|[A-Z]+", value)
    return f"{name}={value if is_quoted or is_number_or_placeholder else repr(value)}"


def _as_list(repeated: re.Match[str]) -> str:
    """A flag that is given several times is one keyword with a list."""
    values = ", ".join(re.findall('"[^"]*"', repeated[0]))
    return f"{repeated[1]}=[{values}]"


def _with_keywords(text: str, flags: Flags) -> str:
    def respelt(match: re.Match[str]) -> str:
        if match["flag"] not in flags:
            return match[0]
        name, keyword = flags[match["flag"]]
        if _is_value(match, keyword.kind):
            return _argument(name, keyword.kind, match["next"])
        spelt = f"{name}=True" if keyword.kind is FLAG else f"{name}="
        return f"{spelt} {match['next']}" if match["next"] else spelt

    return _REPEATED.sub(_as_list, _FLAG.sub(respelt, text))


def in_python(text: str, command: Command | None = None) -> str:
    """`Use --join newline` becomes `Use join='newline'`. Where commands differ on a flag, `command` decides."""
    commands = [*COMMANDS.values(), command] if command else COMMANDS.values()
    flags = {flag_name(name): (name, keyword) for known in commands for name, keyword in keywords_of(known).items()}
    flags["-o"] = flags["--output"]

    def call(match: re.Match[str]) -> str:
        arguments = [_with_keywords(flag[0], flags) for flag in _FLAG.finditer(match["flags"])]
        return f"infotalk.{match['name']}({', '.join([match['source'], *arguments])})"

    return _with_keywords(_CALL.sub(call, text), flags)
