"""Find footers: word sequences that many texts contain but that say nothing about them.

A footer consists of overlapping six-word shingles, or is a shorter sign-off that ends its text.
Recurrence alone is not enough, since people who write on one subject also repeat one another:
see `_is_boilerplate`.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pyarrow as pa

from findk.settings import CleanSettings
from findk.text.batch_tokenization import tokenize_texts
from findk.text.markup import add_word_boundaries
from findk.text.stop_words import get_stop_words
from findk.text.tokens import TokenizedCorpus
from findk.utils.arrays import factorize
from findk.utils.sampling import hash_strings, mix_hashes
from findk.utils.strings import erase_pattern, match_pattern

SHINGLE_LENGTH = 6
SIGN_OFF_LENGTHS = (4, 5)  # such as "Sent from my phone"
# Fractions of the distinct texts that must contain a sequence:
MIN_FRACTION = 0.02
MIN_SIGN_OFF_FRACTION = 0.05
MIN_FORMULAIC_FRACTION = 0.15  # where the texts consist of stock phrases
MIN_TEXTS = 8
CONCLUSIVE_TEXT_COUNT = 30
MAX_FOOTER_WORDS = 2000  # in all footers together, which keeps their pattern fast
MAX_LISTED_FOOTERS = 10
# Approximates [^\pL], which would make the pattern a hundred times larger.
NON_LETTER = r"[^a-zA-Z\x{c0}-\x{1fff}\x{3040}-\x{d7ff}]"


@dataclass(frozen=True)
class TextCount:
    text: str
    count: int


def find_footers(sample: pa.Array, languages: list[str]) -> list[str]:
    """Return the footers in `sample`, most frequent first, each as its words joined by spaces."""
    sample = erase_pattern(sample, "[0-9'’`]")  # so that words are letters only, as in the pattern
    stop_words = frozenset().union(*map(get_stop_words, languages))
    tokens = tokenize_texts(sample, CleanSettings(stem=False), languages[0], stop_words)
    tokens = tokens.take_texts(np.unique(tokens.compute_content_hashes(), return_index=True)[1])
    footers, word_budget = [], MAX_FOOTER_WORDS
    for footer in _list_masked_sequences(tokens, mask_shingles(tokens, _find_shingles(tokens))):
        if (word_count := footer.count(" ") + 1) <= word_budget:
            footers.append(footer)
            word_budget -= word_count
    return footers


def build_footer_pattern(footers: list[str]) -> str:
    """Return an RE2 pattern that matches any of `footers`, with its punctuation, in a text."""
    alternatives = []
    for footer in sorted(footers, key=len, reverse=True):
        words = footer.split(" ")
        pattern = add_word_boundaries(footer, f"{NON_LETTER}*".join(map(re.escape, words)))
        alternatives.append(pattern + (f"{NON_LETTER}*$" if len(words) < SHINGLE_LENGTH else ""))
    return rf"(?i) *(?:[-–—|] *)?[(\[]?(?:{'|'.join(alternatives)})(?:{NON_LETTER}*$|[.!。)\]]*)"


def count_top_footers(texts: pa.Array, footers: list[str]) -> list[TextCount]:
    """Count the `texts` that contain each of the first few non-overlapping `footers`."""
    listed: list[str] = []
    for footer in footers:
        overlaps = any(other in footer or footer in other for other in listed)
        if len(listed) < MAX_LISTED_FOOTERS and not overlaps:
            listed.append(footer)
    counts = (
        TextCount(footer, int(match_pattern(texts, build_footer_pattern([footer])).sum()))
        for footer in listed
    )
    return sorted((item for item in counts if item.count), key=lambda item: -item.count)


def mask_shingles(tokens: TokenizedCorpus, shingles: list[str]) -> np.ndarray:
    """Return a mask of the `tokens` within any of `shingles`, except in texts with nothing else."""
    mask = np.zeros(len(tokens.token_ids), bool)
    for length in {shingle.count(" ") + 1 for shingle in shingles}:
        words = " ".join(item for item in shingles if item.count(" ") + 1 == length).split(" ")
        vocabulary_mask = np.fromiter(map(set(words).__contains__, tokens.surface_forms), bool)
        positions, hashes = _list_shingles(tokens, length, vocabulary_mask)
        targets = _hash_shingles(hash_strings(words), np.arange(0, len(words), length), length)
        mask[positions[np.isin(hashes, targets), None] + np.arange(length)] = True
    has_other_words = tokens.count_by_text(tokens.get_content_mask() & ~mask) > 0
    return mask & np.repeat(has_other_words, tokens.lengths)


def _find_shingles(tokens: TokenizedCorpus) -> list[str]:
    """Return the shingles of boilerplate in the distinct texts of `tokens`."""
    text_indices, recurring_mask = tokens.get_text_indices(), np.zeros(len(tokens.token_ids), bool)
    shingles_by_texts = defaultdict(list)  # those in exactly the same texts are judged together
    for length in (*SIGN_OFF_LENGTHS, SHINGLE_LENGTH):
        fraction = MIN_FRACTION if length == SHINGLE_LENGTH else MIN_SIGN_OFF_FRACTION
        min_count = max(MIN_TEXTS, len(tokens) * fraction)
        for positions in _find_frequent_shingles(tokens, length, min_count):
            if len(containing := np.unique(text_indices[positions])) >= min_count:
                shingle = _join_tokens(tokens, positions[0], positions[0] + length)
                shingles_by_texts[containing.tobytes()].append(shingle)
                recurring_mask[positions[:, None] + np.arange(length)] = True
    if not shingles_by_texts:
        return []

    other_word_counts = tokens.count_by_text(tokens.get_content_mask() & ~recurring_mask)
    if recurring_mask.mean() > 0.5 and (tokens.count_by_text(recurring_mask) > 0).mean() > 0.8:
        other_word_counts[:] = 0  # this corpus consists of stock phrases
    stem_sets = _to_stem_sets(tokens)
    frequencies = np.bincount(stem_sets.token_ids, minlength=len(stem_sets.stems))
    boilerplate = []
    for key, shingles in shingles_by_texts.items():
        containing = np.frombuffer(key, text_indices.dtype)
        subset = stem_sets.take_texts(containing)
        if _is_boilerplate(subset, frequencies, len(tokens), other_word_counts[containing]):
            boilerplate += shingles
    return sorted(boilerplate)


def _is_boilerplate(
    subset: TokenizedCorpus, frequencies: np.ndarray, text_count: int, other_word_counts: np.ndarray
) -> bool:
    """Judge a word sequence by what else the texts that contain it say.

    `subset` has those texts' stem sets, and `frequencies` each stem's document frequency among
    `text_count` texts. `other_word_counts` counts their words outside every recurring shingle.
    """
    size = len(subset)
    subset_frequencies = np.bincount(subset.token_ids, minlength=len(frequencies))
    other_mask = subset_frequencies <= 0.8 * size  # more frequent stems are the sequence itself
    if np.median(subset.count_by_text(other_mask[subset.token_ids])) < 2:
        return False
    if size > 0.8 * text_count:
        return True  # it cannot distinguish texts
    if np.median(other_word_counts) < 3:
        if size < MIN_FORMULAIC_FRACTION * text_count:
            return False
    elif size >= CONCLUSIVE_TEXT_COUNT:
        return True  # many texts agree verbatim here, and nowhere else
    # Otherwise only if the texts share hardly more stems than chance, rare ones weighing most.
    other_mask &= subset_frequencies > 0
    inside, overall = subset_frequencies[other_mask], frequencies[other_mask]
    observed = inside @ ((inside - 1) / overall)
    expected = inside @ ((overall - 1) / overall) * (size - 1) / (text_count - 1)
    return bool(observed <= 1.2 * expected + np.sqrt(expected) + 1)


def _list_masked_sequences(tokens: TokenizedCorpus, mask: np.ndarray) -> list[str]:
    """Return the maximal sequences of masked tokens, by descending document frequency."""
    if not len(positions := np.flatnonzero(mask)):
        return []
    texts = np.searchsorted(tokens.offsets, positions, "right")
    firsts = np.flatnonzero(np.r_[True, (np.diff(positions) > 1) | (np.diff(texts) > 0)])
    lasts = np.r_[firsts[1:], len(positions)] - 1
    spans = np.c_[texts[firsts], positions[firsts], positions[lasts] + 1].tolist()
    occurrences = {(text, _join_tokens(tokens, start, stop)) for text, start, stop in spans}
    counts = Counter(sequence for _, sequence in occurrences)
    return sorted(counts, key=lambda sequence: (-counts[sequence], sequence))


def _to_stem_sets(tokens: TokenizedCorpus) -> TokenizedCorpus:
    stems, stem_indices = factorize(tokens.stems)
    content_mask = tokens.get_content_mask()
    text_indices = tokens.get_text_indices()[content_mask].astype(np.int64)
    pairs = np.sort(text_indices * len(stems) + stem_indices[tokens.token_ids[content_mask]])
    text_indices, stem_ids = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(stems))
    offsets = np.searchsorted(text_indices, np.arange(len(tokens) + 1))
    return TokenizedCorpus(stems, stems, stem_ids, np.ones(len(stem_ids), bool), offsets)


def _find_frequent_shingles(
    tokens: TokenizedCorpus, length: int, min_count: float
) -> list[np.ndarray]:
    """Return the start positions of each shingle that occurs at least `min_count` times."""
    vocabulary_mask = np.bincount(tokens.token_ids, minlength=len(tokens.stems)) >= min_count
    positions, hashes = _list_shingles(tokens, length, vocabulary_mask)
    if length < SHINGLE_LENGTH:  # a sign-off is a clause of its own
        starts_clause = tokens.clause_start_mask[positions]
        positions, hashes = positions[starts_clause], hashes[starts_clause]
    _, ids, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    count_by_position = np.zeros(len(tokens.token_ids) + 1, np.int64)
    count_by_position[positions] = counts[ids]
    # A shingle beside a far more frequent one is that footer plus a word of the text's own.
    adjacent_counts = np.maximum(count_by_position[positions - 1], count_by_position[positions + 1])
    frequent = np.flatnonzero((counts[ids] >= min_count) & (adjacent_counts < 4 * counts[ids]))
    frequent = frequent[np.argsort(ids[frequent])]
    return np.split(positions[frequent], np.flatnonzero(np.diff(ids[frequent])) + 1)


def _list_shingles(
    tokens: TokenizedCorpus, length: int, vocabulary_mask: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the position and hash of each shingle of masked words. A short one ends its text."""
    positions, span = np.flatnonzero(vocabulary_mask[tokens.token_ids]), length - 1
    texts = tokens.get_text_indices()[positions]
    is_contiguous = positions[span:] - positions[:-span] == span
    starts = np.flatnonzero(is_contiguous & (texts[span:] == texts[:-span]))
    if length < SHINGLE_LENGTH:
        starts = starts[positions[starts] + length == tokens.offsets[texts[starts] + 1]]
    word_hashes = np.zeros(len(vocabulary_mask), np.uint64)
    word_hashes[vocabulary_mask] = hash_strings(compress(tokens.surface_forms, vocabulary_mask))
    return positions[starts], _hash_shingles(
        word_hashes[tokens.token_ids[positions]], starts, length
    )


def _hash_shingles(token_hashes: np.ndarray, starts: np.ndarray, length: int) -> np.ndarray:
    hashes = np.zeros(len(starts), np.uint64)
    for offset in range(length):
        hashes = mix_hashes(hashes + token_hashes[starts + offset])
    return hashes


def _join_tokens(tokens: TokenizedCorpus, start: int, stop: int) -> str:
    return " ".join(
        [tokens.surface_forms[index] for index in tokens.token_ids[start:stop].tolist()]
    )
