"""Assign themes to each passage and each record."""

from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from findk.cluster.assessment import ClusteringResult
from findk.cluster.base_space import Space
from findk.cluster.spaces import build_space, compute_document_embeddings
from findk.codebook import matching
from findk.codebook.fitting import CodebookFit, SampleGraph, fit_codebook
from findk.codebook.inference import ThemeClassifier
from findk.codebook.labels import ThemeLabels, aggregate_labels
from findk.codebook.reader import Codebook, merge_codebooks
from findk.codebook.subjects import Subject, find_subjects
from findk.describe.descriptions import ClusterDescription, ClusterDescriptions
from findk.describe.exemplars import select_exemplars
from findk.describe.naming import check_unused_names, get_name_key, normalize_name
from findk.describe.top_terms import TermRanker
from findk.embedding.encoder import Embeddings
from findk.embedding.model_selection import ModelSelection
from findk.ingest.corpus import Corpus
from findk.serialization import Serializable
from findk.settings import DescribeSettings, SpaceSettings
from findk.text.cleaning import CleanedCorpus
from findk.text.segmentation import Passages
from findk.text.tfidf import DocumentTermMatrix
from findk.utils.arrays import factorize
from findk.utils.formatting import format_count, format_truncated_list
from findk.utils.linalg import argmax_per_row, one_hot_encode
from findk.utils.sampling import sample_by_hash

MAX_SCORES = 5_000_000  # documents in self-training, times themes
MIN_UNASSIGNED_FRACTION = 0.4  # of a cluster's passages, to make it a candidate for a new theme


@dataclass(frozen=True)
class Theme:
    """The description of one theme."""

    name: str
    parent: str  # "" if it has none
    top_terms: list[str]
    typical_passages: list[int]
    description: str = ""
    example_count: int = 0  # in the codebook
    agreement: float | None = None  # the cross-validated accuracy on those examples


@dataclass(frozen=True)
class ThemeAssignments(Serializable):
    """The corpus by the codebook's themes or, without a codebook, by the named clusters."""

    themes: list[Theme]
    passage_themes: sp.csr_matrix  # (passages, themes), Boolean; a row may have none or several
    record_themes: sp.csr_matrix  # (records, themes), likewise
    main_themes: np.ndarray  # for each record, or -1
    main_passages: np.ndarray  # for each record, the passage that represents it in the tables
    manual_mask: np.ndarray  # for each passage, whether the codebook lists it or its record
    cluster_names: list[str]
    cluster_themes: list[int]  # each cluster's most frequent theme, or -1 for a candidate
    warnings: list[str]
    uncertain_passages: list[int] = field(default_factory=list)  # to label manually next
    subjects: list[Subject] = field(default_factory=list)  # among the unassigned passages
    codebook: Codebook | None = None
    classifier: ThemeClassifier | None = None  # its themes are in the codebook's order

    @property
    def has_codebook(self) -> bool:
        return self.codebook is not None

    @property
    def names(self) -> list[str]:
        return [theme.name for theme in self.themes]

    @property
    def parents(self) -> list[str]:
        return [theme.parent for theme in self.themes]

    @property
    def sizes(self) -> np.ndarray:
        """The number of records with each theme."""
        return np.bincount(self.record_themes.indices, minlength=len(self.themes))

    @property
    def candidate_clusters(self) -> list[int]:
        """The clusters that the codebook does not cover."""
        return [cluster for cluster, theme in enumerate(self.cluster_themes) if theme < 0]

    @property
    def agreement(self) -> float | None:
        """The cross-validated accuracy over all the codebook's examples."""
        pairs = [
            (theme.agreement, theme.example_count)
            for theme in self.themes
            if theme.agreement is not None
        ]
        if not pairs:
            return None
        return sum(value * count for value, count in pairs) / sum(count for _, count in pairs)


