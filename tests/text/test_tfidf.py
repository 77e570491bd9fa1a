"""Documents, pruning, weights, the vectorizer and top terms."""

import random

import numpy as np
import pyarrow as pa
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from findk.describe.top_terms import TermRanker
from findk.errors import UserError
from findk.legacy.models import Format1Vectorizer
from findk.settings import CleanSettings, DescribeSettings, TfidfSettings
from findk.text.normalization import PreprocessingConfig
from findk.text.segmentation import split_texts
from findk.text.vectorizer import Vectorizer
from helpers.text import CHINESE, ENGLISH, GERMAN, generate_texts, run_stages


def generate_mixed_texts():
    texts = [t + ". Sent from my phone" * (i % 3 == 0) for i, t in enumerate(generate_texts(60))]
    return [*texts, *texts[:9], *GERMAN, *ENGLISH, *CHINESE, "", "n/a", "the", "zebra"]


def test_default_weights_are_scikit_learns_sublinear_ones():
    texts = generate_texts(50)
    actual = run_stages(texts, clean={"stem": False, "stop_words": False})
    reference = TfidfVectorizer(sublinear_tf=True, min_df=2, max_df=0.9)
    np.testing.assert_allclose(
        actual.matrix.toarray(), reference.fit_transform(texts).toarray(), atol=1e-6
    )
    assert actual.matrix.dtype == np.float32


def test_a_stem_shows_its_most_frequent_spelling():
    actual = run_stages(["batteries charged", "batteries charging", "battery charging van"])
    assert actual.terms == ["batteries", "charging", "van"]


def test_retweets_change_no_document():
    texts = generate_texts(50)
    expected = run_stages(texts)
    copies = [f"RT @user{i}: {texts[3].upper()} https://t.example/{i}" for i in range(60)]
    actual = run_stages([*texts, *copies, "RT " + texts[4]])
    assert (actual.term_matrix.counts != expected.term_matrix.counts).nnz == 0
    assert (actual.matrix[:50] != expected.matrix).nnz == 0
    document_indices = actual.term_matrix.document_indices
    assert document_indices[50:].tolist() == document_indices[[3] * 60 + [4]].tolist()
    assert actual.term_matrix.duplicate_counts[document_indices[:5]].tolist() == [1, 1, 1, 61, 2]


def build_vectorizer(actual):
    return Vectorizer.from_fit(actual.cleaned, actual.term_matrix)


def vectorize_texts(texts, model):
    return model.transform(
        split_texts(
            pa.array(texts, pa.large_string()), "text", model.preprocessing
        ).normalized_texts
    )


@pytest.mark.parametrize(("seed", "padding"), [(0, 0), (1, 0), (2, 3000)])
def test_row_order_and_threads_change_nothing(seed, padding):
    """Padded, the corpus is several of the blocks that it is read and hashed in."""
    texts = [
        text + " extraordinarily unquestionably" * padding for text in generate_texts(100, 7)
    ] + generate_mixed_texts()
    first = run_stages(texts)
    order = np.random.default_rng(seed).permutation(len(texts))
    second = run_stages([texts[i] for i in order], threads=3)
    np.testing.assert_equal(vars(build_vectorizer(second)), vars(build_vectorizer(first)))
    assert second.cleaned.footers == first.cleaned.footers
    assert second.cleaned.placeholders == first.cleaned.placeholders
    assert (second.term_matrix.counts != first.term_matrix.counts).nnz == 0
    assert (
        second.term_matrix.document_indices.tolist()
        == first.term_matrix.document_indices[order].tolist()
    )


@pytest.mark.parametrize(
    ("preset", "tfidf"),
    [("default", {}), ("default", {"ngram_range": [1, 2]}), ("notebook", {}), ("tm", {})],
)
def test_the_vectorizer_gives_texts_their_own_rows_back(preset, tfidf):
    texts = generate_mixed_texts()
    actual = run_stages(texts, preset=preset, tfidf=tfidf)
    model = build_vectorizer(actual)
    rows, reasons, *_ = vectorize_texts(texts, model)
    np.testing.assert_allclose(rows.toarray(), actual.matrix.toarray(), atol=1e-15)
    assert list(map(bool, reasons)) == list(map(bool, actual.reasons))
    for record in [0, 1, *range(69, len(texts))]:
        assert (vectorize_texts([texts[record]], model).tfidf_matrix != rows[record]).nnz == 0
    assert vectorize_texts([], model).tfidf_matrix.shape == (0, len(actual.terms))


