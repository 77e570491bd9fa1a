"""Cluster-wise stability under subsampling, by the Jaccard index."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from findk.cluster.base_space import Space
from findk.settings import KmeansSettings
from findk.utils.arrays import count_pairs

MAX_RESAMPLE_INITS = 4


def estimate_stability(
    space: Space,
    labels: np.ndarray,
    silhouettes: np.ndarray,
    kmeans: KmeansSettings,
    resamples: int,
    seed: int,
    threads: int = 1,
) -> np.ndarray:
    """Return each cluster's mean best Jaccard index over `resamples` refits on subsamples.

    Only the core samples of `labels`, by their `silhouettes`, are compared. A cluster is thus
    penalized for splitting or merging, but not for a shifting boundary.
    """
    k, core_mask = int(labels.max()) + 1, get_core_sample_mask(labels, silhouettes)
    kmeans = kmeans.model_copy(update={"starts": min(kmeans.starts, MAX_RESAMPLE_INITS)})

    def run_trial(trial_index: int) -> np.ndarray:
        trial_seed = (seed + 1 + trial_index) % 2**32
        indices, subspace = space.draw_subsample(trial_seed)
        refit_labels = subspace.fit_predict(min(k, len(indices)), trial_seed, kmeans)
        compared_mask = core_mask[indices]
        return compute_best_jaccards(labels[indices][compared_mask], refit_labels[compared_mask], k)

    with ThreadPoolExecutor(threads) as pool:
        jaccards = np.array(list(pool.map(run_trial, range(resamples))))
    return np.nansum(jaccards, axis=0) / np.maximum(np.isfinite(jaccards).sum(axis=0), 1)


def get_core_sample_mask(labels: np.ndarray, silhouettes: np.ndarray) -> np.ndarray:
    """Return a mask of the `silhouettes` that reach the median of their cluster in `labels`."""
    medians = [np.median(silhouettes[labels == cluster]) for cluster in range(labels.max() + 1)]
    return silhouettes >= np.array(medians)[labels]


def compute_best_jaccards(labels: np.ndarray, other_labels: np.ndarray, k: int) -> np.ndarray:
    """Return the best Jaccard index in `other_labels` of each of the `k` clusters of `labels`.

    It is NaN for a cluster with no members.
    """
    intersections = count_pairs(labels, other_labels, k, k)
    sizes = intersections.sum(axis=1, keepdims=True)
    unions = sizes + intersections.sum(axis=0) - intersections
    jaccards = intersections / np.maximum(unions, 1)
    # Any two majority clusters overlap, so such a cluster's complement must match as well.
    complement_jaccards = (len(labels) - unions) / np.maximum(len(labels) - intersections, 1)
    is_majority = 2 * sizes > len(labels)
    jaccards = np.where(is_majority, np.minimum(jaccards, complement_jaccards), jaccards)
    return np.where(sizes[:, 0] > 0, jaccards.max(axis=1), np.nan)
