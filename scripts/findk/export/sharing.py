"""Select what may be shared: only columns that a setting names, and text only if include_text."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from findk.codebook.matching import hash_texts
from findk.codebook.reader import Codebook
from findk.export.columns import merge_columns
from findk.export.formats import encode_csv
from findk.export.matrices import build_centroid_table
from findk.export.tables import (
    build_overview_tables,
    build_passages_table,
    build_result_columns,
    encode_labels,
)
from findk.ingest.corpus import Corpus
from findk.results import Results
from findk.settings import WORD_LISTS, Settings
from findk.statistics.crosstab import Comparisons
from findk.text.segmentation import Passages


def get_shared_id_column(corpus: Corpus, settings: Settings) -> dict[str, pa.Array]:
    """Return the one column that identifies records: `id` if `settings` share it, or else `row`.

    File names count as text. Other ids are shared only if `id_column` names them.
    """
    if settings.report.include_text if corpus.has_file_ids else settings.id_column:
        return {"id": corpus.ids}
    return {"row": pa.array(np.arange(1, len(corpus) + 1))}


def get_shared_columns(corpus: Corpus, comparisons: Comparisons) -> dict[str, pa.Array]:
    """Return the columns of `corpus` that a setting names."""
    return {name: corpus.columns[name] for name in comparisons.shared_columns}


def build_shared_tables(
    results: Results, settings: Settings, include_text: bool
) -> dict[str, pa.Table]:
    """Build the tables without private columns, and with a `text` column only if `include_text`."""
    corpus = results.corpus
    id_columns, tables = get_shared_id_column(corpus, settings), build_overview_tables(results)
    columns = id_columns | build_result_columns(results)
    if include_text:
        columns["text"] = corpus.texts
    tables["assignments"] = merge_columns(columns, get_shared_columns(corpus, results.comparisons))
    if results.passages.unit != "text":
        passages_table = build_passages_table(results, id_columns)
        tables["passages"] = passages_table.drop_columns([] if include_text else "text")
    return tables


def encode_bundled_tables(results: Results, settings: Settings) -> dict[str, bytes]:
    """Encode the tables of bundle.zip, by file name. They never have a `text` column."""
    tables = build_shared_tables(results, settings, include_text=False)
    if settings.report.include_text:  # this table lists the whole vocabulary
        tables["centres"] = build_centroid_table(results.term_matrix, results.clustering)
    files = {f"{name}.csv": encode_csv(table) for name, table in tables.items()}
    id_columns = get_shared_id_column(results.corpus, settings)
    return files | {"labels.parquet": encode_labels(results, id_columns)}


def redact_config(config: dict[str, Any]) -> dict[str, Any]:
    """Withhold the word lists and filter values of `config` unless `report.include_text` is true.

    Both quote the input. Each word list is replaced by the name of a file to request.
    """
    if config["report"]["include_text"]:
        return config
    file_names = {name: f"{name}.txt" for name in WORD_LISTS if config["clean"][name]}
    ingest = config["ingest"] | {"filter_values": []}
    return config | {"clean": config["clean"] | file_names, "ingest": ingest}


def has_only_corpus_examples(codebook: Codebook, corpus: Corpus, passages: Passages) -> bool:
    """Return whether every example in `codebook` is a text of `corpus` or one of its `passages`."""
    corpus_hashes = hash_texts(corpus.texts)
    if passages.unit != "text":
        corpus_hashes = np.r_[corpus_hashes, hash_texts(passages.texts)]
    return bool(np.isin(hash_texts(codebook.texts), corpus_hashes).all())


def compute_file_digests(files: Mapping[str, bytes]) -> dict[str, str]:
    """Return the SHA-256 of each of `files`, in order of name."""
    return {name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)}
