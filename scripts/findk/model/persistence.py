"""Build, save and load the model: model.json, vectoriser.json and arrays.npz.

The keys in those files are a released format. They are spelled only here, so that the fields that
they map to can be renamed.
"""

import io
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from pydantic import BaseModel

from findk import __version__
from findk.cluster.assessment import ClusteringResult
from findk.cluster.base_space import Space
from findk.cluster.spaces import compute_document_embeddings
from findk.codebook.assignment import ThemeAssignments
from findk.codebook.features import FeatureScaler
from findk.codebook.inference import ThemeClassifier
from findk.codebook.matching import ExampleIndex
from findk.embedding.checkpoint import Pooling
from findk.embedding.encoder import Embeddings
from findk.embedding.model_selection import EmbeddingModel, ModelSelection
from findk.errors import UserError
from findk.ingest.corpus import Corpus
from findk.legacy.cleaning import Format2Preprocessing
from findk.legacy.models import Format1Vectorizer, Format2Vectorizer, upgrade_model_metadata
from findk.model.profiles import EmbeddingProfiles, ProfileModel
from findk.serialization import OutputFiles
from findk.settings import CleanSettings, TfidfSettings, Unit
from findk.text.cleaning import CleanedCorpus
from findk.text.lexicon import Lexicon
from findk.text.normalization import PreprocessingConfig
from findk.text.segmentation import Passages
from findk.text.tfidf import DocumentTermMatrix
from findk.text.vectorizer import Vectorizer

FORMAT_VERSION = 3
# arrays.npz stores these for None.
EMPTY_MATRIX = np.empty((0, 0), np.float32)
EMPTY_VECTOR = np.empty(0, np.float32)


@dataclass(frozen=True)
class SavedModel:
    """Everything that is needed to predict the clusters and themes of new texts."""

    cluster_names: list[str]
    text_columns: list[str] | None
    id_column: str | None
    unit: Unit
    embedding_model: EmbeddingModel | None
    themes: list[str]
    parents: list[str]  # one for each theme
    cluster_themes: list[int]  # empty with a codebook
    vectorizer: Vectorizer
    profile_model: ProfileModel
    classifier: ThemeClassifier | None  # only with a codebook

    def with_embedding_source(self, meaning: str) -> "SavedModel":
        """Read any embedding model's weights from the setting `meaning`, if it names a source."""
        if self.embedding_model is None or meaning in ("auto", "none"):
            return self
        return replace(self, embedding_model=self.embedding_model.with_source(meaning))


class _EmbeddingSchema(BaseModel):
    """`meaning` in model.json. The defaults are stored if there is no embedding model."""

    name: str | None = None
    digest: str | None = None
    tokens: int = 128
    revision: str | None = None
    pooling: Pooling | None = None
    excerpts: int = 1


class _ModelSchema(BaseModel):
    """model.json."""

    format_version: int
    findk: str
    names: list[str]
    text_column: list[str] | None
    id_column: str | None
    unit: Unit = "text"
    meaning: _EmbeddingSchema = _EmbeddingSchema()
    themes: list[str] = []
    parents: list[str] = []
    theme_of_cluster: list[int] = []


class _PreprocessingSchema(BaseModel):
    """`recipe` in vectoriser.json."""

    languages: list[str]
    markup: bool
    footers: list[str] = []


class _LexiconSchema(BaseModel):
    """`lexicon` in vectoriser.json."""

    codes: list[str]
    acronyms: list[str]
    corrections: dict[str, list[str]]
    negated_stems: list[str]


class _VectorizerSchema(BaseModel):
    """vectoriser.json."""

    clean: CleanSettings
    languages: list[str]
    recipe: _PreprocessingSchema | None = None  # None in format 1
    boilerplate: list[str] = []  # used only by format 1
    lexicon: _LexiconSchema | None = None
    template_lines: list[str] = []
    tfidf: TfidfSettings
    spellings: dict[str, str]
    terms: list[str]
    idf: list[float]


