"""Low-dimensional coordinates for documents: PCA, LSA, graph smoothing and projection."""

import numpy as np
import scipy.sparse as sp

from findk.utils.linalg import center_and_normalize, multiply_in_blocks, normalize_rows
from findk.utils.sampling import draw_hashed_uniforms

MAX_COMPONENTS = 64
OVERSAMPLES = 16  # extra random directions in the randomized SVD
POWER_ITERATIONS = 3
SMOOTHING_STEPS = 4
RESIDUAL_WEIGHT = 0.5  # of a document's unsmoothed point


def compute_components(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the squared singular values of `matrix` and its right singular vectors as columns.

    They are in descending order, without the null space.
    """
    eigenvalues, components = np.linalg.eigh((matrix.T @ matrix).astype(np.float64))
    order = np.flatnonzero(eigenvalues >= eigenvalues[-1] * 1e-6)[::-1]
    return eigenvalues[order].astype(matrix.dtype), components[:, order].astype(matrix.dtype)


def taper_components(eigenvalues: np.ndarray, components: np.ndarray, count: int) -> np.ndarray:
    """Return the first `count` columns of `components`, the last third tapering to zero.

    Trailing `eigenvalues` are nearly tied, so one more row could swap components across a hard cut.
    """
    if len(eigenvalues) <= count:
        return components
    upper, lower = eigenvalues[count * 2 // 3], eigenvalues[count]
    weights = np.minimum((eigenvalues[:count] - lower + 1e-9) / (upper - lower + 1e-9), 1)
    return components[:, :count] * np.sqrt(weights)


def project_pca(points: np.ndarray, count: int) -> np.ndarray:
    """Project centered `points` onto at most `count` principal components, as unit rows."""
    return normalize_rows(points @ taper_components(*compute_components(points), count))


def project_lsa(tfidf_matrix: sp.csr_matrix, content_hashes: np.ndarray, seed: int) -> np.ndarray:
    """Latent semantic analysis of `tfidf_matrix` by randomized SVD.

    Returns unit rows of at most `MAX_COMPONENTS` columns. The random basis is drawn from
    `content_hashes` and `seed`, so that it does not depend on the order of the rows.
    """
    rng = np.random.default_rng(seed)
    basis = np.ascontiguousarray(
        draw_hashed_uniforms(content_hashes, MAX_COMPONENTS + OVERSAMPLES, rng).T - 0.5
    )
    for _ in range(POWER_ITERATIONS):
        basis = tfidf_matrix @ (tfidf_matrix.T @ basis)
        eigenvalues, components = compute_components(basis)
        basis = basis @ (components / np.sqrt(eigenvalues + 1e-30))
    term_basis = tfidf_matrix.T @ basis
    eigenvalues, components = compute_components(term_basis)
    whitened = components / np.sqrt(eigenvalues + 1e-30)
    projection = term_basis @ taper_components(eigenvalues, whitened, MAX_COMPONENTS)
    return normalize_rows(tfidf_matrix @ projection)


def smooth_coordinates(
    points: np.ndarray, transition_matrix: sp.csr_matrix, threads: int = 1
) -> np.ndarray:
    """Diffuse `points` over `transition_matrix`, add a residual of the input, and apply PCA.

    Returns unit rows of at most `MAX_COMPONENTS` columns, in order of descending variance.
    """
    diffused = points
    for _ in range(SMOOTHING_STEPS):
        diffused = multiply_in_blocks(transition_matrix, diffused, threads)
    return project_pca(
        center_and_normalize(
            center_and_normalize(diffused) + RESIDUAL_WEIGHT * center_and_normalize(points)
        ),
        MAX_COMPONENTS,
    )


def compute_term_points(tfidf_matrix: sp.csr_matrix, points: np.ndarray) -> np.ndarray:
    """Return each term's mean of `points`, weighted by `tfidf_matrix`: `(terms, dimensions)`.

    A rare term's mean is shrunk toward the origin.
    """
    term_weights = tfidf_matrix.T @ np.ones(tfidf_matrix.shape[0], np.float32)
    return (tfidf_matrix.T @ points) / (term_weights[:, None] + 1)


def project_documents(
    tfidf_matrix: sp.csr_matrix, term_points: np.ndarray, threads: int = 1
) -> np.ndarray:
    """Project out-of-sample rows of `tfidf_matrix` through `term_points`, as unit rows."""
    return multiply_in_blocks(tfidf_matrix, term_points, threads, transform=normalize_rows)
