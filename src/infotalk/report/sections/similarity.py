"""How alike partners are in wording, and whether strangers are as alike."""

from typing import TYPE_CHECKING

from infotalk.measures.likeness.distances import KEYWORDS, POS
from infotalk.measures.pairs import PairMeasure
from infotalk.report.controls import draw_differences, measure_findings, measured, no_pairs
from infotalk.report.section import Facts, Plot, Section
from infotalk.store.records import Details, Likeness
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FEW_KEYWORDS = 0.01


def distance_findings(tables: Tables, about: Likeness, distances: tuple[PairMeasure, ...]) -> list[str]:
    lines = [
        line
        for one in distances
        for name, label in one.labels.items()
        for line in measure_findings(tables, name, label)
    ]
    if lines and about["pooled"]:
        role = ", with keywords and mixtures from one role" if about["one_role"] else ""
        lines.append(f"Each person is modelled over all of their dialogues{role}. Lower distances mean more alike.")
    elif lines:
        lines.append("Each speaker is modelled from one dialogue. Lower distances mean more alike.")
    return lines


def findings(facts: Facts) -> list[str]:
    about, why = facts.details["similarity"], "it needs enough talk, with keywords or parts of speech"
    lines = distance_findings(facts.tables, about, (KEYWORDS, POS)) or [no_pairs(facts.tables, "Similarity", why)]
    if (about["keyword_share"] or 0) < _FEW_KEYWORDS and not about["own_keywords"] and len(facts.tables["pairs"]):
        lines.append(
            f"The built-in keywords are about giving directions, and make up under {_FEW_KEYWORDS:.0%} of these words: "
            "--keywords FILE gives your task's own."
        )
    return lines


def methods(facts: Facts) -> str:
    distances = {"keyword_distance": "keyword rates", "pos_kl2": "part-of-speech bigrams"}
    told = measured(facts, "After Chen et al. (n.d.), we took the distances between speakers in", distances)
    if "tags" in facts.details:
        source = facts.details["tags"]["source"]
        told += f" Parts of speech came from {'the transcripts' if source == 'input' else f'spaCy ({source})'}."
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
            "Each distance beside that between strangers. Lower is more alike.",
            ("controls",),
            _controls,
        ),
    ),
    references={
        "Chen et al., n.d.": "Chen et al. (n.d.). [A study of speaker similarity and information transmission "
        "quality in the HCRC "
        "Map Task. Add its title, year and venue before you submit.]"
    },
)
