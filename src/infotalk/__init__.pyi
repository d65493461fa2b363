# Made by docs/write_api.py.
from collections.abc import Sequence
from typing import Literal

from infotalk.errors import InfotalkError as InfotalkError
from infotalk.engine.api import load as load
from infotalk.version import __version__ as __version__
from infotalk.engine.result import Result as Result
from infotalk.models.scorer import Scorer as Scorer
from infotalk.models.scorer import Scores as Scores
from infotalk.analyses.live.call import live as live
from infotalk import measures as measures
from infotalk.analyses.corpus.surrogate import surrogate as surrogate
from infotalk.analyses.robustness.planning import units_needed as units_needed
from infotalk.models.kept import unload as unload
from infotalk.types import Assignments, Measures, Model, Names, Source, StrPath, Table

def analyze(
    *sources: Source | Sequence[Source],
    output: StrPath | None = None,
    model: Model | None = None,
    columns: Assignments | None = None,
    metadata: Table | Sequence[Table] | None = None,
    by: Names | None = None,
    outcomes: Table | None = None,
    target: str | None = None,
    language: str | None = None,
    finetune: bool = False,
    per: Literal["word", "token", "character"] | None = 'word',
    context: int | Literal["all", "none"] | None = 'all',
    join: Literal["newline", "space", "speaker", "eos"] | None = None,
    window: int | None = None,
    min_context: int | Literal["max"] | None = None,
    allow_seen: bool = False,
    order: int | None = 3,
    mix_weight: float | None = None,
    held_out: float | None = 0.1,
    epochs: int | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    train_window: int | None = None,
    folds: int | None = 5,
    device: StrPath | None = 'auto',
    precision: Literal["float32", "fast"] | None = 'float32',
    workers: int | None = 1,
    scheduler: StrPath | None = None,
    value: str | None = None,
    auto_topics: bool = False,
    by_label: Names | None = None,
    rescore: int | Literal["all"] | None = None,
    context_lengths: str | float | None = None,
    as_published: bool = False,
    draws: int | None = 200,
    match: Names | None = None,
    lag: int | None = 1,
    function_words: StrPath | None = None,
    embedding_model: Model | None = None,
    tagger: StrPath | None = 'auto',
    acts: Assignments | None = None,
    turn_words: StrPath | None = None,
    codes: Names | None = None,
    peak_method: Literal["high", "lof", "top"] | None = 'high',
    keywords: StrPath | None = None,
    role: StrPath | None = None,
    audio: StrPath | Sequence[StrPath] | None = None,
    channels: Assignments | None = None,
    pitch_range: Assignments | None = None,
    intensity: Literal["relative", "recorded"] | None = 'relative',
    excerpt: Assignments | None = None,
    couple: Measures | None = None,
    undetermined: Literal["previous", "own", "first"] | None = 'previous',
    gain_model: Model | None = 'bert-base-multilingual-cased',
    pseudo_pairs: int | None = 500,
    measures: Names | None = None,
    of_role: StrPath | None = None,
    covariates: Names | None = None,
    levels: Names | None = None,
    group: str | None = None,
    features: Table | None = None,
    add_features: Table | Names | None = None,
    first: str | float | Sequence[str | float] | None = None,
    predictor: StrPath | None = None,
    permutations: int | None = None,
    topic_method: Literal["auto", "cohesion", "texttiling"] | None = 'auto',
    topic_threshold: float | None = 0.2,
    no_text: bool = False,
    gain: bool = False,
    transcribe: bool = False,
    no_audio: bool = False,
    speech_model: StrPath | None = 'openai/whisper-small',
    prompt: StrPath | None = None,
    line_pattern: str | Sequence[str] | None = None,
    skip_lines: str | Sequence[str] | None = None,
    turn_separator: str | None = None,
    time_unit: Literal["s", "ms", "cs", "min"] | None = None,
    name_pattern: str | None = None,
    exclude: Assignments | None = None,
    skip_through: Names | None = None,
    unit: Literal["as-is", "ipu", "turn"] | None = 'as-is',
    tiers: Names | None = None,
    encoding: str | None = None,
    keep_markup: bool = False,
    skip_bad: bool = False,
    format: Literal["csv", "parquet", "xlsx"] | None = 'csv',
    export: Literal["textgrid", "bids", "latex"] | None = None,
    no_figures: bool = False,
    quiet: bool = False,
    seed: int | None = 0,
) -> Result:
    """Run everything that the input allows, and write a report.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    output : StrPath
        The folder for the tables, figures and run.json.
    model : Model
        A Hugging Face causal model, a model folder, an ARPA file, or ngram to train on the corpus itself. The
        default is gpt2 for English, and otherwise ngram. A model in memory is given as (model, tokenizer).
    columns : Assignments
        Name the columns that are not recognised: dialogue=file,end=stop. With text=user,bot each is a speaker's.
    metadata : Table | Sequence[Table]
        A spreadsheet to join, keyed by dialogue, by dialogue and speaker, or by participant.
    by : Names
        The columns whose values are contrasted: condition,role.
    outcomes : Table
        A spreadsheet of outcomes, keyed by dialogue, by dialogue and speaker, or by participant.
    target : str
        The outcome's column, in outcomes= or in the corpus.
    language : str
        The corpus's language, such as en or fr. For recordings it may be a list: en,es.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `utterances`: a row an utterance, with every measure.
        `dialogues`: the same for dialogues.
        `claims`: each statement that was tested, with its verdict.

    Examples
    --------
    >>> import infotalk
    >>> result = infotalk.analyze("examples/talks", model="ngram", tagger="none", draws=19)
    >>> found = result.claims.query("verdict == 'found'")
    >>> len(result.dialogues)
    12
    """

def read(
    *sources: Source | Sequence[Source],
    columns: Assignments | None = None,
    metadata: Table | Sequence[Table] | None = None,
    unit: Literal["as-is", "ipu", "turn"] | None = 'as-is',
    exclude: Assignments | None = None,
    language: str | None = None,
    line_pattern: str | Sequence[str] | None = None,
    skip_lines: str | Sequence[str] | None = None,
    turn_separator: str | None = None,
    time_unit: Literal["s", "ms", "cs", "min"] | None = None,
    name_pattern: str | None = None,
    skip_through: Names | None = None,
    tiers: Names | None = None,
    encoding: str | None = None,
    keep_markup: bool = False,
    skip_bad: bool = False,
    output: StrPath | None = None,
    format: Literal["csv", "parquet", "xlsx"] | None = 'csv',
    export: Literal["textgrid", "bids", "latex"] | None = None,
    no_figures: bool = False,
    quiet: bool = False,
    seed: int | None = 0,
) -> Result:
    """Read transcripts into utterance and word tables, and say what was understood.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    columns : Assignments
        Name the columns that are not recognised: dialogue=file,end=stop. With text=user,bot each is a speaker's.
    metadata : Table | Sequence[Table]
        A spreadsheet to join, keyed by dialogue, by dialogue and speaker, or by participant.
    unit : Literal["as-is", "ipu", "turn"], default 'as-is'
        What counts as an utterance.
    exclude : Assignments
        Drop the rows with this value: speaker=INV.
    language : str
        The corpus's language, such as en or fr. For recordings it may be a list: en,es.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `utterances`: who says what, and when.
        `words`: a row a word.
        `notes`: what was skipped, and why.

    Examples
    --------
    >>> import infotalk
    >>> import pandas as pd
    >>> talk = pd.DataFrame({"who": ["A", "B"], "said": ["go left", "okay"]})
    >>> infotalk.read(talk, columns={"speaker": "who", "text": "said"}).words["word"].tolist()
    ['go', 'left', 'okay']
    """

