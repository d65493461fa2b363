"""Where work runs and where its results go."""

from dataclasses import dataclass

from infotalk.options.declare import FLAG, Options, one_of, option, text, whole


@dataclass(frozen=True)
class OutputOptions(Options):
    """Output"""

    output: str | None = option(
        None,
        text("DIR"),
        "The folder in which to save the tables, the figures and the record of the run (run.json).",
        recorded=False,
    )
    format: str = option("csv", one_of("csv", "parquet", "xlsx"), "The file format of the tables.", recorded=False)
    export: str | None = option(
        None,
        one_of("textgrid", "bids", "latex"),
        "Also write the results as tiers for Praat and ELAN (textgrid), the turn-taking events as BIDS event files "
        "(bids), or the claims as a LaTeX table (latex).",
        recorded=False,
    )
    no_figures: bool = option(False, FLAG, "Do not draw figures.", recorded=False)
    quiet: bool = option(False, FLAG, "Do not print the progress or the summary.", recorded=False)
    seed: int = option(0, whole(0), "The seed for all random choices, such as shuffles.")


@dataclass(frozen=True)
class DeviceOptions(Options):
    """Hardware"""

    device: str = option(
        "auto",
        text("auto|cpu|cuda|mps"),
        "Where a neural model runs: on the CPU, an NVIDIA GPU (cuda) or an Apple GPU (mps).",
        recorded=False,
    )
    precision: str = option(
        "float32",
        one_of("float32", "fast"),
        "The value fast uses 16-bit arithmetic on hardware where that is quicker. It changes the scores slightly.",
    )


@dataclass(frozen=True)
class WorkerOptions(Options):
    """Hardware"""

    workers: int = option(1, whole(1), "How many processes share the work on this machine.", recorded=False)
    scheduler: str | None = option(
        None, text("ADDRESS"), "The address of a Dask scheduler, to share the work across a cluster.", recorded=False
    )


@dataclass(frozen=True)
class ReportOptions(Options):
    """The report"""

    no_text: bool = option(
        False,
        FLAG,
        "Leave words and names out of report.html and the figures, so that you can share them. The tables still "
        "contain words and names.",
        recorded=False,
    )
