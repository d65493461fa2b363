"""The rhythms of the speakers' information: spectra, their overlap, and relative phase."""

from dataclasses import dataclass

from infotalk.analyses.information.spec import Analysed, ValueOptions
from infotalk.analyses.pairs.spec import Controlled, ControlOptions
from infotalk.catalogue.declarations import (
    CONTROL_TABLES,
    NEEDS_VALUES,
    Analysis,
    ClaimKind,
    Command,
    Measure,
    Step,
    lazily_from,
)
from infotalk.options.declare import FLAG, Options, option

lazy = lazily_from(__package__)


@dataclass(frozen=True)
class SpectraOptions(Options):
    """Spectra"""

    as_published: bool = option(
        False,
        FLAG,
        "Compute relative phase without first removing each series' mean and trend, as Xu and Reitter (2017) did.",
    )


class SpectraRecord(Analysed, Controlled):
    as_published: bool


# Its negligible size is in the spectrum's slope.
SLOW_CHANGES = ClaimKind(
    "slow_changes", wording=lazy("report:slow_changes_wording"), control="white noise", negligible=0.1, family="spectra"
)


_MEASURES = (
    Measure(
        "pso",
        "power spectrum overlap",
        unit="share",
        family="spectra",
        beyond_chance="the two speakers' {value} rises and falls at {more} similar rates than chance would give",
    ),
    Measure(
        "pso_shape",
        "power spectrum overlap at equal variances",
        unit="share",
        family="spectra",
        beyond_chance="the two speakers' {value} rises and falls at {more} similar rates than chance "
        "would give, if their swings are scaled alike",
    ),
    Measure(
        "rp_mean",
        "mean relative phase",
        unit="radians",
        family="spectra",
        beyond_chance="the two speakers' {value} rises and falls {less} in step than chance would give",
    ),
    Measure("rp_median", "median relative phase", unit="radians", family="spectra"),
    Measure("rp_max", "maximum relative phase", unit="radians", family="spectra"),
)

_SPECTRA = Command(
    name="spectra",
    summary="Test whether two speakers' information rises and falls in the same rhythm.",
    steps=("overlap", "spectra"),
    prints=("pairs",),
    main=("model", "value", "draws", "match"),
    tables={"pairs": "each pair's spectral overlap (pso) and relative phase (rp_mean)", **CONTROL_TABLES},
    example="""
    >>> pairs = infotalk.spectra("examples/talks", model="ngram", draws=19).pairs
    >>> bool(pairs["pso"].between(0, 1).all())
    True
    """,
)

ANALYSIS = Analysis(
    steps=(
        Step(
            name="overlap",
            title="Spectral overlap",
            function=lazy("step:add_overlap"),
            kind="measure",
            options=(ValueOptions, SpectraOptions, ControlOptions),
            needs=("information", "pairs"),
            reads=("value",),
            told_under="spectra",
        ),
        Step(
            name="spectra",
            title="Spectra",
            function=lazy("step:add_spectra"),
            kind="analysis",
            section=lazy("report:SECTION"),
            needs=("overlap",),
            tables=("spectra", "stationarity", "white_noise", "mean_spectra"),
            claims=(SLOW_CHANGES,),
            hint=NEEDS_VALUES,
        ),
    ),
    commands=(_SPECTRA,),
    measures=_MEASURES,
)
