"""Predict themes with a fitted classifier, for the corpus or for new texts."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from findk.codebook.features import Features, FeatureScaler
from findk.codebook.labels import ThemeLabels
from findk.codebook.matching import ExampleIndex
from findk.codebook.thresholds import get_text_thresholds
from findk.utils.arrays import iter_slices
from findk.utils.linalg import one_hot_encode

SECONDARY_THRESHOLD = 0.55  # a passage gets every further theme whose score reaches it
SCORES_PER_BLOCK = 500_000


class ThemeRanking(NamedTuple):
    """A summary of each text's calibrated scores."""

    top_themes: np.ndarray
    top_scores: np.ndarray
    margins: np.ndarray  # over the second theme
    high_score_matrix: sp.csr_matrix  # (texts, themes): true from `SECONDARY_THRESHOLD`

    @classmethod
    def from_scores(cls, scores: np.ndarray) -> "ThemeRanking":
        """Summarize the `(texts, themes)` `scores`."""
        rows, top_themes = np.arange(len(scores)), scores.argmax(axis=1)
        top_scores, other_scores = scores[rows, top_themes], scores.copy()
        other_scores[rows, top_themes] = 0
        margins = top_scores - other_scores.max(axis=1)
        return cls(top_themes, top_scores, margins, sp.csr_matrix(scores >= SECONDARY_THRESHOLD))

    def to_labels(self, accepted_mask: np.ndarray, unit: str) -> ThemeLabels:
        """Label the texts in `accepted_mask`. A `unit` of "text" means one theme for each."""
        matrix = one_hot_encode(self.top_themes, self.high_score_matrix.shape[1])
        if unit != "text":
            matrix = matrix + self.high_score_matrix
        return ThemeLabels(matrix, self.top_themes).apply_mask(accepted_mask)


def rank_themes(
    features: Features, clusters: np.ndarray, weights: np.ndarray, score_penalties: np.ndarray
) -> ThemeRanking:
    """Score `features` with `weights`, less the rows of `score_penalties` at `clusters`.

    The scores are computed in blocks, to bound the memory.
    """
    rankings = (
        ThemeRanking.from_scores(
            features.take_rows(block).compute_scores(weights) - score_penalties[clusters[block]]
        )
        for block in iter_slices(len(clusters), SCORES_PER_BLOCK // weights.shape[1])
    )
    top_themes, top_scores, margins, matrices = zip(*rankings, strict=True)
    return ThemeRanking(
        np.concatenate(top_themes),
        np.concatenate(top_scores),
        np.concatenate(margins),
        sp.vstack(matrices, "csr"),
    )


@dataclass(frozen=True)
class ThemeClassifier:
    """Everything that is needed to assign a codebook's themes to new texts.

    The weights and penalties are calibrated, so that a confident prediction scores 1.
    """

    example_index: ExampleIndex
    scaler: FeatureScaler
    weights: np.ndarray  # (terms + width, themes)
    score_penalties: np.ndarray  # (k, themes)
    thresholds: np.ndarray  # (k,): the score that a new text needs in each cluster

    def predict(
        self, features: Features, clusters: np.ndarray, typicality: np.ndarray, unit: str
    ) -> ThemeLabels:
        """Predict the themes of texts of `unit` from their `features`, `clusters`, `typicality`."""
        ranking = rank_themes(features, clusters, self.weights, self.score_penalties)
        thresholds = np.maximum(self.thresholds[clusters], get_text_thresholds(typicality, unit))
        return ranking.to_labels(ranking.top_scores >= thresholds, unit)
