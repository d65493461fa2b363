"""Training models, and comparing them by their perplexity."""

from dataclasses import dataclass

from infotalk.analyses.information.spec import SCORING_OPTIONS, FitOptions
from infotalk.catalogue.declarations import (
    Analysis,
    Command,
    Step,
    lazily_from,
)
from infotalk.options.declare import (
    Options,
    one_of,
    option,
    text,
    texts,
)
from infotalk.options.running import DeviceOptions
from infotalk.store.records import Identity, Signed

lazy = lazily_from(__package__)


@dataclass(frozen=True)
class NewModelOptions(Options):
    """Model"""

    kind: str | None = option(
        None, one_of("ngram", "gru", "finetune"), "What to train. The default is ngram, or finetune with --from."
    )
    from_: str | None = option(
        None,
        text("MODEL"),
        "A model to start from: a causal model or a GRU to fine-tune, or an n-gram to mix this corpus into.",
    )
    join: str | None = option(
        None,
        one_of("newline", "space", "speaker", "eos"),
        "What stands between utterances; the model remembers it. The default is newline, or that of --from.",
    )


@dataclass(frozen=True)
class PerplexityOptions(Options):
    """Models"""

    model: tuple[str, ...] = option(
        (), texts("MODEL"), "A model, as score takes it; repeat the option to compare several. The default is gpt2."
    )


class Perplexity(Signed):
    models: list[Identity]
    n_dialogues: int


_TRAIN = Command(
    name="train",
    summary="Train an n-gram or a GRU on a corpus, or fine-tune a model.",
    steps=("training",),
    keeps_corpus=False,  # people share models, so no table of the talk may lie beside one
    prints=("training",),
    main=("output", "kind", "from_", "order", "epochs"),
    tables={"training": "the loss on held-out dialogues; the model itself is saved in `output`"},
    example="""
    >>> trained = infotalk.train("examples/talks", kind="ngram", output="results/model")
    >>> new = pd.DataFrame({"speaker": ["A"], "text": ["go past the bakery"]})
    >>> len(infotalk.score(new, model="results/model").words)
    4
    """,
)

_PERPLEXITY = Command(
    name="perplexity",
    summary="Compare models by their perplexity on a corpus.",
    steps=("perplexity",),
    prints=("perplexity",),
    main=("model", "context", "device"),
    tables={"perplexity": "a row a model, per word and per token, with an interval"},
    example="""
    >>> infotalk.perplexity("examples/talks", model=["ngram"]).perplexity["model"].tolist()
    ['ngram']
    """,
)

ANALYSIS = Analysis(
    steps=(
        Step(
            name="training",
            title="Training",
            function=lazy("step:add_model"),
            kind="support",
            section=lazy("report:SECTION"),
            options=(NewModelOptions, FitOptions, DeviceOptions),
            rare_tables=("training",),
        ),
        Step(
            name="perplexity",
            title="Perplexity",
            function=lazy("perplexity:add_perplexity"),
            kind="support",
            section=lazy("perplexity_report:SECTION"),
            options=(PerplexityOptions, *SCORING_OPTIONS),
            tables=("perplexity",),
            rare_tables=("training",),
        ),
    ),
    commands=(_TRAIN, _PERPLEXITY),
)
