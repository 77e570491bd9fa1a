"""Repairs, and what is taken out of a text before it is cleaned and embedded."""

import json
import random
import time

import pandas as pd
import pyarrow as pa
import pytest

import findk
from findk.ingest.corpus import read_corpus
from findk.ingest.directory import list_input
from findk.settings import ReadSettings
from findk.text.normalization import PreprocessingConfig
from findk.text.segmentation import split_texts
from helpers.pipeline import ROOT
from helpers.text import generate_texts, run_stages

CONFIG = PreprocessingConfig(languages=["en"], strip_markup=True)
EXPORTS = ROOT.parent / "shared/exports"
BODY = "The kiln cracked."


def normalize_text(text, config=CONFIG):
    actual = split_texts(pa.array([text], pa.large_string()), "text", config)
    assert actual.texts.to_pylist() == [text]
    return " ".join(actual.normalized_texts[0].as_py().split())


@pytest.mark.parametrize(
    "text", ["It didn’t help", "Größe für Äpfel", "Не работает вход", "火车晚点了", "très déçu 😡"]
)
def test_any_encoding_of_a_text_is_undone(text):
    data = text.encode()
    forms = [
        data.decode("latin-1"),
        data.decode("latin-1").encode().decode("latin-1"),
        repr(data),
        json.dumps(text)[1:-1],
        json.dumps(json.dumps(text)[1:-1])[1:-1],
        "".join(c if c.isascii() else f"&amp;#{ord(c)};" for c in text),
        "".join(c if c.isascii() else f"<U+{ord(c):04X}>" for c in text),
        "".join(chr(byte) if byte < 128 else f"={byte:X}" for byte in data),
    ]
    assert list(map(normalize_text, forms)) == [text] * len(forms)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It didnâ€™t fit, naïve", "It didn’t fit, naïve"),
        ("It didn‚Äôt fit", "It didn’t fit"),
        (r"late\nparcel\r\nlost\tvan\\ndepot_x000D_gone", "late parcel lost van depot gone"),
        (r"See C:\temp\new.\nIt fails", r"See C:\temp\new. It fails"),
        (
            "irri-\ngation, elec- \r\n trolyte, pan\u00ad\ncreas",
            "irrigation, electrolyte, pancreas",
        ),
        ("irri- gation is irrigation", "irrigation is irrigation"),
        ("well-\nknown pre-\nand post-war", "well-known pre- and post-war"),
        ("a patient in patient-\ncentred care", "a patient in patient-centred care"),
        ("It broke.\nThanks\nbut it still fails", "It broke. but it still fails"),
        ("Kilns\n© 2016 Halden Ltd. They crack.", "Kilns They crack."),
        ("Es brennt. Danke\nDer Ofen raucht.", "Es brennt. Der Ofen raucht."),
        ("<p>Tea &amp; cake</p> https://a.example/b", "Tea & cake"),
    ],
)
def test_damage_is_repaired(text, expected):
    assert normalize_text(text) == expected


