"""The section of a step that has none of its own: each of its measures, beside its controls if it has any."""

from infotalk.report.controls import measure_findings
from infotalk.report.section import Facts, Section
from infotalk.report.wording import counted


def findings(facts: Facts) -> list[str]:
    columns, lines = facts.record["steps"][facts.step]["columns"], []
    table = next(name for name in ("pairs", "utterances", "speakers", "dialogues") if name in columns)
    for name in (name for name, family in columns[table].items() if family):
        values = facts.tables[table][name].dropna().astype(float)
        mean = [f"{name} is {values.mean():.3g} on average over {counted(len(values), table[:-1])}."]
        lines += measure_findings(facts.tables, name, "") if table == "pairs" else mean
    return lines


SECTION = Section(findings)
