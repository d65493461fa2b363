"""What `run.json` holds of each step: plain JSON values, with no words or names from the transcripts.

A record's `signature` is what its numbers rest on beyond its options, such as the model's revision.
"""

from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict

Identity = dict[str, Any]  # a model's name, kind and revision, and every setting that changes a number
Details = Mapping[str, Any]  # the records, by step. Each analysis's `spec.py` has the types of its own


class Done(TypedDict):
    """That a step was taken: for which command, with what, and which parts of the tables are its own."""

    command: str
    release: str  # of infotalk, when the step was taken
    told: bool  # asked for, and not only needed by another step
    key: str  # changes with anything that could change its numbers
    options: dict[str, Any]
    needs: dict[str, str]  # the steps that it took up, with their keys at the time
    inputs: dict[str, str]
    tables: list[str]
    columns: dict[str, dict[str, str | None]]  # by table and column: a measure's family
    rows: dict[str, int]  # of the tables that steps share, which hold their rows in the steps' order
    set_aside: dict[str, dict[str, str]]  # by table, the user's columns that were renamed to make room


class Signed(TypedDict):
    signature: NotRequired[dict[str, Any]]
    files: NotRequired[list[str]]  # that the step wrote into the folder
    assumes: NotRequired[dict[str, dict[str, Any]]]  # by step, the options that it took that step with, on other talk


class CorpusRecord(Signed):
    n_dialogues: int
    n_utterances: int
    formats: dict[str, int]
    unit: str
    language: str | None
    languages: list[str]
    columns: dict[str, list[str]]  # of `utterances` and `words`, as they were read
    n_words: int | None
    words_left_out: NotRequired[dict[str, int]]  # by the reason, as `corpus.losses.Loss` names it
    people_recognised: NotRequired[bool]  # whether `participant` comes from speakers' names that recur
    emptied: NotRequired[list[str]]  # the columns that `--unit` left empty wherever it joined rows that differ
    from_sound: NotRequired[bool]  # then `utterances` has `audio_file` and `audio_channel`
    recognisers: NotRequired[list[Identity]]  # the models that wrote its text, if it was transcribed here
    aligners: NotRequired[list[Identity]]  # the models by which `sync` timed it


def plain(value: Any) -> Any:
    """A value as JSON holds it."""
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    if hasattr(value, "columns"):
        return "DataFrame"
    value = value.item() if hasattr(value, "item") else value
    return None if value != value else value


def at_revision(model: Identity) -> str:
    """`gpt2@607a30d783`."""
    return f"{model['name']}@{str(model['revision'])[:10]}"


def of_other_releases(release: str, steps: Mapping[str, Done]) -> dict[str, list[str]]:
    """The steps that a result tells of and that this `release` did not take, under the release that did."""
    others: dict[str, list[str]] = {}
    for name, done in steps.items():
        if done["told"] and done["release"] != release:
            others.setdefault(done["release"], []).append(name)
    return others


def releases_word(release: str, steps: Mapping[str, Done]) -> str:
    """How a signature opens: `infotalk:0.3.0`, or with earlier work in it `infotalk:0.3.0|from_0.2.0:turns,events`."""
    others = [f"from_{other}:{','.join(names)}" for other, names in of_other_releases(release, steps).items()]
    return "|".join([f"infotalk:{release}", *others])


def hides_names(record: Mapping[str, Any]) -> bool:
    """Whether a result's figures and report are without words and names, as `--no-text` makes them."""
    return bool(record.get("no_text") or record.get("report", {}).get("no_text"))
