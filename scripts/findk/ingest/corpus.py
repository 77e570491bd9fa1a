"""Build the corpus from an input: select the columns, filter the rows, record the metadata."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypedDict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from findk.errors import UserError, suggest_name
from findk.ingest.column_selection import (
    PreferredColumns,
    apply_preferred_columns,
    list_preferred_names,
    select_id_column,
    select_text_columns,
)
from findk.ingest.directory import InputSource
from findk.ingest.limits import UnreadableError, check_document_length
from findk.ingest.readers.dispatch import read_table
from findk.ingest.table import ReadOptions, Table, find_name, normalize_value
from findk.serialization import Serializable
from findk.settings import ReadSettings
from findk.utils.formatting import format_count, format_truncated_list
from findk.utils.strings import match_pattern, to_string_array

FORMAT_NAMES = {
    "csv": "CSV",
    "tsv": "TSV",
    "lines": "one text a line",
    "json": "JSON",
    "jsonl": "JSON Lines",
    "parquet": "Parquet",
    "spss": "SPSS data",
    "stata": "Stata data",
    "html": "an HTML table",
    "frame": "a table",
    "ris": "RIS references",
    "pubmed": "PubMed references",
    "wos": "Web of Science references",
    "refworks": "RefWorks references",
    "cochrane": "Cochrane references",
    "endnote": "EndNote references",
    "bibtex": "BibTeX references",
    "cues": "timed cues",
    "chat": "chat messages",
    "mail": "e-mail",
    "document": "one document",
    "folder": "one text a file",
    "files": "files that hold several each",
}
FILE_FORMATS = ("document", "folder", "files")


class InputMetadata(TypedDict):
    """How the input was read. The keys are those of summary.json."""

    name: str
    records: int
    format: str
    encoding: str | None
    separator: str | None
    header_row: int | None
    header_rows: int | None
    sheet: str | None
    text_column: list[str] | None
    runner_up: str | None
    id_column: str | None
    filter: dict[str, Any] | None
    unreadable: dict[str, str]  # the reason for each such record, by its index
    warnings: list[str]
    description: str


@dataclass(frozen=True)
class Corpus(Serializable):
    """The input's records: `ids`, `texts` and `columns` are string arrays of one length."""

    ids: pa.Array
    texts: pa.Array
    columns: dict[str, pa.Array]  # the user's other columns
    metadata: InputMetadata
    row_indices: np.ndarray  # each record's index among the input's rows; a filter leaves gaps

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def has_file_ids(self) -> bool:
        """Whether the ids are the names of files."""
        return self.metadata["format"] in FILE_FORMATS

    def get_column(self, name: str, setting: str) -> pa.Array:
        """Return the cells of the column that `resolve_column` finds for `name` and `setting`."""
        return self.columns[self.resolve_column(name, setting)]

    def resolve_column(self, name: str, setting: str) -> str:
        """Return the column that `name` denotes, or raise a `UserError` that names `setting`."""
        if (column := find_name(name, self.columns)) is None:
            hint = suggest_name(name, self.columns) if self.columns else "So remove the setting."
            raise UserError(
                f"{setting} names {name!r}, but the input has no such column besides its text "
                f"and id. {hint}"
            )
        return column


def read_corpus(
    source: InputSource,
    read_settings: ReadSettings,
    threads: int = 1,
    preferred_columns: PreferredColumns | None = None,
) -> Corpus:
    """Read the file or directory `source` with `read_settings`, in up to `threads` processes.

    `preferred_columns` are used where the input has them and `read_settings` name none.
    """
    name = source.path.name.encode("utf-8", "replace").decode()
    return _load_corpus(
        name, partial(read_table, source), read_settings, threads, preferred_columns
    )


def read_data(
    data: Any, read_settings: ReadSettings, preferred_columns: PreferredColumns | None = None
) -> Corpus:
    """Read `data`, a DataFrame, a Series or a list of texts, as `read_corpus` reads a file.

    Every row becomes a record, in order, empty rows included.
    """
    from findk.ingest.readers.dataframe import read_dataframe, to_dataframe  # imports pandas

    def load_table(_: ReadOptions) -> Table:
        return read_dataframe(to_dataframe(data))

    return _load_corpus("the data", load_table, read_settings, 1, preferred_columns)


