"""Properties of the ragged-array and integer-code helpers, against plain Python lists."""

from itertools import accumulate, chain

import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from findk.utils.arrays import (
    concatenate_ranges,
    count_pairs,
    factorize,
    factorize_sorted,
    get_segment_start_mask,
    iter_slices,
    lengths_to_offsets,
    rank_within_groups,
    sum_segments,
)

PROPERTY_SETTINGS = settings(derandomize=True, deadline=None, max_examples=50)
RAGGED_LISTS = st.lists(st.lists(st.integers(-1000, 1000), max_size=5), max_size=12)


def to_int_array(values):
    return np.array(list(values), np.int64)


def build_offsets(segments):
    return to_int_array(accumulate(map(len, segments), initial=0))


@PROPERTY_SETTINGS
@given(RAGGED_LISTS)
def test_offsets_delimit_the_segments(segments):
    offsets, values = lengths_to_offsets(to_int_array(map(len, segments))), list(chain(*segments))
    bounds = zip(offsets[:-1], offsets[1:], strict=True)
    assert [values[start:end] for start, end in bounds] == segments


@PROPERTY_SETTINGS
@given(RAGGED_LISTS)
def test_segment_sums_match_python_sums(segments):
    actual = sum_segments(to_int_array(chain(*segments)), build_offsets(segments))
    assert actual.tolist() == [sum(segment) for segment in segments]


@PROPERTY_SETTINGS
@given(RAGGED_LISTS)
def test_start_mask_marks_the_first_item_of_each_segment(segments):
    expected = [index == 0 for segment in segments for index in range(len(segment))]
    assert get_segment_start_mask(build_offsets(segments)).tolist() == expected


@PROPERTY_SETTINGS
@given(st.lists(st.tuples(st.integers(0, 2**40), st.integers(0, 5))))
def test_concatenated_ranges_match_python_ranges(ranges):
    starts, lengths = to_int_array(ranges).reshape(-1, 2).T
    expected = [index for start, length in ranges for index in range(start, start + length)]
    assert concatenate_ranges(starts, lengths).tolist() == expected


@PROPERTY_SETTINGS
@given(st.lists(st.integers(0, 6)))
def test_rank_counts_earlier_items_of_the_same_group(groups):
    expected = [groups[:index].count(group) for index, group in enumerate(groups)]
    assert rank_within_groups(to_int_array(groups)).tolist() == expected


@PROPERTY_SETTINGS
@given(st.lists(st.integers()), st.integers(1, 8))
def test_slices_partition_the_items(items, size):
    blocks = [items[block] for block in iter_slices(len(items), size)]
    assert list(chain(*blocks)) == items
    assert all(blocks) and all(len(block) == size for block in blocks[:-1])


@PROPERTY_SETTINGS
@given(st.lists(st.tuples(st.integers(-1, 2), st.integers(-1, 3))))
def test_pair_counts_skip_negative_codes(pairs):
    rows, columns = to_int_array(pairs).reshape(-1, 2).T
    expected = [[pairs.count((row, column)) for column in range(4)] for row in range(3)]
    assert count_pairs(rows, columns, 3, 4).tolist() == expected


@PROPERTY_SETTINGS
@given(st.lists(st.text("abé ", max_size=2)))
def test_factorize_round_trips_in_order_of_appearance(values):
    categories, codes = factorize(values)
    assert categories == list(dict.fromkeys(values))
    assert [categories[code] for code in codes] == values


@PROPERTY_SETTINGS
@given(st.lists(st.none() | st.integers(0, 120)))
def test_factorize_sorted_orders_integers_by_value_and_skips_blanks(numbers):
    cells = [" " if number is None else f" {number}" for number in numbers]
    categories, codes = factorize_sorted(pa.array(cells, pa.large_string()))
    assert categories == list(map(str, sorted(set(numbers) - {None})))
    assert [None if code < 0 else int(categories[code]) for code in codes] == numbers
