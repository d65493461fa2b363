"""Parts of speech, for the steps that need them: the transcripts' own, or else spaCy's."""

from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from infotalk.analyses.gain.languages import other_language
from infotalk.analyses.tags.spec import TagOptions, TagsRecord
from infotalk.corpus.words import count_words
from infotalk.engine.chunks import Frames, dialogue_chunks, map_chunks
from infotalk.engine.run import Run
from infotalk.errors import NotApplicableError, Note
from infotalk.models.tagging.language_id import identify_language, language_code
from infotalk.models.tagging.pipeline import installed_pipeline, load_pipeline
from infotalk.models.tagging.tagger import tag_words
from infotalk.options.read import ReadOptions

_COLUMNS = ["pos", "dependency_rule"]
_CHUNK_WORDS = 30_000  # The work is shared out, and saved for a later run, in chunks of this size.
# A language shows in the openings of a thousand utterances, however large the corpus is.
_SAMPLED_UTTERANCES = 1000
_SAMPLED_LETTERS = 200
_GIVE_TAGS = "give a pos column, use CHAT files with a %mor tier"


def corpus_language(run: Run) -> str:
    """The language that is declared, or else that a sample of the text is in."""
    if named := run.details["corpus"]["language"]:
        return language_code(named)
    texts = run.utterances["text"].dropna()
    sample = texts.iloc[:: len(texts) // _SAMPLED_UTTERANCES + 1].str[:_SAMPLED_LETTERS]
    return identify_language(" ".join(sample))


def word_tags(run: Run) -> pd.DataFrame:
    """A row for each word of the corpus, with the categorical `pos` and, from a parser, `dependency_rule`.

    The tags are in whatever set the transcripts use; `models.tagsets.universal_tags` converts them. spaCy's
    are added to `words`, so a corpus is tagged once. If there are none to be had, this raises
    NotApplicableError, whose message says how to get them.
    """
    if run.options(TagOptions).tagger == "none":
        raise NotApplicableError("parts of speech are turned off by --tagger none")
    run.need("tags")
    return _stored_tags(run)


def _stored_tags(run: Run) -> pd.DataFrame:
    """The columns of tags that `words` has, as categories, read a piece at a time to spare memory."""
    pieces = [piece.filter(_COLUMNS).astype("str").astype("category") for piece in run.tables.pieces("words")]
    tags = pd.DataFrame({name: union_categoricals([piece[name] for piece in pieces]) for name in pieces[0]})
    return tags.dropna(axis=1, how="all")


def add_tags(run: Run) -> TagsRecord:
    """Add `pos` to `words`, unless it has them and no tagger is named."""
    run.require_text("tagging")
    name = run.options(TagOptions).tagger
    if name == "auto" and ("pos" in _stored_tags(run) or _spread_utterance_tags(run)):
        return {"source": "input"}
    name = _default_pipeline(run) if name == "auto" else name
    source = load_pipeline(name).name
    table = run.utterances[["dialogue", "text"]]
    chunks = dialogue_chunks(table, count_words(table["text"]), _CHUNK_WORDS)
    tagged = map_chunks(run, "tagging", partial(_tag_chunk, name), chunks=chunks, settings=source)
    run.add_columns("words", lambda: (frames["tags"].astype("str") for frames in tagged))
    return {"source": source, "signature": {"tagger": source}}


def _spread_utterance_tags(run: Run) -> bool:
    """Give the words their tags from an utterance column `pos`, such as `DET NOUN`, where it has one for each."""
    table = run.utterances
    if "pos" not in table.select_dtypes("str"):
        return False
    tags = table["pos"].fillna("").str.split()
    counts = count_words(table["text"])
    fits = tags.str.len().to_numpy() == counts
    if not fits.all():
        where = f"{np.count_nonzero(~fits):,} of the utterances"
        run.note([Note("parts of speech", where, "the pos column does not have one tag for each word")])
    if 2 * counts[fits].sum() <= counts.sum():  # If most words get no tag, the column is something else of that name.
        return False
    spread = np.full(counts.sum(), None)
    spread[fits.repeat(counts)] = tags[fits & (counts > 0)].explode()
    run.add_columns("words", pd.DataFrame({"pos": spread}, dtype="str"))
    return True


def _default_pipeline(run: Run) -> str:
    language = corpus_language(run)
    if not run.peek(ReadOptions).language and (other := other_language(run, language)):
        raise NotApplicableError(
            f"a tagger knows one language, and much of the corpus is in {other!r} beside {language!r}: {_GIVE_TAGS}, "
            "or name a spaCy pipeline with --tagger"
        )
    if find_spec("spacy") and (name := installed_pipeline(language)):
        return name
    model = "en_core_web_sm" if language == "en" else f"NAME, with a pipeline for {language!r} from spacy.io/models"
    install = "" if find_spec("spacy") else 'pip install ".[syntax]" and '
    raise NotApplicableError(
        f"there are no parts of speech: {_GIVE_TAGS}, or run {install}python -m spacy download {model}"
    )


def _tag_chunk(name: str, chunk: pd.DataFrame) -> Frames:
    return {"tags": tag_words(chunk["text"], name)}
