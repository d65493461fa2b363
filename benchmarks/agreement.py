"""Pretrained models against one forward pass an utterance, under every way of giving context.

python benchmarks/agreement.py [MODEL ...]

The dialogue outgrows the window, and every fourth utterance is checked. The defaults also run at the full window.
"""

import sys
from pathlib import Path

import numpy as np
import torch
import transformers
from timing import DATA, print_table

import infotalk

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import naive

MODELS = ["gpt2", "HuggingFaceTB/SmolLM2-135M", "EleutherAI/pythia-70m"]
SETTINGS = [
    *({"join": join, "window": 128} for join in ("newline", "space", "speaker", "eos")),
    {"context": 3, "window": 128},
    {"min_context": "max", "window": 128},
    {},
]


def largest_difference(name, model, tokenizer, table, options):
    table, step = (table[:40], 4) if options else (table[:240], 24)
    scored = infotalk.score(table, model=name, quiet=True, **options).utterances
    join, context = options.get("join", "newline"), options.get("context", "all")
    expected = list(naive.rescore(model, tokenizer, scored, join, context, every=-step))
    return abs(scored[["bits_alone", "bits_context"]][::-step] - np.array(expected)).max(axis=None)


def main():
    table, rows = infotalk.read(DATA / "maptask/transcripts/q1ec2.txt").utterances, []
    for name in sys.argv[1:] or MODELS:
        model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        rows.append([name, *(f"{largest_difference(name, model, tokenizer, table, one):.4f}" for one in SETTINGS)])
    names = [" ".join(map(str, next(iter(one.items()), ["defaults"]))) for one in SETTINGS]
    print_table(["largest difference, bits", *names], rows)


if __name__ == "__main__":
    main()