def transcribe(
    *sources: Source | Sequence[Source],
    output: StrPath | None = None,
    model: StrPath | None = 'openai/whisper-small',
    language: str | None = None,
    name_pattern: str | None = None,
    export: Literal["textgrid", "bids", "latex"] | None = None,
    prompt: StrPath | None = None,
    device: StrPath | None = 'auto',
    workers: int | None = 1,
    scheduler: StrPath | None = None,
    columns: Assignments | None = None,
    line_pattern: str | Sequence[str] | None = None,
    skip_lines: str | Sequence[str] | None = None,
    turn_separator: str | None = None,
    time_unit: Literal["s", "ms", "cs", "min"] | None = None,
    metadata: Table | Sequence[Table] | None = None,
    exclude: Assignments | None = None,
    skip_through: Names | None = None,
    unit: Literal["as-is", "ipu", "turn"] | None = 'as-is',
    tiers: Names | None = None,
    encoding: str | None = None,
    keep_markup: bool = False,
    skip_bad: bool = False,
    format: Literal["csv", "parquet", "xlsx"] | None = 'csv',
    no_figures: bool = False,
    quiet: bool = False,
    seed: int | None = 0,
) -> Result:
    """Turn recordings into timed utterances and words for each speaker.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    output : StrPath
        The folder for the tables, figures and run.json.
    model : StrPath, default 'openai/whisper-small'
        A Whisper model: its name on the hub, or a folder.
    language : str
        The corpus's language, such as en or fr. For recordings it may be a list: en,es.
    name_pattern : str
        What file names say, to pair a file a speaker: '{dialogue}_{speaker}'.
    export : Literal["textgrid", "bids", "latex"]
        Also write the results as tiers for Praat and ELAN, the events that turns finds as BIDS files, or the
        claims as a LaTeX table.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `utterances`: who says what, and when.
        `words`: each word's times.
        `notes`: what to check by ear.

    Examples
    --------
    >>> import infotalk
    >>> talk = infotalk.transcribe("examples/recordings", model="openai/whisper-tiny")
    >>> talk.utterances["speaker"].unique().tolist()
    ['A', 'B']
    """

def sync(
    *sources: Source | Sequence[Source],
    audio: StrPath | Sequence[StrPath] | None = None,
    output: StrPath | None = None,
    model: StrPath | None = 'openai/whisper-base',
    language: str | None = None,
    export: Literal["textgrid", "bids", "latex"] | None = None,
    device: StrPath | None = 'auto',
    workers: int | None = 1,
    scheduler: StrPath | None = None,
    columns: Assignments | None = None,
    line_pattern: str | Sequence[str] | None = None,
    skip_lines: str | Sequence[str] | None = None,
    turn_separator: str | None = None,
    time_unit: Literal["s", "ms", "cs", "min"] | None = None,
    name_pattern: str | None = None,
    metadata: Table | Sequence[Table] | None = None,
    exclude: Assignments | None = None,
    skip_through: Names | None = None,
    tiers: Names | None = None,
    encoding: str | None = None,
    keep_markup: bool = False,
    skip_bad: bool = False,
    format: Literal["csv", "parquet", "xlsx"] | None = 'csv',
    no_figures: bool = False,
    quiet: bool = False,
    seed: int | None = 0,
) -> Result:
    """Give a typed transcript the times of its words, from the recording.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    audio : StrPath | Sequence[StrPath]
        The recordings, or a folder of them. By default, those in the transcripts' folder.
    output : StrPath
        The folder for the tables, figures and run.json.
    model : StrPath, default 'openai/whisper-base'
        A Whisper model: its name on the hub, or a folder.
    language : str
        The corpus's language, such as en or fr. For recordings it may be a list: en,es.
    export : Literal["textgrid", "bids", "latex"]
        Also write the results as tiers for Praat and ELAN, the events that turns finds as BIDS files, or the
        claims as a LaTeX table.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `utterances`: the transcript's own, timed.
        `words`: each word's times.
        `notes`: what stayed untimed.

    Examples
    --------
    >>> import infotalk
    >>> import pandas as pd
    >>> lines = ["Then you should see the church on your right.", "Is that the one beside the river?"]
    >>> typed = pd.DataFrame({"speaker": ["Ana", "Bo"], "text": lines})
    >>> talk = infotalk.sync(typed, audio="examples/recordings/route.ogg", model="openai/whisper-tiny")
    >>> talk.utterances["start"].round(1).tolist()
    [5.3, 7.5]
    """

def train(
    *sources: Source | Sequence[Source],
    output: StrPath | None = None,
    kind: Literal["ngram", "gru", "finetune"] | None = None,
    from_: Model | None = None,
    order: int | None = 3,
    epochs: int | None = None,
    join: Literal["newline", "space", "speaker", "eos"] | None = None,
    mix_weight: float | None = None,
    held_out: float | None = 0.1,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    train_window: int | None = None,
    device: StrPath | None = 'auto',
    precision: Literal["float32", "fast"] | None = 'float32',
    columns: Assignments | None = None,
    line_pattern: str | Sequence[str] | None = None,
    skip_lines: str | Sequence[str] | None = None,
    turn_separator: str | None = None,
    time_unit: Literal["s", "ms", "cs", "min"] | None = None,
    name_pattern: str | None = None,
    metadata: Table | Sequence[Table] | None = None,
    exclude: Assignments | None = None,
    skip_through: Names | None = None,
    unit: Literal["as-is", "ipu", "turn"] | None = 'as-is',
    tiers: Names | None = None,
    language: str | None = None,
    encoding: str | None = None,
    keep_markup: bool = False,
    skip_bad: bool = False,
    format: Literal["csv", "parquet", "xlsx"] | None = 'csv',
    export: Literal["textgrid", "bids", "latex"] | None = None,
    no_figures: bool = False,
    quiet: bool = False,
    seed: int | None = 0,
) -> Result:
    """Train an n-gram or a GRU on a corpus, or fine-tune a model.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    output : StrPath
        The folder for the tables, figures and run.json.
    kind : Literal["ngram", "gru", "finetune"]
        What to train. The default is ngram, or finetune with from_=.
    from_ : Model
        A model to start from: a causal model or a GRU to fine-tune, or an n-gram to mix this corpus into. A model
        in memory is given as (model, tokenizer).
    order : int, default 3
        The n-gram's order, up to 9.
    epochs : int
        The most passes over the corpus: 3 to fine-tune, 20 for a GRU.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `training`: the loss on held-out dialogues; the model itself is saved in `output`.

    Examples
    --------
    >>> import infotalk
    >>> import pandas as pd
    >>> trained = infotalk.train("examples/talks", kind="ngram", output="results/model")
    >>> new = pd.DataFrame({"speaker": ["A"], "text": ["go past the bakery"]})
    >>> len(infotalk.score(new, model="results/model").words)
    4
    """

