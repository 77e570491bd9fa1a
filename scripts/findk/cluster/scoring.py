"""The score on which k is selected."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy.sparse as sp

from findk.cluster.knn_graph import sum_cluster_edges

MAX_UNPENALIZED_K = 20  # about as many themes as human coders distinguish
DIVERSITY_EXPONENT = 0.8
MIN_BALANCED_DIVERSITY = 0.42  # below it, one cluster has more than about 70% of the documents
CUT_SMOOTHING = 0.05
SMOOTHING_BANDWIDTH = 0.08  # on log k
PLATEAU_TOLERANCE = 0.04  # a k within this fraction of the best score is about as good


def measure_cut(
    transition_matrix: sp.csr_matrix, labels: np.ndarray, k: int
) -> tuple[float, float]:
    """Return the cut of `labels` in `transition_matrix`, and the diversity of the `k` clusters.

    The diversity is the Gini-Simpson index: the probability that two documents are in different
    clusters. The cut is that probability for two neighbors, divided by the diversity.
    """
    edges = sum_cluster_edges(transition_matrix, labels, k)
    edges /= edges.sum()
    diversity = float(1 - (edges.sum(axis=1) ** 2).sum())
    return float(1 - edges.trace()) / max(diversity, 1e-9), max(diversity, 0)


def compute_selection_score(
    silhouette: float, diversity: float, min_centroid_distance: float, k: int
) -> float:
    """Weight `silhouette` by `diversity` and `min_centroid_distance`, and penalize a large `k`.

    The silhouette alone favors two broad halves or many groups of near duplicates, and barely
    penalizes a split theme.
    """
    return (
        max(silhouette, 0)
        * diversity**DIVERSITY_EXPONENT
        * max(min_centroid_distance / 2, 0) ** (1 / 25)
        * min(MAX_UNPENALIZED_K / k, 1) ** 0.5
    )


def compute_dominance_factor(
    metrics: Mapping[str, float], next_metrics: Mapping[str, float] | None
) -> float:
    """Return the factor for the score of a clustering that has one dominant cluster, or else 1.

    The diversity penalizes such a clustering even where one subject does dominate. In that case,
    splitting it raises the cut sharply, from `metrics` at k to `next_metrics` at k + 1.
    """
    if not next_metrics or metrics.get("diversity", 1) >= MIN_BALANCED_DIVERSITY:
        return 1
    return ((next_metrics["cut"] + CUT_SMOOTHING) / (metrics["cut"] + CUT_SMOOTHING)) ** 2


def adjust_for_chance(observed: Any, expected: Any) -> Any:
    """Rescale the `observed` silhouette so that the null model's `expected` is 0 and 1 stays 1."""
    return (observed - expected) / np.maximum(1 - expected, 1e-3)


def smooth_scores(scores: Mapping[int, float]) -> dict[int, float]:
    """Smooth `scores` with a Gaussian kernel on log k, so that noise in one fit does not decide."""
    k_values, values = np.array(list(scores)), np.array(list(scores.values()))
    weights = np.exp(-0.5 * (np.log(k_values[:, None] / k_values) / SMOOTHING_BANDWIDTH) ** 2)
    # A large difference is not noise, and is clipped so that it cannot shift a sharp peak.
    max_noise = PLATEAU_TOLERANCE / 2 * np.abs(values[:, None])
    differences = np.clip(values - values[:, None], -max_noise, max_noise)
    smoothed = values + np.average(differences, axis=1, weights=weights)
    return dict(zip(scores, smoothed.tolist(), strict=True))
