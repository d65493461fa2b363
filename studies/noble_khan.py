"""Noble and Khan's tables 1 to 3 on the 41 Bangor Miami conversations, beside the paper's.

    python studies/noble_khan.py [--counts-only] [--whole] [--corpus FOLDER]

Switches are counted in the whole corpus, which takes seconds. Gain is measured on the middle third of each
conversation, which takes about an hour of one core, or with --whole on all of it. The model's work is kept, so an
interrupted run goes on, and the readings of undetermined words share it. With --whole or --corpus the page is left as
it is.
"""

import argparse
import re
from pathlib import Path

import pandas as pd
from pages import DATA, WORK, Page, claim_cell, interval, number, p_value

import infotalk
from infotalk.analyses.gain.formulas import find_switches, switch_counts, utterance_switches

PAPER_COUNTS = {
    "context": ("within the context", 5997),
    "target": ("within the target", 5992),
    "both": ("within both", 1421),
    "between": ("between the two", 9489),
    "any": ("anywhere", 15023),
    "all pairs": ("all pairs", 39043),
}
# By the token's place, whether its context has a switch, and whether it is one.
PAPER_GAINS = {
    ("first", False, False): -0.05,
    ("first", False, True): 0.22,
    ("first", True, False): -0.04,
    ("first", True, True): 0.12,
    ("later", False, False): 0.01,
    ("later", False, True): -0.21,
    ("later", True, False): -0.04,
    ("later", True, True): -0.17,
}


def counts_table(files):
    """Table 1, under each reading of undetermined words. `gain` has the same counts, but only after its slow work."""
    words = infotalk.read(files, quiet=True).words
    table = pd.DataFrame(PAPER_COUNTS, index=["a switch", "paper"]).T
    for reading in ("own", "first", "previous"):
        utterances = utterance_switches(words.assign(is_switch=find_switches(words, reading)))
        table[f"`{reading}`"] = switch_counts(utterances).set_index("switch")["n_pairs"]
    return table.set_index("a switch").map("{:,}".format).reset_index()


def middle_thirds(files, folder):
    """Copies of CHAT files that keep the header and the middle third of the utterances."""
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        header, *utterances = re.split(r"^(?=\*)", file.read_text("utf-8"), flags=re.MULTILINE)
        third = len(utterances) // 3
        (folder / file.name).write_text("".join([header, *utterances[third : 2 * third], "@End\n"]), "utf-8")
    return [folder / file.name for file in files]


def gains_table(results):
    """Tables 2 and 3."""
    cells = {
        reading: result.switches.set_index(["tokens", "switch_in_context", "switch_at_token"])
        for reading, result in results.items()
    }
    rows = []
    for key, published in PAPER_GAINS.items():
        place, in_context, at_token = key
        row = {
            "token": f"{place}, {'a switch' if at_token else 'no switch'}",
            "context": "a switch" if in_context else "no switch",
            "paper": published,
        }
        for reading, table in cells.items():
            row[f"`{reading}`"] = interval(*table.loc[key, ["ig_adjusted", "low", "high"]])
        rows.append(row)
    return pd.DataFrame(rows)


def pieces_table(result):
    """The later tokens of utterances, by whether they begin a word, as every switch does."""
    later = result.tokens.assign(begins_word=~result.tokens.duplicated(["dialogue", "position", "word_index"]))
    later = later[later["token_index"] > 1]
    kinds = {
        "begins a word that switches": later["is_switch"],
        "begins any other word": later["begins_word"] & ~later["is_switch"],
        "is any other piece of a word, or punctuation": ~later["begins_word"] & ~later["is_switch"],
    }
    rows = [(name, f"{chosen.sum():,}", later["ig_adjusted"][chosen].mean()) for name, chosen in kinds.items()]
    return pd.DataFrame(rows, columns=["a later token that", "tokens", "mean adjusted gain"])


def controls_table(result):
    """The real context against a stranger's, and then the claims."""
    pseudo = result.gain_control.iloc[0]
    against_strangers = (
        "gain against a context from another conversation, in bits a token",
        number(pseudo["observed"]),
        number(pseudo["control_mean"]),
        interval(*pseudo[["difference", "low", "high"]]),
        "",
    )
    rows = [against_strangers]
    for claim in result.claims.itertuples():
        what = "in bits a token" if claim.claim == "gain" else f"for {claim.label} tokens, in SDs"
        compared = number(claim.observed), number(claim.expected)
        rows.append((f"the claim `{claim.claim}`, {what}", *compared, claim_cell(claim), p_value(claim.q)))
    return pd.DataFrame(rows, columns=["comparison", "real", "control", "difference (95% CI)", "q"])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--counts-only", action="store_true", help="leave out the tables that need the model")
    parser.add_argument("--whole", action="store_true", help="measure gain on all of each conversation")
    parser.add_argument("--corpus", type=Path, help="another folder of CHAT files")
    given = parser.parse_args()
    page = Page("noble-khan.md", only_print=given.whole or given.corpus is not None)
    if given.corpus:
        files, folder = sorted(given.corpus.glob("*.cha")), WORK / f"gain-{given.corpus.resolve().name}"
    else:
        files = sorted(file for file in (DATA / "miami").glob("*.cha") if not file.name.startswith("maria"))
        folder = WORK / "miami"
    page.write("switch-counts", counts_table(files))
    if given.counts_only:
        return
    if not given.whole:
        files = middle_thirds(files, folder / "excerpts")
    output = folder / ("whole" if given.whole else "middle-thirds")
    results = {
        reading: infotalk.gain(files, output=output, precision="fast", undetermined=reading, no_figures=True)
        for reading in ("own", "previous")
    }
    page.write("gains", gains_table(results))
    page.write("controls", controls_table(results["previous"]))
    page.write("pieces", pieces_table(results["previous"]))


if __name__ == "__main__":
    main()