def perplexity(
    *sources: Source | Sequence[Source],
    model: Model | Sequence[Model] | None = None,
    context: int | Literal["all", "none"] | None = 'all',
    device: StrPath | None = 'auto',
    join: Literal["newline", "space", "speaker", "eos"] | None = None,
    window: int | None = None,
    min_context: int | Literal["max"] | None = None,
    allow_seen: bool = False,
    order: int | None = 3,
    mix_weight: float | None = None,
    held_out: float | None = 0.1,
    epochs: int | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    train_window: int | None = None,
    folds: int | None = 5,
    precision: Literal["float32", "fast"] | None = 'float32',
    workers: int | None = 1,
    scheduler: StrPath | None = None,
    columns: Assignments | None = None,
    line_pattern: str | Sequence[str] | None = None,
    skip_lines: str | Sequence[str] | None = None,
    turn_separator: str | None = None,
    time_unit: Literal["s", "ms", "cs", "min"] | None = None,
    name_pattern: str | None = None,
    metadata: Table | Sequence[Table] | None = None,
    exclude: Assignments | None = None,
    skip_through: Names | None = None,
    unit: Literal["as-is", "ipu", "turn"] | None = 'as-is',
    tiers: Names | None = None,
    language: str | None = None,
    encoding: str | None = None,
    keep_markup: bool = False,
    skip_bad: bool = False,
    output: StrPath | None = None,
    format: Literal["csv", "parquet", "xlsx"] | None = 'csv',
    export: Literal["textgrid", "bids", "latex"] | None = None,
    no_figures: bool = False,
    quiet: bool = False,
    seed: int | None = 0,
) -> Result:
    """Compare models by their perplexity on a corpus.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    model : Model | Sequence[Model]
        A model, as score takes it; repeat the option to compare several. The default is gpt2. A model in memory
        is given as (model, tokenizer).
    context : int | Literal["all", "none"], default 'all'
        How many earlier utterances are context.
    device : StrPath, default 'auto'
        Where a neural model runs.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `perplexity`: a row a model, per word and per token, with an interval.

    Examples
    --------
    >>> import infotalk
    >>> infotalk.perplexity("examples/talks", model=["ngram"]).perplexity["model"].tolist()
    ['ngram']
    """

def score(
    *sources: Source | Sequence[Source],
    model: Model | None = None,
    context: int | Literal["all", "none"] | None = 'all',
    per: Literal["word", "token", "character"] | None = 'word',
    device: StrPath | None = 'auto',
    precision: Literal["float32", "fast"] | None = 'float32',
    output: StrPath | None = None,
    finetune: bool = False,
    join: Literal["newline", "space", "speaker", "eos"] | None = None,
    window: int | None = None,
    min_context: int | Literal["max"] | None = None,
    allow_seen: bool = False,
    order: int | None = 3,
    mix_weight: float | None = None,
    held_out: float | None = 0.1,
    epochs: int | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    train_window: int | None = None,
    folds: int | None = 5,
    workers: int | None = 1,
    scheduler: StrPath | None = None,
    columns: Assignments | None = None,
    line_pattern: str | Sequence[str] | None = None,
    skip_lines: str | Sequence[str] | None = None,
    turn_separator: str | None = None,
    time_unit: Literal["s", "ms", "cs", "min"] | None = None,
    name_pattern: str | None = None,
    metadata: Table | Sequence[Table] | None = None,
    exclude: Assignments | None = None,
    skip_through: Names | None = None,
    unit: Literal["as-is", "ipu", "turn"] | None = 'as-is',
    tiers: Names | None = None,
    language: str | None = None,
    encoding: str | None = None,
    keep_markup: bool = False,
    skip_bad: bool = False,
    format: Literal["csv", "parquet", "xlsx"] | None = 'csv',
    export: Literal["textgrid", "bids", "latex"] | None = None,
    no_figures: bool = False,
    quiet: bool = False,
    seed: int | None = 0,
) -> Result:
    """Give every utterance and word its information, with and without the dialogue's context.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    model : Model
        A Hugging Face causal model, a model folder, an ARPA file, or ngram to train on the corpus itself. The
        default is gpt2 for English, and otherwise ngram. A model in memory is given as (model, tokenizer).
    context : int | Literal["all", "none"], default 'all'
        How many earlier utterances are context.
    per : Literal["word", "token", "character"], default 'word'
        What h_* divides bits by.
    device : StrPath, default 'auto'
        Where a neural model runs.
    precision : Literal["float32", "fast"], default 'float32'
        fast multiplies matrices in 16 bits, where that is quicker.
    output : StrPath
        The folder for the tables, figures and run.json.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `utterances`: bits a word, alone (h_alone) and in context (h_context), and their difference (mi).
        `words`: each word's bits.
        `speakers`: their means.

    Examples
    --------
    >>> import infotalk
    >>> scored = infotalk.score("examples/talks", model="ngram")
    >>> bool(scored.utterances["h_alone"].gt(0).all())
    True
    """

