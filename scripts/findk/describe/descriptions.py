"""Describe the clusters: their terms at every k, and their exemplars at the final k."""

import logging
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from findk.cluster.assessment import ClusteringResult
from findk.cluster.base_space import Space
from findk.cluster.selection import KSelection
from findk.cluster.spaces import compute_document_embeddings
from findk.describe import diagnostics
from findk.describe.exemplars import select_exemplars
from findk.describe.explanations import describe_distance, describe_method, explain_verdict
from findk.describe.hierarchy import group_clusters
from findk.describe.name_selection import ClusterName, NameCandidates, Namer, name_catch_all
from findk.describe.naming import compute_cluster_key, get_name_key
from findk.describe.top_terms import TermRanker
from findk.embedding.encoder import Embeddings, embed_texts
from findk.embedding.model_selection import EmbeddingModel, ModelSelection
from findk.serialization import Serializable
from findk.settings import DescribeSettings, KmeansSettings, LlmReply, SpaceSettings
from findk.text.cleaning import CleanedCorpus
from findk.text.segmentation import Passages
from findk.text.tfidf import DocumentTermMatrix
from findk.utils.arrays import count_pairs
from findk.utils.linalg import build_indicator_matrix, normalize_rows, sum_by_cluster
from findk.utils.sampling import compute_checksums

BORDERLINE_EXEMPLAR_COUNT = 3
MIN_PRIVATE_RECORDS = 5  # that use a phrase in a name, if the texts are not shared
MIN_DOCUMENTS_TO_LOG = 100_000
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ClusterView:
    """The clusters at one k."""

    k: int
    sizes: list[int]  # in records
    top_terms: list[list[str]]
    names: list[str]


@dataclass(frozen=True)
class ClusterDescription:
    """One cluster at the final k."""

    key: str
    name: str
    description: str
    parent: str  # its own name, if it has no kin
    size: int  # in records
    document_count: int
    top_terms: list[str]
    silhouette: float
    next_cluster: int
    typical_passages: list[int]
    borderline_passages: list[int]


@dataclass(frozen=True)
class ClusterDescriptions(Serializable):
    """Everything that explains the clustering to a reader."""

    clusters: list[ClusterDescription]
    views: list[ClusterView]
    warnings: list[str]
    reason: str  # for the verdict
    measured_in: str  # the distance of the silhouettes
    method: str  # the methods paragraph
    llm_replies: dict[str, LlmReply] = field(default_factory=dict)  # those behind the names


def describe_clusters(
    passages: Passages,
    model_selection: ModelSelection,
    embeddings: Embeddings | None,
    cleaned: CleanedCorpus,
    term_matrix: DocumentTermMatrix,
    space: Space,
    k_selection: KSelection,
    clustering: ClusteringResult,
    describe_settings: DescribeSettings,
    space_settings: SpaceSettings,
    kmeans_settings: KmeansSettings,
    score: str,
    seed: int,
    include_text: bool,
) -> ClusterDescriptions:
    """Find the terms, names, parents and exemplars of `clustering`, and explain `k_selection`.

    `space_settings`, `kmeans_settings`, `score` (`choose.score`) and `seed` are only quoted in the
    methods paragraph. Without `include_text`, names have no rare phrases.
    """
    labels = clustering.labels
    if len(labels) > MIN_DOCUMENTS_TO_LOG:
        log.info(f"Finding the top terms at {len(clustering.kmeans_results)} values of k")
    ranker = TermRanker(passages, cleaned.tokens, term_matrix, describe_settings)
    namer = Namer(passages.texts, 1 if include_text else MIN_PRIVATE_RECORDS)
    groups = group_clusters(sum_by_cluster(space.points, labels, clustering.k), np.bincount(labels))
    names, summaries, parents = _name_clusters(
        ranker,
        namer,
        clustering,
        groups,
        term_matrix.expand_to_passages(labels),
        model_selection.model,
        compute_document_embeddings(term_matrix, embeddings),
    )
    views = {}
    for k, view_labels in clustering.labels_by_k.items():
        view_names = names
        if k != clustering.k:
            view_names = namer.select_names(_find_name_candidates(ranker, namer, view_labels))
        sizes = _count_records(passages, term_matrix, view_labels, k)
        top_terms = ranker.rank_terms(view_labels)
        views[k] = ClusterView(k, sizes, top_terms, [name.name for name in view_names])
    typical_count = describe_settings.typical_documents
    return ClusterDescriptions(
        clusters=_describe_final_clusters(
            passages,
            term_matrix,
            clustering,
            views[clustering.k],
            summaries,
            parents,
            typical_count,
        ),
        views=list(views.values()),
        warnings=_collect_warnings(cleaned, term_matrix, k_selection, clustering),
        reason=explain_verdict(k_selection),
        measured_in=describe_distance(space),
        method=describe_method(
            space, k_selection, space_settings.neighbours, kmeans_settings, score, seed
        ),
    )


def _find_name_candidates(
    ranker: TermRanker, namer: Namer, labels: np.ndarray
) -> list[NameCandidates]:
    return list(map(namer.find_candidates, ranker.iter_contrasts(labels)))


