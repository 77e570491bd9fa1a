"""Hartigan's method against an exhaustive search of single moves."""

import numpy as np

from findk.cluster.hartigan import run_hartigan
from findk.utils.linalg import compute_centroids, compute_squared_norms, compute_wcss
from helpers.clustering import build_sample_matrix


def test_no_single_move_lowers_the_wcss():
    matrix, k, indices = build_sample_matrix()[:40], 3, np.arange(40)

    def compute_inertia(labels):
        centroids = compute_centroids(matrix, labels, k)
        return compute_wcss(compute_squared_norms(matrix), labels, centroids)

    labels = run_hartigan(matrix, indices % k, k)
    for index in indices:
        for cluster in range(k):
            moved_labels = np.where(indices == index, cluster, labels)
            assert compute_inertia(moved_labels) >= compute_inertia(labels) - 1e-9
