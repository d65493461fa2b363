"""`analyze`, which has no step of its own: it takes every other that the input allows."""

from dataclasses import dataclass

from infotalk.analyses.corpus.spec import TranscribeOptions
from infotalk.catalogue.declarations import (
    CLAIMS_TABLE,
    Analysis,
    Command,
    lazily_from,
)
from infotalk.options.declare import (
    FLAG,
    Options,
    option,
)
from infotalk.options.running import ReportOptions

lazy = lazily_from(__package__)


@dataclass(frozen=True)
class AnalyzeOptions(Options):
    """The report"""

    gain: bool = option(False, FLAG, "Also measure contextual information gain, which is slow.")
    transcribe: bool = option(False, FLAG, "First transcribe the recordings, in place of any transcripts beside them.")
    no_audio: bool = option(False, FLAG, "Leave out the recordings that lie in the transcripts' folder.")


_ANALYZE = Command(
    name="analyze",
    summary="Run everything that the input allows, and write a report.",
    takes_every_step=True,
    prints=("dialogues",),
    options=(ReportOptions, AnalyzeOptions, TranscribeOptions),
    main=("output", "model", "columns", "metadata", "by", "outcomes", "target", "language"),
    tables={
        "utterances": "a row an utterance, with every measure",
        "dialogues": "the same for dialogues",
        **CLAIMS_TABLE,
    },
    example="""
    >>> result = infotalk.analyze("examples/talks", model="ngram", tagger="none", draws=19)
    >>> found = result.claims.query("verdict == 'found'")
    >>> len(result.dialogues)
    12
    """,
)

ANALYSIS = Analysis(
    commands=(_ANALYZE,),
)
