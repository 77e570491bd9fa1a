"""The categories and the sample that cross-tabulation relies on."""

import numpy as np
import pyarrow as pa

from findk.utils.arrays import factorize_sorted
from findk.utils.sampling import sample_stratified


def test_categories_are_trimmed_and_sorted_without_blanks():
    values, codes = factorize_sorted(pa.array(["10", " b", " ", "9", "b", ""]))
    assert (values, codes.tolist()) == (["9", "10", "b"], [1, 2, -1, 0, 2, -1])


def test_stratified_sample_does_not_alias_with_periodic_rows():
    indices = sample_stratified(6000, 1000)
    assert len(set(indices)) == 1000 and indices.max() < 6000
    assert np.bincount(indices % 6).min() > 100
