"""Rank the terms that describe each cluster."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from findk.describe.phrases import PhraseIndex, is_same_word
from findk.settings import DescribeSettings
from findk.text.segmentation import Passages
from findk.text.tfidf import DocumentTermMatrix
from findk.text.tokens import TokenizedCorpus

MAX_SAMPLE_DOCUMENTS = 60_000
MAX_SAMPLE_TOKENS = 1_500_000
MIN_SAMPLED_MEMBERS = 30  # a cluster with fewer in the shared sample is sampled separately
MAX_CLUSTER_SAMPLE_DOCUMENTS = 300
MAX_CLUSTER_SAMPLE_TOKENS = 30_000  # many clusters may need such a sample
CANDIDATES_PER_TERM = 20


class Contrast(NamedTuple):
    """A sample of one cluster's members, among other documents."""

    phrase_index: PhraseIndex
    member_mask: np.ndarray  # over the documents of `phrase_index`
    candidates: np.ndarray  # those that some member contains
    frequencies: np.ndarray  # the members that contain each of `candidates`


class TermRanker:
    """Ranks terms for any clustering of one corpus, and lazily caches what they all share."""

    def __init__(
        self,
        passages: Passages,
        tokens: TokenizedCorpus,
        term_matrix: DocumentTermMatrix,
        settings: DescribeSettings,
    ) -> None:
        self._passages, self._tokens = passages, tokens
        self._term_matrix, self._settings = term_matrix, settings
        self._passage_indices = term_matrix.first_passage_indices

    def rank_terms(self, labels: np.ndarray) -> list[list[str]]:
        """Return the top terms of each cluster in `labels`, which has a label for each document."""
        if self._settings.rank_terms == "centre":
            return self._rank_by_centroid(labels.astype(np.intp))
        count = self._settings.top_terms
        return [_select_terms(contrast, count) for contrast in self.iter_contrasts(labels)]

    def _rank_by_centroid(self, labels: np.ndarray) -> list[list[str]]:
        terms, count = self._term_matrix.terms, self._settings.top_terms
        sums = _sum_sparse_rows(self._term_matrix.tfidf_matrix, labels, labels.max() + 1)
        return [[terms[i] for i in select_top(row.indices, row.data, count)] for row in sums]

    def iter_contrasts(self, labels: np.ndarray) -> Iterator[Contrast]:
        """Yield each cluster of `labels` in the shared sample or, if it is rare there, its own."""
        index, sizes = self._phrase_index, np.bincount(labels)
        sample_labels = labels[self._sample_indices].astype(np.intp)
        sampled_sizes = np.bincount(sample_labels, minlength=len(sizes))
        sums = _sum_sparse_rows(index.incidence_matrix, sample_labels, len(sizes))
        min_size = min(MIN_SAMPLED_MEMBERS, self._cluster_sample_size)
        for cluster, (start, end) in enumerate(pairwise(sums.indptr)):
            if sampled_sizes[cluster] < min(min_size, sizes[cluster]):
                yield self._sample_cluster(labels == cluster)
            else:
                candidates, frequencies = sums.indices[start:end], sums.data[start:end]
                yield Contrast(index, sample_labels == cluster, candidates, frequencies)

    def _sample_cluster(self, member_mask: np.ndarray) -> Contrast:
        size = self._cluster_sample_size
        members = np.flatnonzero(member_mask)[:size]
        nonmembers = self._sample_indices[~member_mask[self._sample_indices]][:size]
        index = self._build_phrase_index(documents := np.r_[members, nonmembers])
        occurrences = index.incidence_matrix[: len(members)].indices
        return Contrast(index, member_mask[documents], *np.unique(occurrences, return_counts=True))

    def _build_phrase_index(self, document_indices: np.ndarray) -> PhraseIndex:
        passage_indices = self._passage_indices[document_indices]
        # Duplicate passages may be of one record, so only whole texts count as several.
        is_whole = self._passages.unit == "text"
        record_weights = self._term_matrix.duplicate_counts[document_indices]
        return PhraseIndex.from_tokens(
            self._tokens,
            passage_indices,
            self._passages.record_indices[passage_indices],
            record_weights if is_whole else np.ones_like(record_weights),
        )

    @cached_property
    def _cluster_sample_size(self) -> int:
        mean_length = max(self._tokens.lengths[self._passage_indices].mean(), 1)
        size = MAX_CLUSTER_SAMPLE_TOKENS / mean_length
        return int(np.clip(size, 3, MAX_CLUSTER_SAMPLE_DOCUMENTS))

    @cached_property
    def _sample_indices(self) -> np.ndarray:
        """A systematic sample, which is unbiased also when documents are in the input's order."""
        document_count = len(self._passage_indices)
        fraction = MAX_SAMPLE_TOKENS / max(self._tokens.lengths[self._passage_indices].sum(), 1)
        size = max(int(fraction * document_count), MAX_CLUSTER_SAMPLE_DOCUMENTS)
        size = min(document_count, MAX_SAMPLE_DOCUMENTS, size)
        return np.arange(size) * document_count // size

    @cached_property
    def _phrase_index(self) -> PhraseIndex:
        return self._build_phrase_index(self._sample_indices)


