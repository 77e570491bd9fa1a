"""The outputs that do not depend on themes: the corpus, TF-IDF matrix, centroids and distances."""

import io

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from findk.cluster.assessment import ClusteringResult
from findk.errors import UserError
from findk.export.columns import build_table_by_cluster
from findk.export.formats import encode_csv, encode_parquet
from findk.ingest.corpus import Corpus
from findk.serialization import OutputFiles
from findk.text.segmentation import Passages
from findk.text.tfidf import DocumentTermMatrix

CENTROID_DECIMALS = 8  # a rare term's mean over a large cluster is tiny
MAX_CENTROID_CELLS = 500_000
MAX_DISTANCE_TEXTS = 5000  # about 220 MB of CSV


def build_centroid_table(term_matrix: DocumentTermMatrix, clustering: ClusteringResult) -> pa.Table:
    """Build centres.csv: each cluster's mean TF-IDF row, as a `(terms, clusters)` table.

    Past `MAX_CENTROID_CELLS`, only the terms with the highest weight in any cluster are listed.
    """
    labels = clustering.labels
    weights = 1 / np.bincount(labels)[labels]
    centroids = sp.csr_array((weights, (labels, np.arange(len(labels))))) @ term_matrix.tfidf_matrix
    order = np.argsort(-centroids.max(axis=0).toarray().ravel(), kind="stable")
    term_indices = np.sort(order[: MAX_CENTROID_CELLS // clustering.k])
    values = centroids[:, term_indices].toarray().T.round(CENTROID_DECIMALS)
    terms = [term_matrix.terms[index] for index in term_indices]
    return build_table_by_cluster("term", terms, values)


def write_data(
    corpus: Corpus, term_matrix: DocumentTermMatrix, clustering: ClusteringResult
) -> OutputFiles:
    """Encode `corpus`, the `(passages, terms)` TF-IDF matrix and the centroids of `clustering`."""
    sp.save_npz(matrix_file := io.BytesIO(), term_matrix.get_passage_matrix(), compressed=False)
    return OutputFiles(
        {
            "corpus.parquet": encode_parquet(pa.table({"id": corpus.ids, "text": corpus.texts})),
            "centres.csv": encode_csv(build_centroid_table(term_matrix, clustering)),
            "tfidf/matrix.npz": matrix_file.getvalue(),
            "tfidf/terms.txt": "".join(f"{term}\n" for term in term_matrix.terms).encode(),
        }
    )


def export_matrix(
    corpus: Corpus, passages: Passages, term_matrix: DocumentTermMatrix
) -> OutputFiles:
    """Encode `term_matrix` as `(terms, passages)` in Matrix Market format, with its axis labels."""
    from scipy.io import mmwrite

    mmwrite(matrix_file := io.BytesIO(), term_matrix.get_passage_matrix().T, symmetry="general")
    ids = corpus.ids.take(passages.record_indices)
    return OutputFiles(
        {
            "term_document/matrix.mtx": matrix_file.getvalue(),
            "term_document/terms.csv": encode_csv(pa.table({"term": term_matrix.terms})),
            "term_document/documents.csv": encode_csv(pa.table({"id": ids})),
        }
    )


def export_distances(
    corpus: Corpus, passages: Passages, term_matrix: DocumentTermMatrix
) -> OutputFiles:
    """Encode the Euclidean distances between the TF-IDF rows of the clustered `passages`."""
    from sklearn.metrics import euclidean_distances

    indices = np.flatnonzero(term_matrix.document_indices >= 0)
    if len(indices) > MAX_DISTANCE_TEXTS:
        raise UserError(
            f"The distance matrix grows with the square of the texts, and {len(indices):,} are "
            f"past its limit of {MAX_DISTANCE_TEXTS:,}. Use the matrix target, which stays sparse, "
            "or keep fewer rows with ingest.filter_column."
        )
    rows = term_matrix.tfidf_matrix[term_matrix.document_indices[indices]]
    distances = euclidean_distances(rows.astype(float)).round(7)
    ids = corpus.ids.take(passages.record_indices[indices])
    table = pa.table([ids, *distances], names=["id", *ids.to_pylist()])
    return OutputFiles({"distances.csv": encode_csv(table)})
