"""Learn a corpus's own vocabulary: codes, subject numbers, acronyms, misspellings and negations."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import regex

from findk.text.negation import NEGATED_PREFIX, get_negators
from findk.text.stop_words import get_stop_words
from findk.text.tokenization import ACRONYM, ALPHANUMERIC_RUN
from findk.text.tokens import TokenizedCorpus
from findk.utils.arrays import factorize
from findk.utils.strings import match_pattern

MIN_RECURRENCE = 3  # distinct texts
MIN_LABELED_FRACTION = 0.25  # of a number's uses, those after one word such as "error"
MIN_UPPERCASE_FRACTION = 0.2  # of a stop word's uses
MAX_SERIES_LENGTH = 6  # an affix of more numbers is a unit (2in, 3in) or an index (A1, A2)
MIN_SERIES_FRACTION = 0.3  # of such a series' uses, above which a member is a code after all
MIN_SPELLING_RATIO = 15  # of a word's frequency to its misspelling's
MIN_CORRECTED_LENGTH = 7  # shorter words have too many real neighbors
MAX_CORRECTED_WORDS = 1000
VOWELS = "aeiou"
CODE = regex.compile(r"[a-z]{1,4}\d{1,4}(?:[a-z]{1,2}\d{0,2})?|\d{1,4}[a-z]{1,3}")
UNIT = regex.compile(
    "st|nd|rd|th|[ap]m|[kcm]?m|[km]g|ml|[kmgt]b|h|hrs?|mins?|s|sec|x|yrs?|ft|lbs?|in|e|er|[dt]e"
)
MONTH = regex.compile(r"(?:jan|feb|apr|aug|sep|o[ck]t|nov|de[cz])(?:\w*(?:ary?|ber|il|ust|t))?")
OTHER_MONTHS = {"mar", "march", "may", "jun", "june", "jul", "july"}
NUMBER_CONTEXT = regex.compile(r"(?<=(\p{L}{2,30}) (?:#(?=\d\d))?)\d+(?=(?: ?(\p{L}{1,30}))?)")
QUANTITY = regex.compile(r"\d{1,9}(?:[.,:/-]\d{1,9}){1,5}|[$£€]\d+|\d{1,9} ?%|\b(?:19|20)\d\d\b")
DETERMINER = regex.compile(r"(?i)\b(?:the|our|an|die|der|het|la|el) $", regex.REVERSE)


@dataclass(frozen=True)
class Lexicon:
    """What is needed to tokenize new texts as a corpus's were. Saved with the model."""

    codes: list[str] = field(default_factory=list)  # in lower case, such as "5g" and "404"
    acronyms: list[str] = field(default_factory=list)  # in upper case, such as "IT"
    corrections: dict[str, list[str]] = field(default_factory=dict)  # to a form and its stem
    negated_stems: list[str] = field(default_factory=list)  # those that are terms of their own


def find_codes(sample: pa.Array, languages: list[str]) -> list[str]:
    """Return the recurring codes of `sample`, and the numbers that recur after one label.

    A quantity, as in "waited 20 minutes", differs from "error 404" by the unit after it.
    """
    stop_words = frozenset().union(*map(get_stop_words, languages))
    counts, labeled_counts, unitless_counts = Counter[str](), Counter[tuple](), Counter[tuple]()
    for text in sample.filter(match_pattern(sample, r"\d")).to_pylist():
        text = QUANTITY.sub(".", text.lower())
        counts.update(set(ALPHANUMERIC_RUN.findall(text)))
        units = {(match[1], match[0]): match[2] for match in NUMBER_CONTEXT.finditer(text)}
        labeled_counts.update(units.keys())
        unitless_counts.update(key for key, unit in units.items() if not unit or unit in stop_words)
    shapes = {word: regex.sub(r"\d+", "0", word) for word in counts if CODE.fullmatch(word)}
    shape_counts, series_counts = Counter(shapes.values()), Counter[str]()
    for word, shape in shapes.items():
        series_counts[shape] += counts[word]
    codes = {
        word
        for word, shape in shapes.items()
        if counts[word] > 1
        and not (shape[0] == "0" and UNIT.fullmatch(shape[1:]))
        and (
            shape_counts[shape] <= MAX_SERIES_LENGTH
            or counts[word] >= MIN_SERIES_FRACTION * series_counts[shape]
        )
    }
    codes.update(
        number
        for (label, number), count in labeled_counts.items()
        if count >= max(MIN_RECURRENCE, MIN_LABELED_FRACTION * counts[number])
        and 3 * unitless_counts[label, number] >= count
        and not (label in stop_words or label in OTHER_MONTHS or MONTH.fullmatch(label))
    )
    return sorted(codes)


