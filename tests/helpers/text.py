"""Texts for the other text tests, and a short way through the public stages."""

import random
from types import SimpleNamespace

from findk.configuration import resolve_settings
from findk.ingest.corpus import read_data
from findk.text.cleaning import clean_passages
from findk.text.segmentation import split_corpus
from findk.text.tfidf import build_document_term_matrix

THEMES = [
    "clay kiln glaze wheel potter bowl vase slip firing studio mug handle crack ash brush shelf",
    "train ticket platform delay fare seat carriage driver signal track station bridge tunnel bus",
]
ENGLISH = [
    "The train was late again and we missed the connection to the coast.",
    "There were no seats on the train, so the children had to stand.",
    "The soup in the canteen was cold and the bread was stale.",
    "I would like the canteen to serve a warm soup every day.",
]
GERMAN = [
    "Der Zug war wieder zu spät und wir haben den Anschluss verpasst.",
    "Im Zug gab es keine Plätze, also mussten die Kinder stehen.",
    "Die Suppe in der Kantine war kalt und das Brot war alt.",
    "Ich möchte, dass es in der Kantine jeden Tag eine warme Suppe gibt.",
]
CHINESE = [
    "乘客在车站等火车",
    "火车很快到达车站",
    "乘客喜欢坐火车",
    "咖啡里加了牛奶",
    "牛奶和咖啡很香",
]


def generate_texts(count, seed=0):
    """Return distinct texts that alternate between the two themes."""
    rng = random.Random(seed)
    vocabularies = [[*theme.split(), "the", "and", "with"] for theme in THEMES]
    return [" ".join(rng.choices(vocabularies[index % 2], k=10)) for index in range(count)]


def run_cleaning(texts, threads=1, **options):
    settings = resolve_settings([options])
    corpus, clean = read_data(texts, settings.read_settings), settings.clean
    passages = split_corpus(
        corpus, settings.unit, settings.language, clean.markup, clean.boilerplate
    )
    return settings, passages, clean_passages(passages, clean, threads)


def get_content_words(text, language="en", **clean):
    tokens = run_cleaning([text], language=language, clean=clean)[2].tokens
    return [tokens.surface_forms[index] for index in tokens.token_ids if tokens.stems[index]]


def run_stages(texts, threads=1, **options):
    settings, passages, cleaned = run_cleaning(texts, threads, **options)
    term_matrix = build_document_term_matrix(cleaned, settings.tfidf, has_embeddings=False)
    return SimpleNamespace(
        passages=passages,
        cleaned=cleaned,
        term_matrix=term_matrix,
        texts=passages.texts.to_pylist(),
        terms=term_matrix.terms,
        matrix=term_matrix.get_passage_matrix(),
        reasons=term_matrix.exclusion_reasons.tolist(),
    )
