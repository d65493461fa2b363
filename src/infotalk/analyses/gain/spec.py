"""Contextual information gain, and switches of language."""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

from infotalk.catalogue.declarations import PEOPLE, Analysis, ClaimKind, Command, Measure, Step, lazily_from
from infotalk.options.declare import Options, one_of, option, text, whole
from infotalk.options.running import DeviceOptions, WorkerOptions
from infotalk.store.records import Identity, Signed

lazy = lazily_from(__package__)


@dataclass(frozen=True)
class GainOptions(Options):
    """Information gain"""

    model: str = option(
        "bert-base-multilingual-cased",
        text("MODEL"),
        "The language model that measures information gain. It can be masked, like BERT, or causal, like GPT-2.",
        elsewhere="gain_model",
    )
    pseudo_pairs: int = option(
        500,
        whole(0),
        "How many utterances are measured again after an utterance that they did not really follow, to show how much "
        "gain arises by chance.",
    )


@dataclass(frozen=True)
class SwitchOptions(Options):
    """Information gain"""

    undetermined: str = option(
        "previous",
        one_of("previous", "own", "first"),
        "How to count a word of undetermined or mixed language. It can continue the language before it (previous), be "
        "a language of its own (own), or take the first language in its tag (first).",
    )


class LanguagesRecord(TypedDict):
    undetermined: str


class GainRecord(Signed):
    model: Identity
    controls: NotRequired[str]  # how the other contexts were drawn; older results do not say


# The negligible size is in bits a token for the first, and in SDs of gain for the second.
GAIN = ClaimKind(
    "gain", wording=lazy("report:reply_wording"), control="shuffle and pseudo", negligible=0.03, family="gain"
)
SWITCH = ClaimKind("switch", wording=lazy("report:switch_wording"), control="no switch", negligible=0.05, family="gain")


_MEASURES = (
    Measure("ig", "information gain", unit="bits a token", family="gain"),
    Measure("ig_adjusted", "adjusted information gain", unit="SD", family="gain"),
    Measure("ig_given", "the information gain that a speaker gives", unit="bits a token", family="gain"),
    Measure("ig_adjusted_given", "the adjusted information gain that a speaker gives", unit="SD", family="gain"),
    Measure("switch_rate", "the share of words that switch language", unit="share", family="languages"),
    Measure("undetermined_share", "the share of words of undetermined language", unit="share", family="languages"),
)

_GAIN = Command(
    name="gain",
    summary="Measure how much the previous utterance reduces a model's uncertainty about each token.",
    steps=("gain", "gain_claims"),
    prints=("tokens",),
    main=("model", "pseudo_pairs", "device", "precision"),
    tables={"tokens": "each token's gain (ig), in bits", "utterances": "each utterance's mean gain"},
    example="""
    >>> talk = pd.DataFrame({"speaker": ["A", "B"], "text": ["is it left", "yes left"]})
    >>> len(infotalk.gain(talk, model="distilbert/distilgpt2").tokens)
    2
    """,
)

ANALYSIS = Analysis(
    steps=(
        Step(
            name="languages",
            title="Language switches",
            function=lazy("languages:add_languages"),
            kind="analysis",
            section=lazy("report:LANGUAGES_SECTION"),
            options=(SwitchOptions,),
            reads=("language",),
            tables=("languages", "switch_counts"),
            hint="it needs two languages, tagged in CHAT or in a column: --columns language=COLUMN",
        ),
        Step(
            name="gain",
            title="Information gain",
            function=lazy("step:add_gain"),
            kind="analysis",
            section=lazy("report:SECTION"),
            options=(GainOptions, DeviceOptions, WorkerOptions),
            needs=("languages",),
            tables=("tokens", "gain_control", "switches"),
            names_model=True,
            optional=True,
            hint=None,
            volunteer=lazy("step:decline_unasked"),
        ),
        Step(
            name="gain_claims",
            title="Tests of gain",
            function=lazy("step:add_gain_claims"),
            kind="analysis",
            needs=("gain",),
            reads=PEOPLE,
            claims=(GAIN, SWITCH),
            told_under="gain",
        ),
    ),
    commands=(_GAIN,),
    measures=_MEASURES,
)
