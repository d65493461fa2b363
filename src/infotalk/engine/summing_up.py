"""What rests on all of a result's steps together, and so is worked out afresh after the last."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from infotalk.catalogue.registry import ANALYSES, CORPUS
from infotalk.report.claims import claim_line
from infotalk.report.section import Facts
from infotalk.stats.claims import judged
from infotalk.stats.units import NEW_PEOPLE, THESE_PEOPLE
from infotalk.store.tables import Tables


def _has_one_person(tables: Tables) -> bool:
    """Whether somebody is in every dialogue, so that the claims hold only for talk with them."""
    present = tables.get("utterances", pd.DataFrame()).reindex(columns=["dialogue", "participant"]).drop_duplicates()
    return bool(present["participant"].value_counts().max() == present["dialogue"].nunique() > 1)


def sum_up(tables: Tables, record: Mapping[str, Any]) -> None:
    """Give each analysis its last word, correct the tests for their number, and word the claims."""
    facts = Facts(CORPUS, tables, record)
    for analysis in ANALYSES:
        if analysis.sum_up:
            tables.held.update(analysis.sum_up(facts))
    if "claims" in tables:
        claims = judged(tables["claims"]).assign(one_person=_has_one_person(tables))
        is_narrowed = claims["one_person"] & (claims["holds_for"] == NEW_PEOPLE)
        claims["holds_for"] = claims["holds_for"].mask(is_narrowed, THESE_PEOPLE)
        sentences = [claim_line(row, facts).text for row in claims.itertuples()]
        tables.held["claims"] = claims.assign(sentence=pd.array(sentences, "str"))
