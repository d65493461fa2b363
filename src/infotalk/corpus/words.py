"""What a word is, for every reader, model and measure.

A word is a run between spaces that has a letter or digit. Stray punctuation joins the word before it,
or the first word. In scripts written without spaces, each character is a word.
"""

import unicodedata
from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from infotalk.corpus.arrays import ranges
from infotalk.store.tables import Pieces

_OTHER, _SPACE, _LETTER, _UNSPACED = range(4)
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")
_BLOCK = 20_000  # utterances at a time, so that the byte arrays stay in the processor's cache
_SAMPLE = 2000  # utterances from which a corpus's script is judged


@cache
def _classify(character: str) -> int:
    if character.isspace():
        return _SPACE
    if not character.isalnum():
        return _OTHER
    unspaced = character.isalpha() and unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS)
    return _UNSPACED if unspaced else _LETTER


_BYTE_CLASSES = bytes(_classify(chr(byte)) if byte < 128 else _OTHER for byte in range(256))


class _Block:
    """Some texts as one run of UTF-8 bytes, each followed by a space, and each word's first letter."""

    def __init__(self, texts: pd.Series) -> None:
        strings = pa.chunked_array(pa.array(texts, pa.large_string(), from_pandas=True)).combine_chunks()
        space, nothing = (pa.scalar(text, pa.large_string()) for text in (" ", ""))
        padded = pc.binary_join_element_wise(strings.fill_null(""), nothing, space)
        self.offsets = np.frombuffer(padded.buffers()[1], np.int64, len(padded) + 1)
        self.data = padded.buffers()[2].to_pybytes()[: self.offsets[-1]] if len(padded) else b""
        self.classes = np.frombuffer(bytearray(self.data.translate(_BYTE_CLASSES)), np.uint8)
        if not self.data.isascii():
            points = np.frombuffer(self.data.decode().encode("utf-32-le"), np.uint32)
            distinct, index = np.unique(points[points > 127], return_inverse=True)
            classes = np.array([_classify(chr(point)) for point in distinct], np.uint8)
            self.classes[np.frombuffer(self.data, np.uint8) >= 0xC0] = classes[index]
        # Only where the class changes can a word start, but for scripts in which each character does.
        changes = np.flatnonzero(self.classes != np.append(np.uint8(_OTHER), self.classes[:-1]))
        kinds = self.classes[changes]
        changes, kinds = changes[kinds != _OTHER], kinds[kinds != _OTHER]
        before = np.append(np.uint8(_SPACE), kinds[:-1])
        first = (kinds == _UNSPACED) | ((kinds == _LETTER) & (before != _LETTER))
        self.letters, self.after_space = changes[first], (before == _SPACE)[first]
        self.bounds = np.searchsorted(self.letters, self.offsets)

    def spans(self) -> pa.LargeListArray:
        """Each text cut just before each of its words but the first."""
        spaces = np.append(-1, np.flatnonzero(self.classes == _SPACE))
        run_starts = spaces[np.searchsorted(spaces, self.letters) - 1] + 1
        for _ in range(2):  # past the rest of a space of several bytes
            run_starts += np.frombuffer(self.data, np.uint8)[run_starts] & 0xC0 == 0x80
        starts = np.where(self.after_space, run_starts, self.letters)
        counts = np.diff(self.bounds)
        starts[self.bounds[:-1][counts > 0]] = self.offsets[:-1][counts > 0]
        ends = np.append(starts[1:], 0)[: len(starts)]
        ends[self.bounds[1:][counts > 0] - 1] = self.offsets[1:][counts > 0] - 1
        edges = np.append(np.column_stack([starts, ends]).ravel(), len(self.data))
        with_gaps = pa.LargeStringArray.from_buffers(len(edges) - 1, pa.py_buffer(edges), pa.py_buffer(self.data))
        return pa.LargeListArray.from_arrays(self.bounds, with_gaps.take(np.arange(0, len(with_gaps), 2)))


def _blocks(texts: pd.Series) -> Iterator[_Block]:
    return (_Block(texts.iloc[start : start + _BLOCK]) for start in range(0, max(len(texts), 1), _BLOCK))


def count_words(texts: pd.Series) -> np.ndarray:
    """The number of words in each text."""
    return np.concatenate([np.diff(block.bounds) for block in _blocks(texts)])


def has_characters_for_words(texts: pd.Series) -> bool:
    """Whether most words of some texts are single characters of a script without spaces, by an even sample."""
    block = _Block(texts.iloc[:: max(len(texts) // _SAMPLE, 1)])
    return bool(2 * (block.classes[block.letters] == _UNSPACED).sum() > len(block.letters))


def word_spans(texts: pd.Series) -> tuple[pa.Array, np.ndarray]:
    """All words in order, each with the space after it, and the number in each text.

    The spans of a text with words add up to that text exactly.
    """
    spans = pa.concat_arrays([block.spans() for block in _blocks(texts)])
    return spans.flatten(), np.diff(spans.offsets.to_numpy())


def split_words(texts: pd.Series) -> tuple[pa.Array, np.ndarray]:
    """All words in order, as written, and the number in each text."""
    spans, counts = word_spans(texts)
    return pc.utf8_trim_whitespace(spans), counts


def word_forms(words: pa.Array) -> pa.Array:
    """Words as they are counted and compared: composed, lower case, without punctuation around them."""
    encoded = words.dictionary_encode()
    forms = pc.utf8_lower(pc.utf8_normalize(encoded.dictionary, "NFC"))
    forms = pc.replace_substring(forms, "’", "'")
    # Trimming the characters that occur is quicker than a pattern of Unicode classes, which takes 5 ms to compile.
    kinds = {character: unicodedata.category(character)[0] for character in set("".join(forms.to_pylist()))}
    before, after = (
        "".join(character for character, kind in kinds.items() if kind not in kept) for kept in ("LN", "LNM")
    )
    return pc.utf8_rtrim(pc.utf8_ltrim(forms, before), after).take(encoded.indices)


def word_table(utterances: pd.DataFrame) -> pd.DataFrame:
    """The `words` table that the utterances' text gives."""
    words, counts = split_words(utterances["text"])
    table = utterances[["dialogue", "position"]].take(np.repeat(np.arange(len(counts)), counts))
    index = ranges(np.ones_like(counts), counts)
    return table.reset_index(drop=True).assign(word_index=index, word=pd.array(words, dtype="str"))


def word_pieces(utterances: pd.DataFrame) -> Pieces:
    """The same table, made a piece at a time whenever it is asked for."""
    starts = range(0, max(len(utterances), 1), _BLOCK)
    return lambda: (word_table(utterances.iloc[start : start + _BLOCK]) for start in starts)
