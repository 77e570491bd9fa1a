"""Transform new texts into rows of a fitted TF-IDF matrix."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from findk.settings import CleanSettings, TfidfSettings
from findk.text.cleaning import CleanedCorpus, clean_texts
from findk.text.exclusions import PLACEHOLDER, UNKNOWN
from findk.text.lexicon import Lexicon, fold_stems
from findk.text.ngrams import count_terms
from findk.text.normalization import PreprocessingConfig
from findk.text.tfidf import DocumentTermMatrix, apply_tfidf
from findk.text.tokens import TokenizedCorpus


class VectorizedTexts(NamedTuple):
    """One row or item for each text."""

    tfidf_matrix: sp.csr_matrix
    exclusion_reasons: np.ndarray  # "" if it is not excluded
    known_fractions: np.ndarray  # of its content words, those in the fitted vocabulary
    language_indices: np.ndarray


@dataclass(frozen=True)
class Vectorizer:
    clean_settings: CleanSettings
    preprocessing: PreprocessingConfig
    tfidf_settings: TfidfSettings
    surface_forms: dict[str, str]  # by stem
    terms: list[str]
    idf: np.ndarray
    lexicon: Lexicon | None = field(default=None, kw_only=True)

    @property
    def languages(self) -> list[str]:
        return self.preprocessing.languages

    @classmethod
    def from_fit(cls, cleaned: CleanedCorpus, term_matrix: DocumentTermMatrix) -> "Vectorizer":
        return cls(
            clean_settings=cleaned.settings,
            preprocessing=cleaned.preprocessing,
            tfidf_settings=term_matrix.settings,
            surface_forms=dict(sorted(term_matrix.surface_forms.items())),
            terms=term_matrix.terms,
            idf=term_matrix.idf,
            lexicon=cleaned.lexicon,
        )

    def clean_texts(
        self, texts: pa.Array, threads: int
    ) -> tuple[TokenizedCorpus, np.ndarray, np.ndarray]:
        """Clean `texts` as the fitted ones were. Models of earlier releases override this."""
        tokens, language_indices, reasons = clean_texts(
            texts, self.clean_settings, self.languages, threads, lexicon=self.lexicon
        )
        tokens = fold_stems(tokens, self.lexicon) if self.lexicon else tokens
        return tokens, language_indices, reasons

    def transform(self, normalized_texts: pa.Array, threads: int = 1) -> VectorizedTexts:
        """Vectorize `normalized_texts`, which were normalized by `preprocessing`."""
        tokens, language_indices, reasons = self.clean_texts(normalized_texts, threads)
        terms, counts, _ = count_terms(tokens, self.surface_forms, self.tfidf_settings.ngram_range)

        column_by_term = {term: column for column, term in enumerate(self.terms)}
        known_indices = [index for index, term in enumerate(terms) if term in column_by_term]
        counts = counts[:, known_indices]
        columns = np.array([column_by_term[terms[index]] for index in known_indices], np.int32)
        shape = len(tokens), len(self.terms)
        counts = sp.csr_matrix((counts.data, columns[counts.indices], counts.indptr), shape)
        counts.sort_indices()

        if self.tfidf_settings.keep_empty:
            reasons[reasons != PLACEHOLDER] = ""
        else:
            reasons[(np.diff(counts.indptr) == 0) & (reasons == "")] = UNKNOWN
        tfidf_matrix = apply_tfidf(counts, self.idf, self.tfidf_settings.weighting)
        known_fractions = tokens.compute_known_fractions(self.surface_forms)
        return VectorizedTexts(tfidf_matrix, reasons, known_fractions, language_indices)
