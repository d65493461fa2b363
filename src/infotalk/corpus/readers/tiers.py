"""Speech from the tiers of an annotation file: for each speaker, one of utterances and one of words."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from xml.etree.ElementTree import Element

import numpy as np
import pandas as pd

from infotalk.corpus.files import File
from infotalk.corpus.losses import LeftOut, Loss
from infotalk.corpus.readers.code_tiers import code_column, is_named
from infotalk.corpus.readers.columns import quoted
from infotalk.corpus.readers.structured import parse_xml
from infotalk.corpus.readers.tier_choice import WHO, Tier, choose_tiers, described
from infotalk.corpus.transcript import UNKNOWN, NotTranscriptError, Transcript
from infotalk.corpus.units import from_words
from infotalk.errors import InputError
from infotalk.options.read import ReadOptions

_COLUMNS = {"start": float, "end": float, "text": "str", "sort_time": float}


def _frame(tier: Tier) -> pd.DataFrame:
    table = pd.DataFrame(tier.intervals, columns=list(_COLUMNS)).astype(_COLUMNS)
    table["text"] = table["text"].str.replace(r"^ipu_\d+\s+", "", regex=True)  # SPPAS numbers them
    return table.sort_values("sort_time", kind="stable", ignore_index=True).assign(speaker=tier.speaker or UNKNOWN)


def _holding(outer: pd.DataFrame, inner: pd.DataFrame) -> np.ndarray:
    """The row of `outer` in which the middle of each row of `inner` lies, or -1."""
    middles = ((inner["start"] + inner["end"]) / 2).fillna(inner["sort_time"]).to_numpy()
    rows = np.searchsorted(outer["sort_time"], middles, side="right") - 1
    return np.where(middles > outer["end"].to_numpy()[rows], -1, rows)


def _one_speaker(tiers: list[Tier], labels: Tier | None, keep_markup: bool) -> Transcript:
    """A speaker's speech. `labels` is a tier that says who speaks when."""

    def frame(tier: Tier) -> pd.DataFrame:
        table = _frame(tier)
        if labels and not tier.speaker:
            names = _frame(labels)
            table["speaker"] = names["text"].str.strip().reindex(_holding(names, table)).fillna(UNKNOWN).array
        return table

    words = next((tier for tier in tiers if tier.by_word), None)
    whole = next((tier for tier in tiers if tier is not words), None)
    given = frame(words).rename(columns={"text": "word"}) if words else None
    if whole is None:
        assert given is not None
        return from_words(given.drop(columns="sort_time"), keep_markup)
    rows = frame(whole)
    if given is not None:
        given = given[["word", "start", "end"]].assign(row=_holding(rows, given)).query("row >= 0")
    return Transcript(rows, given)


def read_xml_tiers(
    file: File, find: Callable[[Element], Iterable[Tier]], program: str, options: ReadOptions
) -> Transcript:
    """The speech in the tiers that `find` makes of a program's XML."""
    root = parse_xml(file.text, file)
    try:
        tiers = list(find(root))
    except (KeyError, ValueError) as error:
        raise InputError(f"{file}: not valid, because of {str(error)[:80]}. Save it again in {program}") from None
    return read_tiers(file, tiers, options)


def read_tiers(file: File, tiers: list[Tier], options: ReadOptions) -> Transcript:
    """The speech in a file's tiers: in those that `--tiers` names, or else those that look like it."""
    coding = {column: own for column in file.log.codes if (own := [tier for tier in tiers if is_named(tier, column)])}
    of_codes = [tier for own in coding.values() for tier in own]
    tiers = described([tier for tier in tiers if tier not in of_codes])
    filled = [tier for tier in tiers if tier.intervals]
    voices = choose_tiers(filled, options.tiers, partial(file.log.settle, str(file)))
    if not voices:
        raise (InputError if filled else NotTranscriptError)(
            f"{file}: no speech found in its tiers, {quoted(tier.name for tier in tiers)}. They hold codes, numbers "
            "or nothing, or are not those of --tiers. If one has the words, name it: --tiers A,B"
        )
    chosen = {tier.name for own in voices for tier in own}
    labels = next((tier for tier in filled if tier.name.lower() in WHO and tier.name not in chosen), None)
    utterances, words, used, before = [], [], [], 0
    for own in voices:
        transcript = _one_speaker(own, labels, options.keep_markup)
        utterances.append(transcript.utterances)
        if transcript.words is not None:
            words.append(transcript.words.assign(row=transcript.words["row"] + before))
        used += [tier.name for tier in own] + ([labels.name] if labels and not own[0].speaker else [])
        before += len(transcript.utterances)
    if twice := [name for name, count in Counter(tier.name for tier in tiers).items() if count > 1 and name in used]:
        file.note("tiers", f"several are named {quoted(twice)}, and each counts as a speaker")
    left_out, people = LeftOut(), {tier.speaker for own in voices for tier in own}
    unread = [tier for tier in filled if tier.kind != "other" and tier.name not in used and tier.speaker not in people]
    left_out.add(Loss.TIERS, (interval.text for tier in unread if not tier.is_dependent for interval in tier.intervals))
    rows = pd.concat(utterances, ignore_index=True)
    return Transcript(
        rows.assign(**{column: code_column(file, rows, own) for column, own in coding.items()}),
        pd.concat(words, ignore_index=True) if words else None,
        left_out=left_out,
        tiers_used=used + [tier.name for tier in of_codes],
        tiers_ignored=[tier.name for tier in tiers if tier.name not in used],
    )
