"""The default parents of clusters."""

import numpy as np
import pytest

from findk.describe.hierarchy import group_clusters
from helpers.codebooks import fit_themes


def test_parents_group_whole_clusters_of_one_topic():
    result = fit_themes(k_final=18)
    actual, clusters = result.assignments, result.clusters.set_index("cluster")
    assert list(actual["parent"]) == list(clusters["parent"][actual["cluster"]])
    assert 4 <= clusters["parent"].nunique() <= 7
    assert clusters["name"].nunique() == 18
    purity = actual.groupby("input_theme")["parent"].agg(
        lambda parents: parents.value_counts().max() / len(parents)
    )
    assert purity.mean() > 0.85


@pytest.mark.parametrize("seed", range(5))
def test_planted_groups_are_recovered(seed):
    rng = np.random.default_rng(seed)
    planted, sizes = rng.permutation(16) % 4, rng.integers(20, 200, 16)
    centroids = rng.normal(size=(4, 30))[planted] + 0.5 * rng.normal(size=(16, 30))
    groups = group_clusters(centroids * sizes[:, None], sizes)
    assert len(set(zip(groups, planted, strict=True))) == len(set(groups)) == 4


def test_cluster_with_no_kin_is_its_own_group():
    centroids = np.array([[1, 0.1, 0], [1, -0.1, 0], [0, 1, 0], [0, 0, 1]])
    groups = group_clusters(centroids, np.ones(4))
    assert groups[0] == groups[1] and len(set(groups)) == 3


def test_parent_of_themes_with_no_common_phrase_lists_them():
    themes = fit_themes(meaning="auto").themes
    parent = themes["parent"][themes["theme"].str.startswith("Road")].item().lower()
    assert "road" in parent and "park" in parent
