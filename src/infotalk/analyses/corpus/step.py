"""What every command begins with: the corpus, and whatever an earlier result brings that still holds."""

from collections.abc import Callable
from functools import partial
from typing import cast

import pandas as pd

from infotalk.analyses.analyze.spec import AnalyzeOptions
from infotalk.analyses.codes.spec import CodeOptions
from infotalk.analyses.corpus.recordings import hear
from infotalk.analyses.corpus.spec import TranscribeOptions
from infotalk.analyses.information.columns import adopt_input_scores, has_usable_scores
from infotalk.analyses.information.formulas import COLUMNS
from infotalk.catalogue.commands import steps_of
from infotalk.catalogue.registry import with_needs
from infotalk.corpus.reading import Corpus, read_corpus
from infotalk.corpus.repeats import find_copies
from infotalk.corpus.sources import Listener
from infotalk.engine.run import Run
from infotalk.engine.start import Start
from infotalk.errors import Note, OptionError
from infotalk.options.read import ReadOptions
from infotalk.options.running import OutputOptions
from infotalk.store.records import CorpusRecord
from infotalk.store.tables import changed


def read_input(start: Start) -> None:
    """Read the sources into `utterances`, `words`, `speakers` and `dialogues`."""
    transcribes = start.run.peek(AnalyzeOptions).transcribe
    if not transcribes and start.run.named(TranscribeOptions).keys() - {"device"}:
        raise OptionError("--speech-model and --prompt are about transcribing. Add --transcribe")
    _read(start, transcribes=transcribes)


def transcribe_input(start: Start) -> None:
    """The same, from recordings alone and with their words."""
    _read(start, transcribes=True)


def read_transcripts(start: Start, change: Callable[[Corpus], Corpus]) -> None:
    """The same, from transcripts alone, and with a change made to them."""
    _enter(start, change(_corpus(start.run)))


def _read(start: Start, *, transcribes: bool) -> None:
    listener = Listener(partial(hear, start.run, transcribes), transcribes)
    _enter(start, _corpus(start.run, listener))


def _corpus(run: Run, listener: Listener | None = None) -> Corpus:
    return read_corpus(run.sources, run.options(ReadOptions), COLUMNS, listener, codes=run.peek(CodeOptions).columns)


def _enter(start: Start, corpus: Corpus) -> None:
    run = start.run
    options = run.options(ReadOptions)
    run.inputs.update(corpus.inputs)
    run.note(corpus.notes)
    if run.peek(OutputOptions).export:
        _check_export(run, corpus.utterances)
    for earlier in corpus.earlier:
        start.remember(earlier.record)
    if corpus.same_rows:
        start.resume(corpus.earlier[0].tables, corpus.earlier[0].record, corpus.utterances)
        start.set_people_recognised(corpus.about["people_recognised"])
    else:
        _begin(start, corpus)
    if options.language and "," not in options.language:  # a list is only what the recogniser chooses among
        start.set_language(options.language)
    # A bare `infotalk.read(...)` may want only the utterances, so it counts their words when it is asked to.
    counts_words = "text" in run.utterances and (run.output or run.command.name != "read")
    start.set_word_count(int(run.tables["dialogues"]["n_words"].sum()) if counts_words else None)


def _check_export(run: Run, utterances: pd.DataFrame) -> None:
    """Tiers and events need times, and a table needs claims. Say so now, and not after the scoring."""
    kind = run.peek(OutputOptions).export
    if kind == "latex":
        if not any(step.claims for step in with_needs(steps_of(run.command))):
            raise OptionError(
                f"--export latex writes the claims, and {run.command.name} makes none. Give it to analyze"
            )
        return
    untimed = utterances.reindex(columns=["start", "end"]).isna().any(axis=1)
    if untimed.all():
        raise OptionError(f"--export {kind} needs start and end times, and the input has none. Leave it out")
    if kind == "bids" and "events" not in steps_of(run.command):
        raise OptionError("--export bids writes the events that turns finds. Give it to turns or analyze")
    if untimed.any():
        what = "TextGrids" if kind == "textgrid" else "BIDS events"
        run.note([Note(what, f"{untimed.sum():,} of the utterances", "left out, since they have no times")])


def _begin(start: Start, corpus: Corpus) -> None:
    """Start a result, without what was computed on other rows than these, but for scores that still hold."""
    run, table, keeps_scores = start.run, corpus.utterances, has_usable_scores(corpus)
    for copy, original in find_copies(table).items():
        run.note([Note("a copy", copy, f"it repeats {original}, so every test counts the two as one")])

    computed = set()
    for earlier in corpus.earlier:
        computed |= set(earlier.computed()) - set(earlier.new_columns(run.options(ReadOptions)))
    if keeps_scores or {"text", *COLUMNS} <= set(table):
        computed |= set(COLUMNS)
    words = corpus.words
    computed_of_words = [name for earlier in corpus.earlier for name in earlier.computed("words")]
    if words is not None and computed_of_words:
        words = changed(words, partial(pd.DataFrame.drop, columns=computed_of_words, errors="ignore"))
    start.begin(table.drop(columns=list(computed), errors="ignore"), words, cast(CorpusRecord, corpus.about))

    if len(corpus.earlier) == 1:
        start.inherit_options(corpus.earlier[0].record)
    lost = {name for earlier in corpus.earlier for name, done in earlier.record["steps"].items() if done["told"]}
    if keeps_scores:
        lost.discard("information")
        adopt_input_scores(run, corpus)
    elif "h_alone" in computed:
        lost.add("information")
    start.leave_behind(lost, "they were of other rows")
