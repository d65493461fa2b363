"""The default model, which is for English alone."""

import pandas as pd

from infotalk.analyses.gain.languages import other_language
from infotalk.engine.run import Run
from infotalk.errors import ModelError
from infotalk.models.tagging.language_id import identify_language, language_code

DEFAULT_MODEL = "gpt2"
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 100, 1500


def _detected_language(spoken: pd.DataFrame) -> str | None:
    """The first dialogue that is clearly in another language."""
    openings = spoken.groupby("dialogue", sort=False).head(_SAMPLE_ROWS).groupby("dialogue", sort=False)["text"]
    for dialogue, texts in openings:
        if (language := identify_language(" ".join(texts)[:_SAMPLE_CHARACTERS])) != "en":
            return f"dialogue {dialogue!r} looks like {language!r}"
    return None


def default_model(run: Run, spoken: pd.DataFrame) -> str:
    """GPT-2, unless the corpus is declared or detected to be in another language."""
    if declared := run.details["corpus"].get("language"):
        fault = None if language_code(declared) == "en" else f"the corpus is declared to be in {declared!r}"
    elif other := other_language(run, "en"):
        fault = f"much of the corpus is tagged as {other!r}"
    else:
        fault = _detected_language(spoken)
    if fault:
        raise ModelError(
            f"{fault}, and the default model, {DEFAULT_MODEL}, knows only English. Choose a model:\n"
            f"  infotalk {run.command.name} ... --model ngram     trains on this corpus, with no download\n"
            f"  infotalk {run.command.name} ... --model ORG/NAME  a Hugging Face causal model for the language\n"
            "If it is English, say so with --language en"
        )
    return DEFAULT_MODEL
