"""The `trends` step."""

import numpy as np
import pandas as pd

from infotalk.analyses.codes.by_label import by_label, with_labels_screened
from infotalk.analyses.information.values import follows_order, is_contextual, numbers
from infotalk.analyses.topics.step import dialogue_codes, ensure_automatic, ensure_labelled
from infotalk.analyses.trends import formulas
from infotalk.analyses.trends.claims import trend_claims, without_context
from infotalk.analyses.trends.context_lengths import add_context_lengths
from infotalk.analyses.trends.reordering import Order, real_order, shuffled_orders
from infotalk.analyses.trends.spec import CLAIM_OF_MODEL, TrendOptions, TrendsRecord
from infotalk.engine.run import Run
from infotalk.errors import Note
from infotalk.stats.claims import Claim
from infotalk.stats.dialogue_means import step_ratios
from infotalk.stats.mixed import FEWEST_GROUPS

_COLUMNS = ["model", "term", "estimate", "se", "df", "p", "n", "singular", "low", "high", "shuffled", "p_uncontrolled"]
_COLUMNS += ["n_dialogues", "fit", "value", "scale", "topics"]


def _topic_trends(run: Run, column: str, *, real: Order, shuffles: list[Order]) -> pd.DataFrame:
    """Fit the topic models, and put the curve around topic starts into `topic_curve`."""
    course = real.of(numbers(run, column))
    # A value that depends on its place cannot simply be moved, so the shuffles are no control for it.
    controls = [] if follows_order(run, column) else [order.of(course.value) for order in shuffles]
    curve = formulas.around_starts(course).assign(shuffled=np.nan)
    if controls:
        curves = [formulas.around_starts(control)["mean"] for control in controls]
        curve["shuffled"] = pd.concat(curves, axis=1).mean(axis=1)
    run.put("topic_curve", curve.reset_index().astype({"role": "str"}))
    fits = formulas.topic_models(course)
    if real.source == "labels" and is_contextual(run, column):
        fits = pd.concat([fits, formulas.later_topics(course).assign(model="topic_later")])
    fits = formulas.with_tests(fits, [formulas.topic_models(control, with_df=False) for control in controls])
    if real.source == "automatic" and not controls:  # A p against 0 would mostly test the segmenter.
        fits = fits.assign(p_uncontrolled=fits["p"], p=np.nan)
    return fits.assign(value=column, scale=formulas.response(course.value)[1], topics=real.source)


def _dialogue_trend(run: Run, column: str, model: str) -> pd.DataFrame:
    y, scale = formulas.response(numbers(run, column))
    fit = formulas.position_model(y, formulas.log_design(numbers(run, "position")), dialogue_codes(run))
    return formulas.with_tests(fit).assign(model=model, value=column, scale=scale)


def _beside_claims(trends: pd.DataFrame, claims: list[Claim]) -> pd.DataFrame:
    """The paper's slopes, each with the claim that tests it, since openings and context can even turn their sign."""
    estimates = {(claim.kind.name, claim.measure): claim.test.effect.difference for claim in claims}
    names = formulas.main_terms(trends)["model"].map(CLAIM_OF_MODEL).reindex(trends.index).astype("str")
    claimed = [estimates.get(key, np.nan) for key in zip(names, trends["value"], strict=True)]
    return trends.assign(claim=names, claim_estimate=claimed)


def _topic_source(run: Run) -> str | None:
    if ensure_labelled(run) and not run.options(TrendOptions).auto_topics:
        return "labels"
    if ensure_automatic(run):
        return "automatic"
    run.note([Note("topic models", "", "they need text, or topic labels: --columns topic=COLUMN")])
    return None


def _note_fits(run: Run, trends: pd.DataFrame) -> None:
    fits = trends.drop_duplicates("model").set_index("model")["fit"]
    run.note(Note("trends", model, "too few utterances, or too little variation") for model in fits.index[fits.isna()])
    why = (
        f"with fewer than {FEWEST_GROUPS} dialogues the fit is by least squares: it takes utterances as "
        "independent, and says nothing of other dialogues"
    )
    run.note(Note("trends", model, why) for model in fits.index[fits == "least squares"])


def _uniformity(run: Run) -> pd.DataFrame:
    dialogues = run.tables["dialogues"].set_index("dialogue")
    steps = {
        level: dialogues[[f"{prefix}_step", f"{prefix}_step_shuffled"]].set_axis(["step", "step_shuffled"], axis=1)
        for level, prefix in (("words", "surprisal"), ("utterances", "value"))
        if f"{prefix}_step" in run.measures["dialogues"]
    }
    return step_ratios(pd.concat(steps, names=["level"]).reset_index())


def add_trends(run: Run) -> TrendsRecord:
    """Fit the position models, and add the curve around topic starts, uniformity and the contrasts asked for."""
    run.need("flow")
    options = run.options(TrendOptions)
    column = run.details["flow"]["value"]
    source = _topic_source(run)
    real = real_order(run, source)
    models = [_dialogue_trend(run, column, "dialogue")]
    if options.by:
        run.put("by_label", by_label(run, column, options.by))
    shuffles = list(shuffled_orders(run, real, purpose="topic shuffles")) if source == "automatic" else []
    if source:
        models.append(_topic_trends(run, column, real=real, shuffles=shuffles))
    claims, n_rescored = trend_claims(run, column, real=real, shuffles=shuffles)
    run.claim(with_labels_screened(claims))
    # Context builds up early in a dialogue, which lowers a contextual value whatever the speakers do.
    if (alone := without_context(run, column)) != column:
        models.append(_dialogue_trend(run, alone, "dialogue_alone"))
    trends = pd.concat(models, ignore_index=True).reindex(columns=_COLUMNS)
    run.put("trends", _beside_claims(trends.astype({"topics": "str"}), claims))
    _note_fits(run, trends)
    run.put("uniformity", _uniformity(run))
    if options.context_lengths:
        add_context_lengths(run, options.context_lengths)
    signature = {"value": column, "topics": source or "none"}
    return {
        "value": column,
        "topics": source,
        "contextual": is_contextual(run, column),
        "n_rescored": n_rescored,
        "signature": signature,
    }