def assign_themes(
    corpus: Corpus,
    passages: Passages,
    model_selection: ModelSelection,
    embeddings: Embeddings | None,
    cleaned: CleanedCorpus,
    term_matrix: DocumentTermMatrix,
    space: Space,
    clustering: ClusteringResult,
    descriptions: ClusterDescriptions,
    codebooks: list[Codebook],
    describe_settings: DescribeSettings,
    names: dict[str, str],
    space_settings: SpaceSettings,
    seed: int,
    threads: int = 1,
) -> ThemeAssignments:
    """Assign the themes of the merged `codebooks` or, if there are none, one for each cluster.

    `names` (`report.names`) renames clusters by key. `space_settings` and `seed` are used to sample
    a smaller space if `space` is too large for the number of themes.
    """
    clusters = descriptions.clusters
    passage_labels = term_matrix.expand_to_passages(clustering.labels)
    cluster_names = [
        normalize_name(names.get(cluster.key, "")) or cluster.name for cluster in clusters
    ]
    warnings = check_unused_names([cluster.key for cluster in clusters], names)
    if not codebooks:
        return _assign_by_cluster(passages, passage_labels, clusters, cluster_names, warnings)

    restored = (_restore_examples(codebook, corpus, passages) for codebook in codebooks)
    codebook = reduce(merge_codebooks, restored)
    max_documents = MAX_SCORES // len(codebook.themes)
    graph = build_sample_graph(
        space, max_documents, term_matrix, embeddings, space_settings, seed, threads
    )
    fit = fit_codebook(
        codebook,
        corpus,
        passages,
        model_selection.model,
        compute_document_embeddings(term_matrix, embeddings),
        cleaned,
        term_matrix,
        graph,
        clustering,
        threads,
    )
    predicted = fit.document_labels.take_rows(term_matrix.document_indices)
    labels = aggregate_labels(passages, passage_labels >= 0, predicted, fit.manual_labels)
    ranker = TermRanker(passages, cleaned.tokens, term_matrix, describe_settings)
    typical_count = describe_settings.typical_documents
    themes = _describe_themes(
        codebook, fit, labels.passage_themes, passages, term_matrix, ranker, typical_count
    )
    unassigned_mask = labels.passage_themes.getnnz(axis=1) == 0
    if _repeats_clusters(passage_labels, labels.manual_mask, labels.passage_themes):
        themes = [replace(theme, agreement=None) for theme in themes]
    sizes = labels.record_themes.getnnz(axis=0)
    if empty_themes := [repr(codebook.themes[theme]) for theme in np.flatnonzero(sizes == 0)]:
        listed = format_truncated_list(empty_themes)
        warnings.append(f"No record resembles these themes, so add examples: {listed}.")
    order = np.argsort(-sizes, kind="stable")
    labels = labels.reorder_themes(order)
    return ThemeAssignments(
        [themes[index] for index in order],
        *labels,
        cluster_names=cluster_names,
        cluster_themes=_find_cluster_themes(passage_labels, len(clusters), labels.passage_themes),
        warnings=warnings,
        uncertain_passages=term_matrix.first_passage_indices[fit.uncertain_documents].tolist(),
        subjects=find_subjects(passages, term_matrix, ranker, graph, unassigned_mask),
        codebook=codebook,
        classifier=fit.classifier,
    )


def build_sample_graph(
    space: Space,
    max_documents: int,
    term_matrix: DocumentTermMatrix,
    embeddings: Embeddings | None,
    space_settings: SpaceSettings,
    seed: int,
    threads: int = 1,
) -> SampleGraph:
    """Return the graph of `space`, rebuilt on a sample if it has more than `max_documents`."""
    if len(space.fitted_indices) > max_documents:
        if not space.has_knn_graph:  # such a space ignores `sample_size`
            indices = sample_by_hash(space.content_hashes, max_documents, seed)
            return SampleGraph(indices, sp.identity(len(indices), np.float32, "csr"), False)
        sample_settings = space_settings.model_copy(update={"sample_size": max_documents})
        space = build_space(term_matrix, embeddings, sample_settings, seed, threads)
    return SampleGraph(space.fitted_indices, space.get_transition_matrix(), space.has_knn_graph)


def _assign_by_cluster(
    passages: Passages,
    passage_labels: np.ndarray,
    clusters: list[ClusterDescription],
    cluster_names: list[str],
    warnings: list[str],
) -> ThemeAssignments:
    """Clusters with the same name become one theme, as they would in a codebook."""
    cluster_themes = factorize(map(get_name_key, cluster_names))[1]
    # A cluster with no kin is its own parent, also after it is renamed.
    parents = [
        name if cluster.parent == cluster.name else cluster.parent
        for cluster, name in zip(clusters, cluster_names, strict=True)
    ]
    groups = (np.flatnonzero(cluster_themes == theme) for theme in np.unique(cluster_themes))
    themes = [
        Theme(
            name=cluster_names[group[0]],
            parent=parents[group[0]],
            description=clusters[group[0]].description,
            top_terms=_interleave_lists([clusters[i].top_terms for i in group]),
            typical_passages=_interleave_lists([clusters[i].typical_passages for i in group]),
        )
        for group in groups
    ]
    main_themes = np.append(cluster_themes, -1)[passage_labels]
    predicted = ThemeLabels.from_main_themes(main_themes, len(themes))
    labels = aggregate_labels(passages, passage_labels >= 0, predicted)
    return ThemeAssignments(themes, *labels, cluster_names, cluster_themes.tolist(), warnings)


