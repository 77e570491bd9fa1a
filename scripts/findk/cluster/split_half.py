"""A split-half test of structure that works on few texts.

If texts have topics, those that are similar in their first halves are also similar in their second
halves. A Mantel permutation test compares the two similarity matrices.
"""

import numpy as np
import scipy.sparse as sp

from findk.text.tfidf import apply_tfidf, compute_idf
from findk.text.tokens import TokenizedCorpus
from findk.utils.arrays import factorize, lengths_to_offsets
from findk.utils.linalg import center_and_normalize

MIN_PERMUTATIONS, MAX_PERMUTATIONS = 30, 500
LOOKUP_BUDGET = 5_000_000  # similarities read in all permutations together
MIN_Z_SCORE = 4
STRATUM_SIZE = 6  # texts of similar length, since length alone makes texts similar
MIN_TEXTS = 8


def run_mantel_test(first: np.ndarray, second: np.ndarray, seed: int) -> bool:
    """Return whether the `(texts, texts)` similarities `first` and `second` correlate.

    The texts are in order of ascending length, and are permuted within strata of `STRATUM_SIZE`.
    """
    text_count, rng = len(first), np.random.default_rng(seed)
    rows, columns = np.triu(first, 1).nonzero()
    weights, strata = first[rows, columns], np.arange(text_count) // STRATUM_SIZE

    def compute_statistic(order: np.ndarray) -> float:
        return float(weights @ second[order[rows], order[columns]])

    budget = LOOKUP_BUDGET // max(len(rows), 1)
    permutation_count = int(np.clip(budget, MIN_PERMUTATIONS, MAX_PERMUTATIONS))
    orders = (np.argsort(strata + rng.random(text_count)) for _ in range(permutation_count))
    null_values = np.array([compute_statistic(order) for order in orders])
    threshold = max(null_values.max(), null_values.mean() + MIN_Z_SCORE * null_values.std())
    return bool(compute_statistic(np.arange(text_count)) > threshold + 1e-4)


def has_embedding_agreement(half_vectors: np.ndarray, seed: int) -> bool:
    """Run the test on `half_vectors`, the `(2, texts, width)` embeddings of the texts' halves."""
    if half_vectors.shape[1] < MIN_TEXTS:
        return False
    first, second = map(center_and_normalize, half_vectors)
    return run_mantel_test(first @ first.T, second @ second.T, seed)


def has_token_agreement(tokens: TokenizedCorpus, seed: int) -> bool:
    """Run the test on the TF-IDF rows of both halves of each text in `tokens`."""
    if len(tokens) < MIN_TEXTS:
        return False
    tokens = tokens.take_texts(np.argsort(tokens.lengths, kind="stable")).trim_vocabulary()
    stems, stem_indices = factorize(tokens.stems)
    lengths, text_indices, content_mask = (
        tokens.lengths,
        tokens.get_text_indices(),
        tokens.get_content_mask(),
    )
    positions = np.arange(len(text_indices)) - lengths_to_offsets(lengths)[text_indices]
    half_indices = 2 * text_indices + (2 * positions >= lengths[text_indices])
    entries = half_indices[content_mask], stem_indices[tokens.token_ids][content_mask]
    shape = 2 * len(tokens), len(stems)
    counts = sp.csr_matrix((np.ones(content_mask.sum(), np.int32), entries), shape)
    tfidf_matrix = apply_tfidf(counts, compute_idf(counts, "sublinear"), "sublinear")
    first, second = tfidf_matrix[::2], tfidf_matrix[1::2]
    return run_mantel_test((first @ first.T).toarray(), (second @ second.T).toarray(), seed)
