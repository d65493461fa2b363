"""How alike partners are in wording, and whether strangers are as alike."""

from typing import TYPE_CHECKING

from infotalk.analyses.pairs.formulas import PairMeasure
from infotalk.analyses.pairs.report import draw_differences, measured, no_pairs, pair_findings
from infotalk.analyses.similarity.distances import KEYWORDS, POS
from infotalk.analyses.similarity.spec import Likeness
from infotalk.report.section import Facts, Lines, Plot, Section
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def distance_findings(facts: Facts, about: Likeness, distances: tuple[PairMeasure, ...]) -> Lines:
    lines = pair_findings(facts, {name: label for one in distances for name, label in one.labels.items()})
    if lines and about["pooled"]:
        role = ", with keywords and mixtures from one role" if about["one_role"] else ""
        lines.append(f"Each person is modelled over all of their dialogues{role}. Lower distances mean more alike.")
    elif lines:
        lines.append("Each speaker is modelled from one dialogue. Lower distances mean more alike.")
    return lines


def findings(facts: Facts) -> Lines:
    about, why = facts.details["similarity"], "it needs enough talk, with parts of speech or with --keywords FILE"
    return distance_findings(facts, about, (KEYWORDS, POS)) or [no_pairs(facts.tables, "Similarity", why)]


def methods(facts: Facts) -> str:
    distances = {"keyword_distance": "keyword rates", "pos_kl2": "part-of-speech bigrams"}
    told = measured(facts, "After Chen et al. (2015), we took the distances between speakers in", distances)
    if "tags" in facts.details:
        source = facts.details["tags"]["source"]
        told += (
            " Parts of speech came from "
            f"{'the transcripts' if source == 'input' else f'spaCy ({source}; Honnibal et al., 2020)'}."
        )
    return told


def _controls(figure: "Figure", tables: Tables, details: Details) -> None:
    draw_differences(figure, tables, {**KEYWORDS.labels, **POS.labels})


SECTION = Section(
    findings,
    methods,
    "Are partners more alike in wording than strangers are?",
    (
        Plot(
            "similarity_controls",
            "The distance between partners less that between strangers. Left of 0, partners are more alike.",
            ("controls",),
            _controls,
        ),
    ),
)
