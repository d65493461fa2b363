"""What every measure between two speakers shares: who is paired with whom, and the chance controls."""

from dataclasses import dataclass
from functools import partial

from infotalk.catalogue.declarations import PEOPLE, SMALL, Analysis, ClaimKind, Measure, Step, lazily_from
from infotalk.options.declare import Options, names, option, whole
from infotalk.store.records import Signed

lazy = lazily_from(__package__)


@dataclass(frozen=True)
class ControlOptions(Options):
    """Chance controls"""

    draws: int = option(
        200,
        whole(0),
        "How many times each pair's talk is shuffled, and the most strangers (speakers from other dialogues) that "
        "each pair is compared with. The value 0 turns both controls off.",
    )
    match: tuple[str, ...] = option(
        (),
        names("COLS"),
        "Take strangers only from dialogues that have the same values in these columns, such as the same task.",
    )


class Controlled(Signed):
    """The part of a step's record that says how its pair measures were controlled."""

    draws: int
    matched: bool


MATCHED_PSEUDO = "matched pseudo"  # what `claims` calls the pseudo control under --match
SHUFFLE_AND_NEARBY = "shuffle and nearby turns"  # the controls of a claim of order that is tested in stretches

# Their negligible sizes are in SDs of the dialogues.
# A claim's label is only its measure's name in words, which releases and scripts spell differently.
_kind = partial(ClaimKind, negligible=SMALL, needs="two speakers who both say enough", is_named_by_label=False)
ORDER = _kind("order", wording=lazy("report:order_wording"), control="shuffle and pseudo")
PARTNER = _kind("partner", wording=lazy("report:partner_wording"), control="pseudo")


_EQUALITY = Measure(
    "participation_equality",
    "the equality of the speakers' shares",
    unit="from 0 to 1",
    family="length",
    is_amount=True,
)

ANALYSIS = Analysis(
    steps=(
        Step(
            name="pairs",
            title="Pairs",
            function=lazy("step:add_pairs"),
            kind="support",
            reads=PEOPLE,
            tables=("pairs", "controls"),
            claims=(ORDER, PARTNER),
        ),
    ),
    measures=(_EQUALITY,),
    sum_up=lazy("tables:sum_up"),
    methods=lazy("report:control_methods"),
)
