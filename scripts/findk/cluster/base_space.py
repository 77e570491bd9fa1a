"""The interface of a vector space in which documents are clustered."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np
import scipy.sparse as sp

from findk.cluster.silhouette import Silhouettes
from findk.serialization import Serializable
from findk.settings import KmeansSettings, SpaceSettings
from findk.utils.linalg import Matrix


class DocumentFeatures(NamedTuple):
    """The input of a space, with one row for each document."""

    tfidf_matrix: sp.csr_matrix
    embeddings: np.ndarray | None
    content_hashes: np.ndarray  # for sampling by hash
    duplicate_counts: np.ndarray  # the passages that each document represents

    def take_rows(self, indices: np.ndarray) -> "DocumentFeatures":
        """Return the features of the documents at `indices`."""
        return DocumentFeatures(
            self.tfidf_matrix[indices],
            take_embeddings(self.embeddings, indices),
            self.content_hashes[indices],
            self.duplicate_counts[indices],
        )


def take_embeddings(embeddings: np.ndarray | None, indices: np.ndarray) -> np.ndarray | None:
    """Return `embeddings[indices]`, or None without `embeddings`."""
    return None if embeddings is None else embeddings[indices]


class Evaluation(NamedTuple):
    """The quality of one clustering."""

    silhouettes: Silhouettes
    separation: float  # the variant of the mean silhouette on which k is selected
    graph_metrics: dict[str, float] | None = None  # `score`, `cut` and `diversity`

    def to_metrics(self) -> dict[str, float]:
        """Return the scalar metrics by name: `silhouette`, `separation` and any graph metrics."""
        mean_silhouette = float(self.silhouettes.values.mean(dtype=np.float64))
        metrics = {"silhouette": mean_silhouette, "separation": self.separation}
        return metrics | (self.graph_metrics or {})


@dataclass(frozen=True, kw_only=True)
class Space(Serializable, ABC):
    """The documents' points, with the k-means and the silhouette that suit them."""

    has_knn_graph: ClassVar[bool]
    # If so, the silhouettes need all pairwise distances, and every k shares one pass over them.
    has_pairwise_silhouettes: ClassVar[bool]

    points: Matrix  # (documents, dimensions)
    fitted_indices: np.ndarray  # the documents that k-means is fitted on; the rest are predicted
    content_hashes: np.ndarray
    duplicate_counts: np.ndarray
    squared_norms: np.ndarray = field(default_factory=lambda: np.empty(0))  # of `points`
    distinct_count: int = 0  # documents that differ in their terms: the largest possible k

    @property
    def document_count(self) -> int:
        return len(self.content_hashes)

    @property
    def has_embeddings(self) -> bool:
        return False

    @classmethod
    @abstractmethod
    def from_features(
        cls, features: DocumentFeatures, settings: SpaceSettings, seed: int, threads: int = 1
    ) -> "Space":
        """Build the space of the documents in `features`."""

    @abstractmethod
    def fit_predict(self, k: int, seed: int, settings: KmeansSettings) -> np.ndarray:
        """Run k-means and return each document's label in `range(k)`."""

    @abstractmethod
    def evaluate_labelings(
        self, labelings: Sequence[np.ndarray], threads: int = 1
    ) -> list[Evaluation]:
        """Evaluate each of `labelings`, which are arrays of one label for each document."""

    def evaluate_with_centroids(self, labels: np.ndarray, centroids: np.ndarray) -> Evaluation:
        """Evaluate `labels`. A space that can use their `centroids` saves computing them again."""
        return self.evaluate_labelings([labels])[0]

    @abstractmethod
    def draw_subsample(self, seed: int) -> tuple[np.ndarray, "Space"]:
        """Return the indices of a subsample of the fitted documents, and its own space."""

    @abstractmethod
    def get_coordinates(self, indices: np.ndarray) -> np.ndarray:
        """Return dense, low-dimensional coordinates of the documents at `indices`, for plotting."""

    @abstractmethod
    def get_transition_matrix(self) -> sp.csr_matrix:
        """Return the `(fitted, fitted)` row-stochastic matrix that averages over neighbors."""

    @abstractmethod
    def get_profile_matrix(self) -> sp.csr_matrix:
        """Return the fitted documents' TF-IDF rows, each cut to `MAX_PROFILE_TERMS` terms."""

    @abstractmethod
    def compute_term_points(self) -> np.ndarray | None:
        """Return the `(terms, dimensions)` projection of TF-IDF rows, or None if none is needed."""
