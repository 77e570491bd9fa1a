"""Delimited files are read in every common layout and dialect."""

import csv
import io
import random

import pytest

from findk.ingest.readers.delimited import Dialect, split_rows, split_with_arrow
from helpers.ingest import PLAIN_CSV, TEXTS, format_lines

COMMA_TEXTS = [text[:-1] + ", sadly" * (i % 3) + "." for i, text in enumerate(TEXTS)]
MULTI_COMMA_TEXTS = [text + ", and more" * (4 + i % 5) for i, text in enumerate(TEXTS)]
CHINESE_TEXTS = [
    f"{a}{b}"
    for a in ("快递", "发票", "水壶", "车票")
    for b in ("来得太晚了", "有问题,请退款", "很好用")
]
ONE_WORD_TEXTS = [
    "price",
    "speed",
    "Price",
    "staff",
    "price",
    "speed",
    "staff",
    "speed",
    "price",
    "taste",
]
INNER_QUOTE_TEXTS = [f'She said "no, never" to it. {text}' for text in TEXTS]
STRAY_QUOTE_TEXTS = [f'"{TEXTS[0]}', TEXTS[1], 'It has a rim of 26"', *TEXTS[3:]]
QUALTRICS_HEADER = "StartDate,ResponseId,Q1\nStart Date,Response ID,Tell us what went wrong.\n"
TABLES = {
    "cr": (PLAIN_CSV.replace("\n", "\r"), TEXTS),
    "cr cr lf": (PLAIN_CSV.replace("\n", "\r\r\n"), TEXTS),
    "pipes": (PLAIN_CSV.replace(",", "|"), TEXTS),
    "padded": (PLAIN_CSV.replace(",", ", "), TEXTS),
    "sep line": ("sep=;\n" + PLAIN_CSV.replace(",", ";"), TEXTS),
    "decimal commas": (format_lines("{i};{i},5;{t}", COMMA_TEXTS), COMMA_TEXTS),
    "titles": ("Complaints,,\nExported 3 March, 2024\n,,\n" + PLAIN_CSV, TEXTS),
    "key-value titles": (
        "Survey,Spring wave\nSent,2024-03-01\n\nno,why\n" + format_lines("{i},{t}"),
        TEXTS,
    ),
    "comment lines": ("# made by, for, us\n" + PLAIN_CSV, TEXTS),
    "pasted exports": (PLAIN_CSV + PLAIN_CSV, TEXTS * 2),
    "pandas index": (",said\n" + format_lines("{i},{t}"), TEXTS),
    "r row names": ('"text","group"\n' + format_lines('"{i}","{t}","{g}"'), TEXTS),
    "headerless": (format_lines("{g},{t}"), TEXTS),
    "headerless, unquoted commas": (format_lines("{g},{t}", COMMA_TEXTS), COMMA_TEXTS),
    "headerless, short first": (format_lines("{i},{t}", ["Fine", *TEXTS]), ["Fine", *TEXTS]),
    "one column": (format_lines("{t}", COMMA_TEXTS), COMMA_TEXTS),
    "one column, all commas": (format_lines("{t}", COMMA_TEXTS[1::3]), COMMA_TEXTS[1::3]),
    "one column, quoted": ("Verbesserungen\n" + format_lines('"{t}"', COMMA_TEXTS), COMMA_TEXTS),
    "one column, titled": (
        "What our customers told us in May\n\ncomment\n" + format_lines("{t}"),
        TEXTS,
    ),
    "one column, short first": (format_lines("{t}", ["Great!", *TEXTS]), ["Great!", *TEXTS]),
    "unquoted commas, middle column": (
        "id,text,stars\n" + format_lines("{i},{t},3", COMMA_TEXTS),
        COMMA_TEXTS,
    ),
    "unquoted commas, last cell blank": (
        "id,text,stars\n" + format_lines("{i},{t},", COMMA_TEXTS),
        COMMA_TEXTS,
    ),
    "many unquoted commas": (
        "nr,views,stars\n" + format_lines("{i},{t},3", MULTI_COMMA_TEXTS),
        MULTI_COMMA_TEXTS,
    ),
    "unquoted commas, last column": (
        "id,text\n" + format_lines("{i},{t}", COMMA_TEXTS),
        COMMA_TEXTS,
    ),
    "undoubled quotes": (
        "id,text,stars\n" + format_lines('{i},"{t}",3', INNER_QUOTE_TEXTS),
        INNER_QUOTE_TEXTS,
    ),
    "stray quotes": ("id,text\n" + format_lines("{i},{t}", STRAY_QUOTE_TEXTS), STRAY_QUOTE_TEXTS),
    "stray quotes, tabs": (
        "group\ttext\n" + format_lines("{g}\t{t}", STRAY_QUOTE_TEXTS),
        STRAY_QUOTE_TEXTS,
    ),
    "single quotes": (format_lines("'{g}','{t}'", COMMA_TEXTS), COMMA_TEXTS),
    "qualtrics, two rows": (QUALTRICS_HEADER + format_lines("{d},R_{i}x,{t}"), TEXTS),
    "qualtrics, three rows": (
        QUALTRICS_HEADER
        + ",".join(['"{""ImportId"":""x""}"'] * 3)
        + "\n"
        + format_lines("{d},R_{i}x,{t}"),
        TEXTS,
    ),
    "surveymonkey": (
        "Respondent ID,Start Date,Where?,,,Why?\n,,North,South,Other,Open-Ended Response\n"
        + format_lines("{i},{d},North,,,{t}"),
        TEXTS,
    ),
    "google forms": (
        "Zeitstempel,Please tell us what went wrong with your order.,Your name\n"
        + format_lines("3/{i}/2024 10:00:00,{t},Ann Lee{g}"),
        TEXTS,
    ),
    "one-word answers": (
        "Name,best_thing\n" + format_lines("Ann {g},{t}", ONE_WORD_TEXTS),
        ONE_WORD_TEXTS,
    ),
    "one-word column": (
        "What matters most?\n" + format_lines("{t}", ONE_WORD_TEXTS),
        ONE_WORD_TEXTS,
    ),
    "one-word, headerless": (format_lines("{t}", ONE_WORD_TEXTS), ONE_WORD_TEXTS),
    "chinese": (
        "城市,意见,channel\n" + format_lines('北京,"{t}",in the {g}', CHINESE_TEXTS),
        CHINESE_TEXTS,
    ),
    "chinese column": ("意见\n" + format_lines("{t}", CHINESE_TEXTS), CHINESE_TEXTS),
    "one record": (f"id,text\n1,{TEXTS[0]}\n", TEXTS[:1]),
    "one bare record": (COMMA_TEXTS[1], COMMA_TEXTS[1:2]),
}


