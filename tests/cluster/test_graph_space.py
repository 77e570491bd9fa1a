"""The default space, on planted topics and on the sample."""

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.metrics import adjusted_rand_score

from findk.cluster.spaces import build_space_from_features
from findk.settings import KmeansSettings, SpaceSettings
from helpers.clustering import (
    SAMPLE_TEXTS,
    build_features,
    build_sample_matrix,
    fit_without_embeddings,
    generate_planted_topics,
)


def test_documents_outside_the_sample_are_predicted():
    texts, topics = generate_planted_topics(4, 400, 0.5)
    result = fit_without_embeddings(texts, k_min=4, k_max=4, space={"sample_size": 1000})
    assert len(result.space.fitted_indices) == 1000
    assert adjusted_rand_score(topics, result.assignments["cluster"]) > 0.97


def test_codebook_above_the_score_limit_trains_on_a_sample_and_predicts_all(monkeypatch):
    monkeypatch.setattr("findk.codebook.assignment.MAX_SCORES", 4 * 1000)
    texts, topics = generate_planted_topics(4, 600, 0.5)
    examples = pd.DataFrame({"theme": topics.astype(str), "text": texts})[:40]
    result = fit_without_embeddings(texts, k_min=4, k_max=4, codebook=examples)
    assert (result.assignments["theme"] == topics.astype(str)).mean() > 0.97


def test_isolated_documents_do_not_form_singleton_clusters():
    matrix = sp.block_diag([build_sample_matrix(), sp.identity(3, format="csr")], format="csr")
    space = build_space_from_features(build_features(matrix), SpaceSettings(), 10)
    for k in range(2, 13):
        assert np.bincount(space.fit_predict(k, 10, KmeansSettings()), minlength=k).min() > 1


def test_inserting_a_row_changes_kmeans_less_than_changing_the_seed(monkeypatch):
    # This does not hold after agglomeration, where one row can change the order of the merges.
    monkeypatch.setattr("findk.cluster.agglomeration.MAX_DOCUMENTS", 0)

    def fit_labels(texts, seed):
        # With k too high, the data barely determine the boundaries.
        result = fit_without_embeddings(texts, k_min=16, k_max=16, seed=seed)
        return result.assignments["cluster"][:359]

    row_scores, seed_scores = [], []
    for seed in range(4):
        baseline = fit_labels(SAMPLE_TEXTS, seed)
        row_scores.append(adjusted_rand_score(baseline, fit_labels(SAMPLE_TEXTS[:359], seed)))
        seed_scores.append(adjusted_rand_score(baseline, fit_labels(SAMPLE_TEXTS, seed + 10)))
    assert 1 - np.mean(row_scores) < 0.75 * (1 - np.mean(seed_scores))
