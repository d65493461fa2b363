"""One row of the battery: a corpus, what is run on it, and the claims that it is about."""

from collections.abc import Callable
from typing import NamedTuple


class Case(NamedTuple):
    """`claims` are kinds, or `kind:measure`. A `slow` case gets that share of the runs, or one, and no quick run."""

    name: str
    claims: str
    run: Callable
    slow: float = 0
