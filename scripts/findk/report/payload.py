"""Build the data that the page's script reads: aggregates, and a subset of the records.

The aggregates cover the whole corpus. A record is embedded whole or not at all, so that a codebook
made in the page quotes it exactly.
"""

import base64
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp
from isal import igzip
from pydantic_core import to_json

from findk.codebook.assignment import ThemeAssignments
from findk.codebook.matching import hash_texts
from findk.report.layout import Layout
from findk.report.palette import COLORS
from findk.results import Results
from findk.statistics.crosstab import Comparisons
from findk.utils.arrays import factorize

MAX_PASSAGES = 150_000
MAX_BYTES = 40_000_000  # of texts and ids, before compression
MAX_LABELS = 8_000_000  # passages times values of k
MIN_SOURCE_FRACTION = 0.05  # of the cluster at another k that a final cluster contributes to
DISTINCT_SILHOUETTE, DIFFUSE_SILHOUETTE = 0.35, 0.2


@dataclass(frozen=True)
class EmbeddedRecords:
    """The ascending indices of the records in the page, and of their passages."""

    record_indices: np.ndarray
    passage_indices: np.ndarray

    def get_positions(self, passage_indices: Any) -> list[int]:
        """Return the position of each of `passage_indices` among the embedded passages, or -1."""
        positions = np.searchsorted(self.passage_indices, passage_indices)
        embedded_mask = np.append(self.passage_indices, -1)[positions] == passage_indices
        return np.where(embedded_mask, positions, -1).tolist()

    def filter_positions(self, passage_indices: Any) -> list[int]:
        """Return the positions of those of `passage_indices` that are embedded."""
        return [position for position in self.get_positions(passage_indices) if position >= 0]


NO_RECORDS = EmbeddedRecords(np.empty(0, int), np.empty(0, int))


