"""The same steps, with the same options, on talk that has been cut or changed."""

from copy import deepcopy
from functools import partial

import pandas as pd

from infotalk.measures.information import COLUMNS, renormalised
from infotalk.options.steps import STEPS
from infotalk.pipeline.run import Run
from infotalk.steps.reading import enter_corpus, enter_scores
from infotalk.steps.scoring.columns import WORD_COLUMNS
from infotalk.store.tables import Table, changed


def variant(run: Run, utterances: pd.DataFrame, words: Table | None, *, scored: bool) -> Run:
    """A step's run on other rows, whose results stay out of the real ones. They keep their bits if `scored`."""
    job, ledger = run.job.beside(), run.job.ledger
    about = deepcopy(run.details["corpus"])
    unscored = (
        words if words is None else changed(words, partial(pd.DataFrame.drop, columns=WORD_COLUMNS, errors="ignore"))
    )
    enter_corpus(Run(job, STEPS["corpus"]), utterances.filter(about["columns"]["utterances"]), unscored, about)
    if scored and "information" in ledger.steps:
        options = ledger.steps["information"]["options"]
        enter_scores(job, renormalised(utterances[COLUMNS]), words, options, ledger.records.get("information"))
    return Run(job, run.step)
