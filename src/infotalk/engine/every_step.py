"""`analyze`: every step that the input allows."""

from dataclasses import fields

from infotalk.catalogue.commands import steps_of
from infotalk.catalogue.declarations import Step, Volunteered
from infotalk.catalogue.registry import CORPUS, STEPS
from infotalk.engine.job import Job
from infotalk.engine.run import Run
from infotalk.errors import SKIPPED, InputError, NeedsTextError, NotApplicableError
from infotalk.progress import tell


def _take_volunteered(job: Job, step: Step, offer: Volunteered) -> None:
    """Take a step that nobody asked for. A fault in its files then stops nothing else."""
    group = type(offer.options)
    values = {declared: getattr(offer.options, declared.name) for declared in fields(group)}
    job.given[group] = {declared.name: value for declared, value in values.items() if value != declared.default}
    job.anew.add(step.name)
    try:
        job.take(step.name, told=True)
    except (InputError, NotApplicableError) as error:
        job.given[group] = {}
        raise NotApplicableError(f"{offer.excuse}. {error}") from error
    # Reading passed over the files that this step has now used.
    notes = job.ledger.rows[CORPUS].pop("notes")
    job.ledger.rows[CORPUS]["notes"] = notes[(notes["what"] != SKIPPED) | ~notes["where"].isin(job.inputs)]
    job.ledger.note(CORPUS, [])


def _take(job: Job, step: Step) -> None:
    if step.volunteer and (offer := step.volunteer(Run(job, step))):
        _take_volunteered(job, step, offer)
    elif job.asks_for(step):
        job.take(step.name, told=True)
    else:
        raise NotApplicableError(step.hint)


def _changes_nothing(job: Job, steps: list[Step]) -> bool:
    """Whether all that the result has still holds, and the call asks for no step or setting beyond it."""
    done = [STEPS[name] for name in job.ledger.steps if name != CORPUS]
    in_use = {group for step in done for group in step.options}
    for step in steps:
        is_asked_for = step.optional and job.asks_for(step) and step.name not in job.implied
        has_new_options = any(job.given.get(group) for group in step.options if group not in in_use)
        if step not in done and (is_asked_for or has_new_options):
            return False
    return all(job.holds(step.name) for step in done)


def take_every_step(job: Job) -> dict[str, str]:
    """Take every step that applies. Returns the titles of those that do not, with the reasons.

    A result of `analyze` is kept as it is if the call only changes how it is written, as `--no-text` does.
    """
    if job.output.output is None:
        tell("The report is written only with a folder to hold it: -o DIR")
    steps = [STEPS[name] for name in steps_of(job.command)]
    if job.skipped_before is not None and _changes_nothing(job, steps):
        return job.skipped_before
    run = Run(job, STEPS[CORPUS])
    steps = [step for step in steps if job.asks_for(step) or not step.takes_functions]
    job.anew.update(step.name for step in steps if job.asks_for(step) and not step.always_told)
    skipped: dict[str, str] = {}
    for step in steps:
        try:
            _take(job, step)
        except NotApplicableError as error:
            needs_words = isinstance(error, NeedsTextError) and run.is_from_sound and "text" not in run.utterances
            if step.section:
                skipped[step.title] = "it needs the recordings' words: --transcribe" if needs_words else str(error)
    for step in steps:
        if step.suggest:
            skipped |= step.suggest(Run(job, step))
    return skipped
