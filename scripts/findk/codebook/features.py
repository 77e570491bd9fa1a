"""The classifier's features: scaled TF-IDF rows, concatenated with any centered embeddings."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from findk.cluster.graph_space import compute_tfidf_weight
from findk.utils.linalg import compute_squared_norms, normalize_rows

# Terms weigh more than in clustering, because the examples show which ones matter.
TFIDF_WEIGHT_FACTOR = 1.5


@dataclass(frozen=True)
class Features:
    """One row for each text, in a sparse and a dense block. Dot products are similarities."""

    tfidf_matrix: sp.csr_matrix
    embeddings: np.ndarray | None

    def __len__(self) -> int:
        return self.tfidf_matrix.shape[0]

    def take_rows(self, indices: np.ndarray | slice) -> "Features":
        """Return the rows at `indices`."""
        embeddings = None if self.embeddings is None else self.embeddings[indices]
        return Features(self.tfidf_matrix[indices], embeddings)

    def append_rows(self, other: "Features") -> "Features":
        """Return these rows followed by those of `other`."""
        tfidf_matrix = sp.vstack([self.tfidf_matrix, other.tfidf_matrix], "csr")
        if self.embeddings is None or other.embeddings is None:
            return Features(tfidf_matrix, None)
        return Features(tfidf_matrix, np.vstack([self.embeddings, other.embeddings]))

    def combine_rows(self, coefficients: sp.csr_matrix) -> "Features":
        """Return the linear combinations `coefficients @ features`."""
        embeddings = None if self.embeddings is None else coefficients @ self.embeddings
        return Features(coefficients @ self.tfidf_matrix, embeddings)

    def normalize_rows(self) -> "Features":
        """Scale each row to unit L2 norm over both blocks."""
        squared_norms = compute_squared_norms(self.tfidf_matrix)
        if self.embeddings is not None:
            squared_norms = squared_norms + compute_squared_norms(self.embeddings)
        scales = 1 / np.maximum(np.sqrt(squared_norms), 1e-6)
        return self.combine_rows(sp.diags(scales, format="csr"))

    def compute_similarities(self, other: "Features") -> np.ndarray:
        """Return the `(len(self), len(other))` linear kernel with the rows of `other`."""
        similarities = (self.tfidf_matrix @ other.tfidf_matrix.T).toarray()
        if self.embeddings is None or other.embeddings is None:
            return similarities
        return similarities + self.embeddings @ other.embeddings.T

    def compute_scores(self, weights: np.ndarray) -> np.ndarray:
        """Return `features @ weights`, for `weights` of shape `(terms + width, themes)`."""
        term_count = self.tfidf_matrix.shape[1]
        scores = self.tfidf_matrix @ weights[:term_count]
        if self.embeddings is None:
            return scores
        return scores + self.embeddings @ weights[term_count:]

    def compute_primal_weights(self, dual_weights: np.ndarray) -> np.ndarray:
        """Return `features.T @ dual_weights`, the weights for `compute_scores`."""
        term_weights = self.tfidf_matrix.T @ dual_weights
        if self.embeddings is None:
            return term_weights
        return np.vstack([term_weights, self.embeddings.T @ dual_weights])


@dataclass(frozen=True)
class FeatureScaler:
    """Centers the embeddings, and weights them against the TF-IDF rows."""

    mean_embedding: np.ndarray | None  # what all texts share does not discriminate between themes
    tfidf_fraction: float  # of a row's squared norm

    @classmethod
    def fit(cls, tfidf_matrix: sp.csr_matrix, embeddings: np.ndarray | None) -> "FeatureScaler":
        """Fit to the documents' `tfidf_matrix` and `(documents, width)` `embeddings`."""
        if embeddings is None:
            return cls(None, 1.0)
        weight = TFIDF_WEIGHT_FACTOR * compute_tfidf_weight(tfidf_matrix)
        return cls(embeddings.mean(axis=0), weight / (weight + 1))

    def transform(self, tfidf_matrix: sp.csr_matrix, embeddings: np.ndarray | None) -> Features:
        """Return the features of the texts with this `tfidf_matrix` and these `embeddings`."""
        fractions = [self.tfidf_fraction, 1 - self.tfidf_fraction]
        tfidf_scale, embedding_scale = np.sqrt(fractions, dtype=np.float32)
        if embeddings is not None:
            embeddings = normalize_rows(embeddings - self.mean_embedding) * embedding_scale
        return Features(tfidf_matrix.astype(np.float32) * tfidf_scale, embeddings)
