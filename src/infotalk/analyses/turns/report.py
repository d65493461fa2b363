"""What speakers do with their turns, how they time them, and who takes up whom."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from infotalk.analyses.pairs.formulas import FEWEST_REPLIES
from infotalk.analyses.turns.marks import KINDS
from infotalk.analyses.turns.timing import DEEP_OVERLAP
from infotalk.analyses.turns.uptake import ENOUGH, STEM
from infotalk.report.claims import claim_lines, claims_of, difference, pick
from infotalk.report.section import GREY, Facts, Lines, Plot, Section, speaker_colours
from infotalk.report.wording import counted, listed
from infotalk.store.records import Details
from infotalk.store.tables import SPEAKER, Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PLURALS = dict(zip(KINDS, ("backchannels", "questions", "requests for repair", "interruptions"), strict=True))
_MOST_NAMED, _MOST_DRAWN = 6, 10  # roles or speakers
_SIDES = ["speaker", "source"]
_LONGEST_NAME = 22


def uptake_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    how = pick(way, "more or less", "more", "less")
    who, whose = ("replies", "the") if pd.isna(row.level_a) else (f"replies by {row.level_a}", f"{row.level_b}'s")
    turn = f"{whose} turn before" if pd.isna(row.level_a) else f"{whose} turn"
    control = "replies at that point of other dialogues" if row.control == "strangers" else "the speaker's other turns"
    return f"{who} take up {how} of {turn} than {control} would, at equal length", difference(row)


def role_wording(row: Any, way: int, facts: Facts) -> tuple[str, str]:
    others = "the others'" if pd.isna(row.level_b) else f"{row.level_b}'s"
    share = f"a {pick(way, 'larger or smaller', 'larger', 'smaller')} share of {row.level_a}'s"
    if row.measure == "overlap_rate":
        claimed = f"{share} turns than of {others} start in overlap"
    else:
        claimed = f"{_PLURALS[row.measure.removesuffix('_rate')]} are {share} utterances than of {others}"
    points = {name: 100 * getattr(row, name) for name in ("estimate", "low", "high", "observed", "expected")}
    return claimed, f"mean percent over dialogues, {difference(row._replace(**points))}"


def _percent(share: float) -> str:
    return "under 0.1%" if 0 < share < 0.0005 else f"{share:.1%}" if 0 < share < 0.095 else f"{share:.0%}"


def _parties(tables: Tables) -> tuple[str, pd.DataFrame] | None:
    """Whom the sentences name, each `role` or one dialogue's `speaker`; and the rows of the most talkative."""
    if "turn_taking" in tables and len(tables["turn_taking"]) > 1:
        by, table = "role", tables["turn_taking"]
    elif len(tables["dialogues"]) == 1:
        by, table = "speaker", tables["speakers"]
    else:
        return None
    return by, table.nlargest(_MOST_NAMED, "n_utterances").set_index(by)


def _rates(row: pd.Series) -> list[str]:
    return [f"{_percent(rate)} {_PLURALS[kind]}" for kind in KINDS if pd.notna(rate := row[f"{kind}_rate"])]


def _timing(row: pd.Series) -> list[str]:
    medians = [
        f"{name} {row[f'{name}_seconds']:.2f} s" for name in ("gap", "overlap") if pd.notna(row[f"{name}_seconds"])
    ]
    in_overlap = [f"{_percent(row['overlap_rate'])} of turns start in overlap"] if pd.notna(row["overlap_rate"]) else []
    return in_overlap + [f"median {' and '.join(medians)}"] * bool(medians)


def _overall(facts: Facts) -> list[str]:
    table = facts.tables["utterances"]
    marks = {kind: table[f"is_{kind}"].dropna() for kind in KINDS}
    counts = [
        f"{_PLURALS[kind]} {_percent(one.mean())} ({one.sum():,}{f' of {len(one):,}' * (len(one) < len(table))})"
        for kind, one in marks.items()
        if len(one)
    ]
    lines = [f"As shares of the utterances: {listed(counts)}."] * bool(counts)
    reasons: dict[str, list[str]] = {}
    for name, why in facts.details["turns"]["left_out"].items():
        reasons.setdefault(why, []).append(_PLURALS[name.removeprefix("is_")])
    return lines + [f"{listed(kinds).capitalize()} could not be marked, since {why}." for why, kinds in reasons.items()]


