"""`trends --by`: an utterance's value under each of the user's labels."""

from collections.abc import Hashable, Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from infotalk.analyses.codes.codebook import MOST_LABELS, labels_of
from infotalk.analyses.information.values import numbers
from infotalk.engine.run import Run
from infotalk.errors import Note, OptionError
from infotalk.stats.claims import Claim
from infotalk.stats.dialogue_means import label_contrasts
from infotalk.stats.screening import screened_by

LABEL = "label"  # the kind of claim, which `trends` declares and tests


def by_label(run: Run, column: str, by: Sequence[str]) -> pd.DataFrame:
    """The table `by_label`: each label's mean of a column, against the rest of the same dialogue."""
    table = run.utterances
    contrasts = {}
    rows = pd.DataFrame({"dialogue": pd.factorize(table["dialogue"])[0], "value": numbers(run, column)})
    for name in by:
        if name not in table:
            raise OptionError(f"--by names {name!r}, which is no column. There are {', '.join(map(str, table))}")
        labelled = rows.assign(label=labels_of(table[name]), n_words=table.get("n_words", np.nan))
        contrasts[name] = label_contrasts(labelled)
        if untested := int(contrasts[name]["p"].isna().sum()):
            why = "a test needs two dialogues that have both the label and another; `compare` contrasts dialogues"
            run.note([Note("by_label", f"{untested:,} labels of {name}", why)])
    return pd.concat(contrasts, names=["by"]).reset_index("by").reset_index(drop=True)


def label_indicators(table: pd.DataFrame, by: Sequence[str]) -> dict[tuple[str, ...], np.ndarray]:
    """For each claim about a label: 1 for its utterances, 0 for other labelled ones, and else NaN."""
    indicators: dict[tuple[str, ...], np.ndarray] = {}
    for name in by:
        labels = labels_of(table[name])
        commonest = labels.value_counts().index
        n_tested = MOST_LABELS if len(commonest) > 2 else 1  # With two labels, the second only mirrors the first.
        for label in commonest[:n_tested]:
            indicators[LABEL, name, label] = np.where(labels.isna(), np.nan, labels == label)
    return indicators


def with_labels_screened(claims: Iterable[Claim]) -> Iterator[Claim]:
    """The claims of `trends`, of which those about one column's labels have been tested as a whole first."""

    def column_of(claim: Claim) -> Hashable | None:
        return (claim.measure, claim.levels["by"]) if claim.kind.name == LABEL and claim.levels else None

    return screened_by(claims, column_of)
