"""The stages' values that the tables and the report are made from."""

from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from findk.cluster.assessment import ClusteringResult
from findk.cluster.selection import KSelection
from findk.codebook.assignment import ThemeAssignments
from findk.describe.descriptions import ClusterDescriptions
from findk.embedding.model_selection import ModelSelection
from findk.ingest.corpus import Corpus
from findk.statistics.crosstab import Comparisons
from findk.text.cleaning import CleanedCorpus
from findk.text.segmentation import Passages
from findk.text.tfidf import DocumentTermMatrix


class Provenance(BaseModel):
    """The versions and the input behind a run. The fields are named as in summary.json."""

    findk: str
    python: str
    libraries: dict[str, str]
    input: dict[str, str]  # its name and sha256


@dataclass(frozen=True)
class Results:
    """The values of one run. The workflow binds each field to the rule input of that name."""

    corpus: Corpus
    passages: Passages
    model_selection: ModelSelection
    cleaned: CleanedCorpus
    term_matrix: DocumentTermMatrix
    k_selection: KSelection
    clustering: ClusteringResult
    descriptions: ClusterDescriptions
    assignments: ThemeAssignments
    comparisons: Comparisons

    def expand_to_records(self, values: np.ndarray) -> np.ndarray:
        """Map the documents' `values` to each record by its main passage; -1 if it is excluded."""
        return self.term_matrix.expand_to_passages(values)[self.assignments.main_passages]

    @property
    def exclusion_reasons(self) -> np.ndarray:
        """For each record, why it was not clustered, or ""."""
        return self.term_matrix.exclusion_reasons[self.assignments.main_passages]

    @property
    def language_indices(self) -> np.ndarray:
        """For each record, its index in `cleaned.languages`, or -1."""
        return self.cleaned.language_indices[self.assignments.main_passages]

    @property
    def included_mask(self) -> np.ndarray:
        """The records that the themes' shares are of: those with a cluster or a theme."""
        return (self.exclusion_reasons == "") | (self.assignments.main_themes >= 0)
