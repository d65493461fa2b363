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

    gain: bool = option(
        False,
        FLAG,
        "Also measure information gain, which is how much each utterance narrows down the next. This is slow.",
    )
    transcribe: bool = option(
        False, FLAG, "Transcribe the recordings first, and ignore any transcripts in their folder."
    )
    no_audio: bool = option(False, FLAG, "Ignore any recordings in the transcripts' folder.")


_ANALYZE = Command(
    name="analyze",
    summary="Run every analysis that the input allows, and write a report.",
    takes_every_step=True,
    prints=("dialogues",),
    options=(ReportOptions, AnalyzeOptions, TranscribeOptions),
    main=("output", "model", "columns", "metadata", "by", "outcomes", "target", "language"),
    tables={
        "utterances": "one row per utterance, with every measure",
        "dialogues": "one row per dialogue, with every measure",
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