def topics(
    *sources: Source | Sequence[Source],
    topic_method: Literal["auto", "cohesion", "texttiling"] | None = 'auto',
    columns: Assignments | None = None,
    topic_threshold: float | None = 0.2,
    embedding_model: Model | None = None,
    device: StrPath | None = 'auto',
    precision: Literal["float32", "fast"] | None = 'float32',
    line_pattern: str | Sequence[str] | None = None,
    skip_lines: str | Sequence[str] | None = None,
    turn_separator: str | None = None,
    time_unit: Literal["s", "ms", "cs", "min"] | None = None,
    name_pattern: str | None = None,
    metadata: Table | Sequence[Table] | None = None,
    exclude: Assignments | None = None,
    skip_through: Names | None = None,
    unit: Literal["as-is", "ipu", "turn"] | None = 'as-is',
    tiers: Names | None = None,
    language: str | None = None,
    encoding: str | None = None,
    keep_markup: bool = False,
    skip_bad: bool = False,
    output: StrPath | None = None,
    format: Literal["csv", "parquet", "xlsx"] | None = 'csv',
    export: Literal["textgrid", "bids", "latex"] | None = None,
    no_figures: bool = False,
    quiet: bool = False,
    seed: int | None = 0,
) -> Result:
    """Find topic episodes, and who opens each.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    topic_method : Literal["auto", "cohesion", "texttiling"], default 'auto'
        How automatic topics are found. auto is cohesion, which then learns from any labelled dialogues.
    columns : Assignments
        Name the columns that are not recognised: dialogue=file,end=stop. With text=user,bot each is a speaker's.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `utterances`: with each one's topic, its place in it, and who opened it.

    Examples
    --------
    >>> import infotalk
    >>> "topic_auto" in infotalk.topics("examples/talks").utterances
    True
    """

def trends(
    *sources: Source | Sequence[Source],
    model: Model | None = None,
    value: str | None = None,
    by: Names | None = None,
    auto_topics: bool = False,
    rescore: int | Literal["all"] | None = None,
    context_lengths: str | float | None = None,
    finetune: bool = False,
    per: Literal["word", "token", "character"] | None = 'word',
    context: int | Literal["all", "none"] | None = 'all',
    join: Literal["newline", "space", "speaker", "eos"] | None = None,
    window: int | None = None,
    min_context: int | Literal["max"] | None = None,
    allow_seen: bool = False,
    order: int | None = 3,
    mix_weight: float | None = None,
    held_out: float | None = 0.1,
    epochs: int | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    train_window: int | None = None,
    folds: int | None = 5,
    device: StrPath | None = 'auto',
    precision: Literal["float32", "fast"] | None = 'float32',
    workers: int | None = 1,
    scheduler: StrPath | None = None,
    topic_method: Literal["auto", "cohesion", "texttiling"] | None = 'auto',
    topic_threshold: float | None = 0.2,
    embedding_model: Model | None = None,
    columns: Assignments | None = None,
    line_pattern: str | Sequence[str] | None = None,
    skip_lines: str | Sequence[str] | None = None,
    turn_separator: str | None = None,
    time_unit: Literal["s", "ms", "cs", "min"] | None = None,
    name_pattern: str | None = None,
    metadata: Table | Sequence[Table] | None = None,
    exclude: Assignments | None = None,
    skip_through: Names | None = None,
    unit: Literal["as-is", "ipu", "turn"] | None = 'as-is',
    tiers: Names | None = None,
    language: str | None = None,
    encoding: str | None = None,
    keep_markup: bool = False,
    skip_bad: bool = False,
    output: StrPath | None = None,
    format: Literal["csv", "parquet", "xlsx"] | None = 'csv',
    export: Literal["textgrid", "bids", "latex"] | None = None,
    no_figures: bool = False,
    quiet: bool = False,
    seed: int | None = 0,
) -> Result:
    """Say who carries the talk, and test whether information rises or falls as it goes on.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    model : Model
        A Hugging Face causal model, a model folder, an ARPA file, or ngram to train on the corpus itself. The
        default is gpt2 for English, and otherwise ngram. A model in memory is given as (model, tokenizer).
    value : str
        The numeric column to analyse, in place of the default.
    by : Names
        Compare information between the labels of these columns: act.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `trends`: the slopes in Maës et al.'s models, each beside its claim's.
        `claims`: each statement that was tested, with its verdict.

    Examples
    --------
    >>> import infotalk
    >>> result = infotalk.trends("examples/talks", model="ngram")
    >>> "dialogue_trend" in result.claims["claim"].tolist()
    True
    """

def spectra(
    *sources: Source | Sequence[Source],
    model: Model | None = None,
    value: str | None = None,
    draws: int | None = 200,
    match: Names | None = None,
    as_published: bool = False,
    finetune: bool = False,
    per: Literal["word", "token", "character"] | None = 'word',
    context: int | Literal["all", "none"] | None = 'all',
    join: Literal["newline", "space", "speaker", "eos"] | None = None,
    window: int | None = None,
    min_context: int | Literal["max"] | None = None,
    allow_seen: bool = False,
    order: int | None = 3,
    mix_weight: float | None = None,
    held_out: float | None = 0.1,
    epochs: int | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    train_window: int | None = None,
    folds: int | None = 5,
    device: StrPath | None = 'auto',
    precision: Literal["float32", "fast"] | None = 'float32',
    workers: int | None = 1,
    scheduler: StrPath | None = None,
    columns: Assignments | None = None,
    line_pattern: str | Sequence[str] | None = None,
    skip_lines: str | Sequence[str] | None = None,
    turn_separator: str | None = None,
    time_unit: Literal["s", "ms", "cs", "min"] | None = None,
    name_pattern: str | None = None,
    metadata: Table | Sequence[Table] | None = None,
    exclude: Assignments | None = None,
    skip_through: Names | None = None,
    unit: Literal["as-is", "ipu", "turn"] | None = 'as-is',
    tiers: Names | None = None,
    language: str | None = None,
    encoding: str | None = None,
    keep_markup: bool = False,
    skip_bad: bool = False,
    output: StrPath | None = None,
    format: Literal["csv", "parquet", "xlsx"] | None = 'csv',
    export: Literal["textgrid", "bids", "latex"] | None = None,
    no_figures: bool = False,
    quiet: bool = False,
    seed: int | None = 0,
) -> Result:
    """Compare the speakers' information series by spectrum and phase.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    model : Model
        A Hugging Face causal model, a model folder, an ARPA file, or ngram to train on the corpus itself. The
        default is gpt2 for English, and otherwise ngram. A model in memory is given as (model, tokenizer).
    value : str
        The numeric column to analyse, in place of the default.
    draws : int, default 200
        Shuffles of each pair, and the most pseudo-partners; 0 for neither.
    match : Names
        Take pseudo-partners only from dialogues that share these columns, such as the task.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `pairs`: spectral overlap (pso) and relative phase (rp_mean) for each two speakers.
        `controls`: each measure beside its chance controls.
        `claims`: each statement that was tested, with its verdict.

    Examples
    --------
    >>> import infotalk
    >>> pairs = infotalk.spectra("examples/talks", model="ngram", draws=19).pairs
    >>> bool(pairs["pso"].between(0, 1).all())
    True
    """

