"""The section of a step that has none of its own: each of its measures, beside its controls if it has any."""

from infotalk.report.controls import PAIR_CLAIMS, pair_findings
from infotalk.report.section import Facts, Section
from infotalk.report.wording import counted


def findings(facts: Facts) -> list[str]:
    columns = facts.record["steps"][facts.step]["columns"]
    table = next(name for name in ("pairs", "utterances", "speakers", "dialogues") if name in columns)
    names = [name for name, family in columns[table].items() if family]
    if table == "pairs":
        return pair_findings(facts, {name: name for name in names})
    values = {name: facts.tables[table][name].dropna().astype(float) for name in names}
    return [
        f"{name} is {one.mean():.3g} on average over {counted(len(one), table[:-1])}." for name, one in values.items()
    ]


SECTION = Section(findings, claims=PAIR_CLAIMS)
