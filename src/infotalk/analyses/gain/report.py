"""How much the previous utterance helps, and how often the language switches."""

from typing import Any

from infotalk.analyses.gain.figures import PLOTS
from infotalk.analyses.gain.formulas import is_undetermined
from infotalk.report.claims import Worded, claim_lines, claims_of, either
from infotalk.report.section import Facts, Lines, Question, Section
from infotalk.report.sizes import difference, in_unit
from infotalk.report.wording import counted, model_name

_MOST_LANGUAGES = 4  # that a sentence names
_LEAST_SHARE = 0.005  # A smaller share of the words would be written as 0%.
_READINGS = {
    "previous": "carry on the previous language",
    "own": "count as a language of their own",
    "first": "take the first language in their tag",
}


def reply_wording(row: Any, way: int, facts: Facts) -> Worded:
    claimed = f"the utterance just heard narrows the next words {either(way)} than another utterance would"
    return Worded(claimed, f"information gain in a sample: {difference(row)}", in_unit("bits a token"))


def switch_wording(row: Any, way: int, facts: Facts) -> Worded:
    where = "at an utterance's start" if row.label == "first" else "within an utterance"
    claimed = f"the utterance just heard helps {either(way)} than usual where the language switches {where}"
    return Worded(claimed, f"adjusted gain: {difference(row)}", in_unit("standard deviations"))


def questions(facts: Facts) -> list[Question]:
    rows = claims_of(facts.tables, "gain").sort_index()
    gain, switches = rows[rows["claim"] == "gain"], rows[rows["claim"] == "switch"]
    asked = [Question("Does the utterance just heard narrow what comes next?", gain, way=1, is_asked=True)]
    if len(switches):
        asked.append(Question("Does that change at a switch of language?", switches, is_asked=True, further=switches))
    return asked


def findings(facts: Facts) -> Lines:
    tokens = facts.tables["tokens"]
    first = tokens.loc[tokens["token_index"] == 1, "ig"]
    gain = (
        f"Seeing the previous utterance lowers the uncertainty of {facts.details['gain']['model']['name']} by "
        f"{tokens['ig'].mean():.2f} bits a token on average; the gain at first tokens is {first.mean():.2f} "
        f"({counted(len(first), 'pair')} of utterances)."
    )
    if "gain_control" in facts.tables:
        sample = facts.tables["gain_control"].iloc[0]  # One line holds both, so the gain is never quoted alone.
        gain += (
            f" On a sample of {counted(sample['n_tokens'], 'token')}, the real context gives {sample['observed']:.2f} "
            f"bits and an utterance from another dialogue {sample['control_mean']:.2f}."
        )
    return [gain, *claim_lines(claims_of(facts.tables, "gain"), facts)]


def methods(facts: Facts) -> str:
    tested = set(claims_of(facts.tables, "gain").dropna(subset="p")["claim"])
    tests = {
        "gain": " It had to differ from the gain after another utterance of the same speaker, and after a stranger's; "
        "we report the weaker test.",
        "switch": " Words at a switch of language were set against words in like places that did not switch.",
    }
    return (
        f"Contextual information gain (Noble & Khan, n.d.) was the fall in the entropy of "
        f"{model_name(facts.details['gain']['model'])} at each token when it saw the previous utterance."
    ) + "".join(sentence for kind, sentence in tests.items() if kind in tested)


SECTION = Section(
    findings,
    methods,
    question="How much does the previous utterance narrow what may come next?",
    questions=questions,
    plots=PLOTS,
    ours={"switches": "tokens"},
)


def _language_findings(facts: Facts) -> list[str]:
    table = facts.tables["languages"]
    counts = facts.tables["switch_counts"].set_index("switch")["n_pairs"]
    unclear = is_undetermined(table["language"].astype("str"))
    total = table["n_words"].sum()
    shares = table[~unclear].groupby("language")["n_words"].sum().nlargest(_MOST_LANGUAGES) / total
    shares = shares[shares >= _LEAST_SHARE]
    named = ", ".join(f"{share:.0%} {language}" for language, share in shares.items())
    lines = [
        f"The words are {named or 'nearly all of undetermined language'}. Of "
        f"{counted(counts['all pairs'], 'pair')} of utterances, {counts['between']:,} switch language between the "
        f"two and {counts['target']:,} within the second."
    ]
    if unclear.any():
        lines.append(
            f"{table.loc[unclear, 'n_words'].sum() / total:.1%} of the words are of undetermined or mixed language. "
            f"Here they {_READINGS[facts.details['languages']['undetermined']]}; another --undetermined changes "
            "the counts."
        )
    return lines


LANGUAGES_SECTION = Section(
    _language_findings,
    question="Which languages are spoken, and how often do speakers switch?",
    ours={"languages": "language", "switch_counts": "switch"},
)
