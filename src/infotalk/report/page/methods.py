"""The methods paragraph: a sentence or two for each section of `run.json`."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from infotalk.measures.information import BIN_SIZE
from infotalk.measures.peaks import NEIGHBOURS, OUTLIER_FACTOR, TOP_SHARE
from infotalk.report.wording import counted, listed
from infotalk.store.tables import Tables

_UNITS = {"as-is": "utterance", "ipu": "inter-pausal unit", "turn": "turn"}
_JOINS = {"newline": "line breaks", "space": "spaces", "speaker": "speaker labels", "eos": "end-of-text tokens"}
_VALUES = {
    "h_alone": "information without context",
    "h_context": "information in context",
    "h_alone_norm": "length-normalised information without context",
    "h_context_norm": "length-normalised information in context",
}
_SEGMENTERS = {
    "texttiling": "TextTiling (Hearst, 1997)",
    "cohesion": "infotalk's cohesion segmenter, which weighs lexical cohesion, turn shape, pauses and cue words",
}
_CONTROLS = {
    "shuffle": "after shuffling each speaker's order (up to {draws} draws)",
    "pseudo": "with partners from other dialogues{matched} (up to {draws})",
    "length": "on word counts in place of information",
}


class _Facts(NamedTuple):
    details: Mapping[str, Mapping[str, Any]]
    settings: Mapping[str, Any]  # the run's own, over those of the runs that made its input
    tables: Tables

    def has(self, table: str, column: str) -> bool:
        """Whether a measure got a value. The paragraph claims no analysis that came out empty."""
        return column in self.tables.columns(table) and bool(self.tables[table][column].notna().any())

    def value(self, section: str) -> str:
        name = self.details[section]["value"]
        return _VALUES.get(name, f"the column {name}")


def _model_name(model: Mapping[str, Any]) -> str:
    return f"{model['name']} (revision {model['revision'][:10]})"


def _corpus(facts: _Facts) -> str:
    dialogues = facts.tables["dialogues"]
    sizes = [counted(len(facts.tables["utterances"]), _UNITS[facts.details["corpus"]["unit"]])]
    sizes += [counted(dialogues["n_words"].sum(), "word")] if "n_words" in dialogues else []
    dropped = {"exclude": "excluded rows", "skip_through": "scripted openings"}
    removed = [what for key, what in dropped.items() if facts.settings.get(key)]
    after = f", after removing {listed(removed)}" if removed else ""
    return f"We analysed {counted(len(dialogues), 'dialogue')} ({', '.join(sizes)}{after})"


def _scorer(facts: _Facts) -> str:
    model = facts.details["information"]["model"]
    base = model.get("from")
    if not model.get("cross_fitted"):
        return _model_name(model)
    if model["kind"] == "ngram":
        name = f"a Kneser-Ney {model['order']}-gram model" + (f" mixed with {_model_name(base)}" if base else "")
    else:
        name = f"{_model_name(base)}, fine-tuned" if base else "a GRU language model"
    unit = "dialogue" if len(facts.tables["dialogues"]) > 1 else "block of the dialogue"
    folds = f"in {model['folds']} folds so that no {unit} was scored by a model trained on it"
    return f"{name}, cross-fitted on the corpus {folds}"


def _information(facts: _Facts) -> str:
    about, context = facts.details["information"], ""
    model = about["model"]
    if facts.has("utterances", "h_context"):
        last = model["context"]
        earlier = f"the {counted(last, 'preceding utterance')}" if last != "all" else "the preceding dialogue"
        context = (
            f" It was computed alone and after {earlier}, joined by {_JOINS[model['join']]}, "
            f"within a window of {model['window']:,} tokens."
        )
    return (
        f"An utterance's information was its surprisal in bits per {about['per']} under {_scorer(facts)}.{context} "
        f"Normalised values were divided by the corpus mean at that length (Maës et al., 2022), pooling lengths to at "
        f"least {BIN_SIZE} utterances."
    )


def _topics(facts: _Facts) -> str:
    labelled = "Topic episodes were runs of one topic label. " * facts.details["topics"]["labelled"]
    method = facts.details.get("segmentation", {}).get("method")
    return labelled + (f"Automatic topics came from {_SEGMENTERS[method]}." if method else "")


def _trends(facts: _Facts) -> str:
    fitted = facts.tables["trends"].dropna(subset="fit")
    if fitted.empty:
        return ""
    within = {"labels": " and in the labelled topic", "automatic": " and in the automatic topic"}
    source = facts.details["trends"]["topics"] if (fitted["model"] == "topic").any() else None
    ways = {
        "mixed": "linear mixed models with a random intercept and slope by dialogue (REML, Satterthwaite's degrees "
        "of freedom)",
        "least squares": "least squares where there were too few dialogues for random effects",
    }
    shuffled = " Slopes on automatic topics were tested against those of shuffled, re-segmented dialogues."
    return (
        f"Following Maës et al. (2022), we regressed {'the log of ' * (fitted['scale'].iloc[0] == 'log')}"
        f"{facts.value('trends')} on log position in the dialogue{within.get(source or '', '')}, by "
        f"{', or by '.join(ways[fit] for fit in fitted['fit'].unique())}.{shuffled * (source == 'automatic')}"
    )


def _peaks(facts: _Facts) -> str:
    rules = {
        "lof": f"high values with a local outlier factor above {OUTLIER_FACTOR} ({NEIGHBOURS} neighbours; "
        "Breunig et al., 2000)",
        "top": f"the highest {TOP_SHARE:.0%}",
    }
    told = f"Peaks were {rules[facts.details['peaks']['method']]} in each dialogue's detrended {facts.value('peaks')}."
    return told * facts.has("utterances", "is_peak")


def _spectra(facts: _Facts) -> str:
    kept = ", the phase from series that were not detrended" * facts.details["spectra"]["as_published"]
    return (
        f"Speakers' series of {facts.value('spectra')} were compared by power spectrum overlap and relative phase "
        f"(Xu & Reitter, 2017){kept}."
    ) * facts.has("pairs", "pso")


def _measured(facts: _Facts, opening: str, measures: Mapping[str, str]) -> str:
    """A sentence that lists those of the measures that `pairs` has values of."""
    names = [name for column, name in measures.items() if facts.has("pairs", column)]
    return f"{opening} {listed(names)}." if names else ""


def _alignment(facts: _Facts) -> str:
    measures = {
        "lexrep_partner_rate_ab": "repetition of words (after Reitter & Moore, 2014)",
        "synrep_partner_rate_ab": "repetition of syntactic rules",
        "expression_repetition": "shared expressions",
        "lexical_cosine_ab": "the lexical cosine between turns",
        "semantic_cosine_ab": "their cosine in sentence embeddings",
        "coordination_ab": "function-word coordination",
        "recurrence_rate": "cross-recurrence",
    }
    return _measured(facts, "Alignment was measured as", measures)


def _similarity(facts: _Facts) -> str:
    distances = {
        "keyword_distance": "keyword rates",
        "pos_kl2": "part-of-speech bigrams",
        "prosody_llr": "Gaussian mixtures of syllables' prosody",
        "prosody_kl2": "prosodic bigrams",
    }
    told = [_measured(facts, "After Chen et al. (n.d.), we took the distances between speakers in", distances)]
    if facts.has("channels", "n_syllables"):
        praat = facts.details["similarity"]["praat"]
        told.append(
            f"Pitch and intensity came from {f'Praat {praat}' if praat else 'openSMILE'}, syllable-like units from "
            "intensity peaks (de Jong & Wempe, 2009), and entrainment at turn changes followed Levitan and "
            "Hirschberg (2011)."
        )
    if source := facts.details.get("tags", {}).get("source"):
        told.append(f"Parts of speech came from {'the transcripts' if source == 'input' else f'spaCy ({source})'}.")
    return " ".join(filter(None, told))


def _controls(facts: _Facts) -> str:
    if not facts.has("controls", "control_mean"):
        return ""
    known = {"draws": facts.settings["draws"], "matched": " of the same kind" * bool(facts.settings["match"])}
    used = [
        told.format(**known) for name, told in _CONTROLS.items() if name in set(facts.tables["controls"]["control"])
    ]
    corrected = (
        " Differences were tested for the whole corpus, and corrected for the false discovery rate within each "
        "family of measures (q; Benjamini & Hochberg, 1995)."
    )
    return f"As chance controls, pair measures were computed again {listed(used)}, where each applies." + (
        corrected * facts.has("controls", "q")
    )


def _gain(facts: _Facts) -> str:
    return (
        f"Contextual information gain (Noble & Khan, n.d.) was the fall in the entropy of "
        f"{_model_name(facts.details['gain']['model'])} at each token when it saw the previous utterance."
    )


def _comparisons(facts: _Facts) -> str:
    columns = list(facts.tables["comparisons"]["by"].unique()) or [""]
    people = " and allowing for participants who recur" * facts.details["comparisons"]["participants"]
    return (
        f"Measures were contrasted by {listed(columns)}, with dialogues as the units{people}, and "
        "corrected for the false discovery rate (Benjamini & Hochberg, 1995)."
    ) * facts.has("comparisons", "p")


def _prediction(facts: _Facts) -> str:
    about = facts.details["prediction"]
    models = facts.tables["performance"].set_index("model")
    size, unit = about["first"] or (0, "")
    sources = [counted(about["n_measures"], "measure"), *(["the words"] if "words" in models.index else [])]
    sources += [f"the covariates ({', '.join(about['covariates'])})"] if about["covariates"] else []
    opening = f", using the first {counted(size, unit)} of each dialogue," * bool(size)
    tested = f", and tested against {counted(models.loc['default', 'n_permutations'], 'permutation')} of the outcome"
    return (
        f"We predicted {about['target']} for {counted(about['n'], about['unit'])} from {listed(sources)}"
        f"{opening} by ridge regression, tuned inside the training folds. "
        f"It was judged out of sample in {about['n_folds']} folds, which kept each of "
        f"{counted(about['n_groups'], 'independent group')} together{tested * facts.has('performance', 'p')}."
    )


# Each sentence under the section that it describes. Controls belong to the pair measures of several.
_SENTENCES: tuple[tuple[str, Callable[[_Facts], str]], ...] = (
    ("information", _information),
    ("topics", _topics),
    ("trends", _trends),
    ("peaks", _peaks),
    ("spectra", _spectra),
    ("alignment", _alignment),
    ("similarity", _similarity),
    ("corpus", _controls),
    ("gain", _gain),
    ("comparisons", _comparisons),
    ("prediction", _prediction),
)


def methods_paragraph(record: Mapping[str, Any], tables: Tables) -> str:
    """How the results were made, in the words of a paper."""
    settings = {key: value for run in [*record["history"], record] for key, value in run["settings"].items()}
    facts = _Facts(record["details"], settings, tables)
    told = [sentence(facts).strip() for section, sentence in _SENTENCES if section in facts.details]
    return " ".join(
        filter(None, [f"{_corpus(facts)} with infotalk {record['version']} (seed {record['seed']}).", *told])
    )
