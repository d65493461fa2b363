"""Parts of speech and syntactic rules, for the analyses that need them."""

from dataclasses import dataclass

from infotalk.catalogue.declarations import Analysis, Step, lazily_from
from infotalk.options.declare import Options, option, text
from infotalk.options.running import WorkerOptions
from infotalk.store.records import Signed

lazy = lazily_from(__package__)


@dataclass(frozen=True)
class TagOptions(Options):
    """Parts of speech"""

    tagger: str = option(
        "auto",
        text("auto|none|PIPELINE"),
        "The spaCy pipeline that tags parts of speech, or none. The value auto uses the transcripts' own tags if they "
        "have any, and otherwise an installed pipeline for their language.",
    )


class TagsRecord(Signed):
    source: str


ANALYSIS = Analysis(
    steps=(
        Step(
            name="tags",
            title="Parts of speech",
            function=lazy("step:add_tags"),
            kind="support",
            outlasts_release=True,
            options=(TagOptions, WorkerOptions),
            reads=("pos", "language"),
        ),
    ),
)
