"""Running pair measures and their controls. `measures/pairs.py` says how to write one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from infotalk.analyses.pairs import controls
from infotalk.analyses.pairs.formulas import (
    MOST_SPEAKERS,
    PairMeasure,
    pair_speakers,
    participation_equality,
    speaker_rows,
)
from infotalk.analyses.pairs.spec import ORDER, PARTNER, Controlled, ControlOptions
from infotalk.analyses.pairs.strangers import Cast
from infotalk.analyses.pairs.tables import add_controls, add_values, control_columns, have_sides
from infotalk.corpus.words import count_words
from infotalk.engine.progress import progress
from infotalk.engine.run import Run
from infotalk.engine.units import independent_units
from infotalk.errors import Note, OptionError
from infotalk.stats.claims import Claim
from infotalk.stats.surrogates import length_classes
from infotalk.stats.units import Units, weakest
from infotalk.store.tables import KEYS, SPEAKER

_NO_STRANGERS = "no other dialogue has another person in that role (and with the same --match) who says enough"
_NEEDS_STRANGERS = "it takes three or more dialogues of different people in the same roles (and with the same --match)"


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
    known = dict.fromkeys([*run.tables["dialogues"], *run.utterances])
    raise OptionError(
        f"{option} names {name!r}, which is no column; --metadata adds some. There are: {', '.join(known)}"
    )


def speakers_to_pair(run: Run) -> pd.DataFrame:
    """Each speaker's role, participant and amount of talk: words, or else utterances."""
    utterances = run.utterances
    table = utterances.filter([*SPEAKER, "role", "participant"])
    talk = count_words(utterances["text"]) if "text" in utterances else 1
    groups = table.assign(talk=talk).groupby(SPEAKER, sort=False)
    found = groups.first().assign(talk=groups["talk"].sum()).reset_index()
    return (
        run.tables["speakers"][SPEAKER].merge(found, "left").reindex(columns=[*SPEAKER, "role", "participant", "talk"])
    )


def add_pairs(run: Run) -> None:
    """Begin `pairs`, and say how equally each dialogue's speakers take part."""
    speakers = speakers_to_pair(run)
    run.add_columns("pairs", pair_speakers(speakers)[KEYS["pairs"]])
    run.add_measures("dialogues", participation_equality(speakers).reset_index(name="participation_equality"))
    sizes = speakers.groupby("dialogue", sort=False).size()
    run.note(Note("pair measures", name, "it has only one speaker") for name in sizes.index[sizes < 2])
    crowded = f"only its {MOST_SPEAKERS} most talkative speakers are paired"
    run.note(Note("pair measures", name, crowded) for name in sizes.index[sizes > MOST_SPEAKERS])


def _cast(run: Run, speakers: pd.DataFrame, match: Sequence[str], units: Units) -> Cast:
    traits = pd.DataFrame(
        dict(enumerate([speakers["role"], *(speaker_attribute(run, one, "--match") for one in match)]))
    )
    kind = traits.groupby(list(traits), dropna=False).ngroup().to_numpy()
    alone = len(speakers) + np.arange(len(speakers))
    person = pd.factorize(speakers["participant"])[0]
    return Cast(
        dialogue=pd.factorize(speakers["dialogue"])[0],
        person=pd.factorize(np.where(person < 0, alone, person))[0],
        # An empty value matches nothing, and the copy of a dialogue is no stranger to it.
        kind=np.where(traits.iloc[:, 1:].isna().any(axis=1) | ~speakers["dialogue"].isin(units.dialogues), alone, kind),
    )


def _notes(what: str, pairs: pd.DataFrame, why: str) -> list[Note]:
    return [Note(what, f"{dialogue}: {a} and {b}", why) for dialogue, a, b in pairs[KEYS["pairs"]].to_numpy()]


def _trial(run: Run, measure: PairMeasure, data: Any, pairing: controls.Pairing, unit: str) -> controls.Trial:
    """The measure of the pairs that have enough talk, with a note for each value that stays empty."""
    names, pairs = np.array(list(measure.labels)), pairing.pairs
    if measure.profiles:
        able, why = np.array([key in data for key in pairing.keys]), measure.why_empty
    else:
        able = np.array([len(rows) >= measure.minimum for rows in pairing.rows])
        why = (
            f"a speaker has fewer than {measure.minimum} {unit}" if measure.minimum > 1 else f"a speaker has no {unit}"
        )
    enough = able[pairs["a"]] & able[pairs["b"]]
    run.note(_notes(", ".join(names), pairs[~enough], why))
    pairs = pairs[enough]
    observed = controls.observe(measure, data, replace(pairing, pairs=pairs))
    empty = np.isnan(observed)
    for pattern in np.unique(empty[empty.any(axis=1)], axis=0):
        run.note(_notes(", ".join(names[pattern]), pairs[(empty == pattern).all(axis=1)], measure.why_empty))
    kept = ~empty.all(axis=1)
    return controls.Trial(measure, data, replace(pairing, pairs=pairs[kept]), observed[kept])


