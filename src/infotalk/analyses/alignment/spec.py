"""How speakers reuse each other's words and structures."""

from dataclasses import dataclass
from typing import NotRequired

from infotalk.analyses.pairs.spec import Controlled, ControlOptions
from infotalk.analyses.tags.spec import TagOptions
from infotalk.catalogue.declarations import CONTROL_TABLES, NEEDS_TEXT, Analysis, Command, Measure, Step, lazily_from
from infotalk.options.declare import Options, option, text, whole
from infotalk.options.running import DeviceOptions

lazy = lazily_from(__package__)


@dataclass(frozen=True)
class AlignmentOptions(Options):
    """Alignment"""

    lag: int = option(
        1,
        whole(1),
        "Which of the partner's turns each turn is compared with: 1 is the latest, 2 is the one before that, and so "
        "on.",
    )
    function_words: str | None = option(
        None,
        text("FILE"),
        "A file of your own function words, with a line for each category, such as 'article: a, an, the'.",
    )
    embedding_model: str | None = option(
        None, text("MODEL"), "A sentence encoder from Hugging Face. With one, turns are also compared in meaning."
    )


SYNTAX = "synrep and pos_cosine"  # the key of these measures in a record's `left_out`


class AlignmentRecord(Controlled):
    lag: int
    left_out: dict[str, str]  # for measures that the input does not allow, the reason
    function_words: NotRequired[str]
    rules: NotRequired[str]


_SHARED_WORDS = "partners share their vocabulary"
_REPEATED = {"lexrep": "words", "charrep": "characters", "synrep": "syntactic rules"}
_SOURCES = {"": "used before", "_self": "that the speaker had used", "_partner": "that the partner had used"}
_REPETITION = tuple(
    Measure(
        f"{kind}{source}_{ending}",
        f"the {amount} of {items} {whose}",
        unit=unit,
        family="alignment",
        beyond_chance=f"speakers reuse their partner's {items} {{more}} than they do those of {{strangers}}"
        if source == "_partner"
        else None,
        usual=_SHARED_WORDS if source == "_partner" and kind != "synrep" else None,
    )
    for kind, items in _REPEATED.items()
    for source, whose in _SOURCES.items()
    for ending, amount, unit in (("count", "number", items), ("rate", "share", "share"))
)


_MEASURES = (
    *_REPETITION,
    Measure("talk_share", "the share of the words", unit="share", family="alignment", is_amount=True),
    Measure(
        "lexical_cosine",
        "turn-to-turn likeness in words",
        unit="cosine",
        family="alignment",
        beyond_chance="a reply is {more} like the turn before it in its words than chance would make it",
        usual="replies reuse the words just heard",
    ),
    Measure(
        "pos_cosine",
        "turn-to-turn likeness in parts of speech",
        unit="cosine",
        family="alignment",
        beyond_chance="a reply is {more} like the turn before it in its grammar than chance would make it",
    ),
    Measure(
        "semantic_cosine",
        "turn-to-turn likeness in meaning",
        unit="cosine",
        family="alignment",
        beyond_chance="a reply is {more} like the turn before it in meaning than chance would make it",
        usual="replies keep to the subject",
    ),
    Measure(
        "coordination",
        "coordination in function words",
        unit="difference in probability",
        family="alignment",
        beyond_chance="replies echo the function words just heard {more} than chance would have it",
    ),
    Measure("expression_variety", "the variety of shared expressions", unit="expressions per word", family="alignment"),
    Measure(
        "expression_repetition",
        "the share of words in shared expressions",
        unit="share",
        family="alignment",
        beyond_chance="partners have {more} of their phrasing in common than {strangers} do",
        usual=_SHARED_WORDS,
    ),
    Measure("expression_reuse", "a speaker's reuse of shared expressions", unit="share", family="alignment"),
    Measure(
        "recurrence_rate",
        "the cross-recurrence rate",
        unit="share",
        family="alignment",
        beyond_chance="partners' words overlap {more} than those of {strangers} do",
        usual=_SHARED_WORDS,
    ),
    Measure("determinism", "the share of recurring words that come in runs", unit="share", family="alignment"),
    Measure("mean_line", "the mean length of recurring runs", unit="words", family="alignment"),
    Measure("line_entropy", "the variety in length of recurring runs", unit="bits", family="alignment"),
    Measure("floor_transfer_offset", "the offset at a change of speaker", unit="seconds", family="alignment"),
    Measure("overlapping_transfers", "the share of turns begun in overlap", unit="share", family="alignment"),
    Measure("overlap", "the share of speech in overlap", unit="share", family="alignment"),
)

_ALIGNMENT = Command(
    name="alignment",
    summary="Measure how speakers reuse each other's words and structures.",
    steps=("alignment",),
    prints=("pairs",),
    main=("draws", "match", "tagger", "embedding_model", "language"),
    tables={"pairs": "repetition, coordination, shared expressions, recurrence and timing", **CONTROL_TABLES},
    example="""
    >>> result = infotalk.alignment("examples/talks", tagger="none", draws=19)
    >>> result.controls.query("measure == 'lexical_cosine'")["control"].tolist()
    ['shuffle', 'pseudo']
    """,
)

ANALYSIS = Analysis(
    steps=(
        Step(
            name="alignment",
            title="Alignment",
            function=lazy("step:add_alignment"),
            kind="measure",
            section=lazy("report:SECTION"),
            options=(AlignmentOptions, TagOptions, ControlOptions, DeviceOptions),
            needs=("tags", "pairs"),
            reads=("pos", "language"),
            tables=("coordination",),
            hint=NEEDS_TEXT,
        ),
    ),
    commands=(_ALIGNMENT,),
    measures=_MEASURES,
)
