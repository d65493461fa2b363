"""How likely each frame is to hold speech, by Silero's voice activity detector."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from infotalk.corpus.audio import FRAME_RATE
from infotalk.corpus.audio.sound import SPEECH_RATE, speech_blocks
from infotalk.errors import import_extra, missing_extra

_WINDOW, _CONTEXT, _STATE = 512, 64, (1, 1, 128)  # samples, and the shape of the network's memory
_BLOCK_SECONDS = 16  # a whole number of windows
_LOUD_DB, _MOST_GAIN_DB = -15.0, 40.0


@cache
def _session() -> Any:
    """The package is not imported: it would load torch, and leave it with one thread for all later scoring."""
    runtime, package = import_extra("onnxruntime", "audio"), find_spec("silero_vad")
    if package is None:
        raise missing_extra("silero_vad", "audio")
    options = runtime.SessionOptions()
    options.inter_op_num_threads = options.intra_op_num_threads = 1
    network = Path(str(package.origin)).parent / "data" / "silero_vad_16k_sequence.onnx"
    return runtime.InferenceSession(str(network), options, providers=["CPUExecutionProvider"])


def _windows(samples: np.ndarray, before: np.ndarray) -> np.ndarray:
    """A row for each window, with the samples just before it."""
    padded = np.concatenate([before, samples, np.zeros(-len(samples) % _WINDOW, np.float32)])
    return np.lib.stride_tricks.sliding_window_view(padded, _CONTEXT + _WINDOW)[::_WINDOW].copy()


def speech_chances(path: Path, levels: np.ndarray) -> np.ndarray:
    """The probability of speech in a file, as channels by frames like its `levels` in dB.

    The detector misses faint speech, so each channel is first brought to a usual level.
    """
    gains = 10 ** (np.minimum(_LOUD_DB - np.percentile(levels, 99.5, axis=1), _MOST_GAIN_DB) / 20)
    memories = [(np.zeros(_STATE, np.float32),) * 2 for _ in levels]
    before = np.zeros((len(levels), _CONTEXT), np.float32)
    found: list[list[np.ndarray]] = [[] for _ in levels]
    for block in speech_blocks(path, _BLOCK_SECONDS):
        for channel, samples in enumerate((block * gains[:, None]).astype(np.float32)):
            windows, (hidden, cell) = _windows(samples, before[channel]), memories[channel]
            chances, hidden, cell = _session().run(
                ["speech_probs", "hn", "cn"], {"input": windows, "h": hidden, "c": cell}
            )
            found[channel].append(chances.ravel())
            memories[channel], before[channel] = (hidden, cell), windows[-1, -_CONTEXT:]
    by_window = np.array([np.concatenate([*one, [0]], dtype=np.float32) for one in found])
    window_of_frame = (np.arange(levels.shape[1]) + 0.5) * (SPEECH_RATE / FRAME_RATE) // _WINDOW
    return by_window[:, window_of_frame.astype(int).clip(max=by_window.shape[1] - 1)]
