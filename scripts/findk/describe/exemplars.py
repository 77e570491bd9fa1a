"""Select the passages that represent a cluster or a theme."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

CANDIDATES_PER_EXEMPLAR = 12
MIN_DUPLICATE_OVERLAP = 0.6  # the overlap coefficient of two texts' shingles
SHINGLE_LENGTH = 5
MAX_COMPARED_LENGTH = 1000


def select_exemplars(
    texts: pa.Array, passage_indices: np.ndarray, sort_keys: np.ndarray, count: int
) -> np.ndarray:
    """Return up to `count` of `passage_indices` by ascending `sort_keys`, one key for each.

    Passages whose `texts` are near-duplicates of an earlier exemplar are skipped.
    """
    candidates = passage_indices[_argsort_smallest(sort_keys, count * CANDIDATES_PER_EXEMPLAR)]
    return candidates[select_dissimilar_texts(texts.take(candidates).to_pylist(), count)]


def select_dissimilar_texts(texts: Sequence[str], count: int) -> list[int]:
    """Return the indices of the first `count` of `texts` that are not near-duplicates."""
    selected: dict[int, set[str]] = {}
    for index, text in enumerate(texts):
        if len(selected) == count:
            break
        shingles = _extract_shingles(text)
        if all(
            len(shingles & other) < MIN_DUPLICATE_OVERLAP * min(len(shingles), len(other))
            for other in selected.values()
        ):
            selected[index] = shingles
    return list(selected)


def _extract_shingles(text: str) -> set[str]:
    """Shingles are of characters, not words, so that scripts without spaces compare too."""
    characters = "".join(text[:MAX_COMPARED_LENGTH].casefold().split())
    starts = range(max(len(characters) - SHINGLE_LENGTH, 0) + 1)
    return {characters[start : start + SHINGLE_LENGTH] for start in starts}


def _argsort_smallest(values: np.ndarray, count: int) -> np.ndarray:
    """Return the first `count` indices of a stable argsort, without sorting all `values`."""
    if len(values) <= count:
        return np.argsort(values, kind="stable")
    indices = np.flatnonzero(values <= np.partition(values, count)[count])
    return indices[np.argsort(values[indices], kind="stable")][:count]
