"""Merging the result columns with the input's."""

import random

import pytest

from findk.export.columns import merge_columns


@pytest.mark.parametrize("seed", range(20))
def test_colliding_column_names_lose_no_values(seed):
    names = ["id", "ID", "input_id", "input_input_id", "text", "input_text", "other"]
    input_names = random.Random(seed).sample(names, 5)
    table = merge_columns(
        {"id": ["result"], "text": ["result"]}, {name: [name] for name in input_names}
    )
    assert list(table.to_pylist()[0].values()) == ["result", "result", *input_names]
