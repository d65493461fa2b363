"""How much speakers reuse each other's talk, beside what strangers or another order would give."""

import pandas as pd

from infotalk.measures.alignment import MEASURES
from infotalk.report.findings.controls import measure_findings, measure_rows, no_pairs, verdict
from infotalk.report.sections import Details
from infotalk.report.wording import counted
from infotalk.store.tables import Tables

LABELS = {name: label for measure in MEASURES for name, label in measure.labels.items()}
_TOLD = ("expression_repetition", "lexrep_partner_rate", "synrep_partner_rate")
_TOLD_OF_TURNS = ("lexical_cosine", "semantic_cosine", "coordination")


def findings(tables: Tables, details: Details) -> list[str]:
    about = details["alignment"]
    # Shuffling is the harder test for a measure between turns, since it keeps the pair's own vocabulary.
    told = [(name, "pseudo") for name in _TOLD] + [(name, "shuffle") for name in _TOLD_OF_TURNS]
    lines = [line for name, control in told for line in measure_findings(tables, name, LABELS[name], [control])]
    lines = lines or [no_pairs(tables, "Alignment")]
    if not about["matched"] and any(verdict(row) == "higher" for name in _TOLD for row in measure_rows(tables, name)):
        lines.append("Strangers may have talked of other things: --match COLS takes them from the same task.")
    if any(verdict(row) == "lower" for name in _TOLD_OF_TURNS for row in measure_rows(tables, name)):
        lines.append("A measure between turns also falls below its control if long turns mostly get short feedback.")
    offsets = tables["utterances"].get("floor_transfer_offset", pd.Series(dtype=float)).dropna()
    if len(offsets):
        lines.append(
            f"The floor changes hands after a median of {offsets.median():.2f} s, and in overlap "
            f"{(offsets < 0).mean():.0%} of the time ({counted(len(offsets), 'transfer')})."
        )
    if why := about["left_out"].get("synrep and pos_cosine"):
        lines.append(f"The measures of syntax are left out, since {why}.")
    return lines
