"""Format detection has no false positives and runs in linear time."""

import time

import pytest

from helpers.ingest import PARCEL_TEXT, build_zip, format_records


def test_text_resembling_export_is_unchanged(read_file):
    dated_lines = format_records("2024-03-{i:02} 10:15 - {t}\n")
    assert read_file("a.txt", dated_lines)["text"] == dated_lines.splitlines()
    chat = format_records("3/1/24, 1:10 PM - {n}: {t}\n")
    assert read_file("a.csv", f'id,text\n1,"{chat}"\n2,{PARCEL_TEXT}\n')["text"] == [
        chat,
        PARCEL_TEXT,
    ]
    assert read_file("b.txt", chat, separator="none")["text"] == chat.splitlines()
    memo, paper = f"From: Ann\nSubject: Parcels\n\n{PARCEL_TEXT}", "See:\n@book{a,\n title={b}}"
    assert read_file("a.zip", build_zip({"a.txt": memo, "b.md": paper}))["text"] == [memo, paper]


@pytest.mark.parametrize("filler", [" ", "\u200e", "<a b", "1:11", "\n"])
@pytest.mark.parametrize(
    "start",
    [
        "\u200e3/1/24, 1:10 PM - A: x\n" * 2 + "3/1/24, 1:10 PM - A: x",
        "10:10:10 From A to B: x\n" * 2 + "10:10:10 From",
        "WEBVTT\n\n00:01.0 --> 00:02.0\nx",
        "TY  - JOUR\nKW  - x",
        "From a\nFrom: a\nDate: b\n\nx\nFrom ",
    ],
)
def test_long_line_causes_no_regex_backtracking(read_file, start, filler):
    start_time = time.process_time()
    assert read_file("a.txt", start + filler * 50_000 + "y\nz\nw")["records"] <= 3
    assert time.process_time() - start_time < 2
