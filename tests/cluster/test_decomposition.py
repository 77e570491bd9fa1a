"""The randomized SVD against an exact one."""

import numpy as np
from sklearn.preprocessing import normalize

from findk.cluster.decomposition import project_lsa
from helpers.clustering import build_features, build_sample_matrix


def test_lsa_approximates_the_exact_svd():
    matrix = build_sample_matrix()
    left_vectors, singular_values, _ = np.linalg.svd(matrix.toarray(), full_matrices=False)
    expected = normalize(left_vectors[:, :64] * singular_values[:64])
    actual = project_lsa(matrix.astype(np.float32), build_features(matrix).content_hashes, 0)
    assert np.corrcoef((expected @ expected.T).ravel(), (actual @ actual.T).ravel())[0, 1] > 0.95
