"""What rests on all of a result's steps together, and so is worked out afresh after the last."""

import numpy as np
import pandas as pd

from infotalk.pipeline.job import Job
from infotalk.pipeline.ledger import Ledger
from infotalk.report.contents import claim_sentence
from infotalk.report.sections.information import TOO_MANY_UNKNOWN
from infotalk.stats.claims import judged
from infotalk.stats.multiple import q_values


def _of_the_model(ledger: Ledger) -> set[str]:
    """The columns whose numbers come from the language model."""
    scores = {name for columns in ledger.steps["information"]["columns"].values() for name in columns} - {"n_words"}
    own = ledger.records.get("couple", {}).get("of_model", ())
    return {*scores, *own} | {
        name
        for step, done in ledger.steps.items()
        if ledger.records.get(step, {}).get("value") in scores
        for columns in done["columns"].values()
        for name in columns
    }


def _fault_of_the_model(ledger: Ledger) -> str | None:
    """Why the model's values support no claim, if they do not."""
    about = ledger.records.get("information", {})
    if (about.get("oov_rate") or 0) > TOO_MANY_UNKNOWN:
        return "the model does not know many of the words; use a pretrained one, or more talk"
    if size := about.get("model", {}).get("vocabulary_size"):  # as one with random weights
        table = ledger.tables["utterances"]
        if table["bits_alone"].sum() >= 0.97 * np.log2(size) * table["n_tokens"].sum():
            return "the model does no better than guessing; use a trained one"
    return None


def _without_guesses(claims: pd.DataFrame, ledger: Ledger) -> pd.DataFrame:
    """The claims, with those that rest on a faulty model's values left untested."""
    if not (why := _fault_of_the_model(ledger)):
        return claims
    stems = claims["measure"].str.replace(r"^(own|partner)_|_by_.*", "", regex=True)
    scored = _of_the_model(ledger)
    guessed = (stems.isin(scored) | claims["measure"].isin(scored)) & (claims["family"] != "amount")
    claims = claims.assign(why=claims["why"].mask(guessed, why))
    return claims.assign(**claims[["estimate", "low", "high", "p"]].mask(guessed, axis=0))


def _has_one_person(ledger: Ledger) -> bool:
    """Whether somebody is in every dialogue, so that the claims hold only for talk with them."""
    present = (
        ledger.tables.get("utterances", pd.DataFrame()).reindex(columns=["dialogue", "participant"]).drop_duplicates()
    )
    return bool(present["participant"].value_counts().max() == present["dialogue"].nunique() > 1)


def sum_up(job: Job) -> None:
    """Count the pairs that any step could measure, correct the tests for their number, and word the claims."""
    tables = job.ledger.tables
    if "pairs" in tables:
        measured = [name for name in job.ledger.measures["pairs"] if not name.startswith("talk_share")]  # all have that
        used = tables["pairs"].filter(measured).notna().any(axis=1).groupby(tables["pairs"]["dialogue"]).sum()
        counts = used.reindex(tables["dialogues"]["dialogue"], fill_value=0).to_numpy()
        tables.held["dialogues"] = tables["dialogues"].assign(n_pairs_used=counts)
    elif isinstance(tables.held.get("dialogues"), pd.DataFrame):
        tables.held["dialogues"] = tables["dialogues"].drop(columns="n_pairs_used", errors="ignore")
    if "controls" in tables:
        tables.held["controls"] = tables["controls"].assign(
            q=tables["controls"].groupby("family")["p"].transform(q_values)
        )
    if "claims" in tables:
        claims = judged(_without_guesses(tables["claims"], job.ledger)).assign(one_person=_has_one_person(job.ledger))
        tables.held["claims"] = claims.assign(sentence=pd.array(list(map(claim_sentence, claims.itertuples())), "str"))
