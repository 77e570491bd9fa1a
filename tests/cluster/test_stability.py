"""Cluster-wise stability."""

import numpy as np

from findk.cluster.stability import compute_best_jaccards
from helpers.clustering import (
    SAMPLE_TEXTS,
    fit_without_embeddings,
    generate_planted_topics,
    permute_words,
)


def test_overlapping_topics_are_stable_and_permuted_text_is_not():
    def get_stabilities(texts):
        return fit_without_embeddings(texts, k_min=6, k_max=6).clusters["stability"]

    assert get_stabilities(SAMPLE_TEXTS).min() > 0.75
    assert get_stabilities(generate_planted_topics(6, 100, 0.25)[0]).min() > 0.75
    assert get_stabilities(permute_words(SAMPLE_TEXTS, 0)).max() < 0.6


def test_best_jaccards_match_a_worked_example():
    labels, other_labels = np.array([0, 0, 0, 1, 1, 2, 2, 2]), np.array([1, 1, 0, 0, 0, 2, 2, 2])
    np.testing.assert_allclose(compute_best_jaccards(labels, other_labels, 3), [2 / 3, 2 / 3, 1])


def test_majority_cluster_is_compared_by_its_complement():
    # Cluster 0 has a Jaccard index of 4/6, but the two complements are disjoint.
    labels, other_labels = np.array([1, 0, 0, 0, 0, 0]), np.array([0, 1, 0, 0, 0, 0])
    assert compute_best_jaccards(labels, other_labels, 2)[0] < 0.6
