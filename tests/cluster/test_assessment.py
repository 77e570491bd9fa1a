"""The clusters' cohesion."""

import numpy as np
import pytest
import scipy.sparse as sp

from findk.cluster.assessment import compute_cohesion, flag_incoherent_clusters
from helpers.clustering import SEEDS, generate_labeled_rows


@pytest.mark.parametrize("seed", SEEDS)
def test_cohesion_is_the_mean_pairwise_cosine(seed):
    rows, labels, k = generate_labeled_rows(seed)
    members = rows[labels == 0]
    expected = (members @ members.T)[np.triu_indices(len(members), 1)].mean()
    actual = compute_cohesion(sp.csr_matrix(rows.astype(np.float32)), labels, k)[0]
    assert actual == pytest.approx(expected, abs=1e-5)


def test_only_large_clusters_of_low_cohesion_are_flagged():
    cohesion, sizes = np.array([0.02, 0.2, 0.3, 0.02]), np.array([50, 20, 20, 5])
    assert flag_incoherent_clusters(cohesion, sizes, 0.01).tolist() == [True, False, False, False]