def test_a_model_of_format_1_keeps_counting_its_own_terms():
    terms = ["ahnung", "fuer", "hallo"]  # today a non-answer, a stop word and a greeting
    settings = CleanSettings(stem=False), PreprocessingConfig(["de"], False), TfidfSettings()
    model = Format1Vectorizer(*settings, {term: term for term in terms}, terms, np.ones(3), [])
    rows, reasons, *_ = model.transform(pa.array(["Keine Ahnung", "fuer", "Hallo, Zug", "n/a"]))
    assert rows.toarray().tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]]
    assert reasons.tolist() == ["", "", "", "placeholder"]


@pytest.mark.parametrize("copies", [1, 10])
def test_three_distinct_texts_are_enough(copies):
    third = "clay pots" if copies == 1 else "bread oven"
    actual = run_stages(["clay kiln", "train fare", third] * copies)
    assert len(actual.term_matrix.first_passage_indices) == 3
    assert set(actual.reasons) == {""}


def test_a_majority_theme_keeps_its_word_and_a_universal_word_is_listed():
    texts = [f"survey {'price ' * (i < 40)}{text}" for i, text in enumerate(generate_texts(50))]
    actual = run_stages(texts)
    assert "price" in actual.terms
    assert actual.term_matrix.too_common_terms == ["survey"]
    assert "survey" in run_stages(texts, clean={"keep_words": ["Survey"]}).terms


@pytest.mark.parametrize(
    ("texts", "tfidf", "message"),
    [
        (["it is", "we were", ""], {}, "usable words"),
        (["it is", "we were", ""], {"keep_empty": True}, "usable words"),
        (["otter badger", "falcon walrus", "beetle"], {}, "No word occurs in more than one"),
        (["clay kiln"] * 5, {}, "distinct"),
        (["clay kiln"] * 5, {"fold_duplicates": False}, "distinct"),
        (["clay kiln"], {}, "distinct"),
        (["clay kiln", "clay pot"], {"min_df": 3}, "tfidf.min_df"),
        (["clay", "kiln"], {"min_df": 1, "ngram_range": [3, 3]}, "No word is left"),
    ],
)
def test_unclusterable_corpora_are_refused(texts, tfidf, message):
    with pytest.raises(UserError, match=message):
        run_stages(texts, language="en", tfidf=tfidf)


def test_harsh_pruning_is_warned_of():
    texts = [f"w{i} x{i} {['', 'clay', 'kiln'][i % 3]}" for i in range(60)]
    warnings = list(run_stages(texts, preset="notebook").term_matrix.list_warnings())
    assert "only 2 terms" in warnings[0] and "20 of 60" in warnings[1]
    assert all("tfidf.min_df" in warning for warning in warnings)


def get_top_terms(actual, labels, count=5, rank="distinctive"):
    settings = DescribeSettings(top_terms=count, rank_terms=rank)
    ranker = TermRanker(actual.passages, actual.cleaned.tokens, actual.term_matrix, settings)
    return ranker.rank_terms(np.array(labels)[actual.term_matrix.first_passage_indices] - 1)


def test_distinctive_terms_are_real_phrases_without_repeats():
    rng = random.Random(0)
    money = ["interest rates", "Bank of England", "rate", "economy", "economic", "report"]
    sport = ["goals", "goal", "goals", "keeper", "report", "pitch"]
    texts = [
        ". ".join([*rng.sample(theme, 5), filler])
        for filler in generate_texts(20)
        for theme in (money, sport)
    ]
    actual = run_stages(texts, clean={"boilerplate": False})
    first, second = get_top_terms(actual, [1, 2] * 20, 3)
    assert set(first) - {"economy", "economic"} == {"interest rates", "bank of england"}
    assert set(second) == {"goals", "keeper", "pitch"}


def test_chinese_terms_are_words():
    first, second = get_top_terms(run_stages(CHINESE), [1, 1, 1, 2, 2], 2)
    assert first[0] == "火车" and set(second) == {"咖啡", "牛奶"}


def test_a_cluster_that_the_sample_misses_still_gets_terms(monkeypatch):
    monkeypatch.setattr("findk.describe.top_terms.MAX_SAMPLE_DOCUMENTS", 10)
    texts = [*generate_texts(200), "comet orbit", "comet tail orbit"]
    actual = run_stages(texts, tfidf={"fold_duplicates": False})
    assert get_top_terms(actual, [1] * 200 + [2] * 2, 2)[1] == ["comet", "orbit"]


def test_centroid_terms_are_the_heaviest_of_the_mean_row():
    actual = run_stages(generate_texts(40), preset="tm")
    for index, listed in enumerate(get_top_terms(actual, [1, 2] * 20, 5, "centre")):
        centroid = actual.matrix[index::2].toarray().mean(axis=0)
        assert listed == [actual.terms[i] for i in np.argsort(-centroid)[:5]]
