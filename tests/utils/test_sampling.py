"""Sampling by content hash."""

import numpy as np

from findk.utils.sampling import sample_by_hash


def test_sample_is_uniform_and_stable_under_insertion():
    hashes = np.random.default_rng(0).integers(2**63, size=1000)
    samples = [sample_by_hash(hashes, 100, seed) for seed in range(300)]
    assert 20 < np.bincount(np.concatenate(samples)).var() < 35  # the binomial variance is 27
    without_first = hashes[1:][sample_by_hash(hashes[1:], 100, 0)]
    assert len(set(hashes[samples[0]]) - set(without_first)) <= 1
