"""The user's own measures of two speakers."""

from typing import TYPE_CHECKING

from infotalk.analyses.pairs.report import draw_differences, pair_findings
from infotalk.report.claims import claims_of
from infotalk.report.section import Facts, Lines, Plot, Section
from infotalk.report.wording import listed
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_AGAINST = {
    "order": "shuffles among utterances of like length, and against strangers",
    "order of lengths": "free shuffles and against strangers, since it follows only the lengths of utterances",
    "speakers": "strangers, whose values were corrected for the lengths of their utterances",
    "amounts": "strangers; it follows only the lengths of utterances",
}


def _labels(details: Details) -> dict[str, str]:
    return {name: f"The measure {name}" for name in details["couple"]["kinds"]}


def _of_order_only(facts: Facts) -> Lines:
    """A measure may follow the order by accident. Its claim then says nothing of how alike the partners are."""
    rows = claims_of(facts.tables, facts.step)
    if not (
        names := rows["measure"][(rows["claim"] == "order") & rows["verdict"].isin(["absent", "unclear"])].tolist()
    ):
        return []
    return [
        f"Only an effect of order was tested for {listed(names)}, whose values change with the order of utterances. "
        "Runs of words across utterances, or ties in a ranking, can cause that by accident. To test whether partners "
        "are more alike than strangers, make the function ignore the order."
    ]


def findings(facts: Facts) -> Lines:
    found = pair_findings(facts, _labels(facts.details), 12)
    return found + _of_order_only(facts) or ["Your measures are empty for every pair of speakers."]


def methods(facts: Facts) -> str:
    kinds = facts.details["couple"]["kinds"].items()
    return " ".join(f"Our measure {name} was set against {_AGAINST[kind]}." for name, kind in kinds if kind in _AGAINST)


def _controls(figure: "Figure", tables: Tables, details: Details) -> None:
    draw_differences(figure, tables, _labels(details))


SECTION = Section(
    findings,
    methods,
    "Do your own measures of two speakers differ from chance?",
    (Plot("couple_controls", "Each of your measures beside its controls.", ("controls",), _controls),),
)