@pytest.mark.parametrize("layout", TABLES)
def test_table_layout_is_detected(read_file, layout):
    content, texts = TABLES[layout]
    assert read_file("a.CSV", content)["text"] == texts


def test_settings_override_detection(read_file):
    assert read_file("a.csv", PLAIN_CSV, header_row=0)["records"] == 13
    assert read_file("a.csv", PLAIN_CSV, header_rows=2)["text"] == TEXTS[1:]
    assert read_file("a.csv", PLAIN_CSV, separator="none")["text"] == PLAIN_CSV.splitlines()
    assert (
        read_file("a.csv", "x\n" + PLAIN_CSV.replace(",", "::"), separator="::", header_row=2)[
            "text"
        ]
        == TEXTS
    )
    assert read_file("a.txt", "Привет".encode("koi8-r"), encoding="koi8-r")["text"] == ["Привет"]
    assert read_file("a.csv", format_lines("{g},{t}"), ["column_1"])["text"][0] == "south"
    assert read_file("a.csv", "a,b\nx,y\n,z\n", ["a", "B"])["text"] == ["x\n\ny", "z"]


@pytest.mark.parametrize("seed", range(20))
def test_both_parsers_invert_csv_writer(seed):
    rng = random.Random(seed)
    separator = rng.choice(",;\t|")
    rows = [
        ["x" + "".join(rng.choices("ab é\\\"',;\t\n", k=rng.randrange(8))) for _ in range(3)]
        for _ in range(30)
    ]
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator="\n").writerows(rows)
    assert [row for row, _ in split_rows(file.getvalue(), Dialect(separator))] == rows
    columns = split_with_arrow(file.getvalue(), Dialect(separator), 3)
    assert [column.to_pylist() for column in columns] == list(map(list, zip(*rows, strict=True)))
