"""Paragraphs and sentences."""

import random
import textwrap
import time

import pytest

from findk.ingest.corpus import read_data
from findk.settings import ReadSettings
from findk.text.segmentation import split_corpus

SENTENCES = [
    "The ward was clean and Dr. Smith explained the plan to Mrs. J. Brown in detail.",
    "We waited approx. three hours in London, e.g. for room No. 4, though.",
    "Parking cost 3.50 an hour and nobody told us where to pay!",
]
PARAGRAPH = " ".join(SENTENCES)


def split_into_passages(texts, unit, language="en"):
    return split_corpus(read_data(texts, ReadSettings()), unit, [language], True, True)


def get_passages(text, unit, language="en"):
    return [
        " ".join(piece.split())
        for piece in split_into_passages([text], unit, language).texts.to_pylist()
    ]


@pytest.mark.parametrize(
    ("language", "gap", "expected"),
    [
        ("en", " ", SENTENCES),
        ("en", " ", ["😀 good staff.", "long wait.", "why?", "So did I.", "We left :)"]),
        ("en", " ", ['"Why?" she asked.', "See https://a.example/b?c=1 now.", "Well... it works"]),
        ("en", " ", ["1. price", "2. rude staff", "3) the wait"]),
        ("en", " ", ["We went to A&E.", "Most had left."]),
        ("en", "", ["Good food.", "Bad service."]),
        ("en", "\n", ["too dear", "slow delivery", "rude staff"]),
        ("en", "\r\n", ["Faults:", "- the lift", "• the door.", "1. Heating", "2. Light"]),
        ("en", "\\n", ["The lift broke", "Nobody came"]),
        ("de", " ", ["Am 3. Mai kam z.B. Prof. Weber bzw. Frau Alt.", "Es war gut."]),
        ("zh", "", ["服务很好。", "价格太高！", "“能便宜吗？”", "他没有回答"]),
        ("hi", " ", ["खाना अच्छा था।", "सेवा धीमी थी।"]),
    ],
)
def test_sentences(language, gap, expected):
    assert get_passages(gap.join(expected), "sentence", language) == expected


@pytest.mark.parametrize("width", [45, 60, 72, 79, 100, 1000])
def test_the_width_of_the_page_changes_nothing(width):
    text = "\n\n".join([textwrap.fill(PARAGRAPH, width)] * 3)
    assert get_passages(text, "sentence") == SENTENCES * 3
    assert get_passages(text, "paragraph") == [PARAGRAPH] * 3


def test_lines_are_paragraphs_where_there_is_no_blank_line():
    text = f"Heading\n{PARAGRAPH}\n{PARAGRAPH}\n- one.\n- two.\nQ: why\nA: because"
    expected = [f"Heading {PARAGRAPH}", f"{PARAGRAPH} - one. - two.", "Q: why", "A: because"]
    assert get_passages(text, "paragraph") == expected


def test_a_long_paragraph_is_cut_at_the_ends_of_sentences():
    parts = get_passages(" ".join([PARAGRAPH] * 20), "paragraph")
    assert all(500 < len(part) <= 1000 and part.endswith(tuple(SENTENCES)) for part in parts)


@pytest.mark.parametrize("unit", ["paragraph", "sentence"])
@pytest.mark.parametrize("word", ["endless ", "长"])
def test_an_endless_sentence_is_cut_between_words(unit, word):
    parts = get_passages(word * 3000, unit)
    assert all(300 < len(part) <= 1000 for part in parts)
    assert sum(part.count(word.strip()) for part in parts) == 3000


@pytest.mark.parametrize("unit", ["text", "paragraph", "sentence"])
@pytest.mark.parametrize("seed", range(3))
def test_passages_are_exact_slices_that_cover_their_record(unit, seed):
    rng = random.Random(seed)
    fragments = [
        *SENTENCES,
        *"😀𝒜好。. \n\t\x01\u2029",
        "\n\n",
        "Hi,",
        "<br>",
        "1.",
        "x" * 700,
        " " * 900,
    ]
    texts = [PARAGRAPH, "", " ", *("".join(rng.choices(fragments, k=size)) for size in range(60))]
    actual = split_into_passages(texts, unit)
    covered, reached = [""] * len(texts), [0] * len(texts)
    for record, start, end, text in zip(
        actual.record_indices,
        actual.start_offsets,
        actual.end_offsets,
        actual.texts.to_pylist(),
        strict=True,
    ):
        assert texts[record][start:end] == text and start >= reached[record]
        assert text.strip() or not texts[record].strip()
        covered[record], reached[record] = covered[record] + text, end
    assert ["".join(text.split()) for text in covered] == ["".join(text.split()) for text in texts]
    assert actual.record_indices.tolist() == sorted(actual.record_indices)
    assert set(actual.record_indices) == set(range(len(texts)))
    assert len(actual.normalized_texts) == len(actual)


@pytest.mark.parametrize("unit", ["paragraph", "sentence"])
@pytest.mark.parametrize("piece", [PARAGRAPH + " ", "a line\n", " \n", "x", ". "])
def test_a_long_document_takes_linear_time(unit, piece):
    def measure_seconds(size):
        started = time.process_time()
        split_into_passages(["Start " + piece * (size // len(piece))], unit)
        return time.process_time() - started

    assert measure_seconds(400_000) < 30 * measure_seconds(40_000) + 0.5
