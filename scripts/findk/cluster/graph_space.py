"""The default space: cosine distance on coordinates smoothed over a kNN graph."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from findk.cluster import knn_graph
from findk.cluster.agglomeration import get_overcluster_count, merge_clusters
from findk.cluster.base_space import DocumentFeatures, Evaluation, Space, take_embeddings
from findk.cluster.decomposition import (
    MAX_COMPONENTS,
    compute_term_points,
    project_documents,
    project_lsa,
    project_pca,
    smooth_coordinates,
)
from findk.cluster.outliers import MIN_DUPLICATE_RATIO, find_duplicated_outliers
from findk.cluster.refinement import (
    MAX_PROFILE_TERMS,
    compute_profiles,
    predict_labels,
    refine_labels,
    sum_term_weights,
)
from findk.cluster.scoring import compute_selection_score, measure_cut
from findk.cluster.silhouette import compute_cosine_silhouettes
from findk.cluster.spherical_kmeans import (
    assign_labels,
    compute_unit_centroids,
    fit_consensus,
    run_lloyd,
)
from findk.cluster.whitening import WHITENING_SAMPLE_SIZE, whiten_embeddings
from findk.settings import KmeansSettings, SpaceSettings
from findk.utils.linalg import (
    center_and_normalize,
    compute_centroids,
    compute_squared_norms,
    keep_top_k_per_row,
    normalize_rows,
)
from findk.utils.sampling import sample_by_hash, subsample_by_hash

CONSENSUS_SAMPLE_SIZE = 3000
CENTROID_SAMPLE_SIZE = 20_000  # enough documents to converge the centroids and to score them
MAX_PAIRWISE_DOCUMENTS = 30_000  # fitted with embeddings, where the kNN search is quadratic
EXTRA_COMPONENTS = 3  # the separation is computed on the first k + this many components
EQUAL_WEIGHT_TERM_COUNT = 200  # terms per document at which TF-IDF weighs as much as embeddings
EMBEDDING_WEIGHT = 0.4  # in the refinement


def compute_tfidf_weight(tfidf_matrix: sp.csr_matrix) -> float:
    """Return the weight of `tfidf_matrix` relative to the embeddings.

    It grows with document length: longer texts share more terms, and the model reads only a prefix.
    """
    return float(tfidf_matrix.nnz / tfidf_matrix.shape[0] / EQUAL_WEIGHT_TERM_COUNT) ** (1 / 3)


@dataclass(frozen=True, kw_only=True)
class GraphSpace(Space):
    """Dense unit `points`, clustered by consensus spherical k-means and then refined."""

    has_knn_graph = True
    has_pairwise_silhouettes = False

    # One row for each document:
    tfidf_matrix: sp.csr_matrix  # cut to `MAX_PROFILE_TERMS` terms a row
    embeddings: np.ndarray | None  # their principal components, scaled for `refine_labels`
    # One row for each of `fitted_indices`:
    fitted_points: np.ndarray
    fitted_tfidf_matrix: sp.csr_matrix
    unsmoothed_points: np.ndarray
    transition_matrix: sp.csr_matrix

    @property
    def has_embeddings(self) -> bool:
        return self.embeddings is not None

    @classmethod
    def from_features(
        cls, features: DocumentFeatures, settings: SpaceSettings, seed: int, threads: int = 1
    ) -> "GraphSpace":
        """Fit coordinates and a kNN graph on a sample of `features`, and project the rest."""
        tfidf_matrix, embeddings = features.tfidf_matrix, features.embeddings
        sample_size = settings.sample_size
        if embeddings is not None:
            sample_size = min(sample_size, MAX_PAIRWISE_DOCUMENTS)
        fitted_indices = sample_by_hash(features.content_hashes, sample_size, seed)
        tfidf_matrix = tfidf_matrix.astype(np.float32, copy=False)
        sample_matrix = tfidf_matrix[fitted_indices]
        sample_hashes = features.content_hashes[fitted_indices]
        neighbor_count = knn_graph.get_neighbor_count(settings.neighbours, len(fitted_indices))

        if embeddings is None:
            with ThreadPoolExecutor(1) as pool:
                lsa_future = pool.submit(project_lsa, sample_matrix, sample_hashes, seed)
                graph = knn_graph.find_tfidf_neighbors(sample_matrix, neighbor_count, threads)
            unsmoothed_points, graph = lsa_future.result(), graph.sign()
        else:
            tfidf_weight = compute_tfidf_weight(sample_matrix)
            lsa_points = center_and_normalize(project_lsa(sample_matrix, sample_hashes, seed))
            lsa_points *= tfidf_weight**0.5
            subset = sample_by_hash(sample_hashes, WHITENING_SAMPLE_SIZE, seed)
            embeddings = whiten_embeddings(
                embeddings,
                fitted_indices[subset],
                sample_matrix[subset],
                lsa_points[subset],
                neighbor_count,
                threads,
            )
            combined = np.hstack([embeddings[fitted_indices], lsa_points])
            unsmoothed_points = project_pca(combined, MAX_COMPONENTS)
            graph = knn_graph.find_hybrid_neighbors(
                sample_matrix, combined, neighbor_count, threads
            )
            embeddings *= EMBEDDING_WEIGHT / tfidf_weight

        features = features._replace(
            tfidf_matrix=keep_top_k_per_row(tfidf_matrix, MAX_PROFILE_TERMS), embeddings=embeddings
        )
        transition_matrix = knn_graph.build_transition_matrix(graph)
        space = cls._from_graph(
            features.take_rows(fitted_indices), unsmoothed_points, transition_matrix, threads
        )
        if len(fitted_indices) == len(features.content_hashes):
            return space
        return space._extend_to_corpus(features, fitted_indices, threads)

    @classmethod
    def _from_graph(
        cls,
        features: DocumentFeatures,
        unsmoothed_points: np.ndarray,
        transition_matrix: sp.csr_matrix,
        threads: int = 1,
    ) -> "GraphSpace":
        points = smooth_coordinates(unsmoothed_points, transition_matrix, threads)
        return cls(
            **features._asdict(),
            points=points,
            fitted_indices=np.arange(len(points)),
            fitted_points=points,
            fitted_tfidf_matrix=features.tfidf_matrix,
            unsmoothed_points=unsmoothed_points,
            transition_matrix=transition_matrix,
        )

    def _extend_to_corpus(
        self, features: DocumentFeatures, fitted_indices: np.ndarray, threads: int
    ) -> "GraphSpace":
        """Project all of `features` into this space, which holds those at `fitted_indices`."""
        points = project_documents(features.tfidf_matrix, self.compute_term_points(), threads)
        if features.embeddings is not None and self.embeddings is not None:
            projection = self.embeddings.T @ self.points
            points = normalize_rows(points + normalize_rows(features.embeddings @ projection))
        points[fitted_indices] = self.points
        return replace(self, **features._asdict(), points=points, fitted_indices=fitted_indices)

    def fit_predict(self, k: int, seed: int, settings: KmeansSettings) -> np.ndarray:
        """Return `k` clusters' labels. A heavily duplicated outlier is one of them by itself."""
        singletons = np.empty(0, int)
        while True:
            cluster_count = k - len(singletons)
            labels = self._fit_labels(cluster_count, seed, settings.starts)
            outliers = find_duplicated_outliers(
                self.tfidf_matrix, self.embeddings, self.duplicate_counts, labels, cluster_count
            )
            cluster_sizes = np.bincount(labels)[labels[outliers]]
            outliers = outliers[~np.isin(outliers, singletons) & (cluster_sizes > 1)]
            if cluster_count == 1 or not len(outliers):
                labels[singletons] = np.arange(cluster_count, k)
                return labels
            singletons = np.append(singletons, outliers[: cluster_count - 1])

    def _fit_labels(self, k: int, seed: int, n_init: int) -> np.ndarray:
        """Over-cluster, merge down to `k`, refine, and predict the documents outside the fit."""
        embeddings = take_embeddings(self.embeddings, self.fitted_indices)
        labels = self._run_kmeans(get_overcluster_count(k, len(self.fitted_indices)), seed, n_init)
        labels = merge_clusters(self.fitted_points, self.transition_matrix, labels, k)
        labels = refine_labels(
            self.fitted_tfidf_matrix, embeddings, self.transition_matrix, labels, k
        )
        if len(labels) == self.document_count:
            return labels
        all_labels = predict_labels(
            self.tfidf_matrix,
            self.embeddings,
            compute_profiles(sum_term_weights(self.fitted_tfidf_matrix, labels, k)),
            None if embeddings is None else compute_unit_centroids(embeddings, labels, k),
        )
        all_labels[self.fitted_indices] = labels
        return all_labels

    def _run_kmeans(self, k: int, seed: int, n_init: int) -> np.ndarray:
        """Cluster a small sample by consensus, converge on a larger one, and label the rest."""
        points, hashes = self.fitted_points, self.content_hashes[self.fitted_indices]
        sample_indices = sample_by_hash(hashes, max(CONSENSUS_SAMPLE_SIZE, 20 * k), seed)
        labels = fit_consensus(points[sample_indices], hashes[sample_indices], k, n_init, seed)
        if len(sample_indices) == len(points):
            return labels
        centroids = compute_unit_centroids(points[sample_indices], labels, k)
        larger_sample = points[sample_by_hash(hashes, CENTROID_SAMPLE_SIZE, seed)]
        (labels,), _ = run_lloyd(larger_sample, centroids[None])
        centroids = compute_unit_centroids(larger_sample, labels, k)
        return assign_labels((centroids @ points.T)[None])[0]

    def evaluate_labelings(
        self, labelings: Sequence[np.ndarray], threads: int = 1
    ) -> list[Evaluation]:
        return [
            self.evaluate_with_centroids(
                labels, compute_centroids(self.points, labels, int(labels.max()) + 1)
            )
            for labels in labelings
        ]

    def evaluate_with_centroids(self, labels: np.ndarray, centroids: np.ndarray) -> Evaluation:
        """Return the cosine silhouettes of `labels`, and a score computed on a sample."""
        k, fitted_labels = len(centroids), labels[self.fitted_indices]
        fitted_hashes = self.content_hashes[self.fitted_indices]
        sample_indices = sample_by_hash(fitted_hashes, CENTROID_SAMPLE_SIZE, 0)
        # A singleton cluster of a duplicated text says nothing about the other clusters' quality.
        passage_counts = np.bincount(labels, self.duplicate_counts)
        scored_mask = (np.bincount(labels) > 1) | (passage_counts < MIN_DUPLICATE_RATIO)
        if scored_mask.any():
            sample_indices = sample_indices[scored_mask[fitted_labels[sample_indices]]]
        scored_count = max(int(scored_mask.sum()), 1)
        points, sample_labels = self.fitted_points[sample_indices], fitted_labels[sample_indices]

        # The leading components hold the variance between clusters, not that within them.
        truncated = normalize_rows(points[:, : scored_count + EXTRA_COMPONENTS])
        truncated_silhouettes = compute_cosine_silhouettes(
            truncated,
            compute_squared_norms(truncated),
            sample_labels,
            compute_centroids(truncated, sample_labels, k),
        )
        separation = float(truncated_silhouettes.values.mean())
        directions = compute_unit_centroids(points, sample_labels, k)[scored_mask]
        pair_cosines = (directions @ directions.T)[np.triu_indices(len(directions), 1)]
        min_centroid_distance = float(1 - pair_cosines.max(initial=-1))
        cut, diversity = measure_cut(self.transition_matrix, fitted_labels, k)
        score = compute_selection_score(separation, diversity, min_centroid_distance, scored_count)
        return Evaluation(
            compute_cosine_silhouettes(self.points, self.squared_norms, labels, centroids),
            separation,
            {"score": score, "cut": cut, "diversity": diversity},
        )

    def draw_subsample(self, seed: int) -> tuple[np.ndarray, "GraphSpace"]:
        """Return a subsample's indices, and its space as smoothed over the induced subgraph."""
        subset = subsample_by_hash(self.content_hashes[self.fitted_indices], seed)
        indices = self.fitted_indices[subset]
        features = DocumentFeatures(
            self.fitted_tfidf_matrix[subset],
            take_embeddings(self.embeddings, indices),
            self.content_hashes[indices],
            self.duplicate_counts[indices],
        )
        subgraph = knn_graph.normalize_row_sums(self.transition_matrix[subset][:, subset])
        return indices, self._from_graph(features, self.unsmoothed_points[subset], subgraph)

    def get_coordinates(self, indices: np.ndarray) -> np.ndarray:
        return self.points[indices]

    def get_transition_matrix(self) -> sp.csr_matrix:
        return self.transition_matrix

    def get_profile_matrix(self) -> sp.csr_matrix:
        return self.fitted_tfidf_matrix

    def compute_term_points(self) -> np.ndarray:
        return compute_term_points(self.fitted_tfidf_matrix, self.fitted_points)
