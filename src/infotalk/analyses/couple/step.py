"""The `couple` step: the user's own measures of two speakers."""

import re

import numpy as np
import pandas as pd

from infotalk.analyses.couple.probing import Form, OwnMeasure, PairRows
from infotalk.analyses.couple.spec import CoupleOptions, CoupleRecord
from infotalk.analyses.information.values import follows_order
from infotalk.analyses.pairs.formulas import pair_speakers, speaker_rows
from infotalk.analyses.pairs.step import add_pair_measures, speakers_to_pair
from infotalk.catalogue.measures import measure_words
from infotalk.corpus.words import count_words
from infotalk.engine.chunks import content_hash
from infotalk.engine.run import Run
from infotalk.errors import NotApplicableError, OptionError
from infotalk.stats.controls import shuffled_within
from infotalk.store.tables import SPEAKER

FAMILY = "own"
_PROBED_PAIRS = 6
_RESERVED = re.compile(r".*_(ab|ba|(shuffle|pseudo)_(mean|z|p))")


def _check_name(run: Run, name: str) -> None:
    if _RESERVED.fullmatch(name):
        raise OptionError(f"your measure {name!r} ends as the columns of directions and controls do. Rename it")
    for table in ("pairs", "dialogues", "utterances"):
        if name in run.tables[table]:
            raise OptionError(f"your measure {name!r} has the name of a column of `{table}`. Rename it")
    if words := measure_words(name):
        raise OptionError(f"your measure {name!r} has the name of a built-in one, {words}. Rename it")


def _table(run: Run) -> pd.DataFrame:
    """What the functions are given. Without text or `n_words`, all utterances count as equally long."""
    table = run.utterances.reset_index(drop=True)
    if "text" in table:
        return table.assign(n_words=count_words(table["text"]))
    return table if "n_words" in table.select_dtypes("number") else table.assign(n_words=np.nan)


def _some_pairs(run: Run, table: pd.DataFrame) -> list[PairRows]:
    """The rows of a few pairs, of those who say the most: a measure that needs much talk has values there."""
    speakers = speakers_to_pair(run)
    rows = speaker_rows(speakers, table[SPEAKER])
    pairs = [(rows[a], rows[b]) for a, b in pair_speakers(speakers)[["a", "b"]].to_numpy()]
    return sorted(pairs, key=lambda pair: -min(map(len, pair)))[:_PROBED_PAIRS]


def _columns_read(run: Run, measure: OwnMeasure, pairs: list[PairRows]) -> list[str]:
    """The columns of earlier steps that the measure reads. This step then rests on those."""
    made = {column: step for column in measure.table if (step := run.maker(column)) not in (None, "corpus")}
    read = [column for column in made if column != "n_words" and measure.reads(column, pairs)]
    for column in read:
        run.need(str(made[column]))
    return read


def _why_untested(run: Run, measure: OwnMeasure, pairs: list[PairRows], *, read: list[str], form: Form) -> str | None:
    """Some things that a measure can follow allow no fair control."""
    if unfair := [column for column in read if follows_order(run, column) or column == "floor_transfer_offset"]:
        return f"it reads {unfair[0]}, which depends on the talk around each utterance and so has no fair control"
    if measure.follows_gaps(pairs):
        return "it follows pauses or overlaps, and moved utterances never fit together in time as real ones do"
    if form == "one speaker":
        return "its value does not change with what each of the two speakers says"
    return None


def add_own_measures(run: Run) -> CoupleRecord:
    """Add the user's measures to `pairs`, each with the controls that fit it."""
    if not (functions := run.options(CoupleOptions).measures):
        raise NotApplicableError("your own measures need their functions: couple(source, measures={'name': function})")
    run.need("pairs")
    table = _table(run)
    if not (pairs := _some_pairs(run, table)):
        raise NotApplicableError("a measure of two speakers needs two, and no dialogue has more than one")
    alike = table.filter(["role", "n_words"])
    twins = shuffled_within(alike.groupby(list(alike), dropna=False).ngroup().to_numpy(), run.rng("twins"))
    forms: dict[str, str] = {}
    of_model = []
    for name, function in functions.items():
        _check_name(run, name)
        measure = OwnMeasure(name, function, table=table, twins=twins)
        measure.check_repeatable(pairs)
        forms[name] = form = measure.form(pairs, run.rng("forms"))
        read = _columns_read(run, measure, pairs)
        if any(run.maker(column) == "information" for column in read):
            of_model.append(name)
        controlled = add_pair_measures(
            run,
            measure.as_pair_measure(form, FAMILY),
            None,
            n_words=table["n_words"].fillna(0).to_numpy(float) if form == "order" else None,
            why_untested=_why_untested(run, measure, pairs, read=read, form=form),
        )
    values = pd.concat([columns for name, columns, _ in run.made.columns if name == "pairs"], axis=1)
    digest = content_hash(values[list(functions)])[:16]
    signature = {"measures": list(functions)}
    return {**controlled, "kinds": forms, "of_model": of_model, "values": digest, "signature": signature}
