"""What `run.json` holds of each step: plain JSON values, with no words or names from the transcripts.

A record's `signature` is what its numbers rest on beyond its options, such as the model's revision.
"""

from typing import Any, NotRequired, TypedDict

Identity = dict[str, Any]  # a model's name, kind and revision, and every setting that changes a number


class Done(TypedDict):
    """That a step was taken: for which command, with what, and which parts of the tables are its own."""

    command: str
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


class Corpus(Signed):
    n_dialogues: int
    n_utterances: int
    formats: dict[str, int]
    unit: str
    language: str | None
    languages: list[str]
    columns: dict[str, list[str]]  # of `utterances` and `words`, as they were read
    n_words: int | None
    from_sound: NotRequired[bool]  # then `utterances` has `audio_file` and `audio_channel`
    recognisers: NotRequired[list[Identity]]  # the models that wrote its text, if it was transcribed here


class Information(Signed):
    model: Identity
    per: str
    oov_rate: float | None
    shortcuts: NotRequired[list[str]]


class Perplexity(Signed):
    models: list[Identity]
    n_dialogues: int


class Encoder(TypedDict):
    name: str
    revision: str
    on_hub: bool
    precision: str


class Segmentation(Signed):
    method: str
    threshold: float  # this and the next two are missing from the first release's records
    encoder: Encoder | None
    n_labelled: int  # the dialogues that it learned from


class Topics(TypedDict):
    labelled: bool


class Analysed(Signed):
    value: str  # the column


class Trends(Analysed):
    topics: str | None
    contextual: bool


class Peaks(Analysed):
    method: str


class Controlled(Signed):
    draws: int
    matched: bool


class Spectra(Analysed, Controlled):
    as_published: bool


class Tags(Signed):
    source: str


class Alignment(Controlled):
    lag: int
    left_out: dict[str, str]
    function_words: NotRequired[str]
    rules: NotRequired[str]


class Couple(Controlled):
    kinds: dict[str, str]  # by measure, what it was seen to follow
    of_model: list[str]  # those that read the language model's values
    values: str  # a hash of them, which changes with the functions


class Turns(TypedDict):
    word_lists: list[str]  # the languages whose lists were used
    own_words: bool
    labelled: list[str]  # the marks that are the user's own
    left_out: dict[str, str]


class Events(TypedDict):
    value: str | None  # the column of information; None if the talk is not scored


class Likeness(Controlled):
    pooled: bool
    one_role: bool


class Wording(Likeness):
    own_keywords: bool
    keyword_share: float


class Voices(Likeness):
    praat: str | None


class Languages(TypedDict):
    undetermined: str


class Gain(Signed):
    model: Identity


class Comparisons(TypedDict):
    participants: bool
    people: NotRequired[list[str]]  # the --by columns that name people


class Prediction(Signed):
    target: str
    unit: str
    labels: list[str] | None
    n: int
    # Of a fit:
    n_groups: NotRequired[int]
    n_measures: NotRequired[int]
    n_folds: NotRequired[int]
    covariates: NotRequired[dict[str, str]]
    first: NotRequired[tuple[float, str] | None]  # the longest opening
    model: NotRequired[Identity | None]
    # Of a saved predictor: its `n`, and by opening its `cross_validated` scores
    applied: NotRequired[dict[str, Any]]


class Details(TypedDict, total=False):
    """The records, by step."""

    corpus: Corpus
    training: dict[str, Any]  # as in the model's own manifest
    perplexity: Perplexity
    information: Information
    segmentation: Segmentation
    topics: Topics
    flow: Analysed
    roles: Analysed
    trends: Trends
    overlap: Spectra
    spectra: Spectra
    tags: Tags
    alignment: Alignment
    turns: Turns
    events: Events
    peak_marks: Peaks
    peaks: Peaks
    similarity: Wording
    voices: Voices
    couple: Couple
    languages: Languages
    gain: Gain
    comparisons: Comparisons
    prediction: Prediction


def plain(value: Any) -> Any:
    """A value as JSON holds it."""
    if isinstance(value, dict):
        return {str(key): plain(one) for key, one in value.items()}
    if isinstance(value, tuple | list):
        return [plain(one) for one in value]
    if hasattr(value, "columns"):
        return "DataFrame"
    value = value.item() if hasattr(value, "item") else value
    return None if value != value else value


def at_revision(model: Identity) -> str:
    """`gpt2@607a30d783`."""
    return f"{model['name']}@{str(model['revision'])[:10]}"
