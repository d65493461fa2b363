"""Claims are left untested if they rest on a model whose values say nothing."""

import numpy as np
import pandas as pd

from infotalk.report.section import Facts

TOO_MANY_UNKNOWN = 0.2  # of the tokens; beyond it, a model's values support no claim
_NEARLY_GUESSING = 0.97  # of the bits that a uniform guess costs, as from a model with random weights


def _columns_of_the_model(facts: Facts) -> set[str]:
    """The columns whose numbers come from the language model."""
    made = {
        step: {name for columns in done["columns"].values() for name in columns}
        for step, done in facts.record["steps"].items()
    }
    scores = made["information"] - {"n_words"}
    derived = [made[step] for step, record in facts.details.items() if record.get("value") in scores]
    return scores.union(facts.details.get("couple", {}).get("of_model", ()), *derived)


def _fault_of_the_model(facts: Facts) -> str | None:
    about = facts.details.get("information", {})
    if (about.get("oov_rate") or 0) > TOO_MANY_UNKNOWN:
        return "the model does not know many of the words; use a pretrained one, or more talk"
    if size := about.get("model", {}).get("vocabulary_size"):
        table = facts.tables["utterances"]
        if table["bits_alone"].sum() >= _NEARLY_GUESSING * np.log2(size) * table["n_tokens"].sum():
            return "the model does no better than guessing; use a trained one"
    return None


def withhold_guesses(facts: Facts) -> dict[str, pd.DataFrame]:
    """The claims, with those that rest on a faulty model's values left untested."""
    if "claims" not in facts.tables or not (why := _fault_of_the_model(facts)):
        return {}
    claims, of_model = facts.tables["claims"], _columns_of_the_model(facts)
    stems = claims["measure"].str.replace(r"^(own|partner)_|_by_.*", "", regex=True)
    is_guessed = (stems.isin(of_model) | claims["measure"].isin(of_model)) & (claims["family"] != "amount")
    figures = claims[["estimate", "low", "high", "p"]].mask(is_guessed, axis=0)
    return {"claims": claims.assign(why=claims["why"].mask(is_guessed, why), **figures)}
