"""The permutation tests of structure."""

import pytest

from helpers.clustering import (
    SAMPLE_TEXTS,
    fit_without_embeddings,
    generate_planted_topics,
    permute_words,
)


@pytest.mark.parametrize("size", [30, 60, 100, 360])
def test_permuted_text_has_no_structure(size):
    for seed in range(3):
        texts = permute_words(SAMPLE_TEXTS.sample(size, random_state=seed), seed)
        assert fit_without_embeddings(texts, k_max=6).summary["verdict"] == "none"


def test_small_corpus_with_topics_has_structure():
    texts, _ = generate_planted_topics(3, 10, 0.6)
    assert fit_without_embeddings(texts, k_max=6).summary["verdict"] != "none"
