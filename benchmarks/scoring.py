"""Scoring, both passes, against CTranslate2 on the same windows: the openings of four AMI meetings.

    pip install ctranslate2
    python benchmarks/scoring.py [MODEL ...] [--device cpu] [--utterances 200] [--loop] [--minicons FOLDER]

`--loop` adds a hand-written transformers loop, which on CUDA is also timed in bfloat16. FOLDER is where
`pip install --no-deps --target FOLDER minicons wonderwords` put it. Models are loaded before the clock starts.
The peers get each utterance's own tokens with a newline between, so other tokenizers than GPT-2's kind may differ.
"""

import argparse
import math
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import groupby
from multiprocessing import get_context

import numpy as np
import torch
import transformers
from timing import DATA, print_table, timed

import infotalk
from infotalk.models.neural.devices import choose_device, quick_dtype
from infotalk.models.neural.loading import find_model

MODELS = ["gpt2", "HuggingFaceTB/SmolLM2-135M"]
BITS = ["bits_alone", "bits_context"]
MINICONS_SAMPLE = 20


def sample_meetings(meetings, utterances):
    table = infotalk.read(DATA / "ami/meetings.csv").utterances
    table = table[table["dialogue"].isin(table["dialogue"].unique()[:meetings])]
    return table.groupby("dialogue").head(utterances)[["dialogue", "speaker", "text"]]


def streams(tokenizer, scored):
    """For each dialogue: its tokens, and each utterance's (window origin, start, end) in them."""
    for _, dialogue in scored.groupby("dialogue", sort=False):
        stream, spans = [], []
        for ids, seen in zip(tokenizer(dialogue["text"].tolist()).input_ids, dialogue["context_tokens"], strict=True):
            spans.append((len(stream) - seen, len(stream), len(stream) + len(ids)))
            stream += ids + tokenizer.encode("\n")
        yield stream, spans


def windows(tokenizer, scored):
    """Each window's tokens, after the start token, and the (start, end) in them of the utterances that it scores."""
    for stream, spans in streams(tokenizer, scored):
        for origin, group in groupby(spans, lambda span: span[0]):
            places = [(start - origin, end - origin) for _, start, end in group]
            yield [tokenizer.bos_token_id, *stream[origin : origin + places[-1][1]]], places


def _ctranslate2(folder, device, cores, scored):
    import ctranslate2

    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    with tempfile.TemporaryDirectory() as converted:
        ctranslate2.converters.TransformersConverter(folder).convert(converted, quantization="float32", force=True)
        threads = {"inter_threads": cores, "intra_threads": 1} if device == "cpu" else {}
        generator = ctranslate2.Generator(converted, device, compute_type="float32", **threads)

    def both_passes(table):
        alone = [([tokenizer.bos_token_id, *ids], [(0, len(ids))]) for ids in tokenizer(list(table["text"])).input_ids]
        requests = [*alone, *windows(tokenizer, table)]
        tokens = [tokenizer.convert_ids_to_tokens(ids) for ids, _ in requests]
        budget = 512 if device == "cpu" else 8192
        results = generator.score_batch(tokens, max_batch_size=budget, batch_type="tokens", max_input_length=0)
        logs = [np.array(result.log_probs) for result in results]
        nats = [-log[a:b].sum() for log, (_, places) in zip(logs, requests, strict=True) for a, b in places]
        return np.reshape(nats, (2, -1)).T / math.log(2)

    both_passes(scored[:3])
    return timed(lambda: both_passes(scored))


