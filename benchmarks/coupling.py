"""Coordination beside ConvoKit, shared expressions beside pydialign, and whole commands, on the Map Task.

    python -m venv /path/to/peers
    /path/to/peers/bin/pip install pydialign pandas tqdm pyyaml pymongo requests dill scipy scikit-learn
    /path/to/peers/bin/pip install --no-deps convokit
    python benchmarks/coupling.py /path/to/peers/bin/python

The peers are timed on input that is ready for them: ConvoKit's corpus is built, and pydialign's text is
split. infotalk is timed from the table of text.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import DATA, print_table, timed

import infotalk
from infotalk.analyses.alignment.coordination import coordination_table, markers
from infotalk.analyses.alignment.expressions import Wording, shared_expressions
from infotalk.analyses.alignment.items import word_items
from infotalk.analyses.pairs.formulas import Talk
from infotalk.corpus.arrays import opens_run
from infotalk.store.tables import SPEAKER

MOVES = DATA / "maptask/moves.csv"
EXPRESSIONS = ["expression_variety", "expression_repetition", "expression_reuse_ab", "expression_reuse_ba"]


def turn_starts(table):
    return opens_run(table.groupby(SPEAKER, sort=False).ngroup().to_numpy())


def coordination(table, lists):
    (words, forms), opens = word_items(table["text"]), turn_starts(table)
    marked = markers(words.grouped(np.cumsum(opens) - 1), forms, lists)
    return coordination_table(marked, table.loc[opens, SPEAKER], list(lists))


def expressions(table):
    (words, forms), rows = word_items(table["text"]), table.groupby(SPEAKER).indices
    wording = Wording(words, forms.str.contains(r"\pL").to_numpy())
    pairs = ((rows[dialogue, "f"], rows[dialogue, "g"]) for dialogue in table["dialogue"].unique())
    return [shared_expressions(wording, Talk(a[None], b[None], a, b)) for a, b in pairs]


def ask_peers(python, table):
    words, forms = word_items(table["text"])
    split = table.assign(words=[list(one) for one in np.split(forms.to_numpy()[words.codes], words.starts[1:])])
    turns = table.groupby(np.cumsum(turn_starts(table))).agg(
        {"dialogue": "first", "speaker": "first", "text": " ".join}
    )
    dialogues = [(list(one["speaker"] == "f"), list(one["words"])) for _, one in split.groupby("dialogue", sort=False)]
    given = json.dumps({"turns": turns.to_numpy().tolist(), "dialogues": dialogues})
    script = Path(__file__).with_name("coupling_peers.py")
    return json.loads(
        subprocess.run([python, script], input=given, text=True, stdout=subprocess.PIPE, check=True).stdout
    )


def convokits_lists(patterns, forms):
    """Its lists as whole words: a pattern with no closing boundary is a prefix."""
    parts, lists = forms.str.split("-").explode().unique(), {}
    for category, listed in (line.split("\t") for line in patterns.splitlines()):
        entries = [entry.removeprefix(r"\b") for entry in listed.split("|")]
        prefixes = tuple(entry for entry in entries if not entry.endswith(r"\b"))
        lists[category] = [entry[:-2] for entry in entries if entry.endswith(r"\b")]
        lists[category] += [word for word in parts if word.startswith(prefixes)]
    return lists


def command_seconds(*arguments):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "infotalk", *arguments, "--quiet", "-o", folder]
        return timed(lambda: subprocess.run(command, check=True))[0]


def main(python):
    table = infotalk.read(MOVES).utterances
    table = table[word_items(table["text"])[0].counts > 0].reset_index(drop=True)
    convokit, dialign = ask_peers(python, table).values()
    lists = convokits_lists(convokit["patterns"], word_items(table["text"])[1])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "lists.txt")
        path.write_text("\n".join(f"{name}: {', '.join(words)}" for name, words in lists.items()), "utf-8")
        result = infotalk.alignment(table, function_words=path, tagger="none", draws=0)
    keys = [*SPEAKER, "category"]
    theirs = pd.DataFrame(convokit["scores"], columns=[*keys, "theirs"])
    both = result.coordination.dropna().merge(theirs, "outer", on=keys)
    cases = [
        (
            "coordination",
            "ConvoKit",
            convokit,
            lambda: coordination(table, lists),
            both["coordination"] - both["theirs"],
        ),
        (
            "expressions",
            "pydialign",
            dialign,
            lambda: expressions(table),
            result.pairs[EXPRESSIONS] - np.array(dialign["scores"]),
        ),
    ]
    rows = []
    for name, peer, found, ours, differences in cases:
        seconds, gaps = timed(ours, 2)[0], np.abs(np.ravel(differences))
        times = [f"{seconds:.3f}", f"{found['seconds']:.2f}", f"{found['seconds'] / seconds:.0f}x"]
        rows.append(
            [name, f"{peer} {found['version']}", *times, f"{(gaps < 1e-12).sum()} of {len(gaps)}", f"{gaps.max():.0e}"]
        )
    print_table(["measure", "peer", "ours (s)", "peer (s)", "ratio", "values equal", "largest gap"], rows)
    commands = [
        ("spectra", DATA / "xu_reitter/maptask_series.csv", "--draws", "1000"),
        ("spectra", MOVES, "--model", "ngram", "--draws", "1000"),
        ("alignment", MOVES, "--tagger", "none"),
    ]
    print()
    rows = [[" ".join([one[0], one[1].name, *one[2:]]), f"{command_seconds(*one):.1f}"] for one in commands]
    print_table(["command, with figures and files", "seconds"], rows)


if __name__ == "__main__":
    main(sys.argv[1])
