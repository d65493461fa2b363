"""Running pair measures and their controls. `formulas.py` says how to write one."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.pairs import controls
from infotalk.analyses.pairs.formulas import (
    FEWEST_REPLIES,
    MOST_SPEAKERS,
    WAYS,
    PairMeasure,
    pair_speakers,
    participation_equality,
    speaker_rows,
)
from infotalk.analyses.pairs.spec import MATCHED_PSEUDO, ORDER, PARTNER, SHUFFLE_AND_NEARBY, Controlled, ControlOptions
from infotalk.analyses.pairs.stretches import in_stretches
from infotalk.analyses.pairs.tables import add_controls, add_values, control_columns, have_sides
from infotalk.corpus.words import count_words
from infotalk.engine.run import Run
from infotalk.engine.units import conventions_of, independent_units
from infotalk.errors import Note, OptionError
from infotalk.progress import progress
from infotalk.stats.claims import Claim
from infotalk.stats.controls import Cast, length_classes
from infotalk.stats.units import THESE_DIALOGUES, Units, weakest
from infotalk.store.tables import KEYS, SPEAKER

_DRAWN = {"shuffle": controls.shuffle, "pseudo": controls.pseudo}
_SHORTEST_STRETCH = 2 * (FEWEST_REPLIES + 1)  # turns, so that each of two speakers has enough replies
_NO_STRANGERS = "no other dialogue has another person in that role (and with the same --match) who says enough"
_NEEDS_STRANGERS = "a stranger to compare with, in the same role and with the same --match"


def speaker_attribute(run: Run, name: str, option: str) -> pd.Series:
    """A column's value for each row of `speakers`, from whichever table has it."""
    speakers = run.tables["speakers"][SPEAKER]
    for table in ("speakers", "dialogues", "utterances"):
        if name in run.tables[table]:
            keys = SPEAKER if table != "dialogues" else ["dialogue"]
            values = run.tables[table][keys].assign(value=run.tables[table][name]).dropna().drop_duplicates()
            if values.duplicated(keys).any():
                raise OptionError(f"{option} names {name!r}, which changes within a speaker's part of a dialogue")
            return speakers.merge(values, "left", on=keys)["value"]
    columns = ", ".join(dict.fromkeys([*run.tables["dialogues"], *run.utterances]))
    raise OptionError(f"{option} names {name!r}, which is no column; --metadata adds some. There are: {columns}")


def speakers_to_pair(run: Run) -> pd.DataFrame:
    """Each speaker's role, participant, amount of talk (words, or else utterances) and its mean `length`."""
    utterances = run.utterances
    table = utterances.filter([*SPEAKER, "role", "participant"])
    talk = count_words(utterances["text"]) if "text" in utterances else 1
    groups = table.assign(talk=talk).groupby(SPEAKER, sort=False)
    totals = groups.first().assign(talk=groups["talk"].sum(), length=groups["talk"].mean()).reset_index()
    speakers = run.tables["speakers"][SPEAKER].merge(totals, "left")
    return speakers.reindex(columns=[*SPEAKER, "role", "participant", "talk", "length"])


def add_pairs(run: Run) -> None:
    """Begin `pairs`, and say how equally each dialogue's speakers take part."""
    speakers = speakers_to_pair(run)
    run.add_columns("pairs", pair_speakers(speakers)[KEYS["pairs"]])
    run.add_measures("dialogues", participation_equality(speakers).reset_index(name="participation_equality"))
    sizes = speakers.groupby("dialogue", sort=False).size()
    run.note(Note("pair measures", name, "it has only one speaker") for name in sizes.index[sizes < 2])
    crowded = f"only its {MOST_SPEAKERS} most talkative speakers are paired"
    run.note(Note("pair measures", name, crowded) for name in sizes.index[sizes > MOST_SPEAKERS])
    if last_set := conventions_of(run, speakers["dialogue"]).max(initial=0):
        why = (
            f"the dialogues fall into {last_set + 1} sets that differ in common words, as with different transcribers "
            "or tasks, so each pair's strangers come from its own set"
        )
        run.note([Note("strangers", "", why)])


