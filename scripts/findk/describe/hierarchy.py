"""Group the final clusters into the corpus's broad subjects."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from findk.utils.linalg import normalize_rows


def group_clusters(cluster_sums: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return each cluster's group, numbered from 0, by complete linkage.

    `cluster_sums` is `(k, dimensions)`: the sums of the points in clusters of these `sizes`. Any
    two clusters in a group deviate from the corpus's mean in a similar direction, with a positive
    cosine, so a cluster with no kin is a group by itself.
    """
    if len(sizes) < 3:
        return np.arange(len(sizes))
    centered = cluster_sums - np.outer(sizes / sizes.sum(), cluster_sums.sum(axis=0))
    directions = normalize_rows(centered)
    distances = squareform((1 - directions @ directions.T).clip(0), checks=False)
    return fcluster(linkage(distances, "complete"), 1 - 1e-6, "distance") - 1