def ctranslate2_bits(name, device, scored):
    """Seconds and bits, from a process of its own: threads that it left behind would slow whatever ran next."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        job = str(find_model(name).folder), device.type, torch.get_num_threads(), scored
        return process.submit(_ctranslate2, *job).result()


@torch.inference_mode()
def loop(model, tokenizer, scored):
    """What a careful person writes: a pass a window, and length-sorted batches of 32 without context."""
    start, device, in_context = [tokenizer.bos_token_id], model.device, []
    for tokens, places in windows(tokenizer, scored):
        ids, first = torch.tensor(tokens, device=device), places[0][0]
        logits = model(ids[None], use_cache=False).logits[0, first:-1].float()
        nats = torch.nn.functional.cross_entropy(logits, ids[first + 1 :], reduction="none").cpu().numpy()
        in_context += [nats[a - first : b - first].sum() for a, b in places]
    encoded = tokenizer(scored["text"].tolist()).input_ids
    order, alone = np.argsort([len(ids) for ids in encoded]), np.empty(len(encoded))
    for batch in np.split(order, range(32, len(order), 32)):
        rows = [torch.tensor(start + encoded[number]) for number in batch]
        ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-100).to(device)
        logits = model(ids[:, :-1].clamp(min=0), use_cache=False).logits.float()
        nats = torch.nn.functional.cross_entropy(logits.flatten(0, 1), ids[:, 1:].flatten(), reduction="none")
        alone[batch] = nats.view(len(batch), -1).sum(1).cpu().numpy()
    return np.column_stack([alone, in_context]) / math.log(2)


def minicons_seconds(model, tokenizer, scored):
    """One `conditional_score` call an utterance, on its context here, timed on a sample and scaled up."""
    from minicons.scorer import IncrementalLMScorer

    peer = IncrementalLMScorer(model, str(model.device), tokenizer=tokenizer)
    contexts = [stream[origin:start] for stream, spans in streams(tokenizer, scored) for origin, start, _ in spans]
    by_length = [number for number in np.argsort([len(one) for one in contexts]) if contexts[number]]
    sample = [part[len(part) // 2] for part in np.array_split(by_length, MINICONS_SAMPLE)]
    texts = [(tokenizer.decode(contexts[number]), scored["text"].iloc[number]) for number in sample]
    options = {"bos_token": True, "base_two": True, "reduction": lambda bits: -bits.sum().item()}

    def both_passes():
        for _, text in texts:
            peer.sequence_score([text], **options)
        return [peer.conditional_score([context], [text], separator="", **options)[0] for context, text in texts]

    seconds, bits = timed(both_passes)
    return seconds * len(scored) / len(sample), np.median(abs(bits - scored["bits_context"].to_numpy()[sample]))


def slower_peers(name, device, scored, arguments):
    """The label, seconds and difference in bits of each peer that was asked for."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).to(device)
    if arguments.minicons:
        yield "minicons (median difference)", *minicons_seconds(model, tokenizer, scored)
    for dtype in [torch.float32, torch.bfloat16][: arguments.loop * (1 + (device.type == "cuda"))]:
        loop(model.to(dtype), tokenizer, scored[:3])
        seconds, bits = timed(lambda: loop(model, tokenizer, scored))
        yield (
            f"transformers loop, {str(dtype).removeprefix('torch.')}",
            seconds,
            abs(scored[BITS] - bits).max(axis=None),
        )


def measure(name, table, arguments):
    def ours(precision):
        options = {"model": name, "device": arguments.device, "precision": precision, "quiet": True}
        infotalk.score(table[:3], **options)
        seconds, result = timed(lambda: infotalk.score(table, **options))
        return seconds, result.utterances.query("n_words > 0")

    device, (seconds, scored) = choose_device(arguments.device), ours("float32")
    peer_seconds, bits = ctranslate2_bits(name, device, scored)
    peers = [("CTranslate2, float32", peer_seconds, abs(scored[BITS] - bits).max(axis=None))]
    if arguments.loop or arguments.minicons:
        peers += slower_peers(name, device, scored, arguments)
    row = {"infotalk, float32": f"{seconds:.1f} s"}
    row |= {label: f"{took:.1f} s: {took / seconds:.2f}×, within {bits:.4f} bits" for label, took, bits in peers}
    if quick_dtype(device) == torch.float32:
        return row | {"infotalk, `fast`": "as float32: no 16-bit products here"}
    seconds, fast = ours("fast")
    difference = (fast["h_context"] - scored["h_context"]).abs().mean()
    row["infotalk, `fast`"] = f"{seconds:.1f} s, off by {difference:.3f} bits a word"
    return row | {f"`fast` against {label}": f"{took / seconds:.2f}×" for label, took, _ in peers}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=MODELS)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--meetings", type=int, default=4)
    parser.add_argument("--utterances", type=int, default=200, help="of each meeting")
    parser.add_argument("--loop", action="store_true")
    parser.add_argument("--minicons")
    arguments = parser.parse_args()
    sys.path += [arguments.minicons] if arguments.minicons else []
    table = sample_meetings(arguments.meetings, arguments.utterances)
    results = [measure(name, table, arguments) for name in arguments.models]
    header = [f"{len(table):,} utterances", *(name.rpartition("/")[2] for name in arguments.models)]
    print_table(header, [[label, *(result[label] for result in results)] for label in results[0]])


if __name__ == "__main__":
    main()
