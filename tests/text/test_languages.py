"""Finding languages, and their stop words. The sentences here are model-written."""

import gettext
import re
from pathlib import Path

import numpy as np
import pytest

from helpers.text import CHINESE, ENGLISH, GERMAN, get_content_words, run_cleaning, run_stages


def get_languages(cleaned):
    return [cleaned.languages[index] for index in cleaned.language_indices]


def test_a_mixed_corpus_gets_each_texts_stop_words():
    actual = run_stages([*ENGLISH, *GERMAN, "war and the soup"], tfidf={"min_df": 1})
    assert get_languages(actual.cleaned) == ["en"] * 4 + ["de"] * 4 + ["en"]
    assert not {"the", "der", "und"} & set(actual.terms)
    assert actual.matrix[:, actual.terms.index("war")].nonzero()[0].tolist() == [8]


def test_a_short_text_goes_by_its_script():
    cleaned = run_cleaning([*ENGLISH, *CHINESE, "火车"], language=["en", "zh"])[2]
    assert get_languages(cleaned) == ["en"] * 4 + ["zh"] * 6


def test_short_texts_are_not_scattered():
    short = ["pasta", "menu", "taxi fare", "hotel", "pizza via app", "radio", "salsa", "café latte"]
    assert get_languages(run_cleaning(ENGLISH + short)[2]) == ["en"] * 12


@pytest.mark.parametrize("language", ["cy", "ku"])
def test_a_language_without_a_fit_list_still_gives_terms(language):
    actual = run_stages(["trên hwyr iawn", "trên llawn", "cawl oer"], language=language)
    assert "trên" in actual.terms
    assert "clean.drop_words" in actual.cleaned.warnings[0]


def test_indonesian_is_not_taken_for_malay():
    subjects = [
        "Harga barang",
        "Pengiriman paket",
        "Pelayanan toko",
        "Aplikasi ini",
        "Masalah saya",
    ]
    remarks = ["sangat lama dan tidak jelas", "tidak sesuai dengan pesanan", "baik untuk keluarga"]
    actual = run_stages([f"{subject} {remark}" for subject in subjects for remark in remarks])
    assert actual.cleaned.languages == ["id"]
    assert {"masalah", "lama", "keluarga"} <= set(actual.terms)
    assert not {"dan", "untuk", "dengan"} & set(actual.terms)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("zh", "這個價格對我們來說還是沒有優惠", "價格 沒有優惠"),
        ("zh", "这个价格对我们来说还是没有优惠", "价格 没有优惠"),
        ("de", "Fuer uns waere das ueber Uber, für sie koennte", "waere uber"),
        ("ro", "Și în această lună prețul este după şi fără", "lună prețul"),
        ("ur", "یہ کھانا بہت اچھا ہے اور قیمت کی", "کھانا اچھا قیمت"),
        ("ar", "إن الخدمة في هذا الفندق أو إلى الى وهذه زيارة", "الخدمة الفندق زيارة"),
        ("pl", "Przez to tylko cena oraz jakość, które się byly", "cena jakość"),
        ("tr", "Bu kaynak çok iyi ve su icin", "kaynak iyi su"),
        ("cs", "Design a email jsou pozdě, ale byt může být", "design email pozdě byt"),
        ("el", "Αυτό είναι όταν η τιμή δεν έχει", "τιμή"),
        ("lt", "Aš iš už kaina", "kaina"),
        ("hu", "Az első ár előtt", "ár"),
        ("ko", "배송 시간 그리고 아이 있습니다", "배송 시간 아이"),
    ],
)
def test_stop_words_go_and_content_stays(language, text, expected):
    assert get_content_words(text, language) == expected.split()


def read_translations(locale):
    actual = set()
    for name in ("coreutils", "glib20", "gtk20", "apt"):
        path = Path("/usr/share/locale", locale, "LC_MESSAGES", f"{name}.mo")
        if path.exists():
            with path.open("rb") as file:
                actual |= set(gettext.GNUTranslations(file)._catalog.values())
    return sorted(text for text in actual if 30 < len(text) < 200 and not re.search("[%=-]", text))


@pytest.mark.parametrize(
    "locale",
    "bg ca cs da de el es fr hu id it ja ms nl pl pt ro ru sk sv tr uk zh_TW".split(),  # noqa: SIM905
)
def test_real_text_is_recognised_and_its_list_fits_it(locale):
    texts = read_translations(locale)
    if len(texts) < 200:
        pytest.skip("needs the system's translations")
    cleaned = run_cleaning(texts[:: len(texts) // 200], clean={"min_word_length": 1})[2]
    assert cleaned.languages == [locale[:2]]
    assert 0.15 < 1 - np.mean(cleaned.tokens.get_content_mask()) < 0.6
