"""Hartigan's method, with which R's kmeans reaches a lower WCSS than Lloyd's algorithm.

A long sparse row contributes so much to its own centroid that Lloyd's algorithm rarely moves it.
Here a row moves whenever that lowers the WCSS, counting the shift of both centroids.
"""

import numpy as np
import scipy.sparse as sp

from findk.utils.linalg import compute_squared_norms, sum_by_cluster

MAX_PASSES = 30


def run_hartigan(matrix: sp.csr_matrix, labels: np.ndarray, k: int) -> np.ndarray:
    """Return a copy of `labels` after moving rows of `matrix` singly among the `k` clusters."""
    labels, squared_norms = labels.copy(), compute_squared_norms(matrix)
    sizes = np.bincount(labels, minlength=k).astype(float)
    sums = np.ascontiguousarray(sum_by_cluster(matrix, labels, k).T)  # (terms, k)
    sum_norms = compute_squared_norms(sums.T)

    def find_best_clusters(indices: np.ndarray, products: np.ndarray) -> np.ndarray:
        current_mask = np.arange(k) == labels[indices, None]
        divisors = np.maximum(sizes, 1)
        distances = squared_norms[indices, None] - 2 * products / divisors + sum_norms / divisors**2
        factors = sizes / np.maximum(np.where(current_mask, sizes - 1, sizes + 1), 1)
        # The epsilon stops a rounding error from moving a row.
        return (distances * factors - 1e-12 * current_mask).argmin(axis=1)

    for _ in range(MAX_PASSES):
        # One matrix product finds the few rows that may move.
        best_clusters = find_best_clusters(np.arange(len(labels)), matrix @ sums)
        candidates = np.flatnonzero(best_clusters != labels)
        if not len(candidates):
            break
        for index in candidates:
            entries = slice(matrix.indptr[index], matrix.indptr[index + 1])
            terms, weights = matrix.indices[entries], matrix.data[entries]
            products = weights @ sums[terms]
            source, target = labels[index], find_best_clusters(np.array([index]), products)[0]
            if target != source:
                for cluster, sign in ((source, -1), (target, 1)):
                    sum_norms[cluster] += 2 * sign * products[cluster] + squared_norms[index]
                    sums[terms, cluster] += sign * weights
                    sizes[cluster] += sign
                labels[index] = target
    return labels