def _interleave_lists(lists: list[list[Any]]) -> list[Any]:
    """Take distinct items from `lists` round-robin, up to the length of the longest."""
    items = (item for row in zip_longest(*lists) for item in row if item is not None)
    return list(dict.fromkeys(items))[: max(map(len, lists))]


def _restore_examples(codebook: Codebook, corpus: Corpus, passages: Passages) -> Codebook:
    """Restore, from `corpus`, the examples that a spreadsheet truncated or could not encode."""
    texts = corpus.texts
    examples = matching.restore_truncated_cells(codebook.texts, texts)
    if passages.unit != "text":
        texts = pa.concat_arrays([texts, passages.texts])
    examples = matching.match_unicode_forms(examples, texts)
    examples, ambiguous_count = matching.restore_unencodable_characters(examples, texts)
    warnings = list(codebook.warnings)
    if ambiguous_count:
        warnings.append(
            "The codebook has question marks in place of letters in "
            f"{format_count(ambiguous_count, 'text')}, which findk cannot tell apart. Save it "
            "from the spreadsheet as xlsx, or as CSV UTF-8."
        )
    return replace(codebook, texts=examples, warnings=warnings)


def _repeats_clusters(
    passage_labels: np.ndarray, manual_mask: np.ndarray, passage_themes: sp.csr_matrix
) -> bool:
    """Return whether the codebook lists most passages and gives each cluster just one theme.

    Its held-out agreement would only say that findk agrees with its own clusters.
    """
    listed_mask = manual_mask & (passage_labels >= 0)
    membership = one_hot_encode(passage_labels[listed_mask], passage_labels.max() + 1)
    theme_counts = (membership.T.tocsr() @ passage_themes[listed_mask]).getnnz(axis=1)
    return bool(2 * listed_mask.sum() > (passage_labels >= 0).sum() and theme_counts.max() == 1)


def _find_cluster_themes(
    passage_labels: np.ndarray, k: int, passage_themes: sp.csr_matrix
) -> list[int]:
    """Return each cluster's most frequent theme, or -1 if too many of its passages have none."""
    membership = one_hot_encode(passage_labels, k).T.tocsr().astype(int)
    unassigned_counts = membership @ (passage_themes.getnnz(axis=1) == 0)
    covered_mask = unassigned_counts < MIN_UNASSIGNED_FRACTION * membership.getnnz(axis=1)
    return np.where(covered_mask, argmax_per_row(membership @ passage_themes), -1).tolist()


def _describe_themes(
    codebook: Codebook,
    fit: CodebookFit,
    passage_themes: sp.csr_matrix,
    passages: Passages,
    term_matrix: DocumentTermMatrix,
    ranker: TermRanker,
    typical_count: int,
) -> list[Theme]:
    membership = one_hot_encode(term_matrix.document_indices, len(term_matrix.content_hashes))
    document_themes = membership.T.tocsr() @ passage_themes
    # A document with several themes counts for the smallest, which has the least other evidence.
    inverse_sizes = 1 / document_themes.getnnz(axis=0).clip(1)
    labels = argmax_per_row(document_themes.multiply(inverse_sizes).tocsr())
    distinct, inverse = np.unique(labels, return_inverse=True)
    top_terms = dict(zip(distinct.tolist(), ranker.rank_terms(inverse), strict=True))

    themes, passages_by_theme = [], passage_themes.T.tocsr()
    for index, (name, parent) in enumerate(zip(codebook.themes, codebook.parents, strict=True)):
        passage_indices = passages_by_theme[index].indices
        documents = term_matrix.document_indices[passage_indices]
        predicted_mask = (documents >= 0) & (fit.ranking.top_themes[documents] == index)
        sort_keys = np.where(predicted_mask, -fit.ranking.top_scores[documents], 0)
        _, first_indices = np.unique(documents, return_index=True)
        typical_passages = select_exemplars(
            passages.texts,
            passage_indices[first_indices],
            sort_keys[first_indices],
            typical_count,
        )
        agreement = float(fit.agreement[index])
        theme = Theme(
            name=name,
            parent=parent,
            top_terms=top_terms.get(index, []),
            typical_passages=typical_passages.tolist(),
            example_count=int(fit.example_counts[index]),
            agreement=None if np.isnan(agreement) else agreement,
        )
        themes.append(theme)
    return themes
