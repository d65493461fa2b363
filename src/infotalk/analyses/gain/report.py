"""How much the previous utterance helps, and how often the language switches."""

from typing import TYPE_CHECKING, Any

from infotalk.analyses.gain.formulas import is_undetermined
from infotalk.report.claims import claim_lines, claims_of, compared, difference, pick
from infotalk.report.section import COLOURS, GREY, Facts, Lines, Plot, Section
from infotalk.report.wording import counted, model_name
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_LANGUAGES = 4  # that a sentence names
_LEAST_SHARE = 0.005  # A smaller share of the words would be written as 0%.
_FEWEST_SAMPLED = 10  # The mean of fewer tokens at a position is too noisy to draw.
_READINGS = {
    "previous": "carry on the previous language",
    "own": "count as a language of their own",
    "first": "take the first language in their tag",
}


def reply_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    how = pick(way, "more or less", "more", "less")
    claimed = f"the previous utterance helps {how} than another of its speaker's, and than a stranger's"
    return claimed, f"in bits a token on a sample, in the weaker test, {difference(row)}"


def switch_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    where = "at an utterance's start" if row.label == "first" else "within an utterance"
    return f"adjusted gain {where} {compared(way)} usual where the language switches", difference(row)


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
        "gain": " It had to differ from the gain after another utterance of the same speaker, and after a stranger's.",
        "switch": " Words at a switch of language were set against words in like places that did not switch.",
    }
    return (
        f"Contextual information gain (Noble & Khan, n.d.) was the fall in the entropy of "
        f"{model_name(facts.details['gain']['model'])} at each token when it saw the previous utterance."
    ) + "".join(sentence for kind, sentence in tests.items() if kind in tested)


def _by_position(figure: "Figure", tables: Tables, details: Details) -> None:
    axes = figure.subplots()
    by_position = tables["tokens"].groupby("token_index")
    means = by_position[["ig", "ig_pseudo"]].mean()
    axes.axhline(0, color=GREY, linewidth=0.8)
    spread = by_position["ig"].std(ddof=0)
    axes.errorbar(means.index, means["ig"], spread, fmt="o-", elinewidth=0.8, label="real context")
    pseudo = means["ig_pseudo"].where(by_position["ig_pseudo"].count() >= _FEWEST_SAMPLED)
    if pseudo.notna().any():
        axes.plot(pseudo, "s--", markersize=4, label="context from another dialogue (sample)")
    axes.set(xlabel="Token position", ylabel="Information gain (bits)")
    axes.locator_params("x", integer=True)
    axes.legend()


def _by_switch(figure: "Figure", tables: Tables, details: Details) -> None:
    series = [(False, "same language", -0.1, "o", COLOURS[0]), (True, "token is a switch", 0.1, "s", COLOURS[1])]
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (place, cells) in zip(panels, tables["switches"].groupby("tokens"), strict=True):
        axes.axhline(0, color=GREY, linewidth=0.8)
        for is_switch, label, shift, marker, colour in series:
            rows = cells[cells["switch_at_token"] == is_switch]
            x = rows["switch_in_context"] + shift
            axes.vlines(x, rows["low"], rows["high"], color=colour)
            axes.plot(x, rows["ig_adjusted"], marker, color=colour, label=label)
        axes.set_xticks([0, 1], ["no switch in context", "switch in context"])
        axes.set(title=f"{place.capitalize()} tokens", xlim=(-0.5, 1.5))
    panels[0].set_ylabel("Adjusted gain (SD)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)


SECTION = Section(
    findings,
    methods,
    question="How much does the previous utterance narrow what may come next?",
    plots=(
        Plot("gain_by_position", "Mean gain by token position; bars are one SD.", ("tokens",), _by_position),
        Plot("gain_by_switch", "Adjusted gain by switch of language, with 95% intervals.", ("switches",), _by_switch),
    ),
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
