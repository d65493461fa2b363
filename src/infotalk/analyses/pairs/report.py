"""Sentences on any pair measure."""

from collections.abc import Mapping, Sequence
from typing import Any

from infotalk.analyses.information.word_noun import with_word_noun
from infotalk.analyses.pairs.formulas import pair_label
from infotalk.analyses.pairs.spec import MATCHED_PSEUDO, ORDER, PARTNER, SHUFFLE_AND_NEARBY
from infotalk.catalogue.measures import measure_words
from infotalk.corpus.transcript import UNKNOWN
from infotalk.report.claims import claim_lines, claims_of, compared, difference
from infotalk.report.section import Facts, Lines
from infotalk.report.wording import counted, listed
from infotalk.store.tables import Tables

_CONTROLS = {
    "shuffle": "after shuffling each speaker's utterances or turns among those of like length (up to {draws} draws)",
    "pseudo": "with partners from other dialogues{matched} (up to {draws})",
    "length": "on word counts in place of information",
}


def _subject(row: Any, facts: Facts) -> str:
    """A claim's label as it stands within a sentence. An abbreviation keeps its capital."""
    label = with_word_noun(row.label, facts.tables, facts.details) if measure_words(row.measure) else str(row.label)
    if label[1:2].islower():
        return label[0].lower() + label[1:]
    return label or str(row.measure)


def order_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    if row.control == SHUFFLE_AND_NEARBY:
        how, second = "depends on the order", "with the speaker's nearby turns as replies"
    else:
        how, second = "depends on the order and on the partner", "with strangers"
    if way:
        how = f"{compared(way)} after shuffling, and than {second}"
    return f"{_subject(row, facts)} {how}", f"in the weaker test, {difference(row)}"


def partner_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    others = "with matched strangers" if row.control == MATCHED_PSEUDO else "with strangers"
    if not way:
        return f"{_subject(row, facts)} differs from its value {others}", difference(row)
    cause = "" if row.control == MATCHED_PSEUDO else ", whether through the partner or a shared subject"
    return f"{_subject(row, facts)} {compared(way)} {others}{cause}", difference(row)


def pair_findings(facts: Facts, columns: Sequence[str], most: int = 3) -> Lines:
    """A section's claims about pairs. If none was tested, the means of these columns of `pairs`."""
    rows = claims_of(facts.tables, facts.step)
    rows = rows[rows["claim"].isin([ORDER.name, PARTNER.name])]
    if rows["p"].notna().any():
        return claim_lines(rows, facts, n_others=most)
    means: Lines = []
    for name in columns:
        if facts.has("pairs", name):
            values = facts.tables["pairs"][name].dropna()
            label = with_word_noun(pair_label(name), facts.tables, facts.details)
            means.append(f"{label} is {values.mean():.3g} on average over {counted(len(values), 'pair')}.")
    return means + claim_lines(rows, facts, n_others=1)


def no_pairs(tables: Tables, what: str, why: str = "there is too little talk, or its values do not vary") -> str:
    """Why a section has no values."""
    if not tables["pairs"].empty:
        return f"{what} is empty for every pair of speakers: {why}. The notes have the details."
    advice = " Name their column: --columns speaker=COL." if (tables["speakers"]["speaker"] == UNKNOWN).any() else ""
    return f"{what} needs two speakers, and no dialogue has more than one.{advice}"


def measured(facts: Facts, opening: str, measures: Mapping[str, str]) -> str:
    """A sentence that lists those of the measures that `pairs` has values of."""
    names = [name for column, name in measures.items() if facts.has("pairs", column)]
    return f"{opening} {listed(names)}." if names else ""


def control_methods(facts: Facts) -> str:
    if not facts.has("controls", "control_mean"):
        return ""
    settings = facts.record["settings"]
    matched = " of the same kind" if settings["match"] else ""
    used = set(facts.tables["controls"]["control"])
    ways = [how.format(draws=settings["draws"], matched=matched) for name, how in _CONTROLS.items() if name in used]
    text = f"As chance controls, pair measures were computed again {listed(ways)}, where each applies."
    if "pseudo" in used:
        text += (
            " A measure of order had to differ both from the shuffles and from the other partners. "
            "If sets of dialogues differed in common words, as between transcribers, partners came from the same set."
        )
    if facts.has("claims", "control") and SHUFFLE_AND_NEARBY in set(facts.tables["claims"]["control"]):
        text += " A measure of replies had to differ both from the shuffles and from the speaker's nearby turns."
    return text
