"""Zip archives are read as a directory or as a table."""

import pytest

from findk.errors import UserError
from helpers.ingest import (
    INVOICE_TEXT,
    KETTLE_TEXT,
    KETTLE_TEXTS,
    PARCEL_TEXT,
    REFERENCES,
    TEXTS,
    build_zip,
    format_records,
)


def test_zip_is_read_as_directory_or_table(read_file):
    files = {
        "b/é.txt": INVOICE_TEXT,
        "a.txt": PARCEL_TEXT,
        "c.png": "?",
        "b/": "",
        "__MACOSX/._a.txt": "",
        ".x": "",
    }
    actual = read_file("a.zip", build_zip(files))
    assert (actual["id"], actual["text"]) == (
        ["a.txt", "b/é.txt", "c.png"],
        [PARCEL_TEXT, INVOICE_TEXT, ""],
    )
    assert list(actual["unreadable"]) == ["2"]
    table = "id,text\n" + format_records("{i},{t}\n")
    assert read_file("a.zip", build_zip({"a.csv": table, "README.txt": "Notes"}))["text"] == TEXTS
    batches = {f"{i}.ris": format_records(REFERENCES["ovid.ris"], KETTLE_TEXTS) for i in (1, 2)}
    assert (
        read_file("a.zip", build_zip(batches))["text"]
        == [f"Study {i}\n\n{KETTLE_TEXT}" for i in (1, 2, 3)] * 2
    )
    with pytest.raises(UserError, match="archive in an archive"):
        read_file("a.zip", build_zip({"b.zip": build_zip(files)}))
