"""The table of alignment measures."""

from dataclasses import replace
from functools import partial

from infotalk.analyses.alignment.coordination import MIN_PROMPTS, mean_coordination
from infotalk.analyses.alignment.expressions import shared_expressions
from infotalk.analyses.alignment.formulas import cross_recurrence, mean_cosine, partner_repetition
from infotalk.analyses.pairs.formulas import FEWEST_REPLIES, PairMeasure, directed
from infotalk.analyses.turns.timing import NO_OVERLAP, turn_taking

MINIMUM = 5  # utterances or turns of each speaker
_FEW = f"one answers the other fewer than {FEWEST_REPLIES} times"
# For measures of the whole dialogue, in which the order of a speaker's utterances hardly matters.
_of_whole = partial(PairMeasure, controls=("pseudo",), minimum=MINIMUM, most_draws=39, paced=True)
_cosine = partial(PairMeasure, mean_cosine, minimum=MINIMUM, why_empty=_FEW, of_replies=True)

LEXREP = _of_whole(
    partner_repetition,
    directed("lexrep_partner_rate") + directed("charrep_partner_rate"),
    claimed=("lexrep_partner_rate",),
)
SYNREP = _of_whole(partner_repetition, directed("synrep_partner_rate"), why_empty="a speaker has no syntactic rules")
EXPRESSIONS = _of_whole(
    shared_expressions,
    ("expression_variety", "expression_repetition", *directed("expression_reuse")),
    claimed=("expression_repetition",),
)
RECURRENCE = _of_whole(
    cross_recurrence,
    ("recurrence_rate", "determinism", "mean_line", "line_entropy"),
    why_empty="the two share no run of words",
    claimed=("recurrence_rate",),
)
LEXICAL = _cosine(directed("lexical_cosine"))
POS = _cosine(directed("pos_cosine"))
SEMANTIC = _cosine(directed("semantic_cosine"))
COORDINATION = PairMeasure(
    mean_coordination,
    directed("coordination"),
    minimum=MINIMUM,
    why_empty=f"{_FEW}, or no category of function words is in {MIN_PROMPTS} of the turns that are answered",
    of_replies=True,
)
TURN_TAKING = PairMeasure(
    turn_taking,
    (*directed("floor_transfer_offset"), *directed("overlapping_transfers"), "overlap"),
    controls=(),
    why_empty="the speech has no times, or one hardly ever takes the floor from the other",
)
# Where the times cannot show overlap, its columns are empty for a reason of their own.
OFFSETS_ALONE = replace(TURN_TAKING, columns=directed("floor_transfer_offset"))
HIDDEN_OVERLAP = replace(TURN_TAKING, columns=(*directed("overlapping_transfers"), "overlap"), why_empty=NO_OVERLAP)
MEASURES = (LEXREP, SYNREP, EXPRESSIONS, RECURRENCE, LEXICAL, POS, SEMANTIC, COORDINATION, TURN_TAKING)
