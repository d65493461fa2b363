"""What rests on all of a result's steps together, and so is worked out afresh after the last."""

import pandas as pd

from infotalk.pipeline.job import Job
from infotalk.stats.multiple import q_values


def sum_up(job: Job) -> None:
    """Count the pairs that any step could measure, and correct each family's tests for their number."""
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
