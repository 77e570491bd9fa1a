"""Read Parquet files."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from findk.ingest.limits import MAX_FILE_BYTES, UnreadableError, check_byte_count, check_cell_count
from findk.ingest.readers.dataframe import convert_arrow_column
from findk.ingest.table import Table, build_table_from_columns


def read_parquet(data: bytes) -> Table:
    """Read Parquet `data` as string columns, within the size limits."""
    pa.array(pd.array([], "period[D]"))  # registers pandas' period and interval types with Arrow
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        check_cell_count(file.metadata.num_rows, file.metadata.num_columns)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_byte_count(sum(group.total_byte_size for group in groups), MAX_FILE_BYTES)
        batches, size = [], 0
        for batch in file.iter_batches(1024, use_threads=False):  # repeats are stored only once
            batches.append(batch)
            size += batch.nbytes
            check_byte_count(size, MAX_FILE_BYTES)
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise UnreadableError("it is damaged or cut short. Get a fresh copy") from error
    table = pa.Table.from_batches(batches, file.schema_arrow)
    columns = []
    for name, cells in zip(table.column_names, table.columns, strict=True) if len(table) else []:
        _check_utf8(name, cells)
        columns += convert_arrow_column(name, cells)
    return build_table_from_columns(columns, {"format": "parquet"}).drop_empty_rows()


def _check_utf8(name: str, cells: pa.ChunkedArray) -> None:
    """Validate `cells`, as Arrow trusts the writer. Binary cells must pass too if they are text."""
    try:
        cells.validate(full=True)
        is_raw = pa.types.is_binary(cells.type) or pa.types.is_large_binary(cells.type)
        if is_raw and not pc.any(pc.match_substring_regex(cells, r"[\x00-\x08]")).as_py():
            cells.cast(pa.large_string())
    except pa.ArrowInvalid as error:
        raise UnreadableError(
            f"its column {name!r} is not valid UTF-8. Fix its encoding and save it again"
        ) from error
