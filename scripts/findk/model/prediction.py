"""Predict the clusters and themes of new texts with a saved model."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from findk.codebook.labels import ManualLabels, ThemeLabels, aggregate_labels
from findk.codebook.matching import hash_texts
from findk.embedding.encoder import embed_texts
from findk.ingest.corpus import Corpus
from findk.legacy.models import upgrade_embedding_model
from findk.model.persistence import SavedModel
from findk.model.profiles import ClusterPredictions, ProfileModel
from findk.text import exclusions
from findk.text.segmentation import split_records
from findk.text.vectorizer import VectorizedTexts
from findk.utils.arrays import iter_slices

MIN_FIT_SCORE = 0.02  # below it, a text fits no cluster
BLOCK_ROWS = 32_768


@dataclass(frozen=True)
class Predictions:
    """One value or row for each record. All but the themes are those of its main passage."""

    clusters: np.ndarray  # from 0; -1 if excluded
    silhouettes: np.ndarray
    next_clusters: np.ndarray
    main_themes: np.ndarray  # indices into the model's themes; -1 for an outlier
    record_themes: sp.csr_matrix  # (records, themes), Boolean; an outlier's row is empty
    exclusion_reasons: np.ndarray  # "" if included
    language_indices: np.ndarray  # into the vectorizer's languages
    fit_scores: np.ndarray  # the fraction of the fitted documents that fit their cluster worse
    excluded_mask: np.ndarray  # where silhouettes, next clusters and fit scores are undefined
    outlier_mask: np.ndarray  # the `fits_none` column


def predict_corpus(model: SavedModel, corpus: Corpus, threads: int = 1) -> Predictions:
    """Preprocess `corpus` as `model`'s texts were, and predict each record's cluster and themes."""
    passages = split_records(corpus, model.unit, model.vectorizer.preprocessing, threads)
    vectorized = model.vectorizer.transform(passages.normalized_texts, threads)
    is_readable = passages.exclusion_reasons == ""
    reasons = np.where(is_readable, vectorized.exclusion_reasons, passages.exclusion_reasons)
    embeddings = None
    if embedding_model := model.embedding_model:
        if embedding_model.pooling is None:
            embedding_model = upgrade_embedding_model(embedding_model)
        embeddings = embed_texts(passages.normalized_texts, embedding_model, threads)
        reasons[reasons == exclusions.UNKNOWN] = ""
    predicted = _predict_clusters(model.profile_model, vectorized, embeddings)

    included_mask, theme_count, manual_labels = reasons == "", len(model.themes), None
    if classifier := model.classifier:
        features = classifier.scaler.transform(vectorized.tfidf_matrix, embeddings)
        themes = classifier.predict(features, predicted.clusters, predicted.typicality, model.unit)
        manual_labels = ManualLabels(
            classifier.example_index.find_labels(hash_texts(passages.texts), theme_count),
            classifier.example_index.find_labels(hash_texts(corpus.texts), theme_count),
        )
    else:
        main_themes = np.take(model.cluster_themes, predicted.clusters)
        themes = ThemeLabels.from_main_themes(main_themes, theme_count)
    themes = themes.apply_mask(included_mask)
    labels = aggregate_labels(passages, included_mask, themes, manual_labels)

    indices = labels.main_passages
    excluded_mask, fit_scores = ~included_mask[indices], predicted.fit_scores[indices]
    poor_fit_mask = (fit_scores < MIN_FIT_SCORE) & ~labels.manual_mask[indices]
    outlier_mask = (labels.main_themes < 0) | poor_fit_mask
    record_labels = ThemeLabels(labels.record_themes, labels.main_themes).apply_mask(~outlier_mask)
    return Predictions(
        clusters=np.where(excluded_mask, -1, predicted.clusters[indices]),
        silhouettes=predicted.silhouettes[indices],
        next_clusters=predicted.next_clusters[indices],
        main_themes=record_labels.main_themes,
        record_themes=record_labels.matrix.sorted_indices(),
        exclusion_reasons=reasons[indices],
        language_indices=vectorized.language_indices[indices],
        fit_scores=fit_scores,
        excluded_mask=excluded_mask,
        outlier_mask=outlier_mask,
    )


def _predict_clusters(
    profile_model: ProfileModel, vectorized: VectorizedTexts, embeddings: np.ndarray | None
) -> ClusterPredictions:
    blocks = [
        profile_model.predict(
            vectorized.tfidf_matrix[block],
            vectorized.known_fractions[block],
            None if embeddings is None else embeddings[block],
        )
        for block in iter_slices(len(vectorized.known_fractions), BLOCK_ROWS)
    ]
    return ClusterPredictions(*map(np.concatenate, zip(*blocks, strict=True)))
