"""Who carries the talk: the shares of speakers and roles, and their course over a dialogue."""

from infotalk.catalogue.declarations import (
    NEEDS_VALUES,
    PEOPLE,
    Analysis,
    ClaimKind,
    Step,
    lazily_from,
)

lazy = lazily_from(__package__)


_NEGLIGIBLE_SHARE = 0.03  # of the words

SHARE = ClaimKind(
    "share",
    wording=lazy("report:share_wording"),
    control="an equal share",
    negligible=_NEGLIGIBLE_SHARE,
    family="amount",
)
SHARE_CHANGE = ClaimKind(
    "share_change",
    wording=lazy("report:share_change_wording"),
    control="the rest of the dialogue",
    negligible=_NEGLIGIBLE_SHARE,
    family="amount",
)
DOMINANCE = ClaimKind(
    "dominance",
    wording=lazy("report:dominance_wording"),
    control="an equal share",
    negligible=_NEGLIGIBLE_SHARE,
    family="amount",
)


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
