"""The `trends` step."""

import numpy as np
import pandas as pd

from infotalk.analyses.information.values import follows_order, is_contextual, numbers
from infotalk.analyses.topics.step import dialogue_codes, ensure_automatic, ensure_labelled
from infotalk.analyses.trends.claims import trend_claims
from infotalk.analyses.trends.context_lengths import add_context_lengths
from infotalk.analyses.trends.formulas import (
    around_starts,
    later_topics,
    log_design,
    position_model,
    response,
    topic_models,
    with_tests,
)
from infotalk.analyses.trends.reordering import Order, real_order, shuffled_orders
from infotalk.analyses.trends.rescoring import rescores_all
from infotalk.analyses.trends.spec import TrendOptions, Trends
from infotalk.engine.run import Run
from infotalk.errors import Note, OptionError
from infotalk.stats.dialogue_means import label_contrasts, step_ratios
from infotalk.stats.mixed import FEWEST_GROUPS

_COLUMNS = ["model", "term", "estimate", "se", "df", "p", "n", "singular", "low", "high", "shuffled", "p_uncontrolled"]


def _topic_trends(run: Run, column: str, source: str, shuffles: list[Order]) -> pd.DataFrame:
    """The topic models; the curve around topic starts goes into `topic_curve`."""
    course = real_order(run, source).of(numbers(run, column))
    models, curves = [], []
    for shuffled in (order.of(course.value) for order in shuffles if not follows_order(run, column)):
        models.append(topic_models(shuffled, response(shuffled.value)[0], with_df=False))
        curves.append(around_starts(shuffled)["mean"])
    curve = around_starts(course)
    curve["shuffled"] = pd.concat(curves, axis=1).mean(axis=1) if curves else np.nan
    run.put("topic_curve", curve.reset_index().astype({"role": "str"}))
    y, scale = response(course.value)
    fits = topic_models(course, y)
    if source == "labels" and is_contextual(run, column):
        fits = pd.concat([fits, later_topics(course, y).assign(model="topic_later")])
    fits = with_tests(fits, models)
    if source == "automatic" and not models:  # a p against 0 would mostly test the segmenter
        fits = fits.assign(p_uncontrolled=fits["p"], p=np.nan)
    return fits.assign(value=column, scale=scale, topics=source)


def _dialogue_trend(run: Run, column: str, model: str) -> pd.DataFrame:
    y, scale = response(numbers(run, column))
    fit = position_model(y, log_design(numbers(run, "position")), dialogue_codes(run))
    return with_tests(fit).assign(model=model, value=column, scale=scale)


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


def _by_label(run: Run, column: str, by: tuple[str, ...]) -> pd.DataFrame:
    table, contrasts = run.utterances, {}
    rows = pd.DataFrame({"dialogue": dialogue_codes(run), "value": numbers(run, column)})
    for name in by:
        if name not in table:
            raise OptionError(f"--by names {name!r}, which is no column. There are {', '.join(map(str, table))}")
        labels = table[name].astype("str")
        contrasts[name] = label_contrasts(rows.assign(label=labels, n_words=table.get("n_words", np.nan)))
        if untested := int(contrasts[name]["p"].isna().sum()):
            why = "a test needs two dialogues that have both the label and another; `compare` contrasts dialogues"
            run.note([Note("by_label", f"{untested:,} labels of {name}", why)])
    return pd.concat(contrasts, names=["by"]).reset_index("by").reset_index(drop=True)


def add_trends(run: Run) -> Trends:
    """Fit the position models, and add the curve around topic starts, uniformity and the contrasts asked for."""
    run.need("flow")
    options, column = run.options(TrendOptions), run.details["flow"]["value"]
    source, models = _topic_source(run), [_dialogue_trend(run, column, "dialogue")]
    if options.by:
        run.put("by_label", _by_label(run, column, options.by))
    shuffles = []
    if source == "automatic":
        shuffles = list(shuffled_orders(run, real_order(run, source), "topic shuffles", segmented=True))
    if source:
        models.append(_topic_trends(run, column, source, shuffles))
    run.claim(trend_claims(run, column, source, shuffles))
    # Context builds up early in a dialogue, which lowers a contextual value whatever the speakers do.
    if (alone := column.replace("_context", "_alone")) != column and is_contextual(run, column):
        models.append(_dialogue_trend(run, alone, "dialogue_alone"))
    trends = pd.concat(models, ignore_index=True).reindex(
        columns=[*_COLUMNS, "n_dialogues", "fit", "value", "scale", "topics"]
    )
    run.put("trends", trends.astype({"topics": "str"}))
    _note_fits(run, trends)
    run.put("uniformity", _uniformity(run))
    if options.context_lengths:
        add_context_lengths(run, options.context_lengths)
    signature = {"value": column, "topics": source or "none"}
    return {
        "value": column,
        "topics": source,
        "contextual": is_contextual(run, column),
        "rescored_all": rescores_all(run),
        "signature": signature,
    }
