"""A last look at what a reader made of a source. A result that cannot be right stops the run."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from infotalk.corpus import limits
from infotalk.corpus.account import percent_kept, words_kept
from infotalk.corpus.arrays import SAMPLE, first_cells, longest, strings
from infotalk.corpus.losses import Loss
from infotalk.corpus.mends import DoubtError, Mend
from infotalk.corpus.readers.column_contents import are_sentences, is_serialised, looks_like_speakers
from infotalk.corpus.readers.columns import meaning, quoted, speaking_columns
from infotalk.corpus.readers.line_advice import STATE_THE_LAYOUT
from infotalk.corpus.readers.separators import separator_mends
from infotalk.corpus.readers.time_units import EPOCH, SLOWEST_TYPED, UNITS, seconds_a_word
from infotalk.corpus.readers.times import CLOCK, DATE, DAY
from infotalk.corpus.rivals import dialogue_rivals, own_name, speaker_candidates, speaker_rivals, text_rivals
from infotalk.corpus.transcript import NotTranscriptError, Transcript
from infotalk.corpus.units import IPU_PAUSE
from infotalk.errors import InputError

_OPENING = 40  # rows, in which a dialogue's speakers are seen to take turns
_CROWD = 12  # rows, from which on it is odd that hardly anybody speaks twice
_MOST_SPEAKERS, _ROWS_COUNTED = 100, 5000  # in one dialogue of a table, among its first rows
_FASTEST, _SLOWEST = 0.02, 20  # seconds a word, for the median utterance
_LARGE_LOSS, _FEW_WORDS = 1 / 3, 100  # a share of a file's words; fewer words are a title page at most
_LONG_PREAMBLE = 1 / 2  # the share that may stand above a talk of many turns
_REAL_SHARE = 0.2  # of the rows; fewer with `NA` are rather those whose speaker is not known
_HIDDEN_TURNS = 0.3  # names inside the text, for each utterance
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_MISSING = {"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None", "<NA>"}
_DATE_OR_TIME = re.compile(r"\d[-/.]\d\d?[-/.]\d\d|\d:\d\d")
_ONLY_DATE_OR_TIME = re.compile(rf"{DATE}[\d.:+Z]*|{DAY}|{CLOCK}(?:[-–> ]+{CLOCK})?")
_DATA = re.compile(r"""[\[{]["']|<\w+>.*</""")


def _check_text(column: pd.Series, texts: list[str], where: str) -> None:
    is_small = len(texts) == len(column) and 4 * max(map(len, texts)) <= limits.UTTERANCE_BYTES
    if not is_small and (size := longest(column)) > limits.UTTERANCE_BYTES:
        raise InputError(
            f"{where}: an utterance of {size:,} bytes, and the limit is {limits.UTTERANCE_BYTES:,}. "
            "Give each utterance a row or line of its own"
        )
    if not any(map(_LETTER_OR_DIGIT.search, texts)) and not column.str.contains(r"[\pL\pN]").any():
        raise NotTranscriptError(f"{where}: no utterance has a word in it. Check that it has been transcribed")
    if is_serialised(texts):
        raise InputError(
            f"{where}: its text is data, not speech: {texts[0][:40]!r}. Give the JSON file that it was made from, "
            "or a row for each utterance"
        )


def _doubt(transcript: Transcript, cause: str, mends: list[Mend]) -> DoubtError:
    """A doubt that falls back on showing a table's columns, or on asking for the layout of a text's lines."""
    if not transcript.columns:
        return DoubtError(cause, mends or _as_it_was_read(transcript, ""), STATE_THE_LAYOUT)
    head = transcript.utterances.head(SAMPLE)
    table = head.set_axis([own_name(transcript, name) for name in head], axis=1)
    table = table.loc[:, ~table.columns.duplicated()]
    return DoubtError(cause, mends, "Else name the columns, as in --columns speaker=COLUMN", table=table)


def _as_it_was_read(transcript: Transcript, lead: str) -> list[Mend]:
    """The way to vouch for a reading of running text: to state the layout that was found."""
    return transcript.text_mends(lead) if transcript.text_mends else []


def _check_loss(transcript: Transcript, where: str) -> None:
    """Other losses have a cause that the file itself gives. What stands above the talk may be talk in another form."""
    lost = transcript.left_out[Loss.HEADING]
    most = _LARGE_LOSS if len(transcript.utterances) < _CROWD else _LONG_PREAMBLE
    if lost > _FEW_WORDS and lost > most * (lost + (kept := words_kept(transcript))):
        cause = f"only {percent_kept(kept, lost)}% of its words would be speech, as {lost:,} stand {Loss.HEADING.value}"
        raise _doubt(transcript, f"{where}: {cause}", _as_it_was_read(transcript, "If the rest is no talk"))


def _hides_turns(texts: list[str], names: set[str]) -> bool:
    """Whether several names often stand inside the text, as they do where turns were run together.

    A message that opens with a name speaks to that person, and `I told Ann: no` quotes what was said to her.
    """
    joined = "\n".join(texts)
    inside = +Counter({name: joined.count(f" {name}: ") for name in names} if ": " in joined else {})
    if len(inside) == 1:
        return len(re.findall(rf"[.?!…] {re.escape(next(iter(inside)))}: ", joined)) > max(
            2, _HIDDEN_TURNS * len(texts)
        )
    return inside.total() > max(2, _HIDDEN_TURNS * len(texts))


def _check_turns_are_apart(transcript: Transcript, texts: list[str], speakers: list[str], where: str) -> None:
    names = set(speakers)
    if not (names and transcript.columns) and (mends := separator_mends(texts)):
        if transcript.columns and not any(": " in text for text in texts):
            mends.append(Mend("If each row is one utterance", {"speaker": ""}, confirms="speaker"))
        raise _doubt(transcript, f"{where}: its utterances seem to hold several turns each", mends)
    if not transcript.columns and _hides_turns(texts, names):
        cause = f"{where}: speakers' names stand inside the text, so turns would be joined"
        raise _doubt(transcript, cause, _as_it_was_read(transcript, "If those names were said"))


def _most_in_a_dialogue(rows: pd.DataFrame) -> int:
    n_speakers = pc.count_distinct(strings(rows["speaker"])[:_ROWS_COUNTED]).as_py()
    if n_speakers <= _MOST_SPEAKERS or "dialogue" not in rows:
        return int(n_speakers)
    return int(rows.head(_ROWS_COUNTED).groupby("dialogue")["speaker"].nunique().max())


def _names_dialogue(transcript: Transcript) -> bool:
    """Whether a column's name leaves no doubt that it is the dialogue, as `session` does not."""
    return meaning(transcript.columns.get("dialogue", "")) in [("dialogue", rank) for rank in range(3)]


def _marks_for_nobody(counts: Counter[str]) -> set[str]:
    """Labels such as `NA`, unless they speak often and are written as the others are, like `JK` or `bob`."""
    marks = _MISSING & set(counts)
    others = [name for name in counts if name not in marks]
    for mark, form in (("NA", "[A-Z]{2,3}"), ("nan", "[a-z]{2,4}")):
        if others and all(re.fullmatch(form, name) for name in others) and counts[mark] > _REAL_SHARE * counts.total():
            marks.discard(mark)
    return marks


def _are_dates(transcript: Transcript, speakers: list[str]) -> bool:
    """In text, a name with a date in it is a line that was cut wrongly. In a table, it may be somebody's id."""
    is_dated = _ONLY_DATE_OR_TIME.fullmatch if transcript.columns else _DATE_OR_TIME.search
    if not 2 * sum(count for name, count in Counter(speakers).items() if is_dated(name)) > len(speakers) > 1:
        return False
    take_turns = looks_like_speakers([f"id {name}" for name in speakers[:_OPENING]])
    return not (transcript.names_speaker and take_turns and not speaker_candidates(transcript))


def _why_not_people(transcript: Transcript, speakers: list[str]) -> str | None:
    rows, counts = transcript.utterances, Counter(speakers)
    examples = quoted(list(counts)[:2])
    if transcript.has_bare_labels and (missing := _marks_for_nobody(counts)):
        return f"{quoted(sorted(missing))} would be a speaker, but it usually marks a missing value"
    if _are_dates(transcript, speakers):
        return f"its speakers would have dates or times in their names: {examples}"
    if 2 * sum(count for name, count in counts.items() if _DATA.match(name)) > len(speakers):
        return f"its speakers would be data, not names: {examples}"
    if (transcript.columns or 2 * len(counts) > len(speakers)) and are_sentences(speakers):
        return f"its speakers would be sentences: {examples}"
    is_crowd = len(speakers) >= _CROWD and len(counts) > 0.9 * len(speakers)
    if is_crowd and ("dialogue" not in rows or rows["dialogue"].head(SAMPLE).value_counts().max() >= _CROWD):
        return f"nearly every utterance has a speaker of its own: {examples} and so on"
    if transcript.names_speaker and _names_dialogue(transcript):
        return None  # a table that names both is believed, since a parliament does have hundreds
    if transcript.columns and len(rows) > _MOST_SPEAKERS and (most := _most_in_a_dialogue(rows)) > _MOST_SPEAKERS:
        return f"one dialogue would have {most:,} speakers or more"
    return None


def _speaker_mends(transcript: Transcript, names: list[str]) -> Iterator[Mend]:
    for name in names[:2]:
        own = own_name(transcript, name)
        yield Mend(f'If "{own}" says who speaks', {"speaker": own})


def _several_speak(names: list[str], table: pd.DataFrame) -> Mend:
    return Mend("If each column is what one speaker says, in this order", {"text": speaking_columns(table[names])})


def _check_speakers(transcript: Transcript, speakers: list[str], where: str) -> None:
    rows, column = transcript.utterances, transcript.columns.get("speaker", "")
    if speakers and (fault := _why_not_people(transcript, speakers)):
        mends = list(_speaker_mends(transcript, speaker_candidates(transcript)))
        if column and are_sentences(speakers):
            both = rows[["speaker", "text"]].rename(columns=transcript.columns)
            mends.insert(0, _several_speak(list(both), both))
        if column:
            mends.append(Mend("To keep the speakers as they are", {"speaker": column}, confirms="speaker"))
        raise _doubt(transcript, f"{where}: {fault}", mends)
    if len(set(speakers)) > 1 and (rivals := speaker_rivals(transcript)):
        # Each column is the other's rival, so either choice is the user's to vouch for.
        names = [*(own_name(transcript, name) for name in rivals), column]
        mends = [Mend(f'If "{name}" says who speaks', {"speaker": name}, confirms="speaker") for name in names]
        cause = f'{where}: "{column}" and {quoted(rivals)} disagree on who speaks'
        raise DoubtError(cause, mends, "Else remove the columns that do not")
    # A column named for the speaker may well hold one, in a corpus of a file a speaker.
    if len(set(speakers)) > 1 or (speakers and transcript.names_speaker):
        return
    if (candidates := speaker_candidates(transcript)) and (not speakers or rows["speaker"].nunique() == 1):
        as_it_is = Mend("If there is one speaker", {"speaker": column}, confirms="speaker")
        cause = f"{where}: all its talk would be one speaker's, but another column looks like speakers"
        raise _doubt(transcript, cause, [*_speaker_mends(transcript, candidates), as_it_is])


def _check_other_speech(transcript: Transcript, where: str) -> None:
    """Where nobody is named, a second column of speech is likely the other speaker's."""
    if "text" in transcript.columns and (rivals := text_rivals(transcript)):
        column, table = transcript.columns["text"], transcript.utterances
        table = table[rivals].assign(**{column: table["text"]})
        as_it_is = Mend(f'If only "{column}" is speech', {"text": column}, confirms="text")
        cause = f'{where}: "{column}" would be read as speech, and {quoted(rivals)} would not'
        raise _doubt(transcript, cause, [_several_speak([column, *rivals], table), as_it_is])


def _check_dialogues(transcript: Transcript, where: str) -> None:
    if rivals := [[own_name(transcript, name) for name in names] for names in dialogue_rivals(transcript)]:
        mends = [Mend(f'If each "{names[-1]}" is a dialogue', {"dialogue": names}) for names in rivals]
        mends.append(Mend("If not", {"dialogue": transcript.columns.get("dialogue", "")}, confirms="dialogue"))
        raise _doubt(transcript, f"{where}: what would be read as one dialogue seems to hold several", mends)


def _check_rows_are_utterances(transcript: Transcript, texts: list[str], where: str) -> None:
    """Single words that one speaker says without a pause between them are the words of an utterance."""
    if len(texts) < _CROWD or "text" not in transcript.columns or any(" " in text.strip() for text in texts):
        return
    rows, column = transcript.utterances.head(SAMPLE), transcript.columns["text"]
    goes_on = (rows["start"] - rows["end"].shift()).between(0, IPU_PAUSE) & (rows["end"] - rows["start"] < 1)
    if "speaker" in rows:
        goes_on &= rows["speaker"] == rows["speaker"].shift()
    if goes_on.mean() > 0.5 and len(set(texts)) > _CROWD:
        mends = [Mend("If each row is a word", {"word": column})]
        if "dialogue" in rows and rows["dialogue"].nunique() > 1 and rows["start"].is_monotonic_increasing:
            mends.insert(0, Mend("If each row is a word, and all is one dialogue", {"word": column, "dialogue": ""}))
        mends.append(Mend("If each is an utterance", {"text": column}, confirms="text"))
        raise _doubt(transcript, f"{where}: each utterance would be a single word", mends)


def _check_rate(transcript: Transcript, texts: list[str], where: str) -> None:
    rows = transcript.utterances
    starts = rows["start"].to_numpy()[:SAMPLE]
    has_unit = np.nanmax(starts, initial=0) < EPOCH
    if "end" in rows:
        rate, count = seconds_a_word(rows["end"].to_numpy()[:SAMPLE] - starts, texts)
        is_impossible = not _FASTEST <= rate <= _SLOWEST
    else:
        rate, count = seconds_a_word(np.diff(starts), texts)
        is_impossible = has_unit and bool(transcript.columns) and not (starts % 1 > 0).any() and rate > SLOWEST_TYPED
    if count < 3 or not is_impossible:
        return
    units = [unit for unit, size in UNITS.items() if 0.08 < rate * size < 5 and has_unit]
    mends = [Mend(f"If they are in {unit}", time_unit=unit) for unit in units]
    if transcript.columns and not units:
        mends.append(Mend("To leave them out", {name: "" for name in ("start", "end") if name in transcript.columns}))
    mends.append(Mend("If they are right", time_unit="s", confirms="time_unit"))
    cause = f"{where}: by its times, a word would last {rate:,.{0 if rate > 1 else 4}f} s"
    raise DoubtError(cause, mends, "Else correct the times in the file")


def review(transcript: Transcript, where: str, stated: Collection[str]) -> Transcript:
    """The transcript, unless it is empty, too large, or plainly misread. What is `stated` is not doubted."""
    rows, stated = transcript.utterances, transcript.stated.union(stated)
    if not len(rows):
        raise NotTranscriptError(f"{where}: no utterances in it")
    if "text" not in rows:
        return transcript
    column = rows["text"]
    texts = [text or "" for text in first_cells(column)]
    speakers = [name for name in first_cells(rows["speaker"]) if name] if "speaker" in rows else []
    _check_text(column, texts, where)
    if transcript.is_guessed and "speaker" not in stated:
        _check_turns_are_apart(transcript, texts, speakers, where)
    if "line_pattern" not in stated:
        _check_loss(transcript, where)
    if "dialogue" not in stated:
        _check_dialogues(transcript, where)
    if "speaker" not in stated and transcript.is_guessed:
        _check_speakers(transcript, speakers, where)
    if not speakers and stated.isdisjoint(["speaker", "text"]):
        _check_other_speech(transcript, where)
    if "start" in rows and "end" in rows and "text" not in stated and transcript.is_guessed:
        _check_rows_are_utterances(transcript, texts, where)
    if "start" in rows and "time_unit" not in stated:
        _check_rate(transcript, texts, where)
    return transcript
