"""Negations, codes, acronyms and misspellings, in a fit and in saved models."""

import pyarrow as pa
import pytest

import findk
from findk.model.persistence import load_model
from findk.text.negation import get_negators
from findk.text.normalization import normalize_texts
from findk.text.stop_words import SHORT_LIST_LANGUAGES
from helpers.pipeline import ROOT
from helpers.text import generate_texts, get_content_words, run_cleaning, run_stages


def learn_lexicon(phrases, **options):
    texts = [f"{phrase} {text}" for phrase in phrases for text in generate_texts(4)]
    return run_cleaning(texts, language="en", **options)[2].lexicon


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("Staff were not at all helpful", "en", ["staff", "not helpful"]),
        ("It didn’t help, doesnt work, cannot print", "en", ["not help", "not work", "not print"]),
        ("No parking, and it never came", "en", ["no parking", "never came"]),
        ("No, parking is fine", "en", ["parking", "fine"]),
        ("Not only fast but cheap", "en", ["fast", "cheap"]),
        (
            "nicht sehr freundlich. Funktioniert nicht",
            "de",
            ["nicht freundlich", "funktioniert nicht"],
        ),
        ("Ce n'est pas propre", "fr", ["pas propre"]),
        ("не работает", "ru", ["не работает"]),
        ("temiz değil", "tr", ["temiz değil"]),
        ("不满意", "zh", ["不满意"]),
        ("No.", "en", ["no"]),
        ("Non", "fr", ["non"]),
    ],
)
def test_a_negated_word_is_shown_with_its_negator(text, language, expected):
    assert get_content_words(text, language) == expected


def test_languages_with_a_short_stop_list_have_negators():
    assert all(map(get_negators, SHORT_LIST_LANGUAGES))


def test_only_a_recurring_negation_is_a_separate_term():
    texts = ["clay did not help", "kiln never helps", "bus isn't helping", "clay not cheap"]
    terms = run_stages([*texts, "cheap kiln", "cheap help", "bus help"], language="en").terms
    assert terms == ["bus", "cheap", "clay", "help", "kiln", "never helps"]


def test_codes_and_labeled_numbers_are_learned_and_quantities_are_not():
    codes = ["5G", "2FA-login", "B12,", "Error 404.", "route 17 is"]
    quantities = ["3rd", "10km", "waited 20 minutes", "March 15,", "summer 2020.", "paid 3.50."]
    assert learn_lexicon(codes + quantities).codes == ["17", "2fa", "404", "5g", "b12"]


def test_acronyms_are_learned_and_emphasis_is_not():
    phrases = ["ask IT for", "the WHO says", "is NOT a", "I HATE ALL OF", "at 9 AM with"]
    assert learn_lexicon(phrases).acronyms == ["IT", "WHO"]


def test_rare_misspellings_are_folded_and_real_neighbors_are_not():
    texts = [f"economy section contract {text}" for text in generate_texts(20)]
    texts += ["ecomony", "ecomomy", "econmy", "suction", "contact"]
    corrections = run_cleaning(texts, language="en")[2].lexicon.corrections
    assert corrections == {typo: ["economy", "economi"] for typo in texts[20:23]}


@pytest.mark.parametrize("preset", ["notebook", "tm"])
def test_the_presets_learn_no_lexicon(preset):
    assert learn_lexicon(["5G is not good"], preset=preset) is None


def test_each_cluster_shows_its_own_form_of_a_stem():
    texts = generate_texts(60)
    texts[:40:2] = [f"{text}. Animation" for text in texts[:40:2]]
    texts[1] += ". Animals" * 30
    result = findk.fit(texts, meaning="none", k_max=3, k_final=2, describe={"top_terms": 40})
    (clay_terms,) = (terms for terms in result.clusters["top_terms"] if "kiln" in terms)
    assert "animation" in clay_terms
    assert "animals" not in clay_terms


def test_a_saved_model_cleans_as_the_fit_did(tmp_path):
    phrases = ["economy", "our IT", "economy not helpful", "economy 5G", "error 404"]
    texts = [
        f"## Problem\n{phrases[index % 5]}.\n## Impact\n{text}"
        for index, text in enumerate(generate_texts(30))
    ]
    findk.fit([*texts, "ecomony"], meaning="none", k_max=3).save(tmp_path / "out")
    vectorizer = load_model(tmp_path / "out/model").vectorizer
    new_texts = pa.array(["## Problem\nIT: ecomony 5g, 404 and 405 aren't helpful"])
    row = vectorizer.transform(normalize_texts(new_texts, vectorizer.preprocessing))
    terms = [vectorizer.terms[column] for column in row.tfidf_matrix.indices]
    assert terms == ["404", "5g", "IT", "economy", "not helpful"]
    assert row.known_fractions.tolist() == [1]


def test_a_model_of_format_2_cleans_as_it_did():
    (path,) = (ROOT / "tests/models/2").rglob("vectoriser.json")
    vectorizer = load_model(path.parent).vectorizer
    texts = ["not warm XXXX\n> quote", "Kiln. (c) The library", "Declined to pay", "[Not happy]"]
    normalized_texts = normalize_texts(pa.array(texts, pa.large_string()), vectorizer.preprocessing)
    tokens, _, reasons = vectorizer.clean_texts(normalized_texts, 1)
    words = [tokens.surface_forms[index] for index in tokens.token_ids]
    assert words == ["not", "warm", "xxxx", "quote", "kiln"]
    assert reasons.tolist() == ["", "", "placeholder", "placeholder"]