def alignment(
    *sources: Source | Sequence[Source],
    draws: int | None = 200,
    match: Names | None = None,
    tagger: StrPath | None = 'auto',
    embedding_model: Model | None = None,
    language: str | None = None,
    lag: int | None = 1,
    function_words: StrPath | None = None,
    device: StrPath | None = 'auto',
    precision: Literal["float32", "fast"] | None = 'float32',
    workers: int | None = 1,
    scheduler: StrPath | None = None,
    columns: Assignments | None = None,
    line_pattern: str | Sequence[str] | None = None,
    skip_lines: str | Sequence[str] | None = None,
    turn_separator: str | None = None,
    time_unit: Literal["s", "ms", "cs", "min"] | None = None,
    name_pattern: str | None = None,
    metadata: Table | Sequence[Table] | None = None,
    exclude: Assignments | None = None,
    skip_through: Names | None = None,
    unit: Literal["as-is", "ipu", "turn"] | None = 'as-is',
    tiers: Names | None = None,
    encoding: str | None = None,
    keep_markup: bool = False,
    skip_bad: bool = False,
    output: StrPath | None = None,
    format: Literal["csv", "parquet", "xlsx"] | None = 'csv',
    export: Literal["textgrid", "bids", "latex"] | None = None,
    no_figures: bool = False,
    quiet: bool = False,
    seed: int | None = 0,
) -> Result:
    """Measure how speakers reuse each other's words and structures.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    draws : int, default 200
        Shuffles of each pair, and the most pseudo-partners; 0 for neither.
    match : Names
        Take pseudo-partners only from dialogues that share these columns, such as the task.
    tagger : StrPath, default 'auto'
        A spaCy pipeline. auto takes the transcripts' own tags, or else an installed pipeline for their language.
    embedding_model : Model
        A Hugging Face sentence encoder, which adds the similarity of turns in meaning. A model in memory is given
        as (model, tokenizer).
    language : str
        The corpus's language, such as en or fr. For recordings it may be a list: en,es.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `pairs`: repetition, coordination, shared expressions, recurrence and timing.
        `controls`: each measure beside its chance controls.
        `claims`: each statement that was tested, with its verdict.

    Examples
    --------
    >>> import infotalk
    >>> result = infotalk.alignment("examples/talks", tagger="none", draws=19)
    >>> result.controls.query("measure == 'lexical_cosine'")["control"].tolist()
    ['shuffle', 'pseudo']
    """

def turns(
    *sources: Source | Sequence[Source],
    acts: Assignments | None = None,
    turn_words: StrPath | None = None,
    language: str | None = None,
    model: Model | None = None,
    export: Literal["textgrid", "bids", "latex"] | None = None,
    finetune: bool = False,
    per: Literal["word", "token", "character"] | None = 'word',
    context: int | Literal["all", "none"] | None = 'all',
    join: Literal["newline", "space", "speaker", "eos"] | None = None,
    window: int | None = None,
    min_context: int | Literal["max"] | None = None,
    allow_seen: bool = False,
    order: int | None = 3,
    mix_weight: float | None = None,
    held_out: float | None = 0.1,
    epochs: int | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    train_window: int | None = None,
    folds: int | None = 5,
    device: StrPath | None = 'auto',
    precision: Literal["float32", "fast"] | None = 'float32',
    workers: int | None = 1,
    scheduler: StrPath | None = None,
    columns: Assignments | None = None,
    line_pattern: str | Sequence[str] | None = None,
    skip_lines: str | Sequence[str] | None = None,
    turn_separator: str | None = None,
    time_unit: Literal["s", "ms", "cs", "min"] | None = None,
    name_pattern: str | None = None,
    metadata: Table | Sequence[Table] | None = None,
    exclude: Assignments | None = None,
    skip_through: Names | None = None,
    unit: Literal["as-is", "ipu", "turn"] | None = 'as-is',
    tiers: Names | None = None,
    encoding: str | None = None,
    keep_markup: bool = False,
    skip_bad: bool = False,
    output: StrPath | None = None,
    format: Literal["csv", "parquet", "xlsx"] | None = 'csv',
    no_figures: bool = False,
    quiet: bool = False,
    seed: int | None = 0,
) -> Result:
    """Mark backchannels, questions, repairs and interruptions, and measure who takes up whom.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    acts : Assignments
        Your labels in the act column, in place of the detectors: backchannel=b,bk,question=qy. The other kinds
        are repair and interruption.
    turn_words : StrPath
        Your own words, in place of the built-in groups: a line a group, as 'backchannel: mm, ja'.
    language : str
        The corpus's language, such as en or fr. For recordings it may be a list: en,es.
    model : Model
        A Hugging Face causal model, a model folder, an ARPA file, or ngram to train on the corpus itself. The
        default is gpt2 for English, and otherwise ngram. A model in memory is given as (model, tokenizer).
    export : Literal["textgrid", "bids", "latex"]
        Also write the results as tiers for Praat and ELAN, the events that turns finds as BIDS files, or the
        claims as a LaTeX table.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `utterances`: is_backchannel, is_question, is_repair, is_interruption and uptake.
        `speakers`: their rates.
        `uptake`: who takes up whom, beyond chance.
        `claims`: each statement that was tested, with its verdict.

    Examples
    --------
    >>> import infotalk
    >>> import pandas as pd
    >>> talk = pd.DataFrame({"speaker": ["A", "B", "A", "B"], "text": ["Go on.", "Mm.", "To the mill.", "Sorry?"]})
    >>> infotalk.turns(talk).utterances["is_repair"].tolist()
    [False, False, False, True]
    """

