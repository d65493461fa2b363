"""Every measure of speakers and dialogues that the input allows, for the steps that take them all."""

from infotalk.errors import NotApplicableError, Note
from infotalk.options.steps import STEPS, of_kind
from infotalk.pipeline.run import Run


def ensure_measures(run: Run, *, add: bool = True) -> None:
    """Rest on the measures that the result has, brought up to date, and `add` those that it lacks.

    Text without scores is scored by an n-gram, which needs no download.
    """
    job = run.job
    for name in of_kind("measure", "analysis", "support"):
        step, columns = STEPS[name], job.ledger.steps[name]["columns"] if name in job.ledger.steps else {}
        is_there = name != "corpus" and any(family for one in columns.values() for family in one.values())
        if is_there or (step.kind == "measure" and job.asks_for(step) and (add or step.optional)):
            try:
                run.need(name, **({"model": "ngram"} if name == "information" else {}))
            except NotApplicableError as error:
                run.note([Note(name, "", str(error))])
