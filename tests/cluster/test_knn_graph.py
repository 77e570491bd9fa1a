"""The kNN search against brute force."""

import numpy as np
import pytest
import scipy.sparse as sp

from findk.cluster.knn_graph import find_tfidf_neighbors
from helpers.clustering import SEEDS, generate_labeled_rows


@pytest.mark.parametrize("seed", SEEDS)
def test_tfidf_neighbors_match_brute_force(seed):
    rows, _, _ = generate_labeled_rows(seed)
    graph = find_tfidf_neighbors(sp.csr_matrix(rows, dtype=np.float32), 6, threads=2)
    actual = np.sort(graph.toarray())
    np.testing.assert_allclose(actual[:, -6:], np.sort(rows @ rows.T)[:, -6:], atol=1e-5)
    assert not actual[:, :-6].any()
