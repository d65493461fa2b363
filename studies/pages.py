"""What the replication studies share: where their corpora and scores lie, and how a table gets into its page.

A page in docs/replication marks each table's place with the lines `<!-- table: NAME -->` and `<!-- end -->`. A study
replaces what stands between them, and adds the release that made it.
"""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

import infotalk

ROOT = Path(__file__).parents[1]
PAGES = ROOT / "docs" / "replication"
DATA = Path(os.environ.get("INFOTALK_SHARED", ROOT.parent / "shared")) / "data"
# Each release has its own folder, so that none reports another's scores.
WORK = Path(os.environ.get("INFOTALK_WORK", ROOT / "results" / "replicate")) / infotalk.__version__
MARKED_TABLE = re.compile(r"^<!-- table: (?P<name>\S+) -->\n(?P<table>(?:(?!<!--).*\n)*)<!-- end -->$", re.MULTILINE)


def kept(name, command, *sources, **options):
    """A command's result, from the work folder if an earlier run finished it. An unfinished one is resumed."""
    folder = WORK / name
    if not (folder / "run.json").exists():
        command(*sources, output=folder, no_figures=True, **options)
    return infotalk.load(folder)


def number(value, digits=2):
    """A number as the pages print it: −.03, 1.25. A missing one is left blank."""
    if pd.isna(value):
        return ""
    text = f"{round(value, digits) + 0:,.{digits}f}"  # adding 0 turns −0 into 0
    return re.sub(r"\b0\.", ".", text).replace("-", "−")


def p_value(value):
    if value < 0.001:
        return "< .001"
    return number(value, 3 if value < 0.1 else 2)


def interval(estimate, low, high, digits=2):
    if pd.isna(low):
        return number(estimate, digits)
    return f"{number(estimate, digits)} ({number(low, digits)} to {number(high, digits)})"


def claim_cell(claim, digits=2):
    """A claim's estimate and interval. It is bold if the claim is found; `unclear` is the one verdict left unsaid."""
    cell = interval(claim.estimate, claim.low, claim.high, digits)
    if claim.verdict == "found":
        return f"**{cell}**"
    return cell if claim.verdict == "unclear" else f"{cell} `{claim.verdict}`".strip()


def lined_up(results):
    """The table that `robustness` makes of some results, with each one's name as its `variant`."""
    compared = infotalk.robustness(*results.values(), quiet=True)
    print("", *compared.findings(), sep="\n")
    names = {f"result {place}": name for place, name in enumerate(results, 1)}
    return compared.robustness.assign(variant=compared.robustness["result"].map(names))


def variant_cells(claims, kind, measure=None, digits=2):
    """From a lined-up table, one claim's estimate, interval and q in each variant, and how often it is found."""
    rows = claims[claims["claim"] == kind]
    if measure:
        rows = rows[rows["measure"] == measure]
    cells = {row.variant: f"{claim_cell(row, digits)}, {p_value(row.q)}" for row in rows.itertuples()}
    return cells | {"found in": f"{rows['n_found'].iloc[0]} of {rows['n_tested'].iloc[0]}"}


def markdown(table):
    cells = table.astype(object).map(lambda cell: number(cell) if isinstance(cell, float) else cell)
    rows = [list(table.columns), *cells.to_numpy()]
    lines = ["| " + " | ".join(str(cell).replace("|", r"\|") for cell in row) + " |" for row in rows]
    return "\n".join([lines[0], "|" + "---|" * table.shape[1], *lines[1:]])


def show(title, table):
    """Print a table that is too full for a page."""
    print(f"\n{title}\n{table.to_string(index=False, na_rep='', float_format='{:.5g}'.format)}", flush=True)


@dataclass(frozen=True)
class Page:
    """A page of docs/replication. A run with other settings than the page describes only prints its tables."""

    file: str
    only_print: bool = False

    def write(self, name, table):
        text = markdown(table)
        print(f"\n{name}\n{text}", flush=True)
        if self.only_print:
            return
        path = PAGES / self.file
        page = path.read_text("utf-8")
        places = [place for place in MARKED_TABLE.finditer(page) if place["name"] == name]
        if len(places) != 1:
            raise LookupError(f"{path} must mark one place with `<!-- table: {name} -->` and `<!-- end -->`")
        start, end = places[0].span("table")
        signed = f"\n{text}\n\n*Made by infotalk {infotalk.__version__}.*\n"
        path.write_text(page[:start] + signed + page[end:], "utf-8")
