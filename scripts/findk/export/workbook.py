"""Write results.xlsx: the shared tables as sheets, split where they exceed Excel's limits."""

import io
import logging
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

import pyarrow as pa
import xlsxwriter
from xlsxwriter.worksheet import Worksheet

from findk.export.sharing import build_shared_tables
from findk.export.summary import build_summary
from findk.results import Provenance, Results
from findk.serialization import OutputFiles
from findk.settings import Settings

MAX_SHEET_ROWS = 1_048_575  # below the header
MAX_CELL_LENGTH = 32_767  # in UTF-16 code units, of which an emoji takes two
CHUNK_LENGTH = 16_000
OVERFLOW_SHEET = "long cells"
OVERFLOW_SUFFIX = f" … [in full on the sheet '{OVERFLOW_SHEET}']"
BATCH_SIZE = 100_000
CREATION_DATE = datetime(2000, 1, 1)  # the real time would make each run's file differ
log = logging.getLogger(__name__)


def write_workbook(results: Results, settings: Settings, provenance: Provenance) -> OutputFiles:
    """Encode the tables of `results` that `settings` allow to be shared, and an `about` sheet."""
    include_text = settings.report.include_text
    tables = build_shared_tables(results, settings, include_text)
    tables["silhouettes"] = tables.pop("silhouette")
    leading_tables = {name: tables.pop(name) for name in ("themes", "clusters", "assignments")}
    about = _build_about_table(build_summary(results, provenance, include_text))
    sheets = leading_tables | tables | {"about": about}
    return OutputFiles({"results.xlsx": encode_workbook(sheets)})


def encode_workbook(tables: Mapping[str, pa.Table]) -> bytes:
    """Encode `tables` as sheets by their names. Overlong cells continue on `OVERFLOW_SHEET`."""
    writer = _WorkbookWriter(file := io.BytesIO())
    for name, table in tables.items():
        writer.add_table(name, table)
    if writer.overflow_rows:
        writer.add_table(OVERFLOW_SHEET, pa.Table.from_pylist(writer.overflow_rows))
    writer.workbook.close()
    return file.getvalue()


class _WorkbookWriter:
    def __init__(self, file: io.BytesIO) -> None:
        self.workbook = xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True})
        self.workbook.set_properties({"created": CREATION_DATE})
        header_style = {"bold": True, "bg_color": "#e8eef4", "bottom": 1}
        self.header_format = self.workbook.add_format(header_style)
        # A cell in this format stays text even after someone edits it.
        self.quoted_format = self.workbook.add_format({"quote_prefix": True})
        self.overflow_rows: list[dict] = []

    def add_table(self, name: str, table: pa.Table) -> None:
        """Add `table` as the sheet `name`, continued on `name 2` and so on if it is too long."""
        for number, start in enumerate(range(0, max(len(table), 1), MAX_SHEET_ROWS), 1):
            sheet_name = f"{name} {number}" if start else name
            self.add_sheet(sheet_name, table.slice(start, MAX_SHEET_ROWS))

    def add_sheet(self, name: str, table: pa.Table) -> None:
        sheet = self.workbook.add_worksheet(name)
        for column, (heading, cells) in enumerate(zip(table.column_names, table, strict=True)):
            max_length = max(len(str(cell)) for cell in [heading, *cells[:100].to_pylist()])
            sheet.set_column(column, column, min(max_length + 4, 80))
            self.write_text(sheet, 0, column, heading)
        sheet.set_row(0, None, self.header_format)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table), table.num_columns - 1)
        for row, cells in enumerate(_iter_rows(name, table), 1):
            for column, cell in enumerate(cells):
                if isinstance(cell, str):
                    self.write_text(sheet, row, column, cell)
                elif cell is not None:
                    sheet.write(row, column, cell)

    def write_text(self, sheet: Worksheet, row: int, column: int, text: str) -> None:
        if len(text) > CHUNK_LENGTH and len(text.encode("utf-16-le")) > 2 * MAX_CELL_LENGTH:
            address = {"sheet": sheet.name, "row": row + 1, "column": column + 1}
            self.overflow_rows += [
                address | {"part": part, "text": text[start : start + CHUNK_LENGTH]}
                for part, start in enumerate(range(0, len(text), CHUNK_LENGTH), 1)
            ]
            text = text[:CHUNK_LENGTH] + OVERFLOW_SUFFIX
        if text:
            sheet.write_string(row, column, text, self.quoted_format if text[0] in "=+-@" else None)


def _iter_rows(name: str, table: pa.Table) -> Iterator[tuple]:
    for start in range(0, len(table), BATCH_SIZE):
        if start:
            log.info(f"Wrote {start:,} of {len(table):,} rows of {name}")
        columns = (column.to_pylist() for column in table.slice(start, BATCH_SIZE))
        yield from zip(*columns, strict=True)


def _build_about_table(summary: dict[str, Any]) -> pa.Table:
    provenance = summary["provenance"]
    rows = [
        ("verdict", f"{summary['verdict']}: {summary['reason']}"),
        *(("warning", warning) for warning in summary["warnings"]),
        *((name, str(summary[name])) for name in ("records", "clustered", "chosen_k", "final_k")),
        ("input", summary["input"]["description"]),
        ("input_sha256", provenance["input"]["sha256"]),
        ("findk", provenance["findk"]),
    ]
    return pa.Table.from_pylist([{"fact": key, "value": value} for key, value in rows])
