"""Index the words and collocations of some documents: the candidates for top terms."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import regex
import scipy.sparse as sp

from findk.text.ngrams import NgramOccurrences, count_document_frequencies, map_tokens_to_words
from findk.text.tokens import UNSPACED_SCRIPTS, TokenizedCorpus, get_most_frequent_forms
from findk.utils.arrays import concatenate_ranges

MAX_PHRASE_LENGTH = 3
MIN_DOCUMENT_FREQUENCY = 3
MIN_ASSOCIATION = 0.15  # a phrase's document frequency, as a fraction of its rarest word's
PHRASE_WEIGHT = 2.0  # so a phrase outranks its word once it has about half of that word's uses
TRIGRAM_WEIGHT_FACTOR = 1.2  # prefers a complete three-word name to two of its words
SINGLE_CHARACTER_WEIGHT = 0.3  # one Chinese character alone is uninformative
SURFACE_FORM_SAMPLE_SIZE = 50  # occurrences that decide a phrase's surface form
UNSPACED_PATTERN = regex.compile(f"[{UNSPACED_SCRIPTS}]")


@dataclass(frozen=True, eq=False)
class PhraseIndex:
    """An inverted index of candidate terms: first the words, then the bigrams and trigrams."""

    tokens: TokenizedCorpus
    # One item for each document:
    passage_indices: np.ndarray
    record_indices: np.ndarray
    record_weights: np.ndarray  # the records that it represents
    incidence_matrix: sp.csr_matrix  # (documents, candidates): 1 where a document contains one
    word_ids: np.ndarray  # (candidates, MAX_PHRASE_LENGTH): 0 for a stop word or for padding
    readability_weights: np.ndarray  # one for each candidate
    words: list[str]  # surface forms, by word ID
    unigrams: NgramOccurrences
    collocations: list[NgramOccurrences]  # one item for each length from 2
    _surface_form_cache: dict[int, str] = field(default_factory=dict)

    @classmethod
    def from_tokens(
        cls,
        tokens: TokenizedCorpus,
        passage_indices: np.ndarray,
        record_indices: np.ndarray,
        record_weights: np.ndarray,
    ) -> "PhraseIndex":
        """Index the texts of `tokens` at `passage_indices`, as one document each."""
        tokens = tokens.take_texts(passage_indices).trim_vocabulary()
        words, token_word_ids = map_tokens_to_words(tokens, get_most_frequent_forms(tokens))
        unigrams = NgramOccurrences.from_words(token_word_ids, len(words))
        counts = unigrams.count_by_text(tokens.offsets)
        frequencies = count_document_frequencies(counts)
        collocations = list(_find_collocations(tokens, token_word_ids, frequencies))
        blocks = [counts, *(ngrams.count_by_text(tokens.offsets) for ngrams in collocations)]
        padded_ids = [
            np.pad(ngrams.word_ids, [(0, 0), (0, MAX_PHRASE_LENGTH - ngrams.word_ids.shape[1])])
            for ngrams in (unigrams, *collocations)
        ]
        word_ids = np.vstack(padded_ids)
        weights = np.where(word_ids[:, 1:].any(axis=1), PHRASE_WEIGHT, 1.0)
        weights[word_ids.all(axis=1)] *= TRIGRAM_WEIGHT_FACTOR
        weights[[i for i, word in enumerate(words) if len(word) == 1]] = SINGLE_CHARACTER_WEIGHT
        incidence_matrix = sp.hstack(blocks, "csr").sign().astype(np.float32)
        documents = passage_indices, record_indices, record_weights
        return cls(
            tokens, *documents, incidence_matrix, word_ids, weights, words, unigrams, collocations
        )

    @cached_property
    def document_frequency(self) -> np.ndarray:
        """The number of documents that contain each candidate."""
        return np.diff(self._postings.indptr)

    @cached_property
    def _postings(self) -> sp.csc_matrix:
        return self.incidence_matrix.tocsc()

    def find_postings(self, candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return all pairs of an index into `candidates` and a document with it, as two arrays."""
        postings, counts = self._postings, self.document_frequency[candidates]
        documents = postings.indices[concatenate_ranges(postings.indptr[candidates], counts)]
        return np.repeat(np.arange(len(candidates)), counts), documents

    def count_records(self, item_ids: np.ndarray, documents: np.ndarray) -> np.ndarray:
        """Return the number of records with each item, from pairs of `item_ids` and `documents`."""
        pairs = (
            item_ids * (self.record_indices.max() + np.int64(1)) + self.record_indices[documents]
        )
        _, first_indices = np.unique(pairs, return_index=True)
        return np.bincount(item_ids[first_indices], self.record_weights[documents[first_indices]])

    def get_content_words(self, candidate: int) -> list[str]:
        """Return the words of `candidate`, without stop words."""
        return [self.words[word_id] for word_id in self.word_ids[candidate].tolist() if word_id]

    def count_forms(self, member_mask: np.ndarray) -> np.ndarray:
        """Count each of the tokens' surface forms in the documents of `member_mask`."""
        token_ids = self.tokens.take_texts(np.flatnonzero(member_mask)).token_ids
        return np.bincount(token_ids, minlength=len(self.tokens.surface_forms))

    def select_form(self, word_id: int, form_counts: np.ndarray) -> int:
        """Return the surface form of a word with the highest of `form_counts`, as a token ID."""
        forms = self.tokens.surface_forms
        return min(self._forms_by_word[word_id], key=lambda i: (-form_counts[i], forms[i]))

    @cached_property
    def _forms_by_word(self) -> list[list[int]]:
        word_ids = np.zeros(len(self.tokens.surface_forms), int)
        word_ids[self.tokens.token_ids] = self.unigrams.ngram_ids
        forms_by_word: list[list[int]] = [[] for _ in self.words]
        for token_id, word_id in enumerate(word_ids.tolist()):
            forms_by_word[word_id].append(token_id)
        return forms_by_word

    @cached_property
    def form_record_counts(self) -> np.ndarray:
        """The number of records that use each of the tokens' surface forms."""
        return self.count_records(self.tokens.token_ids, self.tokens.get_text_indices())

    def get_surface_form(self, candidate: int, form_counts: np.ndarray) -> str:
        """Return `candidate` as written: "interest rates", even if "rate" is more frequent.

        A word takes its most frequent form in `form_counts`, as "animation" and not "animals".
        """
        if candidate < len(self.words):
            return self.tokens.surface_forms[self.select_form(candidate, form_counts)]
        cache = self._surface_form_cache
        if candidate not in cache:
            cache[candidate] = self._select_surface_form(candidate - len(self.words))
        return cache[candidate]

    def _select_surface_form(self, phrase_index: int) -> str:
        for ngrams in self.collocations:
            if phrase_index < len(ngrams.word_ids):
                break
            phrase_index -= len(ngrams.word_ids)
        starts = ngrams.positions[ngrams.ngram_ids == phrase_index][:SURFACE_FORM_SAMPLE_SIZE]
        occurrences = self.tokens.token_ids[starts[:, None] + np.arange(ngrams.word_ids.shape[1])]
        forms = self.tokens.surface_forms
        counts = Counter(" ".join(forms[token] for token in row) for row in occurrences.tolist())
        return min(counts, key=lambda text: (-counts[text], text))


