"""Cut texts into chunks at spaces, chunks into pieces at punctuation, and pieces into words.

Arrow does the first two, which leaves Python about one piece for each distinct word.
"""

import html
import re
import unicodedata
from collections.abc import Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc
import regex

from findk.settings import CleanSettings
from findk.text.stop_words import compose_characters
from findk.text.tokens import UNSPACED_SCRIPTS
from findk.utils.strings import transform_matching

CLAUSE_BREAK = ""  # among the words, marks punctuation that no phrase may cross

PLAIN_WORD = "^[a-zß-öø-ÿа-я]{2,}$"  # is one word as it stands, whatever the settings
NON_WORD_CHARACTERS = r"[!\"$%()*,./:<=>?@\[\\\]^{|}~]+"
SKLEARN_WORD = re.compile(r"\b\w\w+\b")
ENTITY = re.compile(r"&#?\w{1,32};|\b(?:quot|nbsp);")
PRESENTATION_FORMS = regex.compile(r"[\uFB00-\uFDFF\uFE70-\uFFEF\U0001D400-\U0001D7FF]+")
INVISIBLE = regex.compile(r"[[\p{Cf}\p{Variation_Selector}\u0640]--[\u200b\u200c]]", regex.V1)
APOSTROPHE = re.compile("[’‘ʼ´]")
SPACE = regex.compile(r"[\p{White_Space}\u200b]+")
PUNCTUATION = regex.compile(r"[\p{P}\p{S}]+")
LETTERS = regex.compile(r"[\p{L}\p{M}]+")
DIGITS = regex.compile(r"\p{N}+")
UNSPACED_RUN = regex.compile(rf"((?:[{UNSPACED_SCRIPTS}][\p{{M}}ー]*)+)")
ALPHANUMERIC_RUN = regex.compile(
    r"((?<![\p{Latin}\d])(?=[A-Za-z]{0,4}\d)[A-Za-z\d]{1,12}+(?!\p{Latin}|\d))"
)
COMPOUND_NUMBER = r"\d+(?:[.,:/]\d+)+|[$£€]\d+|\d+%"  # no part of it is a code
# Two or three capitals, not beside another word in capitals or after a time.
ACRONYM = regex.compile(
    r"\b[A-Z]{2,3}\b(?<!(?:\p{Lu}{2}|\d)[ ,'’-]{1,2}[A-Z]+)(?![ ,-]{1,2}\p{Lu}{2}|['’]\p{Lu})"
)
ACRONYM_SUFFIX = "0000"  # marks an acronym, so that it survives lowercasing as a code does

# The part of a word with an apostrophe that is only grammar: "Anna's", "l'école", "İzmir'de".
ELISION = r"^(?:\p{L}|qu|\p{L}+qu|\p{L}{1,4}ll|un|quest)'"
CLITICS = {
    "en": r"(?:'(?:s|d|m|ll|re|ve))+$",
    "fr": ELISION,
    "it": ELISION,
    "ca": ELISION,
    "tr": r"'.*",
}


