"""Times for a typed transcript, from its recording."""

from dataclasses import dataclass

from infotalk.catalogue.declarations import Analysis, Command, lazily_from
from infotalk.options.declare import Options, option, text, texts
from infotalk.options.running import WorkerOptions

lazy = lazily_from(__package__)


@dataclass(frozen=True)
class SyncOptions(Options):
    """Timing a transcript"""

    audio: tuple[str, ...] = option(
        (),
        texts("PATH"),
        "The recordings, or a folder of them. The default is the recordings in the transcripts' folder.",
    )
    model: str = option(
        "openai/whisper-base",
        text("WHISPER"),
        "The Whisper model that recognises the speech: a name on Hugging Face, or a folder.",
    )
    device: str = option(
        "auto",
        text("auto|cpu|cuda"),
        "Where the speech model runs: on the CPU or an NVIDIA GPU (cuda).",
        recorded=False,
    )


_SYNC = Command(
    name="sync",
    summary="Add times to a typed transcript, by finding its words in the recording.",
    prints=("utterances",),
    options=(SyncOptions, WorkerOptions),
    read=lazy("step:sync_input"),
    main=("audio", "output", "model", "language", "export"),
    without=("unit",),  # pauses are known only afterwards, so it is for the next command to cut at them
    tables={
        "utterances": "the transcript's utterances, with their times",
        "words": "each word's times",
        "notes": "what stayed untimed",
    },
    example="""
    >>> lines = ["Then you should see the church on your right.", "Is that the one beside the river?"]
    >>> typed = pd.DataFrame({"speaker": ["Ana", "Bo"], "text": lines})
    >>> talk = infotalk.sync(typed, audio="examples/recordings/route.ogg", model="openai/whisper-tiny")
    >>> talk.utterances["start"].round(1).tolist()
    [5.3, 7.5]
    """,
)

ANALYSIS = Analysis(commands=(_SYNC,))