def _cast(run: Run, speakers: pd.DataFrame, units: Units) -> Cast:
    matched = [speaker_attribute(run, name, "--match") for name in run.options(ControlOptions).match]
    traits = pd.DataFrame(dict(enumerate([speakers["role"], conventions_of(run, speakers["dialogue"]), *matched])))
    kind = traits.groupby(list(traits), dropna=False).ngroup().to_numpy()
    own_code = len(speakers) + np.arange(len(speakers))
    person = pd.factorize(speakers["participant"])[0]
    # An empty value matches nothing, and the copy of a dialogue is no stranger to it.
    matches_nobody = traits.iloc[:, 1:].isna().any(axis=1) | ~speakers["dialogue"].isin(units.dialogues)
    return Cast(
        dialogue=pd.factorize(speakers["dialogue"])[0],
        person=pd.factorize(np.where(person < 0, own_code, person))[0],
        kind=np.where(matches_nobody, own_code, kind),
    )


def _notes(what: str, pairs: pd.DataFrame, why: str) -> list[Note]:
    return [Note(what, f"{dialogue}: {a} and {b}", why) for dialogue, a, b in pairs[KEYS["pairs"]].to_numpy()]


def _trial(run: Run, measure: PairMeasure, data: Any, *, pairing: controls.Pairing, unit: str) -> controls.Trial:
    """The measure of the pairs that have enough talk, with a note for each value that stays empty."""
    names = np.array(measure.columns)
    if measure.profiles:
        says_enough = np.array([key in data for key in pairing.keys])
        why = measure.why_empty
    else:
        says_enough = np.array([len(rows) >= measure.minimum for rows in pairing.rows])
        too_few = f"fewer than {measure.minimum}" if measure.minimum > 1 else "no"
        why = f"a speaker has {too_few} {unit}"
    enough = says_enough[pairing.pairs["a"]] & says_enough[pairing.pairs["b"]]
    run.note(_notes(", ".join(names), pairing.pairs[~enough], why))
    pairs = pairing.pairs[enough]
    observed = controls.observe(measure, data, replace(pairing, pairs=pairs))
    empty = np.isnan(observed)
    for pattern in np.unique(empty[empty.any(axis=1)], axis=0):
        run.note(_notes(", ".join(names[pattern]), pairs[(empty == pattern).all(axis=1)], measure.why_empty))
    kept = ~empty.all(axis=1)
    return controls.Trial(
        measure=measure, data=data, pairing=replace(pairing, pairs=pairs[kept]), observed=observed[kept]
    )


def _outcomes(run: Run, trial: controls.Trial, word_counts: Any) -> dict[str, controls.Outcome]:
    """Run those of a measure's controls that the options and the input allow."""
    measure = trial.measure
    draws = run.options(ControlOptions).draws
    draws = min(draws, measure.most_draws or draws)
    outcomes = {}
    for control in measure.controls:
        if control == "length" and word_counts is not None:
            outcomes[control] = controls.length(trial, word_counts)
        elif control in _DRAWN and draws:
            purpose = f"{measure.columns[0]}, {control}"
            seed = int(run.rng(purpose).integers(2**32))
            with progress(purpose, len(trial.observed)) as advance:
                outcomes[control] = _DRAWN[control](trial, draws=draws, seed=seed, advance=advance)
    if "pseudo" in outcomes:
        has_no_strangers = np.isnan(outcomes["pseudo"].by_pair[0]).all(axis=1)
        run.note(_notes("the pseudo control", trial.pairing.pairs[has_no_strangers], _NO_STRANGERS))
    return outcomes


def _claims(
    trial: controls.Trial, outcomes: Mapping[str, controls.Outcome], *, why: str | None, is_matched: bool
) -> Iterator[Claim]:
    """A measure of order must pass both controls: shuffling alone would take a shared script for coupling."""
    measure = trial.measure
    tested = [control for control in _DRAWN if control in measure.controls]
    if not tested:
        return
    kind = ORDER if "shuffle" in tested else PARTNER
    against = " and ".join(MATCHED_PSEUDO if is_matched and control == "pseudo" else control for control in tested)
    claimed = measure.claimed or [name for name in measure.columns if not name.endswith(WAYS)]
    levels = controls.dialogue_means(trial, trial.observed)
    for k, name in enumerate(measure.columns):
        if name not in claimed or not levels[k].count():
            continue
        level = levels[k].mean()
        claim = Claim(kind, name, family=measure.family, control=against, observed=level, label=measure.label(name))
        if why:
            yield claim._replace(scale=np.nan, why=why)
            continue
        test = weakest(*(outcomes[control].tests[k] for control in tested))
        lacks_strangers = "pseudo" in tested and not outcomes["pseudo"].tests[k].n
        yield claim._replace(
            test=test,
            scale=np.fmin(test.sd, levels[k].std()),
            expected=level - test.effect.difference,
            needs=_NEEDS_STRANGERS if lacks_strangers else None,
        )


