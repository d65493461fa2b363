"""Other runtimes, tuned for scoring. `scoring.py` runs each in a process of its own.

A peer is set up from a model's folder, and is then a function from windows to the bits of each of their utterances.
Imports are late, so that a peer's process holds only what that peer needs.
"""

import math
import sys
from itertools import groupby
from typing import NamedTuple

import numpy as np
from timing import timed

BATCH = 24  # utterances without context
SHORT = 128  # tokens: a longer window runs by itself


class Window(NamedTuple):
    """Tokens, and the (start, end) of each utterance to score, counted from the token after the first."""

    tokens: list[int]
    spans: list[tuple[int, int]]


class Batch(NamedTuple):
    """Windows padded on the right, the flat positions at which a token is scored, and those tokens."""

    numbers: list[int]
    ids: np.ndarray
    rows: np.ndarray
    targets: np.ndarray


def batches(windows):
    """The longest first, so that the cores finish together. Short windows are batched with others of their length."""
    order = sorted(range(len(windows)), key=lambda number: -len(windows[number].tokens))
    for is_short, run in groupby(order, lambda number: len(windows[number].tokens) <= SHORT):
        run, size = list(run), BATCH if is_short else 1
        for numbers in (run[first : first + size] for first in range(0, len(run), size)):
            ids = np.zeros((len(numbers), len(windows[numbers[0]].tokens) - 1), np.int64)
            rows, targets = [], []
            for row, (tokens, spans) in enumerate(windows[number] for number in numbers):
                ids[row, : len(tokens) - 1] = tokens[:-1]
                for start, end in spans:
                    rows += range(row * ids.shape[1] + start, row * ids.shape[1] + end)
                    targets += tokens[start + 1 : end + 1]
            yield Batch(numbers, ids, np.array(rows), np.array(targets))


def utterance_bits(windows, packed, logs):
    """Each utterance's bits, in the order of the windows, from the log probabilities of each batch's targets."""
    totals = [[] for _ in windows]
    for batch, log in zip(packed, logs, strict=True):
        first = 0
        for number in batch.numbers:
            for start, end in windows[number].spans:
                totals[number].append(log[first : first + end - start].sum(dtype=float))
                first += end - start
    return -np.concatenate(totals) / math.log(2)


def scoring_module(folder):
    """The model in torch, with its output layer and softmax applied only where a token is scored."""
    import torch
    import transformers

    class Scoring(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)

        def forward(self, ids, rows, targets, mask=None, positions=None):
            output = self.model.base_model(input_ids=ids, attention_mask=mask, position_ids=positions, use_cache=False)
            logits = self.model.get_output_embeddings()(output.last_hidden_state.flatten(0, 1)[rows])
            return logits.float().log_softmax(1).gather(1, targets[:, None])[:, 0]

    return Scoring().eval()


def _openvino_inputs(batch):
    length = batch.ids.shape[1]
    mask = np.triu(np.full((1, 1, length, length), -np.inf, np.float32), 1)
    return [batch.ids, batch.rows, batch.targets, mask, np.arange(length)[None]]


def openvino(folder, converted, *, precision, device, cores):
    """A stream a core, and asynchronous requests. Its attention is no quicker with `is_causal` than with a mask."""
    sys.modules["openvino_telemetry"] = None  # OpenVINO then takes its own stand-in, which sends nothing
    import openvino

    if not (path := converted / "openvino.xml").exists():
        import torch

        (batch,) = batches([Window(list(range(9)), [(0, 8)])] * 2)
        example = tuple(map(torch.as_tensor, _openvino_inputs(batch)))
        shapes = [[-1, -1], [-1], [-1], [1, 1, -1, -1], [1, -1]]
        model = openvino.convert_model(scoring_module(folder), example_input=example, input=shapes)
        openvino.save_model(model, path, compress_to_fp16=False)
    hint = {"float32": "f32", "bfloat16": "bf16"}[precision]
    settings = {"INFERENCE_PRECISION_HINT": hint, "NUM_STREAMS": cores, "INFERENCE_NUM_THREADS": cores}
    settings["ENABLE_CPU_PINNING"] = False  # no other runtime here pins its threads
    queue = openvino.AsyncInferQueue(openvino.compile_model(path, device.upper(), settings), cores)

    def score(windows):
        packed, logs = list(batches(windows)), {}
        queue.set_callback(lambda request, number: logs.update({number: request.get_output_tensor().data.copy()}))
        for number, batch in enumerate(packed):
            queue.start_async(_openvino_inputs(batch), number)
        queue.wait_all()
        return utterance_bits(windows, packed, [logs[number] for number in range(len(packed))])

    return score


def ctranslate2(folder, converted, *, precision, device, cores):
    """A thread a core, each with batches of its own."""
    import ctranslate2
    import tokenizers

    if not (path := converted / "ctranslate2").exists():
        ctranslate2.converters.TransformersConverter(str(folder)).convert(str(path), quantization="float32")
    threads = {"inter_threads": cores, "intra_threads": 1} if device == "cpu" else {}
    generator = ctranslate2.Generator(str(path), device, compute_type=precision, **threads)
    tokenizer, budget = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json")), 512 if device == "cpu" else 8192

    def score(windows):
        tokens = [list(map(tokenizer.id_to_token, window.tokens)) for window in windows]
        results = generator.score_batch(tokens, max_batch_size=budget, batch_type="tokens", max_input_length=0)
        pairs = zip(results, windows, strict=True)
        logs = [sum(result.log_probs[start:end]) for result, window in pairs for start, end in window.spans]
        return -np.array(logs) / math.log(2)

    return score


def loop(folder, converted, *, precision, device, cores):
    """What a careful person writes with transformers."""
    import torch

    torch.set_num_threads(cores)
    module = scoring_module(folder).to(device, getattr(torch, precision))

    @torch.inference_mode()
    def score(windows):
        packed = list(batches(windows))
        logs = [module(*(torch.as_tensor(array, device=device) for array in batch[1:])) for batch in packed]
        return utterance_bits(windows, packed, [log.cpu().numpy() for log in logs])

    return score


def timed_bits(peer, windows, *paths, **settings):
    """A peer's seconds and bits. It is set up, and has scored a few windows, before the clock starts."""
    score, longest = peer(*paths, **settings), max(windows, key=lambda window: len(window.tokens))
    score([Window(longest.tokens[: 2 * SHORT], [(0, 1)]), *windows[:3]])
    return timed(lambda: score(windows))
