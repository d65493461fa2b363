"""The default model, which depends on the language."""

import pandas as pd

from infotalk.analyses.gain.languages import other_language
from infotalk.engine.run import Run
from infotalk.errors import ModelError, Note
from infotalk.models.tagging.language_id import identify_language, language_code

DEFAULT_MODEL = "gpt2"
MULTILINGUAL_MODEL = "Qwen/Qwen3-0.6B-Base"  # the better choice for other languages, and a large download
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 100, 1500


def _detected_language(run: Run, spoken: pd.DataFrame) -> str | None:
    """The language of the first dialogue that is clearly not in English. If most are English, notes name the rest."""
    openings = spoken.groupby("dialogue", sort=False).head(_SAMPLE_ROWS).groupby("dialogue", sort=False)["text"]
    others: dict[str, str] = {}
    for name, texts in openings:
        if (language := identify_language(" ".join(texts)[:_SAMPLE_CHARACTERS])) != "en":
            others[str(name)] = language
        if 2 * len(others) >= openings.ngroups:
            return next(iter(others.values()))  # The rest cannot change the answer.
    advice = f"To score the rest with {DEFAULT_MODEL}, leave it out with --exclude, or give --language en"
    run.note(
        Note(f"scoring with {DEFAULT_MODEL}", name, f"this dialogue seems to be in {language!r}. {advice}")
        for name, language in others.items()
    )
    return next(iter(others.values()), None)


def _language_besides_english(run: Run, spoken: pd.DataFrame) -> str | None:
    """A language other than English that the corpus is declared, tagged or detected to be in."""
    if declared := run.details["corpus"].get("language"):
        return None if language_code(declared) == "en" else declared
    return other_language(run, "en") or _detected_language(run, spoken)


def default_model(run: Run, spoken: pd.DataFrame, *, to_finetune: bool = False) -> tuple[str, str | None]:
    """GPT-2 for English. For other talk it is the n-gram, and the language that calls for it."""
    language = _language_besides_english(run, spoken)
    if language and to_finetune:
        raise ModelError(
            f"the corpus has talk in {language!r}, and the model that is fine-tuned by default, {DEFAULT_MODEL}, knows "
            f"only English. Name a model for the language, such as {MULTILINGUAL_MODEL}. "
            "If it is English, say so with --language en"
        )
    return ("ngram", language) if language else (DEFAULT_MODEL, None)
