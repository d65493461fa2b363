"""The figures on information."""

from typing import TYPE_CHECKING

from infotalk.analyses.information.formulas import length_bins
from infotalk.analyses.information.word_noun import word_noun
from infotalk.analyses.training import report as training
from infotalk.report.plots import Plot
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _per(tables: Tables, details: Details) -> str:
    """What `h_alone` and `h_context` divide bits by."""
    per = details["information"]["per"]
    return word_noun(tables, details) if per == "word" else per


def _by_length(figure: "Figure", tables: Tables, details: Details) -> None:
    scored = tables["utterances"][["n_words", "h_alone", "h_context"]].dropna(subset="h_alone")
    bins = scored.groupby(length_bins(scored["n_words"].to_numpy()))
    if bins.ngroups < 2:
        return
    axes, lengths = figure.subplots(), bins["n_words"].mean()
    for column, label, marker in (("h_alone", "alone", "o-"), ("h_context", "in context", "s-")):
        if scored[column].notna().any():
            axes.plot(lengths, bins[column].mean(), marker, markersize=3, label=label)
            axes.fill_between(lengths, bins[column].quantile(0.25), bins[column].quantile(0.75), alpha=0.15)
    axes.set(
        xscale="log",
        xlabel=f"{word_noun(tables, details).capitalize()}s in the utterance",
        ylabel=f"Bits a {_per(tables, details)}",
    )
    axes.set_xticks([tick for tick in (1, 2, 3, 5, 10, 20, 50, 100, 200, 500) if tick <= 1.3 * lengths.max()])
    axes.xaxis.set(major_formatter="{x:g}", minor_formatter="")
    axes.set_ylim(bottom=0)
    axes.legend()


PLOTS = (
    *training.SECTION.plots,
    Plot(
        "information_by_length",
        "The lines show the mean information of utterances of each length. The middle half of the utterances lie "
        "in the shade.",
        ("utterances",),
        _by_length,
    ),
)
