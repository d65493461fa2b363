"""Turn-taking: the user's own labels and words."""

from dataclasses import dataclass

from infotalk.options.declare import Options, assignments, option, text


@dataclass(frozen=True)
class TurnOptions(Options):
    """Turn-taking"""

    acts: tuple[tuple[str, str], ...] = option(
        (),
        assignments("KIND=LABEL"),
        "Your labels in the act column, in place of the detectors: backchannel=b,bk,question=qy. "
        "The other kinds are repair and interruption.",
    )
    turn_words: str | None = option(
        None, text("FILE"), "Your own words, in place of the built-in groups: a line a group, as 'backchannel: mm, ja'."
    )
