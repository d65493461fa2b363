"""Information against utterance length: the dependence that the normalised columns take out."""

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter

from infotalk.measures.information import length_bins
from infotalk.report.sections import Details, Plot
from infotalk.store.tables import Tables


def _by_length(figure: Figure, tables: Tables, details: Details) -> None:
    scored = tables["utterances"][["n_words", "h_alone", "h_context"]].dropna(subset="h_alone")
    bins = scored.groupby(length_bins(scored["n_words"].to_numpy()))
    if bins.ngroups < 2:
        return
    axes, lengths = figure.subplots(), bins["n_words"].mean()
    for column, label, marker in (("h_alone", "alone", "o-"), ("h_context", "in context", "s-")):
        if scored[column].notna().any():
            axes.plot(lengths, bins[column].mean(), marker, markersize=3, label=label)
            axes.fill_between(lengths, bins[column].quantile(0.25), bins[column].quantile(0.75), alpha=0.15)
    axes.set(xscale="log", xlabel="Words in the utterance", ylabel=f"Bits a {details['information']['per']}")
    axes.set_xticks([tick for tick in (1, 2, 3, 5, 10, 20, 50, 100, 200, 500) if tick <= 1.3 * lengths.max()])
    axes.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    axes.set_ylim(bottom=0)
    axes.legend()


PLOTS = (
    Plot(
        "information_by_length",
        "Mean information by utterance length; bands hold the middle half of the utterances.",
        ("utterances",),
        _by_length,
    ),
)
