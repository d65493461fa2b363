"""`live`: a conversation's rows, an utterance at a time."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any, Literal

import numpy as np
import pandas as pd

from infotalk.analyses.information.default_model import DEFAULT_MODEL
from infotalk.analyses.information.spec import ModelOptions
from infotalk.analyses.live.spec import LIVE, LiveOptions
from infotalk.analyses.live.stream import ScoreStream, open_stream
from infotalk.analyses.pairs.formulas import Talk
from infotalk.analyses.predict.predictor.applying import check_model
from infotalk.analyses.predict.predictor.fitting import function_words
from infotalk.analyses.predict.predictor.forecast import Forecast
from infotalk.analyses.predict.predictor.rows import BITS
from infotalk.analyses.predict.predictor.running import PAIR_MEASURES, Running, Said, function_marks
from infotalk.analyses.predict.predictor.saved import Predictor, find_predictor, load_predictor
from infotalk.analyses.predict.terms import forms_of
from infotalk.analyses.spectra.formulas import MIN_LENGTH, Series, spectral_measures
from infotalk.catalogue.commands import parse
from infotalk.corpus.markup import even_spacing, without_markup
from infotalk.corpus.readers.columns import quoted
from infotalk.engine.api import naming_keywords
from infotalk.engine.objects import with_named_models
from infotalk.errors import InputError, ModelError
from infotalk.models.ngram.scoring import NgramScorer
from infotalk.models.tagging.language_id import language_code
from infotalk.types import Model, StrPath

RECENT = 128  # utterances of each speaker, for spectral overlap


def _streams(scoring: dict[str, Any], predictor: Predictor | None) -> tuple[ScoreStream, ScoreStream | None]:
    """The scores to show, and those that the predictor was fitted on. Mostly they are the same."""
    reader = predictor and predictor.reader
    if reader and reader.ngram:
        scorer = NgramScorer(reader.ngram, {"name": "ngram", "kind": "ngram"})
        own = ScoreStream(scorer, scoring.get("per", ModelOptions.per))
        return own if scoring.get("model", "ngram") == "ngram" else open_stream(scoring), own
    if not (predictor and reader and reader.model):
        return open_stream(scoring), None
    fitted_options, fitted = reader.model["options"], reader.model["identity"]
    shown = open_stream(scoring if "model" in scoring else fitted_options | scoring)
    if shown.identity | {"name": None} == fitted | {"name": None}:
        return shown, shown
    overridden = ["device"]
    if "model" in scoring and shown.identity["revision"] == fitted["revision"]:
        overridden.append("model")  # It is the predictor's own model, which may have moved to another folder.
    own = open_stream(fitted_options | {key: scoring[key] for key in overridden if key in scoring})
    check_model(predictor, own.identity)
    return shown, own


def _seconds(name: str, value: Any) -> float:
    if value is None or value is pd.NA:
        return math.nan
    if isinstance(value, bool) or not isinstance(value, int | float | np.integer | np.floating) or np.abs(value) > 1e15:
        raise InputError(f"{name} is {value!r}; it takes a number of seconds")
    return float(value)


def _characters(name: str, text: str) -> str:
    """JSON can hold half of a surrogate pair, which no table can."""
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{name} has half of a surrogate pair, which is no character. Send whole ones") from None
    return text


def _label(name: str, value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | np.integer) or not str(value).strip():
        raise InputError(f"{name} is {value!r}; it takes a name")
    return _characters(name, str(value).strip())


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return None if value != value else value


class Live:
    """One conversation. What it holds does not grow with the number of utterances."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        options, _models = with_named_models(LIVE, options)
        known = options.get("known")
        given = parse(LIVE, {**options, "known": None} if isinstance(known, Mapping) else options)
        self._options = own = LiveOptions(**given.pop(LiveOptions))
        scoring = {name: value for group in given.values() for name, value in group.items()}
        predictor = load_predictor(find_predictor(own.predictor)) if own.predictor else None
        if predictor and not predictor.stages[0].usual:
            raise ModelError(f"{own.predictor} was fitted on a table of features, and knows no talk. Fit it on that")
        self._shown, self._fitted = _streams(scoring, predictor)
        language = own.language or ("en" if self._shown.identity["name"] == DEFAULT_MODEL else "")
        self._function_words = (predictor and predictor.reader.function_words) or function_words(
            language_code(language)
        )
        self._running = Running(predictor.reader.rates if predictor else None)
        self._position = 0
        self._forecast = predictor and Forecast(predictor, self._running)
        self._known = dict(known if isinstance(known, Mapping) else own.known)
        self._known_of: dict[str | None, dict[str, Any]] = {}
        self._recent: dict[str, deque[float]] = {}  # by speaker, the one who spoke last at the end

    def add(
        self,
        speaker: str,
        text: str,
        start: float | None = None,
        end: float | None = None,
        *,
        role: str | None = None,
        known: Mapping[str, Any] | None = None,
        codes: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        """The next utterance's row: the columns of `score`, the pair measures so far, and any forecast.

        Times are in seconds. `role` is needed if the speaker's label is not it, and `known` adds to what the predictor
        knows beside the talk. `codes` has the utterance's label in each column that the predictor was fitted with.
        None is "not computed". An utterance that raises an error leaves no trace.
        """
        speaker = _label("speaker", speaker)
        role = None if role is None else _label("role", role)
        start, end = _seconds("start", start), _seconds("end", end)
        if end < start:
            end = math.nan
        texts = self._cleaned(text)
        forms = forms_of(texts)
        if not isinstance(known, Mapping | None):
            raise InputError(f"known is {known!r}; it takes names with their values")
        whose = speaker if self._forecast and self._forecast.by_speaker else None
        known = self._known_of.get(whose, self._known) | dict(known or {})
        values = self._forecast.checked(known, start) if self._forecast else {}
        coded = self._coded({} if codes is None else codes)

        scores = self._shown.add(speaker, texts[0])
        said = Said(speaker, forms[0], function_marks(forms, self._function_words)[0], start, end, codes=coded)
        if self._forecast:
            if self._fitted:
                fitted = scores if self._fitted is self._shown else self._fitted.add(speaker, texts[0])
                said = self._forecast.reader.scored([said], np.array([[fitted[name] for name in BITS]], float))[0]
            self._forecast.expect(said, role)
            self._known_of[whose] = values
        self._running.add(said)
        self._position += 1
        row = {"position": self._position, "speaker": speaker, "text": texts[0], "start": start, "end": end} | scores
        row |= self._so_far(speaker) | {"pso_recent": self._overlap(speaker, scores["h_alone"])}
        row |= self._forecast.predict(speaker, values) if self._forecast else {}
        return {name: _plain(value) for name, value in row.items()}

    @property
    def code_columns(self) -> list[str]:
        """The columns of codes that the predictor was fitted with."""
        return [book.column for book in self._forecast.reader.codebooks] if self._forecast else []

    def _coded(self, codes: Any) -> Sequence[tuple[str, tuple[str, ...]]]:
        if not isinstance(codes, Mapping):
            raise InputError(f'codes is {codes!r}; it takes columns with their labels, as {{"act": "question"}}')
        if unused := [name for name in codes if name not in self.code_columns]:
            raise InputError(f"codes has {quoted(unused)}, which no predictor here was fitted with. Leave it out")
        labels = {name: label for name, label in codes.items() if label is not None and label is not pd.NA}
        if odd := [name for name, label in labels.items() if not np.isscalar(label)]:
            raise InputError(f"codes {quoted(odd)} takes one label")
        for label in labels.values():
            _characters("codes", str(label))
        return self._forecast.reader.codes(pd.DataFrame([labels]))[0] if self._forecast and labels else ()

    def _cleaned(self, text: Any) -> pd.Series:
        """The text as `read` leaves it."""
        if text is None or text is pd.NA or text != text:  # an empty cell of a table
            text = ""
        if not isinstance(text, str):
            raise InputError(f"text is {text!r}; it takes text")
        texts = even_spacing(pd.Series([_characters("text", text)], dtype="str"))
        return texts if self._options.keep_markup else without_markup(texts)[0]

    def _so_far(self, speaker: str) -> dict[str, float]:
        dialogue, speakers = self._running.measures()
        so_far = {f"{name}_so_far": dialogue[name] for name in (*PAIR_MEASURES, "participation_equality")}
        share = speakers.values[self._running.numbers[speaker], speakers.measures.index("talk_share")]
        return so_far | {"talk_share_so_far": share}

    def _overlap(self, speaker: str, value: float | None) -> float:
        """Spectral overlap of the latest utterances of this speaker and of the last other one."""
        self._recent[speaker] = own = self._recent.pop(speaker, None) or deque(maxlen=RECENT)
        if value is not None:
            own.append(value)
        other = next(islice(reversed(self._recent.values()), 1, None), deque[float]())
        if min(len(own), len(other)) < MIN_LENGTH:
            return math.nan
        a, b = np.arange(len(own)), len(own) + np.arange(len(other))
        return float(spectral_measures(Series(np.array([*own, *other])), Talk(a[None], b[None], a, b))["pso"][0])


@naming_keywords(LIVE)
def live(
    *,
    model: Model | None = None,
    predictor: StrPath | None = None,
    known: Mapping[str, Any] | None = None,
    language: str | None = None,
    keep_markup: bool = False,
    per: Literal["word", "token", "character"] | None = None,
    context: int | Literal["all", "none"] | None = None,
    join: Literal["newline", "space", "speaker", "eos"] | None = None,
    window: int | None = None,
    min_context: int | Literal["max"] | None = None,
    device: str | None = None,
    precision: Literal["float32", "fast"] | None = None,
) -> Live:
    """Follow one conversation as it happens. Conversations that use the same model or predictor share one copy.

    Parameters
    ----------
    model
        The language model, as in `score`, except that an n-gram must first be made with `train`. The default is the
        predictor's model, or else gpt2. The keywords from `keep_markup` onward also work as they do in `score`.
    predictor
        The folder of a predictor that `predict` saved. It forecasts the outcome after each utterance.
    known
        This conversation's values for any covariates, and any measures of your own, that the predictor was fitted with.
    language
        The language of the talk, which decides the function words that the measure `coordination` counts.

    Returns
    -------
    Live
        The conversation. Call its `add(speaker, text, start=None, end=None)` for each utterance, and you get that
        utterance's measures as a dict.

    Examples
    --------
    >>> import infotalk
    >>> trained = infotalk.train("examples/talks", kind="ngram", output="results/model")
    >>> call = infotalk.live(model="results/model")
    >>> call.add("giver", "go past the bakery")["n_words"]
    4
    """
    return Live(locals())