def sequences(
    *sources: Source | Sequence[Source],
    codes: Names | None = None,
    model: Model | None = None,
    finetune: bool = False,
    per: Literal["word", "token", "character"] | None = 'word',
    context: int | Literal["all", "none"] | None = 'all',
    join: Literal["newline", "space", "speaker", "eos"] | None = None,
    window: int | None = None,
    min_context: int | Literal["max"] | None = None,
    allow_seen: bool = False,
    order: int | None = 3,
    mix_weight: float | None = None,
    held_out: float | None = 0.1,
    epochs: int | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    train_window: int | None = None,
    folds: int | None = 5,
    device: StrPath | None = 'auto',
    precision: Literal["float32", "fast"] | None = 'float32',
    workers: int | None = 1,
    scheduler: StrPath | None = None,
    acts: Assignments | None = None,
    turn_words: StrPath | None = None,
    columns: Assignments | None = None,
    line_pattern: str | Sequence[str] | None = None,
    skip_lines: str | Sequence[str] | None = None,
    turn_separator: str | None = None,
    time_unit: Literal["s", "ms", "cs", "min"] | None = None,
    name_pattern: str | None = None,
    metadata: Table | Sequence[Table] | None = None,
    exclude: Assignments | None = None,
    skip_through: Names | None = None,
    unit: Literal["as-is", "ipu", "turn"] | None = 'as-is',
    tiers: Names | None = None,
    language: str | None = None,
    encoding: str | None = None,
    keep_markup: bool = False,
    skip_bad: bool = False,
    output: StrPath | None = None,
    format: Literal["csv", "parquet", "xlsx"] | None = 'csv',
    export: Literal["textgrid", "bids", "latex"] | None = None,
    no_figures: bool = False,
    quiet: bool = False,
    seed: int | None = 0,
) -> Result:
    """Say what follows each of your own codes: the partner's next code, and the reply's length and delay.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    codes : Names
        The columns or tiers of your own labels for utterances, or none. The default is act, if it is there.
    model : Model
        A Hugging Face causal model, a model folder, an ARPA file, or ngram to train on the corpus itself. The
        default is gpt2 for English, and otherwise ngram. A model in memory is given as (model, tokenizer).

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `transitions`: how often each code follows each other, and how often that is expected.
        `code_rates`: each code's share, by role and by fifth of the dialogue.
        `claims`: each statement that was tested, with its verdict.

    Examples
    --------
    >>> import infotalk
    >>> import pandas as pd
    >>> talk = pd.DataFrame({"speaker": ["A", "B"] * 2, "text": ["Tea?", "Yes."] * 2, "act": ["ask", "tell"] * 2})
    >>> infotalk.sequences(talk).transitions.query("n > 0")[["first", "then", "n"]].values.tolist()
    [['ask', 'tell', 2], ['tell', 'ask', 1]]
    """

def peaks(
    *sources: Source | Sequence[Source],
    model: Model | None = None,
    value: str | None = None,
    peak_method: Literal["high", "lof", "top"] | None = 'high',
    tagger: StrPath | None = 'auto',
    finetune: bool = False,
    per: Literal["word", "token", "character"] | None = 'word',
    context: int | Literal["all", "none"] | None = 'all',
    join: Literal["newline", "space", "speaker", "eos"] | None = None,
    window: int | None = None,
    min_context: int | Literal["max"] | None = None,
    allow_seen: bool = False,
    order: int | None = 3,
    mix_weight: float | None = None,
    held_out: float | None = 0.1,
    epochs: int | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    train_window: int | None = None,
    folds: int | None = 5,
    device: StrPath | None = 'auto',
    precision: Literal["float32", "fast"] | None = 'float32',
    workers: int | None = 1,
    scheduler: StrPath | None = None,
    topic_method: Literal["auto", "cohesion", "texttiling"] | None = 'auto',
    topic_threshold: float | None = 0.2,
    embedding_model: Model | None = None,
    columns: Assignments | None = None,
    line_pattern: str | Sequence[str] | None = None,
    skip_lines: str | Sequence[str] | None = None,
    turn_separator: str | None = None,
    time_unit: Literal["s", "ms", "cs", "min"] | None = None,
    name_pattern: str | None = None,
    metadata: Table | Sequence[Table] | None = None,
    exclude: Assignments | None = None,
    skip_through: Names | None = None,
    unit: Literal["as-is", "ipu", "turn"] | None = 'as-is',
    tiers: Names | None = None,
    language: str | None = None,
    encoding: str | None = None,
    keep_markup: bool = False,
    skip_bad: bool = False,
    output: StrPath | None = None,
    format: Literal["csv", "parquet", "xlsx"] | None = 'csv',
    export: Literal["textgrid", "bids", "latex"] | None = None,
    no_figures: bool = False,
    quiet: bool = False,
    seed: int | None = 0,
) -> Result:
    """Find the utterances that stand out, and the words behind them.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    model : Model
        A Hugging Face causal model, a model folder, an ARPA file, or ngram to train on the corpus itself. The
        default is gpt2 for English, and otherwise ngram. A model in memory is given as (model, tokenizer).
    value : str
        The numeric column to analyse, in place of the default.
    peak_method : Literal["high", "lof", "top"], default 'high'
        What is_peak marks: values far above their dialogue's for their length; local outliers; or the highest 2%.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `utterances`: with is_peak.
        `peak_words`: the costliest word of each peak.
        `claims`: each statement that was tested, with its verdict.

    Examples
    --------
    >>> import infotalk
    >>> utterances = infotalk.peaks("examples/talks", model="ngram", tagger="none").utterances
    >>> "is_peak" in utterances
    True
    """

def similarity(
    *sources: Source | Sequence[Source],
    audio: StrPath | Sequence[StrPath] | None = None,
    keywords: StrPath | None = None,
    draws: int | None = 200,
    match: Names | None = None,
    tagger: StrPath | None = 'auto',
    role: StrPath | None = None,
    channels: Assignments | None = None,
    pitch_range: Assignments | None = None,
    intensity: Literal["relative", "recorded"] | None = 'relative',
    excerpt: Assignments | None = None,
    workers: int | None = 1,
    scheduler: StrPath | None = None,
    columns: Assignments | None = None,
    line_pattern: str | Sequence[str] | None = None,
    skip_lines: str | Sequence[str] | None = None,
    turn_separator: str | None = None,
    time_unit: Literal["s", "ms", "cs", "min"] | None = None,
    name_pattern: str | None = None,
    metadata: Table | Sequence[Table] | None = None,
    exclude: Assignments | None = None,
    skip_through: Names | None = None,
    unit: Literal["as-is", "ipu", "turn"] | None = 'as-is',
    tiers: Names | None = None,
    language: str | None = None,
    encoding: str | None = None,
    keep_markup: bool = False,
    skip_bad: bool = False,
    output: StrPath | None = None,
    format: Literal["csv", "parquet", "xlsx"] | None = 'csv',
    export: Literal["textgrid", "bids", "latex"] | None = None,
    no_figures: bool = False,
    quiet: bool = False,
    seed: int | None = 0,
) -> Result:
    """Measure how alike speakers are in wording and voice.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    audio : StrPath | Sequence[StrPath]
        Recordings or openSMILE frame tables, or a folder of them, named after their dialogues.
    keywords : StrPath
        Keyword groups, a line each: 'vertical: up, down'. The default is the Map Task's.
    draws : int, default 200
        Shuffles of each pair, and the most pseudo-partners; 0 for neither.
    match : Names
        Take pseudo-partners only from dialogues that share these columns, such as the task.
    tagger : StrPath, default 'auto'
        A spaCy pipeline. auto takes the transcripts' own tags, or else an installed pipeline for their language.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `pairs`: distances in wording and, with `audio`, in voice; lower is more alike.
        `controls`: each measure beside its chance controls.
        `claims`: each statement that was tested, with its verdict.

    Examples
    --------
    >>> import infotalk
    >>> result = infotalk.similarity("examples/talks", draws=19)
    >>> len(result.pairs["pos_kl2"].dropna())
    12
    """

