"""Cluster keys, exemplars and the warnings about a clustering."""

import numpy as np
import pyarrow as pa
import pytest

from findk.describe import diagnostics
from findk.describe.exemplars import select_dissimilar_texts
from findk.describe.naming import compute_cluster_key
from findk.utils.sampling import compute_checksums


def test_cluster_key_depends_on_texts_but_not_their_order():
    def compute_key(*texts):
        return compute_cluster_key(compute_checksums(pa.array(texts)))

    assert compute_key("one", "two") == compute_key("two", "one") != compute_key("one", "three")


def test_exemplars_skip_near_duplicates():
    texts = ["The bin was not emptied on Monday.", "the bin was not emptied on Friday", "Potholes!"]
    assert select_dissimilar_texts(texts, 2) == [0, 2]
    assert select_dissimilar_texts(
        ["今天股市大幅上涨创下新高", "今天股市大幅上涨创下新高了", "球队夺冠"], 3
    ) == [0, 2]


@pytest.mark.parametrize(
    ("chosen_k", "k_range", "setting"),
    [(9, (2, 9), "k_max"), (4, (4, 9), "k_min"), (2, (2, 9), ""), (5, (5, 5), ""), (5, (2, 9), "")],
)
def test_k_at_the_range_boundary_names_the_setting(chosen_k, k_range, setting):
    actual = diagnostics.check_range_boundary(chosen_k, list(range(k_range[0], k_range[1] + 1)))
    assert [setting in line for line in actual] == ([True] if setting else [])


def test_dominant_cluster_warning_ignores_an_uneven_split():
    assert "k_final" in diagnostics.check_dominant_cluster([97, 2, 1])[0]
    assert not diagnostics.check_dominant_cluster([80, 20])


def test_clusters_confounded_with_language_get_a_warning():
    def get_warning(*table):
        return "".join(diagnostics.check_language_confounding(["de", "en"], np.array(table)))

    assert "merely follow language" in get_warning([99, 1], [0, 100])
    assert "as well as topic" in get_warning([50, 50, 0], [0, 0, 100])
    assert not get_warning([50, 40], [45, 60])
    assert not get_warning([500, 500, 0], [0, 0, 5])
