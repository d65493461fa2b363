"""How near infotalk's transcripts of recordings come to the corpora's own, and how far measures move between them.

    python benchmarks/transcripts.py FOLDER [MODEL]

FOLDER keeps the transcripts, so that a second run takes seconds. The first takes about three minutes on two cores.
"""

import json
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from timing import DATA, print_table

import infotalk
from infotalk.corpus.audio import FRAME_RATE
from infotalk.corpus.audio.recordings import Recording
from infotalk.corpus.audio.tracks import open_tracks

AUDIO = DATA / "audio"
DESIGN = ["MUL1423", "SNG0072"]  # the calls on which the prompt and the thresholds were chosen
FILLER = re.compile(r"u+[hm]+|a+h+|e+[hm]+|er|h?m+|m+h+m+|uhhuh|aj[aá]h?")
PAIR = {"name_pattern": "{dialogue}-{speaker}"}
MEASURES = {
    "speakers": "n_words n_utterances h_alone h_context mi",
    "pairs": "pso lexrep_partner_rate lexical_cosine expression_repetition recurrence_rate floor_transfer_offset "
    "overlap prosody_kl2 prosody_llr pitch_proximity pitch_synchrony",
}


def references():
    """Each corpus as its own transcript has it, and the options by which its recordings are read."""
    calls = sorted((AUDIO / "spokenwoz").glob("*.json"))
    words = pd.concat([pd.DataFrame(json.loads(path.read_text())).assign(dialogue=path.stem) for path in calls])
    lines = infotalk.read(AUDIO / "mono/sample.stm").utterances
    lines["speaker"] = lines["speaker"].map({"Diane": "speaker90", "Sheila": "speaker91"})
    return {
        "spokenwoz": (infotalk.read(words), {}),
        "games_es": (infotalk.read(AUDIO / "games_es", **PAIR), PAIR),
        "mono": (infotalk.read(lines), {}),
    }


def plain(text):
    """Words in lower case, without punctuation. Fillers count, and numbers stay as they are written."""
    text = re.sub(r"\b(mm|uh)-(hmm|huh)\b", r"\1\2", text.lower())
    return re.sub(r"[^\w\s']", "", text.replace("-", " ")).split()


def aligned(said, heard):
    """The fewest edits between two lists of words, and the pairs that they leave side by side."""
    costs = np.zeros((len(said) + 1, len(heard) + 1), int)
    costs[:, 0], costs[0] = range(len(said) + 1), range(len(heard) + 1)
    for i, j in np.ndindex(len(said), len(heard)):
        costs[i + 1, j + 1] = min(costs[i, j] + (said[i] != heard[j]), costs[i, j + 1] + 1, costs[i + 1, j] + 1)
    i, j, pairs = len(said), len(heard), []
    while i and j:
        if costs[i, j] == costs[i - 1, j - 1] + (said[i - 1] != heard[j - 1]):
            i, j = i - 1, j - 1
            pairs.append((said[i], heard[j]))
        elif costs[i, j] == costs[i - 1, j] + 1:
            i -= 1
        else:
            j -= 1
    return costs[-1, -1], pairs


def word_counts(theirs, ours, split=plain):
    """Words, errors, fillers, fillers kept in their place, and fillers written, over each speaker's whole text."""
    totals = np.zeros(5, int)
    texts = [table.groupby(["dialogue", "speaker"])["text"].agg(" ".join) for table in (theirs, ours)]
    for key, text in texts[0].items():
        said, heard = split(text), split(texts[1].get(key, ""))
        errors, pairs = aligned(said, heard)
        kept = sum(bool(FILLER.fullmatch(a) and FILLER.fullmatch(b)) for a, b in pairs)
        fillers = [sum(bool(FILLER.fullmatch(word)) for word in words) for words in (said, heard)]
        totals += [len(said), errors, fillers[0], kept, fillers[1]]
    return totals


def right_speaker(theirs, words):
    """The share of our words whose middle lies where the corpus has that speaker talking, give or take 0.1 s."""
    both = words.reset_index().merge(theirs, on=["dialogue", "speaker"], suffixes=("", "_theirs"))
    middle = (both["start"] + both["end"]) / 2
    return both.loc[middle.between(both["start_theirs"] - 0.1, both["end_theirs"] + 0.1), "index"].nunique() / len(
        words
    )


def floor_transfers(utterances):
    """From the end of one speaker's talk to the start of the other's. Talk within another's takes no floor."""
    offsets = []
    for _, rows in utterances.sort_values("start").groupby("dialogue"):
        rows = rows[~(rows["end"] <= rows["end"].cummax().shift())]
        offsets += list((rows["start"] - rows["end"].shift())[rows["speaker"] != rows["speaker"].shift()].dropna())
    return np.array(offsets)