class Tokenizer:
    """Applies the `clean` settings that shape words, for one language."""

    def __init__(
        self,
        settings: CleanSettings,
        language: str,
        stop_words: frozenset[str],
        codes: Sequence[str] = (),
        acronyms: Sequence[str] = (),
    ) -> None:
        self.acronyms = acronyms
        self.codes = {code: code for code in codes}
        self.codes |= {word.lower() + ACRONYM_SUFFIX: word for word in acronyms}
        self.settings = settings
        self.is_sklearn = settings.tokenizer == "sklearn"
        self.splits_at_punctuation = settings.punctuation and settings.punctuation_splits
        self.has_dotless_i = language in ("tr", "az") and not self.is_sklearn
        self.stop_words = stop_words if settings.stop_words else frozenset()
        self.clitic_pattern = regex.compile("(?i)" + CLITICS.get(language, "'s$"))
        self.word_pattern = _compile_word_pattern(settings.digits)
        entries = " ".join(settings.keep_words).split()
        self.keep_words = {
            word for entry in entries for word in self.normalize_chunk(entry).split()
        }
        self.keep_pattern = _compile_whole_words(
            word for word in self.keep_words if not LETTERS.fullmatch(word)
        )

    def split_chunks(self, texts: pa.Array) -> pa.ListArray:
        if self.acronyms:
            pattern = rf"\b(?:{'|'.join(self.acronyms)})\b"
            texts = transform_matching(texts, pattern, self._mark_acronyms)
        if not self.settings.whitespace:
            return pc.split_pattern(texts, " ")
        if self.splits_at_punctuation and not self.is_sklearn:
            texts = pc.replace_substring(texts, "\n", " . ")  # no phrase runs across a line's end
        return pc.ascii_split_whitespace(texts)

    def split_pieces(self, chunks: pa.Array) -> pa.ListArray:
        """Together, a chunk's pieces have the same words as it has."""
        if self.keep_pattern is None and any(map(str.isdigit, self.codes)):
            chunks = pc.replace_substring_regex(chunks, COMPOUND_NUMBER, ".")
        if self.keep_pattern is None and (self.splits_at_punctuation or self.is_sklearn):
            if self.settings.lowercase and not self.has_dotless_i:
                chunks = pc.ascii_lower(chunks)
            if self.is_sklearn:
                chunks = pc.ascii_trim(chunks, "!\"'(),.:?")
            else:
                chunks = pc.replace_substring_regex(chunks, NON_WORD_CHARACTERS, " . ")
        return pc.split_pattern(chunks, " ")

    def __call__(self, chunk: str) -> list[str]:
        chunk = self.normalize_chunk(chunk)
        if chunk.isalpha() and chunk.isascii() and not self.is_sklearn:
            return [chunk]
        if self.keep_pattern is None:
            return self._split_words(chunk)
        parts = enumerate(self.keep_pattern.split(chunk))
        return [
            word
            for index, part in parts
            for word in ([part] if index % 2 else self._split_words(part))
        ]

    def to_lowercase(self, text: str) -> str:
        if self.is_sklearn:
            return text.lower()
        return (text.replace("I", "ı") if self.has_dotless_i else text).replace("İ", "i").lower()

    def normalize_chunk(self, chunk: str) -> str:
        if ";" in chunk and self.settings.markup:
            chunk = ENTITY.sub(_unescape_entity, chunk.replace("&amp;", "&"))
        if not self.is_sklearn and not chunk.isascii():
            chunk = PRESENTATION_FORMS.sub(lambda run: unicodedata.normalize("NFKC", run[0]), chunk)
            chunk = compose_characters(APOSTROPHE.sub("'", INVISIBLE.sub("", chunk)))
        if not self.settings.whitespace:
            chunk = SPACE.sub("␣", chunk)  # visible, and safe in a file of one term a line
        return self.to_lowercase(chunk) if self.settings.lowercase else chunk

    def _split_words(self, chunk: str) -> list[str]:
        if self.is_sklearn:
            return SKLEARN_WORD.findall(DIGITS.sub("", chunk) if self.settings.digits else chunk)
        words = (
            self._split_at_punctuation(chunk)
            if self.splits_at_punctuation
            else self._split_at_spaces(chunk)
        )
        if chunk.isascii() or not UNSPACED_RUN.search(chunk):
            return words
        return [piece for word in words for piece in _segment_unspaced(word)]

    def _mark_acronyms(self, texts: pa.Array) -> pa.Array:
        def mark_acronym(match: regex.Match[str]) -> str:
            return match[0] + ACRONYM_SUFFIX * (match[0] in self.acronyms)

        return pa.array([ACRONYM.sub(mark_acronym, text) for text in texts.to_pylist()], texts.type)

    def _split_at_punctuation(self, chunk: str) -> list[str]:
        chunk, start = chunk.replace("`", "'"), 0
        words: list[str] = []
        for match in ALPHANUMERIC_RUN.finditer(chunk) if self.codes else ():
            if code := self.codes.get(match[0].lower().replace("ı", "i")):
                words += [*self.word_pattern.findall(chunk[start : match.start()]), code]
                start = match.end()
        words += self.word_pattern.findall(chunk[start:])
        return list(map(self._strip_clitic, words)) if "'" in chunk else words

    def _strip_clitic(self, word: str) -> str:
        if "'" not in word or self.to_lowercase(word) in self.stop_words:
            return word
        return self.clitic_pattern.sub("", word)

    def _split_at_spaces(self, chunk: str) -> list[str]:
        """As R's tm does it: delete characters, and let the rest close up."""
        if self.settings.punctuation:
            chunk = "␣".join(PUNCTUATION.sub("", part) for part in chunk.split("␣"))
        if self.settings.digits:
            chunk = DIGITS.sub("", chunk)
        if self.settings.punctuation and not chunk.isprintable():
            # tm also finds a stop word between control characters.
            chunk = regex.sub(
                r"\w+", lambda run: "" if run[0] in self.stop_words else run[0], chunk
            )
        return [word for word in SPACE.split(chunk) if word]


def _compile_word_pattern(drop_digits: bool) -> regex.Pattern[str]:
    """`findall` gives each word, and CLAUSE_BREAK for any other characters except a hyphen."""
    first = r"\p{L}" if drop_digits else r"\p{L}\p{N}"
    letters = rf"[{first}][{first}\p{{M}}]*"
    word = rf"[A-Za-z](?:\+\+|#(?![{first}]))|{letters}(?:['\u200c␣]{letters})*"
    unit = r"\p{N}+[A-Za-z]{1,2}(?![A-Za-z\p{N}À-ɏ])|" if drop_digits else ""  # "3rd", "10km"
    joiner = rf"(?:[-\p{{White_Space}}](?=[{first}]))?"
    return regex.compile(rf"{unit}({word}){joiner}|[^{first}\p{{N}}]+|\p{{N}}+")


def _compile_whole_words(words: Iterable[str]) -> re.Pattern[str] | None:
    alternatives = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    return re.compile(rf"(?<!\w)({alternatives})(?!\w)") if alternatives else None


def _unescape_entity(entity: re.Match[str]) -> str:
    character = html.unescape(entity[0])
    return " " if character.endswith(";") else character


def _segment_unspaced(word: str) -> list[str]:
    """Cut Chinese, Japanese, Thai and their like into words, by ICU's dictionaries."""
    from icu4py.breakers import WordBreaker

    if word == CLAUSE_BREAK:
        return [CLAUSE_BREAK]
    pieces: list[str] = []
    for index, part in enumerate(UNSPACED_RUN.split(word)):
        pieces += WordBreaker(part, "und") if index % 2 else [part]
    return [piece for piece in pieces if piece]
