"""How much speakers reuse each other's talk, beside what strangers or another order would give."""

import pandas as pd

from infotalk.analyses.alignment.figures import PLOTS
from infotalk.analyses.alignment.spec import SYNTAX
from infotalk.analyses.information.word_noun import with_word_noun
from infotalk.analyses.pairs.report import measured, no_pairs, pair_findings
from infotalk.report.section import Facts, Lines, Section
from infotalk.report.wording import counted
from infotalk.store.tables import Tables

_MAIN_MEASURES = ("lexrep_partner_rate", "lexical_cosine", "coordination")


def _transfer_offsets(tables: Tables) -> pd.Series:
    return tables["utterances"].get("floor_transfer_offset", pd.Series(dtype=float)).dropna()


def findings(facts: Facts) -> Lines:
    lines = pair_findings(facts, _MAIN_MEASURES) or [no_pairs(facts.tables, "Alignment")]
    offsets = _transfer_offsets(facts.tables)
    if len(offsets):
        opening = f"The floor changes hands after a median of {offsets.median():.2f} s"
        transfers = counted(len(offsets), "transfer")
        if share := (offsets < 0).mean():
            lines.append(
                f"{opening}, and in overlap {share:.0%} of the time ({transfers}; an overlap counts as negative)."
            )
        else:
            lines.append(f"{opening} ({transfers}).")
    if why := facts.details["alignment"]["left_out"].get(SYNTAX):
        lines.append(f"The measures of syntax are left out, since {why}.")
    return lines


def methods(facts: Facts) -> str:
    measures = {
        "lexrep_partner_rate_ab": "repetition of words (after Reitter & Moore, 2014)",
        "synrep_partner_rate_ab": "repetition of syntactic rules",
        "expression_repetition": "shared expressions (Dubuisson Duplessis et al., 2017)",
        "lexical_cosine_ab": "the lexical cosine between turns",
        "pos_cosine_ab": "their cosine in parts of speech",
        "semantic_cosine_ab": "their cosine in sentence embeddings",
        "coordination_ab": "function-word coordination (Danescu-Niculescu-Mizil et al., 2012)",
        "recurrence_rate": "cross-recurrence (Dale & Spivey, 2006)",
    }
    return with_word_noun(measured(facts, "Alignment was measured as", measures), facts.tables, facts.details)


SECTION = Section(
    findings,
    methods,
    question="Do speakers take up each other's words and structures?",
    plots=PLOTS,
    terms=(
        (
            "lexrep, charrep, synrep",
            r"(lex|char|syn)rep",
            "Words, characters or syntactic rules that were used before.",
        ),
    ),
)
