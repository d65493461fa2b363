"""Write what is made from the declared options and the docstrings: the package's stub, and reference.md."""

import inspect
import re
import textwrap
from pathlib import Path

import infotalk
from infotalk import measures, types
from infotalk.catalogue.docstrings import docstring
from infotalk.catalogue.registry import COMMANDS
from infotalk.engine.api import signature

ROOT = Path(__file__).parents[1]
STUB, PAGE = ROOT / "src" / "infotalk" / "__init__.pyi", ROOT / "docs" / "reference.md"


def stub() -> str:
    imports = ["from collections.abc import Sequence", "from typing import Literal", ""]
    places = {"InfotalkError": "infotalk.errors:", "load": "infotalk.engine.api:", "__version__": "infotalk.version:"}
    for name, place in (places | infotalk._ELSEWHERE).items():
        imports.append(f"from {place.partition(':')[0] if ':' in place else 'infotalk'} import {name} as {name}")
    imports.append(f"from infotalk.types import {', '.join(sorted(types.__annotations__))}")
    functions = []
    for name, command in COMMANDS.items():
        parameters = "".join(f"    {one},\n" for one in signature(command).parameters.values())
        told = textwrap.indent(f'"""{docstring(command, whole=False)}\n"""', "    ")
        functions.append(f"def {name}(\n{parameters}) -> Result:\n{told}\n")
    return "\n".join(["# Made by docs/write_api.py.", *imports, "", *functions])


def entry(name: str, told: str) -> str:
    """A numpydoc docstring as Markdown. Its example is left to `help`."""
    opening, *sections = re.split(r"\n\n(\w[\w ]+)\n-+\n", told)
    lines = [f"### {name}", "", opening, ""]
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        for head, text in re.findall(r"^(\S.*)\n((?: +.*\n?)+)", body, re.M) if title != "Examples" else ():
            text = re.sub(r"Its tables are.*main tables:", "", " ".join(text.split())).strip()
            lines.append(f"- **Returns:** {text}" if title == "Returns" else f"- `{head.partition(' :')[0]}`: {text}")
    return "\n".join(lines).rstrip()


def command_row(name: str) -> str:
    command = COMMANDS[name]
    return f"| `{name}` | {', '.join(command.main)} | {', '.join(command.tables)} |"


def called(module: object, name: str) -> str:
    function = getattr(module, name)
    parameters = [one.replace(annotation=one.empty) for one in inspect.signature(function).parameters.values()]
    return entry(f"`{name}{inspect.Signature(parameters)}`", inspect.getdoc(function))


def page() -> str:
    others = [name for name in infotalk.__all__ if name not in COMMANDS and inspect.isfunction(getattr(infotalk, name))]
    header = "| function | main keywords | main tables |\n|---|---|---|"
    parts = [
        "# Python reference",
        "<!-- docs/write_api.py makes this page from the docstrings. -->",
        "This page lists infotalk's functions. For an introduction, see [Python](python.md). To see all of a "
        "function's keywords and an example, use `help`, as in `help(infotalk.score)`. The examples run in infotalk's "
        "own folder.",
        "## Commands as functions",
        "Each of these returns a result whose attributes are tables. The keywords are the commands' "
        "[options](commands.md#options), with underscores in place of hyphens.",
        "\n".join([header, *map(command_row, COMMANDS)]),
        "## Other functions",
        *(called(infotalk, name) for name in others),
        "## Formulas: `infotalk.measures`",
        *(called(measures, name) for name in measures.__all__),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    STUB.write_text(stub(), encoding="utf-8", newline="\n")
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