def _matrix(tables: Tables) -> tuple[str | None, pd.DataFrame]:
    """The dialogue that is shown, or None for roles over all of them; and each `speaker`'s mean for each `source`."""
    uptake, parties, name = tables["uptake"].dropna(subset="beyond_chance"), _parties(tables), None
    if parties and parties[0] == "role":
        role_of = tables["speakers"].set_index(SPEAKER)["role"]
        uptake = uptake.assign(**{side: uptake.join(role_of, on=["dialogue", side])["role"] for side in _SIDES})
    elif len(uptake):
        name = uptake.groupby("dialogue", sort=False)["n_replies"].sum().idxmax()
        uptake = uptake[uptake["dialogue"] == name]
    totals = uptake.assign(total=uptake["beyond_chance"] * uptake["n_replies"]).groupby(_SIDES)
    sums = totals[["n_replies", "total"]].sum()
    sums = sums[sums["n_replies"] >= FEWEST_REPLIES]
    return name, sums.assign(beyond_chance=sums["total"] / sums["n_replies"]).reset_index()


def _extremes(tables: Tables) -> list[str]:
    name, cells = _matrix(tables)
    if len(cells) < 2:
        return []
    where = "Over all dialogues" if name is None else f"In {name}, the dialogue with the most replies"
    where = where if len(tables["dialogues"]) > 1 else "In this dialogue"
    low, high = (
        f"{row.speaker} answers {row.source} ({row.beyond_chance:+z.3f}, {counted(row.n_replies, 'reply', 'replies')})"
        for row in cells.sort_values("beyond_chance").iloc[[0, -1]].itertuples()
    )
    return [
        f"{where}, uptake beyond the speaker's other turns is highest where {high} and lowest where {low}. "
        f"That order is of pairs with {FEWEST_REPLIES} or more replies, and is not tested."
    ]


def findings(facts: Facts) -> Lines:
    lines, claims = _overall(facts), claims_of(facts.tables, "turns")
    if parties := _parties(facts.tables):
        table = facts.tables["utterances"]
        n_marked = table[[f"is_{kind}" for kind in KINDS]].notna().any(axis=1).groupby(table[parties[0]]).sum()
        for name, row in parties[1].iterrows():
            if parts := [listed(rates) for rates in [_rates(row)] if rates] + _timing(row):
                lines.append(
                    f"Of {name}'s {counted(n_marked[name] or row['n_utterances'], 'utterance')}: {'; '.join(parts)}."
                )
    elif len(gaps := facts.tables["utterances"][["gap_seconds", "overlap_seconds"]].dropna(how="all")):
        share = gaps["overlap_seconds"].notna().mean() if facts.has("speakers", "overlap_rate") else np.nan
        timing = _timing(pd.Series({**gaps.median(), "overlap_rate": share}))
        lines.append(f"At {counted(len(gaps), 'change')} of speaker, {'; '.join(timing)}.")
    of_uptake = claims[claims["claim"] == "uptake"]
    # The figure has a team's many pairs. Telling one that was not found would hide those that were.
    n_told = 3 if len(of_uptake) <= 3 else 1
    n_found = (of_uptake["verdict"] == "found").sum()
    return [
        *lines,
        *claim_lines(claims[claims["claim"] == "role_turns"].sort_values("p"), facts, n_others=1, n_found=4),
        *claim_lines(of_uptake, facts, n_others=int(n_found <= n_told), n_found=n_told),
        *_extremes(facts.tables),
    ]


