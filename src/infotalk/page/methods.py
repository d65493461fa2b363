"""The methods, a paragraph a step, gathered from the sections."""

from collections.abc import Mapping
from typing import Any

from infotalk.catalogue.measures import knowing_labels
from infotalk.catalogue.registry import ANALYSES, CORPUS, STEPS
from infotalk.report.claims import claim_methods
from infotalk.report.contents import present, section_of
from infotalk.report.section import Facts
from infotalk.store.records import of_other_releases
from infotalk.store.tables import Tables
from infotalk.version import __version__


def _on_earlier_releases(record: Mapping[str, Any]) -> str:
    """The other paragraphs are this release's words, so they must not pass for an account of an earlier one's work."""
    return " ".join(
        f"These parts were computed by infotalk {release}, whose methods may differ from those of {__version__} that "
        f"are described here: {'; '.join(STEPS[name].title.lower() for name in names)}."
        for release, names in of_other_releases(__version__, record["steps"]).items()
    )


def methods_paragraph(record: Mapping[str, Any], tables: Tables) -> str:
    """How the results were made, in the words of a paper."""
    with knowing_labels(record["details"]):
        paragraphs = [section_of(name).methods(Facts(name, tables, record)).strip() for name in present(record)]
    facts = Facts(CORPUS, tables, record)
    shared = [analysis.methods(facts) for analysis in ANALYSES if analysis.methods]
    return "\n\n".join(filter(None, [_on_earlier_releases(record), *paragraphs, *shared, claim_methods(facts)]))
