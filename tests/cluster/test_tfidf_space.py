"""The presets' Euclidean space."""

import pytest
import scipy.sparse as sp
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score

from findk.cluster.tfidf_space import TfidfSpace
from findk.errors import UserError
from findk.settings import KmeansSettings, SpaceSettings
from findk.utils.linalg import compute_centroids, compute_squared_norms, compute_wcss
from helpers.clustering import SAMPLE_TEXTS, build_features


def build_tfidf_space(matrix):
    return TfidfSpace.from_features(build_features(matrix), SpaceSettings(), 0)


@pytest.mark.parametrize("min_df", [1, 0.2])
def test_partitions_match_scikit_learn(min_df):
    matrix = TfidfVectorizer(min_df=min_df, max_df=0.8).fit_transform(SAMPLE_TEXTS)
    space, settings = build_tfidf_space(matrix), KmeansSettings(dense=True, starts=1)
    for k in (2, 3, 7, 16, 32):
        expected = KMeans(k, random_state=10).fit(matrix.toarray())
        labels = space.fit_predict(k, 10, settings)
        assert adjusted_rand_score(expected.labels_, labels) == 1
        centroids = compute_centroids(matrix, labels, k)
        wcss = compute_wcss(compute_squared_norms(matrix), labels, centroids)
        assert wcss == pytest.approx(expected.inertia_, rel=1e-3)


def test_quadratic_and_dense_work_is_rejected_above_its_limit():
    with pytest.raises(UserError, match="default method"):
        build_tfidf_space(sp.csr_matrix((100_001, 5)))
    space = build_tfidf_space(sp.csr_matrix((10_000, 10_000)))
    with pytest.raises(UserError, match="Keep it sparse"):
        space.fit_predict(2, 0, KmeansSettings(dense=True))
