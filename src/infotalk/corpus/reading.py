"""Sources to a corpus."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from fnmatch import filter as matching
from typing import Any

import numpy as np
import pandas as pd

from infotalk.corpus.account import words_left_out
from infotalk.corpus.arrays import run_starts
from infotalk.corpus.assembly import assemble
from infotalk.corpus.earlier import Earlier, as_earlier
from infotalk.corpus.file_names import legible
from infotalk.corpus.files import Log
from infotalk.corpus.metadata import exclude_rows, join_metadata
from infotalk.corpus.naming import Part, name_dialogues
from infotalk.corpus.people import cast_of, labels_recur, recognise_people
from infotalk.corpus.readers.columns import code_columns, quoted
from infotalk.corpus.scripted import skip_opening
from infotalk.corpus.sources import RECORDING, Listener, gather
from infotalk.corpus.transcript import UNKNOWN
from infotalk.corpus.units import regroup
from infotalk.corpus.word_details import detailed_pieces, match_words
from infotalk.errors import Note, OptionError
from infotalk.options.read import ReadOptions
from infotalk.store.records import Identity, at_revision
from infotalk.store.tables import Table

_FIRST = ["dialogue", "position", "speaker", "text", "raw_text", "start", "end", "participant", "role", "topic", "act"]
_SCORED_ON = {"dialogue", "position", "speaker", "text"}


@dataclass(frozen=True)
class Corpus:
    """What was read.

    `utterances` has each dialogue's rows together and in order, under a fresh index. `words` has one
    row for each word that `split_words` finds in their text, in the same order; it is None without text.
    `about` has the formats, unit and languages. `earlier` are the results among the sources.

    What was computed from the input before still holds only if `same_rows`; its scores, only if `same_text`.
    """

    utterances: pd.DataFrame
    words: Table | None
    notes: list[Note]
    inputs: dict[str, str]
    about: dict[str, Any] = field(default_factory=dict)
    earlier: list[Earlier] = field(default_factory=list)
    same_rows: bool = False
    same_text: bool = True


def _with_metadata(table: pd.DataFrame, computed: Collection[str], options: ReadOptions, log: Log) -> pd.DataFrame:
    """A sheet that began as one of our tables has columns named as measures are. They never replace a measure."""
    if not options.metadata:
        return table
    ours = [name for name in table if name in computed]
    joined = join_metadata(table.drop(columns=ours), options, log)
    if clashing := [name for name in joined if name in computed]:
        log.notes.append(Note("metadata", quoted(clashing), "kept with _input added, since measures have these names"))
    joined = joined.drop(columns=[f"{name}_input" for name in clashing], errors="ignore")
    return joined.rename(columns={name: f"{name}_input" for name in clashing}).assign(**table[ours])


def _labelled(table: pd.DataFrame, computed: Collection[str], options: ReadOptions, log: Log) -> pd.DataFrame:
    """The rows that stay, with their metadata."""
    table = _with_metadata(table, computed, options, log)
    if "role" not in table and any(name == "role" for name, _ in options.exclude):
        table = table.assign(role=table["speaker"])
    table = skip_opening(table, options.skip_through, log)
    return exclude_rows(table, options.exclude, log)


def _with_people(
    table: pd.DataFrame, earlier: Sequence[Earlier], options: ReadOptions, log: Log
) -> tuple[pd.DataFrame, bool]:
    """The rows with their participants and roles, and whether the participants were recognised by their names.

    `--columns participant=speaker` takes every label for a person, and `--columns participant=` takes none.
    """
    assignments = [pair for result in earlier for pair in result.changed("columns")]
    stated = dict([*assignments, *options.columns]).get("participant")
    people, cast = None, cast_of(table)
    if stated == "speaker" and "participant" not in table:
        log.columns_found.add("participant")
        table = table.assign(participant=table["speaker"].mask(table["speaker"] == UNKNOWN))
    elif stated is None and "participant" not in table and (people := recognise_people(table, cast)) is not None:
        table = table.assign(participant=people)
    if "role" not in table and people is None and labels_recur(cast):
        table = table.assign(role=table["speaker"])
    return table, people is not None


def _keeps_text(earlier: Earlier, options: ReadOptions) -> bool:
    return (
        options.unit in ("as-is", earlier.about.get("unit"))
        and not (options.keep_markup and "raw_text" in earlier.tables["utterances"])
        and not _SCORED_ON & set(earlier.new_columns(options))
    )


def _unchanged(earlier: Earlier, options: ReadOptions, log: Log) -> Corpus | None:
    """A result as it is, with its words left on disk, unless an option changes its rows."""
    if not _keeps_text(earlier, options) or earlier.new_columns(options):
        return None
    before, trial = earlier.utterances_only(options).utterances, Log()
    table = _labelled(before, earlier.measured() - set(earlier.about["columns"]["utterances"]), options, trial)
    if len(table) < len(before):
        return None
    table, are_recognised = _with_people(table, [earlier], options, trial)
    if "participant" not in table and "participant" in earlier.tables.columns("utterances"):
        return None
    about = earlier.about | {"people_recognised": are_recognised}
    notes = [note for note in trial.notes if note.what != "--exclude" or not _was_excluded(note.where, earlier)]
    words = earlier.tables.held.get("words")
    if words is None and "text" in table:  # `perplexity` stored none in format 1
        return None
    return Corpus(table, words, notes, log.inputs | trial.inputs, about, [earlier], same_rows=True)


def _was_excluded(assignment: str, earlier: Earlier) -> bool:
    return assignment in ("=".join(pair) for pair in earlier.changed("exclude"))


def sound_record(recognisers: list[Identity], aligners: list[Identity]) -> dict[str, Any]:
    """What the record says of a corpus whose text was written, or timed, by these models."""
    writing, timing = (list({one["revision"]: one for one in models}.values()) for models in (recognisers, aligners))
    signature = {name: ",".join(map(at_revision, own)) for name, own in (("text", writing), ("times", timing)) if own}
    return {"from_sound": True, "recognisers": writing, "aligners": timing, "signature": signature}


def _origin(parts: list[Part], earlier: list[Earlier]) -> dict[str, Any]:
    """Whether utterances were found in sound, and which models wrote their text. Later results go on saying so."""
    if not any(part.format == RECORDING for part in parts) and not any(
        "from_sound" in result.about for result in earlier
    ):
        return {}
    models = [part.transcript.recogniser for part in parts if part.transcript.recogniser]
    models += [model for result in earlier for model in result.about.get("recognisers", [])]
    return sound_record(models, [model for result in earlier for model in result.about.get("aligners", [])])


def _about(parts: list[Part], earlier: list[Earlier], options: ReadOptions, log: Log) -> dict[str, Any]:
    for what in ("used", "ignored"):
        if tiers := dict.fromkeys(tier for part in parts for tier in getattr(part.transcript, f"tiers_{what}")):
            log.notes.append(Note(f"tiers {what}", "", quoted(tiers, 30)))
    tiers_seen = [tier for part in parts for tier in (*part.transcript.tiers_used, *part.transcript.tiers_ignored)]
    if tiers_seen and (
        absent := [
            pattern for pattern in options.tiers if pattern not in tiers_seen and not matching(tiers_seen, pattern)
        ]
    ):
        raise OptionError(f"--tiers names {quoted(absent)}, which no file has. They have {quoted(set(tiers_seen), 30)}")
    declared = [part.transcript.languages for part in parts]
    languages = list(dict.fromkeys(language for own in declared for language in own))
    units = {result.about.get("unit", "as-is") for result in earlier} if len(earlier) == len(parts) else {"as-is"}
    left_out = words_left_out(part.transcript for part in parts)
    for result in earlier:
        left_out.update(result.about.get("words_left_out", {}))
    return _origin(parts, earlier) | {
        "words_left_out": dict(left_out),
        "formats": dict(Counter(part.format for part in parts)),
        "unit": units.pop() if options.unit == "as-is" and len(units) == 1 else options.unit,
        "language": languages[0] if len(languages) == 1 and all(declared) else None,
        "languages": languages,
    }


def in_usual_order(table: pd.DataFrame) -> pd.DataFrame:
    """The utterances with our own columns first."""
    return table[[*(name for name in _FIRST if name in table), *(name for name in table if name not in _FIRST)]]


def read_corpus(
    sources: Sequence[Any],
    options: ReadOptions,
    scores: Collection[str] = (),
    listener: Listener | None = None,
    *,
    codes: tuple[str, ...] = (),
) -> Corpus:
    """Read files, folders, zips, DataFrames and earlier results, mixed freely. A table with all `scores` is ours."""
    log = Log(codes=codes)
    if not (listener and listener.transcribes):
        sources = [as_earlier(source, options, log) or source for source in sources]
    earlier = [source for source in sources if isinstance(source, Earlier)]
    if len(earlier) == len(sources) == 1 and (corpus := _unchanged(earlier[0], options, log)):
        return corpus
    parts = gather(sources, options, log, listener)
    are_named = len(earlier) == len(sources) or parts[0].format == RECORDING
    name_dialogues(parts, None if are_named else options.name_pattern, log)
    table, given = assemble([part.transcript for part in parts], options.keep_markup, log)
    computed = {name for result in earlier for name in result.computed()} | set(
        scores if set(scores) <= set(table) else ()
    )
    rows, table = table.index, _labelled(table, computed, options, log)
    table, are_recognised = _with_people(table, earlier, options, log)
    absent = [f"{ours}={yours}" for ours, yours in options.columns if yours and ours not in log.columns_found]
    if absent and not earlier:
        raise OptionError(f"--columns {absent[0]}: no table has that column. Check its spelling")
    details = None if given is None else match_words(table["text"], given)
    same_text = all(_keeps_text(result, options) for result in earlier) and not (
        options.keep_markup and any("raw_text" in part.rows for part in parts)
    )
    lost: list[str] = []
    if options.unit != "as-is" and not (same_text and len(earlier) == len(parts)):
        stretches = pd.Series(~rows.isin(table.index), rows).cumsum()
        table, details, lost = regroup(table, details, options.unit, stretches, codes=code_columns(table, codes))
        same_text = False
        if lost := [name for name in lost if not any(name in result.computed() for result in earlier)]:
            log.notes.append(Note(f"--unit {options.unit}", quoted(lost), "empty where the merged rows differ"))
    table = table.reset_index(drop=True)
    starts = run_starts(table["dialogue"])
    table["position"] = np.arange(1, len(table) + 1) - np.repeat(starts, np.diff(starts, append=len(table)))
    table = in_usual_order(table)
    words = detailed_pieces(table[["dialogue", "position", "text"]], details) if "text" in table else None
    about = {"n_dialogues": len(starts), "n_utterances": len(table), **_about(parts, earlier, options, log)}
    about["people_recognised"] = are_recognised
    if emptied := {*lost, *(name for result in earlier for name in result.about.get("emptied", []))}:
        about["emptied"] = sorted(emptied)
    notes = [Note(*map(legible, note)) for note in log.notes]
    return Corpus(table, words, notes, log.inputs, about, earlier, same_text=same_text)
