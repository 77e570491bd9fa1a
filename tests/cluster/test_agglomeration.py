"""The merging of an over-clustering, and the cut that measures a partition of the graph."""

import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

from findk.cluster.agglomeration import merge_clusters
from findk.cluster.knn_graph import build_transition_matrix
from findk.cluster.scoring import measure_cut


@pytest.mark.parametrize("seed", range(3))
def test_pieces_of_a_large_topic_merge_before_small_topics(seed):
    rng = np.random.default_rng(seed)
    topics = np.repeat([0, 1, 2], [400, 20, 20])
    points = normalize(np.eye(8)[topics] + 0.2 * rng.normal(size=(len(topics), 8)))
    pieces = np.where(topics == 0, 3 * (points[:, 5] > 0) + 4 * (points[:, 6] > 0), topics)
    pieces = np.unique(pieces, return_inverse=True)[1]
    graph = build_transition_matrix(sp.csr_matrix(kneighbors_graph(points, 8)))
    assert adjusted_rand_score(topics, merge_clusters(points, graph, pieces, 3)) == 1


def test_cut_of_a_worked_example():
    graph = sp.csr_matrix([[0.5, 0.5, 0, 0], [0.5, 0, 0.5, 0], [0, 0.5, 0, 0.5], [0, 0, 0.5, 0.5]])
    # A quarter of the weight crosses between two halves, where chance gives a half.
    assert measure_cut(graph, np.array([0, 0, 1, 1]), 2) == pytest.approx((0.5, 0.5))
