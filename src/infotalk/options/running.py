"""Where work runs and where its results go."""

from dataclasses import dataclass

from infotalk.options.declare import FLAG, Options, one_of, option, text, whole


@dataclass(frozen=True)
class OutputOptions(Options):
    """Output"""

    output: str | None = option(None, text("DIR"), "The folder for the tables, figures and run.json.", recorded=False)
    format: str = option("csv", one_of("csv", "parquet", "xlsx"), "The tables' format.", recorded=False)
    export: str | None = option(
        None,
        one_of("textgrid", "bids", "latex"),
        "Also write the results as tiers for Praat and ELAN, the events that turns finds as BIDS files, or the claims "
        "as a LaTeX table.",
        recorded=False,
    )
    no_figures: bool = option(False, FLAG, "Write no PNG and PDF figures.", recorded=False)
    quiet: bool = option(False, FLAG, "Show no progress and no summary.", recorded=False)
    seed: int = option(0, whole(0), "The seed of everything random.")


@dataclass(frozen=True)
class DeviceOptions(Options):
    """Hardware"""

    device: str = option("auto", text("auto|cpu|cuda|mps"), "Where a neural model runs.", recorded=False)
    precision: str = option(
        "float32", one_of("float32", "fast"), "fast multiplies matrices in 16 bits, where that is quicker."
    )


@dataclass(frozen=True)
class WorkerOptions(Options):
    """Hardware"""

    workers: int = option(1, whole(1), "Processes that share the work on this machine.", recorded=False)
    scheduler: str | None = option(
        None, text("ADDRESS"), "A Dask scheduler whose workers share the work.", recorded=False
    )


@dataclass(frozen=True)
class ReportOptions(Options):
    """The report"""

    no_text: bool = option(
        False,
        FLAG,
        "Leave words and names out of report.html and the figures, for sharing. The tables keep them.",
        recorded=False,
    )
