"""How many topics there are, and whether the automatic ones agree with the labels."""

from typing import Any

import pandas as pd

from infotalk.analyses.topics.figures import PLOTS
from infotalk.analyses.topics.spec import Segmentation
from infotalk.report.claims import Worded, claim_lines, claims_of, either
from infotalk.report.section import Facts, Line, Lines, Section
from infotalk.report.sizes import difference, in_unit
from infotalk.report.wording import counted, quoted

_MOST_NAMED = 3


def agreement_wording(row: Any, way: int, facts: Facts) -> Worded:
    claimed = f"automatic boundaries match the labelled ones {either(way, 'better', 'worse')} than chance"
    usual = "a change of topic shows in what is said" if way > 0 else None
    return Worded(claimed, f"F1 within 2 utterances: {difference(row)}", in_unit("in F1"), usual=usual)


def _of_one_conversation(facts: Facts) -> Lines:
    """A lone conversation's longest topics, by their labels or else by their most telling words."""
    utterances, is_labelled = facts.tables["utterances"], facts.details["topics"]["labelled"]
    episode, name = ("topic_episode", "topic") if is_labelled else ("topic_auto", "topic_auto_words")
    if len(facts.tables["dialogues"]) > 1 or not facts.has("utterances", episode):
        return []
    topics = utterances.reindex(columns=[episode, name]).groupby(episode)[name].agg(["first", "size"])
    text = f"The conversation has {counted(len(topics), 'topic')}, "
    text += "by its labels." if is_labelled else "by a rough automatic count."
    longest = topics.nlargest(_MOST_NAMED, "size").sort_index()["first"].dropna().astype("str")
    if names := [quoted(words) for words in longest if words]:
        text += f" {'The longest: ' if len(topics) > len(names) else 'In order: '}{'; '.join(names)}."
    return [Line(text, leads=True)]


def _amount(counts: pd.Series, noun: str) -> str:
    """Such as `40 topics in 10 dialogues, 4.0 a dialogue`."""
    total = f"{counted(counts.sum(), noun)} in {counted(counts.count(), 'dialogue')}"
    if counts.count() > 1:
        return f"{total}, {counts.mean():.1f} a dialogue"
    return total


def _segmenter_name(segmenter: Segmentation) -> str:
    if segmenter["method"] == "texttiling":
        return "TextTiling"
    name = "The cohesion segmenter"
    if segmenter["method"] == "learned":
        name = f"A segmenter that learned from {counted(segmenter['n_labelled'], 'labelled dialogue')}"
    if segmenter.get("encoder"):
        name += ", with sentence embeddings,"
    return name


def _what_labels_add(boundaries: pd.DataFrame) -> Lines:
    rows = boundaries.set_index(["method", "tolerance"])
    if "learned" not in boundaries["method"].array:
        return []
    exact, near, unlearned = rows.loc["learned", 0], rows.loc["learned", 2], rows.loc["cohesion", 2]
    return [
        f"This is cross-validated: no dialogue's own labels went into its automatic topics. Over all boundaries, F1 is "
        f"{exact['f1']:.2f} on the very utterance (chance {exact['f1_chance']:.2f}) and {near['f1']:.2f} within 2 "
        f"(chance {near['f1_chance']:.2f}; without learning, {unlearned['f1']:.2f})."
    ]


def findings(facts: Facts) -> Lines:
    dialogues, segmenter = facts.tables["dialogues"], facts.details.get("segmentation")
    lines = _of_one_conversation(facts)
    if facts.details["topics"]["labelled"]:
        lines.append(f"The labels give {_amount(dialogues['n_topics'], 'topic episode')}.")
    if segmenter:
        lines.append(f"{_segmenter_name(segmenter)} finds {_amount(dialogues['n_topics_auto'], 'topic')}.")
    if "boundaries" in facts.tables:
        lines += claim_lines(claims_of(facts.tables, "topics"), facts) + _what_labels_add(facts.tables["boundaries"])
    elif segmenter:
        lines.append(
            "Without labels these cannot be checked, and in free talk most such boundaries miss. "
            "Label the topics of about twenty dialogues: the segmenter then learns from them, and is tested on them."
        )
    return lines


def _segmenter_methods(segmenter: Segmentation, timed: bool) -> str:
    if segmenter["method"] == "texttiling":
        return "Automatic topics came from TextTiling (Hearst, 1997)."
    text = "Automatic topics came from infotalk's cohesion segmenter, which weighs lexical cohesion, turn shape"
    if timed:
        text += ", pauses"
    if encoder := segmenter.get("encoder"):
        text += f", cue words and sentence embeddings (Reimers & Gurevych, 2019) from {encoder['name']}."
    else:
        text += " and cue words."
    if segmenter["method"] == "learned":
        text += (
            f" Its weights were adjusted by regression on {counted(segmenter['n_labelled'], 'labelled dialogue')}"
            ", each of which was itself segmented with weights from other dialogues only."
        )
    if threshold := segmenter.get("threshold"):
        text += f" Boundaries were kept from a probability of {threshold:g}."
    return text


def _chance_methods(segmenter: Segmentation) -> str:
    if "version" not in segmenter:  # a stored result, whose table was made in the earlier way
        return "same boundaries turned round their dialogue"
    return (
        "agreement with the labelled ones turned round their dialogue, from turn start to turn start if they lay at one"
    )


def methods(facts: Facts) -> str:
    text = ""
    if facts.details["topics"]["labelled"]:
        text += "Topic episodes were runs of one topic label. "
    if segmenter := facts.details.get("segmentation"):
        timed = bool(facts.tables["utterances"].reindex(columns=["start", "end"]).count().all())
        text += _segmenter_methods(segmenter, timed)
        is_tested = claims_of(facts.tables, "topics")["p"].notna().any()
        if "boundaries" in facts.tables and (is_tested or segmenter["method"] == "learned"):
            text += (
                " They were matched one to one with the labelled boundaries, within two utterances, and chance was the "
                f"{_chance_methods(segmenter)}."
            )
    return text


SECTION = Section(
    findings,
    methods,
    question="Where does the talk change subject?",
    plots=PLOTS,
    terms=(("F1", r"\bF1\b", "The agreement between two sets of boundaries, from 0 (none) to 1 (all)."),),
    ours={"utterances": "topic_role topic_auto_role", "boundaries": "method"},
)
