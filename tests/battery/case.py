"""One row of the battery: a corpus, what is run on it, and the claims that it is about."""

from collections.abc import Callable
from typing import NamedTuple


class Case(NamedTuple):
    """`claims` are kinds, or `kind:measure`. A `slow` case gets that share of the runs, or one, and no quick run.

    A plant with `added_sections` is judged by how often it is found without those sections, and not by a fixed rate.
    """

    name: str
    claims: str
    run: Callable
    slow: float = 0
    added_sections: tuple[str, ...] = ()
