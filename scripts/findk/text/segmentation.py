"""Split records into passages, the units that are clustered: texts, paragraphs or sentences."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from findk.ingest.corpus import Corpus
from findk.serialization import Serializable
from findk.settings import Languages, Unit
from findk.text.boilerplate import TextCount, count_top_footers, find_footers
from findk.text.boundaries import find_paragraph_spans, find_sentence_spans
from findk.text.languages import detect_corpus_languages
from findk.text.normalization import (
    PreprocessingConfig,
    blank_noise,
    normalize_texts,
    restore_line_breaks,
)
from findk.text.templates import find_template_lines
from findk.utils.sampling import sample_texts


@dataclass(frozen=True)
class Passages(Serializable):
    """The passages in the order of their records, each of which has at least one."""

    unit: Unit
    texts: pa.Array  # as written
    normalized_texts: pa.Array  # blank for a passage that is only a greeting or a footer
    record_indices: np.ndarray
    start_offsets: np.ndarray  # in characters of the record's text
    end_offsets: np.ndarray
    exclusion_reasons: np.ndarray  # why the record could not be read, or ""
    preprocessing: PreprocessingConfig
    footers: list[TextCount] = field(default_factory=list)  # the most frequent, in records

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def languages(self) -> list[str]:
        return self.preprocessing.languages


def split_corpus(
    corpus: Corpus,
    unit: Unit,
    language: Languages,
    markup: bool,
    boilerplate: bool,
    threads: int = 1,
) -> Passages:
    """Learn the languages and footers of `corpus` from a sample, and split it into `unit`s.

    `markup` and `boilerplate` are the `clean` settings of those names.
    """
    config = PreprocessingConfig([], markup)
    with ThreadPoolExecutor(1) as pool:
        # Whole texts need no language to be split, so their normalization can start at once.
        future = (
            pool.submit(split_records, corpus, unit, config, threads) if unit == "text" else None
        )
        sample = normalize_texts(sample_texts(corpus.texts), config)
        languages = detect_corpus_languages(sample) if language == "auto" else language
        template_lines = find_template_lines(sample) if boilerplate else []
        sample = normalize_texts(sample, PreprocessingConfig([], False, [], template_lines))
        footers = find_footers(sample, languages) if boilerplate else []
    config = PreprocessingConfig(languages, markup, footers, template_lines)
    if future:
        passages, footers_only = future.result(), replace(config, strip_markup=False)
        normalized_texts = normalize_texts(passages.normalized_texts, footers_only, threads)
        passages = replace(passages, normalized_texts=normalized_texts, preprocessing=config)
    else:
        passages = split_records(corpus, unit, config, threads)
    return replace(passages, footers=count_top_footers(corpus.texts, footers))


def split_records(
    corpus: Corpus, unit: Unit, config: PreprocessingConfig, threads: int = 1
) -> Passages:
    """Apply `split_texts` to `corpus`, and exclude the records that could not be read."""
    passages = split_texts(corpus.texts, unit, config, threads)
    reasons = np.full(len(corpus), "", object)
    for record_index, reason in corpus.metadata["unreadable"].items():
        reasons[int(record_index)] = reason
    return replace(passages, exclusion_reasons=reasons[passages.record_indices])


def split_texts(
    texts: pa.Array, unit: Unit, config: PreprocessingConfig, threads: int = 1
) -> Passages:
    """Split `texts` into `unit`s and normalize those by `config`."""
    if unit == "text":
        record_indices, ends = np.arange(len(texts)), np.asarray(pc.utf8_length(texts))
        starts, normalized_texts = np.zeros_like(ends), normalize_texts(texts, config, threads)
    else:
        find_spans = find_sentence_spans if unit == "sentence" else find_paragraph_spans
        restored_texts = restore_line_breaks(texts, config)
        spans = [
            (record_index, *span)
            for record_index, text in enumerate(restored_texts.to_pylist())
            for span in find_spans(text, config.languages[0])
        ]
        record_indices, starts, ends = np.array(spans, np.int64).reshape(-1, 3).T.copy()
        # A footer or a sign-off is recognizable only in the whole record.
        blanked_passages = _slice_texts(blank_noise(restored_texts, config), spans)
        normalized_texts = normalize_texts(blanked_passages, config, threads)
        texts = _slice_texts(texts, spans)
    reasons = np.full(len(texts), "", object)
    return Passages(unit, texts, normalized_texts, record_indices, starts, ends, reasons, config)


def _slice_texts(texts: pa.Array, spans: list[tuple[int, int, int]]) -> pa.Array:
    records = texts.to_pylist()
    return pa.array([records[index][start:end] for index, start, end in spans], texts.type)
