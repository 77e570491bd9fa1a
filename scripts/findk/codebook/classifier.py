"""A ridge classifier of themes, with label propagation and one round of self-training."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from findk.codebook.features import Features

NEIGHBOR_WEIGHT = 0.6
NOISE_SCORE = 0.03  # what a text may score for an unrelated theme
# A pseudo-label centroid's sample weight, in examples, for each unit of its documents' confidence.
CENTROID_WEIGHT_FACTOR = 3
MAX_CENTROID_WEIGHT = 20.0
REFERENCE_TOP_FRACTION = 0.1  # of a theme's documents


@dataclass(frozen=True)
class TrainingSet:
    """Texts whose themes are known."""

    features: Features
    targets: np.ndarray  # (texts, themes): 1 or 0
    sample_weights: np.ndarray
    gram_matrix: np.ndarray  # (texts, texts), which the folds of cross-validation share

    @classmethod
    def from_features(
        cls, features: Features, targets: np.ndarray, sample_weights: np.ndarray
    ) -> "TrainingSet":
        """Compute the Gram matrix of `features`, with these `targets` and `sample_weights`."""
        return cls(features, targets, sample_weights, features.compute_similarities(features))

    def take_rows(self, indices: np.ndarray) -> "TrainingSet":
        """Return the subset at `indices`."""
        return TrainingSet(
            self.features.take_rows(indices),
            self.targets[indices],
            self.sample_weights[indices],
            self.gram_matrix[indices][:, indices],
        )


@dataclass(frozen=True)
class UnlabeledSet:
    """The documents for semi-supervised learning, a few of which the codebook may label."""

    features: Features
    transition_matrix: sp.csr_matrix  # (documents, documents)
    known_labels: sp.csr_matrix  # (documents, themes): 1 where the codebook lists it
    score_penalties: np.ndarray | float = 0  # (documents, themes)

    def compute_scores(self, weights: np.ndarray) -> np.ndarray:
        """Return the `(documents, themes)` scores under `weights`, less the penalties."""
        return self.features.compute_scores(weights) - self.score_penalties

    def average_neighbors(self, values: np.ndarray) -> np.ndarray:
        """Average `values`, one row for each document, over two steps on the graph."""
        return self.transition_matrix @ (self.transition_matrix @ values)

    def propagate_labels(self, scores: np.ndarray) -> np.ndarray:
        """Label propagation: average `scores` over neighbors, with the known labels clamped."""
        known_mask = self.known_labels.getnnz(axis=1)[:, None] > 0
        return self.average_neighbors(np.where(known_mask, self.known_labels.toarray(), scores))


def blend_scores(scores: np.ndarray, neighbor_scores: np.ndarray) -> np.ndarray:
    """Return the weighted mean of the documents' `scores` and their `neighbor_scores`."""
    return (1 - NEIGHBOR_WEIGHT) * scores + NEIGHBOR_WEIGHT * neighbor_scores


class RidgeClassifier(NamedTuple):
    """A one-vs-rest ridge classifier in dual form."""

    features: Features  # of the training set
    cholesky_factor: tuple[np.ndarray, bool]  # of the regularized Gram matrix
    dual_weights: np.ndarray  # (texts, themes)

    def compute_weights(self) -> np.ndarray:
        """Return the primal weights, for `Features.compute_scores`."""
        return self.features.compute_primal_weights(self.dual_weights)

    def refit_with_centroids(self, centroids: Features, sample_weights: np.ndarray) -> np.ndarray:
        """Return the primal weights with one more sample for each theme: its row of `centroids`.

        `sample_weights` has one item for each theme. The Schur complement reuses the Cholesky
        factor, so that only a `(themes, themes)` system is solved.
        """
        from scipy.linalg import cho_solve

        identity = np.eye(len(centroids), dtype=np.float32)
        cross_kernel = self.features.compute_similarities(centroids)
        projection = cho_solve(self.cholesky_factor, cross_kernel, check_finite=False)
        schur_complement = (
            centroids.compute_similarities(centroids)
            + identity / sample_weights[:, None]
            - cross_kernel.T @ projection
        )
        residuals = identity - cross_kernel.T @ self.dual_weights
        centroid_duals = np.linalg.solve(schur_complement, residuals)
        example_duals = self.dual_weights - projection @ centroid_duals
        example_weights = self.features.compute_primal_weights(example_duals)
        return example_weights + centroids.compute_primal_weights(centroid_duals)


def fit_ridge_classifier(training_set: TrainingSet) -> RidgeClassifier:
    """Fit the targets of `training_set` by weighted least squares, with an L2 penalty of 1."""
    from scipy.linalg import cho_factor, cho_solve  # deferred: only a codebook needs it

    regularized = training_set.gram_matrix.copy()
    regularized[np.diag_indices_from(regularized)] += 1 / training_set.sample_weights
    factor = cho_factor(regularized.T, overwrite_a=True, check_finite=False)
    dual_weights = cho_solve(factor, training_set.targets, check_finite=False)
    return RidgeClassifier(training_set.features, factor, dual_weights)


def fit_self_training(training_set: TrainingSet, unlabeled_set: UnlabeledSet) -> np.ndarray:
    """Return the `(terms + width, themes)` weights of a self-trained ridge classifier.

    A fit on `training_set` pseudo-labels `unlabeled_set`. Each theme's pseudo-label centroid then
    becomes one more sample, which adds the vocabulary that a few examples lack.
    """
    classifier = fit_ridge_classifier(training_set)
    scores = unlabeled_set.compute_scores(classifier.compute_weights())
    scores = blend_scores(scores, unlabeled_set.propagate_labels(scores))
    known_labels = unlabeled_set.known_labels
    confidences = (scores.max(axis=1) - NOISE_SCORE).clip(0)
    confidences = np.where(known_labels.getnnz(axis=1) > 0, 0, confidences)
    csr_arrays = confidences, scores.argmax(axis=1), np.arange(len(confidences) + 1)
    pseudo_labels = (sp.csr_matrix(csr_arrays, scores.shape) + known_labels).T.tocsr()
    totals = np.asarray(pseudo_labels.sum(axis=1))
    coefficients = pseudo_labels.multiply(1 / np.maximum(totals, 1e-9)).tocsr()
    centroids = unlabeled_set.features.combine_rows(coefficients)
    sample_weights = (CENTROID_WEIGHT_FACTOR * totals[:, 0]).clip(1e-3, MAX_CENTROID_WEIGHT)
    return classifier.refit_with_centroids(centroids, sample_weights)


def estimate_reference_score(scores: np.ndarray) -> float:
    """Return the score of a confident prediction, given the `(documents, themes)` `scores`.

    It is the median, over the predicted themes, of the 90th percentile of their documents' scores.
    """
    themes, top_scores = scores.argmax(axis=1), scores.max(axis=1)
    themes, top_scores = themes[top_scores > 0], top_scores[top_scores > 0]
    if not len(top_scores):
        return 1.0
    sizes = np.bincount(themes)
    indices = (sizes.cumsum() - np.ceil(sizes * REFERENCE_TOP_FRACTION).astype(int))[sizes > 0]
    return float(np.median(top_scores[np.lexsort((top_scores, themes))][indices]))
