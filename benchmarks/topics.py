"""What the sentence encoder adds to `analyze` with GPT-2.

python benchmarks/topics.py [--dialogues 12]

The dialogues are short and hardly repeat an utterance, which is the encoder's worst case: GPT-2 reads each token only
twice. They have no labels, so the trends' shuffles are segmented too.
"""

import argparse
from functools import partial

import pandas as pd
from timing import DATA, print_table, timed

import infotalk
from infotalk.analyses.topics.segmenter import ENGLISH_ENCODER, MULTILINGUAL_ENCODER


def main(dialogues):
    table = pd.read_csv(DATA / "topics/dialseg711.csv").drop(columns="topic")
    table = table[pd.factorize(table["dialogue"])[0] < dialogues]
    analyze = partial(infotalk.analyze, model="gpt2", tagger="none", language="en", quiet=True)
    whole, result = timed(partial(analyze, table, embedding_model="none"))
    # The encoder touches only these steps. Scoring the shuffle again costs the same with it and without.
    trends = partial(infotalk.trends, result, rescore=0, topic_method="cohesion", quiet=True)
    without, rows = timed(partial(trends, embedding_model="none"))[0], []
    for encoder in (ENGLISH_ENCODER, MULTILINGUAL_ENCODER):
        added = timed(partial(trends, embedding_model=encoder))[0] - without
        rows.append([encoder, f"{whole:.1f}", f"{added:.1f}", f"{added / whole:.0%}"])
    print_table(["encoder", "analyze without it, s", "added, s", "added"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dialogues", type=int, default=12)
    main(**vars(parser.parse_args()))
