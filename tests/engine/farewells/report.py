from infotalk.catalogue.measures import measure_label
from infotalk.report.claims import Worded, claim_lines, claims_of, compared
from infotalk.report.plots import Plot
from infotalk.report.section import Section
from infotalk.report.sizes import difference, in_unit


def wording(row, way, facts):
    return Worded(f"a farewell {compared(way, 'longer', 'shorter')} a greeting", difference(row), in_unit("words"))


def findings(facts):
    return claim_lines(claims_of(facts.tables, facts.step), facts)


def draw(figure, tables, details):
    figure.add_subplot(xlabel=measure_label("farewell")).hist(tables["dialogues"]["farewell"])


SECTION = Section(findings, plots=(Plot("farewells", "How long farewells are.", ("dialogues",), draw),))
