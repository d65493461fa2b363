"""Speaker similarity."""

from dataclasses import dataclass

from infotalk.options.declare import Options, assignments, one_of, option, text, texts


@dataclass(frozen=True)
class AudioOptions(Options):
    """Recordings"""

    audio: tuple[str, ...] = option(
        (), texts("PATH"), "Recordings or openSMILE frame tables, or a folder of them, named after their dialogues."
    )
    channels: tuple[tuple[str, str], ...] = option(
        (),
        assignments("SPEAKER=N"),
        "Whose channel is whose, in place of working it out: A=1,B=2, all=1, or d7:A=2,d7:B=1 for one dialogue.",
    )
    pitch_range: tuple[tuple[str, str], ...] = option(
        (), assignments("SPEAKER=LOW-HIGH"), "A speaker's pitch range in Hz, in place of the estimate: A=75-300."
    )
    intensity: str = option(
        "relative",
        one_of("relative", "recorded"),
        "Compare intensity relative to each speaker's median, or as recorded if the microphones are calibrated.",
    )
    excerpt: tuple[tuple[str, str], ...] = option(
        (), assignments("DIALOGUE=SECONDS"), "Where the figure of syllables starts: d7=35.", recorded=False
    )


@dataclass(frozen=True)
class SimilarityOptions(Options):
    """Similarity"""

    keywords: str | None = option(
        None, text("FILE"), "Keyword groups, a line each: 'vertical: up, down'. The default is the Map Task's."
    )
    role: str | None = option(
        None, text("ROLE"), "Take each person's keywords and voice mixture from their speech in this role."
    )
