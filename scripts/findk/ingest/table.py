"""The raw table that every reader returns, and its constructors."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from findk.errors import UserError, suggest_name
from findk.ingest.limits import UnreadableError, check_cell_count
from findk.utils.formatting import format_count
from findk.utils.strings import match_pattern, to_string_array, transform_matching

Row = list[str]
SAMPLE_ROWS = 1000
Record = dict[str, str]
ERROR_FIELD = "\0fault"  # the field that says why a record could not be read
MAX_NORMALIZED_CHARACTERS = 2000  # normalization is quadratic in a run of combining marks
MAX_PREAMBLE_CHARACTERS = 600  # before an export's first record
# findk's CSV files put an apostrophe before a cell that a spreadsheet would evaluate.
# A carriage return after it has been read as a line feed.
PROTECTED_PREFIX = r"^'([\t\r\n]|\s*[=+\-@＝＋－＠])"
QUOTED_NUMBER = r"^'[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?$"  # never added by findk


@dataclass(frozen=True)
class ReadOptions:
    """The settings that readers use; None means auto-detect."""

    text_column: Sequence[str] | None = None
    id_column: str | None = None
    encoding: str | None = None
    sheet: str | int | None = None
    separator: str | None = None
    header_row: int | None = None
    header_rows: int | None = None
    filter_column: str | None = None
    filter_values: Sequence[Any] = ()
    processes: int = 1
    preferred_names: Sequence[str] = ()  # hints for detecting the header and the sheet

    @property
    def named_columns(self) -> set[str]:
        """The column names that the input is expected to have."""
        names = [
            *(self.text_column or ()),
            self.id_column,
            self.filter_column,
            *self.preferred_names,
        ]
        return {str(name) for name in names if name}


@dataclass
class Table:
    """Named string columns of equal length, and how they were read."""

    columns: dict[str, pa.Array]  # large_string, without nulls
    metadata: dict[str, Any]  # format, encoding, separator, header_row, header_rows, sheet
    warnings: list[str] = field(default_factory=list)
    aliases: dict[str, str] = field(default_factory=dict)  # such as a question's wording
    unreadable: dict[int, str] = field(default_factory=dict)  # reasons by row index
    text_columns: list[str] = field(default_factory=list)  # if the format says which they are

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def find_column(self, name: str) -> str | None:
        """Return the one column that `name` denotes, by alias too, or None."""
        return find_name(name, self.columns) or self.aliases.get(
            find_name(name, self.aliases) or ""
        )

    def resolve_column(self, name: str, setting: str) -> str:
        """Return the column that `name` denotes, or raise a `UserError` that names `setting`."""
        if (column := self.find_column(name)) is not None:
            return column
        message = f"{setting} is {name!r}, but there is no such column. "
        message += suggest_name(name, self.columns)
        if self.metadata.get("header_row") == 0:
            message += " No header was found; if there is one, set ingest.header_row."
        raise UserError(message)

    def sample_rows(self) -> dict[str, Row]:
        """Return up to `SAMPLE_ROWS` evenly spaced cells of each column, truncated."""
        row_indices = np.linspace(0, len(self) - 1, min(len(self), SAMPLE_ROWS)).astype(int)
        return {
            name: pc.utf8_slice_codeunits(column.take(row_indices), 0, 1500).to_pylist()
            for name, column in self.columns.items()
        }

    def drop_empty_rows(self) -> "Table":
        """Remove the rows whose cells are all blank, in place, and return the table."""
        non_empty_mask = np.zeros(len(self), bool)
        for column in self.columns.values():
            if non_empty_mask.all():
                break
            non_empty_mask |= match_pattern(column, r"[^\s\pZ]")
        if not non_empty_mask.all():
            self.filter_rows(non_empty_mask)
        return self

    def filter_rows(self, keep_mask: np.ndarray) -> None:
        """Remove the rows where `keep_mask` is false, in place."""
        row_indices = np.flatnonzero(keep_mask)
        self.columns = {name: cells.take(row_indices) for name, cells in self.columns.items()}
        self.unreadable = {
            int(np.searchsorted(row_indices, row_index)): reason
            for row_index, reason in self.unreadable.items()
            if keep_mask[row_index]
        }


def normalize_value(value: str) -> str:
    """Convert `value` to NFC and collapse its whitespace, no-break spaces included."""
    value = " ".join(value.split())
    return unicodedata.normalize("NFC", value) if len(value) <= MAX_NORMALIZED_CHARACTERS else value


def normalize_name(name: str) -> str:
    """Case-fold `name` and normalize it as `normalize_value` does."""
    return normalize_value(name).casefold()


def find_name(name: str, names: Collection[str]) -> str | None:
    """Return `name` if it is in `names`, else its only match by `normalize_name`, else None."""
    if name in names:
        return name
    key = normalize_name(name)
    matches = [candidate for candidate in names if normalize_name(candidate) == key]
    return matches[0] if len(matches) == 1 else None


def may_contain_byte(column: pa.Array, byte: bytes) -> bool:
    """Whether the data buffer of `column` has `byte`; far faster than a test of each cell."""
    return bool(re.search(byte, column.buffers()[2] or b""))


def transpose_rows(rows: Sequence[Row], width: int = 0) -> list[pa.Array]:
    """Convert ragged `rows` to at least `width` columns, padding short rows with blanks."""
    width = max(width, max(map(len, rows), default=0))
    check_cell_count(len(rows), width)
    return [to_string_array([row[i] if i < len(row) else "" for row in rows]) for i in range(width)]


def build_table_from_columns(
    columns: Sequence[tuple[str, pa.Array]], metadata: dict[str, Any]
) -> Table:
    """Build a table from `columns`, which are pairs of a name and a string array."""
    return Table(
        name_columns([name for name, _ in columns], [cells for _, cells in columns]), metadata
    )


def name_columns(names: Sequence[str], columns: Sequence[pa.Array]) -> dict[str, pa.Array]:
    """Key `columns` by `names`, made unique. A column with neither name nor content is dropped."""
    named_columns: dict[str, pa.Array] = {}
    suffix_counts: Counter[str] = Counter()
    header_names = {name.strip() for name in names}
    for i, column in enumerate(columns):
        header_name = names[i].strip().encode("utf-8", "replace").decode() if i < len(names) else ""
        if not header_name and not match_pattern(column, r"\S").any():
            continue
        name = stem = header_name or f"column_{i + 1}"
        while name in named_columns or (name != header_name and name in header_names):
            suffix_counts[stem] += 1
            name = f"{stem}_{suffix_counts[stem] + 1}"
        named_columns[name] = _normalize_cell_newlines(column)
    return named_columns


def _normalize_cell_newlines(column: pa.Array) -> pa.Array:
    if not may_contain_byte(column, b"\r"):
        return column
    return transform_matching(
        column, "\r", lambda cells: pc.replace_substring_regex(cells, r"\r*\n|\r", "\n")
    )


def build_error_record(error: UnreadableError) -> Record:
    """Return a record with an empty text and the first sentence of `error`."""
    return {"text": "", ERROR_FIELD: str(error).split(". ")[0]}


def get_text_fields(records: list[Record]) -> list[str]:
    """Return the fields of `records` that hold text: title and abstract for references."""
    return ["title", "abstract"] if records and "text" not in records[0] else ["text"]


def build_table_from_records(records: list[Record], metadata: dict[str, Any]) -> Table:
    """Build a table with a column for each field of `records`, and note the unreadable ones."""
    names = list(
        dict.fromkeys(name for record in records for name in record if name != ERROR_FIELD)
    )
    check_cell_count(len(records), len(names))
    columns = [to_string_array([record.get(name, "") for record in records]) for name in names]
    table = Table(name_columns(names, columns), metadata, text_columns=get_text_fields(records))
    table.unreadable = {
        row_index: record[ERROR_FIELD]
        for row_index, record in enumerate(records)
        if ERROR_FIELD in record
    }
    if table.unreadable:
        noun = "file" if metadata["format"] == "folder" else "record"
        table.warnings.append(f"{format_count(len(table.unreadable), noun)} could not be read.")
    return table


def strip_protective_apostrophes(cells: pa.Array) -> pa.Array:
    """Remove from `cells` the apostrophes that findk adds against formula injection."""
    stripped = pc.replace_substring_regex(cells, PROTECTED_PREFIX, r"\1")
    return pc.if_else(pc.match_substring_regex(cells, QUOTED_NUMBER), cells, stripped)
