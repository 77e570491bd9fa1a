"""Cross-validate the classifier, and select the documents that are most useful to label next."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from findk.cluster.assessment import ClusteringResult
from findk.codebook.classifier import TrainingSet, UnlabeledSet, blend_scores, fit_self_training
from findk.codebook.training_data import TrainingExamples
from findk.utils.arrays import rank_within_groups

UNCERTAIN_SAMPLE_COUNT = 20
MAX_CONCURRENT_FOLDS = 2  # each holds a full matrix of scores


def cross_validate(
    training_set: TrainingSet, examples: TrainingExamples, unlabeled_set: UnlabeledSet, threads: int
) -> np.ndarray:
    """Return, for each theme, the fraction of its `examples` that are predicted correctly.

    Each fold is held out of both `training_set` and the known labels of `unlabeled_set`. A theme
    without examples has NaN.
    """
    is_correct = np.zeros(len(examples.folds))

    def evaluate_fold(fold: int) -> None:
        test_indices = np.flatnonzero(examples.folds == fold)
        train_indices = np.delete(np.arange(len(training_set.targets)), test_indices)
        test_documents = examples.documents[test_indices]
        keep_mask = test_documents.getnnz(axis=0)[:, None] == 0
        known_labels = unlabeled_set.known_labels.multiply(keep_mask).tocsr()
        known_labels.eliminate_zeros()
        fold_set = replace(unlabeled_set, known_labels=known_labels)
        weights = fit_self_training(training_set.take_rows(train_indices), fold_set)
        propagated = fold_set.propagate_labels(fold_set.compute_scores(weights))
        neighbor_scores = test_documents @ propagated
        neighbor_scores /= np.maximum(test_documents.getnnz(axis=1), 1)[:, None]
        scores = training_set.features.take_rows(test_indices).compute_scores(weights)
        scores = blend_scores(scores, neighbor_scores)
        is_target = training_set.targets[test_indices, scores.argmax(axis=1)]
        is_correct[test_indices] = is_target * (scores.max(axis=1) > 0)

    with ThreadPoolExecutor(min(threads, MAX_CONCURRENT_FOLDS)) as pool:
        list(pool.map(evaluate_fold, np.unique(examples.folds)))
    targets = training_set.targets[: len(is_correct)]
    totals = targets.sum(axis=0)
    return is_correct @ targets / np.where(totals > 0, totals, np.nan)


def select_uncertain_samples(
    clustering: ClusteringResult, labeled_mask: np.ndarray, margins: np.ndarray
) -> np.ndarray:
    """Uncertainty sampling: return documents outside `labeled_mask` that have low `margins`.

    Those near a centroid of `clustering` are preferred, and the clusters are taken round-robin.
    """
    candidates = np.flatnonzero(~labeled_mask)
    sort_keys = (margins - 1) * clustering.centroid_similarities
    candidates = candidates[np.argsort(sort_keys[candidates], kind="stable")]
    ranks = rank_within_groups(clustering.labels[candidates])
    return candidates[np.argsort(ranks, kind="stable")][:UNCERTAIN_SAMPLE_COUNT]
