"""Claims are left untested if they rest on a model whose values say nothing."""

import numpy as np
import pandas as pd

from infotalk.analyses.information.spec import CONTEXT
from infotalk.report.section import Facts

TOO_MANY_UNKNOWN = 0.2  # of the tokens; beyond it, a model's values support no claim
_NEARLY_GUESSING = 0.97  # of the bits that a uniform guess costs, as from a model with random weights
_NO_GAIN = "the model gains nothing from context, so mi says nothing of the talk; use a pretrained model"


def _columns_of(facts: Facts, step: str) -> set[str]:
    return {name for columns in facts.record["steps"][step]["columns"].values() for name in columns}


def _scores(facts: Facts) -> set[str]:
    """The columns whose numbers come straight from the language model."""
    return _columns_of(facts, "information") - {"n_words"}


def _made_from(facts: Facts, columns: set[str]) -> set[str]:
    """Some columns, with those of every step that analysed one of them."""
    steps = [step for step, record in facts.details.items() if record.get("value") in columns]
    return columns.union(*(_columns_of(facts, step) for step in steps))


def _fault_of_the_model(facts: Facts) -> str | None:
    about = facts.details.get("information", {})
    if (about.get("oov_rate") or 0) > TOO_MANY_UNKNOWN:
        return "the model does not know many of the words; use a pretrained one, or more talk"
    if size := about.get("model", {}).get("vocabulary_size"):
        table = facts.tables["utterances"]
        if table["bits_alone"].sum() >= _NEARLY_GUESSING * np.log2(size) * table["n_tokens"].sum():
            return "the model does no better than guessing; use a trained one"
    return None


def gains_nothing(facts: Facts) -> bool:
    """Whether the model predicts the talk no better in context than alone, as a small GRU may."""
    if "information" not in facts.details or not facts.has("utterances", "bits_context"):
        return False
    return bool((facts.tables["utterances"]["bits_alone"] - facts.tables["utterances"]["bits_context"]).sum() <= 0)


def withhold_guesses(facts: Facts) -> dict[str, pd.DataFrame]:
    """The claims, with those that rest on a faulty model's values left untested."""
    if "claims" not in facts.tables:
        return {}
    claims = facts.tables["claims"]
    if why := _fault_of_the_model(facts):
        doubted, is_sound = _made_from(facts, _scores(facts)), claims["family"] == "amount"
        doubted |= set(facts.details.get("couple", {}).get("of_model", ()))
    elif gains_nothing(facts):
        # Own context against strangers' is a fair test under any model, and its sentence says what is gained.
        why, doubted, is_sound = _NO_GAIN, _made_from(facts, {"mi"}), claims["claim"] == CONTEXT.name
    else:
        return {}
    stems = claims["measure"].str.replace(r"^(own|partner)_|_by_.*", "", regex=True)
    is_guessed = (stems.isin(doubted) | claims["measure"].isin(doubted)) & ~is_sound
    figures = claims[["estimate", "low", "high", "p"]].mask(is_guessed, axis=0)
    return {"claims": claims.assign(why=claims["why"].mask(is_guessed, why), **figures)}
