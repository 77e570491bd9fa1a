"""Adapt the embeddings to a corpus, by whitening the variation between nearest neighbors.

Neighbors mostly share a subject, so the directions in which they differ carry tone and phrasing.
Shrinking those directions is within-class whitening, with neighborhoods in place of the classes.
"""

import numpy as np
import scipy.sparse as sp

from findk.cluster import knn_graph
from findk.cluster.decomposition import project_pca
from findk.utils.linalg import center_and_normalize

EMBEDDING_COMPONENTS = 128
WHITENING_SAMPLE_SIZE = 3000
ITERATIONS = 2  # the second finds the neighbors in the whitened space
SHRINKAGE = 2  # times the mean eigenvalue, added to each


def whiten_embeddings(
    embeddings: np.ndarray,
    sample_indices: np.ndarray,
    tfidf_matrix: sp.csr_matrix,
    lsa_points: np.ndarray,
    neighbor_count: int,
    threads: int,
) -> np.ndarray:
    """Return whitened `embeddings`, as unit rows of at most `EMBEDDING_COMPONENTS` columns.

    The transform is fitted on the rows at `sample_indices`. `tfidf_matrix` and `lsa_points` have a
    row for each of those, and take part in the search for their `neighbor_count` neighbors.
    """
    embeddings = center_and_normalize(embeddings)
    sample = whitened = embeddings[sample_indices]
    for _ in range(ITERATIONS):
        points = np.hstack([project_pca(whitened, EMBEDDING_COMPONENTS), lsa_points])
        graph = knn_graph.find_hybrid_neighbors(tfidf_matrix, points, neighbor_count, threads)
        residuals = sample - knn_graph.build_transition_matrix(graph) @ sample
        eigenvalues, components = np.linalg.eigh((residuals.T @ residuals).astype(np.float64))
        scales = np.sqrt(eigenvalues + SHRINKAGE * eigenvalues.mean() + 1e-12)
        transform = (components / scales).astype(np.float32)
        whitened = center_and_normalize(sample @ transform)
    return project_pca(center_and_normalize(embeddings @ transform), EMBEDDING_COMPONENTS)
