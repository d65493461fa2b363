"""Contextual information gain, and switches of language."""

from dataclasses import dataclass

from infotalk.options.declare import Options, one_of, option, text, whole


@dataclass(frozen=True)
class GainOptions(Options):
    """Information gain"""

    model: str = option("bert-base-multilingual-cased", text("MODEL"), "The masked or causal model that measures gain.")
    pseudo_pairs: int = option(
        500, whole(0), "How many utterances are measured again after other contexts, as controls."
    )


@dataclass(frozen=True)
class SwitchOptions(Options):
    """Information gain"""

    undetermined: str = option(
        "previous",
        one_of("previous", "own", "first"),
        "A word of undetermined or mixed language carries on the previous language, is a language of its own, "
        "or takes the first language in its tag.",
    )
