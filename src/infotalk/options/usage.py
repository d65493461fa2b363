"""Each function's docstring: its main options first, the tables that it returns, and an example that the tests run."""

import textwrap
from typing import Any, NamedTuple

from infotalk.options.commands import Command
from infotalk.options.spelling import in_python


class Usage(NamedTuple):
    main: str  # keywords, with spaces between
    tables: dict[str, str]  # the main ones, which its example gives
    example: str


_CLAIMS = {"claims": "each statement that was tested, with its verdict"}
_CONTROLS = {"controls": "each measure beside its chance controls", **_CLAIMS}

USAGE = {
    "analyze": Usage(
        "output model columns metadata by outcomes target language",
        {"utterances": "a row an utterance, with every measure", "dialogues": "the same for dialogues", **_CLAIMS},
        """
        >>> result = infotalk.analyze("examples/talks", model="ngram", tagger="none", draws=19)
        >>> found = result.claims.query("verdict == 'found'")
        >>> len(result.dialogues)
        12
        """,
    ),
    "transcribe": Usage(
        "output model language name_pattern export",
        {"utterances": "who says what, and when", "words": "each word's times", "notes": "what to check by ear"},
        """
        >>> talk = infotalk.transcribe("examples/recordings", model="openai/whisper-tiny")
        >>> talk.utterances["speaker"].unique().tolist()
        ['A', 'B']
        """,
    ),
    "read": Usage(
        "columns metadata unit exclude language",
        {"utterances": "who says what, and when", "words": "a row a word", "notes": "what was skipped, and why"},
        """
        >>> talk = pd.DataFrame({"who": ["A", "B"], "said": ["go left", "okay"]})
        >>> infotalk.read(talk, columns={"speaker": "who", "text": "said"}).words["word"].tolist()
        ['go', 'left', 'okay']
        """,
    ),
    "score": Usage(
        "model context per device precision output",
        {
            "utterances": "bits a word, alone (h_alone) and in context (h_context), and their difference (mi)",
            "words": "each word's bits",
            "speakers": "their means",
        },
        """
        >>> scored = infotalk.score("examples/talks", model="ngram")
        >>> bool(scored.utterances["h_alone"].gt(0).all())
        True
        """,
    ),
    "train": Usage(
        "output kind from_ order epochs",
        {"training": "the loss on held-out dialogues; the model itself is saved in `output`"},
        """
        >>> trained = infotalk.train("examples/talks", kind="ngram", output="results/model")
        >>> new = pd.DataFrame({"speaker": ["A"], "text": ["go past the bakery"]})
        >>> len(infotalk.score(new, model="results/model").words)
        4
        """,
    ),
    "perplexity": Usage(
        "model context device",
        {"perplexity": "a row a model, per word and per token, with an interval"},
        """
        >>> infotalk.perplexity("examples/talks", model=["ngram"]).perplexity["model"].tolist()
        ['ngram']
        """,
    ),
    "topics": Usage(
        "topic_method columns",
        {"utterances": "with each one's topic, its place in it, and who opened it"},
        """
        >>> "topic_auto" in infotalk.topics("examples/talks").utterances
        True
        """,
    ),
    "trends": Usage(
        "model value by",
        {"trends": "slopes over dialogues and topics, with intervals", **_CLAIMS},
        """
        >>> result = infotalk.trends("examples/talks", model="ngram")
        >>> "dialogue_trend" in result.claims["claim"].tolist()
        True
        """,
    ),
    "peaks": Usage(
        "model value peak_method",
        {"utterances": "with is_peak", "peak_words": "the costliest word of each peak", **_CLAIMS},
        """
        >>> utterances = infotalk.peaks("examples/talks", model="ngram", tagger="none").utterances
        >>> "is_peak" in utterances
        True
        """,
    ),
    "spectra": Usage(
        "model value draws match",
        {"pairs": "spectral overlap (pso) and relative phase (rp_mean) for each two speakers", **_CONTROLS},
        """
        >>> pairs = infotalk.spectra("examples/talks", model="ngram", draws=19).pairs
        >>> bool(pairs["pso"].between(0, 1).all())
        True
        """,
    ),
    "alignment": Usage(
        "draws match tagger embedding_model language",
        {"pairs": "repetition, coordination, shared expressions, recurrence and timing", **_CONTROLS},
        """
        >>> result = infotalk.alignment("examples/talks", tagger="none", draws=19)
        >>> result.controls.query("measure == 'lexical_cosine'")["control"].tolist()
        ['shuffle', 'pseudo']
        """,
    ),
    "turns": Usage(
        "acts turn_words language model export",
        {
            "utterances": "is_backchannel, is_question, is_repair, is_interruption and uptake",
            "speakers": "their rates",
            "uptake": "who takes up whom, beyond chance",
            **_CLAIMS,
        },
        """
        >>> talk = pd.DataFrame({"speaker": ["A", "B", "A", "B"], "text": ["Go on.", "Mm.", "To the mill.", "Sorry?"]})
        >>> infotalk.turns(talk).utterances["is_repair"].tolist()
        [False, False, False, True]
        """,
    ),
    "gain": Usage(
        "model pseudo_pairs device precision",
        {"tokens": "each token's gain (ig), in bits", "utterances": "their means"},
        """
        >>> talk = pd.DataFrame({"speaker": ["A", "B"], "text": ["is it left", "yes left"]})
        >>> len(infotalk.gain(talk, model="distilbert/distilgpt2").tokens)
        2
        """,
    ),
    "similarity": Usage(
        "audio keywords draws match tagger",
        {"pairs": "distances in wording and, with `audio`, in voice; lower is more alike", **_CONTROLS},
        """
        >>> result = infotalk.similarity("examples/talks", draws=19)
        >>> len(result.pairs["pos_kl2"].dropna())
        12
        """,
    ),
    "couple": Usage(
        "measures draws match",
        {"pairs": "each measure for each two speakers, ordered by role and then by name", **_CONTROLS},
        """
        >>> def gap(a, b):
        ...     return abs(a["n_words"].mean() - b["n_words"].mean())
        >>> result = infotalk.couple("examples/talks", measures={"gap": gap})
        >>> result.claims[["measure", "control"]].values.tolist()
        [['gap', 'pseudo']]
        """,
    ),
    "compare": Usage(
        "by metadata measures couple model",
        {"comparisons": "each measure's contrast between the groups", "group_means": "each group's mean", **_CLAIMS},
        """
        >>> result = infotalk.compare(
        ...     "examples/talks", metadata="examples/conditions.csv", by="condition", measures="h_alone", draws=0
        ... )
        >>> "h_alone" in result.comparisons["measure"].tolist()
        True
        """,
    ),
    "predict": Usage(
        "outcomes target group covariates add_features couple first predictor output",
        {
            "performance": "how well each model predicts dialogues that it has not seen",
            "predictions": "those predictions",
            "effects": "how each measure goes with the outcome",
            "drivers": "the words and measures that the predictor leans on",
            **_CLAIMS,
        },
        """
        >>> result = infotalk.predict(
        ...     "examples/talks", outcomes="examples/outcomes.csv", tagger="none", draws=0, permutations=0
        ... )
        >>> result.predictions["dialogue"].nunique()
        12
        """,
    ),
}


