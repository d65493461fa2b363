"""Whether a claim holds under other settings, or in other corpora. It reads results, and runs nothing."""

from infotalk.catalogue.declarations import Analysis, Command, Step, lazily_from
from infotalk.store.records import Signed

lazy = lazily_from(__package__)


class Robustness(Signed):
    """`hides_names` is true if one of the results was made with `--no-text`."""

    n_results: int
    n_corpora: int
    hides_names: bool


_ROBUSTNESS = Command(
    name="robustness",
    summary="Compare several results, to see which findings hold under other settings or in other corpora.",
    steps=("robustness",),
    reads_corpus=False,
    keeps_corpus=False,
    without=("export", "seed"),
    prints=("robustness",),
    main=("output",),
    tables={"robustness": "a row for each claim and result, with the settings that set that result apart"},
    example="""
    >>> as_typed = infotalk.turns("examples/talks")
    >>> by_turn = infotalk.turns("examples/talks", unit="turn")
    >>> infotalk.robustness(as_typed, by_turn).robustness["differs"].unique().tolist()
    ['unit: as-is', 'unit: turn']
    """,
)

ANALYSIS = Analysis(
    steps=(
        Step(
            name="robustness",
            title="Robustness",
            function=lazy("step:add_robustness"),
            kind="support",
            section=lazy("report:SECTION"),
            tables=("robustness",),
        ),
    ),
    commands=(_ROBUSTNESS,),
)
