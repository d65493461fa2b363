"""Who carries the talk: the shares of speakers and roles, and their course over a dialogue."""

from infotalk.catalogue.declarations import NEEDS_VALUES, PEOPLE, Analysis, ClaimKind, Step, lazily_from

lazy = lazily_from(__package__)


def _of_shares(name: str, wording: str, control: str) -> ClaimKind:
    """A kind of claim about a share of the words, in which three percentage points are negligible."""
    return ClaimKind(name, wording=lazy(wording), control=control, negligible=0.03, family="amount")


SHARE = _of_shares("share", "report:share_wording", "an equal share")
SHARE_CHANGE = _of_shares("share_change", "report:share_change_wording", "the rest of the dialogue")
DOMINANCE = _of_shares("dominance", "report:dominance_wording", "an equal share")

ANALYSIS = Analysis(
    steps=(
        Step(
            name="roles",
            title="Who carries the talk",
            function=lazy("step:add_roles"),
            kind="analysis",
            section=lazy("report:SECTION"),
            needs=("flow",),
            reads=PEOPLE,
            tables=("course",),
            claims=(SHARE, SHARE_CHANGE, DOMINANCE),
            hint=NEEDS_VALUES,
        ),
    ),
)