def couple(
    *sources: Source | Sequence[Source],
    measures: Measures | None = None,
    draws: int | None = 200,
    match: Names | None = None,
    columns: Assignments | None = None,
    line_pattern: str | Sequence[str] | None = None,
    skip_lines: str | Sequence[str] | None = None,
    turn_separator: str | None = None,
    time_unit: Literal["s", "ms", "cs", "min"] | None = None,
    name_pattern: str | None = None,
    metadata: Table | Sequence[Table] | None = None,
    exclude: Assignments | None = None,
    skip_through: Names | None = None,
    unit: Literal["as-is", "ipu", "turn"] | None = 'as-is',
    tiers: Names | None = None,
    language: str | None = None,
    encoding: str | None = None,
    keep_markup: bool = False,
    skip_bad: bool = False,
    output: StrPath | None = None,
    format: Literal["csv", "parquet", "xlsx"] | None = 'csv',
    export: Literal["textgrid", "bids", "latex"] | None = None,
    no_figures: bool = False,
    quiet: bool = False,
    seed: int | None = 0,
) -> Result:
    """Test your own measures of two speakers against chance.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    measures : Measures
        Your own measures, by name. Each takes two speakers' utterances, as DataFrames, and returns a number.
    draws : int, default 200
        Shuffles of each pair, and the most pseudo-partners; 0 for neither.
    match : Names
        Take pseudo-partners only from dialogues that share these columns, such as the task.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `pairs`: each measure for each two speakers, ordered by role and then by name.
        `controls`: each measure beside its chance controls.
        `claims`: each statement that was tested, with its verdict.

    Examples
    --------
    >>> import infotalk
    >>> def gap(a, b):
    ...     return abs(a["n_words"].mean() - b["n_words"].mean())
    >>> result = infotalk.couple("examples/talks", measures={"gap": gap})
    >>> result.claims[["measure", "control"]].values.tolist()
    [['gap', 'pseudo']]
    """

def gain(
    *sources: Source | Sequence[Source],
    model: Model | None = 'bert-base-multilingual-cased',
    pseudo_pairs: int | None = 500,
    device: StrPath | None = 'auto',
    precision: Literal["float32", "fast"] | None = 'float32',
    workers: int | None = 1,
    scheduler: StrPath | None = None,
    undetermined: Literal["previous", "own", "first"] | None = 'previous',
    columns: Assignments | None = None,
    line_pattern: str | Sequence[str] | None = None,
    skip_lines: str | Sequence[str] | None = None,
    turn_separator: str | None = None,
    time_unit: Literal["s", "ms", "cs", "min"] | None = None,
    name_pattern: str | None = None,
    metadata: Table | Sequence[Table] | None = None,
    exclude: Assignments | None = None,
    skip_through: Names | None = None,
    unit: Literal["as-is", "ipu", "turn"] | None = 'as-is',
    tiers: Names | None = None,
    language: str | None = None,
    encoding: str | None = None,
    keep_markup: bool = False,
    skip_bad: bool = False,
    output: StrPath | None = None,
    format: Literal["csv", "parquet", "xlsx"] | None = 'csv',
    export: Literal["textgrid", "bids", "latex"] | None = None,
    no_figures: bool = False,
    quiet: bool = False,
    seed: int | None = 0,
) -> Result:
    """Measure how much the previous utterance narrows the expectation of each token.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    model : Model, default 'bert-base-multilingual-cased'
        The masked or causal model that measures gain. A model in memory is given as (model, tokenizer).
    pseudo_pairs : int, default 500
        How many utterances are measured again after other contexts, as controls.
    device : StrPath, default 'auto'
        Where a neural model runs.
    precision : Literal["float32", "fast"], default 'float32'
        fast multiplies matrices in 16 bits, where that is quicker.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `tokens`: each token's gain (ig), in bits.
        `utterances`: their means.

    Examples
    --------
    >>> import infotalk
    >>> import pandas as pd
    >>> talk = pd.DataFrame({"speaker": ["A", "B"], "text": ["is it left", "yes left"]})
    >>> len(infotalk.gain(talk, model="distilbert/distilgpt2").tokens)
    2
    """

def compare(
    *sources: Source | Sequence[Source],
    by: Names | None = None,
    metadata: Table | Sequence[Table] | None = None,
    measures: Names | None = None,
    covariates: Names | None = None,
    couple: Measures | None = None,
    model: Model | None = None,
    of_role: StrPath | None = None,
    value: str | None = None,
    finetune: bool = False,
    per: Literal["word", "token", "character"] | None = 'word',
    context: int | Literal["all", "none"] | None = 'all',
    join: Literal["newline", "space", "speaker", "eos"] | None = None,
    window: int | None = None,
    min_context: int | Literal["max"] | None = None,
    allow_seen: bool = False,
    order: int | None = 3,
    mix_weight: float | None = None,
    held_out: float | None = 0.1,
    epochs: int | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    train_window: int | None = None,
    folds: int | None = 5,
    device: StrPath | None = 'auto',
    precision: Literal["float32", "fast"] | None = 'float32',
    workers: int | None = 1,
    scheduler: StrPath | None = None,
    as_published: bool = False,
    draws: int | None = 200,
    match: Names | None = None,
    lag: int | None = 1,
    function_words: StrPath | None = None,
    embedding_model: Model | None = None,
    tagger: StrPath | None = 'auto',
    acts: Assignments | None = None,
    turn_words: StrPath | None = None,
    codes: Names | None = None,
    peak_method: Literal["high", "lof", "top"] | None = 'high',
    keywords: StrPath | None = None,
    role: StrPath | None = None,
    audio: StrPath | Sequence[StrPath] | None = None,
    channels: Assignments | None = None,
    pitch_range: Assignments | None = None,
    intensity: Literal["relative", "recorded"] | None = 'relative',
    excerpt: Assignments | None = None,
    columns: Assignments | None = None,
    line_pattern: str | Sequence[str] | None = None,
    skip_lines: str | Sequence[str] | None = None,
    turn_separator: str | None = None,
    time_unit: Literal["s", "ms", "cs", "min"] | None = None,
    name_pattern: str | None = None,
    exclude: Assignments | None = None,
    skip_through: Names | None = None,
    unit: Literal["as-is", "ipu", "turn"] | None = 'as-is',
    tiers: Names | None = None,
    language: str | None = None,
    encoding: str | None = None,
    keep_markup: bool = False,
    skip_bad: bool = False,
    output: StrPath | None = None,
    format: Literal["csv", "parquet", "xlsx"] | None = 'csv',
    export: Literal["textgrid", "bids", "latex"] | None = None,
    no_figures: bool = False,
    quiet: bool = False,
    seed: int | None = 0,
) -> Result:
    """Contrast any measure between conditions or roles.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    by : Names
        The columns whose values are contrasted: condition,role.
    metadata : Table | Sequence[Table]
        A spreadsheet to join, keyed by dialogue, by dialogue and speaker, or by participant.
    measures : Names
        The measures, or any numeric columns, to contrast. The default is every measure.
    covariates : Names
        What is known beside the talk and is held equal, such as the site or the age.
    couple : Measures
        Your own measures, by name. Each takes two speakers' utterances, as DataFrames, and returns a number.
    model : Model
        A Hugging Face causal model, a model folder, an ARPA file, or ngram to train on the corpus itself. The
        default is gpt2 for English, and otherwise ngram. A model in memory is given as (model, tokenizer).

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `comparisons`: each measure's contrast between the groups.
        `group_means`: each group's mean.
        `claims`: each statement that was tested, with its verdict.

    Examples
    --------
    >>> import infotalk
    >>> result = infotalk.compare(
    ...     "examples/talks", metadata="examples/conditions.csv", by="condition", measures="h_alone", draws=0
    ... )
    >>> "h_alone" in result.comparisons["measure"].tolist()
    True
    """

