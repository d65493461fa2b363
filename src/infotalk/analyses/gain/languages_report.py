"""Which languages are spoken, and how often speakers switch."""

from typing import TYPE_CHECKING

from infotalk.analyses.gain.switches import is_undetermined
from infotalk.report.section import Facts, Section
from infotalk.report.wording import counted

if TYPE_CHECKING:
    pass

_READINGS = {
    "previous": "carry on the previous language",
    "own": "count as a language of their own",
    "first": "take the first language in their tag",
}


def findings(facts: Facts) -> list[str]:
    table, counts = facts.tables["languages"], facts.tables["switch_counts"].set_index("switch")["n_pairs"]
    unclear, total = is_undetermined(table["language"].astype("str")), table["n_words"].sum()
    shares = table[~unclear].groupby("language")["n_words"].sum().nlargest(4) / total
    shares = shares[shares >= 0.005]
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


SECTION = Section(
    findings,
    question="Which languages are spoken, and how often do speakers switch?",
    ours={"languages": "language", "switch_counts": "switch"},
)
