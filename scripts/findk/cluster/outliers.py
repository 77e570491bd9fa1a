"""Find heavily duplicated texts that would inflate a cluster that they do not belong to.

Duplicates count once in the fit, so "Did not answer" would join the nearest cluster and add a
thousand records to it.
"""

import numpy as np
import scipy.sparse as sp

from findk.cluster.refinement import compute_loo_cosines, compute_loo_similarities, sum_term_weights
from findk.utils.linalg import sum_by_cluster

# A heavily duplicated text has MIN_DUPLICATE_RATIO times the median duplicate count. It also makes
# up LARGE_FRACTION of all passages, or else MIN_FRACTION of them and half of its cluster.
MIN_DUPLICATE_RATIO = 20
LARGE_FRACTION = 0.05
MIN_FRACTION = 0.01


def find_duplicated_outliers(
    tfidf_matrix: sp.csr_matrix,
    embeddings: np.ndarray | None,
    duplicate_counts: np.ndarray,
    labels: np.ndarray,
    k: int,
) -> np.ndarray:
    """Return the indices of the heavily duplicated outliers, by descending `duplicate_counts`.

    An outlier's leave-one-out similarity to its cluster in `labels` is at most that cluster's
    median, in `tfidf_matrix` or in `embeddings`.
    """
    passage_count = duplicate_counts.sum()
    candidates = np.flatnonzero(duplicate_counts >= MIN_FRACTION * passage_count)
    cluster_sizes = np.bincount(labels, duplicate_counts)
    thresholds = np.minimum(cluster_sizes / 2, LARGE_FRACTION * passage_count)
    candidates = candidates[duplicate_counts[candidates] >= thresholds[labels[candidates]]]
    if len(candidates):  # the median is the costly part
        min_count = MIN_DUPLICATE_RATIO * np.median(duplicate_counts)
        candidates = candidates[duplicate_counts[candidates] >= min_count]
    if not len(candidates):
        return candidates
    term_sums = sum_term_weights(tfidf_matrix, labels, k)
    similarity_matrices = [compute_loo_similarities(tfidf_matrix, labels, term_sums)]
    if embeddings is not None:
        embedding_sums = sum_by_cluster(embeddings, labels, k)
        similarity_matrices.append(compute_loo_cosines(embeddings, labels, embedding_sums))

    def is_outlier(index: int) -> bool:
        label = labels[index]
        return any(
            similarities[index, label] <= np.median(similarities[labels == label, label])
            for similarities in similarity_matrices
        )

    candidates = candidates[np.argsort(-duplicate_counts[candidates], kind="stable")]
    return candidates[list(map(is_outlier, candidates))]
