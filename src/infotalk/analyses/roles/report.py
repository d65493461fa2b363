"""Who carries the talk, and how that changes."""

from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.information.word_noun import word_noun
from infotalk.analyses.pairs.formulas import participation_equality
from infotalk.analyses.roles.figures import PLOTS
from infotalk.report.claims import Worded, claim_lines, claims_of, either
from infotalk.report.section import Facts, Line, Lines, Section
from infotalk.report.sizes import difference_of_shares, in_points
from infotalk.report.wording import capitalised, counted, listed, percent, titled
from infotalk.store.records import Details
from infotalk.store.tables import Tables

_NAMED = 6  # Only so many roles or speakers have a colour and a marker that can be told apart.
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_NO_ROLES = "The speakers have no roles, so their shares cannot be averaged over dialogues. Add a role column for that."
_FEW_ROLES = "Shares are not averaged by role, since that takes two dialogues whose speakers have different roles."
_UNEQUAL = "some speakers say more than others"
_STRETCHES = {
    "second half": "in the second half of a dialogue than in the first, opening and close aside",
    "first tenth": "in the first tenth of a dialogue than in its middle",
    "last tenth": "in the last tenth of a dialogue than in its middle",
}


def _words(tables: Tables, details: Details) -> str:
    return f"{word_noun(tables, details)}s"


def share_wording(row: Any, way: int, facts: Facts) -> Worded:
    words = _words(facts.tables, facts.details)
    claimed = f"{titled('role', row.level_a)} has {either(way)} than an equal share of the {words}"
    return Worded(claimed, difference_of_shares(row), in_points, usual=_UNEQUAL)


def share_change_wording(row: Any, way: int, facts: Facts) -> Worded:
    words = _words(facts.tables, facts.details)
    claimed = f"{titled('role', row.level_a)} has {either(way)} of the {words} {_STRETCHES[row.label]}"
    return Worded(claimed, difference_of_shares(row), in_points)


def dominance_wording(row: Any, way: int, facts: Facts) -> Worded:
    leader = "the speaker who says most in one half of a dialogue"
    claimed = f"{leader} has {either(way)} than an equal share of the other half"
    return Worded(claimed, difference_of_shares(row), in_points, usual=_UNEQUAL if way > 0 else None)


def _who(course: pd.DataFrame) -> str:
    """The column that names the course's lines."""
    return "speaker" if "speaker" in course else "role"


def _is_one_course(course: pd.DataFrame) -> bool:
    """Whether the rows are those of roles or of one dialogue's speakers, and not of each dialogue's own speakers."""
    return "dialogue" not in course or course["dialogue"].nunique() <= 1


def _overall(course: pd.DataFrame) -> pd.DataFrame:
    """Each role's or speaker's shares in the dialogues that have them. Those who say most in all come first.

    Every tenth has as many words, so the mean of the tenths is the whole's share.
    """
    means = course.groupby(_who(course))[["share_of_words", "share_of_bits", "n_dialogues"]].mean()
    return means.iloc[np.argsort(-(means["share_of_words"] * means["n_dialogues"]), kind="stable")]


def _speakers(tables: Tables) -> pd.DataFrame:
    """The speakers who are not alone in their dialogue, with their `share` of the words, the largest first."""
    speakers = tables["speakers"].filter(["dialogue", "speaker", "role"]).assign(talk=tables["speakers"]["n_words"])
    dialogues = speakers.groupby("dialogue")["talk"]
    speakers = speakers.assign(share=speakers["talk"] / dialogues.transform("sum"))[dialogues.transform("size") > 1]
    return speakers.dropna(subset="share").sort_values("share", ascending=False, kind="stable")


def _if_absent(row: pd.Series, n_dialogues: int) -> str:
    """A role's share is that of the dialogues that have it, so such shares can add up to more than the whole."""
    n = round(row["n_dialogues"])
    return f" in the {counted(n, 'dialogue')} with that role" if n < n_dialogues else ""


