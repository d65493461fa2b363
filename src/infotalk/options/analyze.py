"""Everything at once."""

from dataclasses import dataclass

from infotalk.options.declare import FLAG, Options, option


@dataclass(frozen=True)
class ReportOptions(Options):
    """The report"""

    no_text: bool = option(
        False,
        FLAG,
        "Leave words and names out of report.html and the figures, for sharing. The tables keep them.",
        recorded=False,
    )
    gain: bool = option(False, FLAG, "Also measure contextual information gain, which is slow.")
    transcribe: bool = option(False, FLAG, "First transcribe the recordings, in place of any transcripts beside them.")
    no_audio: bool = option(False, FLAG, "Leave out the recordings that lie in the transcripts' folder.")
