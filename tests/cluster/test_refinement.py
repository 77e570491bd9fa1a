"""Leave-one-out similarities against direct computation."""

import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.preprocessing import normalize

from findk.cluster.refinement import (
    compute_loo_cosines,
    compute_loo_similarities,
    compute_profiles,
    sum_term_weights,
)
from findk.utils.linalg import sum_by_cluster
from helpers.clustering import SEEDS, generate_labeled_rows


@pytest.mark.parametrize("seed", SEEDS)
def test_loo_similarities_exclude_a_document_from_only_its_cluster(seed):
    rows, labels, k = generate_labeled_rows(seed)
    matrix = sp.csr_matrix(rows.astype(np.float32))
    term_sums = sum_term_weights(matrix, labels, k)
    actual = compute_loo_similarities(matrix, labels, term_sums)
    inclusive = rows @ compute_profiles(term_sums)
    nonmember_mask = np.arange(k) != labels[:, None]
    np.testing.assert_allclose(actual[nonmember_mask], inclusive[nonmember_mask], atol=1e-5)
    assert actual[0, k - 1] == 0 < inclusive[0, k - 1]  # document 0 is a singleton cluster


@pytest.mark.parametrize("seed", SEEDS)
def test_loo_cosines_match_centroids_without_the_document(seed):
    rows, labels, k = generate_labeled_rows(seed)
    keep_mask = np.arange(len(rows)) != 5
    centroids = normalize(sum_by_cluster(rows[keep_mask], labels[keep_mask], k))
    actual = compute_loo_cosines(rows, labels, sum_by_cluster(rows, labels, k))
    np.testing.assert_allclose(actual[5], centroids @ rows[5], atol=1e-6)
