"""`--first`: a run that knows nothing but each dialogue's opening."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd

from infotalk.errors import Note, OptionError
from infotalk.measures.information import COLUMNS, normalise, summarise_information
from infotalk.measures.summaries import amounts_of_talk
from infotalk.pipeline.run import KEYS, Run
from infotalk.store.tables import Tables


def opening_size(utterances: pd.DataFrame, first: str) -> tuple[float, str]:
    """The amount and unit that a value of `--first` means for this corpus."""
    size, timed = float(first.rstrip("su")), "start" in utterances and utterances["start"].notna().any()
    if first.endswith("u") or not (timed or first.endswith("s") or size % 1):
        return size, "utterance"
    untimed = utterances.groupby("dialogue")["start"].count().eq(0).sum() if timed else utterances["dialogue"].nunique()
    if untimed:
        raise OptionError(
            f"--first {first} is in seconds, and {untimed:,} of the dialogues have no times. For utterances, add u"
        )
    return size, "second"


def in_opening(utterances: pd.DataFrame, size: float, unit: str) -> pd.Series:
    """The utterances before the first one that is not over by then. Time runs from a dialogue's first start."""
    dialogues = utterances["dialogue"]
    if unit == "utterance":
        return dialogues.groupby(dialogues).cumcount() < size
    over = utterances.filter(["start", "end"]).max(axis=1) - utterances["start"].groupby(dialogues).transform("min")
    # An utterance without times is known to be early enough only if a later one is.
    return (over.groupby(dialogues).bfill() <= size).groupby(dialogues).cummin()


def _words_until(words: Tables, last: pd.Series) -> Iterator[pd.DataFrame]:
    for piece in words.pieces("words"):
        yield piece[piece["position"] <= last.reindex(piece["dialogue"]).to_numpy()].reset_index(drop=True)


def _keep_scores(early: Run, per: str) -> None:
    """An utterance's bits depend on nothing after it; their normalised forms and summaries do."""
    table = early.utterances.reindex(columns=dict.fromkeys([*early.utterances, *COLUMNS]))
    scored = table[table["h_alone"].notna()]
    lengths = scored["text"].str.normalize("NFC").str.len() if per == "character" else scored[f"n_{per}s"]
    norms = {f"{name}_norm": normalise(scored[name], lengths) for name in ("h_alone", "h_context")}
    early.put("utterances", table.assign(**norms))
    for name in ("speakers", "dialogues"):
        early.add_columns(name, summarise_information(early.utterances, KEYS[name]), "information")


def opening_run(run: Run, size: float, unit: str) -> Run:
    """A run of its own over the openings, with none of the measures of the whole dialogues."""
    table = run.utterances[in_opening(run.utterances, size, unit)].reset_index(drop=True)
    if table.empty:
        raise OptionError(f"--first: no utterance is over within {size:g} seconds. Give more")
    about, known = run.details.get("information", {}), {"corpus": run.details["corpus"]}
    early = replace(run, tables=Tables({"utterances": table}), details=known, measures={}, notes=[])
    if "words" in run.tables:
        last = table.groupby("dialogue")["position"].max()
        early.put("words", partial(_words_until, Tables({"words": run.tables.held["words"]}), last))
    for name, amount in zip(("speakers", "dialogues"), amounts_of_talk(table), strict=True):
        given = run.tables[name].drop(columns=list(run.measures[name]), errors="ignore")
        early.put(name, amount[KEYS[name]].merge(given))
        early.add_columns(name, amount, "length")
    dialogues = run.tables["dialogues"]["dialogue"]
    lost = dialogues[~dialogues.isin(table["dialogue"])]
    run.note(Note("prediction", name, "it has no utterance within --first") for name in lost)
    if about.get("model", {}).get("name") == "ngram":  # it learnt from the whole dialogues, and is quick to redo
        early.put("utterances", table.drop(columns=COLUMNS, errors="ignore"))
    elif "h_alone" in table:
        _keep_scores(early, about.get("per", "word"))
        early.details.update({"information": about} if about else {})
    return early