def build_model(
    corpus: Corpus,
    passages: Passages,
    model_selection: ModelSelection,
    embeddings: Embeddings | None,
    cleaned: CleanedCorpus,
    term_matrix: DocumentTermMatrix,
    space: Space,
    clustering: ClusteringResult,
    assignments: ThemeAssignments,
) -> SavedModel:
    """Build the model that predicts `clustering` and `assignments` for new texts."""
    tokens = cleaned.tokens.take_texts(term_matrix.first_passage_indices[space.fitted_indices])
    known_fractions = tokens.compute_known_fractions(term_matrix.surface_forms)
    document_embeddings = compute_document_embeddings(term_matrix, embeddings)
    codebook = assignments.codebook
    return SavedModel(
        cluster_names=assignments.cluster_names,
        text_columns=corpus.metadata["text_column"] or None,
        id_column=corpus.metadata["id_column"],
        unit=passages.unit,
        embedding_model=model_selection.model,
        themes=codebook.themes if codebook else assignments.names,
        parents=codebook.parents if codebook else assignments.parents,
        cluster_themes=[] if codebook else assignments.cluster_themes,
        vectorizer=Vectorizer.from_fit(cleaned, term_matrix),
        profile_model=ProfileModel.fit(
            space, clustering.labels, known_fractions, document_embeddings
        ),
        classifier=assignments.classifier,
    )


def save_model(
    corpus: Corpus,
    passages: Passages,
    model_selection: ModelSelection,
    embeddings: Embeddings | None,
    cleaned: CleanedCorpus,
    term_matrix: DocumentTermMatrix,
    space: Space,
    clustering: ClusteringResult,
    assignments: ThemeAssignments,
) -> OutputFiles:
    """Return the files of `build_model` for the same arguments."""
    inputs = corpus, passages, model_selection, embeddings, cleaned, term_matrix
    return serialize_model(build_model(*inputs, space, clustering, assignments))


def serialize_model(model: SavedModel) -> OutputFiles:
    """Return the three files of `model`, by their paths in the output directory."""
    arrays = _encode_profile_model(model.profile_model)
    if model.classifier:
        arrays |= _encode_classifier(model.classifier)
    np.savez(buffer := io.BytesIO(), allow_pickle=False, **arrays)
    metadata = _ModelSchema(
        format_version=FORMAT_VERSION,
        findk=__version__,
        names=model.cluster_names,
        text_column=model.text_columns,
        id_column=model.id_column,
        unit=model.unit,
        meaning=_encode_embedding_model(model.embedding_model),
        themes=model.themes,
        parents=model.parents,
        theme_of_cluster=model.cluster_themes,
    )
    vectorizer = _encode_vectorizer(model.vectorizer)
    empty_keys = {key for key in ("lexicon", "template_lines") if not getattr(vectorizer, key)}
    return OutputFiles(
        {
            "model/arrays.npz": buffer.getvalue(),
            "model/vectoriser.json": vectorizer.model_dump_json(exclude=empty_keys).encode(),
            "model/model.json": metadata.model_dump_json(indent=2).encode(),
        }
    )


