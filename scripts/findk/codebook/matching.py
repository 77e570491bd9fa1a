"""Match a codebook's examples to a corpus's texts, even if a spreadsheet has altered them."""

import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from findk.codebook.labels import ThemeLabels
from findk.ingest.table import strip_protective_apostrophes
from findk.utils.arrays import concatenate_ranges, rank_within_groups
from findk.utils.linalg import build_indicator_matrix
from findk.utils.sampling import hash_strings
from findk.utils.strings import transform_matching

HASH_BATCH_SIZE = 20_000
MIN_TRUNCATED_LENGTH = 16_000  # characters; Excel and the workbook keep at least as many
MAX_TRUNCATION_NOTE_LENGTH = 50  # the workbook ends a truncated cell with a note
# Spreadsheets drop or escape control characters, and change line endings.
CONTROL_PATTERN = r"[\x00-\x08\x0b-\x1f]|_x00[01][0-9A-F]_"
QUESTION_MARKS = re.compile(r"\?+")  # an emoji becomes one or two


def hash_texts(texts: pa.Array) -> np.ndarray:
    """Return a 64-bit hash of each of `texts` that survives a round trip through a spreadsheet."""
    starts = range(0, len(texts), HASH_BATCH_SIZE)
    batches = (texts.slice(start, HASH_BATCH_SIZE) for start in starts)
    return hash_strings(text for batch in batches for text in _canonicalize_texts(batch))


def _canonicalize_texts(texts: pa.Array) -> list[str]:
    def remove_controls(subset: pa.Array) -> pa.Array:
        with_newlines = pc.replace_substring_regex(subset, "(\r|_x000D_)+\n?", "\n")
        return pc.replace_substring_regex(with_newlines, CONTROL_PATTERN, "")

    unprotected = strip_protective_apostrophes(texts)
    canonical = transform_matching(unprotected, CONTROL_PATTERN, remove_controls)
    return list(map(str.strip, canonical.to_pylist()))


def restore_truncated_cells(cells: pa.Array, texts: pa.Array) -> pa.Array:
    """Replace each very long item of `cells` that is a prefix of one of `texts` by that text."""
    long_cell_mask, long_text_mask = (
        pc.greater_equal(pc.utf8_length(values), MIN_TRUNCATED_LENGTH) for values in (cells, texts)
    )
    if not (long_cell_mask.true_count and long_text_mask.true_count):
        return cells
    long_cells, long_texts = cells.filter(long_cell_mask), texts.filter(long_text_mask)
    originals = dict(zip(_canonicalize_texts(long_texts), long_texts.to_pylist(), strict=True))
    sorted_texts, restored = sorted(originals), long_cells.to_pylist()
    for index, cell in enumerate(_canonicalize_texts(long_cells)):
        for prefix in (cell, cell[:-MAX_TRUNCATION_NOTE_LENGTH]):
            text = sorted_texts[min(bisect_left(sorted_texts, prefix), len(sorted_texts) - 1)]
            if prefix and text.startswith(prefix):
                restored[index] = originals[text]
                break
    return pc.replace_with_mask(cells, long_cell_mask, pa.array(restored, cells.type))


def match_unicode_forms(cells: pa.Array, texts: pa.Array) -> pa.Array:
    """Replace each of `cells` by any of `texts` that differs only in Unicode normalization."""
    unmatched_mask = pc.invert(pc.or_(pc.string_is_ascii(cells), pc.is_in(cells, texts)))
    if not unmatched_mask.true_count:
        return cells
    queries = cells.filter(unmatched_mask)
    candidates = texts.filter(pc.invert(pc.string_is_ascii(texts)))
    indices = pc.index_in(pc.utf8_normalize(queries, "NFD"), pc.utf8_normalize(candidates, "NFD"))
    matches = pc.coalesce(candidates.take(indices), queries)
    return pc.replace_with_mask(cells, unmatched_mask, matches)


def restore_unencodable_characters(cells: pa.Array, texts: pa.Array) -> tuple[pa.Array, int]:
    """Restore, from `texts`, the characters of `cells` that saving as cp1252 replaced with "?".

    Also returns the number of cells that match several texts, and so are left unchanged.
    """
    suspect_mask = pc.and_not(pc.match_substring(cells, "?"), pc.is_in(cells, texts))
    if not suspect_mask.true_count:
        return cells, 0
    sources = texts.filter(pc.match_substring_regex(texts, r"[?[:^ascii:]]"))
    intact_texts, originals_by_lossy_form = set[str](), defaultdict[str, dict[str, str]](dict)
    for text, original in zip(_canonicalize_texts(sources), sources.to_pylist(), strict=True):
        intact_texts.add(text)
        if (lossy_form := text.encode("cp1252", "replace").decode("cp1252")) != text:
            originals_by_lossy_form[QUESTION_MARKS.sub("?", lossy_form)][text] = original
    suspects = cells.filter(suspect_mask)
    restored, ambiguous_count = suspects.to_pylist(), 0
    for index, cell in enumerate(_canonicalize_texts(suspects)):
        if cell in intact_texts:
            continue
        originals = originals_by_lossy_form[QUESTION_MARKS.sub("?", cell)]
        if len(originals) == 1:
            (restored[index],) = originals.values()
        ambiguous_count += len(originals) > 1
    restored_cells = pc.replace_with_mask(cells, suspect_mask, pa.array(restored, cells.type))
    return restored_cells, ambiguous_count


@dataclass(frozen=True)
class ExampleIndex:
    """A codebook's examples by hash, so that a saved model contains none of their texts."""

    hashes: np.ndarray  # sorted; equal ones are in the codebook's order
    theme_indices: np.ndarray  # one for each hash

    @classmethod
    def from_examples(cls, hashes: np.ndarray, theme_indices: np.ndarray) -> "ExampleIndex":
        """Index the examples with these `hashes` (from `hash_texts`) and `theme_indices`."""
        order = np.argsort(hashes, kind="stable")
        return cls(hashes[order], theme_indices[order])

    def find_labels(self, hashes: np.ndarray, theme_count: int) -> ThemeLabels:
        """Return the themes that the codebook lists for the texts with these `hashes`."""
        distinct, inverse = np.unique(hashes, return_inverse=True)
        starts = np.searchsorted(self.hashes, distinct)
        counts = np.searchsorted(self.hashes, distinct, "right") - starts
        rows = np.repeat(np.arange(len(distinct)), counts)
        columns = self.theme_indices[concatenate_ranges(starts, counts)]
        matrix = build_indicator_matrix(rows, columns, (len(distinct), theme_count))
        # The nth duplicate of a text gets the nth row's theme as its main one, so that an edit to
        # one duplicate shows on that duplicate.
        ranks, counts = rank_within_groups(inverse), counts[inverse]
        main_entries = np.where(counts > 0, starts[inverse] + ranks * (ranks < counts), -1)
        return ThemeLabels(matrix[inverse], np.append(self.theme_indices, -1)[main_entries])
