"""Predict the clusters of new documents from their terms and any embeddings."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from findk.cluster.base_space import Space
from findk.cluster.decomposition import project_documents
from findk.cluster.graph_space import EMBEDDING_WEIGHT, compute_tfidf_weight
from findk.cluster.refinement import (
    MAX_PROFILE_TERMS,
    compute_loo_cosines,
    compute_loo_similarities,
    compute_profiles,
    sum_term_weights,
)
from findk.cluster.silhouette import compute_silhouettes_from_distances
from findk.utils.linalg import (
    compute_centroids,
    compute_squared_norms,
    keep_top_k_per_row,
    normalize_rows,
    sum_by_cluster,
    sum_rows,
)

PERCENTILES = np.arange(101)


class ClusterPredictions(NamedTuple):
    """One value for each document."""

    clusters: np.ndarray  # from 0
    silhouettes: np.ndarray
    next_clusters: np.ndarray
    fit_scores: np.ndarray  # the fraction of the fitted documents with a lower affinity
    typicality: np.ndarray  # the affinity, relative to the fitted documents' median


@dataclass(frozen=True)
class EmbeddingProfiles:
    """The clusters in the space of the embeddings."""

    mean_embedding: np.ndarray  # (width,): of the corpus
    directions: np.ndarray  # (k, width): unit centroids
    centered_directions: np.ndarray  # likewise after centering, times their weight against terms
    projection: np.ndarray  # (width, dimensions): from centered embeddings to points


@dataclass(frozen=True)
class ProfileModel:
    """A nearest-profile classifier of clusters.

    A document's affinity is its similarity to the most similar cluster: by its embedding if there
    is one, and otherwise by its terms.
    """

    term_profiles: np.ndarray  # (terms, k)
    term_points: np.ndarray | None  # (terms, dimensions); None if TF-IDF rows were the points
    centroids: np.ndarray  # (k, dimensions or terms)
    variances: np.ndarray  # (k,): the members' mean squared distance from their centroid
    affinity_percentiles: np.ndarray  # (101,): of the fitted documents
    embedding_profiles: EmbeddingProfiles | None = None

    @classmethod
    def fit(
        cls,
        space: Space,
        labels: np.ndarray,
        known_fractions: np.ndarray,
        embeddings: np.ndarray | None,
    ) -> "ProfileModel":
        """Fit to the documents of `space`, given one of `labels` and any `embeddings` for each.

        `known_fractions` has, for each fitted document, the fraction of its tokens in any term.
        """
        k, fitted_labels = int(labels.max()) + 1, labels[space.fitted_indices]
        tfidf_matrix = space.get_profile_matrix()
        centroids = compute_centroids(space.points, labels, k)
        mean_squared_norms = np.bincount(labels, space.squared_norms) / np.bincount(labels)
        term_sums = sum_term_weights(tfidf_matrix, fitted_labels, k)
        similarities = compute_loo_similarities(tfidf_matrix, fitted_labels, term_sums)
        affinities = _compute_term_affinities(tfidf_matrix, similarities, known_fractions)
        model = cls(
            term_profiles=compute_profiles(term_sums),
            term_points=space.compute_term_points(),
            centroids=centroids,
            variances=np.maximum(mean_squared_norms - compute_squared_norms(centroids), 0),
            affinity_percentiles=np.percentile(affinities, PERCENTILES),
        )
        if embeddings is None:
            return model
        mean_embedding, sums = embeddings.mean(axis=0), sum_by_cluster(embeddings, labels, k)
        centered = normalize_rows(embeddings - mean_embedding)
        directions = normalize_rows(sum_by_cluster(centered, labels, k))
        profiles = EmbeddingProfiles(
            mean_embedding=mean_embedding,
            directions=normalize_rows(sums),
            centered_directions=directions * EMBEDDING_WEIGHT / compute_tfidf_weight(tfidf_matrix),
            projection=centered.T @ space.points,
        )
        affinities = compute_loo_cosines(embeddings, labels, sums).max(axis=1)
        percentiles = np.percentile(affinities, PERCENTILES)
        return replace(model, affinity_percentiles=percentiles, embedding_profiles=profiles)

    def predict(
        self,
        tfidf_matrix: sp.csr_matrix,
        known_fractions: np.ndarray,
        embeddings: np.ndarray | None,
    ) -> ClusterPredictions:
        """Predict for each row of `tfidf_matrix`, with its `known_fractions` and `embeddings`."""
        top_terms = keep_top_k_per_row(tfidf_matrix, MAX_PROFILE_TERMS)
        similarities = top_terms @ self.term_profiles
        affinities = _compute_term_affinities(top_terms, similarities, known_fractions)
        if self.term_points is None:
            squares = compute_squared_norms(self.centroids) - 2 * tfidf_matrix @ self.centroids.T
            clusters = squares.argmin(axis=1)
            # The members are not saved, so the root mean square distance approximates the mean.
            squares += compute_squared_norms(tfidf_matrix)[:, None] + self.variances
            distances = np.sqrt(squares.clip(min=0))
        else:
            points = project_documents(top_terms, self.term_points)
            if embeddings is not None and (profiles := self.embedding_profiles):
                # The corpus's mean does not separate clusters, but it does identify outliers.
                affinities = (embeddings @ profiles.directions.T).max(axis=1)
                centered = normalize_rows(embeddings - profiles.mean_embedding)
                embedding_similarities = centered @ profiles.centered_directions.T
                similarities = normalize_rows(similarities) + embedding_similarities
                points = normalize_rows(points + normalize_rows(centered @ profiles.projection))
            clusters = similarities.argmax(axis=1)
            distances = 1 - points @ self.centroids.T
        intra_distances = distances[np.arange(len(clusters)), clusters]
        return ClusterPredictions(
            clusters,
            *compute_silhouettes_from_distances(intra_distances, distances.T, clusters),
            fit_scores=np.searchsorted(self.affinity_percentiles[1:], affinities) / 100,
            typicality=affinities / max(self.affinity_percentiles[50], 1e-9),
        )


def _compute_term_affinities(
    tfidf_matrix: sp.csr_matrix, similarities: np.ndarray, known_fractions: np.ndarray
) -> np.ndarray:
    """Return the mean weight of each document's tokens in its best profile; 0 for unknown ones."""
    row_sums = np.maximum(sum_rows(tfidf_matrix, tfidf_matrix.data), 1e-9)
    return similarities.max(axis=1) / row_sums * known_fractions
