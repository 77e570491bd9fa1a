"""Heavily duplicated texts."""

from sklearn.metrics import adjusted_rand_score

from helpers.clustering import PSEUDOWORDS, fit_without_embeddings, generate_planted_topics


def test_duplicated_text_joins_a_cluster_only_if_it_is_not_an_outlier():
    texts, topics = generate_planted_topics(4, 100, 0.6)
    outlier = " ".join([*PSEUDOWORDS[:3], PSEUDOWORDS[300]])
    inlier = " ".join(PSEUDOWORDS[340:380])
    result = fit_without_embeddings([*texts, *[outlier] * 1189, *[inlier] * 300], k_max=8)
    clusters = result.assignments["cluster"]
    assert (clusters == clusters[400]).sum() == 1189
    assert clusters.iloc[-1] == clusters[1]
    assert adjusted_rand_score(topics, clusters[:400]) > 0.98
