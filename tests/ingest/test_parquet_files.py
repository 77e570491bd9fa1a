"""Parquet values are read exactly."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from findk.errors import UserError
from helpers.ingest import TEXTS


def test_parquet_values_are_exact(read_file, tmp_path):
    columns = {"id": [2**53 + 1, None], "body": [TEXTS[0], None], "tags": [["a", "b"], ["c"]]}
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    actual = read_file("a.parquet")
    assert (actual["id"], actual["text"]) == (["9007199254740993", ""], [TEXTS[0], ""])
    assert actual["columns"] == {"tags": ["a; b", "c"]}


@pytest.mark.parametrize("data_type", [pa.string(), pa.binary()])
def test_parquet_with_invalid_utf8_is_rejected(read_file, tmp_path, data_type):
    pq.write_table(
        pa.table({"text": pa.array([b"caf\xe9"]).view(data_type)}), tmp_path / "a.parquet"
    )
    with pytest.raises(UserError, match="'text' is not valid UTF-8"):
        read_file("a.parquet")
