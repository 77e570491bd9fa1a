"""In-memory data gives one record a row, with the cells that a saved file would give."""

from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from findk.errors import UserError
from findk.ingest.corpus import read_corpus, read_data
from findk.ingest.directory import InputSource
from findk.ingest.readers.dataframe import read_dataframe
from findk.settings import ReadSettings

FRAME_TEXTS = ["The parcel came late.", "", "The kettle was not what I had asked for."]
TEXTS_WITH_NULL = [FRAME_TEXTS[0], None, FRAME_TEXTS[2]]


@pytest.mark.parametrize(
    "data",
    [
        TEXTS_WITH_NULL,
        (FRAME_TEXTS[0], float("nan"), FRAME_TEXTS[2]),
        np.array(FRAME_TEXTS),
        pa.array(TEXTS_WITH_NULL),
        pd.Series([FRAME_TEXTS[0], pd.NA, FRAME_TEXTS[2]], index=[7, 7, 3], name="id"),
        pd.Series(TEXTS_WITH_NULL, dtype="category"),
        pd.DataFrame({0: [1, None, 3], 1: TEXTS_WITH_NULL}),
    ],
)
def test_every_row_is_a_record(data):
    corpus = read_data(data, ReadSettings())
    assert corpus.texts.to_pylist() == FRAME_TEXTS
    assert corpus.ids.to_pylist() == ["1", "2", "3"]


def test_all_blank_rows_are_records():
    assert read_data([None, None], ReadSettings()).texts.to_pylist() == ["", ""]


def test_typed_values_are_formatted_as_in_parquet(tmp_path):
    frame = pd.DataFrame(
        {
            "id": [12345678901234568.0, None],
            "text": FRAME_TEXTS[::2],
            "share": [0.00000025, 2.5],
            "price": [Decimal("0.00000000"), Decimal("1.50000000")],
            "month": pd.period_range("2024-03", periods=2, freq="M"),
            "band": pd.cut([1, 7], [0, 5, 10]).astype(str),
            "day": pd.to_datetime(["2024-03-01 00:00", "2024-03-02 10:30"]),
            "user": [{"age": 7.0}, None],
        }
    )
    frame.to_parquet(tmp_path / "a.parquet")
    saved = read_corpus(InputSource(tmp_path / "a.parquet"), ReadSettings())
    for corpus in (read_data(frame, ReadSettings()), saved):
        assert corpus.ids.to_pylist() == ["12345678901234568", ""]
        assert {name: cells.to_pylist() for name, cells in corpus.columns.items()} == {
            "share": ["0.00000025", "2.5"],
            "price": ["0.00000000", "1.50000000"],
            "month": ["2024-03", "2024-04"],
            "band": ["(0, 5]", "(5, 10]"],
            "day": ["2024-03-01", "2024-03-02 10:30:00"],
            "user.age": ["7", ""],
        }


def test_mixed_types_and_duplicate_labels_are_converted():
    frame = pd.DataFrame([["a\ud800", 1, 2], [7.0, 3, 4], [pd.NaT, 5, 6]], columns=[0, "n", "n"])
    columns = read_dataframe(frame).columns
    assert list(columns) == ["0", "n", "n_2"]
    assert columns["0"].to_pylist() == ["a?", "7", ""]


def test_filter_records_row_indices():
    frame = pd.DataFrame({"text": TEXTS_WITH_NULL, "wave": [1, 2, 2]})
    corpus = read_data(frame, ReadSettings(ingest={"filter_column": "wave", "filter_values": [2]}))
    assert (corpus.row_indices.tolist(), corpus.texts.to_pylist()) == ([1, 2], FRAME_TEXTS[1:])


@pytest.mark.parametrize("data", ["answers.csv", b"text", Path("a.csv"), {"a": "b"}, None])
def test_non_tabular_data_is_rejected(data):
    with pytest.raises(UserError, match="list of texts"):
        read_data(data, ReadSettings())


def test_errors_match_file_errors():
    with pytest.raises(UserError, match="no records"):
        read_data([], ReadSettings())
    with pytest.raises(UserError, match="Did you mean 'answer'"):
        read_data(pd.DataFrame({"answer": FRAME_TEXTS}), ReadSettings(text_column="anser"))
