"""Cross-tabulate the themes with the user's columns. Only those that a setting names are shared."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from findk.cluster.assessment import ClusteringResult
from findk.codebook.assignment import ThemeAssignments
from findk.errors import UserError
from findk.ingest.corpus import Corpus
from findk.serialization import Serializable
from findk.statistics.agreement import LabelAgreement, compute_label_agreement
from findk.statistics.dates import DateColumnError, bin_dates
from findk.text.tfidf import DocumentTermMatrix
from findk.utils.arrays import factorize_sorted
from findk.utils.sampling import sample_stratified

MAX_CATEGORIES = 10_000
SUGGESTION_SAMPLE_SIZE = 2000
# A column is suggested if it has few values, each short and in several records.
MAX_SUGGESTED_CATEGORIES, MAX_VALUE_LENGTH, MIN_RECORDS_PER_CATEGORY = 30, 60, 5
MAX_SUGGESTED_COLUMNS = 4


@dataclass(frozen=True)
class Crosstab:
    """The contingency table of one input column and the themes."""

    column: str
    values: list[str]
    value_indices: np.ndarray  # for each record, or -1 where it is blank or excluded
    counts: np.ndarray  # (values, themes), in records
    period: str | None = None  # such as "month", if the values are periods

    @property
    def totals(self) -> np.ndarray:
        """Each value's record count. It is no row sum, as a record has any number of themes."""
        return np.bincount(self.value_indices[self.value_indices >= 0], minlength=len(self.values))


@dataclass(frozen=True)
class Comparisons(Serializable):
    """How the themes relate to the columns that the settings name."""

    shared_columns: list[str]
    crosstabs: list[Crosstab]  # report.columns, then any report.date_column
    # Both are None without a label_column:
    label_crosstab: Crosstab | None
    label_agreement: LabelAgreement | None
    # These name unshared columns, so they are for the terminal only:
    suggested_columns: list[str]
    suggested_date_column: str | None

    @property
    def all_crosstabs(self) -> list[Crosstab]:
        """`crosstabs`, then any `label_crosstab`."""
        return self.crosstabs + ([self.label_crosstab] if self.label_crosstab else [])


def compare_columns(
    corpus: Corpus,
    term_matrix: DocumentTermMatrix,
    clustering: ClusteringResult,
    assignments: ThemeAssignments,
    label_column: str | None,
    columns: list[str],
    date_column: str | None,
) -> Comparisons:
    """Cross-tabulate `assignments` with `columns`, `date_column` and `label_column` of `corpus`.

    `columns` and `date_column` are the settings of those names under `report`.
    """
    clusters = term_matrix.expand_to_passages(clustering.labels)[assignments.main_passages]
    included_mask = (clusters >= 0) | (assignments.main_themes >= 0)

    def build_crosstab(
        name: str, values: list[str], codes: np.ndarray, period: str | None = None
    ) -> Crosstab:
        codes = np.where(included_mask, codes, -1)
        records = np.flatnonzero(codes >= 0)
        entries = np.ones(len(records), np.int64), (codes[records], records)
        counts = sp.csr_matrix(entries, (len(values), len(codes))) @ assignments.record_themes
        return Crosstab(name, values, codes, counts.toarray(), period)

    crosstabs = [
        build_crosstab(name, *_factorize_column(corpus, name, "report.columns"))
        for name in dict.fromkeys(columns)
        if name != date_column
    ]
    if date_column:
        dates = corpus.get_column(date_column, "report.date_column")
        crosstabs.append(build_crosstab(date_column, *bin_dates(dates, date_column)))
    label_crosstab = agreement = None
    if label_column:
        values, codes = _factorize_column(corpus, label_column, "label_column")
        label_crosstab = build_crosstab(label_column, values, codes)
        agreement = compute_label_agreement(
            label_column, codes, len(values), clusters, assignments.main_themes
        )
    named = [
        corpus.resolve_column(name, "") for name in (*columns, date_column, label_column) if name
    ]
    shared = [name for name in corpus.columns if name in named]
    unshared = {name: column for name, column in corpus.columns.items() if name not in shared}
    return Comparisons(shared, crosstabs, label_crosstab, agreement, *suggest_columns(unshared))


def _factorize_column(corpus: Corpus, name: str, setting: str) -> tuple[list[str], np.ndarray]:
    values, codes = factorize_sorted(corpus.get_column(name, setting))
    if len(values) > MAX_CATEGORIES:
        raise UserError(
            f"{setting} names {name!r}, which has {len(values):,} different values. "
            f"Name a column of at most {MAX_CATEGORIES:,} groups, or none."
        )
    return values, codes


def suggest_columns(columns: dict[str, pa.Array]) -> tuple[list[str], str | None]:
    """Return the categorical ones of `columns`, most complete first, and the best date column."""
    non_blank_counts, categorical_names, date_names = {}, [], []
    for name, column in columns.items():
        sample = column.take(sample_stratified(len(column), SUGGESTION_SAMPLE_SIZE))
        values, codes = factorize_sorted(sample)
        non_blank_counts[name] = count = (codes >= 0).sum()
        if len(values) < 2 or max(map(len, values)) > MAX_VALUE_LENGTH:
            continue
        try:
            bin_dates(sample, name, strict=True)
            date_names.append(name)
        except DateColumnError:
            if len(values) <= min(MAX_SUGGESTED_CATEGORIES, count / MIN_RECORDS_PER_CATEGORY):
                categorical_names.append(name)
    categorical_names.sort(key=lambda name: -non_blank_counts[name])
    date_name = max(date_names, key=non_blank_counts.__getitem__, default=None)
    return categorical_names[:MAX_SUGGESTED_COLUMNS], date_name
