"""The user's own measures of two speakers."""

from infotalk.analyses.couple.figures import PLOTS
from infotalk.analyses.pairs.report import pair_findings
from infotalk.analyses.pairs.spec import ORDER
from infotalk.report.claims import claims_of
from infotalk.report.section import Facts, Lines, Question, Section
from infotalk.report.wording import listed

_AGAINST = {
    "order": "shuffles among utterances of like length, and against strangers",
    "order of lengths": "free shuffles and against strangers, since it follows only the lengths of utterances",
    "speakers": "strangers, whose values were corrected for the lengths of their utterances",
    "amounts": "strangers; it follows only the lengths of utterances",
}


def _of_order_only(facts: Facts) -> Lines:
    """A measure may follow the order by accident. Its claim then says nothing of how alike the partners are."""
    rows = claims_of(facts.tables, facts.step)
    names = rows["measure"][(rows["claim"] == ORDER.name) & rows["verdict"].isin(["absent", "unclear"])].tolist()
    if not names:
        return []
    return [
        f"Only an effect of order was tested for {listed(names)}, whose values change with the order of utterances. "
        "Runs of words across utterances, or ties in a ranking, can cause that by accident. To test whether partners "
        "are more alike than strangers, make the function ignore the order."
    ]


def findings(facts: Facts) -> Lines:
    lines = pair_findings(facts, list(facts.details["couple"]["kinds"]), most=12) + _of_order_only(facts)
    return lines or ["Your measures are empty for every pair of speakers."]


def questions(facts: Facts) -> list[Question]:
    rows = claims_of(facts.tables, facts.step).sort_values("p")
    return [Question("Do your own measures differ from chance?", rows, is_asked=True, further=rows)]


def methods(facts: Facts) -> str:
    tested = set(claims_of(facts.tables, facts.step).dropna(subset="p")["measure"])
    kinds = [(name, kind) for name, kind in facts.details["couple"]["kinds"].items() if name in tested]
    return " ".join(f"Our measure {name} was set against {_AGAINST[kind]}." for name, kind in kinds if kind in _AGAINST)


SECTION = Section(
    findings,
    methods,
    question="Do your own measures of two speakers differ from chance?",
    questions=questions,
    plots=PLOTS,
)
