"""Which language a text is in."""

from functools import cache
from typing import Any

_ODDS = 100  # how much likelier than English another language must be; a few words rarely reach it
_NAMES = {
    "da": "dan danish",
    "de": "deu ger german",
    "en": "eng english",
    "es": "spa spanish",
    "fr": "fra fre french",
    "it": "ita italian",
    "ja": "jpn japanese",
    "nl": "nld dut dutch",
    "pt": "por portuguese",
    "ru": "rus russian",
    "zh": "zho chi chinese",
}


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def identify_language(text: str) -> str:
    """A text's language code: `en`, unless it is clearly in another."""
    odds = dict(_identifier().rank(text))
    del odds["pcm"]  # Nigerian Pidgin shares the short, plain words of spoken English
    likeliest = max(odds, key=odds.__getitem__)
    return str(likeliest) if odds[likeliest] > _ODDS * odds["en"] else "en"


def language_code(name: str) -> str:
    """The two-letter code for `en-GB`, `spa` or `French`; any other name as it is."""
    first = name.lower().replace("_", "-").replace(",", "-").partition("-")[0].strip()
    return next((code for code, others in _NAMES.items() if first in others.split()), first)
