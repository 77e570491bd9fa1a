"""The k-nearest-neighbor (kNN) graph of the documents, and its transition matrix."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import scipy.sparse as sp

from findk.utils.arrays import iter_slices
from findk.utils.linalg import keep_top_k_per_row, sum_rows

MAX_QUERY_TERMS = 32
MAX_POSTINGS = 400  # documents for each term, which keeps the search linear
BLOCK_CELLS = 2_000_000  # similarities that one thread holds at a time
CANDIDATE_FACTOR = 3  # candidates for each requested neighbor
HUBNESS_PENALTY = 0.5


def get_neighbor_count(n_neighbors: int, document_count: int) -> int:
    """Return `n_neighbors` plus one for the document itself, capped for a small corpus.

    The cap is the square root of `document_count`; more edges would cross between clusters.
    """
    return min(min(n_neighbors, int(document_count**0.5)) + 1, document_count)


def find_tfidf_neighbors(
    tfidf_matrix: sp.csr_matrix, neighbor_count: int, threads: int
) -> sp.csr_matrix:
    """Return each document's `neighbor_count` highest nonzero cosines: `(documents, documents)`.

    The search is approximate. It looks up the top `MAX_QUERY_TERMS` terms of a row of
    `tfidf_matrix` in an inverted index that is pruned to each term's top `MAX_POSTINGS` documents.
    """
    queries = keep_top_k_per_row(tfidf_matrix, MAX_QUERY_TERMS)
    postings = keep_top_k_per_row(tfidf_matrix.T.tocsr(), MAX_POSTINGS)
    document_count, segment_count = tfidf_matrix.shape[0], CANDIDATE_FACTOR * neighbor_count

    def search_block(block: slice) -> sp.csr_matrix:
        cosines = queries[block] @ postings
        # The maxima of `neighbor_count` segments of a row reach the threshold, so only the few
        # entries at or above it need sorting.
        lengths = np.diff(cosines.indptr)
        segment_offsets = lengths[:, None] * np.arange(segment_count) // segment_count
        starts = cosines.indptr[:-1, None] + segment_offsets
        maxima = np.maximum.reduceat(np.append(cosines.data, np.float32(0)), starts.ravel())
        thresholds = np.sort(maxima.reshape(-1, segment_count))[:, -neighbor_count]
        thresholds = thresholds * (lengths >= segment_count)
        entries = np.flatnonzero(cosines.data >= thresholds.repeat(lengths))
        indptr = np.searchsorted(entries, cosines.indptr)
        arrays = cosines.data[entries], cosines.indices[entries], indptr
        return keep_top_k_per_row(sp.csr_matrix(arrays, cosines.shape), neighbor_count)

    posting_count = np.diff(postings.indptr)[queries.indices].sum()
    cells_per_row = posting_count // document_count + segment_count
    blocks = iter_slices(document_count, BLOCK_CELLS // cells_per_row)
    with ThreadPoolExecutor(threads) as pool:
        return sp.vstack(list(pool.map(search_block, blocks)), "csr")


def find_hybrid_neighbors(
    tfidf_matrix: sp.csr_matrix, points: np.ndarray, neighbor_count: int, threads: int
) -> sp.csr_matrix:
    """Return a `(documents, documents)` kNN graph with soft edge weights, by exhaustive search.

    The similarity is the cosine in `tfidf_matrix` plus the dot product of `points`, corrected for
    hubness. The weights fall from 1 to 0 around rank `neighbor_count`.
    """
    document_count, transposed = len(points), tfidf_matrix.T.tocsr()
    candidate_count = min(CANDIDATE_FACTOR * neighbor_count, document_count)

    def search_block(block: slice) -> tuple[np.ndarray, np.ndarray]:
        similarities = (tfidf_matrix[block] @ transposed).toarray()
        similarities += points[block] @ points.T
        thresholds = np.partition(similarities, -candidate_count, axis=1)[:, -candidate_count]
        flat_indices = np.flatnonzero(similarities >= thresholds[:, None])
        row_starts = np.searchsorted(flat_indices, np.arange(len(similarities)) * document_count)
        flat_indices = flat_indices[row_starts[:, None] + np.arange(candidate_count)]
        return flat_indices % document_count, similarities.take(flat_indices)

    blocks = iter_slices(document_count, BLOCK_CELLS // document_count)
    with ThreadPoolExecutor(threads) as pool:
        block_results = list(pool.map(search_block, blocks))
    candidates, similarities = map(np.concatenate, zip(*block_results, strict=True))
    # A generic text is a hub: it is near everything, and would connect all clusters.
    hubness = np.sort(similarities, axis=1)[:, -neighbor_count:-1].mean(axis=1)
    similarities -= HUBNESS_PENALTY * hubness[candidates]
    # With tapered weights, two near ties can swap ranks without a discontinuity.
    descending = -np.sort(-similarities, axis=1)
    upper, lower = (
        descending[:, [min(rank, candidate_count - 1)]]
        for rank in (neighbor_count // 2, neighbor_count * 3 // 2)
    )
    weights = np.clip((similarities - lower + 1e-6) / (upper - lower + 1e-6), 0, 1)
    indptr = np.arange(0, weights.size + 1, candidate_count)
    shape = document_count, document_count
    return sp.csr_matrix((weights.ravel(), candidates.ravel(), indptr), shape)


def build_transition_matrix(graph: sp.csr_matrix) -> sp.csr_matrix:
    """Symmetrize the kNN `graph`, add self-loops, and scale each row to sum to 1."""
    graph.sort_indices()
    self_loops = sp.identity(graph.shape[0], np.float32)
    return normalize_row_sums((graph + graph.T).maximum(self_loops).tocsr())


def sum_cluster_edges(graph: sp.csr_matrix, labels: np.ndarray, k: int) -> np.ndarray:
    """Return the `(k, k)` total edge weights of `graph` between the clusters in `labels`."""
    sources = np.repeat(labels.astype(np.intp), np.diff(graph.indptr))
    return np.bincount(sources * k + labels[graph.indices], graph.data, k * k).reshape(k, k)


def normalize_row_sums(graph: sp.csr_matrix) -> sp.csr_matrix:
    """Scale each row of `graph` in place to sum to 1, and return `graph`."""
    graph.data /= np.repeat(sum_rows(graph, graph.data), np.diff(graph.indptr))
    return graph
