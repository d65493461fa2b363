"""Messages are written with the command line's flags. In Python they name keywords."""

import re
from collections.abc import Mapping

from infotalk.catalogue.commands import keywords_of
from infotalk.catalogue.declarations import Command
from infotalk.catalogue.registry import COMMANDS
from infotalk.options.declare import FLAG, Kind, flag_name

_VALUE = r"""'[^']*'|"[^"]*"|[^\s()]*[^\s().,;:]"""
_FLAG = re.compile(rf"(?<![\w/=-])(?P<flag>--[a-z][a-z-]*[a-z]|-o)(?![\w/=]|\.\w)(?: (?!-)(?P<next>{_VALUE}))?")
_CALL = re.compile(rf"infotalk (?P<name>[a-z]+) (?P<source>\.\.\.|[A-Z]+)(?P<flags>(?: -[a-z-]+(?: (?:{_VALUE}))?)+)")
_REPEATED = re.compile(r'(\w+)="[^"]*"(?: \1="[^"]*")+')
# What may follow a flag in a sentence, and is then not its value.
_PROSE = re.compile(
    "a|adds|also|and|are|as|asks|but|can|cannot|changes|chooses|does|draws|finds|for|gives|goes|has|if|in|is|keeps|"
    "leaves|lets|link|makes|may|must|name|names|need|needs|on|only|or|says|sets|so|takes|that|then|to|turns|was|"
    "which|with|without|would|writes"
)


def _argument(keyword: str, kind: Kind, value: str) -> str:
    unquoted = value[1:-1] if value[0] in "'\"" else value
    if kind.annotation == "Assignments" and re.fullmatch(r"[^=,]+=[^=,]*(,[^=,]+=[^=,]*)*", unquoted):
        return f"{keyword}={dict(part.split('=') for part in unquoted.split(','))}"
    is_bare = value[0] in "'\"" or re.fullmatch(r"[\d.]+|[A-Z]+", value)
    return f"{keyword}={value if is_bare else repr(value)}"


def _as_list(repeated: re.Match[str]) -> str:
    """A flag that is given several times is one keyword with a list."""
    values = ", ".join(re.findall('"[^"]*"', repeated[0]))
    return f"{repeated[1]}=[{values}]"


def _keywords(text: str, kinds: Mapping[str, tuple[str, Kind]]) -> str:
    def respelt(found: re.Match[str]) -> str:
        if found["flag"] not in kinds:
            return found[0]
        (keyword, kind), after = kinds[found["flag"]], found["next"]
        if kind is not FLAG and after and not _PROSE.fullmatch(after):
            return _argument(keyword, kind, after)
        return f"{keyword}={'True' * (kind is FLAG)}" + (f" {after}" if after else "")

    return _REPEATED.sub(_as_list, _FLAG.sub(respelt, text))


def in_python(text: str, command: Command | None = None) -> str:
    """`Use --join newline` becomes `Use join='newline'`. Where commands differ on a flag, `command` decides."""
    kinds = {
        flag_name(name): (name, keyword.kind)
        for known in [*COMMANDS.values(), *filter(None, [command])]
        for name, keyword in keywords_of(known).items()
    }
    kinds["-o"] = kinds["--output"]

    def call(found: re.Match[str]) -> str:
        arguments = [_keywords(one[0], kinds) for one in _FLAG.finditer(found["flags"])]
        return f"infotalk.{found['name']}({', '.join([found['source'], *arguments])})"

    return _keywords(_CALL.sub(call, text), kinds)
