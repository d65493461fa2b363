"""What every command begins with: the corpus, and whatever an earlier result brings that still holds."""

from collections.abc import Iterator
from copy import deepcopy
from functools import cache, partial
from operator import itemgetter
from pathlib import Path
from typing import Any, cast

import pandas as pd

from infotalk.corpus.reading import Corpus, read_corpus
from infotalk.corpus.repeats import find_copies
from infotalk.corpus.sources import Listener
from infotalk.errors import Note, OptionError
from infotalk.measures.information import COLUMNS, renormalised
from infotalk.measures.summaries import amount_columns, amounts_of_talk, constant_columns
from infotalk.options.analyze import ReportOptions
from infotalk.options.read import ReadOptions
from infotalk.options.running import OutputOptions
from infotalk.options.score import ContextOptions, ModelOptions
from infotalk.options.steps import STEPS
from infotalk.options.transcribe import TranscribeOptions
from infotalk.pipeline.folder import differing
from infotalk.pipeline.job import Job
from infotalk.pipeline.ledger import Ledger
from infotalk.pipeline.run import Run
from infotalk.steps.recordings import hear
from infotalk.steps.scoring.columns import WORD_COLUMNS, add_information
from infotalk.store import records
from infotalk.store.tables import KEYS, Table, changed, pieces_of

_SUMMARIES = ("speakers", "dialogues")
_IN_HISTORY = ("command", "signature", "changed", "settings", "inputs")


def read_input(job: Job) -> None:
    """Read the job's sources into `utterances`, `words`, `speakers` and `dialogues`."""
    run = Run(job, STEPS["corpus"])
    options = run.options(ReadOptions)
    transcribes = job.command.name == "transcribe" or run.peek(ReportOptions).transcribe
    if not transcribes and job.given.get(TranscribeOptions, {}).keys() - {"device"}:
        raise OptionError("--speech-model and --prompt are about transcribing. Add --transcribe")
    corpus = read_corpus(job.sources, options, COLUMNS, Listener(partial(hear, run, transcribes), transcribes))
    run.inputs.update(corpus.inputs)
    run.note(corpus.notes)
    if run.peek(OutputOptions).export:
        _check_export(run, corpus.utterances)
    for one in corpus.earlier:
        job.history += deepcopy([*one.record["history"], {key: one.record[key] for key in _IN_HISTORY}])
    (_continue if corpus.same_rows else _begin)(run, corpus)
    if run.is_from_sound and not run.peek(ReportOptions).no_audio:
        _imply_prosody(job, run.utterances)
    about = job.ledger.details["corpus"]
    if options.language and options.language != about["language"]:
        about["language"] = options.language
        job.outdate(job.ledger.steps, ["language"])
    # A bare `infotalk.read(...)` may want only the utterances, so it counts their words when it is asked to.
    counts = "text" in run.utterances and (run.output or job.command.name != "read")
    about["n_words"] = int(run.tables["dialogues"]["n_words"].sum()) if counts else None


def _imply_prosody(job: Job, utterances: pd.DataFrame) -> None:
    """A corpus that was made from recordings needs no `--audio`, as long as they are where they were."""
    if any(Path(file).is_file() for file in utterances["audio_file"].dropna().astype("str").unique()):
        job.implied.add("voices")


def _check_export(run: Run, utterances: pd.DataFrame) -> None:
    """Tiers and events need times. Say so now, and not after the scoring."""
    kind = run.peek(OutputOptions).export
    untimed = utterances.reindex(columns=["start", "end"]).isna().any(axis=1)
    if untimed.all():
        raise OptionError(f"--export {kind} needs start and end times, and the input has none. Leave it out")
    if kind == "bids" and "events" not in run.job.command.steps:
        raise OptionError("--export bids writes the events that turns finds. Give it to turns or analyze")
    if untimed.any():
        what = "TextGrids" if kind == "textgrid" else "BIDS events"
        run.note([Note(what, f"{untimed.sum():,} of the utterances", "left out, since they have no times")])


def _continue(run: Run, corpus: Corpus) -> None:
    """Go on from an earlier result, to which `--metadata` may have added columns."""
    job, earlier = run.job, corpus.earlier[0]
    job.ledger = ledger = Ledger.of(earlier.tables, earlier.record)
    for done in ledger.steps.values():
        done["command"] = job.command.name
    ledger.steps["corpus"].update({"options": run.recorded_options(), "inputs": run.inputs})
    ledger.note("corpus", run.made.notes)
    job.inputs.update(run.inputs)
    joined = list(differing(corpus.utterances, earlier.tables["utterances"]))
    ledger.set_read_columns(corpus.utterances[joined])
    job.outdate(ledger.steps, joined)