def _sum_sparse_rows(matrix: sp.csr_matrix, labels: np.ndarray, k: int) -> sp.csr_matrix:
    entries = (np.ones(len(labels), matrix.dtype), (labels, np.arange(len(labels))))
    return sp.csr_matrix(entries, (k, len(labels))) @ matrix


def select_top(columns: np.ndarray, scores: np.ndarray, count: int) -> list[int]:
    """Return the `count` of `columns` with the highest `scores`; the lower column wins a tie."""
    if len(scores) > count:
        top_mask = scores >= np.partition(scores, -count)[-count]
        columns, scores = columns[top_mask], scores[top_mask]
    return columns[np.lexsort((columns, -scores))][:count].tolist()


def _select_terms(contrast: Contrast, count: int) -> list[str]:
    """Select the `count` top terms of the cluster in `contrast`."""
    index, member_mask, candidates, frequencies = contrast
    document_count, size = len(member_mask), np.count_nonzero(member_mask)
    candidates, frequencies = candidates[candidates > 0], frequencies[candidates > 0].astype(float)
    inside_rates = frequencies / size
    outside_frequencies = index.document_frequency[candidates] - frequencies
    outside_rates = outside_frequencies / max(document_count - size, 1)
    # Additive smoothing, so that mere absence from other clusters does not score highly.
    smoothing = 0.01 + 1 / document_count
    differences = inside_rates - outside_rates
    log_ratios = np.log((inside_rates + smoothing) / (outside_rates + smoothing))
    if (positive_mask := differences > 0).any():
        candidates = candidates[positive_mask]
        differences, log_ratios = differences[positive_mask], log_ratios[positive_mask]
    else:
        differences, log_ratios = inside_rates, np.ones(len(inside_rates))
    readability = index.readability_weights[candidates]
    scores = differences * log_ratios * readability
    top_candidates = select_top(candidates, scores, CANDIDATES_PER_TERM * count)
    return _select_nonoverlapping(index, top_candidates, index.count_forms(member_mask), count)


def _select_nonoverlapping(
    index: PhraseIndex, candidates: Iterable[int], form_counts: np.ndarray, count: int
) -> list[str]:
    """Return the surface forms of the first `count` of `candidates` that share no word."""
    selected: list[str] = []
    used_words: list[str] = []
    for candidate in candidates:
        words = index.get_content_words(candidate)
        if not any(is_same_word(word, used_word) for word in words for used_word in used_words):
            selected.append(index.get_surface_form(candidate, form_counts))
            used_words += words
            if len(selected) == count:
                break
    return selected
