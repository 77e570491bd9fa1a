"""Content hashes and deterministic samples.

A sample by hash depends on each item's content and not on its index. Inserting or reordering
documents thus leaves the others' random priorities unchanged, and with them the clusters.
"""

import math
import zlib
from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from findk.utils.strings import iter_values

MAX_SUBSAMPLE_SIZE = 20_000
MAX_SAMPLE_TEXTS = 4000
MAX_SAMPLE_BYTES = 1_500_000
MIN_SAMPLE_TEXTS = 400  # overrides MAX_SAMPLE_BYTES


def compute_checksums(texts: pa.Array) -> np.ndarray:
    """Return the CRC-32 of the UTF-8 bytes of each of `texts`."""
    encoded_texts = iter_values(texts.cast(pa.large_binary()))
    return np.fromiter(map(zlib.crc32, encoded_texts), "<u4", len(texts))


def hash_strings(values: Iterable[str]) -> np.ndarray:
    """Return a 64-bit BLAKE2 hash of each of `values`, the same in every process."""
    digests = b"".join([blake2b(value.encode(), digest_size=8).digest() for value in values])
    return np.frombuffer(digests, "<u8")


def mix_hashes(values: np.ndarray) -> np.ndarray:
    """Mix the bits of the 64-bit `values` in place, so that sums of them do not collide."""
    for _ in range(2):
        values *= np.uint64(0x9E3779B97F4A7C15)
        values ^= values >> np.uint64(32)
    return values


def draw_hashed_uniforms(hashes: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw `(count, len(hashes))` uniform values in (0, 1] by multiplicative hashing.

    A column depends only on its own hash and on `rng`.
    """
    factors = rng.integers(2**32, size=(count, 1), dtype=np.uint32) | 1
    uniforms = (factors * (hashes.astype(np.uint32) | 1)).view(np.int32).astype(np.float32)
    return np.multiply(np.abs(uniforms, out=uniforms), 2.0**-31, out=uniforms)


def sample_by_hash(hashes: np.ndarray, limit: int, seed: int) -> np.ndarray:
    """Return the ascending indices of a uniform sample of at most `limit` of `hashes`."""
    if len(hashes) <= limit:
        return np.arange(len(hashes))
    priorities = draw_hashed_uniforms(hashes, 1, np.random.default_rng(seed))[0]
    return np.flatnonzero(priorities <= np.partition(priorities, limit - 1)[limit - 1])[:limit]


def shuffle_by_hash(hashes: np.ndarray, limit: int, seed: int) -> np.ndarray:
    """Return `sample_by_hash(hashes, limit, seed)`, ordered so that any prefix is uniform too."""
    indices = sample_by_hash(hashes, limit, seed)
    priorities = draw_hashed_uniforms(hashes[indices], 1, np.random.default_rng(seed))[0]
    return indices[np.argsort(priorities, kind="stable")]


def subsample_by_hash(hashes: np.ndarray, seed: int) -> np.ndarray:
    """Sample as many of `hashes` as a bootstrap would hit (63%), up to `MAX_SUBSAMPLE_SIZE`."""
    size = min(math.ceil(len(hashes) * (1 - 1 / math.e)), MAX_SUBSAMPLE_SIZE)
    return sample_by_hash(hashes, size, seed)


def sample_stratified(total: int, limit: int) -> np.ndarray:
    """Return one index from each of `limit` equal strata of `range(total)`, or all if they fit."""
    if total <= limit:
        return np.arange(total)
    # RandomState's stream is frozen across NumPy versions, so collaborators draw the same rows.
    edges = np.arange(limit + 1) * total // limit
    return edges[:-1] + np.random.RandomState(0).randint(np.diff(edges))


def sample_texts(texts: pa.Array) -> pa.Array:
    """Sample distinct `texts` by checksum, ordered so that any prefix is a uniform sample too.

    Neither the order of `texts` nor duplicates affect the result.
    """
    checksums = compute_checksums(texts)
    lowest_checksums = np.sort(pc.unique(checksums))[:MAX_SAMPLE_TEXTS]
    indices = np.flatnonzero(checksums <= lowest_checksums.max(initial=0))
    candidates = pa.table({"checksum": checksums[indices], "text": texts.take(indices)})
    ordered = candidates.sort_by([("checksum", "ascending"), ("text", "ascending")])
    sample = pc.unique(ordered["text"])[:MAX_SAMPLE_TEXTS]
    count_within_budget = np.searchsorted(np.cumsum(pc.binary_length(sample)), MAX_SAMPLE_BYTES)
    return sample[: max(int(count_within_budget), MIN_SAMPLE_TEXTS)]
