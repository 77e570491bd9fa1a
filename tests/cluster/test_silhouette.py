"""Silhouettes against scikit-learn's."""

import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.metrics import silhouette_samples

from findk.cluster.silhouette import compute_cosine_silhouettes, compute_euclidean_silhouettes
from findk.utils.linalg import compute_centroids, compute_squared_norms
from helpers.clustering import SEEDS, generate_labeled_rows


@pytest.mark.parametrize("seed", SEEDS)
def test_cosine_silhouettes_match_scikit_learn(seed):
    rows, labels, k = generate_labeled_rows(seed)
    points = rows.astype(np.float32)
    centroids = compute_centroids(points, labels, k)
    actual = compute_cosine_silhouettes(points, compute_squared_norms(points), labels, centroids)
    expected = silhouette_samples(rows, labels, metric="cosine")
    np.testing.assert_allclose(actual.values, expected, atol=1e-5)
    assert (actual.next_clusters != labels).all()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("convert", [np.asarray, sp.csr_matrix])
def test_euclidean_silhouettes_match_scikit_learn(seed, convert):
    rows, labels, _ = generate_labeled_rows(seed)
    labelings = [labels, *(np.roll(labels, shift) % 2 for shift in range(9))]
    all_silhouettes = compute_euclidean_silhouettes(convert(rows), labelings, 2)
    for labeling, actual in zip(labelings, all_silhouettes, strict=True):
        np.testing.assert_allclose(actual.values, silhouette_samples(rows, labeling), atol=1e-7)
