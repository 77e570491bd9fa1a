"""Leave-one-out (LOO) k-means on the TF-IDF rows and embeddings.

It recovers what the low-dimensional coordinates lose. A cluster's centroid over the terms is
called its profile.
"""

import numpy as np
import scipy.sparse as sp

from findk.utils.arrays import iter_slices
from findk.utils.linalg import (
    BLOCK_ROWS,
    argmax_over_clusters,
    compute_squared_norms,
    normalize_rows,
    slice_rows,
    sum_by_cluster,
    sum_rows,
)

MAX_PROFILE_TERMS = 64  # a long document's remaining terms cost time and change little
MAX_ROUNDS = 3  # a round is one step on all documents, then a few on the low-margin ones
LOW_MARGIN_STEPS = 3
LOW_MARGIN_FRACTION = 0.25
CONVERGENCE_FRACTION = 0.003  # of the documents, which may still change cluster
NEIGHBOR_WEIGHT = 0.45
MIN_SIZE_FRACTION = 0.2  # of a cluster's size before the refinement


def sum_term_weights(tfidf_matrix: sp.csr_matrix, labels: np.ndarray, k: int) -> np.ndarray:
    """Sum the weights in `tfidf_matrix` by term and by `labels`: `(terms, k)`."""
    flat_indices = _get_flat_indices(tfidf_matrix, labels, k)
    sums = np.bincount(flat_indices, tfidf_matrix.data, tfidf_matrix.shape[1] * k)
    return sums.astype(np.float32).reshape(-1, k)


def compute_profiles(term_sums: np.ndarray) -> np.ndarray:
    """Return the `(terms, k)` cluster profiles from the `term_sums` of `sum_term_weights`.

    The square root stops a few terms from dominating, and the concentration down-weights terms
    that are spread over all clusters.
    """
    cluster_totals, concentrations = _compute_scales(term_sums)
    return np.sqrt(term_sums / cluster_totals * concentrations[:, None])


def compute_loo_similarities(
    tfidf_matrix: sp.csr_matrix, labels: np.ndarray, term_sums: np.ndarray
) -> np.ndarray:
    """Return the `(documents, k)` dot products of `tfidf_matrix` with the profiles of `term_sums`.

    Each document is left out of the profile of its cluster in `labels`.
    """
    data, indices, indptr = tfidf_matrix.data, tfidf_matrix.indices, tfidf_matrix.indptr
    cluster_totals, concentrations = _compute_scales(term_sums)
    weights = data * np.sqrt(concentrations).take(indices)
    weighted_matrix = sp.csr_matrix((weights, indices, indptr), tfidf_matrix.shape)
    similarities = weighted_matrix @ np.sqrt(term_sums)
    loo_sums = term_sums.take(_get_flat_indices(tfidf_matrix, labels, term_sums.shape[1])) - data
    weights *= np.sqrt(np.maximum(loo_sums, 0, out=loo_sums), out=loo_sums)
    similarities[np.arange(len(labels)), labels] = sum_rows(tfidf_matrix, weights)
    similarities /= np.sqrt(cluster_totals)
    return similarities


def compute_loo_cosines(
    embeddings: np.ndarray, labels: np.ndarray, cluster_sums: np.ndarray
) -> np.ndarray:
    """Return the `(documents, k)` dot products of `embeddings` with the normalized `cluster_sums`.

    Each document is left out of the sum of its cluster in `labels`.
    """
    cosines = embeddings @ cluster_sums.T
    sum_norms, row_norms = compute_squared_norms(cluster_sums), compute_squared_norms(embeddings)
    assigned_products = cosines[np.arange(len(labels)), labels]
    loo_norms = np.maximum(sum_norms[labels] - 2 * assigned_products + row_norms, 1e-4)
    cosines /= np.sqrt(np.maximum(sum_norms, 1e-9))
    cosines[np.arange(len(labels)), labels] = (assigned_products - row_norms) / np.sqrt(loo_norms)
    return cosines


