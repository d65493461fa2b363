"""N-gram models in a run: opening one, and weighing it in a mix."""

from pathlib import Path

import pandas as pd

from infotalk.engine.run import Run
from infotalk.errors import ModelError, Note
from infotalk.models.kept import kept
from infotalk.models.ngram.arpa import open_vocabulary, read_arpa
from infotalk.models.ngram.mix import best_weight
from infotalk.models.ngram.model import Ngram, NgramScorer
from infotalk.models.saved import Source
from infotalk.store.opening import file_hash


@kept
def loaded_ngram(path: Path, revision: str) -> tuple[Ngram, bool]:
    """A file's model, read once for as long as it is unchanged, and whether it had to be given an `<unk>`."""
    model = read_arpa(path)
    return model, bool(open_vocabulary(model))


def open_ngram(run: Run, source: Source) -> NgramScorer:
    """The scorer of an ARPA file."""
    path = Path(source.path or source.name)
    model, lacked_unknown = loaded_ngram(path, revision := file_hash(path))
    if lacked_unknown:
        why = "the model has no <unk>, so they get the probability of its rarest word"
        run.note([Note("unknown words", source.name, why)])
    identity = {"name": source.name, "kind": "ngram", "revision": revision, "order": len(model.levels)}
    return NgramScorer(model, identity | {"cross_fitted": False})


def mix_weight(new: Ngram, base: Ngram, held_out: pd.Series, given: float | None) -> float:
    """The weight of `new`: as given, else the best for texts that it was trained without, else a half."""
    if base.is_upper_case:
        raise ModelError("the n-gram to mix with is in capitals, and ours is in lower case. Convert its words first")
    return given or (best_weight(new, base, held_out) if len(held_out) else 0.5)
