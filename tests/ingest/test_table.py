"""Helpers of the raw table."""

import pyarrow as pa

from findk.ingest.table import strip_protective_apostrophes


def test_only_protective_apostrophes_are_stripped():
    protected = ["'=a", "' +b", "'\tc", "'＠d", "'-5", "'tis", "a'=b"]
    expected = ["=a", " +b", "\tc", "＠d", "'-5", "'tis", "a'=b"]
    assert strip_protective_apostrophes(pa.array(protected)).to_pylist() == expected
