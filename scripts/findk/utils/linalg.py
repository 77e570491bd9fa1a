"""Row-wise linear algebra. A `Matrix` is dense or CSR; other annotations say which one."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import scipy.sparse as sp

from findk.utils.arrays import iter_slices

Matrix = Any  # (rows, dimensions): an ndarray or a CSR matrix
BLOCK_ROWS = 8192  # the scores of this many rows fit in the CPU cache


def to_dense(matrix: Matrix) -> np.ndarray:
    """Return `matrix` as an ndarray, without a copy if it already is one."""
    return matrix.toarray() if sp.issparse(matrix) else matrix


def compute_squared_norms(matrix: Matrix) -> np.ndarray:
    """Return the squared L2 norm of each row of `matrix`."""
    if sp.issparse(matrix):
        return sum_rows(matrix, matrix.data**2)
    return np.einsum("ij,ij->i", matrix, matrix)


def sum_rows(matrix: sp.csr_matrix, values: np.ndarray) -> np.ndarray:
    """Sum `values`, one for each stored entry of `matrix`, by row."""
    with_values = sp.csr_matrix((values, matrix.indices, matrix.indptr), matrix.shape)
    return with_values @ np.ones(matrix.shape[1], values.dtype)


def normalize_rows(matrix: np.ndarray) -> np.ndarray:
    """Scale each row of `matrix` to unit L2 norm. Zero rows stay zero."""
    return matrix / np.maximum(np.sqrt(compute_squared_norms(matrix)), 1e-12)[:, None]


def center_and_normalize(points: np.ndarray) -> np.ndarray:
    """Subtract the mean row from `points` and scale each row to unit L2 norm.

    A row within rounding error of the mean becomes zero, so that noise is not amplified.
    """
    points = points - points.mean(axis=0)
    return normalize_rows(points) * (np.abs(points).max(axis=1, keepdims=True, initial=0) > 1e-5)


def argmax_over_clusters(scores: np.ndarray) -> np.ndarray:
    """Return `scores.argmax(axis=-2)` for a shape of `(..., k, documents)`, but faster."""
    k = scores.shape[-2]
    countdown = np.arange(k, 0, -1, dtype=np.min_scalar_type(k))[:, None]
    max_mask = scores == scores.max(axis=-2, keepdims=True)
    return k - (max_mask * countdown).max(axis=-2).astype(np.int32)


def argmax_per_row(matrix: sp.csr_matrix) -> np.ndarray:
    """Return the column of each row's largest stored entry in `matrix`, or -1 if it has none.

    The first column wins a tie.
    """
    entries, columns = matrix.tocoo(), np.full(matrix.shape[0], -1)
    order = np.lexsort((entries.col, -entries.data.astype(float), entries.row))
    nonempty_mask = np.diff(matrix.indptr) > 0
    columns[nonempty_mask] = entries.col[order[matrix.indptr[:-1][nonempty_mask]]]
    return columns


def build_indicator_matrix(
    rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]
) -> sp.csr_matrix:
    """Build a Boolean matrix of `shape` that is true at each pair of `rows` and `columns`.

    A pair with a negative index is skipped.
    """
    valid_mask = (rows >= 0) & (columns >= 0)
    coordinates = rows[valid_mask], columns[valid_mask]
    return sp.csr_matrix((np.ones(valid_mask.sum(), bool), coordinates), shape)


def one_hot_encode(labels: np.ndarray, count: int) -> sp.csr_matrix:
    """Encode `labels` as a Boolean `(len(labels), count)` matrix; -1 gives an empty row."""
    return build_indicator_matrix(np.arange(len(labels)), labels, (len(labels), count))


def build_membership_matrix(labels: np.ndarray, k: int, dtype: Any) -> sp.csc_matrix:
    """Build the `(k, documents)` cluster membership matrix of `labels`, in `dtype`.

    For `labels` of shape `(runs, documents)`, the runs are stacked: `(runs * k, documents)`.
    """
    run_count, document_count = np.atleast_2d(labels).shape
    indices = (labels.T + k * np.arange(run_count, dtype=np.int32)).ravel()
    indptr = np.arange(0, len(indices) + 1, run_count, dtype=np.int32)
    shape = run_count * k, document_count
    return sp.csc_matrix((np.ones(len(indices), dtype), indices, indptr), shape)


def sum_by_cluster(matrix: Matrix, labels: np.ndarray, k: int) -> np.ndarray:
    """Sum the rows of `matrix` by their `labels` into a dense `(k, dimensions)` array."""
    membership = build_membership_matrix(labels, k, matrix.dtype)
    return (membership.tocsr() @ matrix).toarray() if sp.issparse(matrix) else membership @ matrix


def compute_centroids(matrix: Matrix, labels: np.ndarray, k: int) -> np.ndarray:
    """Return the `(k, dimensions)` means of the rows of `matrix` by `labels`; 0 if empty."""
    # In blocks, because a float32 sum of a million values loses precision.
    blocks = [slice(None)] if sp.issparse(matrix) else iter_slices(len(labels), 4 * BLOCK_ROWS)
    block_sums = [sum_by_cluster(matrix[block], labels[block], k) for block in blocks]
    sums = np.sum(block_sums, 0, np.float64)
    return (sums / np.maximum(np.bincount(labels, minlength=k), 1)[:, None]).astype(matrix.dtype)


def compute_wcss(squared_norms: np.ndarray, labels: np.ndarray, centroids: np.ndarray) -> float:
    """Return the within-cluster sum of squares of rows with these `squared_norms` and `labels`.

    `centroids` must be the clusters' means.
    """
    sizes = np.bincount(labels, minlength=len(centroids))
    explained = sizes @ compute_squared_norms(centroids.astype(np.float64))
    return max(float(squared_norms.sum(dtype=np.float64) - explained), 0.0)


def keep_top_k_per_row(matrix: sp.csr_matrix, count: int) -> sp.csr_matrix:
    """Keep the `count` largest entries in each row of `matrix`, whose values are in [0, 1]."""
    lengths = np.diff(matrix.indptr)
    if lengths.max(initial=0) <= count:
        return matrix
    # One integer holds the row and the value, so that a single sort orders both.
    row_indices = np.repeat(np.arange(len(lengths)), lengths)
    descending_keys = ((1 - matrix.data.clip(0, 1)) * 2**20).astype(np.int64)
    order = np.argsort(row_indices << 21 | descending_keys, kind="stable")
    top_entries = np.sort(order[np.arange(matrix.nnz) - matrix.indptr[row_indices] < count])
    indptr = np.concatenate([[0], np.minimum(lengths, count).cumsum()])
    arrays = matrix.data[top_entries], matrix.indices[top_entries], indptr
    return sp.csr_matrix(arrays, matrix.shape)


def slice_rows(matrix: sp.csr_matrix, block: slice) -> sp.csr_matrix:
    """Return `matrix[block]` without SciPy's entry-by-entry copy."""
    indptr = matrix.indptr[block.start : block.stop + 1]
    entries, shape = slice(indptr[0], indptr[-1]), (len(indptr) - 1, matrix.shape[1])
    return sp.csr_matrix((matrix.data[entries], matrix.indices[entries], indptr - indptr[0]), shape)


def multiply_in_blocks(
    left: sp.csr_matrix,
    right: np.ndarray,
    threads: int = 1,
    transform: Callable[[np.ndarray], np.ndarray] = np.asarray,
) -> np.ndarray:
    """Compute `transform(left @ right)` by blocks of rows, on `threads` threads."""
    product = np.empty((left.shape[0], right.shape[1]), np.result_type(left.dtype, right))

    def fill_block(block: slice) -> None:
        product[block] = transform(slice_rows(left, block) @ right)

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(fill_block, iter_slices(len(product), BLOCK_ROWS)))
    return product
