"""From a corpus's tokens to its documents, terms and TF-IDF matrix.

A document is a distinct, usable passage. Duplicates are merged only for fitting: whatever is
shown or counted is the record as it was written.
"""

import logging
from collections import Counter
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from findk.errors import UserError
from findk.serialization import Serializable
from findk.settings import TfidfSettings
from findk.text.cleaning import CleanedCorpus
from findk.text.exclusions import BLANK, NO_WORDS, PRUNED, UNSHARED
from findk.text.ngrams import count_document_frequencies, count_terms
from findk.text.pruning import FrequencyLimits, prune_terms
from findk.text.tokens import TokenizedCorpus, get_most_frequent_forms
from findk.utils.arrays import lengths_to_offsets

SMALL_VOCABULARY_SIZE = 100
MAX_EMPTY_FRACTION = 0.1  # of the passages, above which there is a warning
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class DocumentTermMatrix(Serializable):
    # One item for each document:
    first_passage_indices: np.ndarray
    content_hashes: np.ndarray  # of its tokens, the same in any corpus
    # One item for each passage:
    document_indices: np.ndarray  # -1 if it is excluded
    exclusion_reasons: np.ndarray  # "" if it is not
    terms: list[str]
    surface_forms: dict[str, str]  # how the terms spell each stem
    stem_count: int  # before pruning
    counts: sp.csr_matrix  # (documents, terms)
    idf: np.ndarray
    tfidf_matrix: sp.csr_matrix
    settings: TfidfSettings
    frequency_limits: FrequencyLimits
    too_common_terms: list[str]

    @property
    def duplicate_counts(self) -> np.ndarray:
        """The number of passages that each document represents."""
        return np.bincount(self.document_indices[self.document_indices >= 0])

    def expand_to_passages(self, values: np.ndarray, fill_value: float = -1) -> np.ndarray:
        """Give each passage its document's item of `values`, or `fill_value` if it is excluded."""
        return np.append(values, np.array(fill_value, values.dtype))[self.document_indices]

    def get_passage_matrix(self) -> sp.csr_matrix:
        """Return the `(passages, terms)` TF-IDF matrix, with empty rows for excluded passages."""
        included_mask = self.document_indices >= 0
        rows = self.tfidf_matrix[self.document_indices[included_mask]]
        indptr = rows.indptr[lengths_to_offsets(included_mask)]
        return sp.csr_matrix((rows.data, rows.indices, indptr), (len(included_mask), rows.shape[1]))

    def list_warnings(self) -> list[str]:
        """Return a warning for each sign that pruning removed too many terms."""
        warnings, total = [], len(self.exclusion_reasons)
        if len(self.terms) < min(SMALL_VOCABULARY_SIZE, self.stem_count / 10):
            warnings.append(
                f"Pruning left only {len(self.terms)} terms of {self.stem_count:,} words, "
                "which may be too few to tell topics apart."
            )
        empty_count = self.duplicate_counts[np.diff(self.tfidf_matrix.indptr) == 0].sum()
        if empty_count > MAX_EMPTY_FRACTION * total:
            warnings.append(
                f"{empty_count:,} of {total:,} texts have no terms and are clustered as empty "
                "rows, which all look alike."
            )
        reasons = self.exclusion_reasons[self.document_indices < 0]
        if (
            pruned_count := np.isin(reasons, (PRUNED, UNSHARED)).sum()
        ) > MAX_EMPTY_FRACTION * total:
            warnings.append(
                f"{pruned_count:,} of {total:,} texts were set aside: pruning left them no terms."
            )
        return [
            f"{warning} Lower tfidf.min_df (now {self.frequency_limits.min_df}), or raise "
            "tfidf.max_df or any tfidf.max_features."
            for warning in warnings
        ]