@pytest.mark.parametrize(
    "frame",
    [
        "{} © 2019 Northfield B.V. All rights reserved.",
        "{} Copyright © 2012 The Authors. Published by Halden Inc.",
        "{} (c) 2004 Halden Periodicals, Inc.",
        "{} Crown Copyright © 2008.",
        "© 2016 Northfield Ltd.{}",
        "© 2016, The Author(s). {}",
        "{} This article is protected by copyright. All rights reserved.",
        "{} (PsycInfo Database Record (c) 2020 APA, all rights reserved)",
        "{} [ABSTRACT FROM AUTHOR] Copyright of Kilns is the property of its publisher.",
        "h2. {{color:#de350b}}{}{{color}} !shot 1.png|width=20! [~accountid:5b1] [^log.txt]",
        "{{code:java}}{}{{code}} [cid:image001.png@01D2] :slightly_frowning_face: <@U12AB|ann>",
        "[quote=ann]{}[/quote] ![screen shot](https://a.example/b.png)",
        "Hi team,\n\n{}\n\nKind regards,\nOrla Quenby\nHead of Sales\n+44 20 7946 0000",
        "Dear Sir or Madam, {} Thanks in advance, Orla",
        "Hello Tam! I hope this email finds you well. {}\nBest,\nOrla\n\nSent from my iPhone",
        "Good morning\n{}\nThank you.",
        "Hello, Tam,\r\n{}\r\nCheers\r\nOrla\r\n",
        "Sehr geehrte Damen und Herren,\n{}\nMit freundlichen Grüßen\nOrla Quenby",
        "Bonjour,\n{}\nCordialement,\nOrla",
        "您好，{}\n谢谢！",
        "On Mon, 4 Mar 2024 at 10:19, Tam Vesk <t@example.org> wrote:\n{}",
        "-----Original Message-----\nFrom: Tam Vesk\nSent: Monday\nTo: Orla\nSubject: {}",
        "3/1/24, 1:10\u202fPM - Orla Quenby: {}",
        "[01.03.24, 13:10:05] orla q.: {}",
        "[10:32] Orla: {}",
        "(10:32:11 AM) Visitor 4411: {}",
        "10:32:11 From Orla Quenby to Everyone: {}",
        "Orla Quenby (10:32): {}",
        "Orla Quenby  10:32 AM\n{}",
        "Customer: {}",
        "2024-03-01T10:32:11Z orla: {}",
        "Mar 1, 2024 10:32 AM Orla: {}",
        "Abstract: {}",
        "{} Published by Halden Ltd.",
        "Tam Vesk wrote:\n> Bring a blanket.\n>\n> 5 of us come.\n\n{}",
        "{}\n\nAm 04.03.2024 schrieb Tam Vesk:\n> Bring eine Decke.\n>> Wann?",
        "{}\r\n\r\nOn Mon, 4 Mar 2024, Tam Vesk\r\n<t@example.org> wrote:\r\n\r\n> Bring tea.",
        "Tam Vesk 写道：\n> 带毯子\n{}\n> 什么时候",
        "{}\n-----Original Message-----\nFrom: Tam\nSent: Monday\nTo: Orla\n\nBring a blanket.",
        "{}\n\n-- \nOrla Quenby\nwe make pots for the whole family.\n",
        "{}\n--\nOrla Quenby\nHalden Ltd\n\nTam wrote:\n> Bring a blanket.",
        "XX/XX/XXXX XXXX {} [REDACTED] xx/xx/2023 [NAME_1]",
        "Dear Dr. Vesk: {} Kind Regards Orla Quenby Senior Manager Halden Ltd Tel 0123",
        "hi team, {} thanks, orla",
        "Hi,<br>{}<br><br>Regards,<br>Orla",
    ],
)
def test_framing_is_removed(frame):
    text = frame.format(BODY)
    assert normalize_text(text).rstrip(" (") == BODY
    sentences = split_texts(pa.array([text], pa.large_string()), "sentence", CONFIG)
    assert " ".join(sentences.normalized_texts.to_pylist()).rstrip(" (").split() == BODY.split()


@pytest.mark.parametrize(
    "text",
    [
        "BACKGROUND: Clay. MATERIALS AND METHODS: Fire. RESULTS: Ash. CONCLUSION(S): Glaze.",
        "Purpose – Clay. Design/methodology/approach – Fire. Findings – Ash. Value – Glaze.",
        "Background Clay. MethodsFire. Results\nAsh. Conclusions. Glaze.",
        "AIM Clay. MAIN RESULTS AND THE ROLE OF CHANCE: Fire. RESULTS Ash. OUR ADVICE: Glaze.",
        "Orla: Clay.\nTam Vesk: Fire.\nOrla: Ash.\nTam Vesk: Glaze.",
        "[9:01] Orla: Clay. [9:02] Tam: Fire. [9:02] Orla: Ash. [9:05] Tam: Glaze.",
    ],
)
def test_labels_and_speakers_are_removed(text):
    assert normalize_text(text) == "Clay. Fire. Ash. Glaze."


@pytest.mark.parametrize(
    "text",
    [
        "Hello Fresh boxes came late, and cold",
        "Hi-fi sound. Dear prices, rude staff",
        "It works. Thanks to the nurses I can walk",
        "Thanks!\nThe app crashes at the start",
        "Thank you",
        "Hello!",
        "Results: never came. The methods were poor",
        "Design: ugly. Price: high",
        "Copyright law is unfair. Copyright holders win",
        "Kilnmaster© crashes (a) in 2009, (b) later, (c) 2010 too",
        "We came at 10:30: nobody was there",
        "From: Leeds\nand back",
        r"Open C:\new\table or set $\nu = \theta \times 2$",
        "good- very helpful staff, AT&T, x=A1",
        "SÃO PAULO, À bientôt, château, «café» √2",
        "(a) The bus is late. (b) The road is bad. (c) The library is shut.",
        "(a) Late. (b) Bad. (c) 2010 was worse.",
        "I liked it. Published by Halden, the book fell apart in a week.",
        "We waited\n>5 hours",
        "It broke.\n--\nThen it broke again.",
        "> Only a quote\n> and no reply",
        "XX chromosomes, size XXL",
        "Use {name} and a[i]! Great!",
    ],
)
def test_ordinary_text_is_unchanged(text):
    assert normalize_text(text) == " ".join(text.split())


