"""Build the training set: a codebook's examples, up to a limit, and its themes' names."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from findk.codebook.classifier import TrainingSet
from findk.codebook.features import Features, FeatureScaler
from findk.codebook.labels import sum_by_record
from findk.codebook.reader import Codebook
from findk.embedding.encoder import embed_texts
from findk.embedding.model_selection import EmbeddingModel
from findk.text.cleaning import CleanedCorpus
from findk.text.segmentation import Passages, split_texts
from findk.text.tfidf import DocumentTermMatrix
from findk.text.vectorizer import Vectorizer
from findk.utils.arrays import rank_within_groups
from findk.utils.linalg import build_indicator_matrix, keep_top_k_per_row, one_hot_encode
from findk.utils.strings import to_string_array

MAX_TRAINING_EXAMPLES = 2000  # bounds the Gram matrix; the rest count through self-training
MAX_EXAMPLE_TERMS = 256
MIN_EXAMPLES_WITHOUT_NAME = 20  # with as many, a theme's name adds nothing and is not embedded
NAME_SAMPLE_WEIGHT = 2.5  # an example has 1
FOLD_COUNT = 5


class ExampleMatches(NamedTuple):
    """Where a codebook's examples are in the corpus."""

    hashes: np.ndarray  # of each example's text
    documents: sp.csr_matrix  # (examples, documents): those of its passage or record
    in_corpus_mask: np.ndarray  # also true of an excluded text, which has no document


class TrainingExamples(NamedTuple):
    """The first rows of a `TrainingSet`, which are examples. The themes' names follow them."""

    documents: sp.csr_matrix  # (examples, documents of the `UnlabeledSet`)
    in_corpus_mask: np.ndarray
    folds: np.ndarray  # for cross-validation


def match_examples(
    codebook_hashes: np.ndarray,
    passage_hashes: np.ndarray,
    record_hashes: np.ndarray,
    passages: Passages,
    term_matrix: DocumentTermMatrix,
) -> ExampleMatches:
    """Look up each of `codebook_hashes` among `passage_hashes`, then among `record_hashes`."""
    documents = one_hot_encode(term_matrix.document_indices, len(term_matrix.content_hashes))
    corpus_hashes = passage_hashes
    if passages.unit != "text":
        documents = sp.vstack([documents, sum_by_record(passages, documents)], "csr")
        corpus_hashes = np.r_[passage_hashes, record_hashes]
    distinct, first_indices = np.unique(corpus_hashes, return_index=True)
    indices = np.searchsorted(distinct, codebook_hashes).clip(max=len(distinct) - 1)
    in_corpus_mask = distinct[indices] == codebook_hashes
    rows = np.where(in_corpus_mask, first_indices[indices], -1)
    selector = one_hot_encode(rows, len(corpus_hashes))
    return ExampleMatches(codebook_hashes, selector @ documents, in_corpus_mask)


def extract_features(
    texts: pa.Array,
    cleaned: CleanedCorpus,
    term_matrix: DocumentTermMatrix,
    embedding_model: EmbeddingModel | None,
    scaler: FeatureScaler,
    threads: int,
) -> Features:
    """Preprocess, vectorize and embed `texts` that are not in the corpus, as its texts were."""
    normalized_texts = split_texts(texts, "text", cleaned.preprocessing).normalized_texts
    vectorizer = Vectorizer.from_fit(cleaned, term_matrix)
    tfidf_matrix = vectorizer.transform(normalized_texts).tfidf_matrix
    if embedding_model is None:
        return scaler.transform(tfidf_matrix, None)
    return scaler.transform(tfidf_matrix, embed_texts(normalized_texts, embedding_model, threads))


def build_training_set(
    codebook: Codebook,
    matches: ExampleMatches,
    document_features: Features,
    content_hashes: np.ndarray,
    sample_indices: np.ndarray,
    featurize_texts: Callable[[pa.Array], Features],
) -> tuple[TrainingSet, TrainingExamples]:
    """Select distinct examples of `codebook`, stratified by theme, and add the themes' names.

    An example that `matches` the corpus reuses `document_features`, so `featurize_texts` is called
    only for the others. `content_hashes` has one item for each document, and `sample_indices` are
    the documents of the `UnlabeledSet`.
    """
    theme_count, document_counts = len(codebook.themes), matches.documents.getnnz(axis=1)
    # Texts with the same tokens are one example, or they would leak between the folds.
    hashes, single_mask = matches.hashes.copy(), document_counts == 1
    hashes[single_mask] = content_hashes[matches.documents[single_mask].indices]
    usable = np.flatnonzero(~matches.in_corpus_mask | (document_counts > 0))
    _, first_indices, inverse = np.unique(hashes[usable], return_index=True, return_inverse=True)
    distinct_rows = usable[first_indices]
    shape = len(distinct_rows), theme_count
    targets = build_indicator_matrix(inverse, codebook.theme_indices[usable], shape)
    ranks = np.minimum.reduceat(rank_within_groups(targets.indices), targets.indptr[:-1])
    selected = np.argsort(ranks, kind="stable")[:MAX_TRAINING_EXAMPLES]  # round-robin over themes
    selected = selected[np.argsort(~matches.in_corpus_mask[distinct_rows[selected]], kind="stable")]
    rows = distinct_rows[selected]

    documents, in_corpus_mask = matches.documents[rows], matches.in_corpus_mask[rows]
    coefficients = documents[in_corpus_mask].astype(np.float32)
    used_documents = np.unique(coefficients.indices)
    features = document_features.take_rows(used_documents)
    features = features.combine_rows(coefficients[:, used_documents]).normalize_rows()
    named_themes = np.flatnonzero(targets.getnnz(axis=0) < MIN_EXAMPLES_WITHOUT_NAME)
    names = to_string_array([codebook.themes[theme].replace("_", " ") for theme in named_themes])
    if len(texts := pa.concat_arrays([codebook.texts.take(rows[~in_corpus_mask]), names])):
        features = features.append_rows(featurize_texts(texts))
    name_targets = one_hot_encode(named_themes, theme_count)
    training_set = TrainingSet.from_features(
        replace(
            features, tfidf_matrix=keep_top_k_per_row(features.tfidf_matrix, MAX_EXAMPLE_TERMS)
        ),
        sp.vstack([targets[selected], name_targets]).toarray().astype(np.float32),
        np.r_[np.ones(len(rows)), np.full(len(named_themes), NAME_SAMPLE_WEIGHT)],
    )
    folds = ranks[selected] % FOLD_COUNT
    return training_set, TrainingExamples(documents[:, sample_indices], in_corpus_mask, folds)
