"""How much information the talk carries, and how much of it the context explains."""

from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.information.default_model import DEFAULT_MODEL, MULTILINGUAL_MODEL
from infotalk.analyses.information.doubts import TOO_MANY_UNKNOWN, gains_nothing
from infotalk.analyses.information.figures import PLOTS
from infotalk.analyses.information.formulas import BIN_SIZE
from infotalk.analyses.information.word_noun import word_noun
from infotalk.analyses.training import report as training
from infotalk.models.ngram.memory import SPAN, USUAL_WEIGHTS
from infotalk.report.claims import Worded, claim_lines, claims_of, either
from infotalk.report.section import Facts, Line, Lines, Question, Section
from infotalk.report.sizes import difference, in_unit
from infotalk.report.wording import counted, model_name
from infotalk.store.records import Details
from infotalk.store.tables import Tables

_JOINS = {"newline": "line breaks", "space": "spaces", "speaker": "speaker labels", "eos": "end-of-text tokens"}
_TESTED_ON = {"all": "all of the talk", "stretches": "a sample of short stretches", None: "a sample of openings"}
_MODEL_CANNOT_TELL = (
    "It does not help this language model, but it may help a better one. Name a pretrained model with --model."
)


def context_wording(row: Any, way: int, facts: Facts) -> Worded:
    word = word_noun(facts.tables, facts.details)
    how = either(way, "easier", "harder")
    claimed = f"{word}s are {how} to predict after a dialogue's own earlier talk than after strangers' talk"
    amount = in_unit(f"bits a {word}")
    size = f", by {amount(row.estimate)}"
    if row.observed <= 0 or gains_nothing(facts):
        size += ", although on the whole this model does no better with context than without"
    if row.observed > 0 and gains_nothing(facts):  # The test's own models or sample saved what the scores do not.
        row = row._replace(observed=np.nan)
    sample = "" if facts.details.get("context", {}).get("tested_on") == "all" else " in a sample"
    return Worded(claimed, f"bits saved a {word}{sample}: {difference(row)}", amount, size=size)


def questions(facts: Facts) -> list[Question]:
    text = "Does the conversation so far help to predict what is said?"
    lacking = "the talk was scored without its context"
    claims = claims_of(facts.tables, "information")
    doubt = _MODEL_CANNOT_TELL if gains_nothing(facts) else ""
    return [Question(text, claims, way=1, further=claims, lacking=lacking, doubt=doubt)]


def _per(tables: Tables, details: Details) -> str:
    """What `h_alone` and `h_context` divide bits by."""
    per = details["information"]["per"]
    return word_noun(tables, details) if per == "word" else per


def _opening(facts: Facts) -> str:
    """What information is, how much of it there is, and any doubt about the model."""
    about, word = facts.details["information"], word_noun(facts.tables, facts.details)
    name = about["model"]["name"]
    if about["model"].get("cross_fitted"):
        name += ", cross-fitted on this corpus"
    means = facts.tables["utterances"].groupby("dialogue")[["h_alone", "h_context"]].mean().mean()
    text = (
        f"Information is how much the talk surprises a language model ({name}). On average an utterance carries "
        f"{means['h_alone']:.2f} bits a {_per(facts.tables, facts.details)} by itself"
    )
    text += "." if pd.isna(means["h_context"]) else f", and {means['h_context']:.2f} after the dialogue so far."
    if gains_nothing(facts):
        text += " So this model gains nothing from context."
    if (about["oov_rate"] or 0) > TOO_MANY_UNKNOWN:
        text += f" That says little: the model was trained on too little of this kind of talk to know its {word}s."
    if language := about.get("other_language"):
        text += (
            f" The n-gram stands in for {DEFAULT_MODEL}, which knows only English, since there is talk in another "
            f"language ({language!r}). A pretrained multilingual model is the better choice: "
            f"--model {MULTILINGUAL_MODEL}."
        )
    return text


def _over_all_words(facts: Facts) -> str:
    utterances, word = facts.tables["utterances"], word_noun(facts.tables, facts.details)
    alone, after, n_words = utterances[["bits_alone", "bits_context", "n_words"]].sum()
    scored = counted(utterances["h_alone"].count(), "utterance")
    if utterances["h_alone"].hasnans:
        scored += " that could be scored"
    return (
        f"Those means count each of the {scored} once, however short it is. "
        f"Over all {word}s, the model needs {alone / n_words:.2f} bits a {word} without context and "
        f"{after / n_words:.2f} with it."
    )