def _load_corpus(
    name: str,
    load_table: Callable[[ReadOptions], Table],
    read_settings: ReadSettings,
    threads: int,
    preferred_columns: PreferredColumns | None,
) -> Corpus:
    preferred_columns = preferred_columns or PreferredColumns()
    options = ReadOptions(
        read_settings.text_column,
        read_settings.id_column,
        read_settings.encoding,
        **vars(read_settings.ingest),
        processes=threads,
    )
    options = replace(options, preferred_names=list_preferred_names(options, preferred_columns))
    try:
        return _build_corpus(name, load_table(options), options, preferred_columns)
    except UnreadableError as error:
        raise UserError(f"Cannot read {name}: {error}.") from error


def _build_corpus(
    name: str, table: Table, options: ReadOptions, preferred_columns: PreferredColumns
) -> Corpus:
    if not len(table):
        location = " below the header" if table.metadata.get("header_row") else ""
        remedy = "" if table.metadata["format"] == "frame" else ". Check the input setting"
        raise UnreadableError(f"it is empty: there are no records{location}{remedy}")
    has_file_ids = table.metadata["format"] in FILE_FORMATS
    if has_file_ids:
        options = _adapt_options_to_files(table, options)
    options = apply_preferred_columns(table, options, preferred_columns)
    _drop_repeated_headers(table)
    id_column = select_id_column(table, options)
    text_columns, runner_up = select_text_columns(table, options, id_column)
    if id_column in text_columns and not options.id_column:
        id_column = None
    row_numbers = np.arange(1, len(table) + 1)
    keep_mask = _build_filter_mask(table, options)
    row_filter = None
    if keep_mask is not None:
        table.filter_rows(keep_mask)
        row_filter = {
            "column": table.resolve_column(str(options.filter_column), "ingest.filter_column"),
            "values": [str(value) for value in options.filter_values],
            "left_out": len(row_numbers) - len(table),
        }
        row_numbers = row_numbers[keep_mask]
    ids = table.columns[id_column] if id_column else pa.array(row_numbers).cast(pa.large_string())
    texts = _join_text_columns([table.columns[column] for column in text_columns])
    lengths = np.asarray(pc.utf8_length(texts))
    check_document_length(int(lengths.max()), f"record {row_numbers[lengths.argmax()]}")
    metadata: InputMetadata = {
        "name": name,
        "records": len(table),
        "format": table.metadata["format"],
        "encoding": table.metadata.get("encoding"),
        "separator": table.metadata.get("separator"),
        "header_row": table.metadata.get("header_row"),
        "header_rows": table.metadata.get("header_rows"),
        "sheet": table.metadata.get("sheet"),
        "text_column": None if has_file_ids and text_columns == ["text"] else text_columns,
        "runner_up": runner_up,
        "id_column": None if has_file_ids else id_column,
        "filter": row_filter,
        "unreadable": {str(row_index): reason for row_index, reason in table.unreadable.items()},
        "warnings": table.warnings + (_list_id_warnings(ids, id_column) if id_column else []),
        "description": "",
    }
    metadata["description"] = _describe_input(metadata)
    used_names = {id_column, *text_columns}
    other_columns = {
        column: cells for column, cells in table.columns.items() if column not in used_names
    }
    return Corpus(ids, texts, other_columns, metadata, row_numbers - 1)


def _adapt_options_to_files(table: Table, options: ReadOptions) -> ReadOptions:
    """Use file paths as ids, and drop `text_column` unless the files have those fields."""
    has_fields = all(map(table.find_column, options.text_column or ()))
    if options.id_column or not has_fields:
        table.warnings.append("text_column and id_column do not apply to documents in files.")
    return replace(options, id_column="id", text_column=options.text_column if has_fields else None)


