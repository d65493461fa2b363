"""A spaCy pipeline, of which only the parts of speech and the dependencies are wanted."""

import sys
from collections.abc import Iterable
from importlib import metadata
from types import ModuleType
from typing import Any

import pandas as pd

from infotalk.errors import ModelError, import_extra
from infotalk.models.kept import kept
from infotalk.models.tagging.rules import RULER, TagRules, has_plain_rules
from infotalk.models.tagging.tokens import token_table
from infotalk.models.tagging.vectors import TokenVectors, is_convolutional
from infotalk.process import PROCESS
from infotalk.progress import progress

_UNUSED = ["ner", "lemmatizer"]
_WITHOUT_TORCH = ("_sm", "_md", "_lg")  # how the names of spaCy's convolutional pipelines end
_BATCH = 128


def _installed() -> list[str]:
    return [entry.name for entry in metadata.entry_points(group="spacy_models")]


def installed_pipeline(language: str) -> str | None:
    """The name of an installed spaCy pipeline for a language, the small one first."""
    ours = [name for name in _installed() if name.startswith(f"{language}_")]
    return min(ours, key=lambda name: (not name.endswith("_sm"), name), default=None)


def _import_spacy(name: str) -> ModuleType:
    """spaCy imports torch wherever it finds it, which takes longer than tagging a small corpus.

    If it finds none, it does without for the rest of the process. That would break a user's own program, or a plug-in.
    """
    needs_no_torch = name.endswith(_WITHOUT_TORCH) and name in _installed()
    has_plug_ins = bool(metadata.entry_points(group="spacy_factories"))
    if not (PROCESS.is_ours and needs_no_torch) or has_plug_ins or "torch" in sys.modules:
        return import_extra("spacy", "syntax")
    sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        return import_extra("spacy", "syntax")
    finally:
        del sys.modules["torch"]


class Pipeline:
    """Its two slowest components have stand-ins, where they are of the usual kind."""

    def __init__(self, language: Any) -> None:
        from thinc.api import NumpyOps

        self.language = language
        self.name = f"{language.meta['lang']}_{language.meta['name']}@{language.meta['version']}"
        self.vectors = TokenVectors(language) if is_convolutional(language) else None
        self.rules = TagRules(language) if has_plain_rules(language) else None
        # NumPy's matrix products are several times as fast as those that spaCy brings.
        products = NumpyOps(use_blis=False)
        for _, component in language.pipeline:
            for node in component.model.walk() if hasattr(getattr(component, "model", None), "walk") else ():
                if type(node.ops) is NumpyOps:
                    node.ops = products

    def parse(self, texts: Iterable[str]) -> pd.DataFrame:
        """A row for each token: its `text_number`, `start`, `token`, `pos`, `dep`, `is_punct` and its `head`'s row."""
        documents = [self.language.make_doc(text) for text in texts]
        if self.vectors:
            self.vectors.add_to(documents)
        stood_in = ["tok2vec"] * bool(self.vectors) + [RULER] * bool(self.rules)
        documents = list(self.language.pipe(documents, batch_size=_BATCH, disable=stood_in))
        tokens = token_table(documents, ["IDX", "ORTH", "POS", "DEP", "IS_PUNCT", "HEAD"])
        if self.rules:
            tokens[["POS", "DEP"]] = self.rules.apply(documents)
        return pd.DataFrame(
            {
                "text_number": pd.RangeIndex(len(documents)).repeat([len(document) for document in documents]),
                "start": tokens["IDX"].astype(int),
                "token": self._spelt(tokens["ORTH"]),
                "pos": self._spelt(tokens["POS"]),
                "dep": self._spelt(tokens["DEP"]),
                "is_punct": tokens["IS_PUNCT"].astype(bool),
                "head": tokens.index + tokens["HEAD"].to_numpy().view("int64"),
            }
        )

    def _spelt(self, codes: pd.Series) -> pd.Categorical:
        places, distinct = pd.factorize(codes)
        return pd.Categorical.from_codes(places, [self.language.vocab.strings[code] for code in distinct.tolist()])


@kept
def load_pipeline(name: str) -> Pipeline:
    try:
        with progress(f"loading {name}"):
            language = _import_spacy(name).load(name, exclude=_UNUSED)
    except (OSError, ValueError) as error:
        raise ModelError(
            f"--tagger is {name!r}, which spaCy cannot load. Install it with: python -m spacy download {name}"
        ) from error
    if not {"tagger", "morphologizer"} & set(language.pipe_names):
        raise ModelError(f"--tagger is {name!r}, which gives no parts of speech. Try en_core_web_sm")
    return Pipeline(language)
