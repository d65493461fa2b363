"""Language shares and switches, which need no model."""

import re

import pandas as pd

from infotalk.analyses.gain import switches
from infotalk.analyses.gain.spec import Languages, SwitchOptions
from infotalk.engine.run import Run
from infotalk.errors import NotApplicableError
from infotalk.models.tagging.language_id import language_code
from infotalk.store.tables import KEYS

_A_FEW = 0.1


def other_language(run: Run, code: str) -> str | None:
    """The commonest language tag but `code`, if such tags are on more than a few of the words or utterances."""
    for name in ("words", "utterances"):
        if "language" in run.tables.columns(name):
            shares = run.tables[name]["language"].dropna().astype(str).value_counts(normalize=True)
            others = shares.loc[[code not in map(language_code, re.split("[&+]", tag)) for tag in shares.index]]
            return others.index[0] if others.sum() > _A_FEW else None
    return None


def has_languages(run: Run) -> bool:
    """Whether words or utterances are tagged with more than one language."""
    if "language" in run.tables.columns("words"):
        return bool(run.tables["words"]["language"].nunique() > 1)
    return "words" in run.tables and "language" in run.utterances and run.utterances["language"].nunique() > 1


def add_languages(run: Run) -> Languages:
    """Mark the switches in `words` and `utterances`, and count them."""
    if not has_languages(run):
        raise NotApplicableError(run.step.hint)
    keys, reading = KEYS["utterances"], run.options(SwitchOptions).undetermined
    known = run.tables["words"]
    inherited = ["speaker"] if "language" in known else ["speaker", "language"]
    words = known.drop(columns="speaker", errors="ignore").merge(run.utterances[keys + inherited], "left", on=keys)
    words["language"] = words["language"].astype(pd.StringDtype(na_value=float("nan")))
    words["is_switch"] = switches.find_switches(words, reading)
    run.add_columns("words", words[["is_switch"]])
    run.add_columns("utterances", marked := switches.utterance_switches(words))
    run.put("switch_counts", switches.switch_counts(marked))
    run.put("languages", switches.language_shares(words))
    for name in ("speakers", "dialogues"):
        run.add_measures(name, switches.switch_rates(words, KEYS[name]))
    return {"undetermined": reading}
