"""Operations on arrays of integer codes and on ragged arrays.

A ragged array is a flat array of values plus `offsets`: segment `i` is
`values[offsets[i] : offsets[i + 1]]`.
"""

import unicodedata
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa


def factorize(values: Iterable[str] | pa.Array) -> tuple[list[str], np.ndarray]:
    """Return the distinct `values` in order of appearance, and each value's index among them."""
    column = values if isinstance(values, pa.Array) else pa.array(list(values), pa.large_string())
    encoded = column.dictionary_encode()
    return encoded.dictionary.to_pylist(), np.asarray(encoded.indices)


def factorize_sorted(column: pa.Array) -> tuple[list[str], np.ndarray]:
    """Return the distinct values of `column` in natural order, and each row's index.

    Values that differ only in spacing or Unicode form are one. A blank row has the index -1.
    """
    encoded = column.dictionary_encode()
    stripped = [
        " ".join(unicodedata.normalize("NFC", value).split())
        for value in encoded.dictionary.to_pylist()
    ]
    categories = sorted(set(stripped) - {""}, key=get_natural_sort_key)
    index_by_value = {value: index for index, value in enumerate(categories)}
    codes = np.array([index_by_value.get(value, -1) for value in stripped], np.int32)
    return categories, codes[np.asarray(encoded.indices)]


def get_natural_sort_key(value: str) -> tuple[int, str, str]:
    """Return a key for `value` that sorts integers by size, then other strings alphabetically."""
    return len(value) if value.isdigit() else 2**31, value.casefold(), value


def count_pairs(rows: np.ndarray, columns: np.ndarray, height: int, width: int) -> np.ndarray:
    """Return the `(height, width)` contingency table of the codes in `rows` and `columns`.

    A pair with a negative code is skipped.
    """
    valid_mask = (rows >= 0) & (columns >= 0)
    flat_indices = rows[valid_mask].astype(np.int64) * width + columns[valid_mask]
    return np.bincount(flat_indices, minlength=height * width).reshape(height, width)


def lengths_to_offsets(lengths: np.ndarray) -> np.ndarray:
    """Return the `len(lengths) + 1` offsets of consecutive segments of these `lengths`."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def sum_segments(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Return the int32 sum of each segment of `values` that `offsets` delimits; 0 if empty."""
    nonempty_mask, sums = np.diff(offsets) > 0, np.zeros(len(offsets) - 1, np.int32)
    sums[nonempty_mask] = np.add.reduceat(values, offsets[:-1][nonempty_mask], dtype=np.int32)
    return sums


def get_segment_start_mask(offsets: np.ndarray) -> np.ndarray:
    """Return a mask of length `offsets[-1]` that is true at the first item of each segment."""
    start_mask = np.zeros(offsets[-1] + 1, bool)
    start_mask[offsets] = True
    return start_mask[:-1]


def concatenate_ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Concatenate `range(start, start + length)` for each pair of `starts` and `lengths`."""
    indices = np.repeat(starts - lengths_to_offsets(lengths)[:-1], lengths)
    indices += np.arange(len(indices))
    return indices


def rank_within_groups(groups: np.ndarray) -> np.ndarray:
    """Count, for each item, the earlier items with the same non-negative code in `groups`."""
    order, ranks = np.argsort(groups, kind="stable"), np.empty(len(groups), np.int64)
    ranks[order] = np.arange(len(groups)) - lengths_to_offsets(np.bincount(groups))[groups[order]]
    return ranks


def iter_slices(count: int, size: int) -> Iterator[slice]:
    """Yield consecutive slices of `size` that cover `count` items. The last may overshoot."""
    return (slice(start, start + size) for start in range(0, count, size))
