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
    """Training a model to keep"""

    kind: str | None = option(
        None,
        one_of("ngram", "gru", "finetune"),
        "The kind of model to train. The default is ngram, or finetune if you give a model to start from.",
    )
    from_: str | None = option(
        None,
        text("MODEL"),
        "A model to start from. A causal model or a GRU is fine-tuned on your corpus, and an n-gram is mixed with an "
        "n-gram of your corpus.",
    )
    join: str | None = option(
        None,
        one_of("newline", "space", "speaker", "eos"),
        "What the model reads between utterances. The choice is saved with the model. The default is newline, or the "
        "choice saved with the model that you start from.",
    )


@dataclass(frozen=True)
class PerplexityOptions(Options):
    """Perplexity"""

    model: tuple[str, ...] = option(
        (),
        texts("MODEL"),
        "A language model, of any kind that the command score takes. Give several to compare them. The default is "
        "gpt2 for English, and ngram for other languages.",
    )


class Perplexity(Signed):
    models: list[Identity]
    n_dialogues: int


_TRAIN = Command(
    name="train",
    summary="Train a language model on a corpus, or fine-tune an existing one, and save it.",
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
    summary="Compare how well language models predict a corpus.",
    steps=("perplexity",),
    prints=("perplexity",),
    main=("model", "context", "device"),
    tables={"perplexity": "each model's perplexity per word, with an interval, and per token"},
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
