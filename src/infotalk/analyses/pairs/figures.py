"""The figures on pairs."""

from collections.abc import Sequence
from typing import Any

from infotalk.analyses.information.word_noun import with_word_noun
from infotalk.analyses.pairs.formulas import pair_label
from infotalk.analyses.pairs.spec import ORDER, PARTNER
from infotalk.catalogue.measures import measure_label, measure_words
from infotalk.report.claim_figures import Panel, Scale, tested
from infotalk.store.tables import Tables


def pair_panel(tables: Tables, columns: Sequence[str]) -> Panel:
    """The claims about these measures of two speakers."""

    def name(row: Any) -> str:
        label = measure_label(row.measure) if measure_words(row.measure) else pair_label(row.measure)
        return with_word_noun(label, tables, {})

    claims = tested(tables, ORDER.name, PARTNER.name)
    axis = "Real talk less chance, in standard deviations"
    return Panel(claims[claims["measure"].isin(columns)], name, axis, scale=Scale.SDS)
