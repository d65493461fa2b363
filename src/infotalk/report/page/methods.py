"""The methods paragraph, its references, and the terms that the findings use: all gathered from the sections."""

import re
from collections.abc import Mapping
from typing import Any

from infotalk.options.steps import STEPS
from infotalk.report.contents import present, section_of
from infotalk.report.controls import control_methods
from infotalk.report.section import Facts, Section
from infotalk.report.wording import counted
from infotalk.store.tables import Tables


def every_section() -> list[Section]:
    return [section_of(name) for name, step in STEPS.items() if step.section]


def methods_paragraph(record: Mapping[str, Any], tables: Tables) -> str:
    """How the results were made, in the words of a paper."""
    told = [section_of(name).methods(Facts(name, tables, record)).strip() for name in present(record)]
    facts = Facts("pairs", tables, record)
    tests = ""
    if facts.has("claims", "p"):
        tests = (
            "Each effect was taken beyond its control in each dialogue and tested across dialogues, counting copies "
            "once and allowing for participants known to recur. The false discovery rate was controlled at .05 over "
            f"all {counted(tables['claims']['p'].count(), 'test')} (Benjamini & Hochberg, 1995)."
        )
    return " ".join(filter(None, [*told, control_methods(facts), tests]))


def cited(text: str) -> list[str]:
    """The entries of the works that a text names, as `(Xu & Reitter, 2017)` or as `Xu and Reitter (2017)`."""
    text = text.replace(" and ", " & ").replace(" (", ", ")
    entries = [entry for one in every_section() for citation, entry in one.references.items() if citation in text]
    return sorted(entries, key=str.casefold)


def terms_in(text: str) -> dict[str, str]:
    """The terms that a text uses, with their meanings."""
    return {
        term: meaning for one in every_section() for term, pattern, meaning in one.terms if re.search(pattern, text)
    }
