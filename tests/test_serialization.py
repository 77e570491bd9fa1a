"""Whatever a stage returns comes back equal from its directory."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from findk.serialization import OutputFiles, load_value, save_value
from findk.settings import TfidfSettings

STRINGS = st.lists(st.text(), max_size=5)
LEAVES = st.one_of(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    st.binary(),
    arrays.arrays(st.sampled_from(["f4", "f8", "i2", "u8", "?"]), arrays.array_shapes(min_side=0)),
    arrays.arrays("i1", (3, 4)).map(sp.csr_matrix),
    STRINGS.map(lambda strings: np.array(strings, object)),
    STRINGS.map(lambda strings: pa.array(strings, pa.large_string())),
    st.integers(2, 9).map(lambda count: TfidfSettings(min_df=count)),
)
KEYS = st.text(st.characters(exclude_characters="\0"))
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner).map(OutputFiles),
    max_leaves=6,
)


def to_comparable(value):
    if isinstance(value, OutputFiles):
        return {key: to_comparable(item) for key, item in value.contents.items()}
    if isinstance(value, list):
        return list(map(to_comparable, value))
    if sp.issparse(value):
        return "sparse", to_comparable(value.toarray())
    if isinstance(value, np.ndarray):
        return (
            value.dtype,
            value.shape,
            value.tolist() if value.dtype == object else value.tobytes(),
        )
    if isinstance(value, pa.Array):
        return value.type, value.to_pylist()
    return bytes(value) if isinstance(value, memoryview) else value


@settings(derandomize=True, deadline=None, max_examples=100)
@given(VALUES)
def test_round_trip_preserves_value_also_through_hard_links(value):
    with TemporaryDirectory() as first, TemporaryDirectory() as second:
        save_value(value, Path(first), {})
        loaded = load_value(Path(first), mapped_files := {})
        save_value(loaded, Path(second), mapped_files)
        reloaded = load_value(Path(second), {})
        assert to_comparable(loaded) == to_comparable(reloaded) == to_comparable(value)


def test_foreign_class_is_not_instantiated(tmp_path):
    (tmp_path / "value.json").write_text('{"\\u0000type": "pathlib:Path"}')
    with pytest.raises(ValueError, match="not a serializable class"):
        load_value(tmp_path, {})
