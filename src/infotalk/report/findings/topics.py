"""How many topics there are, and whether the automatic ones agree with the labels."""

import pandas as pd

from infotalk.report.sections import Details
from infotalk.report.wording import counted, p_value
from infotalk.store.tables import Tables


def against_chance(matches: pd.DataFrame) -> str:
    """`F1 0.30 within 2 utterances, against 0.15 for ...`, from the rows of one comparison of boundaries."""
    row = matches.loc[matches["tolerance"].idxmax()]
    if pd.isna(row["p"]):
        return "there are none to compare"
    verdict = "better than chance" if row["p"] <= 0.05 else "no better than chance"
    return (
        f"F1 {row['f1']:.2f} within {counted(row['tolerance'], 'utterance')}, against {row['f1_chance']:.2f} for as "
        f"many placed at random: {verdict} ({p_value(row['p'])})"
    )


def _amount(counts: pd.Series, noun: str) -> str:
    mean = f", {counts.mean():.1f} a dialogue" if counts.count() > 1 else ""
    return f"{counted(counts.sum(), noun)} in {counted(counts.count(), 'dialogue')}{mean}"


def findings(tables: Tables, details: Details) -> list[str]:
    about, dialogues, lines = details["topics"], tables["dialogues"], []
    segmenter = details.get("segmentation", {}).get("method")
    if about["labelled"]:
        lines.append(f"The labels give {_amount(dialogues['n_topics'], 'topic episode')}.")
    if segmenter:
        lines.append(f"The {segmenter} segmenter finds {_amount(dialogues['n_topics_auto'], 'topic')}.")
    if "boundaries" in tables:
        for method, matches in tables["boundaries"].groupby("method", sort=False):
            lines.append(f"Boundaries by {method} against the labelled ones: {against_chance(matches)}.")
    elif segmenter:
        lines.append("Without labels these cannot be checked; on labelled corpora, many such boundaries miss.")
    return lines
