"""Saved models of earlier formats, which must assign new texts as they did when they were saved.

Format 1 had other stop lists, clustered non-answers, and removed boilerplate from the tokens.
Format 2 recorded neither the revision nor the pooling of its embedding model, and had no lexicon.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from findk.embedding import checkpoint, hub
from findk.embedding.model_selection import EmbeddingModel
from findk.legacy.cleaning import Format2Preprocessing, is_format1_non_answer, is_format2_non_answer
from findk.text.boilerplate import mask_shingles
from findk.text.cleaning import CleaningRules, clean_texts
from findk.text.stop_word_amendments import CONTENT_WORDS
from findk.text.stop_words import SHORT_LIST_LANGUAGES, load_published_list
from findk.text.tokens import TokenizedCorpus
from findk.text.vectorizer import Vectorizer


@dataclass(frozen=True)
class Format1Vectorizer(Vectorizer):
    boilerplate_runs: list[str]

    def clean_texts(
        self, texts: pa.Array, threads: int
    ) -> tuple[TokenizedCorpus, np.ndarray, np.ndarray]:
        rules = CleaningRules(get_format1_stop_words, is_format1_non_answer, Format2Preprocessing)
        tokens, language_indices, reasons = clean_texts(
            texts, self.clean_settings, self.languages, threads, rules
        )
        return (
            tokens.drop_tokens(mask_shingles(tokens, self.boilerplate_runs)),
            language_indices,
            reasons,
        )


class Format2Vectorizer(Vectorizer):
    def clean_texts(
        self, texts: pa.Array, threads: int
    ) -> tuple[TokenizedCorpus, np.ndarray, np.ndarray]:
        rules = CleaningRules(
            is_non_answer=is_format2_non_answer, preprocessing_class=Format2Preprocessing
        )
        return clean_texts(texts, self.clean_settings, self.languages, threads, rules)


def get_format1_stop_words(language: str) -> frozenset[str]:
    language = "nb" if language in ("no", "nn") else language
    words = load_published_list(language, language in SHORT_LIST_LANGUAGES | {"pl", "ro"})
    return frozenset(words.difference(CONTENT_WORDS.get(language, "").split()))


def upgrade_model_metadata(stored: dict[str, Any]) -> dict[str, Any]:
    """Complete the `stored` contents of model.json: in format 1, the themes were the clusters."""
    if stored["format_version"] != 1:
        return stored
    k = len(names := stored["names"])
    return stored | {"themes": names, "parents": [""] * k, "theme_of_cluster": list(range(k))}


def upgrade_embedding_model(model: EmbeddingModel) -> EmbeddingModel:
    """Find the files that `model` was fitted with. Without any, it is returned unchanged."""
    with suppress(checkpoint.ModelUnavailableError, OSError):
        for directory in iter_candidate_directories(model.reference):
            paths = checkpoint.list_model_files(directory)
            # Format 2 ignored a pooling file that was not cached, and any `pooling_mode` in one.
            for fitted_paths in (paths, paths[-len(checkpoint.REQUIRED_FILES) :]):
                if model.digest in compute_format2_digests(fitted_paths):
                    is_cls = directory / checkpoint.POOLING_FILE in fitted_paths and (
                        checkpoint.read_model_json(directory, checkpoint.POOLING_FILE)
                    ).get("pooling_mode_cls_token")
                    return replace(
                        model,
                        name=str(directory),
                        digest=checkpoint.compute_model_digest(directory),
                        pooling="cls" if is_cls else "mean",
                    )
    return model


def iter_candidate_directories(reference: str) -> Iterator[Path]:
    yield from filter(hub.is_intact, hub.list_snapshots(hub.parse_reference(reference)[0]))
    yield hub.locate_model(reference, download=True).directory


def compute_format2_digests(paths: list[Path]) -> tuple[str, str]:
    """By contents, and with any blob's 64-digit name, which Xet takes from another hash."""
    digests = [checkpoint.hash_model_file(path) for path in paths]
    blob_names = [
        name if checkpoint.SHA256_PATTERN.fullmatch(name := path.resolve().name) else digest
        for path, digest in zip(paths, digests, strict=True)
    ]
    return checkpoint.combine_digests(digests), checkpoint.combine_digests(blob_names)