def _find_collocations(
    tokens: TokenizedCorpus, word_ids: np.ndarray, frequencies: np.ndarray
) -> Iterator[NgramOccurrences]:
    """Yield the collocations of each length, given each word's document `frequencies`."""
    # In a script without spaces, a phrase would read as a sentence fragment.
    is_joinable = [
        not (UNSPACED_PATTERN.match(form) or form.endswith(",")) for form in tokens.surface_forms
    ]
    frequent_mask = (frequencies >= MIN_DOCUMENT_FREQUENCY)[word_ids]
    token_mask = np.array(is_joinable, bool)[tokens.token_ids] & frequent_mask
    unigram_ids = np.arange(len(frequencies))[:, None]
    ngrams = NgramOccurrences(unigram_ids, np.flatnonzero(token_mask), word_ids[token_mask])
    for _ in range(1, MAX_PHRASE_LENGTH):
        ngrams = ngrams.extend_by_one_word(tokens.clause_start_mask)
        counts = np.bincount(ngrams.ngram_ids, minlength=len(ngrams.word_ids))
        ngrams = ngrams.filter_ngrams(counts >= MIN_DOCUMENT_FREQUENCY)
        # A stop word may only be internal, as in "bank of england".
        has_content_ends = (ngrams.word_ids[:, 0] > 0) & (ngrams.word_ids[:, -1] > 0)
        has_distinct_words = (np.diff(np.sort(ngrams.word_ids)) > 0).all(axis=1)
        phrases = ngrams.filter_ngrams(has_content_ends & has_distinct_words)
        word_counts = np.where(phrases.word_ids > 0, frequencies[phrases.word_ids], len(tokens))
        required = np.maximum(MIN_DOCUMENT_FREQUENCY, MIN_ASSOCIATION * word_counts.min(axis=1))
        actual = count_document_frequencies(phrases.count_by_text(tokens.offsets))
        yield phrases.filter_ngrams(actual >= required)


def is_same_word(first: str, second: str) -> bool:
    """Also true of forms that the stemmer does not conflate, such as "economy" and "economic"."""
    if first[0] != second[0]:
        return not first.isascii() and _is_unspaced_substring(first, second)
    shorter, longer = sorted((first, second), key=len)
    if longer in (shorter, shorter + "s") or _is_unspaced_substring(shorter, longer):
        return True
    prefix = shorter[: max(4, len(shorter) - 1)]
    return len(prefix) >= 4 and len(longer) - len(shorter) <= 3 and longer.startswith(prefix)


def _is_unspaced_substring(first: str, second: str) -> bool:
    return (first in second or second in first) and bool(UNSPACED_PATTERN.match(first))