def _scores_hold(corpus: Corpus) -> bool:
    """Whether the input's scores are of this text, cover all of it, and come from one model."""
    table = corpus.utterances
    if not corpus.same_text or not set(COLUMNS) <= set(table) or table["n_words"].isna().any():
        return False
    abouts = [one.record["details"].get("information", {}) for one in corpus.earlier]
    alike = all((one.get("model"), one.get("per")) == (abouts[0].get("model"), abouts[0].get("per")) for one in abouts)
    return alike and len(abouts) in (0, sum(corpus.about["formats"].values()))


def _begin(run: Run, corpus: Corpus) -> None:
    """Start a result, without what was computed on other rows than these, but for scores that still hold."""
    table, hold, renamed = corpus.utterances, _scores_hold(corpus), run.options(ReadOptions)
    why = "it repeats {}, so every test counts the two as one"
    run.note(Note("a copy", name, why.format(original)) for name, original in find_copies(table).items())
    stale = {name for one in corpus.earlier for name in one.computed() if name not in one.new_columns(renamed)}
    stale |= set(COLUMNS if hold or {"text", *COLUMNS} <= set(table) else ())
    stale_words = [name for one in corpus.earlier for name in one.computed("words")]
    words = corpus.words
    if words is not None and stale_words:
        words = changed(words, partial(pd.DataFrame.drop, columns=stale_words, errors="ignore"))
    enter_corpus(run, table.drop(columns=list(stale), errors="ignore"), words, cast(records.Corpus, corpus.about))
    left = {name for one in corpus.earlier for name, done in one.record["steps"].items() if done["told"]}
    left |= {"information"} if "h_alone" in stale else set()
    run.job.leave_behind(left - ({"information"} if hold else set()), "they were of other rows")
    if hold and corpus.earlier:
        earlier = corpus.earlier[0].record
        about = earlier["details"].get("information")
        options = earlier["steps"]["information"]["options"]
        enter_scores(run.job, renormalised(table[COLUMNS]), corpus.words, options, about and about | {"oov_rate": None})
        why = "kept, each from the context that it had then. Give --model to score these rows afresh"
        run.job.ledger.note("information", [Note("earlier scores", "", why)])
    elif hold:
        enter_scores(run.job, table[COLUMNS], None, {}, None)


def enter_corpus(run: Run, utterances: pd.DataFrame, words: Table | None, about: records.Corpus) -> None:
    """Begin a job's result with these rows, and who says how much in them."""

    @cache  # counting words takes longer than reading them, so these tables wait until they are asked for
    def summaries() -> dict[str, pd.DataFrame]:
        return {
            name: constant_columns(utterances, KEYS[name], [*COLUMNS, *amounts]).merge(amounts, on=KEYS[name])
            for name, amounts in zip(_SUMMARIES, amounts_of_talk(utterances), strict=True)
        }

    def summary(name: str) -> Iterator[pd.DataFrame]:
        yield summaries()[name]

    run.put("utterances", utterances)
    if words is not None:
        run.put("words", words)
    for name in _SUMMARIES:
        run.put(name, partial(summary, name))
        amounts = dict.fromkeys(amount_columns(utterances, KEYS[name]), "length")
        run.made.columns.append((name, partial(summary, name), amounts))
    columns = {"utterances": list(utterances), "words": [] if words is None else list(next(pieces_of(words)))}
    run.job.enter(run, {**about, "columns": columns})


def enter_scores(job: Job, scores: pd.DataFrame, words: Table | None, options: dict[str, Any], record: Any) -> None:
    """Enter scores that were made elsewhere, with the options and the record that they had, if those are known."""
    run = Run(job, STEPS["information"])
    has_bits = words is not None and WORD_COLUMNS[0] in next(pieces_of(words))
    add_information(run, scores, changed(words, itemgetter(WORD_COLUMNS)) if words is not None and has_bits else None)
    job.enter(run, record)
    job.taken.discard("information")  # other options still call for other scores
    job.ledger.steps["information"].update(
        {"options": options or vars(ModelOptions()) | vars(ContextOptions()), "told": True}
    )
