"""`analyze`: every step that the input allows."""

from pathlib import Path

from infotalk.corpus.audio.sound import SUFFIXES
from infotalk.errors import InputError, NotApplicableError
from infotalk.options.analyze import ReportOptions
from infotalk.options.predict import PredictOptions
from infotalk.options.similarity import AudioOptions
from infotalk.options.steps import STEPS, Step
from infotalk.pipeline.job import Job
from infotalk.pipeline.progress import tell
from infotalk.pipeline.run import Run
from infotalk.steps.conclusions.outcomes import read_outcomes
from infotalk.steps.costs import finetuning_time, gain_time


def _recording_folders(job: Job) -> tuple[str, ...]:
    """The input's folders that have sound files in them."""
    folders = [Path(one).expanduser() for one in job.sources if isinstance(one, str | Path)]
    return tuple(str(one) for one in folders if any(path.suffix.lower() in SUFFIXES for path in one.rglob("*")))


def _take_voices(job: Job, folders: tuple[str, ...]) -> None:
    """Prosody from the recordings beside the transcripts, whose faults stop nothing else."""
    job.given[AudioOptions]["audio"] = folders
    job.anew.add("voices")
    try:
        job.take("voices", told=True)
    except (InputError, NotApplicableError) as error:
        job.given[AudioOptions] = {}
        raise NotApplicableError(f"the recordings beside the transcripts could not be used. {error}") from error
    notes = job.ledger.rows["corpus"].pop("notes")
    job.ledger.rows["corpus"]["notes"] = notes[(notes["what"] != "skipped") | ~notes["where"].isin(job.inputs)]
    job.ledger.note("corpus", [])


def _take(run: Run, step: Step) -> None:
    job, options = run.job, run.peek(ReportOptions)
    unnamed = step.name == "voices" and not run.peek(AudioOptions).audio and not options.no_audio
    if unnamed and not run.is_from_sound and (folders := _recording_folders(job)):
        _take_voices(job, folders)
    elif job.asks_for(step):
        job.take(step.name, told=True)
    elif step.name == "gain" and "text" in run.utterances:
        raise NotApplicableError(f"it is slow, {gain_time(run)}: --gain")
    else:
        raise NotApplicableError(step.hint)


def take_every_step(job: Job) -> dict[str, str]:
    """Take every step that applies. Returns the titles of those that do not, with the reasons."""
    run, steps = Run(job, STEPS["corpus"]), [STEPS[name] for name in job.command.steps]
    if run.peek(PredictOptions).outcomes is not None:
        read_outcomes(run, run.peek(PredictOptions))  # a wrong file or column should not show only after scoring
    job.anew.update(step.name for step in steps if job.asks_for(step) and step.name != "information")
    skipped: dict[str, str] = {}
    for step in (step for step in steps if job.asks_for(step) or not step.takes_functions):
        try:
            _take(run, step)
        except NotApplicableError as error:
            is_wordless = run.is_from_sound and "text" not in run.utterances and " text" in str(error)
            why = "it needs the recordings' words: --transcribe" if is_wordless else str(error)
            skipped |= {step.title: why} if step.section else {}
    model = run.details["information"]["model"] if "information" in run.details else {}
    if model.get("kind") == "causal" and not model.get("cross_fitted"):
        skipped["Fine-tuning"] = f"it is slow, {finetuning_time(run)} for a model of GPT-2's size: --finetune"
    if run.output is None:
        tell(run, "The report is written only with a folder to hold it: -o DIR")
    return skipped
