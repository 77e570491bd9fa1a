"""The stored keys of a model, in every format."""

import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest

import findk
from findk.errors import UserError
from findk.model.persistence import FORMAT_VERSION, load_model, serialize_model
from helpers.pipeline import ROOT

MODELS = ROOT / "tests" / "models"


@pytest.mark.parametrize("name", ["2", "2-embeddings"])
def test_round_trip_preserves_every_stored_key(name):
    directory = MODELS / name
    files = serialize_model(load_model(directory)).contents
    assert files["model/vectoriser.json"] == (directory / "vectoriser.json").read_bytes().strip()

    actual = np.load(io.BytesIO(files["model/arrays.npz"]))
    expected = np.load(directory / "arrays.npz")
    assert list(actual) == list(expected)
    for key in expected:
        np.testing.assert_array_equal(actual[key], expected[key], strict=True)

    metadata = json.loads(files["model/model.json"])
    expected_metadata = json.loads((directory / "model.json").read_bytes())
    expected_metadata |= {"format_version": FORMAT_VERSION, "findk": metadata["findk"]}
    expected_metadata["meaning"] |= {"revision": None, "pooling": None, "excerpts": 1}
    assert metadata == expected_metadata


@pytest.mark.parametrize("name", ["1", "2"])
def test_absent_embeddings_load_as_none(name):
    model = load_model(MODELS / name)
    assert model.embedding_model is None
    assert model.profile_model.embedding_profiles is None
    assert model.classifier is None or model.classifier.scaler.mean_embedding is None


def test_format_1_has_one_theme_for_each_cluster():
    model = load_model(MODELS / "1")
    assert model.themes == model.cluster_names
    assert model.cluster_themes == list(range(len(model.themes)))


@pytest.mark.parametrize("filename", ["model.json", "vectoriser.json", "arrays.npz"])
def test_truncated_file_raises_a_user_error(tmp_path, filename):
    directory = shutil.copytree(MODELS / "2", tmp_path / "model")
    (directory / filename).write_bytes((directory / filename).read_bytes()[:100])
    with pytest.raises(UserError, match="damaged or incomplete"):
        load_model(directory)


def test_format_3_assigns_as_when_it_was_saved(tmp_path):
    shutil.copytree(MODELS / "3", tmp_path / "model")
    expected = pd.read_csv(MODELS / "3" / "expected.csv", keep_default_na=False)
    actual = findk.load(tmp_path).assign(expected["text"])
    assert list(actual["theme"].fillna("")) == list(expected["theme"])
    assert list(actual["silhouette"]) == pytest.approx(list(expected["silhouette"]), abs=1e-4)
