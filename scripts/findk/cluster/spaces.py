"""Build the space that the `space.method` setting selects."""

import logging
from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from findk.cluster.base_space import DocumentFeatures, Space
from findk.cluster.graph_space import GraphSpace
from findk.cluster.tfidf_space import TfidfSpace
from findk.embedding.encoder import Embeddings
from findk.settings import SpaceSettings
from findk.text.tfidf import DocumentTermMatrix
from findk.utils.linalg import compute_squared_norms, normalize_rows

SPACE_CLASSES: dict[str, type[Space]] = {"neighbours": GraphSpace, "none": TfidfSpace}
log = logging.getLogger(__name__)


def build_space(
    term_matrix: DocumentTermMatrix,
    embeddings: Embeddings | None,
    space: SpaceSettings,
    seed: int,
    threads: int = 1,
) -> Space:
    """Build the space of the documents in `term_matrix`, using their `embeddings` if given."""
    tfidf_matrix = term_matrix.tfidf_matrix
    document_count, term_count = tfidf_matrix.shape
    features = DocumentFeatures(
        tfidf_matrix,
        compute_document_embeddings(term_matrix, embeddings),
        term_matrix.content_hashes,
        term_matrix.duplicate_counts,
    )
    suffix = "" if embeddings is None else " and their meaning"
    log.info(f"Placing {document_count:,} texts by their {term_count:,} terms{suffix}")
    # Different rows almost surely differ in a random projection.
    projections = tfidf_matrix @ np.random.default_rng(0).random(term_count)
    return replace(
        build_space_from_features(features, space, seed, threads),
        distinct_count=len(np.unique(projections.round(12))),
    )


def build_space_from_features(
    features: DocumentFeatures, settings: SpaceSettings, seed: int, threads: int = 1
) -> Space:
    """Build the space of `features` that `settings.method` selects, with its squared norms."""
    space = SPACE_CLASSES[settings.method].from_features(features, settings, seed, threads)
    return replace(space, squared_norms=compute_squared_norms(space.points))


def compute_document_embeddings(
    term_matrix: DocumentTermMatrix, embeddings: Embeddings | None
) -> np.ndarray | None:
    """Mean-pool the `embeddings` of each document's passages into `(documents, width)` unit rows.

    Returns None without `embeddings`.
    """
    if embeddings is None:
        return None
    included_mask = term_matrix.document_indices >= 0
    entries = term_matrix.document_indices[included_mask], embeddings.vector_indices[included_mask]
    shape = len(term_matrix.content_hashes), len(embeddings.vectors)
    pooling_matrix = sp.csr_matrix((np.ones(included_mask.sum(), np.float32), entries), shape)
    return normalize_rows(pooling_matrix @ embeddings.vectors)
