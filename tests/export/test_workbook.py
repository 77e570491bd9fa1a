"""results.xlsx, read back with openpyxl."""

import io

import openpyxl
import pyarrow as pa

from findk.export import workbook


def read_sheets(content):
    book = openpyxl.load_workbook(io.BytesIO(content))
    return {sheet.title: [list(row) for row in sheet.values] for sheet in book}


def test_workbook_cells_stay_text():
    cells = ["=1+1", "{=A1}", "007", "https://example.org", "<r>a & b</r>", "<r>x</r>", " x\ny "]
    content = workbook.encode_workbook({"t": pa.table({"=head": cells})})
    actual = openpyxl.load_workbook(io.BytesIO(content))["t"]["A"]
    assert [(cell.value, cell.data_type) for cell in actual] == [
        (text, "s") for text in ["=head", *cells]
    ]


def test_workbook_past_excel_limits_loses_no_values(monkeypatch):
    monkeypatch.setattr(workbook, "MAX_SHEET_ROWS", 2)
    long_text = "😀" * 17_000
    actual = read_sheets(workbook.encode_workbook({"t": pa.table({"text": ["a", "b", long_text]})}))
    assert actual["t"] == [["text"], ["a"], ["b"]]
    assert actual["t 2"][1][0].endswith("'long cells']")
    assert [row[:4] for row in actual["long cells"][1:]] == [["t 2", 2, 1, 1], ["t 2", 2, 1, 2]]
    assert "".join(row[4] for row in actual["long cells"][1:]) == long_text
