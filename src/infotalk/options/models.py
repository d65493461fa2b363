"""Training and comparing models."""

from dataclasses import dataclass

from infotalk.options.declare import Options, one_of, option, text, texts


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
