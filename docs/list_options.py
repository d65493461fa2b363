"""Rewrite the tables at the ends of commands.md and measures/README.md from the declared options and measures."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path

from infotalk.analyses.live.spec import LIVE
from infotalk.catalogue.commands import Keyword, flags_of, groups_of, keyword_for
from infotalk.catalogue.declarations import Command
from infotalk.catalogue.registry import COMMANDS, MEASURES
from infotalk.options.declare import FLAG, flag_name

DOCS = Path(__file__).parent
MARK = "<!-- docs/list_options.py writes the rest of this page. -->\n"
SHOWN = [command for command in [*COMMANDS.values(), LIVE] if not command.python_only]
FEW_COMMANDS = 3  # an option that fewer of its heading's commands have is listed with their names


def table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in [header, *rows]]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def command_row(command: Command) -> tuple[str, ...]:
    return f"`{command.name}`", command.summary, f"`{command.prints[0]}`" if command.prints else "JSON lines"


def option_row(name: str, keyword: Keyword) -> tuple[str, ...]:
    usage = f"{flag_name(name)} {keyword.kind.metavar}".strip()
    default = "" if keyword.kind is FLAG or keyword.default is None else f"`{keyword.default}`"
    return f"`{usage}`", default, keyword.help


def options_by_heading() -> dict[str, dict[tuple[str, ...], list[str]]]:
    """Under each heading, each option's row with the commands that have it."""
    headings: dict[str, dict[tuple[str, ...], list[str]]] = defaultdict(lambda: defaultdict(list))
    for command in SHOWN:
        flags = flags_of(command)
        for group in groups_of(command):
            for declared in fields(group):
                if (name := keyword_for(command, group, declared)) in flags:
                    headings[str(group.__doc__)][option_row(name, Keyword(group, declared))].append(command.name)
    return headings


def option_table(options: dict[tuple[str, ...], list[str]]) -> str:
    everyone = {name for names in options.values() for name in names}
    rows = []
    for (usage, default, meaning), names in options.items():
        is_rare = len(names) < min(len(everyone), FEW_COMMANDS)
        rows.append((usage, default, f"{meaning} ({', '.join(names)})" if is_rare else meaning))
    return table(("option", "default", "meaning"), rows)


def commands_part() -> list[str]:
    return [
        "## The commands",
        table(("command", "what it does", "prints"), map(command_row, SHOWN)),
        "## Options",
        "`infotalk COMMAND --help` shows a command's main options, and `--help-all` shows every one that it takes.",
        *(f"### {heading}\n\n{option_table(options)}" for heading, options in options_by_heading().items()),
    ]


def measures_part() -> list[str]:
    rows = [(f"`{name}`", measure.words, measure.unit, measure.family or "") for name, measure in MEASURES.items()]
    return [
        "## The measures' columns",
        "`compare` and `predict` take up every measure that has a family.",
        table(("column", "what it is", "unit", "family"), rows),
    ]


def pages() -> dict[Path, str]:
    """Each page as it should be."""
    parts = {DOCS / "commands.md": commands_part(), DOCS / "measures" / "README.md": measures_part()}
    return {
        page: page.read_text("utf-8").partition(MARK)[0] + MARK + "\n" + "\n\n".join(part) + "\n"
        for page, part in parts.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
