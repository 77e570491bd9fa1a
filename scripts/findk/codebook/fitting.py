"""Fit a classifier to a codebook, and apply it to the corpus's documents."""

import logging
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from findk.cluster.assessment import ClusteringResult
from findk.codebook.classifier import (
    UnlabeledSet,
    blend_scores,
    estimate_reference_score,
    fit_self_training,
)
from findk.codebook.features import FeatureScaler
from findk.codebook.inference import ThemeClassifier, ThemeRanking, rank_themes
from findk.codebook.labels import ManualLabels, ThemeLabels
from findk.codebook.matching import ExampleIndex, hash_texts
from findk.codebook.reader import Codebook
from findk.codebook.thresholds import apply_thresholds, compute_score_penalties
from findk.codebook.training_data import build_training_set, extract_features, match_examples
from findk.codebook.validation import cross_validate, select_uncertain_samples
from findk.embedding.model_selection import EmbeddingModel
from findk.ingest.corpus import Corpus
from findk.text.cleaning import CleanedCorpus
from findk.text.segmentation import Passages
from findk.text.tfidf import DocumentTermMatrix
from findk.utils.linalg import argmax_per_row, build_indicator_matrix, one_hot_encode

log = logging.getLogger(__name__)


class SampleGraph(NamedTuple):
    """The documents for self-training, and the graph for label propagation among them."""

    document_indices: np.ndarray
    transition_matrix: sp.csr_matrix
    has_knn_graph: bool  # otherwise the matrix is the identity


class CodebookFit(NamedTuple):
    """A fitted classifier and its results on the corpus. Themes are in the codebook's order."""

    classifier: ThemeClassifier
    manual_labels: ManualLabels
    document_labels: ThemeLabels
    ranking: ThemeRanking  # of the documents, whatever themes the codebook lists for them
    uncertain_documents: np.ndarray
    example_counts: np.ndarray  # each theme's distinct texts
    agreement: np.ndarray  # each theme's cross-validated accuracy, or NaN


def fit_codebook(
    codebook: Codebook,
    corpus: Corpus,
    passages: Passages,
    embedding_model: EmbeddingModel | None,
    document_embeddings: np.ndarray | None,
    cleaned: CleanedCorpus,
    term_matrix: DocumentTermMatrix,
    graph: SampleGraph,
    clustering: ClusteringResult,
    threads: int = 1,
) -> CodebookFit:
    """Self-train a ridge classifier on `codebook` and the documents of `graph`, and label all.

    `document_embeddings` is `(documents, width)`, from `embedding_model`.
    """
    theme_count, sample_indices = len(codebook.themes), graph.document_indices
    log.info(f"Placing {len(clustering.labels):,} texts among {theme_count:,} themes")
    example_hashes, passage_hashes = hash_texts(codebook.texts), hash_texts(passages.texts)
    record_hashes = passage_hashes if passages.unit == "text" else hash_texts(corpus.texts)
    matches = match_examples(example_hashes, passage_hashes, record_hashes, passages, term_matrix)
    labeled_mask = matches.documents.getnnz(axis=0) > 0
    label_counts = _count_document_labels(codebook, matches.documents)

    scaler = FeatureScaler.fit(term_matrix.tfidf_matrix, document_embeddings)
    features = scaler.transform(term_matrix.tfidf_matrix, document_embeddings)
    featurize_texts = partial(
        extract_features,
        cleaned=cleaned,
        term_matrix=term_matrix,
        embedding_model=embedding_model,
        scaler=scaler,
        threads=threads,
    )
    training_set, examples = build_training_set(
        codebook, matches, features, term_matrix.content_hashes, sample_indices, featurize_texts
    )
    known_labels = label_counts[sample_indices].sign()
    unlabeled_set = UnlabeledSet(
        features.take_rows(sample_indices), graph.transition_matrix, known_labels
    )
    penalties = compute_score_penalties(
        training_set,
        examples,
        unlabeled_set,
        labeled_mask[sample_indices],
        clustering.labels[sample_indices],
        clustering.k,
        graph.has_knn_graph,
    )
    unlabeled_set = replace(unlabeled_set, score_penalties=penalties.by_document)
    weights = fit_self_training(training_set, unlabeled_set)

    # Calibrate, so that a confident prediction scores 1.
    scores = unlabeled_set.compute_scores(weights)
    scale = estimate_reference_score(blend_scores(scores, unlabeled_set.average_neighbors(scores)))
    weights, cluster_penalties = weights / scale, penalties.by_cluster / scale
    ranking = rank_themes(features, clustering.labels, weights, cluster_penalties)
    # The sampled documents also have their neighbors' scores.
    propagated = blend_scores(scores, unlabeled_set.propagate_labels(scores))
    sample_ranking = ThemeRanking.from_scores(propagated / scale)
    ranking.top_themes[sample_indices] = sample_ranking.top_themes
    ranking.margins[sample_indices] = sample_ranking.margins
    ranking.top_scores[sample_indices] = scores.max(axis=1) / scale
    accepted_mask, thresholds = apply_thresholds(
        ranking.top_scores,
        unlabeled_set,
        sample_indices,
        clustering,
        document_embeddings,
        term_matrix.duplicate_counts,
        passages.unit,
    )

    index = ExampleIndex.from_examples(example_hashes, codebook.theme_indices)
    # A text that differs from an example only in case or punctuation gets the example's theme.
    majority_labels = ThemeLabels.from_main_themes(argmax_per_row(label_counts), theme_count)
    margins = ranking.margins * accepted_mask
    return CodebookFit(
        classifier=ThemeClassifier(index, scaler, weights, cluster_penalties, thresholds),
        manual_labels=ManualLabels(
            index.find_labels(passage_hashes, theme_count),
            index.find_labels(record_hashes, theme_count),
        ),
        document_labels=ranking.to_labels(accepted_mask, passages.unit).override_with(
            majority_labels
        ),
        ranking=ranking,
        uncertain_documents=select_uncertain_samples(clustering, labeled_mask, margins),
        example_counts=_count_distinct_examples(codebook, example_hashes),
        agreement=cross_validate(training_set, examples, unlabeled_set, threads),
    )


def _count_document_labels(codebook: Codebook, example_documents: sp.csr_matrix) -> sp.csr_matrix:
    """Count how often `codebook` lists each document under each theme.

    An example of several documents is skipped, because a record's passages may differ in theme.
    """
    themes = np.where(example_documents.getnnz(axis=1) == 1, codebook.theme_indices, -1)
    targets = one_hot_encode(themes, len(codebook.themes))
    return example_documents.T.tocsr().astype(np.float32) @ targets


def _count_distinct_examples(codebook: Codebook, example_hashes: np.ndarray) -> np.ndarray:
    distinct, inverse = np.unique(example_hashes, return_inverse=True)
    shape = len(distinct), len(codebook.themes)
    return build_indicator_matrix(inverse, codebook.theme_indices, shape).getnnz(axis=0)
