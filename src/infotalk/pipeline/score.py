"""The `score` step, and the scores that later steps ask for."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from infotalk.corpus.arrays import firsts_of
from infotalk.corpus.words import count_words
from infotalk.errors import NotApplicableError, Note, OptionError
from infotalk.measures.information import COLUMNS, information, summarise_information
from infotalk.models.scorer import Scorer, shortcut_names
from infotalk.options.score import ContextOptions, ModelOptions, ValueOptions
from infotalk.pipeline.carry import drop_analyses
from infotalk.pipeline.chunks import Frames, dialogue_chunks, map_chunks
from infotalk.pipeline.default_model import default_model
from infotalk.pipeline.run import KEYS, Run
from infotalk.pipeline.scorers import choose_scorer
from infotalk.store.tables import Tables

_WORD_COLUMNS = ["bits_alone", "bits_context", "bits_context_corrected"]
_COUNTS = ["n_tokens", "context_tokens", "n_unknown", "shortcuts"]


def spoken_utterances(run: Run) -> pd.DataFrame:
    """The utterances that have words, under their own index, with `n_words`."""
    run.require_text("scoring")
    table = run.utterances[["dialogue", "position", "speaker", "text"]]
    table = table.assign(n_words=count_words(table["text"]))
    if not table["n_words"].any():
        raise NotApplicableError("no utterance has a word in it. Check the text column: --columns text=COLUMN")
    return table[table["n_words"] > 0]


def _score_chunk(scorer: Scorer, chunk: pd.DataFrame) -> Frames:
    scores = vars(scorer.score(chunk))
    words = pd.DataFrame({name: scores[name] for name in _WORD_COLUMNS}, dtype=float)
    counts = pd.DataFrame({name: scores[name] for name in _COUNTS}, dtype="Int64")
    starts = firsts_of(chunk["n_words"].to_numpy())
    totals = {name: np.add.reduceat(words[name].to_numpy(), starts) for name in ("bits_alone", "bits_context")}
    return {"words": words, "utterances": counts.assign(**totals)}


def score_spoken(run: Run, scorer: Scorer, spoken: pd.DataFrame) -> tuple[pd.DataFrame, list[Frames]]:
    """Each spoken utterance's bits and token counts, under its index, and the chunks with its words' bits."""
    chunks = dialogue_chunks(spoken, spoken["n_words"].to_numpy(), scorer.chunk_words)
    scored = map_chunks(
        run, "scoring", partial(_score_chunk, scorer), chunks, scorer.identity, lambda one: one["n_words"].sum()
    )
    totals = pd.concat([frames["utterances"] for frames in scored]).set_axis(spoken.index)
    return totals.assign(n_words=spoken["n_words"]), scored


def _words_with_bits(words: Tables, scored: Sequence[Frames]) -> Iterator[pd.DataFrame]:
    """The word table beside the chunks' bits: the same rows, cut in other places."""
    chunks = (frames["words"] for frames in scored)
    bits = next(chunks)
    for piece in words.pieces("words"):
        while len(bits) < len(piece):
            bits = pd.concat([bits, next(chunks)])
        yield piece.assign(**{name: bits[name].to_numpy()[: len(piece)] for name in _WORD_COLUMNS})
        bits = bits.iloc[len(piece) :]


def add_scores(run: Run, fallback: str | None = None) -> None:
    """Add information to `utterances` and `words`, and its summaries to `speakers` and `dialogues`.

    `fallback` is the model to use, in place of the default, when `--model` names none.
    """
    if "information" in run.details:
        drop_analyses(run)
    options, spoken = run.options(ModelOptions), spoken_utterances(run)
    model = options.model or fallback or default_model(run, spoken)
    scorer = choose_scorer(run, model, spoken, finetune=options.finetune)
    totals, scored = score_spoken(run, scorer, spoken)
    if options.per == "character":
        lengths = spoken["text"].str.normalize("NFC").str.len()
    else:
        lengths = totals[f"n_{options.per}s"].astype(int)
    columns = information(totals, lengths)[COLUMNS].reindex(run.utterances.index)
    run.add_columns("utterances", columns[["n_words"]].fillna(0).astype(int), "length")
    run.add_columns("utterances", columns.drop(columns="n_words"), "information")
    run.put("words", partial(_words_with_bits, Tables({"words": run.tables.held["words"]}), scored))
    for name in ("speakers", "dialogues"):
        run.add_columns(name, summarise_information(run.utterances, KEYS[name]), "information")
    if wordless := len(run.utterances) - len(spoken):
        run.note([Note("information", f"{wordless:,} of the utterances", "they have no words")])
    unknown, identity = totals["n_unknown"].sum(min_count=1), scorer.identity
    if identity["kind"] == "ngram":
        run.note([Note("information in context", "", "an n-gram sees nothing beyond the utterance")])
    run.details["information"] = {
        "model": identity,
        "shortcuts": shortcut_names(totals["shortcuts"]),
        "per": options.per,
        "oov_rate": None if pd.isna(unknown) else unknown / totals["n_tokens"].sum(),
        "signature": {"model": f"{identity['name']}@{str(identity['revision'])[:10]}", "per": options.per},
    }


def ensure_scores(run: Run, fallback: str | None = None) -> None:
    """Score the corpus, unless the input brought scores and no option asks for others."""
    asked = run.peek(ModelOptions) != ModelOptions() or run.peek(ContextOptions) != ContextOptions()
    if "h_alone" not in run.utterances or (asked and ModelOptions not in run.consulted):
        add_scores(run, fallback)


def value_column(run: Run, preferred: Sequence[str]) -> str:
    """The column to analyse: `--value`, or the first preferred one that has values, scoring if need be.

    A table with no text and a column named `value` needs no `--value`.
    """
    named = run.options(ValueOptions).value
    is_own = named in run.utterances and "h_alone" not in run.utterances  # the user's, under a name of ours
    if "text" in run.utterances and (named is None or named in COLUMNS) and not is_own:
        ensure_scores(run)
    table = run.utterances
    usable = [name for name in table.select_dtypes("number") if table[name].notna().any()]
    for name in [named] if named else [*preferred, "value"]:
        if name in usable:
            return name
    fault = f"--value is {named!r}, which is no column of numbers" if named else "the input has no text or scores"
    raise OptionError(f"{fault}. Name one with --value: {', '.join(name for name in usable if name != 'position')}")
