"""Build the result tables. docs/results.md describes their columns."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa

from findk.cluster.selection import SweepRow
from findk.codebook.assignment import ThemeAssignments
from findk.export.columns import (
    DECIMALS,
    build_cluster_columns,
    build_table_by_cluster,
    build_theme_columns,
    join_theme_names,
    make_unique_name,
    merge_columns,
    take_names,
    to_cluster_numbers,
)
from findk.export.formats import encode_csv, encode_parquet
from findk.results import Results
from findk.serialization import OutputFiles
from findk.statistics.crosstab import Crosstab


def write_tables(results: Results, threads: int = 1) -> OutputFiles:
    """Encode the tables of `results` as CSV and Parquet files, on `threads` threads."""
    id_columns, assignments_table = {"id": results.corpus.ids}, build_assignments_table(results)
    tables = {"assignments": assignments_table} | build_overview_tables(results)
    if results.passages.unit != "text":
        tables["passages"] = build_passages_table(results, id_columns)
    if results.assignments.has_codebook:
        tables["to_code"] = build_to_code_table(results)
    with ThreadPoolExecutor(threads) as pool:  # Arrow releases the GIL while it encodes
        futures = {f"{name}.csv": pool.submit(encode_csv, table) for name, table in tables.items()}
        numbered_table = _append_row_numbers(assignments_table)
        futures["assignments.parquet"] = pool.submit(encode_parquet, numbered_table)
        futures["labels.parquet"] = pool.submit(encode_labels, results, id_columns)
    return OutputFiles({name: future.result() for name, future in futures.items()})


def build_result_columns(results: Results) -> dict[str, pa.Array]:
    """Build the columns that findk adds to each record of `results`."""
    clustering, assignments = results.clustering, results.assignments
    columns = build_cluster_columns(
        results.expand_to_records(clustering.labels),
        results.expand_to_records(clustering.silhouettes),
        results.expand_to_records(clustering.next_clusters),
        assignments.cluster_names,
    )
    columns |= build_theme_columns(
        assignments.main_themes,
        assignments.record_themes,
        assignments.names,
        assignments.parents,
        results.passages.unit,
    )
    languages = take_names(results.language_indices, results.cleaned.languages)
    return columns | {
        "reason": pa.array(results.exclusion_reasons, pa.string()),
        "detected_language": languages.fill_null(""),
    }


def build_assignments_table(results: Results) -> pa.Table:
    """Build assignments.csv: one row for each record of `results`, with all its input columns."""
    corpus = results.corpus
    columns = {"id": corpus.ids, **build_result_columns(results), "text": corpus.texts}
    return merge_columns(columns, corpus.columns)


def _append_row_numbers(table: pa.Table) -> pa.Table:
    """Append the column `row`. An input column of that name gets a prefix."""
    names = table.column_names
    names = [make_unique_name(name, names) if name.casefold() == "row" else name for name in names]
    return table.rename_columns(names).append_column("row", [np.arange(1, len(table) + 1)])


def build_passages_table(results: Results, id_columns: dict[str, pa.Array]) -> pa.Table:
    """Build passages.csv: one row for each passage, led by its record's value in `id_columns`."""
    passages, assignments = results.passages, results.assignments
    labels = results.term_matrix.expand_to_passages(results.clustering.labels)
    return pa.table(
        {
            **{name: column.take(passages.record_indices) for name, column in id_columns.items()},
            "start": passages.start_offsets,
            "end": passages.end_offsets,
            "text": passages.texts,
            "cluster": to_cluster_numbers(labels),
            "theme": join_theme_names(assignments.passage_themes, assignments.names),
        }
    )


def build_to_code_table(results: Results) -> pa.Table:
    """Build to_code.csv: the most uncertain passages. With `theme` filled in, it is a codebook."""
    passages, assignments = results.passages, results.assignments
    indices = np.array(assignments.uncertain_passages, int)
    return pa.table(
        {
            "id": results.corpus.ids.take(passages.record_indices[indices]),
            "theme": pa.nulls(len(indices), pa.string()),
            "placed_in": join_theme_names(assignments.passage_themes[indices], assignments.names),
            "text": passages.texts.take(indices),
        }
    )


