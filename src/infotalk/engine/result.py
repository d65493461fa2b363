"""What a command returns."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from infotalk.catalogue.commands import printed_table
from infotalk.catalogue.registry import COMMANDS
from infotalk.errors import InputError, OptionError
from infotalk.report import contents, drawing
from infotalk.store.opening import RECORD, open_folder
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result:
    """A command's tables, as attributes, and its record (`run.json`) as `run`."""

    def __init__(self, tables: Tables, run: dict[str, Any]) -> None:
        self.tables = tables
        self.run = run

    def __getattr__(self, name: str) -> pd.DataFrame:
        tables = vars(self).get("tables", {})
        if name not in tables:
            raise AttributeError(f"this result has no table {name!r}; it has {', '.join(tables)}")
        return tables[name]

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds every table whole: those that are made or read when asked for could not travel."""
        return Result, (Tables(dict(self.tables)), self.run)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    @property
    def signature(self) -> str:
        """One line that names the release, the model and the settings, to quote in a paper."""
        return str(self.run["signature"])

    def findings(self) -> list[str]:
        """The results in plain sentences."""
        return [line.text for lines in contents.findings(self.tables, self.run).values() for line in lines]

    def plot(self, name: str | None = None) -> "Figure":
        """A figure by the name of its file; by default the first of the last section computed."""
        shown = [name for name in reversed(self.run["steps"]) if name in contents.present(self.run)]
        plots = [plot for section in shown for plot in drawing.plots(section, self.tables)]
        if not (wanted := [plot for plot in plots if name in (None, plot.name)]):
            offered = ", ".join(plot.name for plot in plots) or "none"
            raise OptionError(f"no such figure to draw; this result offers {offered}")
        for plot in wanted:
            if figure := drawing.draw(plot, self.tables, self.run["details"]):
                return figure
        if name and "claims" in wanted[0].needs:
            return drawing.untested_notice()
        raise OptionError(f"this result has too few values to draw {', '.join(plot.name for plot in wanted)}")

    def __repr__(self) -> str:
        return f"<{self.signature}; tables: {', '.join(self.tables)}>"

    def _repr_html_(self) -> str:
        from html import escape

        items = "".join(f"<li>{escape(line)}</li>" for line in self.findings())
        name = printed_table(COMMANDS[self.run["command"]], self.tables) or ""
        table = self.tables.get(name, pd.DataFrame()).to_html(max_rows=12)
        return f"<ul>{items}</ul><p><b>{name}</b></p>{table}<p>Tables: {escape(', '.join(self.tables))}</p>"


def open_result(folder: str | os.PathLike[str]) -> Result:
    path = Path(folder).expanduser()
    if (found := open_folder(path)) is None:
        raise InputError(f"{path}: no {RECORD} of infotalk's. Give a folder that a command wrote with -o")
    return Result(*found)
