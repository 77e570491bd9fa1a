"""Assess the final k: each document's fit, and each cluster's stability and cohesion."""

import logging
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from findk.cluster.base_space import Space
from findk.cluster.kmeans import KMeansResult
from findk.cluster.null_model import NullBaseline
from findk.cluster.selection import KSelection, SweepRow, build_sweep_row
from findk.cluster.stability import estimate_stability
from findk.errors import UserError
from findk.serialization import Serializable
from findk.settings import ChooseSettings, KmeansSettings
from findk.text.tfidf import DocumentTermMatrix
from findk.utils.arrays import iter_slices
from findk.utils.linalg import (
    compute_centroids,
    compute_squared_norms,
    normalize_rows,
    sum_by_cluster,
)

MIN_COHESION_RATIO = 1 / 3  # to the median cluster's cohesion
SIMILARITY_BLOCK_ROWS = 32_768
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ClusteringResult(Serializable):
    """The clustering that is reported. Clusters are numbered from 0."""

    k: int
    has_knn_graph: bool  # of the space in which the silhouettes are measured
    # One value for each document:
    labels: np.ndarray
    silhouettes: np.ndarray
    next_clusters: np.ndarray
    centroid_similarities: np.ndarray  # the cosine to its cluster's centroid
    # One value for each cluster:
    stability: np.ndarray
    cohesion: np.ndarray
    incoherent_mask: np.ndarray  # the `mixed_bag` column
    # One item for each k, including this one:
    sweep: list[SweepRow]
    kmeans_results: list[KMeansResult]  # without the skipped ones

    @property
    def labels_by_k(self) -> dict[int, np.ndarray]:
        """The documents' labels at each feasible k."""
        return {result.k: result.labels for result in self.kmeans_results}

    @property
    def sweep_row(self) -> SweepRow:
        """The metrics at this k."""
        return next(row for row in self.sweep if row.k == self.k)

    def get_cluster_members(self) -> list[np.ndarray]:
        """Return the ascending document indices of each cluster."""
        ends = np.bincount(self.labels, minlength=self.k).cumsum()
        return np.split(np.argsort(self.labels, kind="stable"), ends[:-1])


def assess_clustering(
    term_matrix: DocumentTermMatrix,
    space: Space,
    kmeans_results: list[KMeansResult],
    null_baseline: NullBaseline,
    k_selection: KSelection,
    k_final: int | None,
    choose: ChooseSettings,
    kmeans: KmeansSettings,
    seed: int,
    threads: int = 1,
) -> ClusteringResult:
    """Assess the one of `kmeans_results` at `k_final`, or else at the k of `k_selection`."""
    k = k_final or k_selection.chosen_k
    final_result = next(result for result in kmeans_results if result.k == k)
    if final_result.skip_reason:
        raise UserError(
            f"k_final is {k}, but {final_result.skip_reason}. Lower k_final, or set it to null."
        )
    log.info(f"Testing the stability of {k} clusters")
    labels, sweep = final_result.labels, {row.k: row for row in k_selection.sweep}
    if k == k_selection.chosen_k and k_selection.silhouettes:
        silhouettes, next_clusters = k_selection.silhouettes
    else:
        (evaluation,) = space.evaluate_labelings([labels], threads)
        metrics = evaluation.to_metrics()
        sweep.setdefault(k, build_sweep_row(final_result, metrics, null_baseline, choose.score))
        silhouettes, next_clusters = evaluation.silhouettes
    fitted_matrix = term_matrix.tfidf_matrix[space.fitted_indices]
    fitted_labels = labels[space.fitted_indices]
    cohesion = compute_cohesion(fitted_matrix, fitted_labels, k)
    (corpus_cohesion,) = compute_cohesion(fitted_matrix, np.zeros_like(fitted_labels), 1)
    return ClusteringResult(
        k=k,
        has_knn_graph=space.has_knn_graph,
        labels=labels,
        silhouettes=silhouettes,
        next_clusters=next_clusters.astype(np.int16),
        centroid_similarities=compute_centroid_similarities(space, labels, k),
        stability=estimate_stability(
            space, labels, silhouettes, kmeans, choose.resamples, seed, threads
        ),
        cohesion=cohesion,
        incoherent_mask=flag_incoherent_clusters(cohesion, np.bincount(labels), corpus_cohesion),
        sweep=sorted(sweep.values(), key=lambda row: row.k),
        kmeans_results=[result for result in kmeans_results if not result.skip_reason],
    )


def compute_centroid_similarities(space: Space, labels: np.ndarray, k: int) -> np.ndarray:
    """Return the cosine of each point of `space` to the centroid of its cluster in `labels`."""
    centroids = normalize_rows(compute_centroids(space.points, labels, k))
    return np.concatenate(
        [
            np.take_along_axis(space.points[block] @ centroids.T, labels[block, None], 1)[:, 0]
            for block in iter_slices(len(labels), SIMILARITY_BLOCK_ROWS)
        ]
    )


def compute_cohesion(tfidf_matrix: sp.csr_matrix, labels: np.ndarray, k: int) -> np.ndarray:
    """Return the mean cosine in `tfidf_matrix` of two different members of each of `k` clusters."""
    sizes = np.bincount(labels, minlength=k)
    pair_sums = compute_squared_norms(sum_by_cluster(tfidf_matrix, labels, k).astype(np.float64))
    pair_sums -= np.bincount(labels, compute_squared_norms(tfidf_matrix), k)
    return np.maximum(pair_sums, 0) / np.maximum(sizes * (sizes - 1), 1)


def flag_incoherent_clusters(
    cohesion: np.ndarray, sizes: np.ndarray, corpus_cohesion: float
) -> np.ndarray:
    """Flag clusters of above-average `sizes` whose `cohesion` is low.

    Low means far below the median cluster's, or below `corpus_cohesion`, that of any two documents.
    """
    threshold = max(MIN_COHESION_RATIO * np.median(cohesion), corpus_cohesion)
    return (sizes > sizes.mean()) & (cohesion < threshold)
