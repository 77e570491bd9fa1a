"""Seeded inputs for the tests of the numerical method."""

import itertools
from functools import cache

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

import findk
from findk.cluster.base_space import DocumentFeatures
from helpers.pipeline import read_sample

SEEDS = range(6)
SAMPLE_TEXTS = read_sample()["text"]
PSEUDOWORDS = np.array(
    list(map("".join, itertools.product("bdfgkl", "aou", "mnprtvz", "aou", "kmptz")))
)


@cache
def build_sample_matrix():
    vectorizer = TfidfVectorizer(stop_words="english", min_df=2)
    return vectorizer.fit_transform(SAMPLE_TEXTS).sorted_indices()


def build_features(tfidf_matrix):
    document_count = tfidf_matrix.shape[0]
    hashes = np.random.default_rng(0).integers(2**63, size=document_count)
    return DocumentFeatures(tfidf_matrix, None, hashes, np.ones(document_count))


def fit_without_embeddings(texts, **settings):
    return findk.fit(list(texts), meaning="none", **settings)


def generate_planted_topics(k, texts_per_topic, topical_fraction):
    """Return texts of pseudowords, `topical_fraction` of them topic-specific, and their topics."""
    rng, topics = np.random.default_rng(k), np.arange(texts_per_topic * k) % k
    shape = len(topics), 15
    topical = 300 + 40 * topics[:, None] + rng.integers(40, size=shape)
    words = np.where(rng.random(shape) < topical_fraction, topical, rng.integers(300, size=shape))
    return list(map(" ".join, PSEUDOWORDS[words])), topics


def permute_words(texts, seed):
    words = np.random.default_rng(seed).permutation(" ".join(texts).split())
    return map(" ".join, np.split(words, np.cumsum([len(text.split()) for text in texts])[:-1]))


def generate_labeled_rows(seed):
    """Return mostly-zero unit rows including a zero row, labels including a singleton, and k."""
    rng = np.random.default_rng(seed)
    row_count, k = rng.integers(20, 400), rng.integers(3, 9)
    rows = rng.random((row_count, 30)) * (rng.random((row_count, 30)) < 0.3)
    rows[1] = 0
    return normalize(rows), np.r_[k - 1, np.arange(row_count - 1) % (k - 1)], k
