"""Words, non-answers and footers."""

import random
import subprocess
import sys
import unicodedata

import pytest

import findk
from findk.ingest.corpus import read_corpus
from findk.ingest.directory import list_input
from findk.settings import CleanSettings, ReadSettings
from findk.text.cleaning import clean_passages
from findk.text.segmentation import split_corpus
from findk.text.stemming import load_stemmer
from helpers.pipeline import ROOT
from helpers.text import generate_texts, get_content_words, run_cleaning, run_stages


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("It isn't, doesn’t, dont, can`t: Anna's system", "en", "anna system"),
        ("see https://a.example/x?y=1, www.b.example or c.com/page", "en", "see"),
        ("RT @ann: mail bo.b@c.example, @dee #kilns", "en", "mail kilns"),
        ("RT-PCR test", "en", "rt pcr test"),
        ('<p class="x">caf&eacute;&nbsp;tea</p><script>run()</script>&lt;br&gt;', "en", "café tea"),
        ("price <cost and margin> loss", "en", "price cost margin loss"),
        ("C++ or C# on the 3rd e-mail, 10km", "en", "c++ c# mail"),
        ("ﬁre co\u00adoperate ｗｉｄｅ hot\u00a0tea 👍️", "en", "fire cooperate wide hot tea"),
        (unicodedata.normalize("NFD", "L’école et l'état"), "fr", "école état"),
        ("İSTANBUL'da IŞIK ve İncir", "tr", "istanbul ışık incir"),
        ("İSTANBUL IRIS", "en", "istanbul iris"),
        ("किसान खेत में है।", "hi", "किसान खेत"),
        ("乘客的火车，咖啡和iPhone", "zh", "乘客 火车 咖啡 iphone"),
        ("東京でコーヒーを", "ja", "東京 コーヒー"),
        ("ท้องฟ้ามีเมฆดำ", "th", "ท้องฟ้า เมฆ ดำ"),
    ],
)
def test_default_words(text, language, expected):
    assert get_content_words(text, language) == expected.split()


@pytest.mark.parametrize(
    ("changes", "text", "expected"),
    [
        ({"lowercase": False}, "The Kiln kiln", ["Kiln", "kiln"]),
        ({"punctuation": False}, "kiln, e-mail!", ["kiln,", "e-mail!"]),
        ({"punctuation_splits": False}, "e-mail don't", ["email", "dont"]),
        ({"digits": False}, "mp3 in 2020", ["mp3", "2020"]),
        ({"stop_words": False}, "the kiln", ["the", "kiln"]),
        ({"whitespace": False}, "hot\nkiln clay", ["hot␣kiln", "clay"]),
        ({"markup": False}, "<em>@ann</em>", ["em", "ann", "em"]),
        ({"min_word_length": 4}, "hot kiln", ["kiln"]),
        ({"drop_words": ["Battery", "New York"]}, "batteries new york, new car", ["new", "car"]),
        ({"keep_words": ["Not", "R", "covid-19"]}, "not R (COVID-19) x", ["not", "r", "covid-19"]),
    ],
)
def test_each_switch(changes, text, expected):
    assert get_content_words(text, **changes) == expected


def test_the_english_fast_path_gives_snowballs_stems():
    from nltk.stem.snowball import EnglishStemmer

    rng = random.Random(0)
    rules = [value for name, value in vars(EnglishStemmer).items() if name.endswith("_suffixes")]
    endings = [*(ending for rule in rules for ending in rule), *"abcdefghijklmnopqrstuvwxyz", "ll"]
    assert len(endings) > 80
    roots = ["".join(rng.choices("aeiouybcdlnrst", k=rng.randrange(9))) for _ in range(100)]
    words = [root + ending for root in roots for ending in endings]
    assert list(map(load_stemmer("en"), words)) == list(map(EnglishStemmer().stem, words))


def test_records_are_excluded_with_reasons():
    unusable_texts = [
        " \n",
        "?!",
        "it is",
        "[No abstract available]",
        "N/A",
        "<deleted>",
        "www.a.example",
        "zebra",
    ]
    texts = [
        *unusable_texts,
        *["Price"] * 30,
        "[Clay bodies compared]",
        *["No parking"] * 2,
        *generate_texts(30),
    ]
    actual = run_stages(texts)
    assert actual.reasons[:8] == [
        "blank",
        *["no usable words"] * 2,
        *["placeholder"] * 3,
        "no usable words",
        "no word shared with another text",
    ]
    assert set(actual.reasons[8:]) == {""}
    assert (actual.matrix.getnnz(axis=1) > 0).tolist() == [not reason for reason in actual.reasons]
    assert ("N/A", 1) in [(quote.text, quote.count) for quote in actual.cleaned.placeholders]


def test_an_unreadable_file_keeps_its_reason_in_any_unit(tmp_path):
    for number, text in enumerate(generate_texts(6)):
        (tmp_path / f"{number}.txt").write_text(f"{text}. {text}.")
    (tmp_path / "3.pdf").write_bytes(b"%PDF-1.4 cut short")
    corpus = read_corpus(list_input(tmp_path, tmp_path / "out"), ReadSettings())
    passages = split_corpus(corpus, "sentence", "auto", True, True)
    reasons = clean_passages(passages, CleanSettings()).exclusion_reasons
    assert passages.record_indices[reasons != ""].tolist() == [3]
    assert reasons[reasons != ""].tolist() == list(corpus.metadata["unreadable"].values())


