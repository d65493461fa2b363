"""The methods, a paragraph a step, gathered from the sections."""

from collections.abc import Mapping
from typing import Any

from infotalk.catalogue.registry import ANALYSES, CORPUS
from infotalk.report.claims import claim_methods
from infotalk.report.contents import present, section_of
from infotalk.report.section import Facts
from infotalk.store.tables import Tables


def methods_paragraph(record: Mapping[str, Any], tables: Tables) -> str:
    """How the results were made, in the words of a paper."""
    paragraphs = [section_of(name).methods(Facts(name, tables, record)).strip() for name in present(record)]
    facts = Facts(CORPUS, tables, record)
    shared = [analysis.methods(facts) for analysis in ANALYSES if analysis.methods]
    return "\n\n".join(filter(None, [*paragraphs, *shared, claim_methods(facts)]))
