"""Each language's stop words, in all the ways that people spell them."""

import unicodedata
from collections.abc import Iterator
from functools import cache

import regex
import stop_words

from findk.text.stop_word_amendments import (
    CONTENT_WORDS,
    MISSING_STOP_WORDS,
    MORE_CONTENT_WORDS,
    TRADITIONAL_CHARACTERS,
)

# The lists taken from stop-words, which are short. The rest are those of stopwordsiso.
SHORT_LIST_LANGUAGES = {
    "ar",
    "bg",
    "ca",
    "da",
    "de",
    "en",
    "es",
    "fi",
    "fr",
    "hi",
    "hu",
    "id",
    "it",
}
SHORT_LIST_LANGUAGES |= {"nb", "nl", "pt", "ru", "sk", "sv", "uk"}
UNUSABLE_LIST_LANGUAGES = {"br", "ku", "ur"}  # full of nouns, in another script, garbled
LANGUAGE_ALIASES = {"no": "nb", "nn": "nb", "ms": "id", "bs": "hr"}
MISDECODED_LISTS = {"hu": "cp1250", "lt": "cp1257"}  # published as if they were Western European
TYPED_WITHOUT_ACCENTS = {"cs", "de", "es", "fr", "it", "pl", "pt", "ro", "sk", "tr"}
SPELLING_VARIANTS: dict[str, dict] = {
    "ar": str.maketrans("أإآ", "ااا"),
    "de": str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"}),
    "ro": str.maketrans("şţ", "șț"),
    "ru": str.maketrans("ё", "е"),
    "zh": str.maketrans(TRADITIONAL_CHARACTERS[::2], TRADITIONAL_CHARACTERS[1::2]),
}
# Sorting combining marks takes quadratic time, so Unicode's stream-safe format allows 30 in a row.
EXCESS_MARKS = regex.compile(r"\p{M}{30}\K\p{M}+")
WITHOUT_DIACRITICS = str.maketrans("łı", "li") | dict.fromkeys(range(0x300, 0x370))


@cache
def get_stop_words(language: str) -> frozenset[str]:
    """Return every spelling of the stop words of `language`; none if it has no list."""
    language = LANGUAGE_ALIASES.get(language, language)
    content_words = set(
        compose_characters(
            f"{CONTENT_WORDS.get(language, '')} {MORE_CONTENT_WORDS.get(language, '')}"
        ).split()
    )
    published = (
        set()
        if language in UNUSABLE_LIST_LANGUAGES
        else load_published_list(language, language in SHORT_LIST_LANGUAGES)
    )
    if language in MISDECODED_LISTS:
        published = {
            word.encode("cp1252", "ignore").decode(MISDECODED_LISTS[language]) for word in published
        }
    words = (
        published.union(compose_characters(MISSING_STOP_WORDS.get(language, "")).split())
        - content_words
    )
    return frozenset(
        {form for word in words for form in _iter_spellings(word, language)} - content_words
    )


def compose_characters(text: str) -> str:
    """Return `text` in NFC, with the one Thai vowel that NFC leaves decomposed composed too."""
    text = EXCESS_MARKS.sub("", text) if len(text) > 30 else text
    return unicodedata.normalize("NFC", text).replace("\u0e4d\u0e32", "\u0e33")


def load_published_list(language: str, is_short: bool) -> set[str]:
    """Return the list of `language` from stop-words if `is_short`, or else from stopwordsiso."""
    if is_short:
        words = stop_words.get_stop_words(language, cache=False)
    else:
        import stopwordsiso

        words = stopwordsiso.stopwords(language)
    return {compose_characters(word.strip("\ufeff")) for word in words} - {""}


def _iter_spellings(word: str, language: str) -> Iterator[str]:
    yield word
    yield word.translate(SPELLING_VARIANTS.get(language, {}))
    if language in TYPED_WITHOUT_ACCENTS:
        yield unicodedata.normalize("NFD", word).translate(WITHOUT_DIACRITICS)
    if language == "el":  # listed without the accent, which one of its vowels has
        yield from (
            compose_characters(f"{word[:index]}\u0301{word[index:]}")
            for index in range(1, len(word) + 1)
        )
    if (
        language == "ar" and word in MISSING_STOP_WORDS["ar"].split()
    ):  # "and" is written onto the next word
        yield from ("و" + word, "و" + word.translate(SPELLING_VARIANTS["ar"]))
