"""Scoring an utterance deep in a call, against reading its window again and against a loop with a key-value cache.

    python benchmarks/live.py [MODEL ...] [--utterances 200] [--timed 40]

The call is the opening of an AMI meeting, and its last utterances are timed. All three give both kinds of bits.
"""

import argparse
import math

import numpy as np
import pandas as pd
import torch
import transformers
from scoring import BITS, MODELS, sample_meetings, streams
from timing import print_table, timed

import infotalk
from infotalk.analyses.live.stream import open_stream

REREAD = 3  # utterances: each takes seconds


@torch.inference_mode()
def bits(model, tokens, count, cache=None):
    """The bits of the last `count` tokens. Those that `cache` holds are not run again."""
    ids = torch.tensor(tokens)
    new = ids[None, cache.get_seq_length() if cache else 0 : -1]
    logits = model(new, past_key_values=cache, use_cache=cache is not None, logits_to_keep=count).logits[0]
    return torch.nn.functional.cross_entropy(logits, ids[-count:], reduction="sum").item() / math.log(2)


def peers(name, scored, count):
    """The seconds and bits of the last utterances with a cache, and the seconds of a few without."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    ((stream, spans),), opening, caches = streams(tokenizer, scored), [tokenizer.bos_token_id], {}

    def both(origin, start, end, keep=True):
        if keep and origin not in caches:
            caches.clear()
            caches[origin] = transformers.DynamicCache(config=model.config)
        within = bits(model, opening + stream[origin:end], end - start, caches[origin] if keep else None)
        return bits(model, opening + stream[start:end], end - start), within

    cached = [timed(lambda span=span: both(*span)) for span in spans[-count - 1 :]][1:]
    again = [timed(lambda span=span: both(*span, keep=False))[0] for span in spans[-count :: count // REREAD][:REREAD]]
    return *map(np.array, zip(*cached, strict=True)), again


def measure(name, table, count):
    scored = infotalk.score(table, model=name, quiet=True).utterances.query("n_words > 0")
    stream = open_stream({"model": name})
    lines = zip(scored["speaker"], scored["text"], strict=True)
    seconds, rows = zip(*(timed(lambda line=line: stream.add(*line)) for line in lines), strict=True)
    cached, their_bits, again = peers(name, scored, count)
    ours, found = np.median(seconds[-count:]), pd.DataFrame(rows)[BITS].to_numpy()
    return {
        "median utterance": f"{1000 * ours:.0f} ms",
        "slowest of the call": f"{max(seconds):.2f} s",
        "a loop with a cache": f"{np.median(cached) / ours:.2f}×, within "
        f"{abs(their_bits - found[-count:]).max():.4f} bits",
        "the window again": f"{np.median(again) / ours:.0f}×",
        "largest difference from `score`": f"{abs(scored[BITS].to_numpy() - found).max():.4f} bits",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=MODELS)
    parser.add_argument("--utterances", type=int, default=200)
    parser.add_argument("--timed", type=int, default=40)
    arguments = parser.parse_args()
    table = sample_meetings(1, arguments.utterances)
    results = [measure(name, table, arguments.timed) for name in arguments.models]
    header = [f"{len(table):,} utterances", *(name.rpartition("/")[2] for name in arguments.models)]
    print_table(header, [[label, *(result[label] for result in results)] for label in results[0]])


if __name__ == "__main__":
    main()