def _drop_repeated_headers(table: Table) -> None:
    """Remove the copies of the header row that concatenated exports contain."""
    if not table.metadata.get("header_row") or len(table.columns) < 2:
        return
    repeat_mask = np.ones(len(table), bool)
    for name, cells in table.columns.items():
        if repeat_mask.any():
            repeat_mask &= np.asarray(pc.is_in(cells, to_string_array([name, "\ufeff" + name])))
    if repeat_mask.any() and not repeat_mask.all():
        table.filter_rows(~repeat_mask)
        table.warnings.append(
            f"Skipped {format_count(repeat_mask.sum(), 'repeat')} of the header row."
        )


def _build_filter_mask(table: Table, options: ReadOptions) -> np.ndarray | None:
    """Return the mask of the rows that pass the filter, or None if there is no filter."""
    if not options.filter_column and not options.filter_values:
        return None
    if not options.filter_column:
        raise UserError("ingest.filter_values is set, so set ingest.filter_column too.")
    name = table.resolve_column(str(options.filter_column), "ingest.filter_column")
    cells = table.columns[name]
    keys_by_cell = {cell: normalize_value(cell) for cell in pc.unique(cells).to_pylist()}
    present_keys = set(keys_by_cell.values())
    values = [normalize_value(str(value)) for value in options.filter_values]
    selected_keys = present_keys.intersection(values)
    if not selected_keys:
        present_values = sorted(present_keys, key=lambda value: (len(value), value))
        quoted_values = [repr(value[:60]) for value in present_values]
        raise UserError(
            f"No record's {name!r} is one of ingest.filter_values {values}. "
            f"The values present are {format_truncated_list(quoted_values, 40)}."
        )
    # By number, as warnings are shared.
    if absent_numbers := [i for i, value in enumerate(values, 1) if value not in present_keys]:
        table.warnings.append(
            f"No record's {name!r} is value number {format_truncated_list(absent_numbers)} "
            "of ingest.filter_values."
        )
    selected_cells = [cell for cell, key in keys_by_cell.items() if key in selected_keys]
    return np.asarray(pc.is_in(cells, to_string_array(selected_cells)))


def _join_text_columns(columns: list[pa.Array]) -> pa.Array:
    """Concatenate `columns` row by row, as paragraphs; blank cells add nothing."""
    texts, *remaining_columns = [
        pc.if_else(pc.utf8_is_space(column), "", column) for column in columns
    ]
    for cells in remaining_columns:
        both_mask = pc.and_(pc.not_equal(texts, ""), pc.not_equal(cells, ""))
        texts = pc.binary_join_element_wise(
            texts, cells, pc.if_else(both_mask, *to_string_array(["\n\n", ""]))
        )
    return texts


def _list_id_warnings(ids: pa.Array, column: str) -> list[str]:
    blank_count = int((~match_pattern(ids, r"\S")).sum())
    repeat_count = len(ids) - len(pc.unique(ids)) - max(blank_count - 1, 0)
    problems = [(blank_count, "a blank id"), (repeat_count, "the id of an earlier one")]
    return [
        f"Found {format_count(record_count, 'record')} with {problem} in {column!r}; all are kept."
        for record_count, problem in problems
        if record_count > 0
    ]


def _describe_input(metadata: InputMetadata) -> str:
    details = [metadata["encoding"]] if metadata["encoding"] else []
    if metadata["sheet"]:
        details.append(f"sheet {metadata['sheet']!r}")
    if metadata["separator"] not in (None, "none", "tab"):
        details.append(f"separator {metadata['separator']!r}")
    if header_row := metadata["header_row"]:
        depth = metadata["header_rows"] or 1
        details.append(f"header in {f'{depth} rows from ' if depth > 1 else ''}row {header_row}")
    elif header_row == 0 and metadata["format"] != "lines":
        details.append("no header")
    sentence = f"Read {format_count(metadata['records'], 'record')} from {metadata['name']} as "
    sentence += FORMAT_NAMES.get(metadata["format"], "a workbook")
    sentence += f" ({', '.join(details)})" if details else ""
    if metadata["text_column"] and metadata["format"] != "lines":
        sentence += f", with the text in {' and '.join(map(repr, metadata['text_column']))}"
    if metadata["runner_up"]:
        sentence += f" (runner-up: {metadata['runner_up']!r})"
    if row_filter := metadata["filter"]:
        sentence += f", leaving out {row_filter['left_out']:,} by their {row_filter['column']!r}"
    return sentence + "."