def predict(
    *sources: Source | Sequence[Source],
    outcomes: Table | None = None,
    target: str | None = None,
    group: str | None = None,
    covariates: Names | None = None,
    add_features: Table | Names | None = None,
    couple: Measures | None = None,
    first: str | float | Sequence[str | float] | None = None,
    predictor: StrPath | None = None,
    output: StrPath | None = None,
    levels: Names | None = None,
    features: Table | None = None,
    permutations: int | None = None,
    model: Model | None = None,
    finetune: bool = False,
    per: Literal["word", "token", "character"] | None = 'word',
    context: int | Literal["all", "none"] | None = 'all',
    join: Literal["newline", "space", "speaker", "eos"] | None = None,
    window: int | None = None,
    min_context: int | Literal["max"] | None = None,
    allow_seen: bool = False,
    order: int | None = 3,
    mix_weight: float | None = None,
    held_out: float | None = 0.1,
    epochs: int | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    train_window: int | None = None,
    folds: int | None = 5,
    device: StrPath | None = 'auto',
    precision: Literal["float32", "fast"] | None = 'float32',
    workers: int | None = 1,
    scheduler: StrPath | None = None,
    value: str | None = None,
    as_published: bool = False,
    draws: int | None = 200,
    match: Names | None = None,
    lag: int | None = 1,
    function_words: StrPath | None = None,
    embedding_model: Model | None = None,
    tagger: StrPath | None = 'auto',
    acts: Assignments | None = None,
    turn_words: StrPath | None = None,
    codes: Names | None = None,
    peak_method: Literal["high", "lof", "top"] | None = 'high',
    keywords: StrPath | None = None,
    role: StrPath | None = None,
    audio: StrPath | Sequence[StrPath] | None = None,
    channels: Assignments | None = None,
    pitch_range: Assignments | None = None,
    intensity: Literal["relative", "recorded"] | None = 'relative',
    excerpt: Assignments | None = None,
    columns: Assignments | None = None,
    line_pattern: str | Sequence[str] | None = None,
    skip_lines: str | Sequence[str] | None = None,
    turn_separator: str | None = None,
    time_unit: Literal["s", "ms", "cs", "min"] | None = None,
    name_pattern: str | None = None,
    metadata: Table | Sequence[Table] | None = None,
    exclude: Assignments | None = None,
    skip_through: Names | None = None,
    unit: Literal["as-is", "ipu", "turn"] | None = 'as-is',
    tiers: Names | None = None,
    language: str | None = None,
    encoding: str | None = None,
    keep_markup: bool = False,
    skip_bad: bool = False,
    format: Literal["csv", "parquet", "xlsx"] | None = 'csv',
    export: Literal["textgrid", "bids", "latex"] | None = None,
    no_figures: bool = False,
    quiet: bool = False,
    seed: int | None = 0,
) -> Result:
    """Relate the measures to an outcome, and predict it out of sample.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    outcomes : Table
        A spreadsheet of outcomes, keyed by dialogue, by dialogue and speaker, or by participant.
    target : str
        The outcome's column, in outcomes= or in the corpus.
    group : str
        Dialogues that share this column's value are held out together, such as a team's.
    covariates : Names
        What is known beside the talk and is held equal, such as the site or the age.
    add_features : Table | Names
        Your own measures beside the built-in ones: a spreadsheet, or columns of numbers in the corpus.
    couple : Measures
        Your own measures, by name. Each takes two speakers' utterances, as DataFrames, and returns a number.
    first : str | float | Sequence[str | float]
        Use only each dialogue's opening: 300s is seconds, 40u is utterances. A bare number is seconds if the
        transcripts have times, and else utterances. A list, as 4u,10u,all, shows how early the outcome is known.
        Dialogues that are over by then are left out.
    predictor : StrPath
        Apply the predictor that an earlier run saved in its folder. With outcomes=, test it.
    output : StrPath
        The folder for the tables, figures and run.json.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `performance`: how well each model predicts dialogues that it has not seen.
        `predictions`: those predictions.
        `effects`: how each measure goes with the outcome.
        `drivers`: the words and measures that the predictor leans on.
        `claims`: each statement that was tested, with its verdict.

    Examples
    --------
    >>> import infotalk
    >>> result = infotalk.predict(
    ...     "examples/talks", outcomes="examples/outcomes.csv", tagger="none", draws=0, permutations=0
    ... )
    >>> result.predictions["dialogue"].nunique()
    12
    """

def robustness(
    *sources: Source | Sequence[Source],
    output: StrPath | None = None,
    format: Literal["csv", "parquet", "xlsx"] | None = 'csv',
    no_figures: bool = False,
    quiet: bool = False,
) -> Result:
    """Line up the claims of several results, and say in how many each is found.

    Parameters
    ----------
    *sources : Source
        Results, or their folders.
    output : StrPath
        The folder for the tables, figures and run.json.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `robustness`: a row for each claim and result, with the settings that set that result apart.

    Examples
    --------
    >>> import infotalk
    >>> as_typed = infotalk.turns("examples/talks")
    >>> by_turn = infotalk.turns("examples/talks", unit="turn")
    >>> infotalk.robustness(as_typed, by_turn).robustness["differs"].unique().tolist()
    ['unit: as-is', 'unit: turn']
    """
