"""Spherical k-means on dense unit rows, with consensus clustering over its runs."""

import numpy as np

from findk.utils.arrays import count_pairs, iter_slices
from findk.utils.linalg import (
    argmax_over_clusters,
    build_membership_matrix,
    normalize_rows,
    sum_by_cluster,
)
from findk.utils.sampling import draw_hashed_uniforms

MAX_ITERATIONS = 25
LOCAL_TRIALS = 3  # candidates for each centroid in greedy k-means++
BATCH_CELLS = 1_000_000  # cosines held at a time
TOLERANCE = 1e-3  # on a centroid's squared shift; loose, because `refine_labels` follows


def compute_unit_centroids(points: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """Return the `(k, dimensions)` mean directions of `points` by `labels`."""
    return normalize_rows(sum_by_cluster(points, labels, k))


def initialize_centroids(
    points: np.ndarray, content_hashes: np.ndarray, k: int, n_init: int, seed: int
) -> np.ndarray:
    """Pick `(n_init, k, dimensions)` initial centroids among `points` by greedy k-means++.

    All runs are vectorized together, and the random draws are keyed by `content_hashes`.
    """
    rng, transposed = np.random.default_rng(seed), np.ascontiguousarray(points.T)
    min_distances = np.full((n_init, len(points)), 2, np.float32)
    run_indices, centroid_indices = np.arange(n_init), []
    for _ in range(k):
        # Weighted sampling: the argmax of each point's weight over its uniform draw.
        uniforms = draw_hashed_uniforms(content_hashes, LOCAL_TRIALS * n_init, rng)
        uniforms = uniforms.reshape(LOCAL_TRIALS, n_init, -1)
        candidates = np.divide(min_distances, uniforms, out=uniforms).argmax(axis=2)
        distances = (points[candidates.ravel()] @ transposed).reshape(uniforms.shape)
        np.minimum(min_distances, np.subtract(1, distances, out=distances), out=distances)
        best_trials = distances.sum(axis=2).argmin(axis=0)
        centroid_indices.append(candidates[best_trials, run_indices])
        min_distances = distances[best_trials, run_indices]
    return points[np.transpose(centroid_indices)]


def assign_labels(cosines: np.ndarray) -> np.ndarray:
    """Return the `(runs, points)` nearest centroids for `cosines` of shape `(runs, k, points)`.

    An empty cluster takes one of the points farthest from their centroids. Each cluster's nearest
    point is exempt, so that no other cluster becomes empty.
    """
    run_labels = argmax_over_clusters(cosines)
    for labels, run_cosines in zip(run_labels, cosines, strict=True):
        empty_clusters = np.flatnonzero(np.bincount(labels, minlength=len(run_cosines)) == 0)
        if len(empty_clusters):
            order = np.argsort(run_cosines.max(axis=0), kind="stable")
            exempt = len(order) - 1 - np.unique(labels[order][::-1], return_index=True)[1]
            labels[np.delete(order, exempt)[: len(empty_clusters)]] = empty_clusters
    return run_labels


def run_lloyd(points: np.ndarray, centroids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Run Lloyd's algorithm on `points` from `centroids` of shape `(runs, k, dimensions)`.

    Returns the `(runs, points)` labels and each run's objective, the sum of the cosines to the
    centroids. The runs are batched, since one large product is faster than many small ones.
    """
    (run_count, k, dimensions), transposed = centroids.shape, np.ascontiguousarray(points.T)
    labels, objectives = np.empty((run_count, len(points)), np.int32), np.empty(run_count)
    active_runs = np.arange(run_count)
    for _ in range(MAX_ITERATIONS):
        cosines = (centroids.reshape(-1, dimensions) @ transposed).reshape(len(active_runs), k, -1)
        labels[active_runs] = assign_labels(cosines)
        sums = sum_by_cluster(points, labels[active_runs], k)
        previous, centroids = centroids, normalize_rows(sums).reshape(centroids.shape)
        objectives[active_runs] = (sums.reshape(centroids.shape) * centroids).sum(axis=(1, 2))
        unconverged_mask = ((centroids - previous) ** 2).sum(axis=(1, 2)) > k * TOLERANCE
        active_runs, centroids = active_runs[unconverged_mask], centroids[unconverged_mask]
        if not len(active_runs):
            break
    return labels, objectives


def fit_consensus(
    points: np.ndarray, content_hashes: np.ndarray, k: int, n_init: int, seed: int
) -> np.ndarray:
    """Return the labels of `points` by consensus clustering over `n_init` k-means runs.

    The consensus is k-means on the runs' one-hot labels. It starts from the run with the fewest
    singleton clusters, and among those the highest objective.
    """
    centroids = initialize_centroids(points, content_hashes, k, n_init, seed)
    batches = iter_slices(n_init, max(BATCH_CELLS // (k * len(points)), 1))
    batch_results = [run_lloyd(points, centroids[batch]) for batch in batches]
    run_labels, objectives = map(np.concatenate, zip(*batch_results, strict=True))
    singleton_counts = [(np.bincount(labels, minlength=k) < 2).sum() for labels in run_labels]
    labels = run_labels[np.lexsort((-objectives, singleton_counts))[0]]
    memberships = build_membership_matrix(run_labels, k, np.float32).T
    for _ in range(MAX_ITERATIONS):
        overlaps = count_pairs(labels.repeat(n_init), memberships.indices, k, n_init * k)
        cosines = (memberships @ normalize_rows(overlaps.astype(np.float32)).T).T.copy()
        previous, (labels,) = labels, assign_labels(cosines[None])
        if (labels == previous).all() or np.bincount(labels).min() < 2:
            return previous
    return labels
