"""CSV files that are safe to open in a spreadsheet."""

import codecs
import csv
import io

import pyarrow as pa
import pytest

from findk.export import formats


@pytest.mark.parametrize("batch_size", [2, 1000])
def test_csv_escapes_formulas_but_not_numbers(monkeypatch, batch_size):
    monkeypatch.setattr(formats, "CSV_BATCH_SIZE", batch_size)
    formulas = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "  =1", "\t1", "-", "-5\n=1"]
    literals = ["-5", "+3.25", "-1e-3", "a=b", "007", 'é "x",\ny']
    cells = pa.array([*formulas, *literals, None])
    content = formats.encode_csv(pa.table({"=head": cells, "n": [-0.5] * len(cells)}))
    assert content.startswith(codecs.BOM_UTF8)
    expected = [*(f"'{cell}" for cell in formulas), *literals, ""]
    actual = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    assert list(actual) == [{"'=head": cell, "n": "-0.5"} for cell in expected]
