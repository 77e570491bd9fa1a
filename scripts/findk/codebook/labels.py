"""Multi-label theme assignments, and their aggregation from passages to records."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from findk.text.segmentation import Passages
from findk.utils.arrays import rank_within_groups
from findk.utils.linalg import argmax_per_row, one_hot_encode


class ThemeLabels(NamedTuple):
    """The themes of some texts, each of which may have none or several."""

    matrix: sp.csr_matrix  # (texts, themes), Boolean
    main_themes: np.ndarray  # (texts,); -1 for a text without a theme

    @classmethod
    def from_main_themes(cls, main_themes: np.ndarray, theme_count: int) -> "ThemeLabels":
        """Label each text with only its item of `main_themes`."""
        return cls(one_hot_encode(main_themes, theme_count), main_themes)

    def take_rows(self, indices: np.ndarray) -> "ThemeLabels":
        """Return the labels of the texts at `indices`; an index of -1 gives no theme."""
        matrix = one_hot_encode(indices, len(self.main_themes)) @ self.matrix
        return ThemeLabels(matrix, np.append(self.main_themes, -1)[indices])

    def apply_mask(self, keep_mask: np.ndarray) -> "ThemeLabels":
        """Remove the themes of the texts where `keep_mask` is false."""
        return self.take_rows(np.where(keep_mask, np.arange(len(keep_mask)), -1))

    def override_with(self, overrides: "ThemeLabels") -> "ThemeLabels":
        """Replace the themes of each text that has any in `overrides`."""
        remaining = self.apply_mask(overrides.main_themes < 0)
        matrix = (remaining.matrix + overrides.matrix).sorted_indices()
        return ThemeLabels(matrix, np.maximum(remaining.main_themes, overrides.main_themes))

    def restrict_to(self, allowed: "ThemeLabels") -> "ThemeLabels":
        """Intersect the themes of each text that has any in `allowed` with those.

        An empty intersection is replaced by the main theme in `allowed`.
        """
        intersection = self.matrix.multiply(allowed.matrix).tocsr()
        theme_count = intersection.shape[1]
        main_matrix = one_hot_encode(self.main_themes, theme_count)
        keeps_main = intersection.multiply(main_matrix).getnnz(axis=1) > 0
        main_themes = np.where(keeps_main, self.main_themes, argmax_per_row(intersection))
        fallback = ThemeLabels.from_main_themes(allowed.main_themes, theme_count)
        return self.override_with(fallback.override_with(ThemeLabels(intersection, main_themes)))


class ManualLabels(NamedTuple):
    """The themes that a codebook lists for the exact text of a passage or of a record."""

    passages: ThemeLabels
    records: ThemeLabels


class CorpusLabels(NamedTuple):
    """The final themes of a corpus: the fields of the same names in `ThemeAssignments`."""

    passage_themes: sp.csr_matrix
    record_themes: sp.csr_matrix
    main_themes: np.ndarray
    main_passages: np.ndarray
    manual_mask: np.ndarray

    def reorder_themes(self, order: np.ndarray) -> "CorpusLabels":
        """Renumber the themes, so that the new theme `i` is the old theme `order[i]`."""
        return self._replace(
            passage_themes=self.passage_themes[:, order].sorted_indices(),
            record_themes=self.record_themes[:, order].sorted_indices(),
            main_themes=np.append(np.argsort(order), -1)[self.main_themes],
        )


def sum_by_record(passages: Passages, matrix: sp.csr_matrix) -> sp.csr_matrix:
    """Sum the rows of `matrix`, one for each of `passages`, into one row for each record."""
    record_indices = passages.record_indices
    return one_hot_encode(record_indices, record_indices[-1] + 1).T.tocsr() @ matrix


def aggregate_labels(
    passages: Passages,
    included_mask: np.ndarray,
    labels: ThemeLabels,
    manual_labels: ManualLabels | None = None,
) -> CorpusLabels:
    """Give each record the union of its passages' `labels`, which `manual_labels` override.

    A record's main theme is the one with the most characters. `included_mask` is false for the
    `passages` that were excluded from the analysis.
    """
    record_indices, theme_count = passages.record_indices, labels.matrix.shape[1]
    manual_mask = np.zeros(len(passages), bool)
    if manual_labels:
        by_passage, by_record = manual_labels
        if passages.unit != "text":
            allowed = by_record.take_rows(record_indices).apply_mask(included_mask)
            labels = labels.restrict_to(allowed)
        labels = labels.override_with(by_passage)
        manual_mask = (by_passage.main_themes >= 0) | (by_record.main_themes[record_indices] >= 0)
    if passages.unit == "text":
        return CorpusLabels(labels.matrix, *labels, np.arange(len(passages)), manual_mask)

    lengths = np.maximum(passages.end_offsets - passages.start_offsets, 1)
    # The bonuses sum to less than 1: a tie goes to the earlier passage, whatever the themes' names.
    weights = lengths + 0.5 ** (1 + rank_within_groups(record_indices))
    weighted = sp.diags(weights, format="csr") @ one_hot_encode(labels.main_themes, theme_count)
    record_labels = ThemeLabels(
        sum_by_record(passages, labels.matrix).sorted_indices(),
        argmax_per_row(sum_by_record(passages, weighted)),
    )
    if manual_labels:
        record_labels = record_labels.override_with(manual_labels.records)
    lacks_main_theme = labels.main_themes != record_labels.main_themes[record_indices]
    order = np.lexsort((-lengths, lacks_main_theme, ~included_mask, record_indices))
    first_indices = np.searchsorted(record_indices, np.arange(len(record_labels.main_themes)))
    return CorpusLabels(labels.matrix, *record_labels, order[first_indices], manual_mask)
