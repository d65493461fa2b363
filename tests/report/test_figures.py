"""A user's text stays text in a figure."""

from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import infotalk
from infotalk.report.drawing import draw
from infotalk.report.plots import Plot


def drawn(function):
    """The figure after it was saved as a user would save it, outside our own style."""
    figure = draw(Plot("test", "", (), lambda figure, *_: function(figure.subplots())), {}, {})
    figure.savefig(BytesIO(), format="png", dpi=30)
    return figure


@pytest.mark.parametrize("name", ["gave_$5_or_$10", r"$\nothing$ and \$"])
def test_no_part_of_a_figure_takes_dollar_signs_for_a_formula(name):
    def everywhere(axes):
        axes.barh(["plain", name], [1, 2], label=name)  # The ticks of categories are made late.
        axes.set(xlabel=f"SDs of {name} here", ylabel=name, title=name)
        axes.legend()

    figure = drawn(everywhere)
    rendered = [text._preprocess_math(text.get_text()) for text in figure.findobj(Text) if "$" in text.get_text()]
    assert len(rendered) >= 5
    assert all(name in text and not is_formula for text, is_formula in rendered)


def test_a_long_label_with_dollar_signs_is_still_wrapped():
    figure = drawn(lambda axes: axes.set_xlabel("gave_$5_or_$10 and more " * 8))
    assert figure.axes[0].xaxis.label.get_window_extent().width <= figure.bbox.width


def test_an_outcome_named_with_dollar_signs_gets_its_figures(tmp_path):
    features = pd.DataFrame({"dialogue": list("abcdefghijkl"), "paid_$1_or_$2": np.arange(12.0)})
    outcomes = features[["dialogue"]].assign(**{"gave_$5_or_$10": np.sin(np.arange(12))})
    infotalk.predict(features, outcomes=outcomes, permutations=0, output=tmp_path, quiet=True)
    assert {"effects", "outcome_measures"} <= {path.stem for path in tmp_path.glob("figures/*.png")}