def test_a_forwarded_message_is_kept():
    header = "---------- Forwarded message ---------\nFrom: Tam\nDate: Monday\nTo: Orla\n"
    assert normalize_text(f"See this.\n{header}\n{BODY}") == f"See this. {BODY}"
    assert normalize_text(f"FYI\nFrom: Tam\nSent: Monday\nTo: Orla\n\n{BODY}") == f"FYI {BODY}"


@pytest.mark.parametrize(
    "template",
    [
        "### What happened\n{}\n\n### Was ist passiert?\n{}",
        "**What happened**\n{}\n**Next step:** {}",
        "## 🐛 What happened\n{}\n2. Next step: {}",
        "What happened: {}. Next step: {}",
        "What happened\n{}\n\nNext step\n{}",
        "{}\n{}\n\nOrla Quenby\nHalden Ltd",
    ],
)
def test_template_lines_are_removed_from_new_texts_too(template):
    bodies = list(zip(generate_texts(30), generate_texts(30, seed=1), strict=True))
    passages = run_stages([template.format(*pair) for pair in bodies]).passages
    actual = [text.replace(".", "").split() for text in passages.normalized_texts.to_pylist()]
    assert actual == [" ".join(pair).split() for pair in bodies]
    new_text = normalize_text(template.format("a", "b"), passages.preprocessing)
    assert new_text.replace(".", "") == "a b"


def test_a_frequent_answer_is_no_heading():
    texts = [
        f"Team\n{'Billing' if index % 2 else 'Sales'}\nDetails\n{text}"
        for index, text in enumerate(generate_texts(30))
    ]
    assert run_stages(texts).passages.preprocessing.template_lines == ["Details", "Team"]


def test_the_presets_repair_nothing():
    texts = [f"Hi team,\\n{text} didnâ€™t. Thanks" for text in generate_texts(30)]
    for preset in ("notebook", "tm"):
        passages = run_stages(texts, preset=preset).passages
        assert passages.normalized_texts is passages.texts


def test_repairs_take_linear_time():
    rng = random.Random(0)
    pieces = ["Hi", "Thanks", "Orla", "10:30", "1/2/24", "©", "(c) 2010", "Results:", "a-", "\\n"]
    pieces += ["{code", "![", ".png!", "From:", "To:", "On", "wrote:", " ", " ", "\n", ".", "Ã©"]
    texts = ["".join(rng.choices(pieces, k=20_000)), *(piece * 20_000 for piece in pieces)]
    texts = [f"Hi [10:30] Orla: {{code}} a-\nbc. Results: {text} © 2010.\nThanks" for text in texts]
    started = time.process_time()
    split_texts(pa.array(texts, pa.large_string()), "sentence", CONFIG)
    assert time.process_time() - started < 20  # minutes, if any pattern were quadratic


def test_a_footer_is_not_embedded_and_new_texts_lose_it_too():
    footer = " - Kiln & Rail Weekly, the paper that's read by 9 in 10"
    texts = [text.capitalize() + "?" for text in generate_texts(200)]
    actual = run_stages([text + footer * (i % 10 < 3) for i, text in enumerate(texts)]).passages
    assert [text.rstrip() for text in actual.normalized_texts.to_pylist()] == texts
    assert normalize_text(BODY + footer.upper(), actual.preprocessing) == BODY


def test_the_sentences_of_a_footer_are_excluded():
    footer = "Save paper. Do not print this message unless you must."
    texts = [
        f"{text.capitalize()}. {footer * (i % 3 == 0)}" for i, text in enumerate(generate_texts(90))
    ]
    actual = run_stages(texts, unit="sentence")
    excluded = [text for text, reason in zip(actual.texts, actual.reasons, strict=True) if reason]
    assert " ".join(excluded) == " ".join([footer] * 30)
    assert set(actual.reasons) == {"", "no usable words"}


@pytest.mark.parametrize("path", sorted(EXPORTS.glob("*/case.json")), ids=lambda p: p.parent.name)
def test_exports_have_no_junk_among_their_top_terms(path, tmp_path):
    case = json.loads(path.read_text())
    if "terms_absent" not in case:
        pytest.skip("not about top terms")
    texts = read_corpus(
        list_input(path.parent / case["input"], tmp_path), ReadSettings()
    ).texts.to_pylist()
    result = findk.fit(pd.Series(texts), meaning="none", k_max=4)
    terms = {term for cell in result.clusters["top_terms"] for term in cell.split(", ")}
    assert not terms & set(case["terms_absent"])
    words = {word for term in terms for word in term.split()}
    assert words & set(case.get("terms_any", words))
    assert result.assignments["cluster"].count() == case["clustered"]
    assert result.assignments["text"].tolist() == texts
