"""Snowball's stemmers by language."""

import sys
from collections.abc import Callable
from functools import cache
from types import ModuleType

from findk.text.stop_words import LANGUAGE_ALIASES

STEMMERS = {
    "ar": "Arabic",
    "da": "Danish",
    "de": "German",
    "en": "English",
    "es": "Spanish",
    "fi": "Finnish",
    "fr": "French",
    "hu": "Hungarian",
    "it": "Italian",
    "nb": "Norwegian",
    "nl": "Dutch",
    "pt": "Portuguese",
    "ro": "Romanian",
    "ru": "Russian",
    "sv": "Swedish",
}
# Every suffix in Snowball's English rules ends in one of these. Many rare words do not.
ENGLISH_SUFFIXES = (*"seyi", "ed", "ing", "al", "ful", "ll", "er", "or", "ion", "ism", "ic", "nt")


def has_stemmer(language: str) -> bool:
    return LANGUAGE_ALIASES.get(language, language) in STEMMERS


@cache
def _import_snowball() -> ModuleType:
    """Hide nltk's optional dependencies, which would make the import ten times slower."""
    hidden = [name for name in ("scipy", "scipy.stats", "sklearn") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        from nltk.stem import snowball
    finally:
        for name in hidden:
            del sys.modules[name]
    return snowball


def load_stemmer(language: str) -> Callable[[str], str]:
    """Return a stemmer for lowercase words of `language`, or the identity if it has none."""
    name = STEMMERS.get(LANGUAGE_ALIASES.get(language, language))
    if name is None:
        return str
    stemmer_class = getattr(_import_snowball(), f"{name}Stemmer")
    if name == "Arabic":  # this one carries state from one word to the next
        return lambda word: stemmer_class().stem(word)
    stem = stemmer_class().stem
    if name == "English":
        return lambda word: stem(word) if word.endswith(ENGLISH_SUFFIXES) or "'" in word else word
    return stem
