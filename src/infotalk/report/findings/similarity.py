"""How alike partners are in wording and voice, and whether strangers are as alike."""

import pandas as pd

from infotalk.measures.entrainment import ENTRAINMENT
from infotalk.measures.similarity import DISTANCES
from infotalk.report.findings.controls import control_sentence, measure_findings, measure_rows, no_pairs, verdict
from infotalk.report.sections import Details
from infotalk.report.wording import counted
from infotalk.store.tables import Tables

_FEW_KEYWORDS = 0.01
_HOW = {"energy": "by energy", "name": "by file name", "given": "as given", "only channel": "as the only one"}


def findings(tables: Tables, details: Details) -> list[str]:
    about = details["similarity"]
    lines = [
        line
        for one in DISTANCES
        for name, label in one.labels.items()
        for line in measure_findings(tables, name, label)
    ]
    if lines and about["pooled"]:
        role = ", with keywords and mixtures from one role" if about["one_role"] else ""
        lines.append(f"Each person is modelled over all of their dialogues{role}. Lower distances mean more alike.")
    elif lines:
        lines.append("Each speaker is modelled from one dialogue. Lower distances mean more alike.")
    why = "it needs enough talk, with keywords, parts of speech or recordings"
    lines = lines + _entrainment(tables) or [no_pairs(tables, "Similarity", why)]
    share = about.get("keyword_share")
    if share is not None and share < _FEW_KEYWORDS and not about["own_keywords"] and len(tables["pairs"]):
        lines.append(
            f"The built-in keywords are about giving directions, and make up under {_FEW_KEYWORDS:.0%} of these words: "
            "--keywords FILE gives your task's own."
        )
    return lines + (_recordings(tables["channels"]) if "praat" in about else [])


def _entrainment(tables: Tables) -> list[str]:
    n_pairs = tables["pairs"].filter(list(ENTRAINMENT.labels)).notna().any(axis=1).sum()
    if not n_pairs:
        return []
    rows = [row for name in ENTRAINMENT.labels for row in measure_rows(tables, name) if row["control"] == "shuffle"]
    opening = f"At the turn changes of {counted(n_pairs, 'pair')}, "
    if not rows:
        return [opening + "proximity, convergence and synchrony were measured with no chance control."]
    clear = [row for row in rows if verdict(row) in ("higher", "lower")]
    told = f"{len(clear) or 'none'} of {len(rows)} measures of entrainment clearly differ from their shuffled values."
    return [opening + told, *map(control_sentence, clear)]


def _recordings(channels: pd.DataFrame) -> list[str]:
    if channels.empty:
        return ["No recording could be measured; the notes say why."]
    ways = ", ".join(f"{n:,} {_HOW[how]}" for how, n in channels["chosen_by"].value_counts().items())
    measured, left_out = channels[["seconds_measured", "seconds_left_out"]].sum()
    margin = channels.loc[channels["chosen_by"] == "energy", "margin_db"].min()
    return [
        f"In {counted(channels['dialogue'].nunique(), 'recorded dialogue')}, {measured:,.0f} s of speech gave "
        f"{counted(channels['n_syllables'].sum(), 'syllable')}; {left_out:,.0f} s was left out as overlap or bleed.",
        f"Speakers got their channels: {ways}"
        + ("" if pd.isna(margin) else f" (the narrowest margin is {margin:.0f} dB)")
        + ". The channels table says whose is whose.",
    ]
