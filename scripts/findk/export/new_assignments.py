"""Write new_assignments.csv: the themes and clusters that a saved model predicts for new texts."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from findk.export.columns import (
    build_cluster_columns,
    build_theme_columns,
    merge_columns,
    take_names,
)
from findk.export.formats import encode_csv
from findk.ingest.column_selection import PreferredColumns
from findk.ingest.corpus import Corpus, read_corpus
from findk.ingest.directory import InputSource
from findk.model.persistence import SavedModel, load_model
from findk.model.prediction import predict_corpus
from findk.serialization import OutputFiles
from findk.settings import ReadSettings


def assign_new_texts(
    new_input: InputSource,
    model_directory: Path,
    read_settings: ReadSettings,
    meaning: str,
    threads: int = 1,
) -> OutputFiles:
    """Predict the themes of the records in `new_input` with the model in `model_directory`.

    A `meaning` other than "auto" or "none" says where the embedding model's weights now are.
    """
    model = load_model(model_directory).with_embedding_source(meaning)
    corpus = read_corpus(new_input, read_settings, threads, get_preferred_columns(model))
    table = build_new_assignments_table(model, corpus, threads)
    assigned_count = len(table) - table["theme"].null_count
    outlier_count = np.sum(table["fits_none"])
    lines = [
        *corpus.metadata["warnings"],
        f"{corpus.metadata['description']} Placed {assigned_count:,} of {len(table):,} new texts; "
        f"{outlier_count:,} fit no {'theme' if model.classifier else 'cluster'}.",
    ]
    return OutputFiles({"new_assignments.csv": encode_csv(table)}, "\n".join(lines))


def get_preferred_columns(model: SavedModel) -> PreferredColumns:
    """Return the columns that `model` was fitted on, which are read if a new input has them."""
    return PreferredColumns(model.text_columns, model.id_column)


def build_new_assignments_table(model: SavedModel, corpus: Corpus, threads: int = 1) -> pa.Table:
    """Tabulate the predictions of `model` for each record of `corpus`, with its input columns."""
    predictions = predict_corpus(model, corpus, threads)
    cluster_columns = build_cluster_columns(
        predictions.clusters,
        predictions.silhouettes,
        predictions.next_clusters,
        model.cluster_names,
    )
    theme_columns = build_theme_columns(
        predictions.main_themes, predictions.record_themes, model.themes, model.parents, model.unit
    )
    columns = {
        "id": corpus.ids,
        **cluster_columns,
        **theme_columns,
        "reason": pa.array(predictions.exclusion_reasons, pa.string()),
        "detected_language": take_names(predictions.language_indices, model.vectorizer.languages),
        "fit": pa.array(predictions.fit_scores, mask=predictions.excluded_mask),
        "fits_none": pa.array(predictions.outlier_mask),
        "text": corpus.texts,
    }
    return merge_columns(columns, corpus.columns)
