"""Scoring, both passes, against a hand-written transformers loop and minicons, on the same windows.

    python benchmarks/scoring.py [--model gpt2] [--device cpu] [--dialogues 6] [--minicons FOLDER]

FOLDER is where `pip install --no-deps --target FOLDER minicons wonderwords` put it.
Models are loaded before the clock starts.
"""

import argparse
import math
import sys
from itertools import groupby
from unittest.mock import patch

import numpy as np
import torch
import transformers
from timing import DATA, print_table, timed

import infotalk
from infotalk.models.neural import kernels
from infotalk.models.neural.devices import has_onednn

CORPORA = {"Map Task": "maptask/transcripts", "Switchboard": "switchboard/train.csv"}
MINICONS_SAMPLE = 20


def sample_dialogues(path, count):
    table = infotalk.read(DATA / path).utterances
    chosen = np.random.default_rng(0).choice(table["dialogue"].unique(), count, replace=False)
    return table.loc[table["dialogue"].isin(chosen), ["dialogue", "speaker", "text"]]


def streams(tokenizer, scored):
    """For each dialogue: its tokens, and each utterance's (window origin, start, end) in them."""
    for _, dialogue in scored.groupby("dialogue", sort=False):
        stream, spans = [], []
        for ids, seen in zip(tokenizer(dialogue["text"].tolist()).input_ids, dialogue["context_tokens"], strict=True):
            spans.append((len(stream) - seen, len(stream), len(stream) + len(ids)))
            stream += ids + tokenizer.encode("\n")
        yield stream, spans


@torch.inference_mode()
def loop(model, tokenizer, scored):
    """What a careful person writes: a pass a window, and length-sorted batches of 32 without context."""
    start, device, in_context = [tokenizer.bos_token_id], model.device, []
    for stream, spans in streams(tokenizer, scored):
        for origin, group in groupby(spans, lambda span: span[0]):
            group = list(group)
            ids, first = torch.tensor(start + stream[origin : group[-1][2]], device=device), group[0][1]
            logits = model(ids[None], use_cache=False).logits[0, first - origin : -1]
            nats = torch.nn.functional.cross_entropy(logits, ids[first - origin + 1 :], reduction="none").cpu().numpy()
            in_context += [nats[a - first : b - first].sum() for _, a, b in group]
    encoded = tokenizer(scored["text"].tolist()).input_ids
    order, alone = np.argsort([len(ids) for ids in encoded]), np.empty(len(encoded))
    for batch in np.split(order, range(32, len(order), 32)):
        rows = [torch.tensor(start + encoded[number]) for number in batch]
        ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-100).to(device)
        logits = model(ids[:, :-1].clamp(min=0), use_cache=False).logits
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


def matrix_peak():
    """The best float32 rate, in operations a second, of the quickest product that torch has here."""
    layer, x = kernels.Linear(torch.randn(3072, 768), None, torch.float32), torch.randn(1024, 768)
    return 2 * 1024 * 768 * 3072 / timed(lambda: layer(x), repeats=100)[0]


def counting_products(counts):
    product = kernels.onednn_product

    def counted(x, *rest):
        out = product(x, *rest)
        counts.append(2 * x.numel() * out.shape[-1])
        return out

    return patch.object(kernels, "onednn_product", counted)


def measure(table, model, tokenizer, arguments):
    def ours(precision, repeats=arguments.repeats):
        options = {"model": arguments.model, "device": arguments.device, "precision": precision, "quiet": True}
        infotalk.score(table[:3], **options)
        seconds, result = timed(lambda: infotalk.score(table, **options), repeats)
        return seconds, result.utterances.query("n_words > 0")

    (seconds, scored), (fast_seconds, fast), counts = ours("float32"), ours("fast"), []
    columns = ["bits_alone", "bits_context"]
    loop(model, tokenizer, scored[:3])
    loop_seconds, expected = timed(lambda: loop(model, tokenizer, scored), arguments.repeats)
    row = {
        "utterances": f"{len(scored):,}",
        "infotalk": f"{seconds:.2f} s",
        "loop": f"{loop_seconds:.2f} s, {loop_seconds / seconds:.1f}×",
        "largest difference": f"{abs(scored[columns].to_numpy() - expected).max():.4f} bits",
        "fast": f"{fast_seconds:.2f} s, {seconds / fast_seconds:.2f}× float32",
        "fast against the loop": f"{loop_seconds / fast_seconds:.1f}×",
        "fast, mean difference": f"{(fast['h_context'] - scored['h_context']).abs().mean():.3f} bits a word",
    }
    if has_onednn(model.device):
        with counting_products(counts):
            ours("float32", 1)
        peak = matrix_peak()
        row["share of matrix peak"] = f"{sum(counts) / seconds / peak:.0%} of {peak / 1e9:.0f} GFLOP/s"
    if arguments.minicons:
        peer_seconds, difference = minicons_seconds(model, tokenizer, scored)
        row["minicons"] = (
            f"{peer_seconds:.0f} s, {peer_seconds / seconds:.0f}× (median difference {difference:.4f} bits)"
        )
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="gpt2")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--dialogues", type=int, default=6)
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--minicons")
    arguments = parser.parse_args()
    sys.path += [arguments.minicons] if arguments.minicons else []
    tokenizer = transformers.AutoTokenizer.from_pretrained(arguments.model)
    model = transformers.AutoModelForCausalLM.from_pretrained(arguments.model, dtype=torch.float32).to(arguments.device)
    tables = [sample_dialogues(path, arguments.dialogues) for path in CORPORA.values()]
    results = [measure(table, model, tokenizer, arguments) for table in tables]
    print_table(["", *CORPORA], [[name, *(result[name] for result in results)] for name in results[0]])


if __name__ == "__main__":
    main()