def select_records(results: Results, layout: Layout, ids: pa.Array) -> EmbeddedRecords:
    """Select the records to embed: those that the page refers to, then others at random.

    The records' `ids` count towards `MAX_BYTES`.
    """
    record_indices, record_count = results.passages.record_indices, len(results.corpus)
    groups = _list_referenced_passages(results, layout)
    ranks = np.full(record_count, len(groups))
    for rank, passage_indices in reversed(list(enumerate(groups))):
        ranks[record_indices[passage_indices]] = rank
    order = np.random.default_rng(0).permutation(record_count)
    order = order[np.argsort(ranks[order], kind="stable")]
    sizes = np.add(pc.binary_length(results.corpus.texts), pc.binary_length(ids), dtype=int)
    max_passages = min(MAX_PASSAGES, MAX_LABELS // len(results.clustering.kmeans_results))
    for costs, budget in ((sizes, MAX_BYTES), (np.bincount(record_indices), max_passages)):
        order = order[costs[order] <= budget]
        order = order[costs[order].cumsum() <= budget]
    keep_mask = np.zeros(record_count, bool)
    keep_mask[order] = True
    return EmbeddedRecords(np.flatnonzero(keep_mask), np.flatnonzero(keep_mask[record_indices]))


def _list_referenced_passages(results: Results, layout: Layout) -> list[np.ndarray]:
    """Return groups of the passage indices that the page refers to, by descending priority."""
    assignments, first_indices = results.assignments, results.term_matrix.first_passage_indices
    examples = [theme.typical_passages for theme in assignments.themes]
    examples += [subject.typical_passages for subject in assignments.subjects]
    examples.append(assignments.uncertain_passages)
    for cluster in results.descriptions.clusters:
        examples.append(cluster.typical_passages + cluster.borderline_passages)
    exemplars = [index for view in layout.exemplars for cluster in view for index in cluster]
    return [
        np.concatenate(examples).astype(int),
        np.flatnonzero(assignments.manual_mask),
        first_indices[exemplars],
        first_indices[layout.document_indices],
    ]


def build_report_data(
    results: Results, layout: Layout, embedded: EmbeddedRecords
) -> dict[str, Any]:
    """Build the aggregates of `results`, which refer to passages by position in `embedded`."""
    assignments, included_mask = results.assignments, results.included_mask
    return {
        "unit": results.passages.unit,
        "recordCount": len(results.corpus),
        "includedCount": int(included_mask.sum()),
        "unassignedCount": int((included_mask & (assignments.main_themes < 0)).sum()),
        "isMultiLabel": bool(np.diff(assignments.record_themes.indptr).max() > 1),
        "fromCodebook": assignments.has_codebook,
        "themes": _build_themes(assignments, embedded),
        "candidates": assignments.candidate_clusters,
        "subjects": _build_subjects(assignments, embedded),
        "uncertainPassages": embedded.filter_positions(assignments.uncertain_passages),
        "k": results.clustering.k,
        "clearScore": results.k_selection.clear_score,
        "sweep": [
            {"k": row.k, "silhouette": row.silhouette, "score": row.score}
            | {"chance": row.chance, "wcss": row.wcss, "skipped": row.skipped}
            for row in results.clustering.sweep
        ],
        "clusters": _build_clusters(results, embedded),
        "views": _build_views(results, layout, embedded),
        "breakdowns": _build_breakdowns(results.comparisons),
        "mapPoints": _build_map_points(results, layout, embedded),
        "colors": COLORS,
    }


def classify_silhouette(silhouette: float) -> str:
    """Rate a cluster by its `silhouette` as rounded for display, so that equal figures agree."""
    rounded = round(silhouette, 2)
    if rounded >= DISTINCT_SILHOUETTE:
        return "distinct"
    return "diffuse" if rounded < DIFFUSE_SILHOUETTE else "overlapping"


def _build_themes(assignments: ThemeAssignments, embedded: EmbeddedRecords) -> list[dict[str, Any]]:
    return [
        {
            "name": theme.name,
            "parent": theme.parent,
            "description": theme.description,
            "size": size,
            "terms": theme.top_terms,
            "typical": embedded.filter_positions(theme.typical_passages),
            "exampleCount": theme.example_count,
            "agreement": theme.agreement,
        }
        for theme, size in zip(assignments.themes, assignments.sizes.tolist(), strict=True)
    ]


def _build_subjects(
    assignments: ThemeAssignments, embedded: EmbeddedRecords
) -> list[dict[str, Any]]:
    return [
        {
            "name": subject.name,
            "size": subject.size,
            "terms": subject.top_terms,
            "typical": embedded.filter_positions(subject.typical_passages),
            "passages": embedded.filter_positions(subject.passage_indices),
        }
        for subject in assignments.subjects
    ]


def _build_clusters(results: Results, embedded: EmbeddedRecords) -> list[dict[str, Any]]:
    stability = results.clustering.stability.tolist()
    has_knn_graph = results.clustering.has_knn_graph  # other silhouettes are on another scale
    return [
        {
            "key": cluster.key,
            "theme": results.assignments.cluster_themes[index],
            "stability": round(stability[index], 2),
            "rating": classify_silhouette(cluster.silhouette) if has_knn_graph else None,
            "isHeterogeneous": bool(results.clustering.incoherent_mask[index]),
            "silhouette": round(cluster.silhouette, 2),
            "nearestCluster": cluster.next_cluster,
            "typical": embedded.filter_positions(cluster.typical_passages),
            "borderline": embedded.filter_positions(cluster.borderline_passages),
        }
        for index, cluster in enumerate(results.descriptions.clusters)
    ]


def _build_views(
    results: Results, layout: Layout, embedded: EmbeddedRecords
) -> list[dict[str, Any]]:
    """Describe the clusters at each k, and which final clusters their passages come from."""
    clustering, first_indices = results.clustering, results.term_matrix.first_passage_indices
    labels_by_k, weights = clustering.labels_by_k, results.term_matrix.duplicate_counts
    final_k, views = clustering.k, []
    for view, exemplars in zip(results.descriptions.views, layout.exemplars, strict=True):
        flat_indices = labels_by_k[view.k].astype(int) * final_k + clustering.labels
        contingency = np.bincount(flat_indices, weights, view.k * final_k).reshape(view.k, final_k)
        views.append(
            {
                "k": view.k,
                "names": results.assignments.cluster_names if view.k == final_k else view.names,
                "sizes": view.sizes,
                "terms": view.top_terms,
                "examples": [embedded.filter_positions(first_indices[row]) for row in exemplars],
                "sources": [_list_source_clusters(row / row.sum()) for row in contingency],
            }
        )
    return views


def _list_source_clusters(fractions: np.ndarray) -> list[tuple[int, float]]:
    count = max((fractions >= MIN_SOURCE_FRACTION).sum(), 1)
    largest = np.argsort(-fractions, kind="stable")[:count]
    return [(int(cluster), round(float(fractions[cluster]), 3)) for cluster in largest]


def _build_breakdowns(comparisons: Comparisons) -> list[dict[str, Any]]:
    return [
        {
            "column": crosstab.column,
            "values": crosstab.values,
            "period": crosstab.period,
            "totals": crosstab.totals.tolist(),
            "counts": crosstab.counts.T.tolist(),
            "isLabelColumn": crosstab is comparisons.label_crosstab,
        }
        for crosstab in comparisons.all_crosstabs
    ]


def _build_map_points(
    results: Results, layout: Layout, embedded: EmbeddedRecords
) -> dict[str, list[int]]:
    passage_indices = results.term_matrix.first_passage_indices[layout.document_indices]
    theme_matrix = results.assignments.passage_themes[passage_indices]
    first_themes = np.append(theme_matrix.indices, -1)[theme_matrix.indptr[:-1]]
    themes = np.where(np.diff(theme_matrix.indptr) > 0, first_themes, -1).tolist()
    x, y = (layout.positions.T * 1000).round().astype(int).tolist()
    return {"x": x, "y": y, "theme": themes, "passage": embedded.get_positions(passage_indices)}


def pack_records(results: Results, ids: pa.Array, embedded: EmbeddedRecords) -> str:
    """Encode the `embedded` records and their `ids` as columns of gzipped JSON, in base64.

    Clusters count from 1 here, and 0 means none.
    """
    passages, clustering = results.passages, results.clustering
    records, indices = embedded.record_indices, embedded.passage_indices
    documents = results.term_matrix.document_indices[indices]

    def encode_by_passage(document_values: np.ndarray, dtype: str = "Int16") -> dict[str, str]:
        return _encode_typed_array(np.where(documents >= 0, document_values[documents], 0), dtype)

    record_indices = passages.record_indices[indices]
    theme_counts, themes = _list_passage_themes(results.assignments, indices, record_indices)
    reasons, reason_indices = factorize(results.term_matrix.exclusion_reasons[indices])
    _, text_ids = factorize(pa.array(hash_texts(passages.texts.take(indices))))
    record_increments = np.diff(np.searchsorted(records, record_indices), prepend=0)
    columns = {
        "ids": ids.take(records).to_pylist(),
        "texts": results.corpus.texts.take(records).to_pylist(),
        "columnValues": [
            _encode_typed_array(crosstab.value_indices[records], "Int16")
            for crosstab in results.comparisons.all_crosstabs
        ],
        "recordIncrements": _encode_typed_array(record_increments, "Uint8"),
        "textIds": _encode_typed_array(text_ids, "Int32"),
        "themeCounts": _encode_typed_array(theme_counts, "Int16"),
        "themes": _encode_typed_array(themes, "Int16"),
        "isManual": _encode_typed_array(results.assignments.manual_mask[indices], "Uint8"),
        "exclusionReasons": reasons,
        "exclusionReasonIndices": _encode_typed_array(reason_indices, "Int32"),
        "centroidSimilarities": encode_by_passage(clustering.centroid_similarities * 10_000),
        "silhouettes": encode_by_passage(clustering.silhouettes * 10_000),
        "nearestClusters": encode_by_passage(clustering.next_clusters + 1),
        "clusterLabels": {
            k: encode_by_passage(labels + 1, "Uint8" if k < 256 else "Int16")
            for k, labels in clustering.labels_by_k.items()
        },
    }
    if passages.unit != "text":
        columns["startOffsets"] = _encode_typed_array(passages.start_offsets[indices], "Int32")
        columns["endOffsets"] = _encode_typed_array(passages.end_offsets[indices], "Int32")
    return base64.b64encode(igzip.compress(to_json(columns), 3, mtime=0)).decode()


def _list_passage_themes(
    assignments: ThemeAssignments, passage_indices: np.ndarray, record_indices: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each passage's theme count, and their themes concatenated, the record's main first.

    A codebook may give a record themes that none of its passages has. Its main passage gets them.
    """
    record_themes, count = assignments.record_themes[record_indices], len(passage_indices)
    passage_themes = assignments.passage_themes[passage_indices].multiply(record_themes).tocsr()
    records, inverse = np.unique(record_indices, return_inverse=True)
    membership = sp.csr_matrix((np.ones(count), (inverse, np.arange(count))), (len(records), count))
    missing_themes = record_themes > (membership @ passage_themes).astype(bool)[inverse]
    main_mask = assignments.main_passages[record_indices] == passage_indices
    rows, themes = (passage_themes + sp.diags(main_mask.astype(float)) @ missing_themes).nonzero()
    order = np.lexsort((themes, themes != assignments.main_themes[record_indices[rows]], rows))
    return np.bincount(rows, minlength=count), themes[order]


def _encode_typed_array(values: np.ndarray, dtype: str) -> dict[str, str]:
    """Encode `values` for the JavaScript typed array that `dtype` names, such as "Int16"."""
    content = values.astype(np.dtype(dtype.lower()).newbyteorder("<")).tobytes()
    return {"dtype": dtype, "base64": base64.b64encode(content).decode()}