def find_acronyms(sample: pa.Array, languages: list[str]) -> list[str]:
    """Return the stop words that recur in capitals amid ordinary case, except for emphasis.

    An acronym follows determiners, or has a large share of the word's uses.
    """
    words = frozenset().union(*(get_stop_words(code) - get_negators(code) for code in languages))
    counts, noun_counts = Counter[str](), Counter[str]()
    for text in sample.filter(match_pattern(sample, r"\b[A-Z]{2,3}\b")).to_pylist():
        matches = [match for match in ACRONYM.finditer(text) if match[0].lower() in words]
        counts.update({match[0] for match in matches})
        noun_counts.update(
            {match[0] for match in matches if DETERMINER.match(text, 0, match.start())}
        )
    return sorted(
        word
        for word, count in counts.items()
        if count >= MIN_RECURRENCE
        and (
            noun_counts[word] >= max(2, count / 10)
            or count >= MIN_UPPERCASE_FRACTION * match_pattern(sample, rf"(?i)\b{word}\b").sum()
        )
    )


def learn_stem_folds(tokens: TokenizedCorpus, lexicon: Lexicon, fold_spellings: bool) -> Lexicon:
    """Add the recurring negations of `tokens` to `lexicon`, and optionally the misspellings."""
    distinct_mask = np.zeros(len(tokens), bool)
    distinct_mask[np.unique(tokens.compute_content_hashes(), return_index=True)[1]] = True
    token_ids = tokens.token_ids[np.repeat(distinct_mask, tokens.lengths)]
    forms, counts = tokens.surface_forms, np.bincount(token_ids, minlength=len(tokens.stems))
    stems, stem_ids = factorize(tokens.stems)
    stem_counts = np.bincount(stem_ids, counts, len(stems))
    recurring = (stems[index] for index in np.flatnonzero(stem_counts >= MIN_RECURRENCE))
    negated_stems = sorted(stem for stem in recurring if stem.startswith(NEGATED_PREFIX))
    # A real word tends to have other inflections, so a misspelling is its stem's only form.
    is_only_form = (counts == stem_counts[stem_ids]) & (counts > 0)
    candidates = {forms[index]: counts[index] for index in np.flatnonzero(is_only_form).tolist()}
    frequent = sorted(
        (-int(counts[index]), forms[index], tokens.stems[index])
        for index in np.flatnonzero((counts >= MIN_SPELLING_RATIO) & fold_spellings).tolist()
        if MIN_CORRECTED_LENGTH <= len(forms[index]) < 30 and forms[index].isalpha()
    )
    corrections: dict[str, list[str]] = {}
    for negative_count, form, stem in frequent[:MAX_CORRECTED_WORDS]:
        for typo in filter(candidates.__contains__, _iter_typos(form) if stem else ()):
            if MIN_SPELLING_RATIO * candidates[typo] <= -negative_count:
                corrections.setdefault(typo, [form, stem])
    return replace(lexicon, corrections=corrections, negated_stems=negated_stems)


def fold_stems(tokens: TokenizedCorpus, lexicon: Lexicon) -> TokenizedCorpus:
    """Correct the misspellings of `lexicon`, and give a rare negation its word's stem."""
    forms, stems = [*tokens.surface_forms], [*tokens.stems]
    negated_stems = set(lexicon.negated_stems)
    for index, (form, stem) in enumerate(zip(forms, stems, strict=True)):
        if stem and form in lexicon.corrections:
            forms[index], stems[index] = lexicon.corrections[form]
        elif stem.startswith(NEGATED_PREFIX) and stem not in negated_stems:
            stems[index] = stem[1:]
    return replace(tokens, surface_forms=forms, stems=stems)


def _iter_typos(word: str) -> Iterator[str]:
    """Yield the edits inside `word` that seldom give another real word."""
    for index in range(1, len(word) - 1):
        head, letter, tail = word[:index], word[index], word[index + 1 :]
        yield head + tail[0] + letter + tail[1:]
        yield head + letter * 2 + tail
        if letter in VOWELS or letter == tail[0] or len(word) > 9:
            yield head + tail
        # Real words often differ in their first vowel: "section" and "suction".
        for group in (VOWELS, "mn") if set(head) & set(VOWELS) else ("mn",):
            if letter in group:
                yield from (head + other + tail for other in group)
                if len(tail) > 2 and tail[1] in group:
                    yield head + tail[1] + tail[0] + letter + tail[2:]
