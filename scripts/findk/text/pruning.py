"""Choose which terms become columns."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from findk.errors import UserError
from findk.settings import TfidfSettings
from findk.text.ngrams import count_document_frequencies

MIN_PRUNED_DOCUMENTS = 20  # documents, below which the defaults prune nothing
DEFAULT_MAX_DF = 0.9


@dataclass(frozen=True)
class FrequencyLimits:
    """As in scikit-learn, an integer counts documents and a float is a fraction of them."""

    min_df: float
    max_df: float
    document_count: int

    @classmethod
    def from_settings(cls, settings: TfidfSettings, document_count: int) -> "FrequencyLimits":
        is_small = document_count < MIN_PRUNED_DOCUMENTS
        min_df, max_df = settings.min_df, settings.max_df
        if min_df is None:
            min_df = 1 if is_small else min(2 + document_count // 250_000, 5)
        if max_df is None:
            max_df = 1.0 if is_small else DEFAULT_MAX_DF
        return cls(min_df, max_df, document_count)

    @property
    def min_count(self) -> float:
        return self.min_df if isinstance(self.min_df, int) else self.min_df * self.document_count

    @property
    def max_count(self) -> float:
        return self.max_df if isinstance(self.max_df, int) else self.max_df * self.document_count


def prune_terms(
    terms: list[str],
    counts: sp.csr_matrix,
    duplicate_counts: np.ndarray,
    limits: FrequencyLimits,
    settings: TfidfSettings,
    protected_terms: set[str],
    has_embeddings: bool,
) -> tuple[np.ndarray, list[str]]:
    """Return the columns of `counts` within `limits`, alphabetically, and the too common terms.

    `protected_terms` always stay. By default, so do the terms of a document that would lose them
    all, if it has duplicates or `has_embeddings`.
    """
    frequencies = count_document_frequencies(counts)
    rare_mask, common_mask = frequencies < limits.min_count, frequencies > limits.max_count
    keep_mask = ~rare_mask & ~common_mask
    if settings.min_df is None:
        if not (frequencies > 1).any() and duplicate_counts.max() == 1:
            raise UserError(
                f"No word occurs in more than one of the {limits.document_count:,} texts, so "
                "there is nothing to group them by. Add texts, or check that text_column names "
                "the prose."
            )
        termless_mask = (counts @ keep_mask.astype(np.int32) == 0) & (
            (duplicate_counts > 1) | has_embeddings
        )
        keep_mask |= (count_document_frequencies(counts[termless_mask]) > 0) & (
            ~common_mask | (settings.max_df is None)
        )
    if protected_terms:
        keep_mask |= np.array([term in protected_terms for term in terms], bool)
    if not keep_mask.any():
        raise UserError(
            f"No word is left as a term: in {limits.document_count:,} documents, "
            f"{rare_mask.sum():,} are rarer than tfidf.min_df ({limits.min_df}) and "
            f"{common_mask.sum():,} commoner than tfidf.max_df ({limits.max_df}). "
            "Lower the first or raise the second."
        )

    columns = np.array(sorted(np.flatnonzero(keep_mask).tolist(), key=terms.__getitem__))
    if settings.max_features is not None and len(columns) > settings.max_features:
        term_counts = np.bincount(counts.indices, counts.data, len(terms))[columns]
        # scikit-learn's own unstable sort, so that ties are broken the same way.
        columns = columns[np.sort((-term_counts).argsort()[: settings.max_features])]
    removed = sorted(
        np.flatnonzero(common_mask & ~keep_mask),
        key=lambda index: (-frequencies[index], terms[index]),
    )
    return columns, [terms[index] for index in removed]
