"""A question's answer, from the claims that bear on it."""

from typing import Any, NamedTuple

import pandas as pd

from infotalk.report.claims import could_have_missed, finding, ruled_out, statistics
from infotalk.report.reach import reach_words
from infotalk.report.section import Facts, Line, Question
from infotalk.report.wording import capitalised, counted

YES, NO, CANNOT_TELL, NOT_TESTED, MIXED = "Yes", "No", "Can't tell", "Not tested", "It depends"
_MOST_FURTHER = 2  # findings that follow an answer


class Answer(NamedTuple):
    """The `reply` is a word or two, and the `line` one sentence. `further` has other findings, without statistics."""

    step: str  # whose section has the claim that answers
    question: str
    reply: str
    line: Line
    further: tuple[str, ...] = ()

    @property
    def is_open(self) -> bool:
        return self.reply in (CANNOT_TELL, NOT_TESTED)


def _with_statistics(sentence: str, row: Any, facts: Facts) -> Line:
    quiet = statistics(row, facts)
    return Line(f"{sentence} {quiet}.", claim=row.Index, statistics=quiet)


def _first(rows: pd.DataFrame) -> Any:
    return next(rows.itertuples())


def _agrees(rows: pd.DataFrame, question: Question) -> pd.Series:
    """Whether each claim's estimate is on the side that means yes."""
    return rows["estimate"] * pd.Series(question.way, question.claims.index)[rows.index] >= 0


def _from_findings(found: pd.DataFrame, question: Question, facts: Facts) -> tuple[str, Line]:
    agrees = _agrees(found, question)
    row = _first(found)
    reply = YES if agrees.all() else MIXED if agrees.any() else NO
    if reply == YES and max(abs(row.low), abs(row.high)) < row.negligible:
        reply = "Yes, but barely"
    return reply, _with_statistics(finding(row, facts), row, facts)


def _without_findings(tested: pd.DataFrame, question: Question, facts: Facts) -> tuple[str, Line]:
    """The answer is no only if every test rules out an effect that matters."""
    unclear = tested[tested["verdict"] == "unclear"]
    if unclear.empty:
        row = _first(tested)
        sentence = ", ".join(filter(None, [reach_words(row, facts), f"the test rules out {ruled_out(row, facts)}"]))
        return NO, _with_statistics(capitalised(sentence), row, facts)
    if question.missed:
        return CANNOT_TELL, Line(question.missed)
    row = _first(unclear)
    return CANNOT_TELL, _with_statistics(could_have_missed(row, facts) or "There is too little evidence", row, facts)


def _further(question: Question, facts: Facts, *, told: int | None, is_mixed: bool) -> tuple[str, ...]:
    rows = question.claims if is_mixed or question.further is None else question.further
    found = rows[(rows["verdict"] == "found") & (rows.index != told)]
    if is_mixed:
        found = found[_agrees(found, question) != _agrees(rows, question)[told]].head(1)
    elif question.further is None:
        return ()
    sentences = [f"{finding(row, facts)}." for row in found.head(_MOST_FURTHER).itertuples()]
    if n_more := len(found) - len(sentences):
        sentences.append(f"The report has {counted(n_more, 'more such finding')}.")
    return tuple(sentences)


def answer(question: Question, facts: Facts, *, why_skipped: str | None = None) -> Answer:
    """`why_skipped` is the reason, if the step that would test the question was not taken."""
    claims = question.claims
    found, tested = claims[claims["verdict"] == "found"], claims[claims["verdict"] != "untested"]
    if len(tested) and question.doubt:
        reply, line = CANNOT_TELL, Line(question.doubt)
    elif len(found):
        reply, line = _from_findings(found, question, facts)
    elif len(tested):
        reply, line = _without_findings(tested, question, facts)
    else:
        why = claims["why"].iloc[0] if len(claims) else why_skipped or question.lacking
        reply, line = NOT_TESTED, Line(f"{capitalised(why)}.")
    further = _further(question, facts, told=line.claim, is_mixed=reply == MIXED)
    step = facts.step if line.claim is None else str(claims["section"][line.claim])
    return Answer(step, question.text, reply, line, further)
