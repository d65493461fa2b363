"""What was trained, and how well it predicts talk that it was not trained on."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from infotalk.analyses.information.word_noun import word_noun
from infotalk.analyses.training.figures import PLOTS
from infotalk.report.section import Facts, Section
from infotalk.report.wording import counted

_MARKERS = 3  # among an n-gram's words: the start, the end and the unknown word


def _held_out(about: Mapping[str, Any], word: str) -> str:
    words = counted(about["held_out_words"], f"held-out {word}")
    if about["held_out_dialogues"] == about["n_dialogues"]:
        return f"{words} at the end of the dialogue"
    return f"{words} in {counted(about['held_out_dialogues'], 'dialogue')}"


def _ngram(about: Mapping[str, Any], loss: float, word: str) -> list[str]:
    corpus = f"{counted(about['n_words'], word)} in {counted(about['n_dialogues'], 'dialogue')}"
    mixed = f", mixed at weight {about['mix_weight']:.2f} with {about['from']['name']}" if about["from"] else ""
    vocabulary = counted(about["n_grams"][0] - _MARKERS, f"distinct {word}")
    listed = f"{vocabulary} and {counted(sum(about['n_grams']), 'n-gram')}"
    lines = [f"Trained a {about['order']}-gram on {corpus}{mixed}. It lists {listed}."]
    if pd.notna(loss):
        held_out = _held_out(about, word)
        lines.append(f"On {held_out}, a model trained on the rest had a perplexity of {2**loss:,.1f} a {word}.")
    return lines


def findings(facts: Facts) -> list[str]:
    return training_findings(facts.details["training"], facts)


def training_findings(about: Mapping[str, Any], facts: Facts) -> list[str]:
    losses, word = facts.tables["training"], word_noun(facts.tables, facts.details)
    kept = losses[losses["kept"].astype(bool)]
    if about["kind"] == "ngram":
        return _ngram(about, kept["held_out_bits"].iloc[0], word)
    action = f"Fine-tuning {about['from']['name']}" if about["from"] else "Training a GRU"
    before, after = (2 ** rows["held_out_bits"].mean() for rows in (losses[losses["epoch"] == 0], kept))
    change = f"took held-out perplexity from {before:,.1f} to {after:,.1f} a token"
    if "folds" in about:
        spread = f"{2 ** kept['held_out_bits'].min():,.1f} to {2 ** kept['held_out_bits'].max():,.1f}"
        unit = "dialogue" if about["n_dialogues"] > 1 else "block of the dialogue"
        lines = [
            f"{action} {change}, over {about['folds']} folds ({spread}). "
            f"Each {unit} was scored by a model that was trained without it."
        ]
    else:
        trained = counted(about["n_words"] - about["held_out_words"], word)
        held_out = _held_out(about, word)
        epochs = f"epoch {kept['epoch'].iloc[0]} of {losses['epoch'].max()}"
        lines = [f"{action} on {trained} {change}, on {held_out}. The weights of {epochs} were kept."]
    if unchanged := int((kept["epoch"] == 0).sum()):
        where = f" in {counted(unchanged, 'fold')}" if "folds" in about else ""
        lines.append(f"No epoch lowered the loss{where}, so the weights are untrained. Try a lower --learning-rate.")
    elif (kept["epoch"] == about["epochs"]).all():
        lines.append("The loss was lowest in the last epoch, so more --epochs may lower it further.")
    return lines


SECTION = Section(
    findings,
    plots=PLOTS,
)
