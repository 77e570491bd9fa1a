"""Count each text's terms: single words and n-grams."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from findk.text.tokens import TokenizedCorpus
from findk.utils.arrays import factorize, get_segment_start_mask, lengths_to_offsets


@dataclass(frozen=True)
class NgramOccurrences:
    """Every occurrence of a set of n-grams of one length."""

    word_ids: np.ndarray  # (n-grams, n)
    # One item for each occurrence:
    positions: np.ndarray  # of its first token, ascending
    ngram_ids: np.ndarray  # its row in `word_ids`

    @classmethod
    def from_words(cls, word_ids: np.ndarray, word_count: int) -> "NgramOccurrences":
        """Return the unigrams of tokens whose `word_ids` are below `word_count`."""
        positions = np.arange(len(word_ids), dtype=np.int32)
        return cls(np.arange(word_count)[:, None], positions, word_ids)

    def filter_ngrams(self, keep_mask: np.ndarray) -> "NgramOccurrences":
        """Keep the n-grams in `keep_mask`, and renumber them."""
        occurrence_mask = keep_mask[self.ngram_ids]
        new_ids = np.cumsum(keep_mask, dtype=np.int32) - 1
        return NgramOccurrences(
            self.word_ids[keep_mask],
            self.positions[occurrence_mask],
            new_ids[self.ngram_ids[occurrence_mask]],
        )

    def extend_by_one_word(self, boundary_mask: np.ndarray) -> "NgramOccurrences":
        """Return the (n + 1)-grams whose prefix and suffix are among these n-grams.

        None continues onto a token for which `boundary_mask` is true.
        """
        ngram_count = len(self.word_ids)
        prefixes = np.flatnonzero(
            (np.diff(self.positions) == 1) & ~boundary_mask[self.positions[1:]]
        )
        pairs = (
            self.ngram_ids[prefixes].astype(np.int64) * ngram_count + self.ngram_ids[prefixes + 1]
        )
        encoded = pa.array(pairs).dictionary_encode()  # hashes, where NumPy would sort
        prefix_ids, suffix_ids = np.divmod(np.asarray(encoded.dictionary), max(ngram_count, 1))
        word_ids = np.column_stack([self.word_ids[prefix_ids], self.word_ids[suffix_ids, -1]])
        return NgramOccurrences(word_ids, self.positions[prefixes], np.asarray(encoded.indices))

    def count_by_text(self, offsets: np.ndarray) -> sp.csr_matrix:
        """Return the `(texts, n-grams)` counts, for texts that start at the token `offsets`."""
        indptr = np.searchsorted(self.positions, offsets.astype(self.positions.dtype))
        arrays = np.ones(len(self.ngram_ids), np.int32), self.ngram_ids, indptr
        # The conversion to CSC sorts in linear time.
        counts = sp.csr_matrix(arrays, (len(offsets) - 1, len(self.word_ids))).tocsc()
        counts.sum_duplicates()
        return counts.tocsr()


def map_tokens_to_words(
    tokens: TokenizedCorpus, surface_forms: dict[str, str]
) -> tuple[list[str], np.ndarray]:
    """Return the words that `surface_forms` gives the stems, and each token's index among them.

    Word 0 is "", for a stem that is not in `surface_forms`.
    """
    words, word_ids = factorize(["", *(surface_forms.get(stem, "") for stem in tokens.stems)])
    return words, word_ids[1:][tokens.token_ids]


def count_terms(
    tokens: TokenizedCorpus,
    surface_forms: dict[str, str],
    ngram_range: list[int],
    min_df: float = 1,
) -> tuple[list[str], sp.csr_matrix, np.ndarray]:
    """Return the terms, their `(texts, terms)` counts, and each one's first token position.

    N-grams in fewer than `min_df` texts are omitted. An n-gram is in no more texts than its parts
    are, so most of those are never formed.
    """
    words, word_ids = map_tokens_to_words(tokens, surface_forms)
    content_mask = tokens.get_content_mask()
    word_ids, offsets = (
        word_ids[content_mask],
        lengths_to_offsets(tokens.count_by_text(content_mask)),
    )
    text_start_mask = get_segment_start_mask(offsets)
    ngrams = NgramOccurrences.from_words(word_ids, len(words)).filter_ngrams(
        np.arange(len(words)) > 0
    )
    min_n, max_n = ngram_range
    terms, count_blocks, first_positions = list[str](), [], []
    for n in range(1, max_n + 1):
        counts = ngrams.count_by_text(offsets)
        frequent_mask = count_document_frequencies(counts) >= min_df
        if n > 1:
            ngrams, counts = ngrams.filter_ngrams(frequent_mask), counts[:, frequent_mask]
        if n >= min_n:
            terms += map(" ".join, zip(*np.array(words, object)[ngrams.word_ids.T], strict=True))
            count_blocks.append(counts)
            first_positions.append(np.full(len(ngrams.word_ids), len(word_ids), np.int32))
            np.minimum.at(first_positions[-1], ngrams.ngram_ids, ngrams.positions)
        if n < max_n:
            ngrams = ngrams.filter_ngrams(frequent_mask) if n == 1 else ngrams
            ngrams = ngrams.extend_by_one_word(text_start_mask)
    return terms, sp.hstack(count_blocks, "csr"), np.concatenate(first_positions)


def count_document_frequencies(counts: sp.csr_matrix) -> np.ndarray:
    """Return the number of rows of `counts` that have each term."""
    return np.bincount(counts.indices, minlength=counts.shape[1])
