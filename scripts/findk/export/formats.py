"""Encode CSV, Parquet, JSON and zip files, so that equal contents give equal bytes."""

import codecs
import io
import json
from collections.abc import Mapping
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

FORMULA_PATTERN = r"^(?:[\t\r]|\s*[=+\-@＝＋－＠])"
NUMBER_PATTERN = r"^[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?$"
CSV_BATCH_SIZE = 65_536
HIGH_CARDINALITY_COLUMNS = ("id", "row", "text", "silhouette")


def encode_csv(table: pa.Table) -> bytes:
    """Encode `table` as UTF-8 with a byte-order mark, which Excel needs to show accents.

    A string that a spreadsheet would evaluate as a formula gets a leading apostrophe.
    """
    names = _escape_formulas(pa.array(table.column_names, pa.string())).to_pylist()
    file = io.BytesIO()
    file.write(codecs.BOM_UTF8)
    for start in range(0, max(len(table), 1), CSV_BATCH_SIZE):
        batch = table.slice(start, CSV_BATCH_SIZE)
        columns = [_escape_formulas(column.combine_chunks()) for column in batch]
        options = pyarrow.csv.WriteOptions(include_header=start == 0)
        pyarrow.csv.write_csv(pa.table(columns, names=names), file, options)
    return file.getvalue()


def _escape_formulas(column: pa.Array) -> pa.Array:
    if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
        return column
    formula_mask = pc.match_substring_regex(column, FORMULA_PATTERN).fill_null(False)
    if not formula_mask.true_count:
        return column
    matches = column.filter(formula_mask)
    escaped = pc.utf8_replace_slice(matches, 0, 0, "'")
    replacements = pc.if_else(pc.match_substring_regex(matches, NUMBER_PATTERN), matches, escaped)
    return pc.replace_with_mask(column, formula_mask, replacements)


def encode_parquet(table: pa.Table) -> bytes:
    """Encode `table` as Parquet, without statistics or Arrow's schema metadata."""
    file = io.BytesIO()
    categorical = [name for name in table.column_names if name not in HIGH_CARDINALITY_COLUMNS]
    pq.write_table(
        table, file, use_dictionary=categorical, write_statistics=False, store_schema=False
    )
    return file.getvalue()


def encode_json(content: Any) -> bytes:
    """Encode `content` as indented UTF-8 JSON. NaN is an error."""
    return (json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode()


def encode_zip(files: Mapping[str, bytes]) -> bytes:
    """Archive `files` in order of name, with no timestamps or owners."""
    with ZipFile(file := io.BytesIO(), "w") as archive:
        for name in sorted(files):
            entry = ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, files[name], ZIP_DEFLATED, compresslevel=1)
    return file.getvalue()
