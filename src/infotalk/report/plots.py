"""What a figure is made of, and its colours."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import cycle
from typing import TYPE_CHECKING

import pandas as pd

from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GREY = "#777777"


def speaker_colours(names: Iterable[str]) -> dict[str, str]:
    """Each speaker's or role's colour, in the order of the alphabet."""
    return dict(zip(sorted(names, key=str.casefold), cycle(COLOURS), strict=False))


def role_colours(utterances: pd.DataFrame) -> dict[str, str]:
    """Empty if there are no roles, or too many to tell apart."""
    roles = utterances["role"].dropna().astype("str").unique() if "role" in utterances else ()
    return speaker_colours(roles) if len(roles) < len(COLOURS) else {}


def colours_by_role(role_of: Mapping[str, object], of_role: Mapping[str, str]) -> dict[str, str]:
    """The colours of some speakers: their roles', if each has a role to themselves."""
    colours = {speaker: of_role.get(str(role_of[speaker]), "") for speaker in sorted(role_of)}
    return colours if len(set(colours.values()) - {""}) == len(role_of) else speaker_colours(role_of)


def dialogue_colours(rows: pd.DataFrame, of_role: Mapping[str, str]) -> dict[str, str]:
    """The colours of one dialogue's speakers."""
    firsts = rows.drop_duplicates("speaker").reindex(columns=["speaker", "role"])
    return colours_by_role(dict(zip(firsts["speaker"], firsts["role"], strict=True)), of_role)


def cut(label: object, width: int) -> str:
    """A user's label, with no more letters than there is room for."""
    text = str(label)
    return text if len(text) <= width else text[: width - 1] + "…"


def explain(part: "Artist", sentence: str) -> None:
    """Add a sentence to the caption of the figure that this is a `part` of.

    Whatever is drawn only for some results explains itself in this way, so that no caption promises what is not there.
    """
    figure = part.get_figure(root=True)
    assert figure is not None
    if sentence not in (caption := str(figure.get_label())):
        figure.set_label(f"{caption} {sentence}".strip())


def draw_band(axes: "Axes", x: pd.Series, rows: pd.DataFrame, *, colour: str, prefix: str = "") -> None:
    """Shade the intervals of some means, if they have any. The ends are in the columns `low` and `high`."""
    low, high = rows[f"{prefix}low"], rows[f"{prefix}high"]
    if (low.notna() & low.shift().notna()).any():
        axes.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0)
        explain(axes, "The bands are 95% intervals over dialogues.")


@dataclass(frozen=True)
class Plot:
    """A figure: its file's name, the opening of its caption, the tables that it needs, and how to draw it.

    `draw` gets an empty figure, and leaves it empty if there is nothing to show.
    """

    name: str
    caption: str
    needs: tuple[str, ...]
    draw: Callable[["Figure", Tables, Details], None]
    is_folded: bool = False  # the page shows it only when asked
    is_uncontrolled: bool = False  # it lacks the controls of a claim on the same matter, so it is folded and says so
    applies: Callable[[Tables], bool] = lambda tables: True
