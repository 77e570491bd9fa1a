"""Select the embedding model for a corpus, and fetch it."""

import logging
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from findk.embedding.checkpoint import (
    POOLING_FILE,
    DamagedModelError,
    ModelUnavailableError,
    Pooling,
    compute_model_digest,
    read_pooling,
)
from findk.embedding.conversion import convert_model
from findk.embedding.hub import (
    ENGLISH_MODEL,
    MULTILINGUAL_MODEL,
    ModelLocation,
    locate_model,
    parse_reference,
)
from findk.errors import UserError
from findk.serialization import Serializable
from findk.text.segmentation import Passages

MULTILINGUAL_MODEL_LANGUAGES = (
    "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr "
    "ms my nb nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh"
)
# Costs are in tokens of the English model. The multilingual model takes twice as long for each.
AUTO_TOKEN_BUDGET = 500_000  # above it, `meaning: auto` uses no model
TARGET_TOKEN_COST = 120_000
TOKEN_LIMITS = (128, 112, 96, 80, 64)  # per text: the first within the target, or else the last
BYTES_PER_TOKEN = 4
EXCERPT_COUNT = 4
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class EmbeddingModel:
    """Everything that determines a text's vector."""

    name: str  # on the hub, or a directory
    digest: str
    max_tokens: int = TOKEN_LIMITS[0]
    revision: str | None = None  # the hub's commit
    pooling: Pooling | None = None  # a saved model of format 2 records none
    excerpt_count: int = 1  # into which a long text's `max_tokens` are divided

    @property
    def reference(self) -> str:
        return f"{self.name}@{self.revision}" if self.revision else self.name

    @property
    def public_name(self) -> str:
        """The name without any path on the user's machine."""
        path = Path(self.name).expanduser()
        return path.resolve().name if path.is_dir() else self.name

    @property
    def public_reference(self) -> str:
        """The `meaning` setting that selects the same weights again."""
        return self.reference if self.revision else self.public_name

    def with_source(self, reference: str) -> Self:
        """Read the same weights from `reference`. The same hub name keeps its recorded commit."""
        if self.revision and parse_reference(reference)[0] == self.name:
            return self
        return replace(self, name=reference, revision=None)


@dataclass(frozen=True)
class ModelSelection(Serializable):
    """The resolved `meaning` setting. `model` is None if words alone are used."""

    model: EmbeddingModel | None = None
    requested_name: str | None = None  # with any `@revision`; set also if it was unavailable
    warnings: list[str] = field(default_factory=list)

    @property
    def public_name(self) -> str:
        return self.model.public_name if self.model else "none"

    @property
    def public_reference(self) -> str:
        return self.model.public_reference if self.model else "none"


def estimate_token_cost(texts: pa.Array, name: str, max_tokens: int) -> int:
    """Estimated from bytes, so that no model is downloaded for a corpus that is too large."""
    token_counts = np.asarray(pc.binary_length(texts)) // BYTES_PER_TOKEN + 2
    total = int(np.minimum(token_counts, max_tokens).sum())
    return 2 * total if name == MULTILINGUAL_MODEL else total


def fetch_valid_model(reference: str) -> ModelLocation:
    """Locate the model and validate its weights now, while `auto` can still do without it."""
    location = locate_model(reference, download=True)
    try:
        convert_model(location.directory)
    except DamagedModelError:
        if not location.revision:
            raise
        # A cache without symbolic links has no checksums, so the damage shows only here.
        location = locate_model(reference, download=True, force=True)
        convert_model(location.directory)
    return location


def select_embedding_model(passages: Passages, meaning: str, method: str) -> ModelSelection:
    """Resolve the `meaning` setting for these passages. `method` is `space.method`."""
    language, is_auto = passages.languages[0], meaning == "auto"
    if meaning == "none" or (is_auto and method == "none"):
        return ModelSelection()
    if method == "none":
        raise UserError(
            "space.method none clusters the TF-IDF rows alone, so it cannot use a model of "
            "meaning. Set meaning to none, or space.method to neighbours."
        )
    if is_auto and language not in MULTILINGUAL_MODEL_LANGUAGES.split():
        warning = (
            f"Words alone were used, as the default model does not know the language {language!r}. "
            "Set meaning to a model that does."
        )
        return ModelSelection(warnings=[warning])
    default_name = ENGLISH_MODEL if passages.languages == ["en"] else MULTILINGUAL_MODEL
    reference = default_name if is_auto else meaning
    name = parse_reference(reference)[0]
    # A prefix is tried first, as it suffices to rule out a huge corpus.
    for texts in (passages.normalized_texts[: AUTO_TOKEN_BUDGET // 5], passages.normalized_texts):
        unique_texts = pc.unique(texts)
        min_cost = estimate_token_cost(unique_texts, name, TOKEN_LIMITS[-1])
        if is_auto and min_cost > AUTO_TOKEN_BUDGET:
            logger.info(f"Using words alone on so large a corpus; meaning={name} would embed it")
            return ModelSelection()
    try:
        directory, revision = fetch_valid_model(reference)
        digest, pooling = compute_model_digest(directory), read_pooling(directory)
    except ModelUnavailableError as error:
        if not is_auto:
            raise UserError(
                f"The model of meaning {reference!r} cannot be used: {error}. Set meaning to a "
                "sentence-transformers model's name on the Hugging Face hub or its folder, or to "
                "none."
            ) from None
        warning = (
            f"Words alone were used, as with meaning=none. The model {name} cannot be had: "
            f"{error}. A later run that can download it will use it."
        )
        return ModelSelection(requested_name=name, warnings=[warning])
    for max_tokens in TOKEN_LIMITS:
        if estimate_token_cost(unique_texts, name, max_tokens) <= TARGET_TOKEN_COST:
            break
    warnings = []
    if not (directory / POOLING_FILE).is_file():
        warnings.append(f"The model of meaning has no {POOLING_FILE}, so mean pooling was used.")
    model = EmbeddingModel(name, digest, max_tokens, revision, pooling, EXCERPT_COUNT)
    return ModelSelection(model, model.reference, warnings)