def _claim_in_stretches(run: Run, trial: controls.Trial, units: Units, stretch: pd.Series) -> Iterator[Claim]:
    measure, name = trial.measure, trial.measure.columns[0]
    test = in_stretches(trial, units, stretch.to_numpy(object), run.rng(f"{name}, stretches"))
    level = controls.dialogue_means(trial, trial.observed)[0].mean()
    yield Claim(
        ORDER,
        name,
        test,
        observed=level,
        expected=level - test.effect.difference,
        scale=test.sd,
        control=SHUFFLE_AND_NEARBY,
        family=measure.family,
        label=measure.label(name),
    )


def add_pair_measures(
    run: Run,
    measure: PairMeasure,
    data: Any,
    *,
    units: pd.DataFrame | None = None,
    unit: str = "utterances",
    n_words: np.ndarray | None = None,
    turn_by_turn: bool = False,
    scripted: np.ndarray | None = None,
    word_counts: Any = None,
    why_untested: str | None = None,
    amounts: Mapping[tuple[str, str], float] | pd.Series | None = None,
) -> Controlled:
    """Compute a measure for every pair, with its controls, and add it to the run's tables.

    `units` has `dialogue` and `speaker`, in the order spoken (by default it is `utterances`); a `Talk`'s
    row numbers are positions in it, and `unit` names its rows in notes. `data` goes to the function, and
    `word_counts` takes its place for the `length` control. Strangers are matched on their number of
    units, or on their `amounts`. Given the units' `n_words`, shuffles keep their lengths, and so do
    strangers who are taken `turn_by_turn`. No shuffle moves a unit that is `scripted`, and strangers who are cut
    are compared without such units. The controls' q is corrected over the measure's whole family.

    `pairs` gets each column `x`, with `x_<control>_mean`, `_z` and `_p`, and `x_length`. `dialogues` gets
    the talk-weighted means of `x` and of its values under the controls. A speaker's own direction of a
    directed measure goes to `speakers`.

    Returns the controls' part of the step's record.
    """
    run.need("pairs")
    options = run.options(ControlOptions)
    if not options.draws and not why_untested:
        why_untested = "--draws 0 turns its controls off"
    speakers = speakers_to_pair(run)
    pairs = pair_speakers(speakers)
    rows = speaker_rows(speakers, run.utterances if units is None else units)
    keys = list(zip(speakers["dialogue"], speakers["speaker"], strict=True))
    independent = independent_units(run)
    pairing = controls.Pairing(
        pairs=pairs,
        keys=keys,
        rows=rows,
        amounts=np.array(list(map(len, rows)) if amounts is None else [amounts.get(key, 0) for key in keys]),
        cast=_cast(run, speakers, independent),
        units=independent,
        lengths=None if n_words is None else length_classes(n_words),
        turn_by_turn=turn_by_turn,
        scripted=scripted,
        wordiness=np.log(speakers["length"].fillna(1).clip(lower=1).to_numpy(float)),
    )
    trial = _trial(run, measure, data, pairing=pairing, unit=unit)
    measured = trial.pairing.pairs.index
    chance: dict[str, np.ndarray] = {}
    summary = []
    if len(measured):
        outcomes = _outcomes(run, trial, word_counts)
        for control, outcome in outcomes.items():
            summary += controls.summarise(trial, control, outcome)
            for k, name in enumerate(measure.columns):
                chance.update(zip(control_columns(name, control), outcome.by_pair[:, :, k], strict=False))
        claims = _claims(trial, outcomes, why=why_untested, is_matched=bool(options.match))
        if measure.of_replies and units is not None and not why_untested:
            stretches, stretch = independent.in_stretches(units["dialogue"], shortest=_SHORTEST_STRETCH)
            if stretches.holds_for == THESE_DIALOGUES:
                claims = _claim_in_stretches(run, trial, stretches, stretch)
        run.claim(claims)
    has_sides = have_sides(speakers, pairs)
    summary = [row for row in summary if has_sides or not row["measure"].endswith(WAYS)]
    add_controls(run, measure.family, pd.DataFrame(summary))
    values = pd.DataFrame(trial.observed, measured, list(measure.columns)).reindex(pairs.index)
    controlled = pd.DataFrame(chance, measured, dtype=float).reindex(pairs.index)
    add_values(run, measure.family, pairs=pairs, values=values, chance=controlled, has_sides=has_sides)
    return {"draws": options.draws, "matched": bool(options.match)}
