"""What a section of the report is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from infotalk.report.plots import Plot
from infotalk.store.records import Details
from infotalk.store.tables import Tables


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
