"""What sets several results apart: their talk, and the settings in their records."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from infotalk.catalogue.registry import CORPUS
from infotalk.corpus.repeats import find_copies
from infotalk.engine.record import setting_word
from infotalk.engine.result import Result
from infotalk.options.read import ReadOptions

Record = Mapping[str, Any]
Settings = dict[tuple[str, str], str]  # by step and option

_READING = [declared.name for declared in fields(ReadOptions)]


def _talk(result: Result) -> pd.DataFrame:
    """What was said, or without text the user's own numbers. Speakers come one by one, however their lines were cut."""
    read = result.utterances[result.run["details"][CORPUS]["columns"]["utterances"]]
    read = read.sort_values(["dialogue", "speaker"], kind="stable")
    content = read[["text"]] if "text" in read else read.select_dtypes("float")
    return content.assign(dialogue=read["dialogue"])


def corpus_numbers(results: Sequence[Result]) -> np.ndarray:
    """A number from 1 for each result's corpus. Results that have a dialogue in common, under any name, share it."""
    talks = [_talk(result) for result in results]
    links = [
        (later, earlier)
        for later, talk in enumerate(talks)
        for earlier in range(later)
        if _have_talk_in_common(talks[earlier], talk)
    ]
    rows, columns = np.array(links, int).reshape(-1, 2).T
    graph = coo_array((np.ones(len(links)), (rows, columns)), shape=(len(talks), len(talks)))
    numbers: np.ndarray = connected_components(graph, directed=False)[1] + 1
    return numbers


def _have_talk_in_common(first: pd.DataFrame, second: pd.DataFrame) -> bool:
    shared = first.columns.intersection(second.columns)
    if len(shared) < 2:  # only `dialogue`: with nothing else to go by, equal names are taken for the same talk
        return bool(first["dialogue"].isin(second["dialogue"]).any())
    if first[shared].reset_index(drop=True).equals(second[shared].reset_index(drop=True)):
        return True
    both = pd.concat([first[shared], second[shared]], ignore_index=True)
    side = np.repeat(["1", "2"], [len(first), len(second)])
    copies = find_copies(both.assign(dialogue=side + both["dialogue"].astype("str")))
    return bool((copies.index.str[0] != copies.str[0]).any())


def _settings(record: Record) -> Settings:
    """Each step's options. Where a step worked one out, as the default model, that is its value."""
    releases = sorted({done["release"] for done in record["steps"].values()})
    settings = {(CORPUS, "release"): releases, (CORPUS, "seed"): record["seed"]}
    for step, done in record["steps"].items():
        worked_out = record["details"].get(step, {}).get("signature", {})
        settings |= {(step, name): value for name, value in (done["options"] | worked_out).items() if name != "seed"}
    # A result that went on from another was read as the first one was.
    for earlier in [*record["history"], record]:
        settings |= {(CORPUS, name): value for name, value in earlier["changed"].items() if name in _READING}
    if record["model"]:  # the revision of a model that is trained on the corpus changes with any other setting
        revised = f"{record['model']['name']}@"
        settings |= {key: record["model"]["name"] for key, value in settings.items() if str(value).startswith(revised)}
    return {key: "none" if value in (None, []) else setting_word(value) for key, value in settings.items()}


def differing_settings(results: Sequence[Result], corpora: np.ndarray) -> list[dict[str, str]]:
    """For each result, its values of the settings on which the results differ.

    A step's options count only among the results that took the step. Variants also differ in how much talk they
    were given, and results with other sections in how much they tested, since that changes q.
    """
    table = pd.DataFrame([_settings(result.run) for result in results])
    differing: list[dict[str, str]] = [{} for _ in results]
    if corpora.max() > 1:
        _add(differing, "corpus", corpora.tolist())
    for step, name in table.columns[table.nunique() > 1]:
        values = table[step, name].tolist()
        _add(differing, f"{step}_{name}" if _conflicts(differing, name, values) else name, values)
    for name, size in {"dialogues": "n_dialogues", "words": "n_words"}.items():
        values = [result.run["details"][CORPUS].get(size) for result in results]
        if pd.Series(values).groupby(corpora).nunique().max() > 1:
            _add(differing, name, values)
            break
    n_tested = [result.claims["p"].count() for result in results]
    if len({frozenset(result.claims["section"]) for result in results}) > 1 and len(set(n_tested)) > 1:
        _add(differing, "claims tested", n_tested)
    last_resorts = {
        "claims tested": n_tested,
        "model revision": [str((result.run["model"] or {}).get("revision"))[:10] for result in results],
    }
    for name, values in last_resorts.items():
        alike = pd.Series(values).groupby([str(settings) for settings in differing])
        if alike.nunique().max() > 1:
            _add(differing, name, values)
    return differing


def _conflicts(differing: list[dict[str, str]], name: str, values: Sequence[Any]) -> bool:
    """Whether another step's option of the same name has another value in some result."""
    return any(
        pd.notna(value) and settings.get(name, value) != value
        for settings, value in zip(differing, values, strict=True)
    )


def _add(differing: list[dict[str, str]], name: str, values: Sequence[Any]) -> None:
    """Steps that share an option, as many do the value, name it once."""
    for settings, value in zip(differing, values, strict=True):
        if pd.notna(value):
            settings.setdefault(name, str(value))
