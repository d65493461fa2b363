"""How much the previous utterance helps, how much of that any utterance would give, and at switches."""

from typing import TYPE_CHECKING, Any

from infotalk.report.claims import claim_lines, claims_of, compared, difference, pick
from infotalk.report.section import COLOURS, GREY, Facts, Lines, Plot, Section
from infotalk.report.wording import counted, model_name
from infotalk.store.records import Details
from infotalk.store.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def reply_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    how = pick(way, "more or less", "more", "less")
    claimed = f"the previous utterance helps {how} than another of its length from the same dialogue"
    return claimed, f"in bits a token on a sample, {difference(row)}"


def switch_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    where = "at an utterance's start" if row.label == "first" else "within an utterance"
    return f"adjusted gain {where} {compared(way)} usual where the language switches", difference(row)


def findings(facts: Facts) -> Lines:
    tokens = facts.tables["tokens"]
    first = tokens.loc[tokens["token_index"] == 1, "ig"]
    lines: Lines = [
        f"Seeing the previous utterance lowers the uncertainty of {facts.details['gain']['model']['name']} by "
        f"{tokens['ig'].mean():.2f} bits a token on average; the gain at first tokens is {first.mean():.2f} "
        f"({counted(len(first), 'pair')} of utterances)."
    ]
    if "gain_control" in facts.tables:
        sample = facts.tables["gain_control"].iloc[0]  # the gain is never told without it
        lines[0] = f"{lines[0]}" + (
            f" On a sample of {counted(sample['n_tokens'], 'token')}, the real context gives {sample['observed']:.2f} "
            f"bits and an utterance from another dialogue {sample['control_mean']:.2f}."
        )
    return lines + claim_lines(claims_of(facts.tables, "gain"), facts)


def methods(facts: Facts) -> str:
    tested = set(claims_of(facts.tables, "gain").dropna(subset="p")["claim"])
    tests = {
        "gain": " It was tested against the gain from another utterance of the same dialogue.",
        "switch": " Words at a switch of language were set against words in like places that did not switch.",
    }
    return (
        f"Contextual information gain (Noble & Khan, n.d.) was the fall in the entropy of "
        f"{model_name(facts.details['gain']['model'])} at each token when it saw the previous utterance."
    ) + "".join(told for kind, told in tests.items() if kind in tested)


def _by_position(figure: "Figure", tables: Tables, details: Details) -> None:
    by_position, axes = tables["tokens"].groupby("token_index"), figure.subplots()
    means = by_position[["ig", "ig_pseudo"]].mean()
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.errorbar(
        means.index, means["ig"], by_position["ig"].std(ddof=0), fmt="o-", elinewidth=0.8, label="real context"
    )
    pseudo = means["ig_pseudo"].where(by_position["ig_pseudo"].count() >= 10)
    if pseudo.notna().any():
        axes.plot(pseudo, "s--", markersize=4, label="context from another dialogue (sample)")
    axes.set(xlabel="Token position", ylabel="Information gain (bits)")
    axes.locator_params("x", integer=True)
    axes.legend()


def _by_switch(figure: "Figure", tables: Tables, details: Details) -> None:
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (place, cells) in zip(panels, tables["switches"].groupby("tokens"), strict=True):
        axes.axhline(0, color=GREY, linewidth=0.8)
        for switch, label in ((False, "same language"), (True, "token is a switch")):
            rows = cells[cells["switch_at_token"] == switch]
            x = rows["switch_in_context"] + 0.2 * switch - 0.1
            axes.vlines(x, rows["low"], rows["high"], color=COLOURS[switch])
            axes.plot(x, rows["ig_adjusted"], "os"[switch], color=COLOURS[switch], label=label)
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
