"""The `alignment` step."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.alignment import table
from infotalk.analyses.alignment.coordination import built_in_lists, coordination_table, markers
from infotalk.analyses.alignment.expressions import Wording
from infotalk.analyses.alignment.formulas import (
    Repeatable,
    Vectors,
    cosines,
    count_vectors,
    repetition_counts,
    with_rates,
)
from infotalk.analyses.alignment.items import Items, word_items
from infotalk.analyses.alignment.scripts import opening_and_close, scripted_turns
from infotalk.analyses.alignment.spec import SYNTAX, AlignmentOptions, AlignmentRecord
from infotalk.analyses.pairs.formulas import PairMeasure, exchanges
from infotalk.analyses.pairs.spec import ControlOptions
from infotalk.analyses.pairs.step import add_pair_measures
from infotalk.analyses.tags.step import corpus_language, word_tags
from infotalk.analyses.turns.timing import speech_timing
from infotalk.corpus.arrays import opens_run
from infotalk.corpus.files import disk_file
from infotalk.corpus.keywords import parse_keywords
from infotalk.engine.run import Run
from infotalk.engine.units import independent_units
from infotalk.errors import InputError, NeedsTextError, NotApplicableError, Note
from infotalk.models.neural.loading import find_model
from infotalk.options.running import DeviceOptions
from infotalk.progress import progress
from infotalk.stats.controls import may_be_interjected
from infotalk.store.records import at_revision
from infotalk.store.tables import KEYS, SPEAKER


@dataclass(frozen=True)
class _Spoken:
    """The utterances that have words, under their own index. The arrays have a code for each of them."""

    rows: pd.DataFrame
    dialogue: np.ndarray
    speaker: np.ndarray
    turn: np.ndarray
    turns: pd.DataFrame  # under the index of each one's first utterance
    scripted: np.ndarray  # whether each of those follows a script
    words: Items
    forms: pd.Series
    record: AlignmentRecord  # filled in as the step goes


def _spoken(run: Run) -> _Spoken:
    run.require_text("alignment")
    words, forms = word_items(run.utterances["text"])
    if not len(forms):
        raise NeedsTextError("no utterance has a word in it. Check the text column: --columns text=COLUMN")
    rows = run.utterances.filter([*SPEAKER, "text", "start", "end", "is_cue", "in_sequence"])[words.counts > 0]
    speaker = rows.groupby(SPEAKER, sort=False).ngroup().to_numpy()
    opens_turn = opens_run(speaker)
    options, controls = run.options(AlignmentOptions), run.options(ControlOptions)
    dialogue, turn = pd.factorize(rows["dialogue"])[0], np.cumsum(opens_turn) - 1
    words = Items(words.codes, words.counts[words.counts > 0])
    is_copy = ~rows["dialogue"][opens_turn].isin(independent_units(run).dialogues).to_numpy()
    return _Spoken(
        rows=rows,
        dialogue=dialogue,
        speaker=speaker,
        turn=turn,
        turns=rows.loc[opens_turn, SPEAKER],
        scripted=scripted_turns(words, turn=turn, dialogue=dialogue[opens_turn], is_copy=is_copy),
        words=words,
        forms=forms,
        record=AlignmentRecord(lag=options.lag, left_out={}, draws=controls.draws, matched=bool(controls.match)),
    )


def add_alignment(run: Run) -> AlignmentRecord:
    """Add every alignment measure that the input allows."""
    spoken = _spoken(run)
    options = run.options(AlignmentOptions)
    # The embeddings come first, so that a wrong name of a model stops the run at once.
    if options.embedding_model and options.embedding_model != "none":
        _add_cosine(run, spoken, table.SEMANTIC, vectors=_embeddings(run, spoken, options.embedding_model))
    _add_coordination(run, spoken)
    weights = {"lexrep": np.ones(len(spoken.forms)), "charrep": spoken.forms.str.len().to_numpy()}
    _add_repetition(run, spoken, table.LEXREP, kind=Repeatable(spoken.words, weights))
    vectors = count_vectors("lexical_cosine", spoken.words.grouped(spoken.turn), options.lag)
    _add_cosine(run, spoken, table.LEXICAL, vectors=vectors)
    _add_syntax(run, spoken)
    _add_of_utterances(run, spoken, table.EXPRESSIONS, data=Wording.of(spoken.words, spoken.forms))
    _add_of_utterances(run, spoken, table.RECURRENCE, data=spoken.words)
    _add_talk_shares(run)
    _add_timing(run, spoken)
    return spoken.record


def _add_of_utterances(run: Run, spoken: _Spoken, measure: PairMeasure, *, data: Any) -> None:
    n_words = spoken.rows[SPEAKER].assign(n=spoken.words.counts).groupby(SPEAKER)["n"].sum() if measure.paced else None
    is_opening, is_close = opening_and_close(spoken.dialogue[opens_run(spoken.turn)])
    at_an_end = (spoken.scripted & (is_opening | is_close))[spoken.turn]
    add_pair_measures(
        run, measure, data, units=spoken.rows, unit="utterances with words", amounts=n_words, scripted=at_an_end
    )


def _add_of_turns(run: Run, spoken: _Spoken, measure: PairMeasure, *, data: Any) -> None:
    """Brief turns stay in place as scripted ones do.

    A piece of a line that was cut at "uh-huh" is never "uh-huh" itself, so a shuffle that put one there would make
    neighbours more alike than they can really be.
    """
    n_words = spoken.words.grouped(spoken.turn).counts
    add_pair_measures(
        run,
        measure,
        data,
        units=spoken.turns,
        unit="turns",
        n_words=n_words,
        turn_by_turn=True,
        scripted=spoken.scripted | may_be_interjected(n_words),
    )


def _leave_out(run: Run, spoken: _Spoken, what: str, *, why: str) -> None:
    spoken.record["left_out"][what] = why
    run.note([Note(what, "", why)])


def _add_repetition(run: Run, spoken: _Spoken, measure: PairMeasure, *, kind: Repeatable) -> None:
    counts = repetition_counts(kind, spoken.dialogue, spoken.speaker).set_axis(spoken.rows.index)
    totals = [f"{name}_total" for name in kind.weights]
    so_far = with_rates(counts.groupby(spoken.dialogue).cumsum()).add_suffix("_cumulative")
    run.add_measures("utterances", with_rates(counts).drop(columns=totals).convert_dtypes())
    so_far = so_far.rename(columns={"lexrep_total_cumulative": "length_cumulative"})
    run.add_columns("utterances", so_far.drop(columns=so_far.filter(like="_total_").columns).convert_dtypes())
    for name in ("speakers", "dialogues"):
        sums = with_rates(counts.groupby([spoken.rows[key] for key in KEYS[name]], sort=False).sum())
        run.add_measures(name, sums.drop(columns=[*totals, *sums.filter(like="_partner_rate")]).reset_index())
    _add_of_utterances(run, spoken, measure, data=kind)


def _add_cosine(run: Run, spoken: _Spoken, measure: PairMeasure, *, vectors: Vectors) -> None:
    prompts, replies = exchanges(spoken.turns, vectors.lag)
    values = pd.DataFrame({vectors.name: cosines(vectors, prompts, replies)}, spoken.turns.index[replies])
    run.add_measures("utterances", values)
    _add_of_turns(run, spoken, measure, data=vectors)


def _embeddings(run: Run, spoken: _Spoken, name: str) -> Vectors:
    source = find_model(name)
    texts = spoken.rows["text"].groupby(spoken.turn).agg(" ".join)
    from infotalk.models.neural.embedder import embed  # loads torch

    with progress("embedding", len(texts)) as advance:
        rows = np.take(*embed(texts, source, run.options(DeviceOptions), advance), axis=0)
    spoken.record["signature"] = {"embedding_model": at_revision(vars(source))}
    return Vectors("semantic_cosine", rows, known=np.ones(len(rows), bool), lag=run.options(AlignmentOptions).lag)


def _add_syntax(run: Run, spoken: _Spoken) -> None:
    try:
        tags = word_tags(run)
    except NotApplicableError as error:
        return _leave_out(run, spoken, SYNTAX, why=str(error))
    coded = {name: Items(tags[name].cat.codes.to_numpy(np.int32), spoken.words.counts) for name in tags}
    known = {name: items.where(items.codes >= 0) for name, items in coded.items()}
    rules = known["dependency_rule"] if "dependency_rule" in known else known["pos"].ngrams(3)
    spoken.record["rules"] = "dependency" if "dependency_rule" in known else "pos_trigrams"
    _add_repetition(run, spoken, table.SYNREP, kind=Repeatable(rules, {"synrep": np.ones(rules.codes.max() + 1)}))
    bigrams = count_vectors("pos_cosine", known["pos"].ngrams(2).grouped(spoken.turn), spoken.record["lag"])
    _add_cosine(run, spoken, table.POS, vectors=bigrams)


def _add_coordination(run: Run, spoken: _Spoken) -> None:
    if path := run.options(AlignmentOptions).function_words:
        groups = parse_keywords(disk_file(path, run.log).text, path)
    elif (language := corpus_language(run)) in (lists := built_in_lists()):
        groups = parse_keywords(lists[language])
        spoken.record["function_words"] = language
    else:
        why = f"there is no list of function words for the language {language!r}. Give --function-words or --language"
        return _leave_out(run, spoken, "coordination", why=why)
    for name, entries in groups.items():
        if long := [" ".join(entry) for entry in entries if len(entry) > 1]:
            raise InputError(f"{path}: {long[0]!r} in {name!r} is several words. Write it as: article: a, an, the")
    categories = {name: [entry[0] for entry in entries] for name, entries in groups.items()}
    marked = markers(spoken.words.grouped(spoken.turn), spoken.forms, categories)
    run.put("coordination", coordination_table(marked, spoken.turns, list(categories)))
    _add_of_turns(run, spoken, table.COORDINATION, data=marked)


def _add_talk_shares(run: Run) -> None:
    pairs = run.tables["pairs"][KEYS["pairs"]]
    words = run.tables["speakers"].set_index(SPEAKER)["n_words"].astype(float)
    run.add_measures("speakers", (words / words.groupby("dialogue").transform("sum")).reset_index(name="talk_share"))
    a, b = (pairs.join(words, on=["dialogue", name])["n_words"] for name in ("speaker_a", "speaker_b"))
    run.add_measures("pairs", pairs.assign(talk_share_ab=a / (a + b), talk_share_ba=b / (a + b)))


def _add_timing(run: Run, spoken: _Spoken) -> None:
    rows = spoken.rows
    what = "floor-transfer offsets and overlap"
    if rows.reindex(columns=["start", "end"]).isna().any(axis=1).all():
        return _leave_out(run, spoken, what, why="the utterances have no start and end times")
    cues = rows.get("is_cue", pd.Series(False, rows.index)).isin([True])
    why = "caption cues never overlap, and their times are not those of the speech"
    if cues.all():
        return _leave_out(run, spoken, what, why=why)
    run.note(Note(what, name, why) for name in rows.loc[cues, "dialogue"].unique())
    timing = speech_timing(rows, spoken.dialogue, spoken.speaker)
    run.add_measures("utterances", pd.DataFrame({"floor_transfer_offset": timing.offset}, rows.index))
    for measure in (table.OFFSETS_ALONE, table.HIDDEN_OVERLAP) if timing.hides_overlap else (table.TURN_TAKING,):
        _add_of_utterances(run, spoken, measure, data=timing)
