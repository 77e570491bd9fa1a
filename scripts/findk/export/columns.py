"""Build the columns of the output tables. Clusters count from 0 inside findk, and from 1 here."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from findk.describe.naming import THEME_SEPARATOR

DECIMALS = 6


def to_cluster_numbers(labels: np.ndarray) -> pa.Array:
    """Convert 0-based `labels` to 1-based cluster numbers, with null for -1."""
    return pa.array(labels + 1, mask=labels < 0)


def take_names(indices: np.ndarray, names: Sequence[str]) -> pa.Array:
    """Return the one of `names` at each of `indices`, with null for -1."""
    return pa.array(names, pa.large_string()).take(pa.array(indices, mask=indices < 0))


def join_theme_names(theme_matrix: sp.csr_matrix, names: Sequence[str]) -> pa.Array:
    """Join the `names` of each row's themes in the `(rows, themes)` indicator `theme_matrix`."""
    values = take_names(theme_matrix.indices, names)
    lists = pa.LargeListArray.from_arrays(theme_matrix.indptr, values)
    return pc.binary_join(lists, pa.scalar(THEME_SEPARATOR, pa.large_string()))


def build_cluster_columns(
    labels: np.ndarray, silhouettes: np.ndarray, next_clusters: np.ndarray, names: Sequence[str]
) -> dict[str, pa.Array]:
    """Build the cluster columns from one value for each record; null where `labels` is -1."""
    return {
        "cluster": to_cluster_numbers(labels),
        "silhouette": pa.array(silhouettes.astype(float).round(DECIMALS), mask=labels < 0),
        "cluster_name": take_names(labels, names),
        "next_cluster": to_cluster_numbers(np.where(labels < 0, -1, next_clusters)),
    }


def build_theme_columns(
    main_themes: np.ndarray,
    theme_matrix: sp.csr_matrix,
    names: Sequence[str],
    parents: Sequence[str],
    unit: str,
) -> dict[str, pa.Array]:
    """Build `theme` and `parent` from each record's index in `main_themes`.

    If a record can have several, add `themes` from the `(records, themes)` `theme_matrix`.
    """
    columns = {"theme": take_names(main_themes, names), "parent": take_names(main_themes, parents)}
    if unit != "text" or np.diff(theme_matrix.indptr).max() > 1:
        columns["themes"] = join_theme_names(theme_matrix, names)
    return columns


def build_table_by_cluster(heading: str, row_names: list[str], values: np.ndarray) -> pa.Table:
    """Tabulate the `(rows, clusters)` `values`, after a column `heading` of `row_names`."""
    columns = {f"cluster_{number}": column for number, column in enumerate(values.T, 1)}
    return pa.table({heading: row_names, **columns})


def make_unique_name(name: str, existing_names: Collection[str], prefix: str = "input_") -> str:
    """Prepend `prefix` to `name` until it is not among `existing_names`.

    Case is ignored, as it is by many programs that read tables.
    """
    while name.casefold() in {existing.casefold() for existing in existing_names}:
        name = prefix + name
    return name


def merge_columns(
    result_columns: Mapping[str, pa.Array], input_columns: Mapping[str, pa.Array]
) -> pa.Table:
    """Tabulate `result_columns`, then `input_columns`, whose names get a prefix if they collide."""
    columns = dict(result_columns)
    for name, column in input_columns.items():
        if make_unique_name(name, result_columns) != name:
            name = make_unique_name(name, [*columns, *input_columns])
        columns[name] = column
    return pa.table(columns)
