"""Decide whether a text's score is high enough to assign a theme.

Thresholds apply to calibrated scores, where a confident prediction scores 1.
"""

from typing import NamedTuple

import numpy as np

from findk.cluster.assessment import ClusteringResult
from findk.cluster.outliers import LARGE_FRACTION, MIN_DUPLICATE_RATIO
from findk.cluster.refinement import compute_loo_cosines
from findk.codebook.classifier import TrainingSet, UnlabeledSet, blend_scores
from findk.codebook.features import Features
from findk.codebook.training_data import TrainingExamples
from findk.utils.arrays import iter_slices
from findk.utils.linalg import compute_centroids, sum_by_cluster

# For the mean of a text's score and its cluster's:
JOINT_THRESHOLD = 0.33
TFIDF_JOINT_THRESHOLD = 0.4  # without embeddings, any text scores a little by its common terms
# For a text's score alone:
TEXT_THRESHOLD = 0.1
PASSAGE_THRESHOLD = 0.35  # many passages are only transitions between themes
OUTLIER_THRESHOLD = 0.6
DUPLICATE_THRESHOLD = 1  # for a text with very many duplicates
MIN_TYPICALITY = 0.45  # below it, a text is an outlier from the whole corpus

DENSITY_TOLERANCE = 0.08
PENALTY_SLOPE = 4
MAX_PENALTY = 0.7
# A theme is exempt from penalties if it is below both of these.
MIN_PENALIZED_EXAMPLES = 20
MIN_PENALIZED_DENSITY_RATIO = 0.85  # to the density of examples in the whole corpus
SIMILARITY_BLOCK_ROWS = 128


class ScorePenalties(NamedTuple):
    """What is subtracted from each theme's score."""

    by_document: np.ndarray  # (documents of the `UnlabeledSet`, themes)
    by_cluster: np.ndarray  # (k, themes)


def compute_score_penalties(
    training_set: TrainingSet,
    examples: TrainingExamples,
    unlabeled_set: UnlabeledSet,
    labeled_mask: np.ndarray,
    labels: np.ndarray,
    k: int,
    has_knn_graph: bool,
) -> ScorePenalties:
    """Penalize each theme where examples are sparser than they are around its own examples.

    Where a theme is densely labeled, a text with few examples nearby is on another subject,
    however similar it is. A theme with few examples is expected to generalize beyond them.
    `labeled_mask` and the cluster `labels` have one item for each document of `unlabeled_set`.
    Density is measured on its graph if it `has_knn_graph`, and otherwise in the `k` clusters.
    """
    matches, external = examples.documents.tocoo(), np.flatnonzero(~examples.in_corpus_mask)
    # An example from another corpus, such as last month's, counts as its nearest document.
    external_features = training_set.features.take_rows(external)
    nearest = _find_nearest_documents(external_features, unlabeled_set.features)
    example_indices, document_indices = np.r_[matches.row, external], np.r_[matches.col, nearest]
    valid_mask = document_indices >= 0
    example_indices, document_indices = example_indices[valid_mask], document_indices[valid_mask]
    indicator = labeled_mask.astype(np.float32)
    indicator[document_indices] = 1
    cluster_densities = _average_by_cluster(indicator, labels, k)
    densities = (
        unlabeled_set.average_neighbors(indicator) if has_knn_graph else cluster_densities[labels]
    )

    targets, overall_density = training_set.targets, indicator.mean()
    sums = np.bincount(example_indices, densities[document_indices], len(targets)) @ targets
    counts = np.bincount(example_indices, minlength=len(targets)) @ targets
    expected = (sums / counts.clip(1)).clip(max=overall_density)
    sparse_mask = expected < MIN_PENALIZED_DENSITY_RATIO * overall_density
    exempt_mask = (counts < MIN_PENALIZED_EXAMPLES) & sparse_mask
    expected = np.where(exempt_mask, 0, expected).astype(np.float32)

    def compute_penalties(actual: np.ndarray) -> np.ndarray:
        deficits = expected - actual[:, None] - DENSITY_TOLERANCE
        return (PENALTY_SLOPE * deficits).clip(0, MAX_PENALTY)

    return ScorePenalties(compute_penalties(densities), compute_penalties(cluster_densities))


def apply_thresholds(
    top_scores: np.ndarray,
    unlabeled_set: UnlabeledSet,
    sample_indices: np.ndarray,
    clustering: ClusteringResult,
    embeddings: np.ndarray | None,
    duplicate_counts: np.ndarray,
    unit: str,
) -> tuple[np.ndarray, np.ndarray]:
    """Return a mask of the accepted `top_scores`, and each cluster's threshold for new texts.

    `top_scores`, `embeddings` and `duplicate_counts` have one item for each document, and
    `sample_indices` are the documents of `unlabeled_set`.
    """
    labels, sample_scores = clustering.labels, top_scores[sample_indices]
    smoothed = top_scores.copy()
    smoothed[sample_indices] = blend_scores(
        sample_scores, unlabeled_set.average_neighbors(sample_scores)
    )
    joint_threshold = TFIDF_JOINT_THRESHOLD if embeddings is None else JOINT_THRESHOLD
    cluster_thresholds = 2 * joint_threshold - _average_by_cluster(
        smoothed[sample_indices], labels[sample_indices], clustering.k
    )
    passes_joint = smoothed >= cluster_thresholds[labels]
    text_thresholds = get_text_thresholds(_compute_typicality(embeddings, clustering), unit)
    # A wrong theme for a much-duplicated text, such as a survey tool's filler, would dominate it.
    duplicated_mask = duplicate_counts >= MIN_DUPLICATE_RATIO * np.median(duplicate_counts)
    singleton_mask = duplicated_mask & (np.bincount(labels)[labels] == 1)
    dominant_mask = duplicated_mask & (duplicate_counts >= LARGE_FRACTION * duplicate_counts.sum())
    text_thresholds[singleton_mask | dominant_mask] = DUPLICATE_THRESHOLD
    cluster_thresholds[labels[singleton_mask]] = DUPLICATE_THRESHOLD
    return passes_joint & (top_scores >= text_thresholds), cluster_thresholds


def get_text_thresholds(typicality: np.ndarray, unit: str) -> np.ndarray:
    """Return the score that each text of this `unit` and `typicality` needs in any cluster."""
    default_threshold = TEXT_THRESHOLD if unit == "text" else PASSAGE_THRESHOLD
    return np.where(typicality < MIN_TYPICALITY, OUTLIER_THRESHOLD, default_threshold)


def _compute_typicality(embeddings: np.ndarray | None, clustering: ClusteringResult) -> np.ndarray:
    """Return each document's cosine to its nearest centroid, relative to the median."""
    labels = clustering.labels
    if embeddings is None:  # on TF-IDF alone, an outlier scores nothing anyway
        return np.ones(len(labels))
    cluster_sums = sum_by_cluster(embeddings, labels, clustering.k)
    cosines = compute_loo_cosines(embeddings, labels, cluster_sums).max(axis=1)
    return cosines / max(np.median(cosines), 1e-9)


def _average_by_cluster(values: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    return compute_centroids(values[:, None], labels, k)[:, 0]


def _find_nearest_documents(queries: Features, documents: Features) -> np.ndarray:
    """Return the most similar of `documents` to each of `queries`, or -1 if none is similar."""
    blocks = [np.empty(0, int)]
    for block in iter_slices(len(queries), SIMILARITY_BLOCK_ROWS):
        similarities = queries.take_rows(block).compute_similarities(documents)
        blocks.append(np.where(similarities.max(axis=1) > 0, similarities.argmax(axis=1), -1))
    return np.concatenate(blocks)
