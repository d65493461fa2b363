"""What the user has in place of the detectors: labels of their own, and words of their own."""

import pandas as pd

from infotalk.analyses.turns.marks import GROUPS, KINDS
from infotalk.analyses.turns.spec import TurnOptions
from infotalk.corpus.files import disk_file
from infotalk.corpus.keywords import Groups, parse_keywords
from infotalk.corpus.readers.columns import quoted
from infotalk.engine.run import Run
from infotalk.errors import InputError, OptionError

_TRUTHS = dict.fromkeys(["true", "1", "1.0", "yes"], True) | dict.fromkeys(["false", "0", "0.0", "no"], False)


def own_words(run: Run) -> Groups:
    if not (path := run.options(TurnOptions).turn_words):
        return {}
    groups = parse_keywords(disk_file(path, run.log).text, path)
    if unknown := [name for name in groups if name not in GROUPS]:
        raise InputError(
            f"{path}: {unknown[0]!r} is no group of words. Start each line with one of {', '.join(GROUPS)}, "
            "as: backchannel: mm, ja"
        )
    return groups


def _from_column(column: pd.Series) -> pd.Series:
    cells = column.astype("str").str.strip().str.lower().replace("", None)
    if len(others := cells[cells.notna() & ~cells.isin(list(_TRUTHS))]):
        raise InputError(
            f"the column {column.name} has {others.iloc[0]!r}. Give it true and false or 1 and 0, or another name"
        )
    return cells.map(_TRUTHS).astype("boolean")


def _from_acts(run: Run) -> dict[str, pd.Series]:
    named = run.options(TurnOptions).acts
    if not named:
        return {}
    if unknown := [kind for kind, _ in named if kind not in KINDS]:
        raise OptionError(f"--acts has the kind {unknown[0]!r}; it takes {', '.join(KINDS)}, as: backchannel=b,bk")
    if "act" not in run.utterances:
        raise OptionError("--acts needs a column of dialogue acts, and the input has none. Name it: --columns act=COL")
    acts, marks = run.utterances["act"].astype("str").replace("", None), {}
    for kind in dict(named):
        labels = [label for one, label in named if one == kind]
        marks[f"is_{kind}"] = acts.isin(labels).astype("boolean").where(acts.notna())
        if not marks[f"is_{kind}"].any() and not run.purpose:  # a part of the corpus may well lack them
            raise OptionError(
                f"--acts: no utterance has the act {quoted(labels)}. "
                f"The commonest are {quoted(acts.value_counts().index[:6])}"
            )
    return marks


def own_marks(run: Run) -> dict[str, pd.Series]:
    """The marks that `--acts` gives, or else a column of the mark's name. An unlabelled utterance stays empty."""
    read, marks = run.details["corpus"]["columns"]["utterances"], {}
    for name in (f"is_{kind}" for kind in KINDS):
        # Once this step has been taken, the user's column has made room for ours.
        if column := next((one for one in (name, f"{name}_input") if one in read), None):
            marks[name] = _from_column(run.utterances[column])
    return {name: one for name, one in marks.items() if one.notna().any()} | _from_acts(run)
