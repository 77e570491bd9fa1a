"""Confidence intervals, checked against SciPy."""

import numpy as np
import pytest
from scipy.stats import binomtest

from findk.statistics.agreement import compute_wilson_interval


def test_wilson_interval_matches_scipy():
    for count, total in [(0, 3), (3, 3), (7, 40)]:
        expected = binomtest(count, total).proportion_ci(method="wilson")
        assert compute_wilson_interval(np.array(count), np.array(total)) == pytest.approx(
            expected, abs=1e-4
        )
