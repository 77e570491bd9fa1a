"""The smaller graph for a corpus with too many scores follows the user's settings."""

from types import SimpleNamespace

import numpy as np
import pytest

from findk.cluster.spaces import build_space
from findk.codebook.assignment import build_sample_graph
from findk.settings import SpaceSettings
from helpers.clustering import build_features, build_sample_matrix

MAX_DOCUMENTS = 200
SEED = 7


@pytest.fixture
def term_matrix():
    return SimpleNamespace(**build_features(build_sample_matrix())._asdict())


def build_graph(term_matrix, settings):
    space = build_space(term_matrix, None, settings, SEED)
    return build_sample_graph(space, MAX_DOCUMENTS, term_matrix, None, settings, SEED)


def test_rebuilt_graph_uses_the_neighbor_count_and_seed(term_matrix):
    actual = build_graph(term_matrix, SpaceSettings(neighbours=3))
    settings = SpaceSettings.model_construct(neighbours=3, sample_size=MAX_DOCUMENTS)
    expected = build_space(term_matrix, None, settings, SEED)
    np.testing.assert_array_equal(actual.document_indices, expected.fitted_indices)
    assert (actual.transition_matrix != expected.get_transition_matrix()).nnz == 0


def test_space_without_a_graph_is_sampled_too(term_matrix):
    actual = build_graph(term_matrix, SpaceSettings(method="none"))
    assert len(actual.document_indices) == MAX_DOCUMENTS
    assert not actual.has_knn_graph
    np.testing.assert_array_equal(actual.transition_matrix.toarray(), np.eye(MAX_DOCUMENTS))
