"""Sheet selection and cell values of workbooks."""

import zipfile
from datetime import date

import pandas as pd
import pytest
import xlsxwriter

from findk.errors import UserError
from findk.ingest.directory import InputSource
from findk.ingest.readers.dispatch import read_table
from findk.ingest.table import ReadOptions
from helpers.ingest import PARCEL_TEXT, TEXTS, build_zip


def test_sheet_with_most_prose_is_selected(read_file, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"default_date_format": "d/m/yy"}) as workbook:
        workbook.add_worksheet("About").write_column(0, 0, ["note", "Made in May."])
        sheet = workbook.add_worksheet("Data")
        sheet.write(1, 1, "Complaints")
        sheet.write_row(3, 1, ["id", "when", "what"])
        for i, text in enumerate(TEXTS):
            sheet.write_row(4 + i, 1, [i, date(2024, 3, 1), text])
    actual = read_file("a.xlsx")
    assert (actual["text"], actual["id"][1], actual["header_row"]) == (TEXTS, "1", 4)
    assert actual["columns"]["when"][0] == "2024-03-01"
    assert read_file("a.xlsx", sheet=1)["text"] == ["Made in May."]
    with pytest.raises(UserError, match="Did you mean 'Data'"):
        read_file("a.xlsx", sheet="Dat")


def test_sheet_with_expected_columns_is_selected(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        workbook.add_worksheet("Notes").write_column(0, 0, ["note", *TEXTS])
        workbook.add_worksheet("Codes").write_column(0, 0, ["Theme", "Price", "Speed"])
    (tmp_path / "a.txt").write_text("Theme\nPrice\nSpeed\n")
    for name in ("a.xlsx", "a.txt"):
        table = read_table(InputSource(tmp_path / name), ReadOptions(["theme", "text", "parent"]))
        assert table.columns[table.resolve_column("theme", "codebook")].to_pylist() == [
            "Price",
            "Speed",
        ]


@pytest.mark.parametrize("cached_value", ["#NAME?", 0, ""])
def test_answers_stored_as_formulas_are_recovered(read_file, tmp_path, cached_value):
    answers = ["-too dear & slow", "+1 for this", "=not bad", "-need B12 (daily)"]
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        workbook.add_worksheet("About")
        sheet = workbook.add_worksheet("Q & A")
        sheet.write_column(1, 1, ["text", "a\r\nb", PARCEL_TEXT])
        for row, text in enumerate(answers, 4):
            sheet.write_formula(row, 1, "=" + text.lstrip("="), value=cached_value)
        sheet.write_formula(8, 1, "=+B4", value=PARCEL_TEXT)
        sheet.write_formula(9, 1, "=-SUM(Z1:Z2)", value=0)
    assert read_file("a.xlsx")["text"] == ["a\nb", PARCEL_TEXT, *answers, PARCEL_TEXT, "0"]


def test_strict_ooxml_workbook_is_read(read_file, tmp_path):
    pd.DataFrame({"text": TEXTS}).to_excel(tmp_path / "a.xlsx", index=False)
    with zipfile.ZipFile(tmp_path / "a.xlsx") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    for part in (b"spreadsheetml/%bmain", b"officeDocument/%brelationships"):
        transitional, strict = (
            b"schemas.openxmlformats.org/" + part % b"2006/",
            b"purl.oclc.org/ooxml/" + part % b"",
        )
        files = {name: xml.replace(transitional, strict) for name, xml in files.items()}
    assert read_file("a.xlsx", build_zip(files))["text"] == TEXTS
