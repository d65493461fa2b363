"""How alike partners are in voice, and whether they entrain at turn changes."""

import pandas as pd

from infotalk.analyses.pairs.report import measured, no_pairs
from infotalk.analyses.pairs.spec import PARTNER
from infotalk.analyses.similarity.distances import DYNAMICS, MIXTURES
from infotalk.analyses.similarity.figures import VOICE_PLOTS
from infotalk.analyses.similarity.report import distance_findings
from infotalk.report.claims import claims_of
from infotalk.report.section import Facts, Line, Lines, Question, Section
from infotalk.report.wording import counted

_HOW = {"energy": "by energy", "name": "by file name", "given": "as given", "only channel": "as the only one"}
_HOW["speech"] = "where their speech was found"


def findings(facts: Facts) -> Lines:
    lines = distance_findings(facts, facts.details["voices"], (MIXTURES, DYNAMICS))
    lines = lines or [no_pairs(facts.tables, "Similarity in voice", "it needs more recorded speech")]
    return lines + _recordings(facts.tables["channels"])


def questions(facts: Facts) -> list[Question]:
    if "voices" not in facts.details:
        return []
    rows = claims_of(facts.tables, "voices").sort_index()
    is_distance, lacking = rows["claim"] == PARTNER.name, "it takes more recorded speech from both speakers"
    return [
        Question("Are partners more alike in voice than strangers?", rows[is_distance], way=-1, lacking=lacking),
        Question("Do the voices follow each other from turn to turn?", rows[~is_distance], way=1, lacking=lacking),
    ]


def _recordings(channels: pd.DataFrame) -> Lines:
    if channels.empty:
        return ["No recording could be measured; the notes say why."]
    ways = ", ".join(f"{n:,} {_HOW[how]}" for how, n in channels["chosen_by"].value_counts().items())
    seconds, left_out = channels[["seconds_measured", "seconds_left_out"]].sum()
    margin = channels.loc[channels["chosen_by"] == "energy", "margin_db"].min()
    narrowest = "" if pd.isna(margin) else f" (the narrowest margin is {margin:.0f} dB)"
    matching = f"Speakers were matched with channels: {ways}{narrowest}. The channels table says whose is whose."
    return [
        f"In {counted(channels['dialogue'].nunique(), 'recorded dialogue')}, {seconds:,.0f} s of speech gave "
        f"{counted(channels['n_syllables'].sum(), 'syllable')}; {left_out:,.0f} s was left out as overlap or bleed.",
        Line(matching, is_aside=True),
    ]


def methods(facts: Facts) -> str:
    distances = {"prosody_llr": "Gaussian mixtures of syllables' prosody", "prosody_kl2": "prosodic bigrams"}
    comparison = measured(facts, "Voices were compared, after Chen et al. (2015), by", distances)
    if not facts.has("channels", "n_syllables"):
        return comparison
    version = facts.details["voices"]["praat"]
    source = f"Praat {version} (Boersma, 2001)" if version else "openSMILE"
    return (
        f"Pitch and intensity came from {source}, syllable-like units from intensity peaks (de Jong & Wempe, 2009), "
        f"and entrainment at turn changes followed Levitan and Hirschberg (2011). {comparison}"
    )


SECTION = Section(
    findings,
    methods,
    question="Are partners more alike in voice than strangers are?",
    questions=questions,
    plots=VOICE_PLOTS,
    ours={"channels": "chosen_by"},
)