def ordered_keywords(command: Command) -> dict[str, Any]:
    """A function's keywords with the fields that declare them, the main ones first."""
    declared = {keyword: one for keyword, (_, one) in command.keywords().items()}
    return {keyword: declared[keyword] for keyword in USAGE[command.name].main.split()} | declared


def _entry(keyword: str, declared: Any) -> str:
    about = declared.metadata
    default = "" if declared.default in (None, ()) else f", default {declared.default!r}"
    in_memory = " A model in memory is given as (model, tokenizer)." * (about["kind"].metavar == "MODEL")
    told = textwrap.fill(
        about["help"] + in_memory, 110, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False
    )
    return f"{keyword} : {about['kind'].annotation}{default}\n{told}"


def docstring(command: Command, *, whole: bool = True) -> str:
    """In numpydoc's sections. If not `whole`, it has the main options only."""
    usage, entries = USAGE[command.name], [_entry(*one) for one in ordered_keywords(command).items()]
    main = len(usage.main.split())
    sources = "*sources : Source\n    Files, folders, zips, DataFrames, or an earlier result."
    tables = "".join(f"\n    `{name}`: {what}." for name, what in usage.tables.items())
    example = textwrap.dedent(usage.example).strip()
    sections = {
        "Parameters": "\n".join([sources, *entries[:main]]),
        "Returns": "Result\n    Its tables are attributes, and `findings()` has the sentences. The main "
        f"tables:{tables}",
        "Examples": ">>> import infotalk\n" + ">>> import pandas as pd\n" * ("pd." in example) + example,
        "Other Parameters": "\n".join(entries[main:] * whole),
    }
    parts = [f"{title}\n{'-' * len(title)}\n{text}" for title, text in sections.items() if text]
    return in_python("\n\n".join([command.summary, *parts]), command)
