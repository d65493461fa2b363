"""The `score` step."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from infotalk.analyses.information.columns import WORD_COLUMNS, add_information
from infotalk.analyses.information.default_model import default_model
from infotalk.analyses.information.formulas import COLUMNS, information, unit_counts
from infotalk.analyses.information.scorers import choose_scorer
from infotalk.analyses.information.spec import Information, ModelOptions
from infotalk.corpus.arrays import firsts_of
from infotalk.corpus.words import count_words
from infotalk.engine.chunks import Frames, dialogue_chunks, map_chunks
from infotalk.engine.run import Run
from infotalk.errors import NeedsTextError, Note
from infotalk.models.scorer import Scorer, shortcut_names
from infotalk.store.records import at_revision

_COUNT_COLUMNS = ["n_tokens", "context_tokens", "n_unknown", "shortcuts"]


def spoken_utterances(run: Run) -> pd.DataFrame:
    """The utterances that have words, under their own index, with `n_words`."""
    run.require_text("scoring")
    table = run.utterances[["dialogue", "position", "speaker", "text"]]
    table = table.assign(n_words=count_words(table["text"]))
    if not table["n_words"].any():
        raise NeedsTextError("no utterance has a word in it. Check the text column: --columns text=COLUMN")
    return table[table["n_words"] > 0]


def _score_chunk(scorer: Scorer, chunk: pd.DataFrame) -> Frames:
    scores = vars(scorer.score(chunk))
    words = pd.DataFrame({name: scores[name] for name in WORD_COLUMNS}, dtype=float)
    counts = pd.DataFrame({name: scores[name] for name in _COUNT_COLUMNS}, dtype="Int64")
    starts = firsts_of(chunk["n_words"].to_numpy())
    totals = {name: np.add.reduceat(words[name].to_numpy(), starts) for name in ("bits_alone", "bits_context")}
    return {"words": words, "utterances": counts.assign(**totals)}


def score_spoken(run: Run, scorer: Scorer, spoken: pd.DataFrame) -> tuple[pd.DataFrame, list[Frames]]:
    """Each spoken utterance's bits and token counts, under its index, and the chunks with its words' bits."""
    chunks = dialogue_chunks(spoken, spoken["n_words"].to_numpy(), scorer.chunk_words)
    scored = map_chunks(
        run, "scoring", partial(_score_chunk, scorer), chunks, scorer.identity, lambda chunk: chunk["n_words"].sum()
    )
    totals = pd.concat([frames["utterances"] for frames in scored]).set_axis(spoken.index)
    return totals.assign(n_words=spoken["n_words"]), scored


def add_scores(run: Run) -> Information:
    """Add information to `utterances` and `words`, and its summaries to `speakers` and `dialogues`."""
    options, spoken = run.options(ModelOptions), spoken_utterances(run)
    model = options.model or default_model(run, spoken)
    run.settle(replace(options, model=model))
    scorer = choose_scorer(run, model, spoken, finetune=options.finetune)
    totals, scored = score_spoken(run, scorer, spoken)
    lengths = unit_counts(totals.assign(text=spoken["text"]), options.per)
    columns = information(totals, lengths)[COLUMNS].reindex(run.utterances.index)
    add_information(run, columns, lambda: (frames["words"] for frames in scored))
    if wordless := len(run.utterances) - len(spoken):
        run.note([Note("information", f"{wordless:,} of the utterances", "they have no words")])
    unknown, identity = totals["n_unknown"].sum(min_count=1), scorer.identity
    if identity["kind"] == "ngram":
        run.note([Note("information in context", "", "an n-gram sees nothing beyond the utterance")])
    return {
        "model": identity,
        "shortcuts": shortcut_names(totals["shortcuts"]),
        "per": options.per,
        "oov_rate": None if pd.isna(unknown) else unknown / totals["n_tokens"].sum(),
        "signature": {"model": at_revision(identity), "per": options.per},
    }