def _who_says_what(course: pd.DataFrame, words: str) -> list[str]:
    """The shares of the whole, and then the course of the largest."""
    shares = _overall(course).dropna(subset="share_of_words")  # A role may come only in dialogues without words.
    if shares.empty:
        return [f"The dialogues that have roles have no {words}, so no role has a share of them."]
    # In each dialogue the shares add up to 1, so this is the number of dialogues.
    n_dialogues = round((shares["share_of_words"] * shares["n_dialogues"]).sum())
    (name, first), *others = shares.head(_NAMED).iterrows()
    opening = f"Here {name}" if _who(course) == "speaker" else f"In the average dialogue, {titled('role', name)}"
    bits = "" if pd.isna(first["share_of_bits"]) else f" and {percent(first['share_of_bits'])} of the information"
    rest = [f"{other} ({percent(row['share_of_words'])}{_if_absent(row, n_dialogues)})" for other, row in others]
    if len(shares) > _NAMED:
        rest.append(f"{len(shares) - _NAMED:,} more")
    the_rest = listed(rest) if rest else "speakers without a role"
    by_tenth = course[course[_who(course)] == name].set_index("tenth")["share_of_words"]
    return [
        f"{opening} has {percent(first['share_of_words'])} of the {words}{bits}"
        f"{_if_absent(first, n_dialogues)}; the other {words} go to {the_rest}.",
        f"The share of {name} is {percent(by_tenth[1])} in the first tenth and {percent(by_tenth[10])} in the last; "
        f"in between it {_span(by_tenth.iloc[1:-1])}.",
    ]


def _span(body: pd.Series) -> str:
    """The extremes of a share in the inner tenths. The ends alone would often show only who opens and who closes."""
    if percent(body.min()) == percent(body.max()):
        return f"stays at {percent(body.max())}"
    lowest, highest = (_ORDINALS[tenth - 1] for tenth in (body.idxmin(), body.idxmax()))
    return f"is lowest in the {lowest} ({percent(body.min())}) and highest in the {highest} ({percent(body.max())})"


def _dominant(speakers: pd.DataFrame, words: str, *, by_role: bool) -> str:
    leaders = speakers.drop_duplicates("dialogue")
    equality = participation_equality(speakers)
    scale = "where 0 is a monologue and 1 is equal shares"
    if len(leaders) == 1:
        return f"The equality of the speakers' shares is {equality.iloc[0]:.2f}, {scale}."
    top = leaders.iloc[0]
    leading = ""
    if by_role and len(counts := leaders["role"].value_counts()):
        role = capitalised(titled("role", counts.index[0]))
        leading = f"{role} says most in {counts.iloc[0]:,} of {len(leaders):,} dialogues. "
    return (
        f"{leading}A dialogue's most talkative speaker has {leaders['share'].mean():.0%} of the {words} on average, "
        f'and at most {top["share"]:.0%}: speaker "{top["speaker"]}" in the dialogue "{top["dialogue"]}". '
        f"Equality is {equality.mean():.2f} on average, {scale}."
    )


def findings(facts: Facts) -> Lines:
    course, words = facts.tables["course"], _words(facts.tables, facts.details)
    if not facts.has("dialogues", "top_share"):
        return ["The input has no words to share out. The course table has the value in each tenth of a dialogue."]
    if (speakers := _speakers(facts.tables)).empty:
        return [f"No dialogue has {words} from more than one speaker."]
    dominant = _dominant(speakers, words, by_role=_who(course) == "role" and "role" in speakers)
    why_not = _FEW_ROLES if facts.has("speakers", "role") else _NO_ROLES
    lines: Lines = [*_who_says_what(course, words), dominant] if _is_one_course(course) else [dominant, why_not]
    lines[0] = Line(str(lines[0]), leads=len(facts.tables["dialogues"]) == 1)
    return lines + claim_lines(claims_of(facts.tables, "roles"), facts, n_others=4)


def methods(facts: Facts) -> str:
    if not facts.has("course", "share_of_words") or _speakers(facts.tables).empty:
        return ""
    kinds = set(claims_of(facts.tables, "roles").dropna(subset="p")["claim"])
    tests = {
        "share": " A role's share was tested against its speakers' equal share.",
        "share_change": " A change in it (tenths 6 to 9 against 2 to 5; the first and the last against 2 to 9) had to "
        "hold also without each dialogue's first and last turn, and we report the weaker test.",
        "dominance": " Dominance was the share, in one half of the turns, of whoever said most in the other half.",
    }
    return (
        f"Each dialogue was cut into tenths of its {_words(facts.tables, facts.details)}, and each "
        f"{_who(facts.tables['course'])}'s share was taken in each. Equality was the entropy of the speakers' shares "
        "over its maximum."
    ) + "".join(sentence for kind, sentence in tests.items() if kind in kinds)


SECTION = Section(
    findings,
    methods,
    question="Who says how much, and how does that change as a dialogue goes on?",
    plots=PLOTS,
    terms=(
        ("equal share", r"an equal share", "What each speaker would have if all of a dialogue's said as much."),
        (
            "of the information",
            r"% of the information",
            "A share of the bits: of how much the talk surprises the model.",
        ),
    ),
)
