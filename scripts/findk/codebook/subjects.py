"""Find new subjects among the documents that the codebook leaves without a theme.

A subject is a connected component of the unassigned documents whose neighbors are also largely
unassigned. It need not have a cluster of its own.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from findk.codebook.fitting import SampleGraph
from findk.describe.descriptions import MIN_PRIVATE_RECORDS
from findk.describe.exemplars import select_exemplars
from findk.describe.name_selection import Namer
from findk.describe.top_terms import TermRanker
from findk.text.segmentation import Passages
from findk.text.tfidf import DocumentTermMatrix

MIN_UNASSIGNED_NEIGHBORS = 0.4  # as a fraction of a document's edge weights
MIN_SUBJECT_SIZE = 5  # in documents
MAX_SUBJECTS = 6
EXEMPLAR_COUNT = 3


@dataclass(frozen=True)
class Subject:
    """A candidate for a new theme."""

    name: str
    size: int  # in records
    top_terms: list[str]
    typical_passages: list[int]
    passage_indices: list[int]


def find_subjects(
    passages: Passages,
    term_matrix: DocumentTermMatrix,
    ranker: TermRanker,
    graph: SampleGraph,
    unassigned_mask: np.ndarray,
) -> list[Subject]:
    """Return the largest subjects among the passages in `unassigned_mask`, by descending size."""
    first_passages = term_matrix.first_passage_indices[graph.document_indices]
    sample_mask = unassigned_mask[first_passages]
    densities = sample_mask * (graph.transition_matrix @ sample_mask)
    core = np.flatnonzero(densities >= MIN_UNASSIGNED_NEIGHBORS)
    edges = graph.transition_matrix[core][:, core] > 0
    components = connected_components(edges, directed=False)[1]
    sizes = np.bincount(components)
    largest = np.argsort(-sizes, kind="stable")[:MAX_SUBJECTS]
    groups = [core[components == index] for index in largest if sizes[index] >= MIN_SUBJECT_SIZE]
    if not groups:
        return []

    labels = np.full(len(term_matrix.content_hashes), len(groups))
    for label, members in enumerate(groups):
        labels[graph.document_indices[members]] = label
    namer, passage_labels = (
        Namer(passages.texts, MIN_PRIVATE_RECORDS),
        term_matrix.expand_to_passages(labels),
    )
    candidates = list(map(namer.find_candidates, ranker.iter_contrasts(labels)))[: len(groups)]
    names, top_terms = namer.select_names(candidates, noun="Subject"), ranker.rank_terms(labels)

    def describe_subject(label: int, members: np.ndarray) -> Subject:
        indices = np.flatnonzero((passage_labels == label) & unassigned_mask)
        typical = select_exemplars(
            passages.texts, first_passages[members], -densities[members], EXEMPLAR_COUNT
        )
        size = len(np.unique(passages.record_indices[indices]))
        return Subject(
            names[label].name, size, top_terms[label], typical.tolist(), indices.tolist()
        )

    return [describe_subject(*pair) for pair in enumerate(groups)]