def build_document_term_matrix(
    cleaned: CleanedCorpus, tfidf: TfidfSettings, has_embeddings: bool
) -> DocumentTermMatrix:
    """Deduplicate the passages of `cleaned`, and count, prune and weight their terms.

    With `has_embeddings`, a text that shares no term with another stays in the matrix.
    """
    tokens, reasons = cleaned.tokens, cleaned.exclusion_reasons.copy()
    log.info(f"Counting the terms of {len(tokens):,} texts")
    _require_usable_text(reasons)
    if tfidf.keep_empty:
        reasons[(reasons == BLANK) | (reasons == NO_WORDS)] = ""
    usable, hashes = np.flatnonzero(reasons == ""), tokens.compute_content_hashes()
    first_passages, inverse = usable, np.arange(len(usable))  # `inverse` is for each usable passage
    if tfidf.fold_duplicates:
        _, first_indices, inverse = np.unique(
            hashes[usable], return_index=True, return_inverse=True
        )
        if len(first_passages := usable[first_indices]) < 2:
            raise _build_identical_texts_error(len(usable))
    tokens = tokens.take_texts(first_passages)

    limits, surface_forms = (
        FrequencyLimits.from_settings(tfidf, len(tokens)),
        get_most_frequent_forms(tokens),
    )
    terms, counts, first_positions = count_terms(
        tokens, surface_forms, tfidf.ngram_range, limits.min_count
    )
    protected_terms = _find_protected_terms(tokens, surface_forms, cleaned.settings.keep_words)
    columns, too_common_terms = prune_terms(
        terms, counts, np.bincount(inverse), limits, tfidf, protected_terms, has_embeddings
    )
    has_shared_term = counts @ (count_document_frequencies(counts) > 1).astype(np.int32) > 0
    terms, counts = [terms[column] for column in columns], counts[:, columns]

    keep_mask = (np.diff(counts.indptr) > 0) | tfidf.keep_empty
    dropped = ~keep_mask[inverse]
    reasons[usable[dropped]] = np.where(has_shared_term[inverse[dropped]], PRUNED, UNSHARED)
    document_indices = np.full(len(reasons), -1, np.int32)
    document_indices[usable[~dropped]] = lengths_to_offsets(keep_mask)[inverse[~dropped]]
    counts = counts[keep_mask]
    counts.sort_indices()
    _require_distinct_rows(counts, int((~dropped).sum()))

    idf = compute_idf(counts, tfidf.weighting)
    if tfidf.weighting == "raw":
        # scikit-learn sums each row's squares in this order. The last bit matters: a zero row is
        # equally far from all initial centroids, and rounding breaks that tie.
        order = _order_by_first_occurrence(tokens, terms, first_positions[columns])
        tfidf_matrix = apply_tfidf(counts[:, order].sorted_indices(), idf[order], "raw")
        tfidf_matrix = tfidf_matrix[:, np.argsort(order)].sorted_indices()
    else:
        tfidf_matrix = apply_tfidf(counts, idf, tfidf.weighting)
    term_words = {word for term in terms for word in term.split(" ")}
    if tfidf.ngram_range[1] == 1:
        term_words = set(terms)
    else:  # the form of a negated word has two parts
        term_words |= {form for form in surface_forms.values() if term_words >= {*form.split(" ")}}
    return DocumentTermMatrix(
        first_passage_indices=first_passages[keep_mask].astype(np.int32),
        content_hashes=hashes[first_passages[keep_mask]],
        document_indices=document_indices,
        exclusion_reasons=reasons,
        terms=terms,
        surface_forms={stem: form for stem, form in surface_forms.items() if form in term_words},
        stem_count=len(surface_forms),
        counts=counts,
        idf=idf,
        tfidf_matrix=tfidf_matrix,
        settings=tfidf,
        frequency_limits=limits,
        too_common_terms=too_common_terms,
    )


def compute_idf(counts: sp.csr_matrix, weighting: str) -> np.ndarray:
    """Return each term's inverse document frequency: tm's, or else scikit-learn's smoothed one."""
    document_count, frequencies = counts.shape[0], count_document_frequencies(counts)
    if weighting == "tm":
        return np.log2(document_count / frequencies)
    return np.log((document_count + 1) / (frequencies + 1)) + 1


def apply_tfidf(counts: sp.csr_matrix, idf: np.ndarray, weighting: str) -> sp.csr_matrix:
    """Weight `counts` by `idf` into unit or zero rows: float32 for "sublinear", else float64."""
    weights = counts.data.astype(np.float64)
    if weighting == "sublinear":
        weights = np.log(weights) + 1
    weights *= np.asarray(idf)[counts.indices]
    squares = sp.csr_matrix((weights * weights, counts.indices, counts.indptr), counts.shape)
    norms = np.sqrt(squares @ np.ones(counts.shape[1]))
    weights /= np.repeat(np.where(norms > 0, norms, 1), np.diff(counts.indptr))
    weights = weights.astype(np.float32 if weighting == "sublinear" else np.float64)
    matrix = sp.csr_matrix((weights, counts.indices.copy(), counts.indptr.copy()), counts.shape)
    matrix.eliminate_zeros()
    return matrix


def _find_protected_terms(
    tokens: TokenizedCorpus, surface_forms: dict[str, str], keep_words: list[str]
) -> set[str]:
    words = {word.lower() for word in keep_words}
    vocabulary = zip(tokens.surface_forms, tokens.stems, strict=True) if words else ()
    stems = {stem for form, stem in vocabulary if form.lower() in words}
    return {surface_forms[stem] for stem in stems & surface_forms.keys()}


def _order_by_first_occurrence(
    tokens: TokenizedCorpus, terms: list[str], first_positions: np.ndarray
) -> np.ndarray:
    """As scikit-learn meets the terms: text by text, and in each the shorter n-grams first."""
    offsets = lengths_to_offsets(tokens.count_by_text(tokens.get_content_mask()))
    first_texts = np.searchsorted(offsets, first_positions, "right")
    return np.lexsort((first_positions, np.array([term.count(" ") for term in terms]), first_texts))


def _require_usable_text(reasons: np.ndarray) -> None:
    if not (reasons == "").any():
        counts = sorted(Counter(reasons).items())[:5]
        listed = ", ".join(f"{reason}: {count:,}" for reason, count in counts)
        raise UserError(
            f"None of the {len(reasons):,} texts has usable words left after cleaning ({listed}). "
            "Check that text_column names the prose; if stop words or numbers are the content, "
            "set clean.stop_words or clean.digits to false."
        )


def _require_distinct_rows(counts: sp.csr_matrix, text_count: int) -> None:
    lengths = np.diff(counts.indptr)
    if (lengths == lengths[0]).all():
        rows = np.hstack(
            [array.reshape(len(lengths), -1) for array in (counts.indices, counts.data)]
        )
        if (rows == rows[0]).all():
            raise _build_identical_texts_error(text_count)


def _build_identical_texts_error(text_count: int) -> UserError:
    return UserError(
        f"Too few distinct documents: there is only 1 among the usable texts ({text_count:,}), "
        "going by the words that count, and it takes at least 2. Add texts, check that text_column "
        "names the prose, or set tfidf.min_df to 1 if they differ only in rare words."
    )