def load_model(directory: Path) -> SavedModel:
    """Load the model in `directory`, which may have any format up to `FORMAT_VERSION`."""
    try:
        stored = json.loads((directory / "model.json").read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise UserError(
                f"The saved model has format version {stored['format_version']}, and this "
                f"findk reads up to {FORMAT_VERSION}. Upgrade findk."
            )
        metadata = _ModelSchema(**upgrade_model_metadata(stored))
        vectorizer_json = (directory / "vectoriser.json").read_bytes()
        vectorizer = _decode_vectorizer(
            _VectorizerSchema.model_validate_json(vectorizer_json), metadata.format_version
        )
        arrays = dict(np.load(directory / "arrays.npz"))
        return SavedModel(
            cluster_names=metadata.names,
            text_columns=metadata.text_column,
            id_column=metadata.id_column,
            unit=metadata.unit,
            embedding_model=_decode_embedding_model(metadata.meaning),
            themes=metadata.themes,
            parents=metadata.parents,
            cluster_themes=metadata.theme_of_cluster,
            vectorizer=vectorizer,
            profile_model=_decode_profile_model(arrays),
            classifier=_decode_classifier(arrays),
        )
    except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise UserError(
            f"The saved model is damaged or incomplete ({str(error).splitlines()[0]}). "
            "Copy its folder again, or set input to fit it afresh."
        ) from None


def _encode_embedding_model(model: EmbeddingModel | None) -> _EmbeddingSchema:
    if model is None:
        return _EmbeddingSchema()
    return _EmbeddingSchema(
        name=model.name,
        digest=model.digest,
        tokens=model.max_tokens,
        revision=model.revision,
        pooling=model.pooling,
        excerpts=model.excerpt_count,
    )


def _decode_embedding_model(stored: _EmbeddingSchema) -> EmbeddingModel | None:
    if not stored.digest:
        return None
    return EmbeddingModel(
        str(stored.name),
        stored.digest,
        stored.tokens,
        stored.revision,
        stored.pooling,
        stored.excerpts,
    )


def _encode_vectorizer(vectorizer: Vectorizer) -> _VectorizerSchema:
    config = vectorizer.preprocessing
    return _VectorizerSchema(
        clean=vectorizer.clean_settings,
        languages=vectorizer.languages,
        recipe=_PreprocessingSchema(
            languages=config.languages, markup=config.strip_markup, footers=config.footers
        ),
        template_lines=config.template_lines,
        lexicon=_LexiconSchema(**vars(vectorizer.lexicon)) if vectorizer.lexicon else None,
        tfidf=vectorizer.tfidf_settings,
        spellings=vectorizer.surface_forms,
        terms=vectorizer.terms,
        idf=vectorizer.idf.tolist(),
    )


def _decode_vectorizer(stored: _VectorizerSchema, format_version: int) -> Vectorizer:
    fields: dict[str, Any] = {
        "clean_settings": stored.clean,
        "tfidf_settings": stored.tfidf,
        "surface_forms": stored.spellings,
        "terms": stored.terms,
        "idf": np.array(stored.idf),
    }
    if (config := stored.recipe) is None:
        fields["preprocessing"] = PreprocessingConfig(stored.languages, strip_markup=False)
        return Format1Vectorizer(**fields, boilerplate_runs=stored.boilerplate)
    arguments = config.languages, config.markup, config.footers, stored.template_lines
    if format_version == 2:
        return Format2Vectorizer(**fields, preprocessing=Format2Preprocessing(*arguments))
    lexicon = Lexicon(**vars(stored.lexicon)) if stored.lexicon else None
    return Vectorizer(**fields, preprocessing=PreprocessingConfig(*arguments), lexicon=lexicon)


def _encode_profile_model(model: ProfileModel) -> dict[str, Any]:
    profiles = model.embedding_profiles
    return {
        "profiles": model.term_profiles,
        "term_points": EMPTY_MATRIX if model.term_points is None else model.term_points,
        "centres": model.centroids,
        "spreads": model.variances,
        "suitabilities": model.affinity_percentiles,
        "mean_vector": profiles.mean_embedding if profiles else EMPTY_MATRIX,
        "directions": profiles.directions if profiles else EMPTY_MATRIX,
        "departures": profiles.centered_directions if profiles else EMPTY_MATRIX,
        "vector_points": profiles.projection if profiles else EMPTY_MATRIX,
    }


def _decode_profile_model(arrays: dict[str, np.ndarray]) -> ProfileModel:
    embedding_profiles = None
    if arrays.get("mean_vector", EMPTY_MATRIX).size:
        embedding_profiles = EmbeddingProfiles(
            mean_embedding=arrays["mean_vector"],
            directions=arrays["directions"],
            centered_directions=arrays["departures"],
            projection=arrays["vector_points"],
        )
    return ProfileModel(
        term_profiles=arrays["profiles"],
        term_points=arrays["term_points"] if arrays["term_points"].size else None,
        centroids=arrays["centres"],
        variances=arrays["spreads"],
        affinity_percentiles=arrays["suitabilities"],
        embedding_profiles=embedding_profiles,
    )


def _encode_classifier(classifier: ThemeClassifier) -> dict[str, Any]:
    mean_embedding = classifier.scaler.mean_embedding
    return {
        "codebook_weights": classifier.weights,
        "codebook_handicaps": classifier.score_penalties,
        "codebook_needs": classifier.thresholds,
        "codebook_keys": classifier.example_index.hashes,
        "codebook_theme_of": classifier.example_index.theme_indices,
        "codebook_mean": EMPTY_VECTOR if mean_embedding is None else mean_embedding,
        "codebook_words_share": classifier.scaler.tfidf_fraction,
    }


def _decode_classifier(arrays: dict[str, np.ndarray]) -> ThemeClassifier | None:
    if not any(key.startswith("codebook_") for key in arrays):
        return None
    mean_embedding = arrays["codebook_mean"] if arrays["codebook_mean"].size else None
    return ThemeClassifier(
        example_index=ExampleIndex(arrays["codebook_keys"], arrays["codebook_theme_of"]),
        scaler=FeatureScaler(mean_embedding, float(arrays["codebook_words_share"])),
        weights=arrays["codebook_weights"],
        score_penalties=arrays["codebook_handicaps"],
        thresholds=arrays["codebook_needs"],
    )
