"""How much information the talk carries, and how much of it the context explains."""

from typing import Any

from infotalk.analyses.information.default_model import DEFAULT_MODEL, MULTILINGUAL_MODEL
from infotalk.analyses.information.doubts import TOO_MANY_UNKNOWN, gains_nothing
from infotalk.analyses.information.figures import PLOTS
from infotalk.analyses.information.formulas import BIN_SIZE
from infotalk.analyses.information.word_noun import word_noun
from infotalk.analyses.training import report as training
from infotalk.models.ngram.memory import SPAN, USUAL_WEIGHTS
from infotalk.report.claims import claim_lines, claims_of, difference, pick
from infotalk.report.section import Facts, Line, Lines, Section
from infotalk.report.wording import counted, model_name
from infotalk.store.records import Details
from infotalk.store.tables import Tables

_JOINS = {"newline": "line breaks", "space": "spaces", "speaker": "speaker labels", "eos": "end-of-text tokens"}
_TESTED_ON = {"all": "all of the talk", "stretches": "a sample of short stretches", None: "a sample of openings"}


def context_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    claimed = (
        f"a dialogue's own context saves {pick(way, 'more or less', 'more', 'less')} than strangers' talk in its place"
    )
    if row.observed <= 0:
        cost = pick(way, "more or less", higher="less", lower="more")
        claimed = f"a dialogue's own context, which saves this model nothing, costs it {cost} than strangers' talk does"
    sample = _TESTED_ON[facts.details.get("context", {}).get("tested_on")]
    if facts.details.get("information", {}).get("model", {}).get("cross_fitted"):
        sample += " and by models that saw neither dialogue"  # They may know less, and gain more, than the scores' own.
    return claimed, f"in bits a {word_noun(facts.tables, facts.details)} on {sample}, {difference(row)}"


def _per(tables: Tables, details: Details) -> str:
    """What `h_alone` and `h_context` divide bits by."""
    per = details["information"]["per"]
    return word_noun(tables, details) if per == "word" else per


def findings(facts: Facts) -> Lines:
    about, utterances = facts.details["information"], facts.tables["utterances"]
    model, unit = about["model"], f"bits a {_per(facts.tables, facts.details)}"
    word = word_noun(facts.tables, facts.details)
    means = utterances.groupby("dialogue")[["h_alone", "h_context"]].mean()
    name = model["name"] + (", cross-fitted on this corpus" if model.get("cross_fitted") else "")
    scored = f"{counted(utterances['h_alone'].count(), 'utterance')} scored with {name}."
    where = "In the average dialogue" if len(means) > 1 else "On average"
    opening = f"{scored} {where}, an utterance by itself carries {means['h_alone'].mean():.2f} {unit}."
    lines: Lines = []
    if means["h_context"].notna().any():
        alone, after, words = utterances[["bits_alone", "bits_context", "n_words"]].sum()
        opening += f" After the dialogue so far it carries {means['h_context'].mean():.2f}."
        saved = f"Those means count each utterance once, however short it is. Over all {word}s, "
        if gains_nothing(facts):
            saved += f"the model needs {after / words:.2f} bits a {word} in context and {alone / words:.2f} without."
            opening += " This model gains nothing from context, so no claim takes mi as a measure of the talk."
        else:
            saved += f"the context saves {(alone - after) / words:.2f} bits a {word}, of {alone / words:.2f}."
        lines += [saved, *claim_lines(claims_of(facts.tables, "information"), facts)]
    if (about["oov_rate"] or 0) > TOO_MANY_UNKNOWN:
        opening += f" That says little: the model was trained on too little of this kind of talk to know its {word}s."
    if language := about.get("other_language"):
        opening += (
            f" The n-gram stands in for {DEFAULT_MODEL}, which knows only English, since there is talk in {language!r}."
            f" A pretrained multilingual model is the better choice: --model {MULTILINGUAL_MODEL}."
        )
    if about["oov_rate"]:
        lines.append(
            Line(
                f"{about['oov_rate']:.1%} of the tokens are unknown to the model, and are all scored as one {word}.",
                is_aside=True,
            )
        )
    if "training" in facts.tables and "epochs" in model:
        lines += training.training_findings(model | {"n_dialogues": len(means)}, facts.tables["training"])
    return [opening, *lines]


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
        ("h_alone", r"h_alone(?!_norm)", "An utterance's bits over its length, when the model sees nothing before it."),
        (
            "h_context",
            r"h_context(?!_norm)",
            "An utterance's bits over its length, when the model has seen the dialogue so far.",
        ),
        (
            "length-normalised",
            r"[Ll]ength-normalised",
            "Divided by the mean of utterances of that length, so that 1 is typical.",
        ),
        ("cross-fitted", r"cross-fitted", "Each dialogue is scored by a model that was trained on the others."),
    ),
    lead=1,
)
