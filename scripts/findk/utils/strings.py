"""Operations on Arrow string arrays.

Patterns are in RE2 syntax, which Arrow runs in linear time and without the GIL.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

BATCH_SIZE = 50_000


def to_string_array(values: Sequence[str]) -> pa.Array:
    """Convert `values` to a `large_string` array, replacing lone surrogates with "?"."""
    try:
        return pa.array(values, pa.large_string())
    except UnicodeEncodeError:  # half of an emoji, or a file name in another encoding
        return pa.array([value.encode("utf-8", "replace") for value in values], pa.large_string())


def match_pattern(texts: pa.Array, pattern: str) -> np.ndarray:
    """Return a mask of the `texts` that contain a match of `pattern`."""
    return np.asarray(pc.match_substring_regex(texts, pattern))


def transform_matching(
    texts: pa.Array, pattern: str, transform: Callable[[pa.Array], pa.Array]
) -> pa.Array:
    """Apply `transform` to only those `texts` that contain a match of `pattern`."""
    match_mask = pc.match_substring_regex(texts, pattern)
    if not match_mask.true_count:
        return texts
    return pc.replace_with_mask(texts, match_mask, transform(texts.filter(match_mask)))


def erase_pattern(texts: pa.Array, pattern: str) -> pa.Array:
    """Replace each match of `pattern` in `texts` with a space."""
    return pc.replace_substring_regex(texts, pattern, " ")


def iter_values(values: pa.Array) -> Iterator[Any]:
    """Yield `values` as Python objects, converting `BATCH_SIZE` at a time to bound the memory."""
    starts = range(0, len(values), BATCH_SIZE)
    return chain.from_iterable(values.slice(start, BATCH_SIZE).to_pylist() for start in starts)
