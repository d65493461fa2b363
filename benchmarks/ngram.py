"""The n-gram against NLTK's interpolated Kneser-Ney and KenLM: its speed, and whether KenLM agrees with it.

Usage: python benchmarks/ngram.py PEERS_PYTHON [ARPA ...]

PEERS_PYTHON is the interpreter of an environment with nltk and kenlm. Other toolkits' ARPA files, if named, are
checked against KenLM too. A trigram is trained on Switchboard and scores the Map Task. Needs Linux or macOS.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import DATA, print_table, timed

import infotalk
from infotalk.models.ngram.arpa import read_arpa
from infotalk.models.ngram.estimate import index_grams, kneser_ney
from infotalk.models.ngram.model import BITS_PER_LOG10
from infotalk.models.ngram.scoring import NgramScorer
from infotalk.models.vocabulary import word_ids

NLTK_SAMPLE = 20  # utterances; all of them would take hours

NLTK = """
import json, random, sys, time
from nltk.lm import KneserNeyInterpolated
from nltk.lm.preprocessing import padded_everygram_pipeline
train, test = ([line.split() for line in open(name, encoding="utf-8")] for name in sys.argv[1:3])
started = time.perf_counter()
model = KneserNeyInterpolated(3)
model.fit(*padded_everygram_pipeline(3, train))
trained, sample = time.perf_counter(), random.Random(0).sample(test, int(sys.argv[3]))
words = 0
for utterance in sample:
    padded = ["<s>", "<s>", *utterance]
    words += len([model.logscore(padded[at + 2], padded[at : at + 2]) for at in range(len(utterance))])
    if time.perf_counter() - trained > 10:
        break
print(json.dumps([trained - started, time.perf_counter() - trained, words]))
"""

KENLM = """
import json, sys, timeit
import kenlm
model, lines = kenlm.Model(sys.argv[1]), open(sys.argv[2], encoding="utf-8").read().splitlines()
words = lambda: [one[0] for line in lines for one in model.full_scores(line, eos=False)]
totals = lambda: [model.score(line, eos=False) for line in lines]
print(json.dumps([*(min(timeit.repeat(job, number=1, repeat=3)) for job in (words, totals)), words()]))
"""


def peer(python, script, *arguments):
    done = subprocess.run([python, "-c", script, *map(str, arguments)], capture_output=True, check=True)
    return json.loads(done.stdout)


def prepared(path, target):
    """A corpus's utterances as word forms between spaces, which is what the peers take, also written to a file."""
    words = word_ids(infotalk.read(path, quiet=True).utterances["text"])
    forms = np.split(np.array(words.forms.to_pylist(), object)[words.ids], np.cumsum(words.counts)[:-1])
    lines = [" ".join(one) for one in forms if len(one)]
    target.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return pd.DataFrame({"text": lines})


def command(*arguments):
    """The command line's seconds, and its peak memory in MB."""
    line = [sys.executable, "-m", "infotalk", *map(str, arguments), "--quiet"]
    seconds, (_, status, usage) = timed(lambda: os.wait4(os.posix_spawn(sys.executable, line, os.environ), 0))
    assert status == 0
    return seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def against_kenlm(python, arpa, name, corpus, path):
    scorer = NgramScorer(read_arpa(arpa), {})
    ours, scores = timed(lambda: scorer.score(corpus), 3)
    words, totals, log10s = peer(python, KENLM, arpa, path)
    gap = np.abs(np.array(log10s) * BITS_PER_LOG10 - scores.bits_alone).max()
    task = f"{arpa.name} scores {name} ({len(log10s):,} words)"
    return [
        [
            task,
            f"{ours:.3f} s",
            f"kenlm full_scores {words:.3f} s",
            f"{words / ours:.1f}×; {gap:.0e} bits apart at most",
        ],
        ["", "", f"kenlm score (utterance totals only) {totals:.3f} s", f"{totals / ours:.1f}×"],
    ]


def main(python, *others):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # First, since a child's peak memory starts from its parent's.
        seconds, megabytes = command("train", DATA / "switchboard/train.csv", "-o", folder / "model")
        rows = [["infotalk train on Switchboard, start to exit", f"{seconds:.2f} s, {megabytes:.0f} MB", "", ""]]
        train = prepared(DATA / "switchboard/train.csv", folder / "train.txt")
        test = prepared(DATA / "maptask/moves.csv", folder / "test.txt")
        training, model = timed(lambda: kneser_ney(index_grams(word_ids(train["text"]), 3)), 3)
        scoring, scores = timed(lambda: NgramScorer(model, {}).score(test), 3)
        fit, sampled, words = peer(python, NLTK, folder / "train.txt", folder / "test.txt", NLTK_SAMPLE)
        whole = fit + sampled * len(scores.bits_alone) / words
        rows += [
            ["train", f"{training:.2f} s", f"NLTK {fit:.1f} s", f"{fit / training:.0f}×"],
            [
                "train, then score the Map Task",
                f"{training + scoring:.2f} s",
                f"NLTK {whole:,.0f} s, from {words} words in {sampled:.1f} s",
                f"{whole / (training + scoring):,.0f}×",
            ],
        ]
        rows += against_kenlm(python, folder / "model/model.arpa", "Switchboard", train, folder / "train.txt")
        for arpa in [folder / "model/model.arpa", *map(Path, others)]:
            rows += against_kenlm(python, arpa, "the Map Task", test, folder / "test.txt")
    print_table(["task", "infotalk", "peer", "ratio"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
