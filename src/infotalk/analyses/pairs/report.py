"""Sentences on any pair measure."""

from collections.abc import Mapping, Sequence
from typing import Any

from infotalk.analyses.information.word_noun import with_word_noun
from infotalk.analyses.pairs.formulas import pair_label
from infotalk.analyses.pairs.spec import MATCHED_PSEUDO, ORDER, PARTNER, SHUFFLE_AND_NEARBY
from infotalk.catalogue.measures import in_result_noun, measure_name, measure_of, measure_words
from infotalk.corpus.transcript import UNKNOWN
from infotalk.report.claims import Worded, claim_lines, claims_of, compared, either
from infotalk.report.section import Facts, Lines
from infotalk.report.sizes import Amount, difference, in_percent, in_points, in_unit
from infotalk.report.wording import counted, listed
from infotalk.store.tables import Tables

_CONTROLS = {
    "shuffle": "after shuffling each speaker's utterances or turns among those of like length (up to {draws} draws)",
    "pseudo": "with partners from other dialogues{matched} (up to {draws})",
}


# A change in one of these says nothing as a share of its level, which can be 0 or below.
_SIGNED_UNITS = {
    "difference in probability": in_points,
    "correlation": in_unit("in correlation"),
    **{unit: in_unit(unit) for unit in ("radians", "semitones", "dB", "syllables a second", "bits a syllable")},
}
_VALUE_WORDS = {"h_alone": "information", "h_alone_norm": "information"}


def _subject(row: Any, facts: Facts) -> str:
    """A claim's label as it stands within a sentence. An abbreviation keeps its capital."""
    label = with_word_noun(row.label, facts.tables, facts.details) if measure_words(row.measure) else str(row.label)
    if label[1:2].islower():
        return label[0].lower() + label[1:]
    return label or str(row.measure)


def _amount(row: Any) -> Amount:
    """A share of what chance gives, or the measure's own unit if it can be negative or is the user's."""
    measure = measure_of(row.measure)
    if measure is None:
        return in_unit("")
    if measure.unit in _SIGNED_UNITS or not row.expected > 0:
        return _SIGNED_UNITS.get(measure.unit, in_unit(measure.unit))
    return in_percent(of=row.expected)


def _claimed(row: Any, way: int, facts: Facts, *, otherwise: str) -> str:
    measure = measure_of(row.measure)
    if measure is None or measure.name != row.measure or measure.beyond_chance is None:
        return f"{_subject(row, facts)} {compared(way)} {otherwise}"
    template = with_word_noun(measure.beyond_chance, facts.tables, facts.details)
    value = facts.details.get(row.section, {}).get("value") or ""
    return template.format(
        more=either(way),
        less=either(-way),
        strangers=_strangers(row),
        value=_VALUE_WORDS.get(value) or measure_name(value),
    )


def _strangers(row: Any) -> str:
    return "matched strangers" if MATCHED_PSEUDO in row.control.split(" and ") else "strangers"


def _worded(row: Any, way: int, facts: Facts, claimed: str) -> Worded:
    measure = measure_of(row.measure)
    figures = difference(row)
    if measure and measure.beyond_chance:
        figures = f"{_subject(row, facts)}: {figures}"
    usual = in_result_noun(measure.usual) if measure and measure.usual and way > 0 else None
    change = f"difference from {'chance' if row.claim == ORDER.name else _strangers(row)}"
    return Worded(claimed, figures, _amount(row), change, usual=usual)


def order_wording(row: Any, way: int, facts: Facts) -> Worded:
    return _worded(row, way, facts, _claimed(row, way, facts, otherwise="chance would make it"))


def partner_wording(row: Any, way: int, facts: Facts) -> Worded:
    """Unless strangers are matched, they also talked about other things, which alone would set them apart."""
    parts = _worded(row, way, facts, _claimed(row, way, facts, otherwise=f"it is with {_strangers(row)}"))
    if row.control == MATCHED_PSEUDO:
        return parts
    return parts._replace(size=f", by {parts.amount(row.estimate)}, perhaps because partners share a subject")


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
    """The controls against which some claim about pairs was tested."""
    if not facts.has("claims", "p") or not facts.has("controls", "control_mean"):
        return ""
    claims, settings = facts.tables["claims"], facts.record["settings"]
    tested = claims[claims["claim"].isin([ORDER.name, PARTNER.name]) & claims["p"].notna()]
    used = {name.replace(MATCHED_PSEUDO, "pseudo") for against in tested["control"] for name in against.split(" and ")}
    if not used:
        return ""
    matched = " of the same kind" if settings["match"] else ""
    ways = [how.format(draws=settings["draws"], matched=matched) for name, how in _CONTROLS.items() if name in used]
    text = f"As a chance control, measures of two speakers were computed again {', or '.join(ways)}."
    if "pseudo" in used:
        text += " If sets of dialogues differed in common words, as between transcribers, partners came from one set."
    if used >= {"shuffle", "pseudo"}:
        text += " A measure that depends on order had to differ from both controls, and we report the weaker test."
    if SHUFFLE_AND_NEARBY in set(tested["control"]):
        text += (
            " A measure of replies had to differ both from the shuffles and from the speaker's nearby turns, and we "
            "report the weaker test."
        )
    return text
