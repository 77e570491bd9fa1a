"""Row-wise operations against NumPy's."""

import numpy as np
import pytest
import scipy.sparse as sp

from findk.utils.linalg import argmax_over_clusters, keep_top_k_per_row


@pytest.mark.parametrize("seed", range(6))
def test_top_k_per_row_matches_a_full_sort(seed):
    rng = np.random.default_rng(seed)
    rows = rng.random((200, 30)) * (rng.random((200, 30)) < 0.3)
    rows[1] = 0
    actual = np.sort(keep_top_k_per_row(sp.csr_matrix(rows.astype(np.float32)), 3).toarray())
    np.testing.assert_allclose(actual[:, -3:], np.sort(rows)[:, -3:], atol=2e-6)
    assert not actual[:, :-3].any()


@pytest.mark.parametrize("k", [1, 7, 255, 256, 1000])
def test_argmax_over_clusters_matches_numpy_including_ties(k):
    scores = np.random.default_rng(k).integers(-9, k, (3, k, 50)).astype(np.float32)
    np.testing.assert_array_equal(argmax_over_clusters(scores), scores.argmax(axis=1))
