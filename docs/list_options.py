"""Rewrite the tables at the end of commands.md from the declared options."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from pathlib import Path

from infotalk.options.commands import COMMANDS, Command
from infotalk.options.declare import FLAG, flag_name
from infotalk.options.live import LIVE

PAGE = Path(__file__).with_name("commands.md")
MARK = "<!-- docs/list_options.py writes the rest of this page. -->\n"
SHOWN = [command for command in [*COMMANDS.values(), LIVE] if not command.python_only]


def row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def table(header: tuple[str, ...], rows: Iterable[str]) -> str:
    return "\n".join([row(*header), "|---" * len(header) + "|", *rows])


def groups(command: Command) -> list[type]:
    return [group for group in command.groups if not fields(group)[0].metadata["kind"].python_only]


def command_row(command: Command) -> str:
    return row(f"`{command.name}`", command.summary, f"`{command.prints}`" if command.prints else "JSON lines")


def option_rows() -> Iterator[tuple[str, list[str]]]:
    """Under each heading, a row an option, with the commands that have it if they are few."""
    found = {}
    for command in SHOWN:
        for group in groups(command):
            for declared in (one for one in fields(group) if command.keyword(group, one.name) in command.flags()):
                about = declared.metadata
                usage = f"{flag_name(command.keyword(group, declared.name))} {about['kind'].metavar}".strip()
                default = "" if about["kind"] is FLAG or declared.default in (None, ()) else f"`{declared.default}`"
                cells = (f"`{usage}`", default, about["help"])
                found.setdefault(group.__doc__, {}).setdefault(cells, []).append(command.name)
    for heading, options in found.items():
        everyone = {name for names in options.values() for name in names}
        few = {cells: len(names) < min(len(everyone), 3) for cells, names in options.items()}
        only = {cells: f" ({', '.join(names)})" * few[cells] for cells, names in options.items()}
        yield heading, [row(usage, default, told + only[usage, default, told]) for usage, default, told in options]


def updated(page: str) -> str:
    commands = table(("command", "what it does", "prints"), map(command_row, SHOWN))
    parts = [
        f"## The commands\n\n{commands}",
        "## Options\n\n`infotalk COMMAND --help` lists those that a command takes.",
    ]
    parts += [f"### {heading}\n\n{table(('option', 'default', 'meaning'), rows)}" for heading, rows in option_rows()]
    return page.partition(MARK)[0] + MARK + "\n" + "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text("utf-8")), encoding="utf-8", newline="\n")
