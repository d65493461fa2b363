"""The account of a source: how much of it became speech, what was left out, and which columns went unused."""

from collections import Counter
from collections.abc import Iterable

from infotalk.corpus.readers.columns import quoted
from infotalk.corpus.rivals import unused_columns
from infotalk.corpus.transcript import Transcript
from infotalk.corpus.words import count_words
from infotalk.errors import Note
from infotalk.options.read import ReadOptions


def words_kept(transcript: Transcript) -> int:
    rows = transcript.utterances
    return int(count_words(rows["text"]).sum()) if "text" in rows else 0


def percent_kept(n_kept: int, n_left_out: int) -> int:
    """The share that became speech, rounded down so that a loss never reads as 100%."""
    return 100 * n_kept // (n_kept + n_left_out)


def account_notes(transcript: Transcript, where: str, options: ReadOptions) -> list[Note]:
    """The notes on one source. A source that was used whole has none."""
    notes = []
    if transcript.left_out:
        share = percent_kept(words_kept(transcript), transcript.left_out.total())
        losses = "; ".join(f"{n_words:,} {reason.value}" for reason, n_words in transcript.left_out.most_common())
        notes.append(Note("words left out", where, f"{share}% of its words became speech. Left out: {losses}"))
    for part, names in unused_columns(transcript).items():
        why = f"{quoted(names)} may give the {part}, and went unused"
        notes.append(Note("unused columns", where, why))
    if options.line_pattern and "line_pattern" not in transcript.stated:
        why = "it fits none of the lines" if not transcript.columns else "it fits too few of the cells of text"
        notes.append(Note("--line-pattern", where, f"{why}, so the file is read as usual"))
    if options.turn_separator and "turn_separator" not in transcript.stated:
        why = "it is not in the text, or the file names its speakers in another way, so the file is read as usual"
        notes.append(Note("--turn-separator", where, why))
    return notes


def words_left_out(transcripts: Iterable[Transcript]) -> Counter[str]:
    """For the corpus's record, how many words were left out for each reason."""
    totals: Counter[str] = Counter()
    for transcript in transcripts:
        for reason, n_words in transcript.left_out.items():
            totals[reason.name.lower()] += n_words
    return totals
