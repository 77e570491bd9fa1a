"""Exact silhouettes in bounded memory."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from findk.utils.arrays import iter_slices
from findk.utils.linalg import (
    BLOCK_ROWS,
    Matrix,
    argmax_over_clusters,
    build_membership_matrix,
    compute_squared_norms,
    to_dense,
)

LABELINGS_PER_BATCH = 8
BLOCK_DISTANCES = 4_000_000  # held by one thread
MAX_BLOCK_ROWS = 128


class Silhouettes(NamedTuple):
    """Each row's silhouette, and the nearest cluster other than its own."""

    values: np.ndarray
    next_clusters: np.ndarray


def compute_silhouettes_from_distances(
    intra_distances: np.ndarray, mean_distances: np.ndarray, labels: np.ndarray
) -> Silhouettes:
    """Compute silhouettes from each row's mean distance within its cluster and to every cluster.

    `intra_distances` and `labels` are `(rows,)`; `mean_distances` is `(k, rows)` and overwritten.
    """
    mean_distances[labels, np.arange(len(labels))] = np.inf
    inter_distances = mean_distances.min(axis=0)
    inter_distances[np.isinf(inter_distances)] = 0
    scales = np.maximum(np.maximum(inter_distances, intra_distances), 1e-6)
    values = (inter_distances - intra_distances) / scales
    next_clusters = argmax_over_clusters(np.negative(mean_distances, out=mean_distances))
    return Silhouettes(values.clip(-1, 1), next_clusters)


def compute_cosine_silhouettes(
    points: np.ndarray, squared_norms: np.ndarray, labels: np.ndarray, centroids: np.ndarray
) -> Silhouettes:
    """Compute the cosine silhouettes of `points`, whose `squared_norms` are 1 or 0.

    This takes linear time: the mean cosine to a cluster of `labels` is the dot product with its
    mean, given in `centroids`.
    """
    sizes = np.bincount(labels, minlength=len(centroids)).astype(points.dtype)

    def compute_block(block: slice) -> Silhouettes:
        cosines = centroids @ points[block].T
        distances = np.subtract(1, cosines, out=cosines)
        return _compute_for_members(distances, labels[block], sizes, 1 - squared_norms[block])

    blocks = iter_slices(len(labels), BLOCK_ROWS)
    return _concatenate_blocks([compute_block(block) for block in blocks])


def compute_euclidean_silhouettes(
    matrix: Matrix, labelings: Sequence[np.ndarray], threads: int = 1
) -> list[Silhouettes]:
    """Compute the Euclidean silhouettes of the rows of `matrix` under each of `labelings`.

    All labelings share one pass over the pairwise distances.
    """
    row_count, squared_norms = matrix.shape[0], compute_squared_norms(matrix)
    all_sizes = [np.bincount(labels) for labels in labelings]
    batches = iter_slices(len(labelings), LABELINGS_PER_BATCH)
    aggregators = [_build_aggregator(np.array(labelings[batch])) for batch in batches]

    def compute_block(block: slice) -> list[Silhouettes]:
        distances = _compute_distances(matrix, squared_norms, block)
        all_sums = (sums for aggregate in aggregators for sums in aggregate(distances))
        return [
            _compute_for_members(
                sums[: len(sizes)] / np.maximum(sizes, 1)[:, None], labels[block], sizes
            )
            for sums, labels, sizes in zip(all_sums, labelings, all_sizes, strict=True)
        ]

    block_size = max(min(BLOCK_DISTANCES // row_count, MAX_BLOCK_ROWS), 1)
    with ThreadPoolExecutor(threads) as pool:
        block_results = pool.map(compute_block, iter_slices(row_count, block_size))
        return [_concatenate_blocks(blocks) for blocks in zip(*block_results, strict=True)]


def compute_balanced_mean(values: np.ndarray, labels: np.ndarray) -> float:
    """Average `values`, weighting each cluster of `labels` by the square root of its size.

    An unweighted mean is dominated by one large, diffuse cluster, and so rewards splitting it.
    """
    return float(np.average(values, weights=np.bincount(labels)[labels] ** -0.5))


def _compute_for_members(
    mean_distances: np.ndarray,
    labels: np.ndarray,
    sizes: np.ndarray,
    self_distances: np.ndarray | float = 0,
) -> Silhouettes:
    """For rows that are included in their own cluster's mean distance. A singleton scores 0."""
    mean_distances[sizes == 0] = np.inf
    row_sizes = sizes.take(labels)
    assigned_distances = mean_distances[labels, np.arange(len(labels))]
    intra_sums = np.maximum(assigned_distances * row_sizes - self_distances, 0)
    values, next_clusters = compute_silhouettes_from_distances(
        intra_sums / np.maximum(row_sizes - 1, 1), mean_distances, labels
    )
    return Silhouettes(np.where(row_sizes > 1, values, 0), next_clusters)


def _concatenate_blocks(blocks: Sequence[Silhouettes]) -> Silhouettes:
    return Silhouettes(*(np.concatenate(arrays) for arrays in zip(*blocks, strict=True)))


def _compute_distances(matrix: Matrix, squared_norms: np.ndarray, block: slice) -> np.ndarray:
    """Return the Euclidean distances from every row to those in `block`: `(rows, block rows)`."""
    squares = to_dense(matrix @ (-2 * matrix[block]).T)
    squares += squared_norms[block]
    squares += squared_norms[:, None]
    np.fill_diagonal(squares[block], 0)
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


def _build_aggregator(labelings: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Return a function that sums a matrix's rows by cluster into `(labelings, k, columns)`.

    Rows that share a cluster in every labeling form a group, which is summed only once.
    """
    group_labels, group_indices = np.unique(labelings, axis=1, return_inverse=True)
    k = int(group_labels.max()) + 1
    by_group = build_membership_matrix(group_indices, group_labels.shape[1], float)
    by_cluster = build_membership_matrix(group_labels, k, float)
    return lambda matrix: (by_cluster @ (by_group @ matrix)).reshape(len(labelings), k, -1)
