"""An invented analysis, which a test adds to a copy of the package: are farewells longer than greetings?"""

from dataclasses import dataclass

from infotalk.catalogue.declarations import Analysis, ClaimKind, Command, Measure, Step, lazily_from
from infotalk.options.declare import Options, option, whole

lazy = lazily_from(__package__)


@dataclass(frozen=True)
class FarewellOptions(Options):
    """Farewells"""

    closing: int = option(1, whole(1), "How many of the last utterances are the farewell.")


LONGER = ClaimKind("longer", wording=lazy("report:wording"), control="the greeting", negligible=1, family="farewells")

ANALYSIS = Analysis(
    steps=(
        Step(
            name="farewells",
            title="Farewells",
            function=lazy("step:add_farewells"),
            section=lazy("report:SECTION"),
            options=(FarewellOptions,),
            claims=(LONGER,),
        ),
    ),
    commands=(Command(name="farewells", summary="Measure farewells.", steps=("farewells",), prints=("dialogues",)),),
    measures=(Measure("farewell", "the length of the farewell", unit="letters", family="farewells"),),
)
