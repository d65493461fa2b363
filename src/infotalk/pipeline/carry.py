"""What a run takes over from the results that are its input. Nothing stale is taken."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import fields

import pandas as pd

from infotalk.corpus.earlier import Earlier
from infotalk.corpus.reading import Corpus
from infotalk.errors import Note
from infotalk.measures.information import COLUMNS, information
from infotalk.options.read import ReadOptions
from infotalk.pipeline.run import Run
from infotalk.store.tables import Tables

_IN_HISTORY = ("command", "signature", "changed", "settings", "inputs")
_READING = {declared.name for declared in fields(ReadOptions)}


def carry_history(run: Run, earlier: list[Earlier]) -> None:
    for one in earlier:
        run.history += deepcopy([*one.record["history"], {key: one.record[key] for key in _IN_HISTORY}])


def carry_everything(run: Run, earlier: Earlier) -> None:
    """Take over a result whose rows are unchanged. Its tables stay where they are until they are asked for."""
    run.tables.held.update({name: table for name, table in earlier.tables.held.items() if name != "notes"})
    run.details.update(deepcopy(earlier.record["details"]))
    run.measures.update(deepcopy(earlier.record["measures"]))
    run.note(Note(*row) for row in earlier.tables["notes"].fillna("").itertuples(index=False))


def _scores_hold(run: Run, corpus: Corpus) -> bool:
    """Whether the input's scores are of this text, cover all of it, and come from one model."""
    table = run.utterances
    if not corpus.same_text or not set(COLUMNS) <= set(table) or table["n_words"].isna().any():
        return False
    abouts = [one.record["details"].get("information", {}) for one in corpus.earlier]
    alike = all((one.get("model"), one.get("per")) == (abouts[0].get("model"), abouts[0].get("per")) for one in abouts)
    return alike and len(abouts) in (0, sum(corpus.about["formats"].values()))


def _renormalised(table: pd.DataFrame) -> pd.DataFrame:
    """Normalised values rest on the corpus's means, which change with its rows."""
    scored = table[table["h_alone"] > 0]
    lengths = (scored["bits_alone"] / scored["h_alone"]).round().astype(int)
    values = information(scored[["bits_alone", "bits_context"]], lengths)
    return table.assign(h_alone_norm=values["h_alone_norm"], h_context_norm=values["h_context_norm"])


def _without(words: Tables, stale: set[str]) -> Iterator[pd.DataFrame]:
    return (piece.drop(columns=list(stale), errors="ignore") for piece in words.pieces("words"))


def _forget_settings(run: Run) -> None:
    """So that the signature does not name a model whose scores are gone."""
    for entry in run.history:
        entry["changed"] = {key: value for key, value in entry["changed"].items() if key in _READING}


def carry_scores(run: Run, corpus: Corpus) -> bool:
    """Drop what was computed on other rows than these, but for scores that still hold. True if there are such."""
    table, hold = run.utterances, _scores_hold(run, corpus)
    stale = {
        name for one in corpus.earlier for name in one.computed() if name not in one.new_columns(run.peek(ReadOptions))
    }
    stale_words = {name for one in corpus.earlier for name in one.computed("words")}
    if hold:
        stale -= set(COLUMNS)
        stale_words = {name for name in stale_words if not name.startswith("bits_")}
    elif "text" in table and set(COLUMNS) <= set(table):
        stale |= set(COLUMNS)
    run.put("utterances", table.drop(columns=list(stale), errors="ignore"))
    if stale_words:
        words = Tables({"words": run.tables.held["words"]})
        run.put("words", lambda: _without(words, stale_words))
    left = {name for one in corpus.earlier for name in one.record["details"]} - {"corpus"}
    left |= {"information"} if "h_alone" in table else set()
    if hold and corpus.earlier:
        run.put("utterances", _renormalised(run.utterances))
        if about := corpus.earlier[0].record["details"].get("information"):
            run.details["information"] = deepcopy(about) | {"oov_rate": None}
        why = "kept, each from the context that it had then. Give --model to score these rows afresh"
        run.note([Note("earlier scores", "", why)])
    if left := left - ({"information"} if hold or "h_alone" in run.utterances else set()):
        run.note([Note("earlier results", ", ".join(sorted(left)), "left behind, since they were of other rows")])
    if not hold:
        _forget_settings(run)
    return hold


def drop_analyses(run: Run) -> None:
    """Before scoring again, go back to the corpus as it was read: all else may rest on the old scores."""
    read, held = run.details["corpus"]["columns"], run.tables.held
    words = Tables({"words": held["words"]})
    run.tables.held = {name: held[name] for name in ("utterances", "speakers", "dialogues")}
    run.put("utterances", run.utterances.filter(read["utterances"]))
    run.put("words", lambda: (piece.filter(read["words"]) for piece in words.pieces("words")))
    measures, run.measures = run.measures, {}
    for name in ("speakers", "dialogues"):
        run.measures[name] = {column: family for column, family in measures[name].items() if family == "length"}
        run.put(name, run.tables[name].drop(columns=list(measures[name].keys() - run.measures[name].keys())))
    run.details, run.notes = {"corpus": run.details["corpus"]}, []
    _forget_settings(run)
