"""The token vectors of spaCy's convolutional pipelines, which its tagger and parser read.

spaCy works them out as it would for training, and that is over half of its time. These are the same sums, from the
same weights.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from infotalk.models.tagging.tokens import distinct_tokens, token_table

_ARCHITECTURES = {"embed": "spacy.MultiHashEmbed.v2", "encode": "spacy.MaxoutWindowEncoder.v2"}
_OF_A_TOKEN = ["ORTH", "NORM", "SPACY"]
_KNOWN_FEATURES = {*_OF_A_TOKEN, "LOWER", "PREFIX", "SUFFIX", "SHAPE", "IS_SPACE"}  # these follow from the three above
_BLOCK = 512  # tokens whose products stay in the processor's cache
_EPSILON = 1e-8  # spaCy's, under the root of a layer's variance


def is_convolutional(pipeline: Any) -> bool:
    """Whether a pipeline opens with the network that `TokenVectors` knows."""
    if pipeline.pipe_names[0] != "tok2vec":
        return False
    model = pipeline.get_pipe_config("tok2vec")["model"]
    is_known = all(model.get(part, {}).get("@architectures") == name for part, name in _ARCHITECTURES.items())
    return is_known and set(model["embed"]["attrs"]) <= _KNOWN_FEATURES


class _Layer:
    """A maxout over each token's window, which is normalised and added to the token's vector."""

    def __init__(self, maxout: Any, norm: Any) -> None:
        weights = maxout.get_param("W")
        self.width, self.n_pieces, n_inputs = weights.shape
        self.window = n_inputs // self.width
        self.weights = np.ascontiguousarray(weights.transpose(1, 2, 0))  # by piece, input and output
        self.bias = maxout.get_param("b").T.copy()
        self.scale, self.shift = norm.get_param("G"), norm.get_param("b")

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        """The first and the last rows, which have no whole window, stay as they are."""
        reach, result = self.window // 2, vectors.copy()
        windows = np.lib.stride_tricks.sliding_window_view(vectors.ravel(), self.window * self.width)[:: self.width]
        mean = np.full(self.width, 1 / self.width, np.float32)
        for start in range(0, len(windows), _BLOCK):
            pieces = np.ascontiguousarray(windows[start : start + _BLOCK]) @ self.weights
            pieces += self.bias[:, None]
            best = pieces.max(axis=0)
            best -= (best @ mean)[:, None]
            best *= (np.einsum("ij,ij->i", best, best) / self.width + _EPSILON)[:, None] ** -0.5
            best *= self.scale
            best += self.shift
            result[start + reach : start + reach + len(best)] += best
        return result


class TokenVectors:
    """Stands in for the `tok2vec` component of a pipeline that `is_convolutional`."""

    def __init__(self, pipeline: Any) -> None:
        model = pipeline.get_pipe("tok2vec").model
        self.embed, encode = model.get_ref("embed"), model.get_ref("encode")
        maxouts, norms = (
            [node for node in encode.walk(order="dfs_pre") if node.name == name] for name in ("maxout", "layernorm")
        )
        self.layers = [_Layer(maxout, norm) for maxout, norm in zip(maxouts, norms, strict=True)]
        self.gap = encode.attrs["pad"]  # empty rows, which keep each text out of its neighbours' reach

    def _embeddings(self, documents: Sequence[Any]) -> np.ndarray:
        """Equal tokens are embedded once."""
        distinct, places = distinct_tokens(token_table(documents, _OF_A_TOKEN), documents[0].vocab)
        return self.embed.predict([distinct])[0][places]

    def add_to(self, documents: Sequence[Any]) -> None:
        """Give each document its `tensor`."""
        lengths = np.array([len(document) for document in documents])
        gaps_before = self.gap * np.arange(1, len(documents) + 1)
        vectors = np.zeros((lengths.sum() + gaps_before[-1] + self.gap, self.layers[0].width), np.float32)
        vectors[np.arange(lengths.sum()) + gaps_before.repeat(lengths)] = self._embeddings(documents)
        for layer in self.layers:
            vectors = layer(vectors)
        for document, end in zip(documents, lengths.cumsum() + gaps_before, strict=True):
            document.tensor = vectors[end - len(document) : end]