def methods(facts: Facts) -> str:
    about, tested = facts.details["turns"], set(claims_of(facts.tables, "turns").dropna(subset="p")["claim"])
    known = [kind for kind in KINDS if facts.has("utterances", f"is_{kind}")]
    labelled = [_PLURALS[kind] for kind in known if f"is_{kind}" in about["labelled"]]
    found = [kind for kind in known if f"is_{kind}" not in about["labelled"]]
    by_words = [_PLURALS[kind] for kind in found if kind != "interruption"]
    lists = "our own word lists" if about["own_words"] else "word lists"
    sentences = {
        f"{listed(labelled or ['']).capitalize()} were taken from the corpus's labels.": labelled,
        f"{listed(by_words or ['']).capitalize()} were detected by rule, from {lists}, any punctuation and the "
        "preceding utterance.": by_words,
        f"An interruption took the floor at least {DEEP_OVERLAP} s before its holder stopped.": "interruption" in found,
        f"Uptake (after Demszky et al., 2021) was the share of a turn's words, cut to {STEM} letters and weighted by "
        "inverse frequency over turns, that the reply repeated, "
        f"with {ENOUGH} words counting as the whole of a longer turn.": facts.has("uptake", "uptake"),
        "It had to exceed that of the speaker's other turns of like length, and that of replies at the same point of "
        "other dialogues.": "uptake" in tested,
        "A role's rates were set against those of the others in the same dialogue.": "role_turns" in tested,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def _names(labels: pd.Index) -> list[str]:
    return [name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…" for name in map(str, labels)]


def _uptake_matrix(figure: "Figure", tables: Tables, details: Details) -> None:
    name, cells = _matrix(tables)
    if not len(cells):
        return
    talk = cells.melt("n_replies", _SIDES).groupby("value")["n_replies"].sum()
    names = talk.nlargest(_MOST_DRAWN).index.sort_values()
    matrix = cells.pivot(index="speaker", columns="source", values="beyond_chance").reindex(names, columns=names)
    axes, limit = figure.add_subplot(), max(0.01, cells["beyond_chance"].abs().max())
    image = axes.imshow(matrix, cmap="RdBu", vmin=-limit, vmax=limit, aspect="auto")
    for (row, column), value in np.ndenumerate(matrix.to_numpy()):
        if not np.isnan(value):
            colour = "white" if abs(value) > 0.6 * limit else "black"
            axes.text(column, row, f"{value:z.3f}", ha="center", va="center", color=colour, size=8)
    axes.set_xticks(range(len(names)), _names(names), rotation=20, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), _names(names))
    axes.set(xlabel="Whose turn is answered", ylabel="Who replies", title=(name or "")[:60])
    figure.colorbar(image, label="Uptake beyond chance")


def _offsets(figure: "Figure", tables: Tables, details: Details) -> None:
    table, parties = tables["utterances"], _parties(tables)
    offsets = table["gap_seconds"].fillna(-table["overlap_seconds"]).dropna()
    if len(offsets) < FEWEST_REPLIES:
        return
    whose = {name: offsets[table[parties[0]] == name] for name in parties[1].index} if parties else {"all": offsets}
    whose = {name: own for name, own in whose.items() if len(own)}
    axes, colours = figure.add_subplot(), speaker_colours(parties[1].index if parties else whose)
    lines = [axes.ecdf(own, color=colours[name]) for name, own in whose.items()]
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set(
        xlim=(min(offsets.quantile(0.01), 0) - 0.1, max(offsets.quantile(0.97), 0) + 0.1),
        xlabel="Seconds since the partner stopped: overlap to the left of 0, gap to the right",
        ylabel="Share of turns that have started",
    )
    if parties:
        axes.legend(lines, _names(pd.Index(whose)), loc="lower right")


SECTION = Section(
    findings,
    methods,
    question="Who asks, who listens, who cuts in, and who takes up whom?",
    plots=(
        Plot(
            "uptake_matrix",
            "Who takes up whom, beyond their other turns of like length: by role, or in the dialogue with the most "
            f"replies. A cell of under {FEWEST_REPLIES} replies is blank.",
            ("uptake",),
            _uptake_matrix,
        ),
        Plot(
            "gaps_and_overlaps",
            "How many turns have started by each moment after the partner stops. A curve further left is quicker.",
            ("utterances",),
            _offsets,
        ),
    ),
    terms=(
        ("backchannel", r"[Bb]ackchannel", "A listener's “mm-hm” or “right”, which answers no question."),
        (
            "uptake",
            r"\b(uptake|take up \w+ (of|or))\b",
            "The share of a turn's words that the reply repeats; rare words count more.",
        ),
    ),
)
