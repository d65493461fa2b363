"""The sections that a result has, and their sentences."""

from collections.abc import Mapping, Sequence
from typing import Any

from infotalk.catalogue.measures import knowing_labels
from infotalk.catalogue.registry import CORPUS, STEPS, of_kind
from infotalk.report.claims import VERDICTS, claim_line, claims_of
from infotalk.report.faults import left_out_on_a_fault
from infotalk.report.section import Facts, Line, Section
from infotalk.report.wording import counted, listed
from infotalk.store.tables import Tables

Record = Mapping[str, Any]


def section_of(step: str) -> Section:
    declared = STEPS[step].section
    if declared is None:
        raise KeyError(f"the step {step} has no section")
    section: Section = declared.load()
    return section


def every_section() -> list[Section]:
    return [section_of(name) for name, step in STEPS.items() if step.section]


def present(record: Record) -> list[str]:
    """The steps that have something to tell. One whose values came with the input, without its record, has not."""
    told = {name for name, done in record["steps"].items() if done["told"] or name == CORPUS}
    return [
        name
        for name in of_kind("support", "measure", "analysis", "conclusion")
        if name in told and STEPS[name].section and name in record["details"]
    ]


def _untold(facts: Facts, lines: Sequence[Line], *, in_full: bool) -> list[Line]:
    """The section's claims that none of its lines states: each as an aside, or else only a count of them."""
    rows = claims_of(facts.tables, facts.step)
    rows = rows[~rows.index.isin([line.claim for line in lines])]
    if in_full:
        return [claim_line(row, facts)._replace(is_aside=True) for row in rows.itertuples()]
    counts = [f"{n:,} {words}" for verdict, words in VERDICTS.items() if (n := (rows["verdict"] == verdict).sum())]
    if not counts:
        return []
    return [Line(f"The claims table has {counted(len(rows), 'more test')} on this: {listed(counts)}.", is_aside=True)]


def findings(tables: Tables, record: Record, *, every_claim: bool = False) -> dict[str, list[Line]]:
    """The lines of each section that is present."""
    sections = {}
    for step in present(record):
        facts = Facts(step, tables, record)
        given: Sequence[str | Line] = ["This section could not be worded. Its tables have the results."]
        with left_out_on_a_fault(f"the wording of {step}"), knowing_labels(record["details"]):
            given = section_of(step).findings(facts)
        lines = [line if isinstance(line, Line) else Line(line) for line in given]
        lines += _untold(facts, lines, in_full=every_claim)
        if (release := record["steps"][step]["release"]) != record["version"]:
            lines.append(Line(f"{STEPS[step].title}: this was computed by infotalk {release}, and not again."))
        sections[step] = lines
    return sections
