"""Claims as a table for a paper: plain cells for the report's page, and the same as LaTeX."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from infotalk.report.claims import VERDICTS, asked, worded
from infotalk.report.reach import sample_size
from infotalk.report.section import Facts
from infotalk.report.wording import capitalised, p_value

HEADINGS = ("Tested", "Effect and 95% interval", "n", "q", "Verdict")
# Of the line's width. Every column wraps, and with the gaps between them they fit the narrowest standard page.
_WIDTHS = (0.29, 0.26, 0.08, 0.09, 0.13)
LATEX_OPENING = "\n".join(
    [
        r"\begin{tabular}{@{}" + "".join(rf"p{{{width}\linewidth}}" for width in _WIDTHS) + "@{}}",
        r"\hline",
        r"Tested & Effect and 95\% interval & $n$ & $q$ & Verdict \\",
        r"\hline",
    ]
)
LATEX_CLOSING = "\\hline\n\\end{tabular}"

# All that LaTeX would take for a command, print as another sign in its first font encoding, or not know.
_LATEX_TEXT = {sign: f"\\{sign}" for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": "$-$",
    "×": r"$\times$",
    "±": r"$\pm$",
    "²": "$^2$",
}
_HYPHEN_AS_MINUS = re.compile(r"(?<![\w.])-(?=\.?\d)")


class Row(NamedTuple):
    """A tested claim. Those that were found are chosen at first."""

    cells: tuple[str, ...]
    is_found: bool

    @property
    def latex(self) -> str:
        return " & ".join(map(as_latex, self.cells)) + r" \\"


def as_latex(text: str) -> str:
    """Text that LaTeX prints as it is. The empty group keeps `--` from becoming a dash."""
    plain = "".join(_LATEX_TEXT.get(sign, sign) if sign.isprintable() else " " for sign in text)
    return plain.replace("--", "-{}-")


def rows_for_paper(facts: Facts) -> list[Row]:
    """Each tested claim, with the words and digits of its sentence."""
    if "claims" not in facts.tables:
        return []
    claims = facts.tables["claims"]
    return [
        Row(
            cells=(
                capitalised(asked(row, facts)),
                _HYPHEN_AS_MINUS.sub("−", worded(row, facts).figures),
                sample_size(row, facts).removeprefix("n = "),
                p_value(row.q, "").removeprefix(" = ").strip(),
                VERDICTS[row.verdict],
            ),
            is_found=row.verdict == "found",
        )
        for row in claims[claims["verdict"] != "untested"].itertuples()
    ]


def latex_table(rows: Iterable[Row]) -> str:
    """A `tabular` that needs no package, with a line for each claim."""
    return "\n".join([LATEX_OPENING, *(row.latex for row in rows), LATEX_CLOSING]) + "\n"
