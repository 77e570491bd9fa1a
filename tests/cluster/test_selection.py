"""The selection of k and its verdict."""

import pytest
from sklearn.metrics import adjusted_rand_score

from findk.cluster.selection import select_from_scores
from helpers.clustering import fit_without_embeddings, generate_planted_topics


@pytest.mark.parametrize("k", [2, 3, 12, 20, 26])
def test_highest_score_recovers_the_planted_k(k):
    texts, topics = generate_planted_topics(k, 40, 0.6)
    result = fit_without_embeddings(texts, k_max=k + 5)
    assert result.silhouettes.set_index("k")["score"].idxmax() == result.summary["chosen_k"] == k
    assert result.summary["verdict"] == "clear" and f"k = {k}," in result.summary["reason"]
    assert adjusted_rand_score(topics, result.assignments["cluster"]) > 0.98


@pytest.mark.parametrize(
    ("curve", "null_scores", "document_count", "expected"),
    [
        (
            [0.3, 0.5, 0.4, 0.45, 0.6, 0.5, 0.4, 0.3, 0.45, 0.3],
            [0.05] * 10,
            999,
            (6, "clear", 3, 10),
        ),
        ([0.3, 0.2, 0.15, 0.1], [0.05] * 4, 64_000, (4, "weak", 2, 5)),
        ([0.5, 0.2, 0.15, 0.1], [0.05] * 4, 64_000, (2, "clear", None, 4)),
        ([0.1, 0.3, 0.2], [0.05] * 3, 999, (3, "weak", 2, 4)),
        ([0.1, 0.6, 0.2], [0.05] * 3, 16, (3, "weak", 2, 4)),
        ([0.1, 0.6, 0.2], [0.1, 0.6, 0.2], 999, (3, "none", 2, 4)),
        ([0.4, 0.3, 0.2], [0.41, 0.1, 0.1], 999, (3, "weak", 2, 4)),
    ],
)
def test_score_curve_determines_k_and_verdict(curve, null_scores, document_count, expected):
    scores, null_scores = dict(enumerate(curve, 2)), dict(enumerate(null_scores, 2))
    actual = select_from_scores(scores, null_scores, document_count)
    assert (actual.chosen_k, actual.verdict, actual.coarser_k, actual.finer_k) == expected


def test_dominant_topic_is_not_split():
    texts, topics = generate_planted_topics(2, 400, 0.6)
    pairs = [
        (text, topic)
        for index, (text, topic) in enumerate(zip(texts, topics, strict=True))
        if topic == 0 or index % 8 == 1
    ]
    texts, topics = map(list, zip(*pairs, strict=True))
    result = fit_without_embeddings(texts, k_max=12)
    assert adjusted_rand_score(topics, result.assignments["cluster"]) > 0.95
