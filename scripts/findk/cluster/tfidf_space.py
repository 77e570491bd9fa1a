"""The presets' space: Euclidean distance on the TF-IDF rows themselves."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from findk.cluster.base_space import DocumentFeatures, Evaluation, Space
from findk.cluster.decomposition import project_lsa
from findk.cluster.hartigan import run_hartigan
from findk.cluster.refinement import MAX_PROFILE_TERMS
from findk.cluster.silhouette import compute_balanced_mean, compute_euclidean_silhouettes
from findk.errors import UserError
from findk.settings import KmeansSettings, SpaceSettings
from findk.utils.linalg import (
    compute_centroids,
    compute_squared_norms,
    compute_wcss,
    keep_top_k_per_row,
)
from findk.utils.sampling import subsample_by_hash

MAX_DOCUMENTS = 100_000
MAX_DENSE_CELLS = 50_000_000

# Too few distinct rows make a k impossible, which `fit_kmeans` reports as a skipped k.
warnings.filterwarnings("ignore", "Number of distinct clusters")


@dataclass(frozen=True, kw_only=True)
class TfidfSpace(Space):
    """Sparse TF-IDF `points`, all of them fitted, clustered by scikit-learn's k-means."""

    has_knn_graph = False
    has_pairwise_silhouettes = True

    @classmethod
    def from_features(
        cls, features: DocumentFeatures, settings: SpaceSettings, seed: int, threads: int = 1
    ) -> "TfidfSpace":
        document_count = features.tfidf_matrix.shape[0]
        if document_count > MAX_DOCUMENTS:
            raise UserError(
                f"The Euclidean silhouette compares every pair of texts, and {document_count:,} "
                f"are past its limit of {MAX_DOCUMENTS:,}. Use the default method, which has none: "
                "--config 'space={method: neighbours}'."
            )
        return cls(
            points=features.tfidf_matrix.astype(np.float64),
            fitted_indices=np.arange(document_count),
            content_hashes=features.content_hashes,
            duplicate_counts=features.duplicate_counts,
        )

    def fit_predict(self, k: int, seed: int, settings: KmeansSettings) -> np.ndarray:
        """Return the labels with the lowest WCSS among `settings.starts` runs of k-means."""
        from sklearn.cluster import KMeans  # deferred: the default space does not need it

        matrix = _densify_within_limit(self.points) if settings.dense else self.points
        model = KMeans(n_clusters=k, n_init=1, random_state=np.random.RandomState(seed))

        def run_once() -> np.ndarray:
            labels = model.fit_predict(matrix)
            return run_hartigan(self.points, labels, k) if settings.hartigan else labels

        def compute_inertia(labels: np.ndarray) -> float:
            centroids = compute_centroids(matrix, labels, k)
            return compute_wcss(compute_squared_norms(matrix), labels, centroids)

        return min((run_once() for _ in range(settings.starts)), key=compute_inertia)

    def evaluate_labelings(
        self, labelings: Sequence[np.ndarray], threads: int = 1
    ) -> list[Evaluation]:
        # With a small vocabulary the rows are nearly dense, and a dense product is far faster.
        is_dense = self.points.nnz * 20 > np.prod(self.points.shape)
        matrix = self.points.toarray() if is_dense else self.points
        all_silhouettes = compute_euclidean_silhouettes(matrix, labelings, threads)
        return [
            Evaluation(silhouettes, compute_balanced_mean(silhouettes.values, labels))
            for silhouettes, labels in zip(all_silhouettes, labelings, strict=True)
        ]

    def draw_subsample(self, seed: int) -> tuple[np.ndarray, "TfidfSpace"]:
        indices = subsample_by_hash(self.content_hashes, seed)
        return indices, TfidfSpace(
            points=self.points[indices],
            fitted_indices=np.arange(len(indices)),
            content_hashes=self.content_hashes[indices],
            duplicate_counts=self.duplicate_counts[indices],
        )

    def get_coordinates(self, indices: np.ndarray) -> np.ndarray:
        return project_lsa(self.points[indices].astype(np.float32), self.content_hashes[indices], 0)

    def get_transition_matrix(self) -> sp.csr_matrix:
        """Return the identity: without a graph, each document is its only neighbor."""
        return sp.identity(self.document_count, np.float32, "csr")

    def get_profile_matrix(self) -> sp.csr_matrix:
        return keep_top_k_per_row(self.points, MAX_PROFILE_TERMS)

    def compute_term_points(self) -> None:
        return None


def _densify_within_limit(matrix: sp.csr_matrix) -> np.ndarray:
    if np.prod(matrix.shape) > MAX_DENSE_CELLS:
        raise UserError(
            f"A dense matrix of {matrix.shape[0]:,} texts by {matrix.shape[1]:,} terms is past the "
            f"limit of {MAX_DENSE_CELLS:,} cells. Keep it sparse: "
            "--config 'kmeans={dense: false}'."
        )
    return matrix.toarray()
