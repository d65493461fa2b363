"""The position models of Maës et al. (2022), and the mean curve around topic starts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from infotalk.analyses.topics.episodes import ROLES
from infotalk.corpus.arrays import opens_run, run_first
from infotalk.stats.dialogue_means import over_dialogues
from infotalk.stats.intervals import t_effect
from infotalk.stats.mixed import fit_mixed

TERMS = ("intercept", "log_position", "initiator", "initiator:log_position")
TOPIC_MODELS = ("topic", *ROLES, "interaction")
CURVE_REACH = 10


@dataclass(frozen=True)
class Course:
    """Values and their places in topics, a row an utterance. NaN is not known, or set aside."""

    value: np.ndarray
    dialogue: np.ndarray
    speaker: np.ndarray
    topic_position: np.ndarray
    initiator: np.ndarray  # 1 for the speaker who opened the topic, 0 for the others


def response(values: np.ndarray) -> tuple[np.ndarray, str]:
    """The values as they are fitted, and on which scale: their log if all are positive."""
    return (values, "linear") if (values <= 0).any() else (np.log(values), "log")


def position_model(y: np.ndarray, x: np.ndarray, dialogues: np.ndarray, *, with_df: bool = True) -> pd.DataFrame:
    """A row for each term of y ~ x + (x | dialogue), over the rows that are complete; empty if it has no fit."""
    rows = np.isfinite(y) & np.isfinite(x).all(axis=1)
    fit = fit_mixed(y[rows], x[rows], dialogues[rows], with_df=with_df)
    numbers = {name: getattr(fit, name, np.nan) for name in ("estimate", "se", "df")}
    return pd.DataFrame(
        {
            "term": TERMS[: x.shape[1]],
            **numbers,
            "n": int(rows.sum()),
            "n_dialogues": np.count_nonzero(np.bincount(dialogues[rows])),
            "singular": pd.array([fit and fit.singular] * x.shape[1], "boolean"),
            "fit": pd.array([fit and ("least squares" if fit.singular is None else "mixed")] * x.shape[1], "str"),
        }
    )


def log_design(positions: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(positions)), np.log(positions)])


def _topic_designs(course: Course) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The rows and the predictors of each of `TOPIC_MODELS`."""
    x, initiator = log_design(course.topic_position), course.initiator
    yield np.isfinite(course.topic_position), x
    yield initiator == 1, x
    yield initiator == 0, x
    # A topic's first utterance is always the initiator's, so it would pass for a difference in slopes.
    yield course.topic_position > 1, np.hstack([x, x * initiator[:, None]])


def topic_models(course: Course, y: np.ndarray, *, with_df: bool = True) -> pd.DataFrame:
    """The models of position in the topic: for all, for each role, and for the difference between roles."""
    return pd.concat(
        position_model(y[rows], x[rows], course.dialogue[rows], with_df=with_df).assign(model=model)
        for model, (rows, x) in zip(TOPIC_MODELS, _topic_designs(course), strict=True)
    ).reset_index(drop=True)


def later_topics(course: Course, y: np.ndarray) -> pd.DataFrame:
    """The topic model without each dialogue's first topic, in which context is still building up."""
    rows = pd.Series(course.topic_position == 1).groupby(course.dialogue).cumsum().to_numpy() > 1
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
    estimates, errors = (pd.DataFrame([one[name] for one in shuffled]) for name in ("estimate", "se"))
    null, null_variance = estimates.mean().to_numpy(), ((errors**2).mean() / errors.count()).to_numpy()
    controlled = t_effect(
        estimate - null, np.sqrt(np.maximum(se**2, estimates.var().fillna(0).to_numpy()) + null_variance), df
    )
    return models.assign(shuffled=null, p_uncontrolled=models["p"], p=controlled.p)


def around_starts(course: Course) -> pd.DataFrame:
    """The values near each change of topic, by `offset` from its first utterance and by `role` in the new topic."""
    rows, opens = np.arange(len(course.value)), opens_run(course.dialogue)
    edges = opens | (course.topic_position == 1)
    previous, following = run_first(edges), np.append(np.flatnonzero(edges), 0)[np.cumsum(edges)]
    sides = []
    for start in (following, previous):
        near = ~opens[start] & (np.abs(rows - start) <= CURVE_REACH)
        responds = course.speaker[near] != course.speaker[start[near]]
        columns = {"offset": (rows - start)[near], "role": responds.astype(int)}
        sides.append(pd.DataFrame({**columns, "dialogue": course.dialogue[near], "value": course.value[near]}))
    curve = over_dialogues(pd.concat(sides), ["role", "offset"]).drop(columns="p")
    return curve.rename(index=dict(enumerate(ROLES)), level="role")
