"""Ids, filters, error messages and metadata of a corpus."""

import gzip
import json
import random

import pytest

from findk.errors import UserError
from helpers.ingest import (
    INVOICE_TEXT,
    KETTLE_TEXT,
    PARCEL_TEXT,
    PLAIN_CSV,
    TEXTS,
    build_zip,
    format_lines,
    read_input,
)
from helpers.pipeline import SHARED

SHARED_CASES = sorted(SHARED.glob("[ei]*/*/case.json"))


def test_duplicate_ids_and_column_names_are_preserved(read_file):
    actual = read_file(
        "a.csv", f"ID,text,tag,tag,\n007,{TEXTS[0]},a,b,c\nNA,NA,d,e,f\n007,{TEXTS[1]},,,\n"
    )
    assert (actual["id"], actual["text"][1]) == (["007", "NA", "007"], "NA")
    assert list(actual["columns"]) == ["tag", "tag_2", "column_5"]
    assert "earlier one" in actual["warnings"][-1]


def test_filter_selects_rows(read_file):
    findk_output = (
        "\ufeffid,cluster,silhouette,text,other\n" + f"a,1,.5,x,{TEXTS[0]}\nb,2,.4,'=y,{TEXTS[1]}\n"
    )
    actual = read_file("assignments.csv", findk_output, filter_column="cluster", filter_values=[2])
    assert (actual["id"], actual["text"], actual["filter"]["left_out"]) == (["b"], ["=y"], 1)
    csv_without_ids = "group,text\n" + format_lines("{g},{t}")
    assert read_file("a.csv", csv_without_ids, filter_column="group", filter_values=["north"])[
        "id"
    ][:2] == [
        "2",
        "4",
    ]
    with pytest.raises(UserError, match="present are 'north', 'south'"):
        read_file("a.csv", filter_column="group", filter_values=["east"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "a.csv: it is empty"),
        ("a.csv", ",,\n,,\n", "empty"),
        ("a.csv", "id,text\n", "no records"),
        ("a.json", "[]", "no records"),
        ("a.csv", "a,b\n1,2\n3,4\n", "text_column"),
        ("a.csv", "n,age,text\nwhole,years,free\n" + format_lines("{i},4{i},{t}"), "header_rows"),
        ("a.jsonl", '{"text": "a"}\n{"text": b}\n', "line 2"),
        ("a.txt", "Die Küche ist schön.\n".encode() * 9 + b"caf\xe9", "line 10 is not UTF-8"),
        ("a.json", "[" * 5000, "nested too deeply"),
        ("a.csv.gz", gzip.compress(PLAIN_CSV.encode())[:-20], "cut short"),
        ("a.csv.gz", gzip.compress(PLAIN_CSV.encode())[:10] + b"\xff" * 50, "damaged"),
        ("a.xlsx", b"PK\x03\x04 and no more", "damaged"),
        ("a.ris", "No references", "no records"),
        ("a.xls", "<html><frameset></frameset></html>", "no table"),
        ("a.sav", b"$FL2 and no more", "SPSS"),
        ("a.csv", random.Random(0).randbytes(3000), "does not hold text"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_error_message_names_cause(read_file, name, content, message):
    with pytest.raises(UserError, match=message):
        read_file(name, content)


def test_metadata_messages_contain_no_cell_values(read_file):
    table = f"id,text,ward\nSECRET,{PARCEL_TEXT},SECRET\n"
    table += f"SECRET,{INVOICE_TEXT},SECRET,SECRET\n3,{KETTLE_TEXT},other\n"
    results = [
        read_file("a.csv", table, filter_column="ward", filter_values=["SECRET", "SECRET2"]),
        read_file("a.zip", build_zip({"a.txt": PARCEL_TEXT, "SECRET.pdf": "?", "b.SECRET": "?"})),
    ]
    for actual in results:
        assert actual["warnings"]
        messages = [actual["description"], *actual["warnings"], *actual["unreadable"].values()]
        assert "secret" not in " ".join(messages).lower()


@pytest.mark.parametrize("file", SHARED_CASES, ids=lambda file: file.parent.name)
def test_shared_case_is_read_as_specified(file):
    case = json.loads(file.read_text("utf-8"))
    config = case.get("config", {})
    column_settings = {key: config.get(key) for key in ("text_column", "id_column", "encoding")}
    try:
        actual = read_input(
            file.parent, case["input"], **column_settings, **config.get("ingest", {})
        )
    except UserError as error:
        error_keywords = case.get("or_error_contains", [])
        assert "error_contains" in case or (
            error_keywords and all(w in str(error).lower() for w in error_keywords)
        )
        return
    assert len(actual["text"]) == case.get("records", len(actual["text"]))
    assert set(case.get("ids", [])) <= set(actual["id"])
    for part in case.get("text_contains", []):
        assert any(part in text for text in actual["text"])