def trimmed(calls):
    """The calls' utterances without the silence at their ends: frames over 35 dB below the utterance's loudest."""
    rows = []
    for dialogue, own in calls.groupby("dialogue"):
        levels = open_tracks([Recording(AUDIO / f"spokenwoz/{dialogue}.wav")])[1]
        for row in own.to_dict("records"):
            level = levels[
                "AB".index(row["speaker"]), round(row["start"] * FRAME_RATE) : round(row["end"] * FRAME_RATE)
            ]
            start, end = row["start"] + np.flatnonzero(level > level.max() - 35)[[0, -1]] / FRAME_RATE
            rows.append(row | {"start": start, "end": end})
    return pd.DataFrame(rows)


def accuracy_row(name, theirs, result, normalise):
    ours = result.utterances[result.utterances["dialogue"].isin(theirs["dialogue"])]
    n_words, errors, fillers, kept, written = word_counts(theirs, ours)
    usual = word_counts(theirs, ours, lambda text: normalise(text).split())
    words = result.words.merge(ours[["dialogue", "position", "speaker"]])
    return [
        name,
        n_words,
        f"{usual[1] / usual[0]:.3f}",
        f"{errors / n_words:.3f}",
        f"{kept} of {fillers} ({written} written)",
        f"{right_speaker(theirs, words):.1%}",
        f"{np.median(floor_transfers(theirs)):.2f}, {np.median(floor_transfers(ours)):.2f}",
    ]


def movements(theirs, ours):
    """For each main measure: its means by both transcripts, how far a value moves, and how far values lie apart."""
    recordings = sorted(AUDIO.glob("spokenwoz/*.wav"))
    results = [infotalk.score(one, model="gpt2", quiet=True) for one in (theirs, ours)]
    results = [infotalk.alignment(infotalk.spectra(one, draws=0), draws=0, tagger="none") for one in results]
    results = [infotalk.similarity(one, audio=recordings, draws=0, tagger="none") for one in results]
    for table, names in MEASURES.items():
        keys = ["dialogue", "speaker"] if table == "speakers" else ["dialogue"]
        before, after = (one.tables[table].set_index(keys) for one in results)
        for name in names.split():
            both = pd.DataFrame({"before": before[name], "after": after[name]}).dropna().astype(float)
            moved = (both["after"] - both["before"]).abs().mean()
            yield [f"`{name}`", len(both), *(f"{one:.3g}" for one in [*both.mean(), moved, both["before"].std()])]


def main(folder, model="openai/whisper-small"):
    from huggingface_hub import hf_hub_download
    from transformers.models.whisper.english_normalizer import BasicTextNormalizer, EnglishTextNormalizer

    english = EnglishTextNormalizer(
        json.loads(Path(hf_hub_download("openai/whisper-tiny", "normalizer.json")).read_text())
    )
    corpora, results = references(), {}
    for name, (_, options) in corpora.items():
        results[name] = infotalk.transcribe(AUDIO / name, model=model, output=Path(folder, name), quiet=True, **options)
    calls = corpora["spokenwoz"][0].utterances
    is_design = calls["dialogue"].isin(DESIGN)
    rows = [
        accuracy_row("SpokenWOZ, 4 calls", calls, results["spokenwoz"], english),
        accuracy_row("the 2 of the design", calls[is_design], results["spokenwoz"], english),
        accuracy_row("the 2 kept out", calls[~is_design], results["spokenwoz"], english),
        accuracy_row("Spanish pair", corpora["games_es"][0].utterances, results["games_es"], BasicTextNormalizer()),
        accuracy_row("shared channel", corpora["mono"][0].utterances, results["mono"], english),
    ]
    header = ["recordings", "words", "word error", "strict", "fillers kept", "right speaker", "floor transfer (s)"]
    print_table(header, rows)
    tight = trimmed(calls)
    print(
        f"\nSpokenWOZ's utterances start {(tight['start'] - calls['start']).median():.2f} s before their sound and end "
        f"{(calls['end'] - tight['end']).median():.2f} s after it. Without that, its median floor transfer is "
        f"{np.median(floor_transfers(tight)):.2f} s.\n"
    )
    header = ["measure", "n", "corpus's", "ours", "mean absolute change", "SD by the corpus's"]
    print_table(header, movements(corpora["spokenwoz"][0], results["spokenwoz"]))


if __name__ == "__main__":
    main(*sys.argv[1:])
