"""How long the opt-in steps would take, from the corpus's size alone."""

import numpy as np

from infotalk.analyses.information.spec import TrainingOptions
from infotalk.corpus.words import count_words
from infotalk.engine.run import Run
from infotalk.report.wording import counted

# Rates of the default models on two CPU cores. A guide to minutes or hours, and no more.
_GAIN_POSITIONS_A_SECOND, _TRAINED_TOKENS_A_SECOND = 2500, 180
_TOKENS_A_WORD = 1.25
_GAIN_TOKENS = 25  # that `gain` reads of an utterance by default
_EPOCHS = 3  # of fine-tuning, by default
_LONGEST_IN_MINUTES = 5400  # seconds; a longer time is given in hours


def _about(seconds: float) -> str:
    if seconds > _LONGEST_IN_MINUTES:
        size, unit = seconds / 3600, "hour"
    else:
        size, unit = max(seconds / 60, 1), "minute"
    digits = 1 if size < 10 else 2
    return f"about {counted(round(float(f'{size:.{digits}g}')), unit)} on two CPU cores"


def _tokens(run: Run) -> np.ndarray:
    words = count_words(run.utterances["text"])
    return np.round(_TOKENS_A_WORD * words[words > 0])


def gain_time(run: Run) -> str:
    """Each token of an utterance is read with the one before, and again without."""
    tokens = _tokens(run).clip(max=_GAIN_TOKENS)
    return _about(2 * tokens[1:] @ (tokens[:-1] + tokens[1:] + 3) / _GAIN_POSITIONS_A_SECOND)


def suggest_finetuning(run: Run) -> dict[str, str]:
    """What `analyze` says of fine-tuning. Every fold but one is trained on each token, once an epoch."""
    model = run.details["information"]["model"] if "information" in run.details else {}
    if model.get("kind") != "causal" or model.get("cross_fitted"):
        return {}
    options = run.peek(TrainingOptions)
    passes = (options.folds - 1) * (options.epochs or _EPOCHS)
    time = _about(passes * (_tokens(run) + 1).sum() / _TRAINED_TOKENS_A_SECOND)
    return {"Fine-tuning": f"it is slow, {time} for a model of GPT-2's size: --finetune"}