def _outcome(run: Run, trial: controls.Trial, control: str, draws: int, word_counts: Any) -> controls.Outcome:
    if control == "length":
        return controls.length(trial, word_counts)
    name = f"{next(iter(trial.measure.labels))}, {control}"
    draws, seed = min(draws, trial.measure.most_draws or draws), int(run.rng(name).integers(2**32))
    with progress(run, name, len(trial.observed)) as advance:
        outcome = (controls.shuffle if control == "shuffle" else controls.pseudo)(trial, draws, seed, advance)
    if control == "pseudo":
        alone = np.isnan(outcome.by_pair[0]).all(axis=1)
        run.note(_notes("the pseudo control", trial.pairing.pairs[alone], _NO_STRANGERS))
    return outcome


def _claims(
    family: str,
    trial: controls.Trial,
    outcomes: Mapping[str, controls.Outcome],
    why: str | None,
    options: ControlOptions,
) -> Iterator[Claim]:
    """A measure of order must pass both controls: shuffling alone would take a shared script for coupling."""
    measure, wanted = trial.measure, [one for one in ("shuffle", "pseudo") if one in trial.measure.controls]
    levels = controls.dialogue_means(trial, trial.observed)
    names = {"shuffle": "shuffle", "pseudo": "matched pseudo" if options.match else "pseudo"}
    for k, (name, label) in enumerate(measure.labels.items() if wanted else ()):
        if (name.endswith(("_ab", "_ba")) if measure.claimed is None else name not in measure.claimed) or not levels[
            k
        ].count():
            continue
        kind, level = ORDER if "shuffle" in wanted else PARTNER, levels[k].mean()
        claim = Claim(
            kind,
            name,
            family=family,
            control=" and ".join(map(names.__getitem__, wanted)),
            scale=np.nan,
            observed=level,
            label=label,
        )
        if why:
            yield claim._replace(why=why)
            continue
        test = weakest(*(outcomes[one].tests[k] for one in wanted))
        lacks = "pseudo" in wanted and not outcomes["pseudo"].tests[k].n
        yield claim._replace(
            test=test,
            scale=np.fmin(test.sd, levels[k].std()),
            expected=level - test.effect.difference,
            why=_NEEDS_STRANGERS if lacks else None,
        )


def add_pair_measures(
    run: Run,
    family: str,
    measures: Sequence[PairMeasure],
    data: Any,
    *,
    units: pd.DataFrame | None = None,
    unit: str = "utterances",
    n_words: np.ndarray | None = None,
    word_counts: Any = None,
    why_untested: str | None = None,
    amounts: Mapping[tuple[str, str], float] | pd.Series | None = None,
) -> Controlled:
    """Compute measures for every pair, with their controls, and add them to the run's tables.

    `units` has `dialogue` and `speaker`, in the order spoken (by default it is `utterances`); a `Talk`'s
    row numbers are positions in it, and `unit` names its rows in notes. `data` goes to the functions, and
    `word_counts` takes its place for the `length` control. Strangers are matched on their number of
    units, or on their `amounts`. Given the units' `n_words`, shuffles keep their lengths; and if the units
    are turns, so do strangers.
    A family may be added in several calls; q is corrected over the family.

    `pairs` gets each column `x`, with `x_<control>_mean`, `_z` and `_p`, and `x_length`. `dialogues` gets
    the talk-weighted means of `x` and of its values under the controls. A speaker's own direction of a
    directed measure goes to `speakers`.

    Returns the controls' part of the step's record.
    """
    run.need("pairs")
    options, speakers = run.options(ControlOptions), speakers_to_pair(run)
    pairs, rows = pair_speakers(speakers), speaker_rows(speakers, run.utterances if units is None else units)
    keys = list(zip(speakers["dialogue"], speakers["speaker"], strict=True))
    sizes = np.array([len(one) for one in rows] if amounts is None else [amounts.get(key, 0) for key in keys])
    counted, lengths = independent_units(run), None if n_words is None else length_classes(n_words)
    cast = _cast(run, speakers, options.match, counted)
    pairing = controls.Pairing(pairs, keys, rows, sizes, cast, counted, lengths, unit == "turns")
    values: dict[str, pd.Series] = {}
    chance: dict[str, pd.Series] = {}
    summary = []
    for measure in measures:
        trial = _trial(run, measure, data, pairing, unit)
        index, outcomes = trial.pairing.pairs.index, {}
        values |= {name: pd.Series(trial.observed[:, k], index) for k, name in enumerate(measure.labels)}
        for control in measure.controls:
            if not len(index) or (word_counts is None if control == "length" else not options.draws):
                continue
            outcomes[control] = outcome = _outcome(run, trial, control, options.draws, word_counts)
            summary += controls.summarise(trial, control, outcome)
            for k, name in enumerate(measure.labels):
                parts = zip(control_columns(name, control), outcome.by_pair[:, :, k], strict=False)
                chance |= {column: pd.Series(part, index) for column, part in parts}
        if len(index):
            why = why_untested or (None if options.draws else "--draws 0 turns its controls off")
            run.claim(_claims(family, trial, outcomes, why, options))
    if not have_sides(speakers, pairs):  # a and b are then only in alphabetical order
        summary = [row for row in summary if not row["measure"].endswith(("_ab", "_ba"))]
    add_controls(run, family, pd.DataFrame(summary))
    add_values(run, family, speakers, pairs, *(pd.DataFrame(one, pairs.index, dtype=float) for one in (values, chance)))
    return {"draws": options.draws, "matched": bool(options.match)}
