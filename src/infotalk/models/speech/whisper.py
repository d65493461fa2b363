"""Whisper, run by CTranslate2: pieces of sound to timed words."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, cast

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d
from tokenizers import Tokenizer

from infotalk.corpus.audio.sound import SPEECH_RATE
from infotalk.errors import ModelError, OptionError, import_extra
from infotalk.models.neural.loading import ModelSource
from infotalk.models.speech.conversion import converted
from infotalk.models.speech.prompts import PROMPTS
from infotalk.models.speech.word_times import timed_words

_BATCH = 4  # pieces that are decoded together
_HOP = 160  # samples between the columns of a spectrogram
_MOST_TOKENS, _LONGEST_PROMPT = 220, 200  # Whisper has 224 places for each
_SKIPPED_SECONDS, _SHORTEST_HALVED_SECONDS = 6, 8
# Whisper's authors' signs of a text that goes round in a loop, and of one that is made up for sound with no speech.
_LOOPING, _NO_SPEECH, _UNSURE = 2.4, 0.6, -1.0
_GPU_MEND = "A GPU needs the cuBLAS library of CUDA 12, and memory enough. To do without it: --device cpu"


def _device(name: str) -> tuple[str, int]:
    cards = import_extra("ctranslate2", "transcribe").get_cuda_device_count()
    available = ["cuda"] * bool(cards) + ["cpu", *(f"cuda:{card}" for card in range(cards))]
    if name not in ("auto", "mps", *available):
        raise OptionError(f"--device is {name!r}; for transcribing, this machine has {', '.join(available)}")
    kind, _, card = {"auto": available[0], "mps": "cpu"}.get(name, name).partition(":")
    return kind, int(card or 0)


class _Network:
    """A loaded model, its tokenizer, and what turns sound into its input."""

    def __init__(self, source: ModelSource, device: str) -> None:
        import torch
        from transformers import WhisperFeatureExtractor

        self.engine, folder = import_extra("ctranslate2", "transcribe"), converted(source)
        kind, card = _device(device)
        self.model = self.engine.models.Whisper(
            str(folder), kind, device_index=card, compute_type="auto", intra_threads=torch.get_num_threads()
        )
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.spectrogram = WhisperFeatureExtractor(self.model.n_mels)

    def array(self, values: np.ndarray) -> Any:
        return self.engine.StorageView.from_array(np.ascontiguousarray(values))

    def encode(self, pieces: Sequence[np.ndarray]) -> np.ndarray:
        return np.array([self._encode(piece) for piece in pieces])

    def _encode(self, piece: np.ndarray) -> np.ndarray:
        features = self.spectrogram(piece, sampling_rate=SPEECH_RATE, return_tensors="np").input_features
        return np.array(self.model.encode(self.array(features), to_cpu=True).to(self.engine.DataType.float32))[0]

    def language(self, encoded: np.ndarray, weights: Sequence[int]) -> str:
        """The likeliest language of some pieces together."""
        if not self.model.is_multilingual:
            return "en"
        chances = pd.DataFrame([dict(self.model.detect_language(self.array(one[None]))[0]) for one in encoded])
        return str(chances.mul(weights, axis=0).sum().idxmax()).strip("<|>")

    def opening(self, language: str) -> list[int]:
        """The tokens that ask for a transcript in a language."""
        asked = [f"<|{language}|>", "<|transcribe|>"] if self.model.is_multilingual else []
        tokens = [self.tokenizer.token_to_id(name) for name in ["<|startoftranscript|>", *asked]]
        if None in tokens or not (asked or language == "en"):
            known = (
                "a two-letter code of one of Whisper's languages, such as es" if asked else "only en with this model"
            )
            raise OptionError(f"--language is {language!r}; transcribing takes {known}")
        return cast(list[int], tokens)

    def _decode(self, encoded: np.ndarray, opening: list[int], prompt: str) -> Iterator[list[int]]:
        """Each piece's tokens; none if it has no speech."""
        token = self.tokenizer.token_to_id
        before = self.tokenizer.encode(f" {prompt}", add_special_tokens=False).ids[-_LONGEST_PROMPT:]
        start = [*([token("<|startofprev|>"), *before] if prompt else []), *opening, token("<|notimestamps|>")]
        for batch in np.array_split(encoded, -(-len(encoded) // _BATCH)):
            for result in self.model.generate(
                self.array(batch),
                [start] * len(batch),
                beam_size=1,  # five beams were slower, and no more right
                return_scores=True,
                return_no_speech_prob=True,
            ):
                is_made_up = result.no_speech_prob > _NO_SPEECH and result.scores[0] < _UNSURE
                yield [] if is_made_up else [one for one in result.sequences_ids[0] if one < token("<|endoftext|>")]

    def read(
        self, pieces: Sequence[np.ndarray], encoded: np.ndarray, opening: list[int], prompt: str
    ) -> Iterator[tuple[pd.DataFrame, bool]]:
        """Each piece's timed words, and whether they seem to be all that it has. A text that loops gives none."""
        for piece, one, tokens in zip(pieces, encoded, self._decode(encoded, opening, prompt), strict=True):
            text = self.tokenizer.decode(tokens).encode()
            loops = len(text) > _LOOPING * len(zlib.compress(text))
            if loops or not tokens:
                yield timed_words([], [], self.tokenizer.decode), not loops
                continue
            path = self.model.align(self.array(one[None]), opening, [tokens], len(piece) // _HOP)[0].alignments
            words = timed_words(tokens, path, self.tokenizer.decode)
            wordless = np.diff([0, *words["start"], len(piece) / SPEECH_RATE]).max()
            yield words, len(tokens) < _MOST_TOKENS and wordless < _SKIPPED_SECONDS


def _quietest(piece: np.ndarray) -> int:
    """The quietest sample of a piece's middle third."""
    third = len(piece) // 3
    return third + int(uniform_filter1d(piece[third : 2 * third] ** 2, SPEECH_RATE // 10).argmin())


def _words(
    network: _Network, pieces: Sequence[np.ndarray], encoded: np.ndarray, opening: list[int], prompt: str
) -> Iterator[pd.DataFrame]:
    """Whisper may loop, skip a sentence, or run out of tokens. Such a piece is tried again in two halves."""
    for piece, (words, is_whole) in zip(pieces, network.read(pieces, encoded, opening, prompt), strict=True):
        if is_whole or len(piece) < _SHORTEST_HALVED_SECONDS * SPEECH_RATE:
            yield words
            continue
        halves = np.split(piece, [_quietest(piece)])
        first, second = _words(network, halves, network.encode(halves), opening, prompt)
        second[["start", "end"]] += len(halves[0]) / SPEECH_RATE
        yield pd.concat([first, second], ignore_index=True)


_network = lru_cache(maxsize=1)(_Network)


@dataclass(frozen=True)
class Whisper:
    """A model and what it is told. It pickles small, and loads once in each process that uses it."""

    source: ModelSource
    device: str
    language: str | None
    prompt: str | None

    @cached_property
    def identity(self) -> dict[str, Any]:
        return {"name": self.source.name, "kind": "whisper", "revision": self.source.revision}

    def transcribe(self, pieces: Sequence[np.ndarray]) -> tuple[list[pd.DataFrame], str]:
        """Each piece's `word`s with their `start` and `end` in seconds, and the language of them all."""
        try:
            return self._transcribe(_network(self.source, self.device), pieces)
        except RuntimeError as error:
            mend = "Try a smaller model" if _device(self.device)[0] == "cpu" else _GPU_MEND
            raise ModelError(f"model {self.source.name!r} could not be run: {error}. {mend}") from error

    def _transcribe(self, network: _Network, pieces: Sequence[np.ndarray]) -> tuple[list[pd.DataFrame], str]:
        if self.language:
            network.opening(self.language)  # a wrong one should show before the work
        encoded = network.encode(pieces)
        language = self.language or network.language(encoded, [len(piece) for piece in pieces])
        prompt = " ".join(filter(None, [PROMPTS.get(language), self.prompt]))
        return list(_words(network, pieces, encoded, network.opening(language), prompt)), language


def release() -> None:
    """Free the model's memory for the steps that follow."""
    _network.cache_clear()
