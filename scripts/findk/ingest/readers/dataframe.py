"""Read DataFrames and Arrow columns, formatting typed values as strings."""

import os
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from findk.errors import UserError
from findk.ingest.readers.json_records import flatten_values
from findk.ingest.table import Table, build_table_from_columns
from findk.utils.strings import to_string_array


def read_dataframe(frame: pd.DataFrame) -> Table:
    """Read `frame` as a raw table, with the cells that its saved file would give."""
    return build_table_from_dataframe(frame, {"format": "frame"})


def to_dataframe(data: Any) -> pd.DataFrame:
    """Convert `data`, a table, a Series or an iterable of texts, to a DataFrame."""
    if hasattr(data, "to_pandas"):  # Arrow, Polars and Hugging Face datasets
        data = data.to_pandas()
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series):
        return data.to_frame("text" if data.name is None else data.name)
    is_scalar = isinstance(data, str | bytes | bytearray | os.PathLike)
    if is_scalar or isinstance(data, Mapping | Set) or not isinstance(data, Iterable):
        remedy = " To read a file, load it first, as with pandas.read_csv." if is_scalar else ""
        raise UserError(
            f"The data must be a DataFrame, a Series or a list of texts, not one "
            f"{type(data).__name__}.{remedy}"
        )
    if getattr(data, "ndim", 1) == 2:
        return pd.DataFrame(data)
    return pd.DataFrame({"text": pd.Series(list(data), dtype=object)})


def build_table_from_dataframe(frame: pd.DataFrame, metadata: dict[str, Any]) -> Table:
    """Convert each column of `frame` to strings, flattening nested values."""
    columns = [
        pair
        for label, cells in frame.items()
        for pair in _convert_series(_format_label(label), cells)
    ]
    return build_table_from_columns(columns, metadata)


def _format_label(label: Any) -> str:
    levels = label if isinstance(label, tuple) else [label]
    return ".".join(str(level) for level in levels if not pd.isna(level) and level != "")


def _convert_series(name: str, cells: pd.Series) -> list[tuple[str, pa.Array]]:
    try:
        column = pa.array(cells, from_pandas=True)
    except (pa.ArrowException, ValueError, TypeError, OverflowError):  # mixed types
        return _convert_values(name, cells.tolist())
    return convert_arrow_column(
        name, column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])
    )


def convert_arrow_column(name: str, column: pa.ChunkedArray) -> list[tuple[str, pa.Array]]:
    """Convert `column` to strings under `name` or, if it is nested, to one column a field."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    data_type = column.type
    if isinstance(data_type, pa.ExtensionType) and data_type.extension_name.startswith("pandas."):
        return _convert_values(name, column.to_pandas().tolist())  # periods and intervals
    if pa.types.is_decimal(data_type) or pa.types.is_duration(data_type):
        return _convert_values(name, column.to_pylist())
    try:
        cells = column.cast(pa.large_string()).combine_chunks()
    except pa.ArrowException:  # lists, structs and raw bytes
        return _convert_values(name, column.to_pylist())
    if pa.types.is_timestamp(data_type) or pa.types.is_time(data_type):
        cells = pc.replace_substring_regex(cells, r"\.0+(Z|[-+]\d+)?$", r"\1")
        cells = pc.replace_substring_regex(cells, " 00:00:00$", "")
    elif pa.types.is_floating(data_type):
        special_mask = pc.match_substring_regex(cells, "e|nan").fill_null(False)
        positional = [
            _stringify_leaves(Decimal(cell)) for cell in cells.filter(special_mask).to_pylist()
        ]
        cells = pc.replace_with_mask(cells, special_mask, to_string_array(positional))
    return [(name, cells.fill_null(""))]


def _convert_values(name: str, values: list[Any]) -> list[tuple[str, pa.Array]]:
    return [
        (field_name, to_string_array(cells))
        for field_name, cells in flatten_values(name, list(map(_stringify_leaves, values)))
    ]


def _stringify_leaves(value: Any) -> Any:
    """Convert every scalar in `value` to a string."""
    if isinstance(value, str | bytes):
        return value
    if isinstance(value, dict):
        return {str(key): _stringify_leaves(part) for key, part in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return list(map(_stringify_leaves, value))
    if pd.isna(value) is True:
        return ""
    if isinstance(value, float | np.floating):
        return np.format_float_positional(value, trim="-")
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return f"{value:f}" if isinstance(value, Decimal) else str(value).removesuffix(" 00:00:00")