def refine_labels(
    tfidf_matrix: sp.csr_matrix,
    embeddings: np.ndarray | None,
    transition_matrix: sp.csr_matrix,
    labels: np.ndarray,
    k: int,
) -> np.ndarray:
    """Return a copy of `labels` after leave-one-out k-means steps.

    Each document moves to the cluster most similar to it and to its neighbors in
    `transition_matrix`. The norm of `embeddings` is their weight relative to `tfidf_matrix`.
    """
    labels, width = labels.copy(), _pad_column_count(k)
    term_sums = sum_term_weights(tfidf_matrix, labels, width)
    all_similarities = np.empty((len(labels), width), np.float32)
    # Where the terms separate clusters poorly, the largest would otherwise absorb the rest.
    min_sizes = np.maximum(np.bincount(labels, minlength=k) * MIN_SIZE_FRACTION, 2)

    def reassign_subset(
        indices: np.ndarray, tfidf_rows: sp.csr_matrix, transition_rows: sp.csr_matrix
    ) -> tuple[np.ndarray, bool]:
        """Reassign the documents at `indices`. Return their margins, and whether that converged."""
        previous = labels[indices]
        similarities = normalize_rows(compute_loo_similarities(tfidf_rows, previous, term_sums))
        if embeddings is not None:
            embedding_sums = sum_by_cluster(embeddings, labels, width)
            similarities += compute_loo_cosines(embeddings[indices], previous, embedding_sums)
        all_similarities[indices] = similarities
        votes = transition_rows @ all_similarities
        votes += np.multiply(similarities, 1 / NEIGHBOR_WEIGHT - 1, out=similarities)
        votes.ravel()[np.arange(len(previous)) * width + previous] += 1e-6  # a tie keeps the label
        labels[indices], margins = _argmax_with_margins(votes[:, :k])
        while True:
            moved_mask = labels[indices] != previous
            revert_mask = moved_mask & (np.bincount(labels, minlength=k) < min_sizes)[previous]
            if not revert_mask.any():
                break
            labels[indices[revert_mask]] = previous[revert_mask]
            margins[revert_mask] = -margins[revert_mask]
        moved_rows = tfidf_rows[moved_mask]
        targets = _get_flat_indices(moved_rows, labels[indices[moved_mask]], width)
        sources = _get_flat_indices(moved_rows, previous[moved_mask], width)
        np.add.at(term_sums.ravel(), targets, moved_rows.data)
        np.subtract.at(term_sums.ravel(), sources, moved_rows.data)
        np.maximum(term_sums, 0, out=term_sums)  # rounding can leave an emptied sum just below zero
        return margins, moved_mask.sum() < CONVERGENCE_FRACTION * len(labels)

    all_indices = np.arange(len(labels))
    for _ in range(MAX_ROUNDS):
        margins, converged = reassign_subset(all_indices, tfidf_matrix, transition_matrix)
        if converged:
            break
        low_margin = np.flatnonzero(margins <= np.quantile(margins, LOW_MARGIN_FRACTION))
        subset = low_margin, tfidf_matrix[low_margin], transition_matrix[low_margin]
        if any(reassign_subset(*subset)[1] for _ in range(LOW_MARGIN_STEPS)):
            break
    return labels


def predict_labels(
    tfidf_matrix: sp.csr_matrix,
    embeddings: np.ndarray | None,
    profiles: np.ndarray,
    embedding_centroids: np.ndarray | None,
) -> np.ndarray:
    """Return each document's most similar cluster, by blocks of rows to bound the memory.

    `tfidf_matrix` is compared with `profiles` `(terms, k)`, and any `embeddings` with
    `embedding_centroids` `(k, dimensions)`.
    """
    k = profiles.shape[1]
    profiles = np.pad(profiles, [(0, 0), (0, _pad_column_count(k) - k)])

    def predict_block(block: slice) -> np.ndarray:
        similarities = (slice_rows(tfidf_matrix, block) @ profiles)[:, :k]
        if embeddings is not None and embedding_centroids is not None:
            similarities = normalize_rows(similarities) + embeddings[block] @ embedding_centroids.T
        return argmax_over_clusters(similarities.T.copy())

    blocks = iter_slices(tfidf_matrix.shape[0], BLOCK_ROWS)
    return np.concatenate([predict_block(block) for block in blocks])


def _pad_column_count(k: int) -> int:
    """SciPy's sparse products are up to twice as fast on a multiple of four columns."""
    return k + -k % 4


def _get_flat_indices(matrix: sp.csr_matrix, labels: np.ndarray, k: int) -> np.ndarray:
    """Return each stored entry's index in a flattened `(terms, k)` array."""
    flat_indices = np.repeat(labels.astype(np.intp), np.diff(matrix.indptr))
    flat_indices += matrix.indices * np.intp(k)
    return flat_indices


def _compute_scales(term_sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each cluster's total weight, and each term's concentration.

    The concentration is the Simpson index: the probability that two occurrences share a cluster.
    """
    term_ones, cluster_ones = (np.ones(length, np.float32) for length in term_sums.shape)
    term_totals = np.maximum(term_sums @ cluster_ones, 1e-9)
    concentrations = compute_squared_norms(term_sums) / term_totals**2
    return np.maximum(term_ones @ term_sums, 1e-9), concentrations


def _argmax_with_margins(votes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's argmax, and its relative margin over the runner-up, from 0 to 1."""
    labels, margins = np.empty(len(votes), np.int32), np.empty(len(votes), votes.dtype)
    for block in iter_slices(len(votes), BLOCK_ROWS):
        transposed = votes[block].T.copy()
        labels[block], first = argmax_over_clusters(transposed), transposed.max(axis=0)
        transposed[labels[block], np.arange(len(first))] = 0
        second = transposed.max(axis=0)
        margins[block] = (first - second) / np.maximum(np.maximum(first, second), 1e-9)
    return labels, margins
