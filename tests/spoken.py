"""Stand-ins for the two networks, for invented voices that they would not take for speech; and video files."""

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import maximum_filter1d
from scipy.signal import fftconvolve
from synthetic_speech import RATE

from infotalk.analyses.corpus import transcribe
from infotalk.analyses.sync import step as sync
from infotalk.corpus.audio import listening
from infotalk.corpus.audio.activity import runs
from infotalk.corpus.audio.sound import SPEECH_RATE


def chances(levels):
    """Like the real detector, it hears bleed as well as a track's own voice, and is loose at both ends."""
    return maximum_filter1d(levels > np.percentile(levels, 2, axis=1, keepdims=True) + 12, 15).astype(np.float32)


@pytest.fixture
def detector(monkeypatch):
    monkeypatch.setattr(listening, "speech_chances", lambda path, levels: chances(levels))


class Recogniser:
    """Writes a word for each sound, `low` or `high` by its pitch. It does not know those under 0.3 s."""

    languages, prompt = (), None

    def __init__(self):
        self.identity, self.seconds = {"name": "pitch/words", "kind": "whisper", "revision": "a" * 40}, 0

    def transcribe(self, pieces, likely):
        self.seconds += sum(len(piece.samples) for piece in pieces) / SPEECH_RATE
        return [self._words(piece.samples).assign(language="en") for piece in pieces]

    def _words(self, piece):
        assert len(piece) <= 30 * SPEECH_RATE
        rows = []
        for start, end in runs(maximum_filter1d(np.abs(piece), 320) > 0.02):
            hertz = np.abs(np.fft.rfft(piece[start:end])).argmax() * SPEECH_RATE / (end - start)
            if end - start > 0.3 * SPEECH_RATE:
                rows.append(("low" if hertz < 160 else "high", start / SPEECH_RATE, end / SPEECH_RATE))
        return pd.DataFrame(rows, columns=["word", "start", "end"]).astype(
            {"word": "str", "start": float, "end": float}
        )


@pytest.fixture
def recogniser(monkeypatch, detector):
    one = Recogniser()
    for module in (transcribe, sync):
        monkeypatch.setattr(module, "choose_whisper", lambda *_, **__: one)
    return one


def with_bleed(sound, loss, seed=0):
    """Each channel with the others' voices `loss` dB down, half of it as a room's echo."""
    rng, times = np.random.default_rng(seed), np.arange(int(0.4 * RATE)) / RATE
    echo = rng.normal(size=len(times)) * 10 ** (-3 * times / 0.4)
    echo /= np.linalg.norm(echo)
    echo[0] = 1
    others = sound.sum(axis=1, keepdims=True) - sound
    return sound + fftconvolve(others, echo[:, None] / np.sqrt(2))[: len(sound)] * 10 ** (-loss / 20)


def write_media(path, sound, codec="aac", rate=RATE, picture=False, gap=None, n_tracks=1):
    """Stereo sound in the container that the path names. `gap` is a range of seconds whose packets are left out."""
    import av

    with av.open(str(path), "w") as container:
        video = container.add_stream("mpeg4", 1, width=16, height=16) if picture else None
        coded_rate = 48_000 if codec in ("libopus", "mp2") else rate
        streams = [container.add_stream(codec, coded_rate) for _ in range(n_tracks) if sound is not None]
        if video:
            container.mux([*video.encode(av.VideoFrame(16, 16, "yuv420p")), *video.encode()])
        for stream in streams:
            frame = av.AudioFrame.from_ndarray(sound.astype(np.float32).reshape(1, -1), "flt", "stereo")
            frame.rate, frame.pts = rate, 0
            packets = [*stream.encode(frame), *stream.encode()]
            container.mux([one for one in packets if not (gap and gap[0] <= one.pts * one.time_base < gap[1])])
