"""The look that all figures share."""

import warnings
from contextlib import AbstractContextManager
from io import BytesIO
from pathlib import Path

import matplotlib
from cycler import cycler
from matplotlib.figure import Figure
from matplotlib.text import Text

from infotalk.report.plots import COLOURS

_DOTS_AN_INCH = 150


def styled() -> AbstractContextManager[None]:
    return matplotlib.rc_context(
        {
            "axes.prop_cycle": cycler(color=COLOURS),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titley": 1.0,  # Left to itself, matplotlib measures every tick again to place a title.
            "axes.unicode_minus": False,  # As in the sentences. With the other sign, a PDF embeds its font twice.
            "figure.autolayout": False,
            "figure.constrained_layout.use": False,
            "font.size": 9,
            "legend.frameon": False,
            "pdf.fonttype": 42,
            # A user's label with dollar signs is text, not a formula.
            "text.parse_math": False,
        }
    )


class _Figure(Figure):
    def _repr_png_(self) -> bytes:
        """Notebooks show it even where pyplot was never imported."""
        image = BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def new_figure() -> Figure:
    return _Figure(figsize=(7, 3.6), layout="constrained")


def finish_labels(figure: Figure) -> None:
    """Wrap the labels of the x axes, and keep all labels plain text wherever the figure is shown. Needs `styled`."""
    for axes in figure.axes:
        # Ticks are made on demand, and those made later, outside the style, would read dollar signs as a formula.
        axes.xaxis.get_major_ticks()
        axes.yaxis.get_major_ticks()
        # Long tick labels can push this label over the edge. Wrapping ignores `text.parse_math`, so the dollar signs
        # are escaped, and parsing is turned on to take the backslashes out again.
        label = axes.xaxis.label
        label.set(text=label.get_text().replace("$", r"\$"), parse_math=True, wrap=True)


def _without_ligatures(figure: Figure) -> None:
    """From matplotlib 3.11, a ligature such as "fi" makes a PDF embed its font twice, and embedding is slow."""
    if hasattr(Text, "set_fontfeatures"):
        for text in figure.findobj(Text):
            text.set_fontfeatures(["-liga"])


def save(figure: Figure, stem: Path) -> None:
    """Write a figure as PNG and PDF."""
    with styled(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        _without_ligatures(figure)
        figure.set_dpi(_DOTS_AN_INCH)
        # With a layout engine, each file would cost a rehearsal of the whole drawing. So it runs once and is removed.
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)
        figure.savefig(stem.with_suffix(".png"), dpi=_DOTS_AN_INCH)
        figure.savefig(stem.with_suffix(".pdf"), metadata={"CreationDate": None})
