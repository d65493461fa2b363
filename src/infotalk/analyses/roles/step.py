"""The `roles` step: who carries the talk, and how that changes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from infotalk.analyses.information.spec import Analysed
from infotalk.analyses.information.values import numbers
from infotalk.analyses.roles.formulas import TENTHS, by_tenth, lasting_lead, turns_before
from infotalk.analyses.roles.spec import DOMINANCE, SHARE, SHARE_CHANGE
from infotalk.analyses.trends.flow import bits_column
from infotalk.corpus.words import count_words
from infotalk.engine.run import Run
from infotalk.engine.units import independent_units
from infotalk.stats.claims import LEVEL, Claim
from infotalk.stats.units import Units, weakest

_MEASURES = ("share_of_words", "share_of_bits", "value")
_MOST_ROLES = 6  # Only so many get claims, since every further claim weakens the others in the correction.
_ROUNDING = 1e-6  # A smaller part of an utterance in a tenth is only rounding at the tenth's edge.
_TENTHS = np.arange(1, TENTHS + 1)
_INNER = (_TENTHS > 1) & (_TENTHS < TENTHS)
# The tenths of a stretch, and those that it is set against. Openings and closes are often scripted, and stand apart.
_STRETCHES = {
    "second half": (_INNER & (_TENTHS > 5), _INNER & (_TENTHS <= 5)),
    "first tenth": (_TENTHS == 1, _INNER),
    "last tenth": (_TENTHS == TENTHS, _INNER),
}


def roles_of(run: Run) -> pd.Series | None:
    """Each utterance's role, if several dialogues have speakers in different roles."""
    table = run.utterances
    if "role" not in table or (table.groupby("dialogue")["role"].nunique() > 1).sum() < 2:
        return None
    return table["role"].astype("str")


def claimed_roles(run: Run) -> list[str]:
    """The roles that say most, in that order."""
    if (roles := roles_of(run)) is None:
        return []
    words = count_words(run.utterances["text"]) if "text" in run.utterances else 1
    return list(pd.Series(words, roles.index).groupby(roles).sum().nlargest(_MOST_ROLES).index)


@dataclass(frozen=True)
class _RoleTalk:
    """A row an utterance: its `dialogue`, its `speaker`, the `role` that it counts for, and its `words`."""

    rows: pd.DataFrame

    def codes(self, column: str) -> np.ndarray:
        return pd.factorize(self.rows[column])[0]

    def totals(self, amounts: np.ndarray) -> pd.DataFrame:
        """A row for each role of each dialogue, and a column for each tenth."""
        groups = self.rows.groupby(["dialogue", "role"], sort=False, dropna=False)
        words = self.rows["words"].to_numpy()
        sums = by_tenth(self.codes("dialogue"), words, groups=groups.ngroup().to_numpy(), amounts=amounts)
        return pd.DataFrame(sums, groups.size().index, _TENTHS)

    def shares(self, amounts: np.ndarray | None = None) -> pd.DataFrame:
        totals = self.totals(self.rows["words"].to_numpy() if amounts is None else amounts)
        return totals / totals.groupby("dialogue", sort=False).transform("sum")

    def means(self, values: np.ndarray) -> pd.DataFrame:
        weights = self.totals(np.isfinite(values))
        return self.totals(values) / weights.where(weights > _ROUNDING)

    def without_first_and_last_turn(self) -> "_RoleTalk":
        before, after = turns_before(self.codes("dialogue"), self.codes("speaker"))
        return _RoleTalk(self.rows[(before > 0) & (after > 0)])


def _of_role(table: pd.DataFrame, role: str) -> pd.DataFrame:
    return table[table.index.get_level_values("role") == role].droplevel("role")


def _by_role(cells: pd.DataFrame, units: Units) -> pd.DataFrame:
    """Means over dialogues, with their intervals."""
    rows = []
    for (role, tenth), part in cells.groupby(["role", "tenth"]):
        part = part.droplevel(["role", "tenth"])
        row = {"role": role, "tenth": tenth, "n_dialogues": part.index.isin(units.dialogues).sum()}
        for name in _MEASURES:
            bounded = units.mean(part[name]).effect[:3]
            ends = np.clip(bounded, 0, 1) if name.startswith("share") else bounded
            row |= dict(zip((name, f"{name}_low", f"{name}_high"), ends, strict=True))
        rows.append(row)
    return pd.DataFrame(rows)


def _course(run: Run, talk: _RoleTalk, column: str) -> pd.DataFrame:
    parts = {"value": talk.means(numbers(run, column))}
    if "text" in run.utterances:
        parts["share_of_words"] = talk.shares()
    if bits := bits_column(run, column):
        parts["share_of_bits"] = talk.shares(numbers(run, bits))
    cells = pd.DataFrame({name: part.rename_axis(columns="tenth").stack() for name, part in parts.items()})
    cells = cells.reindex(columns=list(_MEASURES))
    if roles_of(run) is None:
        course = cells.reset_index().assign(speaker=lambda rows: rows["role"], n_dialogues=1)
    else:
        course = _by_role(cells, independent_units(run))
    bounded = [name + end for name in _MEASURES for end in ("", "_low", "_high")]
    return course.reindex(columns=["role", "tenth", *bounded, "n_dialogues", *course.filter(["dialogue", "speaker"])])


