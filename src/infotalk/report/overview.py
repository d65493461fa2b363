"""The first screen of the report, which is also the terminal's summary: the corpus, and questions with answers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from infotalk.catalogue.measures import knowing_labels
from infotalk.catalogue.registry import CORPUS, STEPS, of_kind
from infotalk.errors import Note
from infotalk.report import contents
from infotalk.report.answers import NOT_TESTED, Answer, answer
from infotalk.report.claims import finding, worded
from infotalk.report.faults import left_out_on_a_fault
from infotalk.report.section import Facts, Line, Question
from infotalk.report.wording import counted
from infotalk.store.tables import Tables

_MOST_OTHERS = 3


class OtherFinding(NamedTuple):
    step: str
    text: str


class Overview(NamedTuple):
    """All that the first screen says, in its order."""

    lead: list[str]  # sentences that describe the corpus
    asked: list[Answer]  # what the user asked, by an option or a column
    standing: list[Answer]  # what every run is asked
    others: list[OtherFinding]  # the surest findings that answer none of those
    more: str  # a sentence that counts further such findings, if there are any
    usual: str  # one sentence for all that is true of nearly any talk; empty if none of it was found


def _questions(tables: Tables, record: contents.Record, skipped: Mapping[str, str]) -> list[tuple[Question, Answer]]:
    """Conclusions come first, since those are what a user asks for. A skipped step still has its standing questions."""
    present, answered = contents.present(record), []
    for step in (*of_kind("conclusion"), *of_kind("support", "measure", "analysis")):
        why_skipped = skipped.get(STEPS[step].title)
        if step not in present and not (why_skipped and STEPS[step].section):
            continue
        facts = Facts(step, tables, record)
        with left_out_on_a_fault(f"the answers of {step}"), knowing_labels(record["details"]):
            for question in contents.section_of(step).questions(facts):
                if step in present or not question.is_asked:
                    answered.append((question, answer(question, facts, why_skipped=why_skipped)))
    return answered


def _untested_last(answers: Sequence[Answer]) -> list[Answer]:
    """Questions that were not tested for one and the same reason share one answer."""
    by_reason: dict[str, list[Answer]] = {}
    for given in answers:
        if given.reply == NOT_TESTED:
            by_reason.setdefault(given.line.text, []).append(given)
    shared = [alike[0]._replace(question=" ".join(each.question for each in alike)) for alike in by_reason.values()]
    return [given for given in answers if given.reply != NOT_TESTED] + shared


def _findings_left(tables: Tables, questions: Sequence[Question]) -> pd.DataFrame:
    """The findings that no question covers, the surest first."""
    if "claims" not in tables:
        return pd.DataFrame(columns=["section", "claim"])
    covered = [rows.index for question in questions for rows in (question.claims, question.further) if rows is not None]
    claims = tables["claims"].drop(pd.Index([]).append(covered))
    return claims[claims["verdict"] == "found"].sort_values("p", kind="stable")


def _usual(found: pd.DataFrame, facts: Facts) -> pd.Series:
    """A few words for each finding that nearly all talk has. Of a lone conversation, every finding is worth telling."""
    rows = found.itertuples() if len(facts.tables["dialogues"]) > 1 else ()
    return pd.Series({row.Index: worded(row, facts).usual for row in rows}, dtype=object).dropna()


def _in_one_sentence(clauses: Sequence[str]) -> str:
    """Without a comma before the last clause, its subject would read as an object of the one before."""
    *earlier, last = clauses
    return ", ".join([*earlier, f"and {last}"]) if earlier else last


def overview(
    tables: Tables, record: contents.Record, findings: Mapping[str, Sequence[Line]], *, skipped: Sequence[Note]
) -> Overview:
    """`findings` has the lines of each section that is present, and `skipped` a note on each step that is not."""
    facts, answered = (
        Facts(CORPUS, tables, record),
        _questions(tables, record, {note.what: note.why for note in skipped}),
    )
    left = _findings_left(tables, [question for question, _ in answered])
    usual = _usual(left, facts)
    usual_words = list(dict.fromkeys(usual.sort_index()))
    left = left.drop(usual.index)
    others = left.drop_duplicates(["section", "claim"]).head(_MOST_OTHERS)
    n_more = len(left) - len(others)
    return Overview(
        lead=[line.text for lines in findings.values() for line in lines if line.leads],
        asked=[given for question, given in answered if question.is_asked],
        standing=_untested_last([given for question, given in answered if not question.is_asked]),
        others=[OtherFinding(row.section, f"{finding(row, facts)}.") for row in others.itertuples()],
        more=f"The report's sections have {counted(n_more, 'more finding')}." if n_more else "",
        usual=f"As in most conversation, {_in_one_sentence(usual_words)}." if usual_words else "",
    )
