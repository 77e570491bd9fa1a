"""Lloyd's algorithm against scikit-learn and by the properties of its result."""

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.neighbors import NearestCentroid
from sklearn.preprocessing import normalize

from findk.cluster.spherical_kmeans import run_lloyd
from helpers.clustering import SEEDS


def generate_random_runs(seed):
    """Return unit points without clusters, and initial centroids for 6 runs at k = 4."""
    points = normalize(np.random.default_rng(seed).normal(size=(300, 5)))
    return points, points[:24].reshape(6, 4, 5)


@pytest.mark.parametrize("seed", SEEDS)
def test_lloyd_matches_scikit_learn_on_separated_clusters(seed):
    rng, directions = np.random.default_rng(seed), np.eye(4, 8)
    points = normalize(directions.repeat(75, axis=0) + rng.normal(0, 0.1, (300, 8)))
    initial = normalize(directions + rng.normal(0, 0.3, directions.shape))
    expected = KMeans(4, init=initial, n_init=1).fit_predict(points)
    (actual,), _ = run_lloyd(points, initial[None])
    np.testing.assert_array_equal(actual, expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_lloyd_improves_the_objective_to_a_fixed_point(seed, monkeypatch):
    monkeypatch.setattr("findk.cluster.spherical_kmeans.TOLERANCE", 0)
    monkeypatch.setattr("findk.cluster.spherical_kmeans.MAX_ITERATIONS", 300)
    points, all_initial = generate_random_runs(seed)
    for initial, labels, objective in zip(
        all_initial, *run_lloyd(points, all_initial), strict=True
    ):
        cosines = cosine_similarity(points, NearestCentroid().fit(points, labels).centroids_)
        np.testing.assert_array_equal(labels, cosines.argmax(axis=1))
        assert objective == pytest.approx(cosines.max(axis=1).sum())
        assert objective > cosine_similarity(points, initial).max(axis=1).sum()


@pytest.mark.parametrize("seed", SEEDS)
def test_batched_runs_equal_separate_runs(seed):
    points, all_initial = generate_random_runs(seed)
    for initial, labels, objective in zip(
        all_initial, *run_lloyd(points, all_initial), strict=True
    ):
        (expected_labels,), (expected_objective,) = run_lloyd(points, initial[None])
        np.testing.assert_array_equal(labels, expected_labels)
        assert objective == pytest.approx(expected_objective)
