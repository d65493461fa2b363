"""The position models of Maës et al. (2022), and the mean curve around topic starts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from infotalk.analyses.topics.episodes import ROLES
from infotalk.corpus.arrays import opens_run, run_first
from infotalk.stats.dialogue_means import over_dialogues
from infotalk.stats.intervals import t_effect
from infotalk.stats.mixed import fit_mixed

TERMS = ("intercept", "log_position", "initiator", "initiator:log_position")
CURVE_REACH = 10  # The curve covers this many utterances on either side of a topic's start.


class Course(NamedTuple):
    """Values and their places in topics, with a row for each utterance. NaN is what is not known, or is set aside."""

    value: np.ndarray
    dialogue: np.ndarray
    speaker: np.ndarray
    topic_position: np.ndarray
    initiator: np.ndarray  # 1 for the speaker who opened the topic, 0 for the others

    def speakers_within(self, groups: np.ndarray) -> np.ndarray:
        """A code for each speaker's part of each group of rows."""
        return pd.factorize(groups * (self.speaker.max() + 1) + self.speaker)[0]

    def after_first_topic(self) -> np.ndarray:
        """Which rows come after their dialogue's first topic, in which context is still building up."""
        return pd.Series(self.topic_position == 1).groupby(self.dialogue).cumsum().to_numpy() > 1


def response(values: np.ndarray) -> tuple[np.ndarray, str]:
    """The values as they are fitted, and on which scale: their log if all are positive."""
    return (values, "linear") if (values <= 0).any() else (np.log(values), "log")


def position_model(y: np.ndarray, x: np.ndarray, dialogues: np.ndarray, *, with_df: bool = True) -> pd.DataFrame:
    """A row for each term of y ~ x + (x | dialogue), fitted to the complete rows. It is NaN if there is no fit."""
    rows = np.isfinite(y) & np.isfinite(x).all(axis=1)
    fit = fit_mixed(y[rows], x[rows], dialogues[rows], with_df=with_df)
    columns = {
        "term": TERMS[: x.shape[1]],
        **{name: getattr(fit, name, np.nan) for name in ("estimate", "se", "df")},
        "n": int(rows.sum()),
        "n_dialogues": np.count_nonzero(np.bincount(dialogues[rows])),
        "singular": fit.singular if fit else None,
        "fit": None,
    }
    if fit:
        columns["fit"] = "least squares" if fit.singular is None else "mixed"
    return pd.DataFrame(columns).astype({"singular": "boolean", "fit": "str"})


def main_terms(models: pd.DataFrame) -> pd.DataFrame:
    """For each model, the row of its slope."""
    return models[models["term"] == np.where(models["model"] == "interaction", TERMS[3], TERMS[1])]


def log_design(positions: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(positions)), np.log(positions)])


def topic_models(course: Course, *, with_df: bool = True) -> pd.DataFrame:
    """The models of position in the topic: for all, for each role, and for the difference between roles."""
    y, _ = response(course.value)
    design = log_design(course.topic_position)
    models = {
        "topic": (np.isfinite(course.topic_position), design),
        "initiator": (course.initiator == 1, design),
        "responder": (course.initiator == 0, design),
        # A topic's first utterance is always the initiator's, so it would pass for a difference in slopes.
        "interaction": (course.topic_position > 1, np.hstack([design, design * course.initiator[:, None]])),
    }
    return pd.concat(
        position_model(y[rows], x[rows], course.dialogue[rows], with_df=with_df).assign(model=model)
        for model, (rows, x) in models.items()
    ).reset_index(drop=True)


def later_topics(course: Course) -> pd.DataFrame:
    """The topic model without each dialogue's first topic."""
    y, _ = response(course.value)
    rows = course.after_first_topic()
    return position_model(y[rows], log_design(course.topic_position[rows]), course.dialogue[rows])


def with_tests(models: pd.DataFrame, shuffled: Sequence[pd.DataFrame] = ()) -> pd.DataFrame:
    """Add each estimate's interval and p: against 0, or against the mean of the same models on shuffled talk.

    That mean is itself an estimate, and its error is added to the model's. The model's is at least the spread of the
    shuffles' estimates, since a segmenter that learns from the corpus moves all dialogues together.
    """
    estimate, se, df = (models[name].to_numpy(float) for name in ("estimate", "se", "df"))
    models = models.assign(**t_effect(estimate, se, df).test, shuffled=np.nan, p_uncontrolled=np.nan)
    if not shuffled:
        return models
    estimates, errors = (pd.DataFrame([version[name] for version in shuffled]) for name in ("estimate", "se"))
    null = estimates.mean().to_numpy()
    null_variance = ((errors**2).mean() / errors.count()).to_numpy()
    own_variance = np.maximum(se**2, estimates.var().fillna(0).to_numpy())
    controlled = t_effect(estimate - null, np.sqrt(own_variance + null_variance), df)
    return models.assign(shuffled=null, p_uncontrolled=models["p"], p=controlled.p)


def around_starts(course: Course) -> pd.DataFrame:
    """The values near each change of topic, by `offset` from its first utterance and by `role` in the new topic."""
    rows = np.arange(len(course.value))
    opens = opens_run(course.dialogue)
    edges = opens | (course.topic_position == 1)
    next_edge = np.append(np.flatnonzero(edges), 0)[np.cumsum(edges)]
    sides = []
    for start in (next_edge, run_first(edges)):
        near = ~opens[start] & (np.abs(rows - start) <= CURVE_REACH)
        responds = course.speaker[near] != course.speaker[start[near]]
        columns = {"offset": (rows - start)[near], "role": responds.astype(int)}
        sides.append(pd.DataFrame({**columns, "dialogue": course.dialogue[near], "value": course.value[near]}))
    curve = over_dialogues(pd.concat(sides), ["role", "offset"]).drop(columns="p")
    return curve.rename(index=dict(enumerate(ROLES)), level="role")
