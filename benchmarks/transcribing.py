"""The time that transcribing a stereo call takes, beside transformers' pipeline and CTranslate2 on each channel.

    python benchmarks/transcribing.py [MODEL]

Ours is `infotalk.transcribe`: loading the model, finding who speaks when, the language, the words and their times.
The others are told the language, give no word times, and have their model loaded beforehand. All decode greedily.
"""

import sys
import time

import ctranslate2
import numpy as np
import soundfile
import torch
import transformers
from timing import DATA, print_table, timed

import infotalk
from infotalk.corpus.audio.sound import SPEECH_RATE, at_speech_rate
from infotalk.models.speech.conversion import converted, find_whisper

CALL = DATA / "audio/spokenwoz/SNG0480.wav"
WINDOW = 30 * SPEECH_RATE


def pipeline(name):
    recogniser = transformers.pipeline("automatic-speech-recognition", name, device="cpu")
    settings = {"return_timestamps": True, "generate_kwargs": {"language": "en", "num_beams": 1}}
    return lambda channels: " ".join(recogniser(channel, **settings)["text"] for channel in channels)


def engine(name):
    """Every 30 s of each channel, in 8 bits."""
    folder, processor = str(converted(find_whisper(name))), transformers.WhisperProcessor.from_pretrained(name)
    model = ctranslate2.models.Whisper(folder, compute_type="int8", intra_threads=torch.get_num_threads())
    start = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]

    def read(channel):
        windows = np.split(channel, range(WINDOW, len(channel), WINDOW))
        features = processor.feature_extractor(windows, sampling_rate=SPEECH_RATE, return_tensors="np").input_features
        features = ctranslate2.StorageView.from_array(np.ascontiguousarray(features))
        return [one.sequences_ids[0] for one in model.generate(features, [start] * len(windows), beam_size=1)]

    return lambda channels: " ".join(processor.decode(tokens) for channel in channels for tokens in read(channel))


def ours(name):
    converted(find_whisper(name))
    return lambda channels: " ".join(infotalk.transcribe(CALL, model=name, device="cpu", quiet=True).utterances["text"])


def main(name="openai/whisper-base"):
    transformers.logging.set_verbosity_error()
    channels = np.ascontiguousarray(at_speech_rate(*soundfile.read(CALL)).T)
    rows = []
    for label, prepare in {"infotalk": ours, "transformers' pipeline": pipeline, "CTranslate2": engine}.items():
        work, before = prepare(name), time.process_time()
        seconds, text = timed(lambda work=work: work(channels))
        rows.append([label, seconds, time.process_time() - before, len(text.split())])
    print(f"{name}, {channels.shape[1] / SPEECH_RATE:.0f} s of stereo, {torch.get_num_threads()} threads")
    print_table(
        ["", "seconds", "times ours", "CPU seconds", "times ours", "words"],
        [
            [label, f"{wall:.1f}", f"{wall / rows[0][1]:.1f}×", f"{cpu:.1f}", f"{cpu / rows[0][2]:.1f}×", words]
            for label, wall, cpu, words in rows
        ],
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
