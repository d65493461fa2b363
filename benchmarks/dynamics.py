"""TextTiling against NLTK's, the mixed models against statsmodels', and the three commands on the Map Task.

Usage: python benchmarks/dynamics.py PEERS_PYTHON [SCORED_FOLDER]

PEERS_PYTHON is the interpreter of an environment with nltk and numpy. SCORED_FOLDER is what `infotalk score` wrote
for the Map Task; without it an n-gram scores the corpus first.
"""

import json
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from statsmodels.regression.mixed_linear_model import MixedLM
from timing import DATA, print_table, timed

import infotalk
from infotalk.analyses.topics.stream import encode_stream
from infotalk.analyses.topics.texttiling import texttiling
from infotalk.analyses.trends.formulas import log_design
from infotalk.stats.mixed import fit_mixed

DIALOGUES = 3  # NLTK's time grows with the square of a dialogue's length

# NLTK's own stop words are a separate download, so it gets the text's 40 commonest words.
NLTK = """
import collections, json, sys, time
from nltk.tokenize import TextTilingTokenizer
texts = json.load(sys.stdin)
common = [word for word, _ in collections.Counter(" ".join(texts).split()).most_common(40)]
tiler, started = TextTilingTokenizer(w=20, k=10, stopwords=common), time.perf_counter()
count = sum(len(tiler.tokenize(text)) for text in texts)
print(json.dumps([time.perf_counter() - started, count]))
"""


def tiling(python):
    table = infotalk.read(DATA / "paco_cheese" / "paco-cheese.csv", quiet=True).utterances
    table = table[table["dialogue"].isin(table["dialogue"].unique()[:DIALOGUES])]
    texts = json.dumps(table.groupby("dialogue")["text"].agg("\n\n".join).tolist())
    theirs, count = json.loads(subprocess.check_output([python, "-c", NLTK], input=texts, text=True))
    ours, starts = timed(lambda: texttiling(encode_stream(table)[0]), 5)
    job = f"TextTiling, {len(table):,} IPUs: {starts.sum()} segments, NLTK {count}"
    return [job, f"{ours:.4f}", f"{theirs:.2f}", f"{theirs / ours:.0f}×"]


def mixed(table):
    table = table.dropna(subset="h_alone_norm")
    y, x = np.log(table["h_alone_norm"].to_numpy()), log_design(table["position"].to_numpy())
    groups = pd.factorize(table["dialogue"])[0]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        theirs = timed(lambda: MixedLM(y, x, groups, x).fit())[0]
    ours = timed(lambda: fit_mixed(y, x, groups), 5)[0]
    return [f"a mixed model, {len(y):,} rows, and statsmodels", f"{ours:.4f}", f"{theirs:.2f}", f"{theirs / ours:.0f}×"]


def commands(scored, folder):
    for number, words in enumerate(["topics", "trends", "trends --auto-topics", "peaks --tagger none"]):
        command = [sys.executable, "-m", "infotalk", *words.split(), scored, "--quiet", "-o", folder / str(number)]
        seconds = timed(partial(subprocess.run, command, check=True))[0]
        yield [f"infotalk {words} -o DIR", f"{seconds:.2f}", "", ""]


def main(python, scored=None):
    with tempfile.TemporaryDirectory() as folder:
        if scored is None:
            scored = Path(folder, "scored")
            infotalk.score(DATA / "maptask" / "moves.csv", model="ngram", output=scored, quiet=True)
        rows = [tiling(python), mixed(infotalk.load(scored).utterances), *commands(scored, Path(folder))]
    print_table(["job", "seconds", "peer's seconds", "ratio"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
