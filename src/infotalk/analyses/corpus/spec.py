"""The corpus: reading transcripts, and listening to recordings."""

from dataclasses import dataclass

from infotalk.catalogue.declarations import (
    Analysis,
    Command,
    Measure,
    Step,
    lazily_from,
)
from infotalk.options.declare import (
    Options,
    option,
    text,
)
from infotalk.options.running import WorkerOptions

lazy = lazily_from(__package__)


@dataclass(frozen=True)
class TranscribeOptions(Options):
    """Transcribing"""

    model: str = option(
        "openai/whisper-small",
        text("WHISPER"),
        "The Whisper model that recognises the speech: a name on Hugging Face, or a folder.",
        elsewhere="speech_model",
    )
    prompt: str | None = option(
        None,
        text("TEXT"),
        "Text that shows Whisper how to write the talk, such as names, technical terms or a sample with fillers.",
    )
    device: str = option(
        "auto",
        text("auto|cpu|cuda"),
        "Where the speech model runs: on the CPU or an NVIDIA GPU (cuda).",
        recorded=False,
    )


_MEASURES = (
    Measure("n_words", "the number of words", unit="words", family="length", is_amount=True),
    Measure("n_utterances", "the number of utterances", unit="utterances", family="length", is_amount=True),
    Measure("n_speakers", "the number of speakers", unit="speakers", family="length", is_amount=True),
    Measure("seconds", "the time in seconds", unit="seconds", family="length", is_amount=True),
)

_READ = Command(
    name="read",
    summary="Read transcripts into utterance and word tables, and say what was understood.",
    prints=("utterances",),
    main=("columns", "metadata", "unit", "exclude", "language"),
    tables={"utterances": "who says what, and when", "words": "one row per word", "notes": "what was skipped, and why"},
    example="""
    >>> talk = pd.DataFrame({"who": ["A", "B"], "said": ["go left", "okay"]})
    >>> infotalk.read(talk, columns={"speaker": "who", "text": "said"}).words["word"].tolist()
    ['go', 'left', 'okay']
    """,
)

_TRANSCRIBE = Command(
    name="transcribe",
    summary="Transcribe recordings, with the speaker and the times of each utterance and word.",
    prints=("utterances",),
    options=(TranscribeOptions, WorkerOptions),
    read=lazy("step:transcribe_input"),
    main=("output", "model", "language", "name_pattern", "export"),
    tables={"utterances": "who says what, and when", "words": "each word's times", "notes": "what to check by ear"},
    example="""
    >>> talk = infotalk.transcribe("examples/recordings", model="openai/whisper-tiny")
    >>> talk.utterances["speaker"].unique().tolist()
    ['A', 'B']
    """,
)

ANALYSIS = Analysis(
    steps=(
        Step(
            name="corpus",
            title="The corpus",
            function=lazy("step:read_input"),
            kind="support",
            section=lazy("report:SECTION"),
            options=(TranscribeOptions,),
            tables=("utterances", "words", "speakers", "dialogues", "notes"),
        ),
    ),
    commands=(_READ, _TRANSCRIBE),
    measures=_MEASURES,
)
