"""Read Excel and OpenDocument workbooks."""

import html
import re
import sys
from collections.abc import Iterator
from datetime import datetime, time
from io import BytesIO
from zipfile import ZipFile

from lxml import etree
from python_calamine import CalamineError, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum
from python_calamine import SheetVisibleEnum as Visibility

from findk.errors import UserError, suggest_name
from findk.ingest.column_selection import rank_columns
from findk.ingest.header_detection import build_table_from_rows
from findk.ingest.limits import (
    MAX_FILE_BYTES,
    UnreadableError,
    check_byte_count,
    check_cell_count,
    get_decompression_limit,
)
from findk.ingest.table import SAMPLE_ROWS, ReadOptions, Table, normalize_name
from findk.utils.formatting import format_count, format_truncated_list

FORMULA = re.compile(rb'\br="([A-Z]{1,3})(\d{1,7})"[^<>]*>\s*<(?:\w+:)?f\b[^<>]*>([^<]+)<')
CELL_REFERENCE = re.compile(r"\$?\b[A-Z]{1,3}\$?\d+\b")
CALCULATION = re.compile(r"[A-Z\d]\(|!\$?[A-Z]+[$\d:]|\w\[|#REF!|^\"|^(TRUE|FALSE)$")


def read_workbook(data: bytes, archive: ZipFile | None, suffix: str, options: ReadOptions) -> Table:
    """Read the sheet `options.sheet` of the workbook `data`, or the one with the most prose.

    `archive` is the opened `data` if it is a zip file.
    """
    if archive:
        _check_sheets(archive, get_decompression_limit(len(data), MAX_FILE_BYTES))
    try:
        workbook = CalamineWorkbook.from_filelike(BytesIO(data))
        sheets = {
            name: _read_cells(workbook, name)
            for name in _list_candidate_sheets(workbook, options.sheet)
        }
    except PasswordError as error:
        raise UnreadableError("it needs a password. Save a copy without one") from error
    except CalamineError as error:
        raise UnreadableError(
            "it is not a workbook, or is damaged or needs a password. Save it again as .xlsx"
        ) from error
    non_empty_names = [name for name, rows in sheets.items() if rows] or list(sheets)
    name = non_empty_names[0]
    if len(non_empty_names) > 1:
        name = max(non_empty_names, key=lambda name: _score_sheet(sheets[name], options))
    cells = sheets[name]
    for (row, column), text in _find_text_formulas(archive, name) if archive else []:
        check_cell_count(row + 1, column + 1)
        cells += [[] for _ in range(row + 1 - len(cells))]
        cells[row] += [""] * (column + 1 - len(cells[row]))
        if isinstance(cells[row][column], CellError) or cells[row][column] in ("", 0, "#NAME?"):
            cells[row][column] = text
    metadata = {"format": suffix if suffix in ("xls", "xlsb", "ods") else "xlsx", "sheet": name}
    left_margin = min((_find_first_non_empty(row) for row in cells), default=0)
    table = build_table_from_rows(
        [list(map(_format_cell, row[left_margin:])) for row in cells], options, metadata
    )
    if error_count := sum(
        isinstance(cell, CellError) and cell.value == "#NAME?" for row in cells for cell in row
    ):
        table.warnings.append(
            f"Read {format_count(error_count, 'cell')} with the error #NAME? as blank. "
            "If words were typed there, save the workbook as .xlsx, from which findk "
            "recovers them."
        )
    if other_names := [repr(other) for other in non_empty_names if other != name]:
        table.warnings.append(
            f"Only the sheet {name!r} was read, not {format_truncated_list(other_names)}; "
            "ingest.sheet picks another."
        )
    return table


def _list_candidate_sheets(
    workbook: CalamineWorkbook, requested_sheet: str | int | None
) -> list[str]:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if not names:
        raise UnreadableError("it is empty")
    if requested_sheet is None:
        return [sheet.name for sheet in sheets if sheet.visible == Visibility.Visible] or names
    names_by_number = {str(number): name for number, name in enumerate(names, 1)}
    names_by_key = names_by_number | {normalize_name(name): name for name in names}
    if normalize_name(str(requested_sheet)) not in names_by_key:
        raise UserError(
            f"ingest.sheet is {requested_sheet!r}, but there is no such sheet. "
            f"{suggest_name(str(requested_sheet), names)}"
        )
    return [names_by_key[normalize_name(str(requested_sheet))]]


