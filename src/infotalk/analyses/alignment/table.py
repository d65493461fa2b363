"""The table of alignment measures."""

from functools import partial

from infotalk.analyses.alignment.coordination import MIN_PROMPTS, mean_coordination
from infotalk.analyses.alignment.cosines import mean_cosine
from infotalk.analyses.alignment.expressions import shared_expressions
from infotalk.analyses.alignment.recurrence import cross_recurrence
from infotalk.analyses.alignment.repetition import partner_repetition
from infotalk.analyses.pairs.formulas import FEWEST_REPLIES, PairMeasure, directed
from infotalk.analyses.turns.timing import turn_taking

MINIMUM = 5  # utterances or turns of each speaker
_FEW = f"one answers the other fewer than {FEWEST_REPLIES} times"
# For measures of the whole dialogue, in which the order of a speaker's utterances hardly matters.
_of_whole = partial(PairMeasure, controls=("pseudo",), minimum=MINIMUM, most_draws=39, paced=True)


def _cosine(name: str, label: str) -> PairMeasure:
    return PairMeasure(mean_cosine, directed(name, label), minimum=MINIMUM, why_empty=_FEW)


LEXREP = _of_whole(
    partner_repetition,
    directed("lexrep_partner_rate", "The share of words that the partner had used")
    | directed("charrep_partner_rate", "The share of characters in words that the partner had used"),
    claimed=("lexrep_partner_rate",),
)
SYNREP = _of_whole(
    partner_repetition,
    directed("synrep_partner_rate", "The share of syntactic rules that the partner had used"),
    why_empty="a speaker has no syntactic rules",
)
EXPRESSIONS = _of_whole(
    shared_expressions,
    {
        "expression_variety": "The variety of shared expressions",
        "expression_repetition": "The share of words in shared expressions",
        **directed("expression_reuse", "The share of own words in shared expressions"),
    },
    claimed=("expression_repetition",),
)
RECURRENCE = _of_whole(
    cross_recurrence,
    {
        "recurrence_rate": "The cross-recurrence rate",
        "determinism": "The determinism of cross-recurrence",
        "mean_line": "The mean line of cross-recurrence",
        "line_entropy": "The entropy of cross-recurrence lines",
    },
    why_empty="the two share no run of words",
    claimed=("recurrence_rate",),
)
LEXICAL = _cosine("lexical_cosine", "Turn-to-turn likeness in words")
POS = _cosine("pos_cosine", "Turn-to-turn likeness in parts of speech")
SEMANTIC = _cosine("semantic_cosine", "Turn-to-turn likeness in meaning")
COORDINATION = PairMeasure(
    mean_coordination,
    directed("coordination", "Coordination in function words"),
    minimum=MINIMUM,
    why_empty=f"{_FEW}, or no category of function words is in {MIN_PROMPTS} of the turns that are answered",
)
TURN_TAKING = PairMeasure(
    turn_taking,
    directed("floor_transfer_offset", "The median floor-transfer offset")
    | directed("overlapping_transfers", "The share of floor transfers in overlap")
    | {"overlap": "The share of speech time in which both speak"},
    controls=(),
    why_empty="the speech has no times, or one hardly ever takes the floor from the other",
)
MEASURES = (LEXREP, SYNREP, EXPRESSIONS, RECURRENCE, LEXICAL, POS, SEMANTIC, COORDINATION, TURN_TAKING)
