"""Oversized inputs are rejected."""

import gzip
import zipfile

import pytest
import xlsxwriter

from findk.errors import UserError
from findk.ingest import limits
from helpers.ingest import PLAIN_CSV, build_zip


def test_size_limits_are_enforced(read_file, tmp_path, monkeypatch):
    filler = b"a" * (limits.MIN_DECOMPRESSION_LIMIT + 1)
    with pytest.raises(UserError, match="too large"):
        read_file("a.csv.gz", gzip.compress(filler, 6))
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("part.xml", filler)
    for name in ("a.xlsx", "a.docx"):
        with pytest.raises(UserError, match="too large"):
            read_file(name, (tmp_path / "a.zip").read_bytes())
    with xlsxwriter.Workbook(tmp_path / "copies.xlsx") as workbook:
        workbook.add_worksheet().write_column(0, 0, ["a" * 30_000] * 4000)
    with pytest.raises(UserError, match="too large"):
        read_file("copies.xlsx")
    monkeypatch.setattr(limits, "MAX_CELLS", 1000)
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as workbook:
        workbook.add_worksheet().write("AB100", "stray")
    with pytest.raises(UserError, match="100 rows by 28 columns"):
        read_file("far.xlsx")
    monkeypatch.setattr(limits, "MAX_DOCUMENT_CHARACTERS", 100)
    with pytest.raises(UserError, match="record 13 has 200 characters"):
        read_file("a.csv", PLAIN_CSV + "13," + "a " * 100 + ",north\n")


def test_decompression_limit_applies_to_zip(read_file, monkeypatch):
    monkeypatch.setattr(limits, "MIN_DECOMPRESSION_LIMIT", 1_000_000)
    with pytest.raises(UserError, match="too large"):
        read_file("a.zip", build_zip({"a.txt": "a" * 900_000, "b.txt": "b" * 900_000}))
    docx_bytes = build_zip({"word/document.xml": f"<p><t>{'a' * 900_000}</t></p>"})
    with pytest.raises(UserError, match="too large"):
        read_file("a.zip", build_zip({"a.docx": docx_bytes, "b.docx": docx_bytes}))


def test_too_many_columns_are_rejected(read_file):
    with pytest.raises(UserError, match="40,001 columns, past the limit"):
        read_file("a.tsv", "a\t" * 40_000 + "a\nb\n", separator="tab", header_row=0)