NON_ANSWERS = """Did not answer|Skipped|Respondent skipped this question|No comment.|no  comments
|Nothing!|nothing to add, thanks|No, nothing|n/a - none|don’t know|dont know|I do not know|IDK
|Not sure|Prefer not to say|-99|98 = Don't know|-9 Refused|#N/A|Can't think of anything
|Declined to answer|[No comment provided]|[Résumé non disponible]
|(blank)|keine Angabe|Weiß nicht|weiss ich nicht|Je ne sais pas|R.A.S.|Rien a signaler|No sé|NS/NC
|Não sei|Non lo so|n.v.t.
|Nie wiem|Не знаю|无|暂无。|沒有意見|特になし|없음|لا يوجد|Tidak ada|Fikrim yok|ไม่มี"""
ANSWERS = """Nothing works|No complaints|No answer on the phone|Did not answer my calls|No parking
|Nobody knew|Skipped meals|Don't know my password|Not sure about the price|None of the lifts work
|All good|Everything|Refused a refund|99 days late|Keine Parkplätze|Nichts funktioniert
|Nada funciona|Rien ne marche|无法登录|没有停车位|空调|Nan bread
|Declined to refund|[Not happy at all]|[Nicht zufrieden]|Nope|Nice|Nasa|Sank|Price|Dana|Kana"""


def test_non_answers_are_excluded_and_real_answers_are_not():
    missing, real = (texts.replace("\n", "").split("|") for texts in (NON_ANSWERS, ANSWERS))
    reasons = run_cleaning(missing + real)[2].exclusion_reasons
    excluded = [
        text
        for text, reason in zip(missing + real, reasons, strict=True)
        if reason == "placeholder"
    ]
    assert excluded == missing
    assert (
        "placeholder"
        not in run_cleaning(missing, clean={"placeholders": False})[2].exclusion_reasons
    )


def test_a_heavily_duplicated_non_answer_joins_no_theme():
    texts = [f"answer {text}" if i % 2 else text for i, text in enumerate(generate_texts(60))]
    result = findk.fit(texts + ["Did not answer"] * 200, meaning="none", k_max=3)
    assert result.clusters["size"].sum() == 60
    assert set(result.assignments["reason"][60:]) == {"placeholder"}
    assert result.assign(["did not answer."])["reason"].tolist() == ["placeholder"]


@pytest.mark.parametrize("preset", [{}, {"preset": "tm"}])
def test_users_add_to_the_non_answers(preset):
    forms = ["Clay (not shown)", " CLAY  (NOT SHOWN)!", "*clay (not\u00a0shown", "KILN STRASSE."]
    listed = {"non_answers": ["clay (not shown)", "Kiln Straße"]}
    texts = [*forms, "clay (not shown) kiln", *generate_texts(40)]
    result = findk.fit(texts, meaning="none", k_max=3, k_final=2, clean=listed, **preset)
    assert (result.assignments["reason"] == "placeholder").tolist() == [True] * 4 + [False] * 41
    assert (result.assign(forms)["reason"] == "placeholder").all()


def test_keep_words_makes_an_answer_of_a_non_answer():
    actual = run_cleaning(["Nothing.", "Skipped"], clean={"keep_words": ["nothing"]})[2]
    assert actual.exclusion_reasons.tolist() == ["", "placeholder"]


@pytest.mark.parametrize("count", [40, 400])
@pytest.mark.parametrize(
    "footer", ["This message was checked for viruses by our gateway", "Sent from my phone"]
)
def test_a_footer_leaves_the_matrix_as_it_was(count, footer):
    texts = generate_texts(count)
    expected = run_stages(texts)
    actual = run_stages([f"{t}. {footer}" if i % 10 < 3 else t for i, t in enumerate(texts)])
    assert actual.terms == expected.terms
    assert (actual.matrix != expected.matrix).nnz == 0
    listed = [(quote.text, quote.count) for quote in actual.cleaned.footers]
    assert listed == [(footer.lower(), count * 3 // 10)]


@pytest.mark.parametrize(
    "tails", [[""], ["today", "sadly", "again", "monday", "friday", "maybe", "twice"]]
)
def test_stock_phrases_that_are_the_content_stay(tails):
    themes = [
        [" ".join(generate_texts(2, seed)[theme].split()[:7]) for seed in range(8)]
        for theme in (0, 1)
    ]
    texts = [f"{a} {b} {tail}" for t in themes for a in t[:4] for b in t[4:] for tail in tails]
    assert run_stages(texts).passages.normalized_texts.to_pylist() == texts


def test_the_stages_import_neither_pandas_nor_scikit_learn():
    script = """
import sys, findk.text.segmentation, findk.text.cleaning, findk.text.tfidf
print(sorted({"pandas", "sklearn", "scipy.stats"} & set(sys.modules)))
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT / "scripts")
    assert output.strip() == b"[]"


def test_several_processes_give_the_same_words():
    rng = random.Random(0)
    texts = [" ".join("".join(rng.choices("aeinrst", k=8)) for _ in range(50)) for _ in range(800)]
    serial, parallel = (run_cleaning(texts, threads, language="en")[2].tokens for threads in (1, 3))
    assert (serial.surface_forms, serial.stems) == (parallel.surface_forms, parallel.stems)
    assert serial.token_ids.tolist() == parallel.token_ids.tolist()
