"""What a section of the report is made of."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GREY = "#777777"


def speaker_colours(names: Iterable[str]) -> dict[str, str]:
    """Each speaker's or role's colour, in the order of the alphabet."""
    return dict(zip(sorted(names, key=str.casefold), cycle(COLOURS), strict=False))


def role_colours(utterances: pd.DataFrame) -> dict[str, str]:
    """Empty if there are no roles, or too many to tell apart."""
    roles = utterances["role"].dropna().astype("str").unique() if "role" in utterances else ()
    return speaker_colours(roles) if len(roles) < len(COLOURS) else {}


def dialogue_colours(rows: pd.DataFrame, of_role: Mapping[str, str]) -> dict[str, str]:
    """The colours of one dialogue's speakers: their roles', if each has a role to themselves."""
    firsts = rows.drop_duplicates("speaker")
    colours = [of_role.get(str(role), "") for role in firsts.get("role", ())]
    if len(set(colours) - {""}) < len(firsts):
        return speaker_colours(firsts["speaker"])
    return dict(sorted(zip(firsts["speaker"], colours, strict=True)))


class Facts(NamedTuple):
    """All that a section may speak of: the result's tables and record. `step` is the one whose section it is."""

    step: str
    tables: Tables
    record: Mapping[str, Any]

    @property
    def details(self) -> Details:
        details: Details = self.record["details"]
        return details

    def has(self, table: str, column: str) -> bool:
        """Whether a measure got a value. The methods claim no analysis that came out empty."""
        return column in self.tables.columns(table) and bool(self.tables[table][column].notna().any())


class Line(NamedTuple):
    """A sentence of a section. `claim` is the row of `claims` that it states, and an aside is folded away."""

    text: str
    claim: int | None = None
    is_aside: bool = False

    def after(self, opening: str) -> "Line":
        """The same line, with another sentence before it."""
        return self._replace(text=f"{opening} {self.text}")


Lines = list[str | Line]  # a plain sentence states no claim, and is shown


@dataclass(frozen=True)
class Plot:
    """A figure: its file's name, its caption, the tables that it needs, and how to draw it.

    `draw` gets an empty figure, and leaves it empty if there is nothing to show.
    """

    name: str
    caption: str
    needs: tuple[str, ...]
    draw: Callable[["Figure", Tables, Details], None]


@dataclass(frozen=True)
class Section:
    """`findings` gives plain sentences, the main one first, and `methods` those of a paper.

    `terms` has each term, the pattern by which a sentence uses it, and its meaning.
    `ours` lists, by table, the columns of text that hold only infotalk's own terms: `--no-text` replaces every other.

    The first `lead` findings describe the corpus, and open the report and the summary.
    """

    findings: Callable[[Facts], Sequence[str | Line]]
    methods: Callable[[Facts], str] = lambda facts: ""
    question: str = ""
    plots: tuple[Plot, ...] = ()
    terms: tuple[tuple[str, str, str], ...] = ()
    ours: Mapping[str, str] = field(default_factory=dict)
    lead: int = 0
