"""Fit k-means at one value of k."""

from dataclasses import dataclass, field

import numpy as np

from findk.cluster.base_space import Space
from findk.serialization import Serializable
from findk.settings import KmeansSettings
from findk.utils.linalg import compute_centroids, compute_wcss


@dataclass(frozen=True)
class KMeansResult(Serializable):
    """The clustering at one k, or the reason why that k is impossible."""

    k: int
    skip_reason: str | None = None
    labels: np.ndarray = field(default_factory=lambda: np.empty(0))  # from 0, largest first
    wcss: float | None = None
    min_cluster_size: int = 0  # in passages
    metrics: dict[str, float] | None = None  # None if `select_k` evaluates every k in one pass


def fit_kmeans(space: Space, k: int, kmeans: KmeansSettings, seed: int) -> KMeansResult:
    """Cluster the documents of `space` into `k` clusters, numbered by descending passage count."""
    if k > space.distinct_count:
        return KMeansResult(k, f"only {space.distinct_count} texts are distinct in their terms")
    labels = space.fit_predict(k, seed, kmeans)
    sizes = np.bincount(labels, space.duplicate_counts, k)
    if not sizes.all():
        return KMeansResult(k, f"k-means found only {np.count_nonzero(sizes)} distinct clusters")
    labels = np.argsort(np.argsort(-sizes, kind="stable")).astype(np.int16)[labels]
    centroids = compute_centroids(space.points, labels, k)
    wcss, metrics = compute_wcss(space.squared_norms, labels, centroids), None
    if not space.has_pairwise_silhouettes:
        metrics = space.evaluate_with_centroids(labels, centroids).to_metrics()
    return KMeansResult(k, None, labels, wcss, int(sizes.min()), metrics)