def _name_clusters(
    ranker: TermRanker,
    namer: Namer,
    clustering: ClusteringResult,
    groups: np.ndarray,
    passage_labels: np.ndarray,
    model: EmbeddingModel | None,
    document_embeddings: np.ndarray | None,
) -> tuple[list[ClusterName], list[str], list[str]]:
    """Return each cluster's name and description, and the name of its group in `groups`."""
    k, labels = clustering.k, clustering.labels
    parent_groups = np.flatnonzero(np.bincount(groups) > 1).tolist()
    group_candidates = _find_name_candidates(ranker, namer, groups[labels])
    candidates = _find_name_candidates(ranker, namer, labels)
    candidates += [group_candidates[group] for group in parent_groups]
    phrases = [phrase for cluster in candidates for phrase in cluster.phrases]
    if model and phrases and document_embeddings is not None:
        mean = document_embeddings.mean(axis=0)
        vectors = normalize_rows(embed_texts(pa.array(phrases, pa.large_string()), model) - mean)
        sums = sum_by_cluster(document_embeddings, labels, k) - np.outer(np.bincount(labels), mean)
        sums = np.vstack([sums, sum_by_cluster(sums, groups, groups.max() + 1)[parent_groups]])
        ends = np.cumsum([len(cluster.phrases) for cluster in candidates])
        parts = np.split(vectors, ends[:-1])
        candidates = list(
            map(NameCandidates.with_embeddings, candidates, parts, normalize_rows(sums))
        )
    names = name_catch_all(namer.select_names(candidates[:k]), clustering.incoherent_mask)
    used_keys, parents = {get_name_key(name.name) for name in names}, dict[int, str]()
    for number, (group, parent) in enumerate(zip(parent_groups, candidates[k:], strict=True), 1):
        children = [(candidates[i], names[i]) for i in np.flatnonzero(groups == group)]
        name = namer.select_parent_name(parent, passage_labels, children, used_keys)
        parents[group] = name or f"Group {number}"
        used_keys.add(get_name_key(parents[group]))
    return (
        names,
        list(map(namer.describe_cluster, candidates, names)),
        [parents.get(group, name.name) for group, name in zip(groups, names, strict=True)],
    )


def _count_records(
    passages: Passages, term_matrix: DocumentTermMatrix, labels: np.ndarray, k: int
) -> list[int]:
    """A record counts once in each cluster that has one of its passages."""
    if passages.unit == "text":
        return np.bincount(labels, term_matrix.duplicate_counts, k).astype(int).tolist()
    record_indices, passage_labels = passages.record_indices, term_matrix.expand_to_passages(labels)
    membership = build_indicator_matrix(record_indices, passage_labels, (record_indices[-1] + 1, k))
    return membership.getnnz(axis=0).tolist()


def _describe_final_clusters(
    passages: Passages,
    term_matrix: DocumentTermMatrix,
    clustering: ClusteringResult,
    view: ClusterView,
    summaries: list[str],
    parents: list[str],
    typical_count: int,
) -> list[ClusterDescription]:
    passage_indices, silhouettes = term_matrix.first_passage_indices, clustering.silhouettes
    checksums = compute_checksums(passages.texts)[passage_indices]

    def select_passages(documents: np.ndarray, sort_keys: np.ndarray, count: int) -> list[int]:
        candidates = passage_indices[documents]
        return select_exemplars(passages.texts, candidates, sort_keys[documents], count).tolist()

    clusters, distances = [], -clustering.centroid_similarities
    for cluster, members in enumerate(clustering.get_cluster_members()):
        typical_passages = select_passages(members, distances, typical_count)
        remaining = members[~np.isin(members, term_matrix.document_indices[typical_passages])]
        description = ClusterDescription(
            key=compute_cluster_key(checksums[members]),
            name=view.names[cluster],
            description=summaries[cluster],
            parent=parents[cluster],
            size=view.sizes[cluster],
            document_count=len(members),
            top_terms=view.top_terms[cluster],
            silhouette=float(silhouettes[members].sum(dtype=float) / len(members)),
            next_cluster=int(np.bincount(clustering.next_clusters[members]).argmax()),
            typical_passages=typical_passages,
            borderline_passages=select_passages(remaining, silhouettes, BORDERLINE_EXEMPLAR_COUNT),
        )
        clusters.append(description)
    return clusters


def _collect_warnings(
    cleaned: CleanedCorpus,
    term_matrix: DocumentTermMatrix,
    k_selection: KSelection,
    clustering: ClusteringResult,
) -> list[str]:
    sizes = np.bincount(clustering.labels, term_matrix.duplicate_counts).tolist()
    swept_ks = [row.k for row in k_selection.sweep]
    passage_labels = term_matrix.expand_to_passages(clustering.labels)
    language_counts = count_pairs(
        cleaned.language_indices, passage_labels, len(cleaned.languages), clustering.k
    )
    return [
        *diagnostics.check_dominant_cluster(sizes),
        *diagnostics.check_range_boundary(k_selection.chosen_k, swept_ks),
        *diagnostics.check_language_confounding(cleaned.languages, language_counts),
    ]
