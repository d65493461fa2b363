"""How a result begins: with new rows, from an earlier result, or as a variant of the corpus in hand."""

from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from functools import cache, partial
from typing import Any

import pandas as pd

from infotalk.catalogue.commands import Given, parse, steps_of
from infotalk.catalogue.declarations import Command, Step
from infotalk.catalogue.registry import CORPUS, MEASURES, STEPS
from infotalk.corpus.summaries import amount_columns, amounts_of_talk, constant_columns
from infotalk.engine.job import Job
from infotalk.engine.ledger import Ledger
from infotalk.engine.run import Run
from infotalk.errors import InputError
from infotalk.options.read import ReadOptions
from infotalk.store.records import CorpusRecord, hides_names
from infotalk.store.tables import KEYS, Table, Tables, differing, pieces_of
from infotalk.version import __version__

_SUMMARIES = ("speakers", "dialogues")
_IN_HISTORY = ("command", "signature", "changed", "settings", "inputs")


class Start:
    """What the function that reads a command's input is given. Its `run` is that of the corpus step."""

    def __init__(self, job: Job) -> None:
        self._job, self.run = job, Run(job, STEPS[CORPUS])

    def remember(self, record: Mapping[str, Any]) -> None:
        """Add an earlier result that is part of the input to this one's history."""
        self._job.history += deepcopy([*record["history"], {key: record[key] for key in _IN_HISTORY}])
        self._job.hides_names |= hides_names(record)
        self._job.inherit_seed(record["seed"])
        if not self.run.named(ReadOptions).get("metadata"):
            self._refuse_outdated_metadata([*record["history"], record])

    def _refuse_outdated_metadata(self, runs: list[Mapping[str, Any]]) -> None:
        """Whoever has corrected a sheet expects the correction to count, and the result still has the old values."""
        sheets = {
            name: past["inputs"][name]
            for past in runs
            for name in past["changed"].get("metadata", ())
            if name in past["inputs"]
        }
        if changed := self._job.changed_files(sheets):
            again = " ".join(f"--metadata {name}" for name in changed)
            raise InputError(f"{changed[0]} has changed since this result was made with it. Give it again: {again}")

    def begin(self, utterances: pd.DataFrame, words: Table | None, about: CorpusRecord) -> None:
        """Begin with these rows, and who says how much in them."""

        @cache  # counting words takes longer than reading them, so these tables wait until they are asked for
        def summaries() -> dict[str, pd.DataFrame]:
            return {
                name: constant_columns(utterances, KEYS[name], list(amounts)).merge(amounts, on=KEYS[name])
                for name, amounts in zip(_SUMMARIES, amounts_of_talk(utterances), strict=True)
            }

        def summary(name: str) -> Iterator[pd.DataFrame]:
            yield summaries()[name]

        run = self.run
        run.put("utterances", utterances)
        if words is not None:
            run.put("words", words)
        for name in _SUMMARIES:
            run.put(name, partial(summary, name))
            families = {column: MEASURES[column].family for column in amount_columns(utterances, KEYS[name])}
            run.made.columns.append((name, partial(summary, name), families))
        columns = {"utterances": list(utterances), "words": [] if words is None else list(next(pieces_of(words)))}
        self._job.enter(run, {**about, "columns": columns})

    def resume(self, tables: Tables, record: Mapping[str, Any], utterances: pd.DataFrame) -> None:
        """Go on from an earlier result. `utterances` are its own, to which `--metadata` may have added columns."""
        job, run = self._job, self.run
        job.ledger = ledger = Ledger.of(tables, record)
        for done in ledger.steps.values():
            done["command"] = job.command.name
        ledger.steps[CORPUS].update({"options": run.recorded_options(), "inputs": run.inputs, "release": __version__})
        ledger.note(CORPUS, run.made.notes)
        job.inputs.update(run.inputs)
        joined = differing(utterances, tables["utterances"])
        ledger.set_read_columns(utterances[joined])
        job.outdate(ledger.steps, joined)
        if "report" in record and not joined:
            job.skipped_before = dict(record["report"]["skipped"])

    def inherit_options(self, record: Mapping[str, Any]) -> None:
        """An earlier result's steps that are needed again, on other rows, take the options that they had."""
        self._job.inherited.update({name: done["options"] for name, done in record["steps"].items()})

    def leave_behind(self, steps: Iterable[str], why: str) -> None:
        self._job.leave_behind(steps, why)

    def set_language(self, language: str) -> None:
        """Declare the corpus's language. Steps that were taken under another are stale."""
        about = self._job.ledger.records[CORPUS]
        if language != about["language"]:
            about["language"] = language
            self._job.skipped_before = None
            self._job.outdate(self._job.ledger.steps, ["language"])

    def set_people_recognised(self, are_recognised: bool) -> None:
        self._job.ledger.records[CORPUS]["people_recognised"] = are_recognised

    def set_word_count(self, n_words: int | None) -> None:
        self._job.ledger.records[CORPUS]["n_words"] = n_words

    def discard(self) -> None:
        """Forget what was read, since it is no corpus after all."""
        self._job.ledger = Ledger()


def read_input(job: Job) -> None:
    """Read a job's sources, and see which optional steps they ask for."""
    if not job.command.reads_corpus:
        return
    start = Start(job)
    (job.command.read or STEPS[CORPUS].function)(start)
    job.implied.update(name for name, step in STEPS.items() if step.is_implied and step.is_implied(start.run))


def check_steps(job: Job) -> None:
    """Have the steps raise now what they would otherwise raise only after slow work."""
    for step in (STEPS[name] for name in steps_of(job.command)):
        if step.check and job.asks_for(step):
            step.check(Run(job, step))


def variant(
    run: Run, utterances: pd.DataFrame, words: Table | None, *, purpose: str, options: Given | None = None
) -> Run:
    """A step's run on other rows, whose results stay apart from the real ones.

    The steps that it needs take the options that the real ones had, but for the groups in `options`, which take the
    place of the call's own. An option that is None there has its default, whatever the real step had.
    """
    real, options = run._job, options or {}
    reset = {name for named in options.values() for name, value in named.items() if value is None}
    inherited = {
        name: {key: value for key, value in done["options"].items() if key not in reset}
        for name, done in real.ledger.steps.items()
    }
    job = Job(
        real.command, (), real.given | options, inherited=inherited, work_in_use=real.work_in_use, purpose=purpose
    )
    about = deepcopy(run.details[CORPUS])
    Start(job).begin(utterances.filter(about["columns"]["utterances"]), words, about)
    return Run(job, run.step)


def run_without_corpus(command: Command, step: Step, keywords: Mapping[str, Any]) -> Run:
    """A run that has only a command's options, for opening a model outside any result."""
    return Run(Job(command, (), parse(command, keywords)), step)
