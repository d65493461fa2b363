"""How alike two speakers are, in wording and in voice."""

from dataclasses import dataclass

from infotalk.analyses.pairs.spec import Controlled, ControlOptions
from infotalk.analyses.tags.spec import TagOptions
from infotalk.catalogue.declarations import CONTROL_TABLES, NEEDS_TEXT, Analysis, Command, Measure, Step, lazily_from
from infotalk.options.declare import Options, assignments, one_of, option, text, texts
from infotalk.options.running import WorkerOptions

lazy = lazily_from(__package__)


@dataclass(frozen=True)
class AudioOptions(Options):
    """Recordings"""

    audio: tuple[str, ...] = option(
        (),
        texts("PATH"),
        "The recordings, or a folder of them, named after their dialogues. Frame-by-frame tables from openSMILE can "
        "stand in for the sound.",
    )
    channels: tuple[tuple[str, str], ...] = option(
        (),
        assignments("SPEAKER=N"),
        "Which channel each speaker is on, as in A=1,B=2, or all=1 for a shared channel, or d7:A=2,d7:B=1 for the "
        "dialogue d7 only. By default, this is detected.",
    )
    pitch_range: tuple[tuple[str, str], ...] = option(
        (),
        assignments("SPEAKER=LOW-HIGH"),
        "A speaker's pitch range in Hz, as in A=75-300. By default, it is estimated.",
    )
    intensity: str = option(
        "relative",
        one_of("relative", "recorded"),
        "Whether intensity is measured relative to each speaker's median, or as recorded. Use recorded only if the "
        "microphones were calibrated.",
    )
    excerpt: tuple[tuple[str, str], ...] = option(
        (),
        assignments("DIALOGUE=SECONDS"),
        "The dialogue that the figure of syllables shows, and the second at which it starts, as in d7=35.",
        recorded=False,
    )


@dataclass(frozen=True)
class SimilarityOptions(Options):
    """Similarity"""

    keywords: str | None = option(
        None,
        text("FILE"),
        "A file of keywords, with a line for each group, such as 'vertical: up, down'. The default keywords are for "
        "giving directions, as in the Map Task.",
    )
    role: str | None = option(
        None,
        text("ROLE"),
        "Describe each person's keywords and voice using only the dialogues in which they have this role.",
    )


class LikenessRecord(Controlled):
    pooled: bool
    one_role: bool


class SimilarityRecord(LikenessRecord):
    own_keywords: bool
    keyword_share: float


class VoicesRecord(LikenessRecord):
    praat: str | None


FAMILY = "similarity"
FEATURES = {"pitch": "pitch", "intensity": "intensity", "rate": "speech rate"}
KINDS = ("proximity", "convergence", "synchrony")  # of entrainment
# Proximity is a difference in the feature's own unit, and the other two kinds are correlations.
_UNITS = {"pitch_proximity": "semitones", "intensity_proximity": "dB", "rate_proximity": "syllables a second"}
_ENTRAINMENT = tuple(
    Measure(f"{name}_{kind}", f"{kind} of {words}", unit=_UNITS.get(f"{name}_{kind}", "correlation"), family=FAMILY)
    for name, words in FEATURES.items()
    for kind in KINDS
)
_MEASURES = (
    Measure(
        "keyword_distance",
        "the distance in keywords",
        unit="keywords a word",
        family=FAMILY,
        beyond_chance="partners are {less} alike than {strangers} in how often they use the keywords",
    ),
    Measure(
        "pos_kl2",
        "the distance in part-of-speech bigrams",
        unit="bits",
        family=FAMILY,
        beyond_chance="partners are {less} alike than {strangers} in how they order parts of speech",
    ),
    Measure(
        "prosody_kl2",
        "the distance in prosodic bigrams",
        unit="bits",
        family=FAMILY,
        beyond_chance="partners are {less} alike than {strangers} in how pitch and loudness move between syllables",
    ),
    Measure(
        "prosody_llr",
        "the distance in syllables' prosody",
        unit="bits a syllable",
        family=FAMILY,
        beyond_chance="partners are {less} alike than {strangers} in the pitch, loudness and length of their syllables",
    ),
    *_ENTRAINMENT,
)

_SIMILARITY = Command(
    name="similarity",
    summary="Measure how alike speakers are in wording and voice.",
    steps=("similarity", "voices"),
    prints=("pairs",),
    main=("audio", "keywords", "draws", "match", "tagger"),
    tables={"pairs": "distances in wording and, with `audio`, in voice; lower is more alike", **CONTROL_TABLES},
    example="""
    >>> result = infotalk.similarity("examples/talks", draws=19)
    >>> len(result.pairs["pos_kl2"].dropna())
    12
    """,
)

ANALYSIS = Analysis(
    steps=(
        Step(
            name="similarity",
            title="Similarity in wording",
            function=lazy("step:add_idiolect"),
            kind="measure",
            section=lazy("report:SECTION"),
            options=(SimilarityOptions, TagOptions, ControlOptions),
            needs=("tags", "pairs"),
            reads=("pos", "language"),
            hint=NEEDS_TEXT,
        ),
        Step(
            name="voices",
            title="Similarity in voice",
            function=lazy("step:add_prosody"),
            kind="measure",
            section=lazy("voices_report:SECTION"),
            options=(AudioOptions, SimilarityOptions, ControlOptions, WorkerOptions),
            needs=("pairs",),
            tables=("syllables", "channels", "contours"),
            needs_recordings=True,
            optional=True,
            hint="it needs timed transcripts, and recordings named after their dialogues: --audio FOLDER",
            is_implied=lazy("audio:has_its_recordings"),
            volunteer=lazy("audio:recordings_beside"),
        ),
    ),
    commands=(_SIMILARITY,),
    measures=_MEASURES,
)
