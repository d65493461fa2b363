"""How right the prosodic path is on real recordings: syllable counts, and whether a speaker resembles themselves.

python benchmarks/syllables.py CMUDICT

CMUDICT is the CMU Pronouncing Dictionary's file cmudict.dict. Spanish syllables, and those of words that it lacks,
are counted from the spelling.
"""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from prosody import AUDIO, real_recordings
from timing import print_table

import infotalk
from infotalk.analyses.similarity.bigrams import bigram_counts, conditionals, kl2
from infotalk.analyses.similarity.distances import LEAST
from infotalk.analyses.similarity.mixtures import Voice, prosody_llr
from infotalk.analyses.similarity.syllables import FEATURES, N_SYMBOLS, symbol_codes


def spoken_syllables(text, dictionary):
    words = re.findall(r"[\w']+", text.lower())
    return sum(
        dictionary.get(word) or max(len(re.findall("[iuü]?[aeoáéó][iu]?|[iuy]+|[íú]", word)), 1) for word in words
    )


def voice(units):
    return Voice(units[FEATURES].to_numpy())


def bigrams(units):
    return conditionals(bigram_counts(*units[["code", "ipu"]].to_numpy().T, np.zeros(len(units), int), N_SYMBOLS, 1))


def closer_to_self(speakers, model, distance):
    """For each speaker, the share of other speakers' halves that lie further away than their own other half."""
    halves = [[model(own.iloc[: len(own) // 2]), model(own.iloc[len(own) // 2 :])] for own in speakers]
    return np.array(
        [
            np.mean(
                [
                    distance(*own) < distance(own[k], other[1 - k])
                    for other in halves
                    if other is not own
                    for k in (0, 1)
                ]
            )
            for own in halves
        ]
    )


def main():
    entries = (line.split("#")[0].split() for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines())
    english = {word: sum(phone[-1].isdigit() for phone in phones) for word, *phones in entries}
    rows, tables = [], []
    for name, read in real_recordings().items():
        result = infotalk.similarity(read, audio=AUDIO / name, tagger="none", draws=0, quiet=True)
        said = result.utterances["text"].map(spoken_syllables, dictionary={} if name == "games_es" else english)
        for dialogue, expected in said.groupby(result.utterances["dialogue"]).sum().items():
            found = (result.syllables["dialogue"] == dialogue).sum()
            rows.append([f"{name} {dialogue}", expected, found, f"{found / expected - 1:+.0%}"])
        tables.append(result.syllables)
    print_table(["recording", "syllables said", "units found", "difference"], rows)
    units = pd.concat(tables, ignore_index=True)
    units["code"] = symbol_codes(units)
    units["intensity_0"] -= units.groupby(["dialogue", "speaker"])["intensity_0"].transform("median")
    speakers = [own for _, own in units.groupby(["dialogue", "speaker"]) if len(own) >= 2 * LEAST]
    for name, model, distance in (("prosody_llr", voice, prosody_llr), ("prosody_kl2", bigrams, kl2)):
        shares = closer_to_self(speakers, model, distance)
        print(
            f"\n{name}: {(shares > 0.5).sum()} of {len(shares)} speakers are closer to their own other half than to "
            f"most others' halves; {shares.mean():.0%} of all such comparisons"
        )


if __name__ == "__main__":
    main()
