"""The measures that a conclusion takes up: those that its command makes from scratch, and any that were asked for."""

from collections.abc import Collection

from infotalk.catalogue.commands import steps_of
from infotalk.catalogue.registry import CORPUS, STEPS, of_kind, taking_order
from infotalk.engine.run import Run
from infotalk.errors import NotApplicableError, Note


def _steps_in_scope(run: Run) -> list[str]:
    """What else an earlier command left in the result plays no part, or a chain would not give what scratch gives."""
    usual = steps_of(run.command) if run.command.takes_every_step else of_kind("measure")
    asked_for = [name for name, step in STEPS.items() if step.optional and step.kind != "conclusion"]
    return list(dict.fromkeys([CORPUS, *taking_order(usual), *asked_for]))


def _measures_of(run: Run, name: str) -> dict[str, dict[str, str]]:
    """By table and column, the family of each measure that a step has made."""
    made = run.steps[name]["columns"] if name in run.steps else {}
    return {table: {column: family for column, family in columns.items() if family} for table, columns in made.items()}


def ensure_measures(run: Run, *, add: bool = True, named: Collection[str] = ()) -> None:
    """Rest on the measures in scope and on those that the user has `named`. Any that are lacking are made if `add`."""
    in_scope = _steps_in_scope(run)
    for name in of_kind("measure", "analysis", "support"):
        step = STEPS[name]
        made = {column for columns in _measures_of(run, name).values() for column in columns}
        is_used = name != CORPUS and (bool(made) if name in in_scope else bool(made & set(named)))
        if is_used or (step.kind == "measure" and run.asks_for(name) and (add or step.optional)):
            try:
                run.need(name, **step.quick_options)
            except NotApplicableError as error:
                run.note([Note(name, "", str(error))])


def default_measures(run: Run, table: str) -> dict[str, str]:
    """A table's measures that are in scope, with their families, in an order that no earlier command has changed."""
    return {
        column: family
        for name in _steps_in_scope(run)
        for column, family in _measures_of(run, name).get(table, {}).items()
    }
