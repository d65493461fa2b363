"""What a user is told when something goes wrong or is left out."""

import importlib
from types import ModuleType
from typing import NamedTuple


class InfotalkError(Exception):
    """A fault that the user can mend. The message says where, what and how; the exit status is 2."""


class InputError(InfotalkError):
    """A file or table that cannot be read as it is."""


class OptionError(InfotalkError):
    """An option whose value is not allowed."""


class ModelError(InfotalkError):
    """A model that cannot be found, loaded or used for this job."""


class OutputError(InfotalkError):
    """Results that cannot be written where they were asked for."""


class NotApplicableError(InfotalkError):
    """The input lacks what a whole step needs. `analyze` notes it and goes on."""


class NeedsTextError(NotApplicableError):
    """What the input lacks is the words that were said."""


SKIPPED = "skipped"  # the `where` of a note on a step that `analyze` left out, and the `what` of one on a file


class Note(NamedTuple):
    """A row of the `notes` table: something skipped or left empty."""

    what: str
    where: str
    why: str


def missing_extra(module: str, extra: str) -> NotApplicableError:
    return NotApplicableError(
        f"this needs the '{extra}' extra ({module} is missing). In the infotalk folder, run: pip install \".[{extra}]\""
    )


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module of an optional extra, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise missing_extra(module, extra) from error
