"""Whisper, run by CTranslate2: pieces of sound to timed words."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d
from tokenizers import Tokenizer

from infotalk.corpus.audio.pieces import Piece
from infotalk.corpus.audio.sound import SPEECH_RATE
from infotalk.errors import ModelError, OptionError, import_extra
from infotalk.models.neural.loading import ModelSource
from infotalk.models.speech.conversion import converted
from infotalk.models.speech.languages import Expected, Sound, find_languages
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

    def chances(self, encoded: np.ndarray) -> pd.Series:
        """The probability of each language in an encoded piece, or in a part of one."""
        tokens = dict(self.model.detect_language(self.array(encoded[None]))[0])
        return pd.Series(tokens).rename(lambda token: token.strip("<|>"))

    def fluency(self, encoded: np.ndarray, language: str) -> float:
        """The mean log probability of a piece's tokens, written in a language."""
        (result,) = self._generate(encoded[None], self.opening(language))
        return float(result.scores[0])

    def opening(self, language: str) -> list[int]:
        """The tokens that ask for a transcript in a language."""
        asked = [f"<|{language}|>", "<|transcribe|>"] if self.model.is_multilingual else []
        tokens = [self.tokenizer.token_to_id(name) for name in ["<|startoftranscript|>", *asked]]
        if None in tokens or not (asked or language == "en"):
            known = "codes of Whisper's languages, such as es or en,es" if asked else "only en with this model"
            raise OptionError(f"--language has {language!r}; recognising speech takes {known}")
        return cast(list[int], tokens)

    def _generate(self, encoded: np.ndarray, before: Sequence[int | None]) -> Iterator[Any]:
        start = [*before, self.tokenizer.token_to_id("<|notimestamps|>")]
        for batch in np.array_split(encoded, -(-len(encoded) // _BATCH)):
            yield from self.model.generate(
                self.array(batch),
                [start] * len(batch),
                beam_size=1,  # five beams were slower, and no more right
                return_scores=True,
                return_no_speech_prob=True,
            )

    def _decode(self, encoded: np.ndarray, opening: list[int], prompt: str) -> Iterator[list[int]]:
        """Each piece's tokens; none if it has no speech."""
        token = self.tokenizer.token_to_id
        before = self.tokenizer.encode(f" {prompt}", add_special_tokens=False).ids[-_LONGEST_PROMPT:]
        start = [*([token("<|startofprev|>"), *before] if prompt else []), *opening]
        for result in self._generate(encoded, start):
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


class _Excerpt:
    """A piece, or some of its samples. It is encoded alone only if that is asked for, and then once."""

    def __init__(self, network: _Network, samples: np.ndarray, within_piece: np.ndarray | None = None) -> None:
        self._network, self.samples, self._within_piece = network, samples, within_piece

    @cached_property
    def encoded(self) -> np.ndarray:
        return self._network.encode([self.samples])[0]

    @cached_property
    def chances(self) -> pd.Series:
        return self._network.chances(self.encoded)

    def part(self, start: int, end: int) -> "_Excerpt":
        if end - start == len(self.samples):
            return self
        return _Excerpt(self._network, self.samples[start:end], self.encoded[start // (2 * _HOP) : end // (2 * _HOP)])

    def as_sound(self) -> Sound:
        return Sound(
            seconds=len(self.samples) / SPEECH_RATE,
            glance=lambda: self.chances if self._within_piece is None else self._network.chances(self._within_piece),
            listen=lambda: self.chances,
            fluency=lambda language: self._network.fluency(self.encoded, language),
        )


class _Passage(NamedTuple):
    """The clips of a piece that follow each other in one language, from sample `start` on."""

    piece: int
    start: int
    language: str
    excerpt: _Excerpt


def _passages(network: _Network, pieces: Sequence[Piece], expected: Expected) -> Iterator[_Passage]:
    wholes = [_Excerpt(network, piece.samples) for piece in pieces]
    if not network.model.is_multilingual:
        expected = Expected(("en",), is_closed=True)
    if expected.is_closed and len(expected.languages) == 1:
        yield from (_Passage(number, 0, expected.languages[0], whole) for number, whole in enumerate(wholes))
        return
    clips = [[whole.part(*span) for span in piece.spans] for whole, piece in zip(wholes, pieces, strict=True)]
    languages = find_languages(
        [whole.as_sound() for whole in wholes],
        [[clip.as_sound() for clip in own] for own in clips],
        times=[piece.times for piece in pieces],
        expected=expected,
    )
    for number, (piece, whole) in enumerate(zip(pieces, wholes, strict=True)):
        for language, run in groupby(range(len(piece.spans)), languages[number].__getitem__):
            first, *others = run
            start, end = piece.spans[first, 0], piece.spans[max(others, default=first), 1]
            yield _Passage(number, start, language, whole.part(start, end) if others else clips[number][first])


_network = lru_cache(maxsize=1)(_Network)


@dataclass(frozen=True)
class Whisper:
    """A model and what it is told. It pickles small, and loads once in each process that uses it."""

    source: ModelSource
    device: str
    languages: tuple[str, ...]  # to choose among; if there are none, it may be any
    prompt: str | None

    @cached_property
    def identity(self) -> dict[str, Any]:
        return {"name": self.source.name, "kind": "whisper", "revision": self.source.revision}

    def transcribe(self, pieces: Sequence[Piece], likely: str | None = None) -> list[pd.DataFrame]:
        """Each piece's `word`s with their `start` and `end` in seconds, and the `language` that each was heard in.

        A `likely` language is kept to, but for stretches that are clearly in another.
        """
        expected = Expected(self.languages or ((likely,) if likely else ()), is_closed=bool(self.languages))
        try:
            return self._transcribe(_network(self.source, self.device), pieces, expected)
        except RuntimeError as error:
            mend = "Try a smaller model" if _device(self.device)[0] == "cpu" else _GPU_MEND
            raise ModelError(f"model {self.source.name!r} could not be run: {error}. {mend}") from error

    def _transcribe(self, network: _Network, pieces: Sequence[Piece], expected: Expected) -> list[pd.DataFrame]:
        for language in self.languages:
            network.opening(language)  # a wrong one should show before the work
        passages = list(_passages(network, pieces, expected))
        parts: list[dict[int, pd.DataFrame]] = [{} for _ in pieces]
        for language in dict.fromkeys(passage.language for passage in passages):
            own = [passage for passage in passages if passage.language == language]
            prompt = " ".join(filter(None, [PROMPTS.get(language), self.prompt]))
            samples, encoded = [one.excerpt.samples for one in own], np.array([one.excerpt.encoded for one in own])
            written = _words(network, samples, encoded, network.opening(language), prompt)
            for passage, words in zip(own, written, strict=True):
                words[["start", "end"]] += passage.start / SPEECH_RATE
                parts[passage.piece][passage.start] = words.assign(language=language)
        return [pd.concat([own[start] for start in sorted(own)], ignore_index=True) for own in parts]


def release() -> None:
    """Free the model's memory for the steps that follow."""
    _network.cache_clear()
