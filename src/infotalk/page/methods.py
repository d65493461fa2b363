"""The methods, a paragraph a step, gathered from the sections."""

from collections.abc import Mapping
from typing import Any

from infotalk.catalogue.registry import ANALYSES, CORPUS
from infotalk.report.contents import present, section_of
from infotalk.report.section import Facts
from infotalk.report.wording import counted
from infotalk.store.tables import Tables


def methods_paragraph(record: Mapping[str, Any], tables: Tables) -> str:
    """How the results were made, in the words of a paper."""
    paragraphs = [section_of(name).methods(Facts(name, tables, record)).strip() for name in present(record)]
    facts = Facts(CORPUS, tables, record)
    shared = [analysis.methods(facts) for analysis in ANALYSES if analysis.methods]
    tests = ""
    if facts.has("claims", "p"):
        tests = (
            "Unless stated otherwise, each effect was taken beyond its control in each dialogue and tested across "
            "dialogues by a t test, counting copies once and allowing for participants known to recur. "
            "The false discovery rate was controlled at .05 over "
            f"all {counted(tables['claims']['p'].count(), 'test')} (Benjamini & Hochberg, 1995). An effect "
            "was called negligible if its whole 95% interval lay within a limit fixed for its kind of claim."
        )
    return "\n\n".join(filter(None, [*paragraphs, *shared, tests]))
