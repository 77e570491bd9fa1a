"""Merge the clusters of an over-clustering, bottom up.

k-means prefers clusters of equal size, so it cuts a large theme before it separates two small ones.
Clustering more finely and merging the pieces keeps themes of unequal size whole.
"""

import numpy as np
import scipy.sparse as sp

from findk.cluster.knn_graph import sum_cluster_edges
from findk.utils.linalg import sum_by_cluster

MIN_MEAN_CLUSTER_SIZE = 8  # of the over-clustering
MAX_DOCUMENTS = 50_000  # more have so many subjects that merging chains them into one cluster
SIZE_EXPONENT = 0.1  # Ward's linkage has 1, and average linkage has 0


def get_overcluster_count(k: int, document_count: int) -> int:
    """Return the number of clusters to fit before merging them down to `k`."""
    if document_count > MAX_DOCUMENTS:
        return k
    return max(k, min(k * 4 // 3 + 3, document_count // MIN_MEAN_CLUSTER_SIZE))


def merge_clusters(
    points: np.ndarray, transition_matrix: sp.csr_matrix, labels: np.ndarray, k: int
) -> np.ndarray:
    """Merge the clusters in `labels` until `k` remain, and return the new labels.

    The linkage is the mean cosine distance between two clusters' `points`, discounted by the
    fraction of the smaller one's edges in `transition_matrix` that lead to the other.
    """
    cluster_count = int(labels.max()) + 1
    edges = sum_cluster_edges(transition_matrix, labels, cluster_count)
    edges += edges.T
    sums = sum_by_cluster(points, labels, cluster_count).astype(float)
    sizes, groups = np.bincount(labels) + 1e-9, np.arange(cluster_count)
    for _ in range(cluster_count - k):
        active = np.unique(groups)
        active_sizes, active_edges = sizes[active], edges[np.ix_(active, active)]
        means, volumes = sums[active] / active_sizes[:, None], active_edges.sum(axis=1) + 1e-9
        costs = 1 - means @ means.T
        costs *= (1 - active_edges / np.minimum.outer(volumes, volumes)) ** 2
        costs /= np.add.outer(1 / active_sizes, 1 / active_sizes) ** SIZE_EXPONENT
        np.fill_diagonal(costs, np.inf)
        target, source = active[list(divmod(int(costs.argmin()), len(active)))]
        for totals in (edges, edges.T, sums, sizes):
            totals[target] += totals[source]
        groups[groups == source] = target
    return np.unique(groups, return_inverse=True)[1].astype(np.int32)[labels]
