"""Embed each distinct passage once."""

import ctypes
import logging
import zlib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa

from findk.embedding.checkpoint import (
    DamagedModelError,
    ModelUnavailableError,
    compute_model_digest,
    read_model_config,
)
from findk.embedding.conversion import load_encoder
from findk.embedding.hub import locate_model
from findk.embedding.model_selection import EmbeddingModel, ModelSelection
from findk.embedding.subwords import tokenize_subwords
from findk.errors import UserError
from findk.serialization import Serializable
from findk.text.segmentation import Passages
from findk.utils.arrays import factorize

BATCH_TOKENS = 512  # a batch's activations then fit in the CPU cache
MAX_CHARACTERS = 2000  # more than the token limit covers
EXCERPT_BYTES_PER_TOKEN = 5
MIN_EXCERPT_RATIO = 2  # a text shorter than this many times the token limit is read from its start
SPLIT_TEXT_COUNT = 100
MAX_HALF_CHARACTERS = 100
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Embeddings(Serializable):
    vectors: np.ndarray  # (distinct texts, dimensions), with unit rows
    vector_indices: np.ndarray  # each passage's row in `vectors`
    # (2, sampled texts, dimensions): both halves of each, shortest first, for the split-half test
    half_vectors: np.ndarray = field(default_factory=lambda: np.empty((2, 0, 0), np.float32))


def embed_passages(
    passages: Passages, model_selection: ModelSelection, threads: int = 1
) -> Embeddings | None:
    """Embed the distinct texts of `passages`, or return None if no model was selected."""
    if (model := model_selection.model) is None:
        return None
    encoded = passages.normalized_texts.dictionary_encode()
    texts = prepare_texts(encoded.dictionary, model)
    unique_texts = sorted(set(texts))  # so that the order of the records does not matter
    indices = factorize(unique_texts + texts)[1][len(unique_texts) :]
    logger.info(f"Embedding {len(unique_texts):,} texts with {model.public_name}")
    first_halves, second_halves = sample_text_halves(unique_texts)
    all_texts = pa.array(unique_texts + first_halves + second_halves, pa.large_string())
    vectors, half_vectors = np.split(embed_texts(all_texts, model, threads), [len(unique_texts)])
    vector_indices = indices[np.asarray(encoded.indices)]
    return Embeddings(vectors, vector_indices, np.array(np.split(half_vectors, 2)))


def embed_texts(texts: pa.Array, model: EmbeddingModel, threads: int = 1) -> np.ndarray:
    """Return `(len(texts), dimensions)` unit vectors, if the files match `model.digest`."""
    unique_texts, indices = factorize(prepare_texts(texts, model))
    try:
        directory = locate_model(model.reference, download=True).directory
        if compute_model_digest(directory) != model.digest:
            raise ModelUnavailableError("its files are not those that the texts were fitted with")
        return run_inference(unique_texts, directory, model, threads)[indices]
    except ModelUnavailableError as error:
        raise UserError(
            f"This run needs the model of meaning {model.reference!r}, but {error}. Set meaning "
            "to a folder with an intact copy of it, or set input to fit afresh."
        ) from None


def prepare_texts(texts: pa.Array, model: EmbeddingModel) -> list[str]:
    """Shorten, collapse whitespace, and lowercase all-caps texts, which mislead a cased model."""
    prefixes = (select_excerpts(text.strip(), model)[:MAX_CHARACTERS] for text in texts.to_pylist())
    return [" ".join((text.lower() if text.isupper() else text).split()) for text in prefixes]


def select_excerpts(text: str, model: EmbeddingModel) -> str:
    """Spread the token limit of `model` over evenly spaced excerpts of a long `text`.

    Its opening alone may be an aside.
    """
    content, budget = text.encode(), model.max_tokens * EXCERPT_BYTES_PER_TOKEN
    if model.excerpt_count == 1 or len(content) < MIN_EXCERPT_RATIO * budget:
        return text
    excerpts, length = [], budget // model.excerpt_count
    for index in range(model.excerpt_count):
        start = index * len(content) // model.excerpt_count
        words = content[start : start + length].decode(errors="ignore").split()
        is_spaced = len(words) > 4  # then the words at both ends may be cut
        excerpts += words[bool(index) : -1] if is_spaced else words
    return " ".join(excerpts)


def sample_text_halves(texts: list[str]) -> tuple[list[str], list[str]]:
    """Sample texts by hash and split each in two, between words where spaces delimit them."""
    shuffled_texts = sorted(texts, key=lambda text: zlib.crc32(text.encode()))
    sequences = (
        text[: 2 * MAX_HALF_CHARACTERS].split() if text.isascii() or " " in text else text
        for text in shuffled_texts
    )
    prefixes = [units[: MAX_HALF_CHARACTERS // 2] for units in sequences if len(units) > 1]
    sample = sorted(prefixes[:SPLIT_TEXT_COUNT], key=len)

    def join_units(units: list[str] | str) -> str:
        return units if isinstance(units, str) else " ".join(units)

    return (
        [join_units(units[: len(units) // 2]) for units in sample],
        [join_units(units[len(units) // 2 :]) for units in sample],
    )


def run_inference(
    texts: list[str], directory: Path, model: EmbeddingModel, threads: int
) -> np.ndarray:
    config = read_model_config(directory)
    max_tokens = min(model.max_tokens, config["max_position_embeddings"] - 2)
    token_ids = tokenize_subwords(texts, directory, max_tokens)
    release_freed_memory()
    encoder = load_encoder(directory, sorted(set[int]().union(*token_ids)), threads)
    release_freed_memory()
    pooled_tokens = slice(1 if model.pooling == "cls" else None)
    vectors = np.empty((len(texts), config.get("hidden_size") or config["dim"]), np.float32)

    def embed_batch(text_indices: list[int]) -> None:
        tokens = [list(map(str, token_ids[index])) for index in text_indices]
        positions = [list(range(len(tokens[0])))] * len(tokens)
        output = encoder.forward_batch(tokens, token_type_ids=positions)
        sums = np.asarray(output.last_hidden_state)[:, pooled_tokens].sum(axis=1)
        norms = np.linalg.norm(sums, axis=1, keepdims=True)
        if not (np.isfinite(norms) & (norms > 0)).all():
            raise DamagedModelError("its weights are damaged: they give zero or non-finite vectors")
        vectors[text_indices] = sums / norms

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(embed_batch, batch_by_length(token_ids)))
    return vectors


def batch_by_length(token_ids: list[list[int]]) -> list[list[int]]:
    """Group text indices by token count, so that no text is padded.

    A float32 matrix product rounds the last rows of a batch differently, by about 1e-7, so the
    batches must depend on neither the order of the texts nor the thread count.
    """
    indices_by_length = defaultdict(list)
    for index in sorted(range(len(token_ids)), key=token_ids.__getitem__):
        indices_by_length[len(token_ids[index])].append(index)
    return [
        indices[start : start + BATCH_TOKENS // length]
        for length, indices in indices_by_length.items()
        for start in range(0, len(indices), BATCH_TOKENS // length)
    ]


def release_freed_memory() -> None:
    with suppress(AttributeError):  # only glibc has this, and only glibc needs it
        ctypes.CDLL(None).malloc_trim(0)
