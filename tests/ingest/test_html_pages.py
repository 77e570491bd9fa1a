"""HTML and Excel 2003 XML tables are read as tables."""

import pytest

from helpers.ingest import TEXTS


@pytest.mark.parametrize("name", ["a.xls", "a.html"])
def test_html_table_is_read(read_file, name):
    rows = "".join(f"<tr><td>00{i}<td><p>{text}<br>R&amp;D" for i, text in enumerate(TEXTS))
    rows = rows.replace("<tr>", '<tr><td rowspan="12">north', 1)
    page = (
        "<html><table><tr><td>Logo</table><table><thead><tr><td colspan=3>Export"
        f"<tr><th>area<th>id<th>said</thead><tbody>{rows}</table>"
    )
    actual = read_file(name, page)
    assert (actual["text"], actual["id"][1]) == ([f"{text}\nR&D" for text in TEXTS], "001")


def test_excel_2003_xml_is_read(read_file):
    rows = "".join(
        f'<Row><Cell ss:Index="2"><Data ss:Type="String">{text}</Data></Cell></Row>'
        for text in ["text", *TEXTS]
    )
    page = f'<?xml version="1.0"?><Workbook><Worksheet><Table><Column/>{rows}</Table></Worksheet>'
    assert read_file("a.xls", page)["text"] == TEXTS
