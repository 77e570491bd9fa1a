"""A force-directed map: clusters are laid out as discs, then the documents within them.

Positions are complex numbers, which halves the array operations.
"""

from dataclasses import dataclass

import numpy as np

from findk.cluster.assessment import ClusteringResult
from findk.cluster.base_space import Space
from findk.serialization import Serializable
from findk.utils.arrays import rank_within_groups
from findk.utils.linalg import compute_centroids, normalize_rows

NEIGHBOR_COUNT = 8
NEGATIVE_SAMPLE_COUNT = 4  # random documents that repel each one at each step
STEP_COUNT = 60
ASPECT_RATIO = 1.4
MAX_MAP_DOCUMENTS = 3000
MIN_DOCUMENTS_PER_CLUSTER = 10
EXEMPLAR_COUNT = 2


@dataclass(frozen=True)
class Layout(Serializable):
    """A two-dimensional map of a sample of the documents."""

    document_indices: np.ndarray
    positions: np.ndarray  # (documents, 2) fractions of the width and height, from the top left
    exemplars: list[list[list[int]]]  # for each k and cluster, the documents nearest its centroid


def compute_layout(space: Space, clustering: ClusteringResult, seed: int) -> Layout:
    """Lay out at most `MAX_MAP_DOCUMENTS` documents of `space`, grouped as in `clustering`."""
    indices = _sample_documents(space.fitted_indices, clustering.labels)
    vectors = normalize_rows(space.get_coordinates(indices))
    exemplars = [
        [indices[rows].tolist() for rows in _find_exemplars(vectors, labels[indices], k)]
        for k, labels in clustering.labels_by_k.items()
    ]
    points = _lay_out_documents(vectors, clustering.labels[indices], seed)
    return Layout(indices, _scale_to_unit_square(points), exemplars)


def _sample_documents(document_indices: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Sample `document_indices` at random, but so that even the smallest clusters appear."""
    shuffled = np.random.default_rng(0).permutation(document_indices)
    ranks = rank_within_groups(labels[shuffled])
    order = np.argsort(ranks.clip(max=MIN_DOCUMENTS_PER_CLUSTER), kind="stable")
    return np.sort(shuffled[order[:MAX_MAP_DOCUMENTS]])


def _find_exemplars(vectors: np.ndarray, labels: np.ndarray, k: int) -> list[np.ndarray]:
    similarities = np.einsum("ij,ij->i", vectors, compute_centroids(vectors, labels, k)[labels])
    ends = np.bincount(labels, minlength=k).cumsum()[:-1]
    return [rows[:EXEMPLAR_COUNT] for rows in np.split(np.lexsort((-similarities, labels)), ends)]


def _project_to_plane(vectors: np.ndarray) -> np.ndarray:
    """Project the rows on their first two principal components, scaled to an RMS radius of 1."""
    centered = vectors - vectors.mean(axis=0)
    components = np.linalg.eigh(centered.T @ centered)[1]
    y = centered @ components[:, -2] if len(components) > 1 else 0
    points = centered @ components[:, -1] + 1j * y
    return points / max(np.sqrt(np.mean(np.abs(points) ** 2)), 1e-6)


def _lay_out_clusters(
    centroids: np.ndarray, radii: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return the centers of discs of `radii` that do not overlap, with similar ones adjacent."""
    similarities = normalize_rows(centroids) @ normalize_rows(centroids).T
    np.fill_diagonal(similarities, -np.inf)
    weights = np.exp(6 * (similarities - similarities.max(axis=1, keepdims=True).clip(-1)))
    weights = weights + weights.T
    weights = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    jitter = 0.05 * rng.standard_normal(2 * len(centroids)).view(complex)
    centers = _project_to_plane(centroids) + jitter
    min_distances = 1.1 * (radii[:, None] + radii) + 0.08
    for temperature in np.linspace(1, 0, 150) ** 2:
        centers += 0.3 * temperature * (weights @ centers - centers)
        gravity = centers.real / ASPECT_RATIO**2 + 1j * centers.imag * ASPECT_RATIO
        centers -= 0.1 * temperature * gravity
        offsets = centers[:, None] - centers
        distances = np.abs(offsets) + 1e-9
        overlaps = np.maximum(min_distances - distances, 0)
        centers += 0.3 * (offsets / distances * overlaps).sum(axis=1)
    return centers


def _find_neighbors(vectors: np.ndarray, count: int) -> np.ndarray:
    distances = vectors @ -vectors.T
    np.fill_diagonal(distances, np.inf)
    return np.sort(np.argpartition(distances, count - 1, axis=1)[:, :count], axis=1)


def _lay_out_documents(vectors: np.ndarray, labels: np.ndarray, seed: int) -> np.ndarray:
    """Return one complex position for each unit row of `vectors`; `labels` are their clusters."""
    rng = np.random.default_rng(seed)
    _, clusters, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    members = [np.flatnonzero(clusters == cluster) for cluster in range(len(sizes))]
    radii = np.sqrt(sizes / sizes.sum())
    centroids = np.array([vectors[rows].mean(axis=0) for rows in members])
    min_radius = min(len(sizes) ** -0.5, 0.25)  # even the smallest cluster must fit its label
    centers = _lay_out_clusters(centroids, radii.clip(min=min_radius), rng)[clusters]

    # Within its disc, a document is initialized on its cluster's principal components.
    initial_offsets = 0.15 * rng.standard_normal(2 * len(vectors)).view(complex)
    for rows in members:
        initial_offsets[rows] += 0.5 * _project_to_plane(vectors[rows])
    points = centers + initial_offsets * radii[clusters]
    neighbors = _find_neighbors(vectors, min(NEIGHBOR_COUNT, len(vectors) - 1))
    weights = np.where(clusters[neighbors] == clusters[:, None], 1, 0.15) / neighbors.shape[1]
    order, starts = np.concatenate(members), (sizes.cumsum() - sizes)[clusters, None]
    for temperature in np.linspace(1, 0.1, STEP_COUNT):
        attraction = (weights * (points[neighbors] - points[:, None])).sum(axis=1)
        samples = rng.integers(sizes[clusters, None], size=(len(points), NEGATIVE_SAMPLE_COUNT))
        offsets = (points[:, None] - points[order[starts + samples]]) / radii[clusters, None]
        forces = offsets / (offsets.real**2 + offsets.imag**2 + 0.03)
        repulsion = forces.mean(axis=1) * radii[clusters]
        points += temperature * (0.7 * attraction + 0.2 * (centers - points) + 0.14 * repulsion)
    return points


def _scale_to_unit_square(points: np.ndarray) -> np.ndarray:
    positions = np.c_[points.real, points.imag]
    low, span = positions.min(axis=0), np.maximum(np.ptp(positions, axis=0), 1e-9)
    return np.array([0.05, 0.03]) + (positions - low) / span * np.array([0.9, 0.94])
