"""Whisper, run by CTranslate2: pieces of sound to timed words."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from tokenizers import Tokenizer

from infotalk.corpus.audio.sound import SPEECH_RATE
from infotalk.errors import ModelError, OptionError, import_extra
from infotalk.models.neural.loading import ModelSource
from infotalk.models.speech.conversion import converted
from infotalk.models.speech.prompts import PROMPTS
from infotalk.models.speech.word_times import timed_words

_BATCH = 4  # pieces that are decoded together
_HOP = 160  # samples between the columns of a spectrogram
_POSITIONS, _LONGEST_PROMPT = 448, 100  # tokens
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

    def encode(self, piece: np.ndarray) -> np.ndarray:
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
        return tokens

    def decode(self, encoded: np.ndarray, opening: list[int], prompt: str, **settings: Any) -> list[list[int] | None]:
        """Each piece's tokens: none if it has no speech, and None if they go round in a loop."""
        before = self.tokenizer.encode(f" {prompt}", add_special_tokens=False).ids[-_LONGEST_PROMPT:]
        start = [self.tokenizer.token_to_id("<|startofprev|>"), *before] if prompt else []
        start += [*opening, self.tokenizer.token_to_id("<|notimestamps|>")]
        results = self.model.generate(
            self.array(encoded),
            [start] * len(encoded),
            beam_size=1,  # five beams were slower, and no more right
            max_length=_POSITIONS,
            return_scores=True,
            return_no_speech_prob=True,
            **settings,
        )
        found: list[list[int] | None] = []
        for result in results:
            tokens = [one for one in result.sequences_ids[0] if one < self.tokenizer.token_to_id("<|endoftext|>")]
            text = self.tokenizer.decode(tokens).encode()
            is_made_up = result.no_speech_prob > _NO_SPEECH and result.scores[0] < _UNSURE
            found.append([] if is_made_up else None if len(text) > _LOOPING * len(zlib.compress(text)) else tokens)
        return found

    def words(self, encoded: np.ndarray, opening: list[int], tokens: list[int], n_samples: int) -> pd.DataFrame:
        path = (
            self.model.align(self.array(encoded[None]), opening, [tokens], n_samples // _HOP)[0].alignments
            if tokens
            else []
        )
        return timed_words(tokens, path, self.tokenizer.decode)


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
        encoded = np.array([network.encode(piece) for piece in pieces])
        language = self.language or network.language(encoded, [len(piece) for piece in pieces])
        opening = network.opening(language)
        prompt = " ".join(filter(None, [self.prompt, PROMPTS.get(language)]))
        batches = np.array_split(encoded, -(-len(encoded) // _BATCH))
        texts = [tokens for batch in batches for tokens in network.decode(batch, opening, prompt)]
        words = []
        for piece, one, tokens in zip(pieces, encoded, texts, strict=True):
            if tokens is None:  # a prompt full of repeats invites loops
                tokens = network.decode(one[None], opening, "", no_repeat_ngram_size=8)[0]
            words.append(network.words(one, opening, tokens or [], len(piece)))
        return words, language


def release() -> None:
    """Free the model's memory for the steps that follow."""
    _network.cache_clear()
