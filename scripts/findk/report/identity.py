"""Digests by which the page recognizes edits that were made in an earlier run's report."""

import hashlib
import json

import numpy as np
import pyarrow as pa

from findk.codebook.assignment import ThemeAssignments


def compute_report_ids(texts: pa.Array, unit: str, assignments: ThemeAssignments) -> dict[str, str]:
    """Return `corpusId`, a digest of `texts`, and `assignmentId`, of those and their themes.

    Reports with one `assignmentId` share their edits. A codebook defines its themes whatever the
    clusters are. Without one, a theme is its passages, whatever its name.
    """
    corpus_id, codebook = _hash_texts(texts), assignments.codebook
    if codebook is None:
        definition: list[object] = [len(assignments.themes)]
        indices = np.r_[assignments.passage_themes.indptr, assignments.passage_themes.indices]
    else:
        definition = [codebook.themes, codebook.parents, _hash_texts(codebook.texts)]
        indices = codebook.theme_indices
    digest = hashlib.sha256(json.dumps([corpus_id, unit, definition]).encode())
    digest.update(indices.astype("<i8").tobytes())
    return {"corpusId": corpus_id, "assignmentId": digest.hexdigest()[:20]}


def _hash_texts(texts: pa.Array) -> str:
    digest = hashlib.sha256()
    if len(texts):
        _, offset_buffer, data = texts.cast(pa.large_string()).buffers()
        offsets = np.frombuffer(offset_buffer, np.int64, len(texts) + 1, 8 * texts.offset)
        digest.update(np.diff(offsets).astype("<i8").tobytes())
        digest.update(memoryview(data)[offsets[0] : offsets[-1]])
    return digest.hexdigest()[:20]
