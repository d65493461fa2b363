"""How alike partners are in wording, and whether strangers are as alike."""

import pandas as pd

from infotalk.analyses.pairs.formulas import PairMeasure
from infotalk.analyses.pairs.report import measured, no_pairs, pair_findings
from infotalk.analyses.similarity.distances import KEYWORDS, POS
from infotalk.analyses.similarity.figures import PLOTS
from infotalk.analyses.similarity.spec import LikenessRecord
from infotalk.report.claims import claims_of
from infotalk.report.section import Facts, Lines, Question, Section

_OF_SHARED_WORDS = ("lexrep_partner_rate", "charrep_partner_rate", "expression_repetition", "recurrence_rate")


def distance_findings(facts: Facts, about: LikenessRecord, distances: tuple[PairMeasure, ...]) -> Lines:
    lines = pair_findings(facts, [name for distance in distances for name in distance.columns])
    if lines and about["pooled"]:
        role = ", with keywords and mixtures from one role" if about["one_role"] else ""
        lines.append(f"Each person is modelled over all of their dialogues{role}. Lower distances mean more alike.")
    elif lines:
        lines.append("Each speaker is modelled from one dialogue. Lower distances mean more alike.")
    return lines


def _shared_words(facts: Facts) -> pd.DataFrame:
    alignment = claims_of(facts.tables, "alignment").sort_index()
    return alignment[alignment["measure"].isin(_OF_SHARED_WORDS)]


def findings(facts: Facts) -> Lines:
    lines = distance_findings(facts, facts.details["similarity"], (KEYWORDS, POS))
    why = "it needs enough talk, with parts of speech or with --keywords FILE"
    lines = lines or [no_pairs(facts.tables, "The distance between speakers", why)]
    if _shared_words(facts)["p"].notna().any():
        lines.append("The section Alignment has the tests of the words and phrases that partners share.")
    return lines


def questions(facts: Facts) -> list[Question]:
    """Chen et al.'s distances give the answer if one of them is found, and otherwise the words in common do."""
    distances, shared_words = claims_of(facts.tables, "similarity").sort_index(), _shared_words(facts)
    way = pd.concat([pd.Series(-1, distances.index), pd.Series(1, shared_words.index)])
    text = "Are partners more alike in their wording than strangers?"
    lacking = "it takes two speakers in a dialogue who both say enough"
    return [Question(text, pd.concat([distances, shared_words]), way=way, lacking=lacking)]


def methods(facts: Facts) -> str:
    distances = {"keyword_distance": "keyword rates", "pos_kl2": "part-of-speech bigrams"}
    text = measured(facts, "After Chen et al. (2015), we took the distances between speakers in", distances)
    if "tags" in facts.details:
        source = facts.details["tags"]["source"]
        origin = "the transcripts" if source == "input" else f"spaCy ({source}; Honnibal et al., 2020)"
        text += f" Parts of speech came from {origin}."
    return text


SECTION = Section(
    findings,
    methods,
    question="Are partners more alike in wording than strangers are?",
    questions=questions,
    plots=PLOTS,
)