def findings(facts: Facts) -> Lines:
    about = facts.details["information"]
    lines: Lines = [Line(_opening(facts), leads=True)]
    if facts.has("utterances", "h_context"):
        lines += [_over_all_words(facts), *claim_lines(claims_of(facts.tables, "information"), facts)]
    if about["oov_rate"]:
        word = word_noun(facts.tables, facts.details)
        unknown = f"{about['oov_rate']:.1%} of the tokens are unknown to the model, and are all scored as one {word}."
        lines.append(Line(unknown, is_aside=True))
    if "training" in facts.tables and "epochs" in about["model"]:
        model = about["model"] | {"n_dialogues": len(facts.tables["dialogues"])}
        lines += training.training_findings(model, facts)
    return lines


def _model_in_words(facts: Facts) -> str:
    model = facts.details["information"]["model"]
    base = model.get("from")
    if not model.get("cross_fitted"):
        return model_name(model)
    if model["kind"] == "ngram":
        name = f"a {model['order']}-gram model (Kneser & Ney, 1995)"
        if base:
            name += f" mixed with {model_name(base)}"
    else:
        name = f"{model_name(base)}, fine-tuned" if base else "a GRU language model"
    unit = "dialogue" if len(facts.tables["dialogues"]) > 1 else "block of the dialogue"
    folds = f"in {model['folds']} folds so that no {unit} was scored by a model trained on it"
    return f"{name}, cross-fitted on the corpus {folds}"


def _context_in_words(facts: Facts) -> str:
    model, word = facts.details["information"]["model"], word_noun(facts.tables, facts.details)
    last = model["context"]
    earlier = f"the {counted(last, 'preceding utterance')}" if last != "all" else "the preceding dialogue"
    if model["kind"] != "ngram":
        joined = f"joined by {_JOINS[model['join']]}, within a window of {model['window']:,} tokens"
        return f" It was computed alone and after {earlier}, {joined}."
    weights = "fixed weights" if model["memory"] == [USUAL_WEIGHTS._asdict()] else "weights fitted on held-out talk"
    return (
        f" It was computed alone and after {earlier}, for which the n-gram was mixed with two decaying caches of "
        f"{word}s and a cache of {word} pairs, which held up to {SPAN:,} tokens, with {weights}."
    )


def methods(facts: Facts) -> str:
    model, per, context = facts.details["information"]["model"], _per(facts.tables, facts.details), ""
    if facts.has("utterances", "h_context") and "context" in model:  # a user's own scorer states none
        context = _context_in_words(facts)
    if model["kind"] == "causal":
        context += " The model was run with Transformers (Wolf et al., 2020)."
    if claims_of(facts.tables, "information")["p"].count():
        context += (
            f" What the context saves was tested on {_TESTED_ON[facts.details.get('context', {}).get('tested_on')]}, "
            "against the same utterances after as much talk from the same point in other dialogues."
        )
        if model.get("cross_fitted"):
            context += " The models for that test had seen neither dialogue."
    scorer = _model_in_words(facts)
    return (
        f"An utterance's information was its surprisal in bits per {per} under {scorer}.{context} "
        f"Normalised values were divided by the corpus mean at that length (Maës et al., 2022), pooling lengths to at "
        f"least {BIN_SIZE} utterances."
    )


SECTION = Section(
    findings,
    methods,
    question="How surprising is the talk to a language model? Each bit halves a word's probability.",
    plots=PLOTS,
    terms=(
        ("in context", r"\bin context\b", "As the model finds it after it has read the dialogue so far."),
        ("without context", r"without context", "As the model finds it when it sees nothing before the utterance."),
        (
            "length-normalised",
            r"[Ll]ength-normalised",
            "Divided by the mean of utterances of that length, so that 1 is typical.",
        ),
        ("cross-fitted", r"cross-fitted", "Each part of the talk is scored by a model that was trained on the rest."),
    ),
    questions=questions,
)
