"""The dual ridge classifier, against a direct solve of the primal normal equations."""

import numpy as np
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from findk.codebook.classifier import TrainingSet, fit_ridge_classifier
from findk.codebook.features import Features

TERM_COUNT = 12


def generate_features(rng, row_count, embedding_width):
    """Return random features, and the same rows as one dense matrix."""
    shape = row_count, TERM_COUNT
    tfidf_matrix = rng.random(shape) * (rng.random(shape) < 0.3)
    embeddings = rng.normal(size=(row_count, embedding_width))
    features = Features(sp.csr_matrix(tfidf_matrix), embeddings if embedding_width else None)
    return features, np.hstack([tfidf_matrix, embeddings])


def solve_normal_equations(matrix, targets, sample_weights):
    weighted = matrix.T * sample_weights
    return np.linalg.solve(weighted @ matrix + np.eye(matrix.shape[1]), weighted @ targets)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(
    seed=st.integers(0, 2**32 - 1),
    row_count=st.integers(1, 30),
    theme_count=st.integers(1, 5),
    embedding_width=st.sampled_from([0, 1, 6]),
)
def test_ridge_fit_and_refit_equal_a_direct_solve(seed, row_count, theme_count, embedding_width):
    rng = np.random.default_rng(seed)
    features, matrix = generate_features(rng, row_count, embedding_width)
    targets = (rng.random((row_count, theme_count)) < 0.4).astype(float)
    sample_weights = rng.uniform(0.5, 3, row_count)
    classifier = fit_ridge_classifier(TrainingSet.from_features(features, targets, sample_weights))
    expected = solve_normal_equations(matrix, targets, sample_weights)
    np.testing.assert_allclose(classifier.compute_weights(), expected, atol=1e-9)
    np.testing.assert_allclose(features.compute_scores(expected), matrix @ expected, atol=1e-9)

    centroids, centroid_matrix = generate_features(rng, theme_count, embedding_width)
    centroid_weights = rng.uniform(1e-3, 20, theme_count)
    expected = solve_normal_equations(
        np.vstack([matrix, centroid_matrix]),
        np.vstack([targets, np.eye(theme_count)]),
        np.r_[sample_weights, centroid_weights],
    )
    actual = classifier.refit_with_centroids(centroids, centroid_weights)
    np.testing.assert_allclose(actual, expected, atol=1e-9)