def _read_cells(workbook: CalamineWorkbook, name: str) -> list[list[object]]:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    if sheet.start is None or sheet.end is None:
        return []
    check_cell_count(sheet.end[0] + 1, sheet.end[1] + 1)
    return [list(row) for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]


def _find_first_non_empty(row: list[object]) -> int:
    return next((index for index, cell in enumerate(row) if cell != ""), sys.maxsize)


def _score_sheet(cells: list[list[object]], options: ReadOptions) -> tuple[int, float]:
    """Return the number of expected columns in the sheet, then its amount of prose."""
    rows = [list(map(_format_cell, row)) for row in cells[:SAMPLE_ROWS]]
    expected_names = {normalize_name(name) for name in options.named_columns}
    present_names = expected_names & {normalize_name(cell) for row in rows[:40] for cell in row}
    sample = {
        str(i): list(column) for i, column in enumerate(zip(*filter(None, rows), strict=True))
    }
    best_score = max((score for _, score in rank_columns(sample)), default=0)
    return len(present_names), best_score * max(1, len(cells) / SAMPLE_ROWS)


def _format_cell(value: object) -> str:
    """Format `value` as a spreadsheet shows it: 7 and not 7.0, a date without 00:00:00."""
    if isinstance(value, str):
        return value
    if isinstance(value, CellError):
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e21 else f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)


def _check_sheets(archive: ZipFile, limit: int) -> None:
    """Reject sheets that are small in the file but exceed `limit` bytes in memory.

    The reader fills the whole rectangle up to the farthest cell, and copies a shared string into
    each cell that uses it.
    """
    names = archive.namelist()
    shared_strings = b"".join(
        archive.read(name) for name in names if name.endswith("sharedStrings.xml")
    )
    sizes = [len(item) for item in re.split(rb"<(?:\w+:)?si>", shared_strings)[1:]]
    total_size = 0
    for name in names:
        if not re.search(r"worksheets/[^/]+\.xml$", name):
            continue
        xml = archive.read(name)
        addresses = re.findall(rb'c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>', xml)
        if addresses:
            letters = max(
                {column for column, _ in addresses}, key=lambda label: (len(label), label)
            )
            check_cell_count(max(int(row) for _, row in addresses), _parse_column_letters(letters))
        if total_size + max(sizes, default=0) * xml.count(b't="s"') > limit:
            string_indices = map(int, re.findall(rb't="s"[^>]*><(?:\w+:)?v>(\d{1,9})', xml))
            total_size += sum(sizes[i] for i in string_indices if i < len(sizes))
            check_byte_count(total_size, limit)


def _find_text_formulas(archive: ZipFile, sheet: str) -> Iterator[tuple[tuple[int, int], str]]:
    """Yield the zero-based row and column, and the text, of each formula that is really prose.

    Excel stores an answer that starts with a dash, a plus or an equals sign as a formula.
    """
    for letters, row, content in FORMULA.findall(_read_sheet_xml(archive, sheet)):
        formula = html.unescape(content.decode("utf-8", "replace"))
        is_signed = formula.startswith(("+", "-", "@"))
        has_words = re.search(r"[^\W\d]{2}", CELL_REFERENCE.sub("", formula))
        if has_words and (is_signed or " " in formula) and not CALCULATION.search(formula):
            yield (
                (int(row) - 1, _parse_column_letters(letters) - 1),
                formula if is_signed else f"={formula}",
            )


def _parse_column_letters(letters: bytes) -> int:
    """Return 1 for A and 28 for AB."""
    return sum((letter - 64) * 26**position for position, letter in enumerate(reversed(letters)))


def _read_sheet_xml(archive: ZipFile, sheet: str) -> bytes:
    """Return the XML of `sheet`; empty unless the file is .xlsx and the sheet has formulas."""
    parser = etree.XMLParser(resolve_entities=False)
    try:
        workbook = etree.fromstring(archive.read("xl/workbook.xml"), parser)
        relationships = etree.fromstring(archive.read("xl/_rels/workbook.xml.rels"), parser)
        (relationship_id,) = workbook.xpath("*/*[@name=$name]/@*[local-name()='id']", name=sheet)
        (target,) = relationships.xpath("*[@Id=$id]/@Target", id=relationship_id)
        xml = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    except (KeyError, ValueError, etree.XMLSyntaxError):
        return b""
    return xml if b"</f>" in xml or b":f>" in xml else b""
