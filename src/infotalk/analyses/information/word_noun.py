"""What a sentence calls the thing that `n_words` counts."""

from infotalk.catalogue.measures import with_noun
from infotalk.corpus.words import has_characters_for_words
from infotalk.store.records import Details
from infotalk.store.tables import Tables


def word_noun(tables: Tables, details: Details) -> str:
    """It is "character" for talk that is mostly in a script without spaces, such as Chinese, and otherwise "word"."""
    for step in ("information", "training"):  # The result may have been written without its text.
        if recorded := details.get(step, {}).get("word"):
            return str(recorded)
    has_text = "utterances" in tables and "text" in tables.columns("utterances")
    return "character" if has_text and has_characters_for_words(tables["utterances"]["text"]) else "word"


def with_word_noun(phrase: str, tables: Tables, details: Details) -> str:
    """One of our own phrases about words, with "character" for "word" where that is what is counted."""
    return with_noun(phrase, word_noun(tables, details)) if "word" in phrase else phrase
