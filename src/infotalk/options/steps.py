"""The table of steps. What each command takes, its options, and what goes stale all follow from it."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Literal

from infotalk.options.coupling import (
    AlignmentOptions,
    CompareOptions,
    ControlOptions,
    CoupleOptions,
    SpectraOptions,
    TagOptions,
)
from infotalk.options.declare import Options
from infotalk.options.dynamics import PeakOptions, TopicOptions, TrendOptions
from infotalk.options.fitting import FitOptions, TrainingOptions
from infotalk.options.gain import GainOptions, SwitchOptions
from infotalk.options.models import NewModelOptions, PerplexityOptions
from infotalk.options.predict import PredictOptions
from infotalk.options.running import DeviceOptions, WorkerOptions
from infotalk.options.score import ContextOptions, ModelOptions, ValueOptions
from infotalk.options.similarity import AudioOptions, SimilarityOptions
from infotalk.options.transcribe import TranscribeOptions
from infotalk.options.turns import TurnOptions


@dataclass(frozen=True)
class Step:
    """A step, under the name that its record has in `run.json`.

    `function` is `module:function`, and `section` the module of its part of the report; a name that starts with a
    dot is within `infotalk.steps` or `infotalk.report.sections`. Both are imported only when they are used.

    `kind` says who takes the step, beside its own command:

    - `measure`: `analyze`, `compare` and `predict`;
    - `analysis`: `analyze`;
    - `conclusion`: `analyze`, last; it needs every measure;
    - `support`: only the steps that need it.
    """

    name: str
    title: str
    function: str
    kind: Literal["measure", "analysis", "conclusion", "support"] = "measure"
    section: str | None = ".measures"
    options: tuple[type[Options], ...] = ()
    needs: tuple[str, ...] = ()  # the steps that it may call for
    tables: tuple[str, ...] = ()  # those that it may make
    reads: tuple[str, ...] = ()  # the user's columns that it takes up unasked, if they are there
    claims: tuple[str, ...] = ()  # the kinds that it may make; each needs its place in the battery of nulls
    optional: bool = False  # taken only if an option of its first group, or a flag of its name, is given
    hint: str = "the input does not allow it"  # why it may be skipped, in words that quote no input

    @property
    def takes_functions(self) -> bool:
        return any(one.metadata["kind"].python_only for group in self.options for one in fields(group))


_TEXT = "it needs text: --columns text=COLUMN"
_VALUES = "it needs text, or a column of numbers: --value COL"
_TOPICS = ("episodes", "segmentation")
_RUNNING = (ContextOptions, TrainingOptions, DeviceOptions, WorkerOptions)
_PEOPLE = ("participant", "role")

# fmt: off
STEPS = {step.name: step for step in (
    Step("corpus", "The corpus", ".reading:read_input", "support", ".corpus", (TranscribeOptions,),
         tables=("utterances", "words", "speakers", "dialogues", "notes")),
    Step("training", "Training", ".scoring.train:add_model", "support", ".training",
         (NewModelOptions, FitOptions, DeviceOptions), tables=("training",)),
    Step("perplexity", "Perplexity", ".scoring.perplexity:add_perplexity", "support", ".perplexity",
         (PerplexityOptions, *_RUNNING), tables=("perplexity", "training")),
    Step("information", "Information", ".scoring.score:add_scores", "measure", ".information",
         (ModelOptions, *_RUNNING), tables=("training",), hint=_TEXT),
    Step("context", "The context's own part", ".scoring.context:add_context_control", "analysis", None,
         needs=("information",), reads=_PEOPLE, claims=("context",)),
    Step("roles", "Who carries the talk", ".dynamics.roles:add_roles", "analysis", ".roles",
         needs=("flow",), tables=("course",), reads=_PEOPLE, claims=("share", "share_change", "dominance"),
         hint=_VALUES),
    Step("episodes", "Labelled topics", ".dynamics.topics:add_episodes", "support", None,
         reads=("topic", "topic_position", "topic_role")),
    Step("segmentation", "Automatic topics", ".dynamics.topics:add_segmentation", "support", None,
         (TopicOptions, DeviceOptions), ("episodes",)),
    Step("topics", "Topics", ".dynamics.topics:add_topics", "analysis", ".topics",
         needs=_TOPICS, tables=("boundaries", "topics_auto"), reads=_PEOPLE, claims=("boundaries",),
         hint="it needs text or topic labels: --columns topic=COLUMN"),
    Step("flow", "Evenness and rate", ".dynamics.flow:add_flow", "measure", None,
         (ValueOptions,), ("information",), reads=("value",)),
    Step("trends", "Trends", ".dynamics.trends:add_trends", "analysis", ".trends",
         (TrendOptions,), ("flow", *_TOPICS),
         ("trends", "topic_curve", "uniformity", "by_label", "context_lengths"), _PEOPLE,
         ("dialogue_trend", "topic_trend", "initiator_trend", "responder_trend", "role_gap", "evenness", "label",
          "role_trend", "role_trend_gap"),
         hint=_VALUES),
    Step("pairs", "Pairs", ".coupling.pairs:add_pairs", "support", None,
         tables=("pairs", "controls"), reads=_PEOPLE, claims=("order", "partner")),
    Step("overlap", "Spectral overlap", ".coupling.spectra:add_overlap", "measure", None,
         (ValueOptions, SpectraOptions, ControlOptions), ("information", "pairs"), reads=("value",)),
    Step("spectra", "Spectra", ".coupling.spectra:add_spectra", "analysis", ".spectra",
         needs=("overlap",), tables=("spectra", "stationarity", "white_noise", "mean_spectra"),
         claims=("slow_changes",), hint=_VALUES),
    Step("tags", "Parts of speech", ".tags:add_tags", "support", None,
         (TagOptions, WorkerOptions), reads=("pos", "language")),
    Step("alignment", "Alignment", ".coupling.alignment:add_alignment", "measure", ".alignment",
         (AlignmentOptions, TagOptions, ControlOptions, DeviceOptions), ("tags", "pairs"), ("coordination",),
         ("pos", "language"), hint=_TEXT),
    Step("turns", "Turn-taking", ".turns.turns:add_turns", "measure", ".turns",
         (TurnOptions,), tables=("uptake", "turn_taking"),
         reads=(*_PEOPLE, "language", "act", "is_backchannel", "is_question", "is_repair", "is_interruption"),
         claims=("uptake", "role_turns"), hint="it needs two speakers, and text or start and end times"),
    Step("events", "Information and turn-taking", ".turns.events:add_events", "analysis", ".events",
         needs=("turns", "information"), tables=("events",), reads=_PEOPLE,
         claims=("before_event", "duration", "reply_delay"), hint="it needs two speakers, and text or times"),
    Step("peak_marks", "Marking peaks", ".dynamics.peaks:mark_peaks", "measure", None,
         (ValueOptions, PeakOptions), ("information",), reads=("value",)),
    Step("peaks", "Peaks", ".dynamics.peaks:add_peaks", "analysis", ".peaks",
         (TagOptions,), ("peak_marks", *_TOPICS, "tags"), ("peak_boundaries", "peak_words", "peak_repetition"),
         _PEOPLE, ("peaks_at_boundaries",), hint=_VALUES),
    Step("similarity", "Similarity in wording", ".coupling.similarity:add_idiolect", "measure", ".similarity",
         (SimilarityOptions, TagOptions, ControlOptions), ("tags", "pairs"), reads=("pos", "language"), hint=_TEXT),
    Step("voices", "Similarity in voice", ".coupling.similarity:add_prosody", "measure", ".voices",
         (AudioOptions, SimilarityOptions, ControlOptions, WorkerOptions), ("pairs",),
         ("syllables", "channels", "contours"), optional=True,
         hint="it needs timed transcripts, and recordings named after their dialogues: --audio FOLDER"),
    Step("couple", "Your own measures", ".coupling.couple:add_own_measures", "measure", ".couple",
         (CoupleOptions, ControlOptions), ("pairs",), optional=True),
    Step("languages", "Language switches", ".languages:add_languages", "analysis", ".languages",
         (SwitchOptions,), tables=("languages", "switch_counts"), reads=("language",),
         hint="it needs two languages, tagged in CHAT or in a column: --columns language=COLUMN"),
    Step("gain", "Information gain", ".gain:add_gain", "analysis", ".gain",
         (GainOptions, DeviceOptions, WorkerOptions), ("languages",), ("tokens", "gain_control", "switches"),
         optional=True, hint=_TEXT),
    Step("gain_claims", "Tests of gain", ".gain_claims:add_gain_claims", "analysis", None,
         needs=("gain",), reads=_PEOPLE, claims=("gain", "switch")),
    Step("comparisons", "Comparisons", ".conclusions.compare:add_comparisons", "conclusion", ".comparisons",
         (CompareOptions, ValueOptions), tables=("comparisons", "group_means", "variance"), reads=_PEOPLE,
         claims=("amount", "contrast", "people", "variance"), optional=True,
         hint="it needs groups to contrast: --by role, or --metadata FILE --by COL"),
    Step("prediction", "Prediction", ".conclusions.predict:add_prediction", "conclusion", ".prediction",
         (PredictOptions,), tables=("performance", "predictions", "effects", "features", "drivers"), reads=_PEOPLE,
         claims=("prediction", "measures_add", "effect"), optional=True,
         hint="it needs the outcomes of ten or more dialogues: --outcomes FILE --target COL"),
)}
# fmt: on


def of_kind(*kinds: str) -> list[str]:
    """The steps of some kinds, in the order in which they are taken."""
    names = [name for name, step in STEPS.items() if step.kind in kinds]
    return sorted(names, key=lambda name: STEPS[name].kind == "conclusion")


def with_needs(names: Iterable[str]) -> list[Step]:
    """These steps, and all that they may call for."""
    found = list(names)
    for name in found:
        needs = of_kind("measure") if STEPS[name].kind == "conclusion" else STEPS[name].needs
        found += [need for need in needs if need not in found]
    return [STEPS[name] for name in found]
