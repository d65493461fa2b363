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
    """Run every analysis that the input allows, and write a report.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    output : StrPath
        The folder in which to save the tables, the figures and the record of the run (run.json).
    model : Model
        The language model: a causal (left-to-right) model from Hugging Face, a model's folder, or an n-gram in an
        ARPA file. The values ngram and gru train a model on the corpus itself. The default is gpt2 for English,
        and ngram for other languages. A model in memory is given as (model, tokenizer).
    columns : Assignments
        Say which of your columns is which, if their names are not recognised, as in dialogue=file,end=stop. If
        each speaker has a column of text, list those columns, as in text=user,bot.
    metadata : Table | Sequence[Table]
        A spreadsheet whose columns are added to the transcripts. It has a row for each dialogue, for each speaker
        in each dialogue, or for each participant.
    by : Names
        The columns that define the groups to compare, such as condition,role.
    outcomes : Table
        A spreadsheet of outcomes. It has a row for each dialogue, for each speaker in each dialogue, or for each
        participant.
    target : str
        The column that holds the outcome, in the spreadsheet of outcomes or in the transcripts.
    language : str
        The language of the talk, such as en or fr. For recordings you can list several, as in en,es.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `utterances`: one row per utterance, with every measure.
        `dialogues`: one row per dialogue, with every measure.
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
        Say which of your columns is which, if their names are not recognised, as in dialogue=file,end=stop. If
        each speaker has a column of text, list those columns, as in text=user,bot.
    metadata : Table | Sequence[Table]
        A spreadsheet whose columns are added to the transcripts. It has a row for each dialogue, for each speaker
        in each dialogue, or for each participant.
    unit : Literal["as-is", "ipu", "turn"], default 'as-is'
        What counts as an utterance: whatever the transcript has (as-is), a stretch of speech between pauses (ipu,
        for inter-pausal unit), or a whole turn.
    exclude : Assignments
        Leave out the utterances that have this value in this column, as in speaker=INV.
    language : str
        The language of the talk, such as en or fr. For recordings you can list several, as in en,es.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `utterances`: who says what, and when.
        `words`: one row per word.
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
    """Transcribe recordings, with the speaker and the times of each utterance and word.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    output : StrPath
        The folder in which to save the tables, the figures and the record of the run (run.json).
    model : StrPath, default 'openai/whisper-small'
        The Whisper model that recognises the speech: a name on Hugging Face, or a folder.
    language : str
        The language of the talk, such as en or fr. For recordings you can list several, as in en,es.
    name_pattern : str
        What the parts of a file's name mean, such as '{dialogue}_{speaker}'. Files that name the same dialogue
        are read as one.
    export : Literal["textgrid", "bids", "latex"]
        Also write the results as tiers for Praat and ELAN (textgrid), the turn-taking events as BIDS event files
        (bids), or the claims as a LaTeX table (latex).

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
    """Add times to a typed transcript, by finding its words in the recording.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    audio : StrPath | Sequence[StrPath]
        The recordings, or a folder of them. The default is the recordings in the transcripts' folder.
    output : StrPath
        The folder in which to save the tables, the figures and the record of the run (run.json).
    model : StrPath, default 'openai/whisper-base'
        The Whisper model that recognises the speech: a name on Hugging Face, or a folder.
    language : str
        The language of the talk, such as en or fr. For recordings you can list several, as in en,es.
    export : Literal["textgrid", "bids", "latex"]
        Also write the results as tiers for Praat and ELAN (textgrid), the turn-taking events as BIDS event files
        (bids), or the claims as a LaTeX table (latex).

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `utterances`: the transcript's utterances, with their times.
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
    """Train a language model on a corpus, or fine-tune an existing one, and save it.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    output : StrPath
        The folder in which to save the tables, the figures and the record of the run (run.json).
    kind : Literal["ngram", "gru", "finetune"]
        The kind of model to train. The default is ngram, or finetune if you give a model to start from.
    from_ : Model
        A model to start from. A causal model or a GRU is fine-tuned on your corpus, and an n-gram is mixed with
        an n-gram of your corpus. A model in memory is given as (model, tokenizer).
    order : int, default 3
        The order of the n-gram, up to 9. A trigram has order 3.
    epochs : int
        The most passes that training makes over the corpus. The default is 3 for fine-tuning and 20 for a GRU.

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
    """Compare how well language models predict a corpus.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    model : Model | Sequence[Model]
        A language model, of any kind that the command score takes. Give several to compare them. The default is
        gpt2 for English, and ngram for other languages. A model in memory is given as (model, tokenizer).
    context : int | Literal["all", "none"], default 'all'
        How many earlier utterances the model reads before it scores an utterance in context.
    device : StrPath, default 'auto'
        Where a neural model runs: on the CPU, an NVIDIA GPU (cuda) or an Apple GPU (mps).

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `perplexity`: each model's perplexity per word, with an interval, and per token.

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
    """Measure the information (surprisal) of each utterance and word, with and without context.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    model : Model
        The language model: a causal (left-to-right) model from Hugging Face, a model's folder, or an n-gram in an
        ARPA file. The values ngram and gru train a model on the corpus itself. The default is gpt2 for English,
        and ngram for other languages. A model in memory is given as (model, tokenizer).
    context : int | Literal["all", "none"], default 'all'
        How many earlier utterances the model reads before it scores an utterance in context.
    per : Literal["word", "token", "character"], default 'word'
        Whether h_alone and h_context are in bits per word, per token or per character.
    device : StrPath, default 'auto'
        Where a neural model runs: on the CPU, an NVIDIA GPU (cuda) or an Apple GPU (mps).
    precision : Literal["float32", "fast"], default 'float32'
        The value fast uses 16-bit arithmetic on hardware where that is quicker. It changes the scores slightly.
    output : StrPath
        The folder in which to save the tables, the figures and the record of the run (run.json).

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `utterances`: bits per word, alone (h_alone) and in context (h_context), and their difference (mi).
        `words`: each word's bits.
        `speakers`: each speaker's means.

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
    """Divide each dialogue into topics, and say who opens each one.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    topic_method : Literal["auto", "cohesion", "texttiling"], default 'auto'
        How automatic topics are found. The value auto starts from cohesion, and also learns from your own topic
        labels if there are enough.
    columns : Assignments
        Say which of your columns is which, if their names are not recognised, as in dialogue=file,end=stop. If
        each speaker has a column of text, list those columns, as in text=user,bot.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `utterances`: each utterance's topic, its position in the topic, and who opened the topic.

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
    """Say who talks most, and test whether information rises or falls over dialogues and topics.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    model : Model
        The language model: a causal (left-to-right) model from Hugging Face, a model's folder, or an n-gram in an
        ARPA file. The values ngram and gru train a model on the corpus itself. The default is gpt2 for English,
        and ngram for other languages. A model in memory is given as (model, tokenizer).
    value : str
        The column of numbers to analyse. The default is each utterance's information.
    by : Names
        Test whether information differs between the labels in these columns, such as dialogue acts.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `trends`: the slopes in Maës et al.'s models, beside those of the tested claims.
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
    """Test whether two speakers' information rises and falls in the same rhythm.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    model : Model
        The language model: a causal (left-to-right) model from Hugging Face, a model's folder, or an n-gram in an
        ARPA file. The values ngram and gru train a model on the corpus itself. The default is gpt2 for English,
        and ngram for other languages. A model in memory is given as (model, tokenizer).
    value : str
        The column of numbers to analyse. The default is each utterance's information.
    draws : int, default 200
        How many times each pair's talk is shuffled, and the most strangers (speakers from other dialogues) that
        each pair is compared with. The value 0 turns both controls off.
    match : Names
        Take strangers only from dialogues that have the same values in these columns, such as the same task.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `pairs`: each pair's spectral overlap (pso) and relative phase (rp_mean).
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
        How many times each pair's talk is shuffled, and the most strangers (speakers from other dialogues) that
        each pair is compared with. The value 0 turns both controls off.
    match : Names
        Take strangers only from dialogues that have the same values in these columns, such as the same task.
    tagger : StrPath, default 'auto'
        The spaCy pipeline that tags parts of speech, or none. The value auto uses the transcripts' own tags if
        they have any, and otherwise an installed pipeline for their language.
    embedding_model : Model
        A sentence encoder from Hugging Face. With one, turns are also compared in meaning. A model in memory is
        given as (model, tokenizer).
    language : str
        The language of the talk, such as en or fr. For recordings you can list several, as in en,es.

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
    """Mark backchannels, questions, repairs and interruptions, and measure how much replies repeat.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    acts : Assignments
        Which labels in your act column mark each kind of event, as in backchannel=b,bk,question=qy. The other
        kinds are repair and interruption. Your labels replace the automatic detection.
    turn_words : StrPath
        A file of your own cue words, which replace the built-in ones. It has a line for each group, such as
        'backchannel: mm, ja'.
    language : str
        The language of the talk, such as en or fr. For recordings you can list several, as in en,es.
    model : Model
        The language model: a causal (left-to-right) model from Hugging Face, a model's folder, or an n-gram in an
        ARPA file. The values ngram and gru train a model on the corpus itself. The default is gpt2 for English,
        and ngram for other languages. A model in memory is given as (model, tokenizer).
    export : Literal["textgrid", "bids", "latex"]
        Also write the results as tiers for Praat and ELAN (textgrid), the turn-taking events as BIDS event files
        (bids), or the claims as a LaTeX table (latex).

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `utterances`: is_backchannel, is_question, is_repair, is_interruption and uptake.
        `speakers`: each speaker's rates of these events.
        `uptake`: how much each speaker repeats each other speaker, beyond chance.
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
    """For each of your own codes, describe the replies that follow: their codes, length and delay.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    codes : Names
        The columns or tiers that hold your own labels for utterances, or none to use no labels. The default is
        the column act, if there is one.
    model : Model
        The language model: a causal (left-to-right) model from Hugging Face, a model's folder, or an n-gram in an
        ARPA file. The values ngram and gru train a model on the corpus itself. The default is gpt2 for English,
        and ngram for other languages. A model in memory is given as (model, tokenizer).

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
    """Find the utterances with unusually high information, and their most surprising words.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    model : Model
        The language model: a causal (left-to-right) model from Hugging Face, a model's folder, or an n-gram in an
        ARPA file. The values ngram and gru train a model on the corpus itself. The default is gpt2 for English,
        and ngram for other languages. A model in memory is given as (model, tokenizer).
    value : str
        The column of numbers to analyse. The default is each utterance's information.
    peak_method : Literal["high", "lof", "top"], default 'high'
        Which utterances count as peaks: those far above their dialogue's trend, allowing for their length (high),
        local outliers (lof), or each dialogue's highest 2% (top).

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `utterances`: one row per utterance, with the peaks marked in is_peak.
        `peak_words`: the most surprising word of each peak.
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
        The recordings, or a folder of them, named after their dialogues. Frame-by-frame tables from openSMILE can
        stand in for the sound.
    keywords : StrPath
        A file of keywords, with a line for each group, such as 'vertical: up, down'. The default keywords are for
        giving directions, as in the Map Task.
    draws : int, default 200
        How many times each pair's talk is shuffled, and the most strangers (speakers from other dialogues) that
        each pair is compared with. The value 0 turns both controls off.
    match : Names
        Take strangers only from dialogues that have the same values in these columns, such as the same task.
    tagger : StrPath, default 'auto'
        The spaCy pipeline that tags parts of speech, or none. The value auto uses the transcripts' own tags if
        they have any, and otherwise an installed pipeline for their language.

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
        Your own measures, as a dict from names to functions. Each function takes two speakers' utterances, as two
        DataFrames, and returns a number.
    draws : int, default 200
        How many times each pair's talk is shuffled, and the most strangers (speakers from other dialogues) that
        each pair is compared with. The value 0 turns both controls off.
    match : Names
        Take strangers only from dialogues that have the same values in these columns, such as the same task.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `pairs`: each measure for each pair of speakers.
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
    """Measure how much the previous utterance reduces a model's uncertainty about each token.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    model : Model, default 'bert-base-multilingual-cased'
        The language model that measures information gain. It can be masked, like BERT, or causal, like GPT-2. A
        model in memory is given as (model, tokenizer).
    pseudo_pairs : int, default 500
        How many utterances are measured again after an utterance that they did not really follow, to show how
        much gain arises by chance.
    device : StrPath, default 'auto'
        Where a neural model runs: on the CPU, an NVIDIA GPU (cuda) or an Apple GPU (mps).
    precision : Literal["float32", "fast"], default 'float32'
        The value fast uses 16-bit arithmetic on hardware where that is quicker. It changes the scores slightly.

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `tokens`: each token's gain (ig), in bits.
        `utterances`: each utterance's mean gain.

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
    """Test whether measures differ between conditions, roles or other groups.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    by : Names
        The columns that define the groups to compare, such as condition,role.
    metadata : Table | Sequence[Table]
        A spreadsheet whose columns are added to the transcripts. It has a row for each dialogue, for each speaker
        in each dialogue, or for each participant.
    measures : Names
        The measures to compare. Any column of numbers will do. The default is every measure.
    covariates : Names
        The columns to adjust for, such as the site or the speaker's age.
    couple : Measures
        Your own measures, as a dict from names to functions. Each function takes two speakers' utterances, as two
        DataFrames, and returns a number.
    model : Model
        The language model: a causal (left-to-right) model from Hugging Face, a model's folder, or an n-gram in an
        ARPA file. The values ngram and gru train a model on the corpus itself. The default is gpt2 for English,
        and ngram for other languages. A model in memory is given as (model, tokenizer).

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
    """Test how well the talk predicts an outcome, such as task success, in unseen dialogues.

    Parameters
    ----------
    *sources : Source
        Files, folders, zips, DataFrames, or an earlier result.
    outcomes : Table
        A spreadsheet of outcomes. It has a row for each dialogue, for each speaker in each dialogue, or for each
        participant.
    target : str
        The column that holds the outcome, in the spreadsheet of outcomes or in the transcripts.
    group : str
        A column, such as team, that marks related dialogues. A dialogue's outcome is then predicted by a model
        that has seen none of its group.
    covariates : Names
        The columns to adjust for, such as the site or the speaker's age.
    add_features : Table | Names
        Your own measures to predict from, as well as the built-in ones. Give a spreadsheet, or name columns of
        numbers in the transcripts.
    couple : Measures
        Your own measures, as a dict from names to functions. Each function takes two speakers' utterances, as two
        DataFrames, and returns a number.
    first : str | float | Sequence[str | float]
        Predict from only the beginning of each dialogue, such as the first 300 seconds (300s) or 40 utterances
        (40u). A bare number means seconds if the transcripts have times, and utterances if they do not. A list
        such as 4u,10u,all shows how early the outcome can be predicted. Dialogues that have ended by then are
        left out.
    predictor : StrPath
        Apply a predictor that an earlier run saved, instead of fitting one. If you also give outcomes, it is
        tested on them.
    output : StrPath
        The folder in which to save the tables, the figures and the record of the run (run.json).

    Returns
    -------
    Result
        Its tables are attributes, and `findings()` has the sentences. The main tables:
        `performance`: how well each model predicts dialogues that it has not seen.
        `predictions`: those predictions.
        `effects`: how each measure goes with the outcome.
        `drivers`: the words and measures that weigh most in the predictor.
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
    """Compare several results, to see which findings hold under other settings or in other corpora.

    Parameters
    ----------
    *sources : Source
        Results, or their folders.
    output : StrPath
        The folder in which to save the tables, the figures and the record of the run (run.json).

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
