"""Every measure of speakers and dialogues that the input allows, for the steps that take them all."""

from infotalk.catalogue.registry import CORPUS, STEPS, of_kind
from infotalk.engine.run import Run
from infotalk.errors import NotApplicableError, Note


def _has_measures(run: Run, name: str) -> bool:
    columns = run.steps[name]["columns"] if name in run.steps and name != CORPUS else {}
    return any(family for families in columns.values() for family in families.values())


def ensure_measures(run: Run, *, add: bool = True) -> None:
    """Rest on the measures that the result has, brought up to date, and `add` those that it lacks."""
    for name in of_kind("measure", "analysis", "support"):
        step = STEPS[name]
        is_wanted = step.kind == "measure" and run.asks_for(name) and (add or step.optional)
        if is_wanted or _has_measures(run, name):
            try:
                run.need(name, **step.quick_options)
            except NotApplicableError as error:
                run.note([Note(name, "", str(error))])