def encode_labels(results: Results, id_columns: dict[str, pa.Array]) -> bytes:
    """Encode labels.parquet: `id_columns`, then each record's cluster at every k."""
    documents = results.term_matrix.document_indices[results.assignments.main_passages]
    indices = pa.array(documents, mask=documents < 0)
    columns = {
        f"k{k}": to_cluster_numbers(labels).take(indices)
        for k, labels in results.clustering.labels_by_k.items()
    }
    return encode_parquet(pa.table(id_columns | columns))


def build_overview_tables(results: Results) -> dict[str, pa.Table]:
    """Build the tables of `results` that have no row for each record, by their files' stems."""
    assignments, comparisons = results.assignments, results.comparisons
    tables = {
        "themes": _build_themes_table(assignments, results.included_mask.sum()),
        "clusters": _build_clusters_table(results),
        "silhouette": _build_sweep_table(results.clustering.sweep, results.k_selection.chosen_k),
        "comparisons": _build_comparisons_table(comparisons.crosstabs, assignments.names),
    }
    if comparisons.label_crosstab and comparisons.label_agreement:
        tables["cross_table"] = build_table_by_cluster(
            "label", comparisons.label_crosstab.values, comparisons.label_agreement.cluster_counts
        )
    return tables


def _build_themes_table(assignments: ThemeAssignments, included_count: int) -> pa.Table:
    themes = assignments.themes
    columns = {
        "theme": assignments.names,
        "parent": assignments.parents,
        "size": assignments.sizes,
        "share": assignments.sizes / included_count,
        "top_terms": [", ".join(theme.top_terms) for theme in themes],
    }
    if assignments.has_codebook:
        columns["examples"] = [theme.example_count for theme in themes]
        columns["agreement"] = np.array([theme.agreement for theme in themes], float)
    columns["description"] = [theme.description for theme in themes]
    return _to_rounded_table(columns)


def _build_clusters_table(results: Results) -> pa.Table:
    clustering, assignments = results.clustering, results.assignments
    clusters = results.descriptions.clusters
    sizes = np.array([cluster.size for cluster in clusters])
    columns = {
        "cluster": np.arange(1, clustering.k + 1),
        "size": sizes,
        "top_terms": [", ".join(cluster.top_terms) for cluster in clusters],
        "name": assignments.cluster_names,
        "key": [cluster.key for cluster in clusters],
        "share": sizes / (results.exclusion_reasons == "").sum(),
        "documents": [cluster.document_count for cluster in clusters],
        "stability": clustering.stability.astype(float),
        "silhouette": [cluster.silhouette for cluster in clusters],
        "cohesion": clustering.cohesion.astype(float),
        "mixed_bag": clustering.incoherent_mask,
        "next_cluster": [cluster.next_cluster + 1 for cluster in clusters],
        "parent": [cluster.parent for cluster in clusters],
    }
    if assignments.has_codebook:
        cluster_themes = np.array(assignments.cluster_themes)
        columns["theme"] = take_names(cluster_themes, assignments.names).to_pylist()
        columns["candidate"] = cluster_themes < 0
    return _to_rounded_table(columns)


def _build_sweep_table(sweep: list[SweepRow], chosen_k: int) -> pa.Table:
    columns = ["k", "silhouette", "score", "chance", "wcss", "chosen", "skipped"]
    rows = [
        (row.k, row.silhouette, row.score, row.chance, row.wcss, row.k == chosen_k, row.skipped)
        for row in sweep
    ]
    return _to_rounded_table(pd.DataFrame(rows, columns=columns))


def _build_comparisons_table(crosstabs: list[Crosstab], theme_names: list[str]) -> pa.Table:
    """Flatten `crosstabs`. `share` is a fraction of the records that have the value."""
    rows = [
        (table.column, value, theme, count, count / max(total, 1))
        for table in crosstabs
        for value, total, counts in zip(table.values, table.totals, table.counts, strict=True)
        for theme, count in zip(theme_names, counts.tolist(), strict=True)
    ]
    columns = ["column", "value", "theme", "records", "share"]
    return _to_rounded_table(pd.DataFrame(rows, columns=columns))


def _to_rounded_table(columns: dict | pd.DataFrame) -> pa.Table:
    return pa.Table.from_pandas(pd.DataFrame(columns).round(DECIMALS), preserve_index=False)
