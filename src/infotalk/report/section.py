"""What a section of the report is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple

import pandas as pd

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
    """A sentence of a section."""

    text: str
    claim: int | None = None  # the row of `claims` that it states
    statistics: str = ""  # the part of the text that the page sets in a quieter voice
    is_aside: bool = False  # the page folds it away
    leads: bool = False  # it describes the corpus, and so also opens the report and the summary

    @property
    def parts(self) -> tuple[str, str, str]:
        """The text before the statistics, the statistics, and the text after them."""
        return self.text.partition(self.statistics) if self.statistics else (self.text, "", "")

    def after(self, opening: str) -> "Line":
        """The same line, with another sentence before it."""
        return self._replace(text=f"{opening} {self.text}")


Lines = list[str | Line]  # a plain sentence states no claim, and is shown


@dataclass(frozen=True, eq=False)
class Question:
    """A question for the first screen. Any of its `claims` can answer it, and the first that is found does."""

    text: str
    claims: pd.DataFrame
    _: KW_ONLY
    way: int | pd.Series = 0  # the sign of an estimate that means yes, for all claims or for each; 0 if either does
    is_asked: bool = False  # the user asked it, by an option or a column, so it comes before the papers' questions
    further: pd.DataFrame | None = None  # claims whose findings follow the answer
    lacking: str = "the input has nothing to test it on"  # the reason, if there is no claim at all
    missed: str = ""  # what could have been missed, if no single claim can say that
    doubt: str = ""  # why the tests do not settle the question, whatever their verdicts


@dataclass(frozen=True)
class Section:
    """`findings` gives plain sentences, the main one first, and `methods` those of a paper.

    `question` stands under the section's title, and `questions` gives those that the first screen answers.
    `terms` has each term, the pattern by which a sentence uses it, and its meaning.
    `ours` lists, by table, the columns of text that hold only infotalk's own terms: `--no-text` replaces every other.
    """

    findings: Callable[[Facts], Sequence[str | Line]]
    methods: Callable[[Facts], str] = lambda facts: ""
    question: str = ""
    questions: Callable[[Facts], Sequence[Question]] = lambda facts: ()
    plots: tuple[Plot, ...] = ()
    terms: tuple[tuple[str, str, str], ...] = ()
    ours: Mapping[str, str] = field(default_factory=dict)
