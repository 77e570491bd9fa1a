"""Find a corpus's languages from a sample, then each text's among those only."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from gcld3 import NNetLanguageIdentifier

from findk.text.stop_words import compose_characters, get_stop_words
from findk.utils.strings import iter_values

SAMPLE_SIZE = 1000
PREFIX_LENGTH = 300  # characters of a text that are read
MIN_FRACTION = 0.02  # of the sample; a rarer language is more likely a mistake
MIN_TEXTS = 3
MIN_EVIDENCE_BYTES = 25  # bytes; a name or a loanword is no evidence of a second language
MIN_STOP_WORD_FRACTION = (
    0.05  # the share of words that makes one stop list evidence against another
)
# The detector often takes one of these for another.
CONFUSABLE_LANGUAGES = (
    "bs hr sl sr",
    "cs sk",
    "da no sv",
    "ca es gl pt",
    "af nl",
    "be bg mk ru sr uk",
    "hi mr ne",
    "ar fa ps sd ur",
)
MIN_CONFUSABLE_FRACTION = 0.05  # for those, and for a language with no stop list to check it by
ISO_CODES = {"iw": "he", "fil": "tl", "ms": "id", "bs": "hr"}
MALAY = {"kerana", "sahaja", "bahawa", "iaitu", "tiada", "sila", "mahu", "boleh", "ialah"}
INDONESIAN = {"karena", "saja", "bahwa", "yaitu", "silakan", "mau", "bisa", "adalah", "sudah"}
WORD = regex.compile(r"[\p{L}\p{M}']+")
LATIN = re.compile(r"[a-z']+")
NON_LATIN = re.compile(r"[\u0370-\u1dff\u3040-\ud7ff]")


def detect_corpus_languages(sample: pa.Array) -> list[str]:
    """Return the languages of `sample`, most frequent first; English if none is detected."""
    texts = [" ".join(WORD.findall(text)) for text in _iter_prefixes(sample[:SAMPLE_SIZE])]
    detected_texts = defaultdict(list)
    for text in dict.fromkeys(texts):
        if len(text.encode()) >= MIN_EVIDENCE_BYTES:
            detected_texts[_detect_language(text)].append(text)
    detected_texts.pop("", None)
    # Texts that are too short to tell one by one are not when read together.
    has_little_evidence = (
        2 * sum(map(len, detected_texts.values())) < len(texts) or len(texts) < 10 * MIN_TEXTS
    )
    words = " ".join(texts).split()
    joint_language = _detect_joint_language(texts) if has_little_evidence else ""
    if joint_language and not _is_non_latin(" ".join(texts)):  # on little evidence, lean to English
        joint_language = max(
            joint_language,
            "en",
            key=lambda code: sum(word in get_stop_words(code) for word in words),
        )
    languages = [joint_language] if joint_language else []
    for language in sorted(
        detected_texts, key=lambda language: (-len(detected_texts[language]), language)
    ):
        if language not in languages and _is_additional_language(
            language, detected_texts[language], languages, len(texts)
        ):
            languages.append(language)
    is_malay = sum(word in MALAY for word in words) > 1 + sum(word in INDONESIAN for word in words)
    return ["ms" if is_malay and language == "id" else language for language in languages] or ["en"]


def assign_languages(texts: pa.Array, languages: list[str]) -> np.ndarray:
    """Return the index in `languages` of the language of each of `texts`."""
    if len(languages) == 1:
        return np.zeros(len(texts), np.int32)
    return np.fromiter(
        (_choose_language_index(text, languages) for text in _iter_prefixes(texts)),
        np.int32,
        len(texts),
    )


def _is_additional_language(
    language: str, detected_texts: list[str], languages: list[str], total: int
) -> bool:
    """Whether these texts show one more language, or only the detector's mistakes."""
    is_confusable = any(
        language in group.split() and {*languages} & {*group.split()}
        for group in CONFUSABLE_LANGUAGES
    )
    stop_words, text = get_stop_words(language), " ".join(detected_texts)
    min_fraction = MIN_FRACTION if stop_words and not is_confusable else MIN_CONFUSABLE_FRACTION
    if (
        len(detected_texts) < max(MIN_TEXTS, min_fraction * total)
        or _detect_joint_language(detected_texts) != language
    ):
        return False
    if not languages or (stop_words and not is_confusable and _is_non_latin(text)):
        return True
    words, other_stop_words = text.split(), frozenset().union(*map(get_stop_words, languages))
    support = sum(word in stop_words and word not in other_stop_words for word in words) / len(
        words
    )
    opposition = sum(word in other_stop_words and word not in stop_words for word in words) / len(
        words
    )
    return (
        support > max(opposition, MIN_STOP_WORD_FRACTION)
        if stop_words
        else opposition < MIN_STOP_WORD_FRACTION and not is_confusable
    )


def _choose_language_index(text: str, languages: list[str]) -> int:
    """Stop words are faster than the detector, and usually decide."""
    words = set(text.split())
    match_counts = [len(words & get_stop_words(language)) for language in languages]
    runner_up, best = sorted(match_counts)[-2:]
    if best - runner_up < 2 and (language := _detect_language(text)) in languages:
        return languages.index(language)
    if not best:
        match_counts = [
            len(_get_distinctive_letters(language).intersection(text)) for language in languages
        ]
    return match_counts.index(max(match_counts))


@cache
def _get_distinctive_letters(language: str) -> frozenset[str]:
    return frozenset(NON_LATIN.findall("".join(get_stop_words(language))))


def _iter_prefixes(texts: pa.Array) -> Iterator[str]:
    for text in iter_values(pc.utf8_slice_codeunits(texts, 0, PREFIX_LENGTH)):
        yield compose_characters(text).replace("’", "'").replace("İ", "i").lower()


def _detect_joint_language(texts: list[str]) -> str:
    """The majority language of fixed-size windows over the concatenated texts."""
    joined = " ".join(texts)
    starts = range(0, min(len(joined), 30 * PREFIX_LENGTH), PREFIX_LENGTH)
    votes = [_detect_language(joined[start : start + PREFIX_LENGTH]) for start in starts]
    winner = max(sorted({*votes}), key=votes.count, default="")
    return winner if 2 * votes.count(winner) >= len(votes) else ""


def _detect_language(text: str) -> str:
    """The language's code, or "" if the detector is not sure."""
    if _is_non_latin(text):
        text = LATIN.sub("", text)  # names and loanwords in a second script mislead it
    result = _load_detector().FindLanguage(text)
    code = ISO_CODES.get(result.language, result.language)
    is_reliable = result.is_reliable or code in (
        "id",
        "hr",
    )  # its doubt is between two that count as one
    return code if is_reliable and "-" not in code and text.strip() else ""  # such as "ru-Latn"


def _is_non_latin(text: str) -> bool:
    return not text.isascii() and 4 * len(NON_LATIN.findall(text)) > len(text)


@cache
def _load_detector() -> NNetLanguageIdentifier:
    return NNetLanguageIdentifier(min_num_bytes=0, max_num_bytes=4 * PREFIX_LENGTH)
