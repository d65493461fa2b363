from infotalk.catalogue.measures import measure_label
from infotalk.report.claims import claim_lines, claims_of, compared, difference
from infotalk.report.plots import Plot
from infotalk.report.section import Section


def wording(row, way, facts):
    return f"a farewell {compared(way, 'longer', 'shorter')} a greeting", difference(row)


def findings(facts):
    return claim_lines(claims_of(facts.tables, facts.step), facts)


def draw(figure, tables, details):
    figure.add_subplot(xlabel=measure_label("farewell")).hist(tables["dialogues"]["farewell"])


SECTION = Section(findings, plots=(Plot("farewells", "How long farewells are.", ("dialogues",), draw),))
