"""Read the text of HTML, and its tables, which many web tools export as Excel files."""

import re
from typing import Any

from lxml import etree

from findk.ingest.limits import check_cell_count
from findk.ingest.table import Row

INLINE_TAGS = {"a", "abbr", "b", "code", "em", "font", "i", "mark", "small", "span", "strong", "u"}
# Excel 2003's XML has rows and cells where HTML has tr and td.
ROW_XPATH = etree.XPath("tr | */tr | row")
CELL_TAGS = ("td", "th", "cell")
MAX_COLUMNS = 16_384


def parse_html(html: str) -> Any:
    """Parse `html` leniently, and return its root element without scripts and styles."""
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    page = etree.fromstring(html.encode("utf-8", "replace"), parser) if html.strip() else None
    page = etree.Element("html") if page is None else page
    etree.strip_elements(page, "script", "style", "template", "noscript", with_tail=False)
    return page


def html_to_text(html: str) -> str:
    """Return the visible text of `html`."""
    return extract_text(parse_html(html))


def extract_text(root: Any) -> str:
    """Return the text under the element `root`, with a line for each block."""
    if not len(root):
        return " ".join((root.text or "").split())
    pieces = []
    for event, element in etree.iterwalk(root, ("start", "end")):
        piece = element.text if event == "start" else "" if element is root else element.tail
        pieces += ["" if element.tag in INLINE_TAGS else "\n", re.sub(r"\s+", " ", piece or "")]
    return "\n".join(filter(None, map(str.strip, "".join(pieces).split("\n"))))


def extract_table_rows(html: str) -> list[Row]:
    """Return the rows of the longest table in `html`. A merged cell's text is in its first cell."""
    page = parse_html(re.sub(r"<(/?)ss:", r"<\1", html))
    rows: list[Row] = []
    span_ends: dict[int, int] = {}  # for each column, the first row that no rowspan covers
    for row_element in max(map(ROW_XPATH, page.iter("table")), key=len, default=[]):
        row: Row = []
        for cell in row_element.iterchildren(*CELL_TAGS):
            while (
                span_ends.get(len(row), 0) > len(rows)
                or len(row) < _get_integer_attribute(cell, "ss:index") - 1
            ):
                row.append("")
            column_span = max(
                _get_integer_attribute(cell, "colspan"),
                _get_integer_attribute(cell, "ss:mergeacross") + 1,
            )
            if (row_span := _get_integer_attribute(cell, "rowspan")) > 1:
                span_ends |= dict.fromkeys(
                    range(len(row), len(row) + column_span), len(rows) + row_span
                )
            row += [extract_text(cell), *[""] * (column_span - 1)]
            check_cell_count(len(rows) + 1, len(row))
        rows.append(row)
    return rows


def _get_integer_attribute(cell: Any, attribute: str) -> int:
    value = cell.get(attribute, "")[:9]
    return min(int(value), MAX_COLUMNS) if value.isdecimal() else 0
