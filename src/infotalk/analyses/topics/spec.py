"""Topic episodes, from labels or found automatically, and who opens each."""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

from infotalk.catalogue.declarations import (
    PEOPLE,
    Analysis,
    ClaimKind,
    Command,
    Measure,
    Step,
    lazily_from,
)
from infotalk.options.declare import (
    Options,
    number,
    one_of,
    option,
    text,
)
from infotalk.options.running import DeviceOptions
from infotalk.store.records import Signed

lazy = lazily_from(__package__)


@dataclass(frozen=True)
class TopicOptions(Options):
    """Topics"""

    topic_method: str = option(
        "auto",
        one_of("auto", "cohesion", "texttiling"),
        "How automatic topics are found. The value auto starts from cohesion, and also learns from your own topic "
        "labels if there are enough.",
    )
    topic_threshold: float = option(
        0.2,  # F1 is best at about half its own value, and free talk allows little more than 0.4
        number(0, 1),
        "How probable a change of topic must be to count. A lower value gives more and shorter topics.",
    )
    embedding_model: str | None = option(
        None,
        text("MODEL"),
        "A sentence encoder from Hugging Face, which lets automatic topics follow meaning as well as wording, or "
        "none. A command whose language model is from Hugging Face uses one by default. If you name one in the "
        "command analyze, turns are also compared in meaning.",
    )


class Encoder(TypedDict):
    name: str
    revision: str
    on_hub: bool
    precision: str


class Segmentation(Signed):
    method: str
    threshold: float  # this and the next two are missing from the first release's records
    encoder: Encoder | None
    n_labelled: int  # the dialogues that it learned from
    version: NotRequired[int]  # of the segmenter; the first two releases' records have none


class Topics(TypedDict):
    labelled: bool


SEGMENTER_VERSION = 3  # raised whenever the same talk would get other boundaries


def _is_of_another_segmenter(record: Segmentation) -> bool:
    """Its topics came from a segmenter that today's is no control for."""
    return record.get("version") != SEGMENTER_VERSION


TOPIC_STEPS = ("episodes", "segmentation")

# Its negligible size is in F1.
BOUNDARIES = ClaimKind(
    "boundaries", wording=lazy("report:agreement_wording"), control="rotated", negligible=0.02, family="topics"
)


_MEASURES = (
    Measure("n_topics", "the number of labelled topics", unit="topics", family="topics"),
    Measure("n_topics_auto", "the number of automatic topics", unit="topics", family="topics"),
    Measure("topics_opened", "the number of labelled topics opened", unit="topics", family="topics"),
    Measure("topics_opened_auto", "the number of automatic topics opened", unit="topics", family="topics"),
)

_TOPICS = Command(
    name="topics",
    summary="Divide each dialogue into topics, and say who opens each one.",
    steps=("topics",),
    prints=("utterances",),
    main=("topic_method", "columns"),
    tables={"utterances": "each utterance's topic, its position in the topic, and who opened the topic"},
    example="""
    >>> "topic_auto" in infotalk.topics("examples/talks").utterances
    True
    """,
)

ANALYSIS = Analysis(
    steps=(
        Step(
            name="episodes",
            title="Labelled topics",
            function=lazy("step:add_episodes"),
            kind="support",
            reads=("topic", "topic_position", "topic_role"),
        ),
        Step(
            name="segmentation",
            title="Automatic topics",
            function=lazy("step:add_segmentation"),
            kind="support",
            options=(TopicOptions, DeviceOptions),
            needs=("episodes",),
            is_outdated=_is_of_another_segmenter,
        ),
        Step(
            name="topics",
            title="Topics",
            function=lazy("step:add_topics"),
            kind="analysis",
            section=lazy("report:SECTION"),
            needs=TOPIC_STEPS,
            reads=PEOPLE,
            tables=("boundaries", "topics_auto"),
            claims=(BOUNDARIES,),
            hint="it needs text or topic labels: --columns topic=COLUMN",
        ),
    ),
    commands=(_TOPICS,),
    measures=_MEASURES,
)
