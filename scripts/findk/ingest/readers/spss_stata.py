"""Read SPSS and Stata files."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from findk.ingest.decoding import get_codec_name
from findk.ingest.limits import (
    MAX_FILE_BYTES,
    UnreadableError,
    check_byte_count,
    check_cell_count,
    get_decompression_limit,
)
from findk.ingest.readers.dataframe import build_table_from_dataframe
from findk.ingest.table import Table

SPSS_EPOCH, STATA_EPOCH = datetime(1582, 10, 14), datetime(1960, 1, 1)
# The unit of a date's display format. pyreadstat converts only some of these formats.
DATE_FORMAT = re.compile(
    r"(?P<spss_datetime>DATETIME|YMDHMS)|(?P<spss_date>[AEJS]?DATE|MOYR|QYR|WKYR)"
    r"|(?P<spss_time>[DM]?TIME)|%-?(?:(?P<time>t[cC][Hh][HhMmSsAaPp:._]*$)|(?P<datetime>t[cC])"
    r"|(?P<day>t?d)|(?P<week>tw)|(?P<month>tm)|(?P<quarter>tq)|(?P<half_year>th))"
)
MONTHS_PER_PERIOD = {"month": 1, "quarter": 3, "half_year": 6}


def read_statistical_file(data: bytes, suffix: str, encoding: str | None) -> Table:
    """Read SPSS or Stata `data`. Value labels replace codes, and variable labels are aliases.

    `encoding` overrides the one that the file declares.
    """
    is_spss = data.startswith(b"$FL") or "sav" in suffix
    read_file = pyreadstat.read_sav if is_spss else pyreadstat.read_dta
    if encoding:  # as iconv spells it
        encoding = get_codec_name(encoding).replace("_", "-").removesuffix("-sig")
        encoding = encoding.replace("mac-roman", "macintosh")
    try:
        _, file_metadata = read_file(BytesIO(data), metadataonly=True, encoding=encoding)
        row_count = file_metadata.number_rows or 0
        check_cell_count(row_count, file_metadata.number_columns or 0)
        # SPSS pads each text to its column's width, and stores eight blanks in one byte.
        min_size = row_count * sum(file_metadata.variable_storage_width.values()) // 8
        check_byte_count(min_size, get_decompression_limit(len(data), MAX_FILE_BYTES))
        frame, file_metadata = read_file(
            BytesIO(data), encoding=encoding, disable_datetime_conversion=True
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise UnreadableError(
            f"it is not a whole {'SPSS' if is_spss else 'Stata'} file, or its encoding is not "
            "the one that it is read in. Set encoding, or save it again in Unicode"
        ) from error
    # pyreadstat's apply_value_formats copies the whole frame for each labelled column.
    columns = {
        name: _format_column(
            cells,
            file_metadata.variable_value_labels.get(name, {}),
            file_metadata.original_variable_types.get(name) or "",
        )
        for name, cells in frame.items()
    }
    metadata = {"format": "spss" if is_spss else "stata", "encoding": encoding}
    table = build_table_from_dataframe(pd.DataFrame(columns), metadata)
    table.aliases = {
        label: name for name, label in file_metadata.column_names_to_labels.items() if label
    }
    return table.drop_empty_rows()


def _format_column(cells: pd.Series, labels: dict[Any, str], display_format: str) -> pd.Series:
    """Replace the codes in `cells` with their `labels`, and dates' numbers with ISO 8601."""
    date_format = DATE_FORMAT.match(display_format)

    def format_value(value: Any) -> str:
        if value in labels or isinstance(value, str):
            return labels.get(value, value)
        if date_format:
            with suppress(OverflowError, ValueError):  # a code such as 99999999 stays a number
                timestamp = _convert_date(float(value), str(date_format.lastgroup))
                return str(timestamp).removesuffix(" 00:00:00")
        return np.format_float_positional(value, trim="-")

    if not labels and not date_format:
        return cells
    return cells.map({value: format_value(value) for value in cells.dropna().unique()})


def _convert_date(value: float, unit: str) -> date | time:
    """Convert `value`, in a `unit` of `DATE_FORMAT`; a period becomes its first day."""
    if unit in MONTHS_PER_PERIOD:
        years, months = divmod(int(value) * MONTHS_PER_PERIOD[unit], 12)
        return date(STATA_EPOCH.year + years, months + 1, 1)
    if unit == "week":  # Stata's years have 52 weeks, from 1 January
        years, weeks = divmod(int(value), 52)
        return date(STATA_EPOCH.year + years, 1, 1) + timedelta(weeks=weeks)
    if unit == "day":
        return STATA_EPOCH + timedelta(days=int(value))
    if unit.startswith("spss"):
        timestamp = SPSS_EPOCH + timedelta(seconds=value)
    else:
        timestamp = STATA_EPOCH + timedelta(milliseconds=value)
    if unit in ("time", "spss_time"):
        return timestamp.time()
    return timestamp.date() if unit == "spss_date" else timestamp
