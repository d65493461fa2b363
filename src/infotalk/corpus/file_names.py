"""File names as text. A name's bytes need not be UTF-8, but all that is written to a table must be."""

import os
import re
from pathlib import Path

_UNDECODED = re.compile("[\udc80-\udcff]")  # how Python holds a byte of a name that is not UTF-8


def legible(name: object) -> str:
    """A path, or a text that has one in it, with its stray bytes read as Latin-1."""
    text = str(name)
    return text if text.isascii() else _UNDECODED.sub(lambda byte: chr(ord(byte[0]) - 0xDC00), text)


def on_disk(name: str) -> Path:
    """The path that `legible` wrote as this name."""
    path = Path(name)
    if path == path.parent or os.path.exists(path):  # noqa: PTH110 (pathlib raises for a name that is too long)
        return path
    folder = on_disk(str(path.parent))
    others = (other for other in folder.glob("*") if legible(other.name) == path.name)
    return next(others, folder / path.name)
