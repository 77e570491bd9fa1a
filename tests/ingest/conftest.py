from functools import partial

import pytest

from helpers.ingest import read_input


@pytest.fixture
def read_file(tmp_path):
    """`read_input`, bound to a temporary directory."""
    return partial(read_input, tmp_path)
