"""Where scores go in a result, whether they were just made or came with the input."""

from collections.abc import Mapping
from operator import itemgetter
from typing import Any

import pandas as pd

from infotalk.analyses.information.formulas import COLUMNS, renormalised, summarise_information
from infotalk.analyses.information.spec import ModelOptions
from infotalk.corpus.reading import Corpus
from infotalk.engine.run import Run
from infotalk.errors import Note
from infotalk.options.context import ContextOptions
from infotalk.store.tables import KEYS, Table, changed, pieces_of
from infotalk.version import __version__

WORD_COLUMNS = ["bits_alone", "bits_context", "bits_context_corrected"]


def add_information(run: Run, scores: pd.DataFrame, word_bits: Table | None) -> None:
    """Add each utterance's scores and each word's, and their summaries for speakers and dialogues."""
    run.add_measures("utterances", scores[["n_words"]].fillna(0).astype(int))
    run.add_measures("utterances", scores.drop(columns="n_words"))
    if word_bits is not None:
        run.add_columns("words", word_bits)
    for name in ("speakers", "dialogues"):
        run.add_measures(name, summarise_information(run.utterances[KEYS[name]].join(scores), KEYS[name]))


def adopt_scores(
    run: Run,
    scores: pd.DataFrame,
    words: Table | None,
    *,
    options: Mapping[str, Any],
    record: Any,
    note: Note | None = None,
    release: str = __version__,
) -> None:
    """Enter scores that were made elsewhere, with the options and the record that they had, if those are known."""
    has_bits = words is not None and WORD_COLUMNS[0] in next(pieces_of(words))
    word_bits = changed(words, itemgetter(WORD_COLUMNS)) if words is not None and has_bits else None

    def fill(scoring: Run) -> Any:
        add_information(scoring, scores, word_bits)
        scoring.note([note] if note else [])
        return record

    run.adopt("information", fill, options or vars(ModelOptions()) | vars(ContextOptions()), release=release)


def has_usable_scores(corpus: Corpus) -> bool:
    """Whether the input's scores are of this text, cover all of it, and come from one model."""
    table = corpus.utterances
    if not corpus.same_text or not set(COLUMNS) <= set(table) or table["n_words"].isna().any():
        return False
    records = [earlier.record["details"].get("information", {}) for earlier in corpus.earlier]
    models = [(record.get("model"), record.get("per")) for record in records]
    is_one_model = all(model == models[0] for model in models)
    return is_one_model and len(records) in (0, sum(corpus.about["formats"].values()))


def adopt_input_scores(run: Run, corpus: Corpus) -> None:
    """Enter the scores of earlier results that were cut or joined, or those that a table brings as columns."""
    scores = corpus.utterances[COLUMNS]
    if not corpus.earlier:
        adopt_scores(run, scores, None, options={}, record=None)
        return
    earlier = corpus.earlier[0].record
    record = earlier["details"].get("information")
    releases = {part.record["steps"]["information"]["release"] for part in corpus.earlier} - {__version__}
    why = "kept, each from the context that it had then. Give --model to score these rows afresh"
    adopt_scores(
        run,
        renormalised(scores),
        corpus.words,
        options=earlier["steps"]["information"]["options"],
        record=record and record | {"oov_rate": None},
        note=Note("earlier scores", "", why),
        release=min(releases, default=__version__),
    )
