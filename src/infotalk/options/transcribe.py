"""Transcribing recordings."""

from dataclasses import dataclass

from infotalk.options.declare import Options, option, text


@dataclass(frozen=True)
class TranscribeOptions(Options):
    """Transcribing"""

    model: str = option("openai/whisper-small", text("WHISPER"), "A Whisper model: its name on the hub, or a folder.")
    prompt: str | None = option(
        None, text("TEXT"), "Names and terms that the talk has, or a sample of it with its fillers, to spell them by."
    )
    device: str = option("auto", text("auto|cpu|cuda"), "Where the model runs.", recorded=False)