def _change(
    claim: Claim, versions: list[pd.DataFrame], units: Units, *, stretch: np.ndarray, others: np.ndarray
) -> Claim:
    """The change in a share, which must hold in all versions of the talk. To be negligible, it must be so in all.

    The shares that are stated are those of the version whose test is the weakest, so that they differ by its estimate.
    """
    changes = [_mean_over(shares, stretch) - _mean_over(shares, others) for shares in versions]
    tests = list(map(units.mean, changes))
    weaker = weakest(*tests)
    used = int(np.argmax([test.effect.difference == weaker.effect.difference for test in tests]))
    if weaker.effect.p >= LEVEL:
        low, high = min(test.effect.low for test in tests), max(test.effect.high for test in tests)
        weaker = weaker._replace(effect=weaker.effect._replace(low=low, high=high))
    observed = units.mean(_mean_over(versions[used], stretch).where(changes[used].notna())).effect.difference
    return claim._replace(test=weaker, observed=observed, expected=observed - weaker.effect.difference)


def _mean_over(shares: pd.DataFrame, tenths: np.ndarray) -> pd.Series:
    return shares.loc[:, tenths].mean(axis=1)


def _against_equal(claim: Claim, units: Units, *, shares: pd.Series, equal: pd.Series) -> Claim:
    observed = units.mean(shares).effect.difference
    test = units.mean(shares - equal)
    return claim._replace(test=test, observed=observed, expected=observed - test.effect.difference)


def _role_claims(talk: _RoleTalk, roles: list[str], units: Units) -> Iterator[Claim]:
    """Whether a role's speakers say more than their number would give, and more in one stretch than in the rest."""
    speakers = talk.rows.groupby(["dialogue", "role"], dropna=False)["speaker"].nunique()
    equal = (speakers / speakers.groupby("dialogue").transform("sum")).loc[lambda share: share < 1]
    shares = talk.shares().reindex(equal.index)
    # Whoever speaks first or last has more of that end for it, so a change must also hold without those turns.
    trimmed = talk.without_first_and_last_turn()
    trimmed_shares = trimmed.shares() if len(trimmed.rows) else shares * np.nan
    if talk.rows["role"].nunique(dropna=False) == 2:
        roles = roles[:1]  # The second role's claims would only mirror the first's.
    for role in roles:
        own = _of_role(shares, role)
        claim = Claim(SHARE, "share_of_words", levels={"by": "role", "level_a": role})
        yield _against_equal(claim, units, shares=own.mean(axis=1), equal=_of_role(equal, role))
        for name, (stretch, others) in _STRETCHES.items():
            change = claim._replace(kind=SHARE_CHANGE, label=name)
            yield _change(change, [own, _of_role(trimmed_shares, role)], units, stretch=stretch, others=others)


def _dominance(talk: _RoleTalk, units: Units) -> Iterator[Claim]:
    leads = lasting_lead(talk.codes("dialogue"), talk.codes("speaker"), talk.rows["words"].to_numpy())
    if len(leads):
        leads = leads.set_axis(talk.rows["dialogue"].unique()[leads.index])
        yield _against_equal(Claim(DOMINANCE, "top_share"), units, shares=leads["share"], equal=leads["equal"])


def _add_leaders(run: Run) -> None:
    speakers = run.tables["speakers"]
    shares = speakers["n_words"] / speakers.groupby("dialogue")["n_words"].transform("sum")
    leaders = speakers[["dialogue"]].assign(top_speaker=speakers["speaker"], top_share=shares).dropna()
    leaders = leaders.sort_values("top_share", ascending=False, kind="stable").drop_duplicates("dialogue")
    run.add_columns("dialogues", leaders)


def add_roles(run: Run) -> Analysed:
    """Add the `course` of the talk by role, or else by speaker, and each dialogue's most talkative speaker."""
    run.need("flow")
    table = run.utterances
    column = run.details["flow"]["value"]
    roles = roles_of(run)
    words = count_words(table["text"]) if "text" in table else 1
    counts_for = table["speaker"] if roles is None else roles
    talk = _RoleTalk(table[["dialogue", "speaker"]].assign(role=counts_for, words=words))
    run.put("course", _course(run, talk, column))
    if "text" in table:
        _add_leaders(run)
        units = independent_units(run)
        if roles is not None:
            run.claim(_role_claims(talk, claimed_roles(run), units))
        # Equal shares by role do not rule this out: labels such as SPEAKER_00 fall on the talkative at random.
        run.claim(_dominance(talk, units))
    return {"value": column}
