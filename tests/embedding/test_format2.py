"""Saved models of format 2 with embeddings, which findk 0.2.0 computed in int8."""

import hashlib
import json
import shutil

import pandas as pd
import pytest

from findk.embedding.hub import find_model_digest
from findk.embedding.model_selection import EmbeddingModel
from findk.legacy.models import upgrade_embedding_model
from helpers.embedding_models import (
    MODEL_NAME,
    require_english_model,
    serve_mock_hub,
    simulate_xet_download,
    write_model,
)
from helpers.pipeline import ROOT, Project

SAVED_MODEL = ROOT / "tests" / "models" / "2-embeddings"


@pytest.fixture
def hub(tmp_path):
    with serve_mock_hub(tmp_path) as server:
        yield server


def test_format_2_model_assigns_the_themes_that_it_did(tmp_path):
    require_english_model()
    project = Project.create(tmp_path / "project", input=None, new_input="texts.csv")
    shutil.copytree(SAVED_MODEL, project.results / "model")
    project.run("assign")
    expected = pd.read_csv(SAVED_MODEL / "expected.csv")  # the texts that fit a theme in 0.2.0
    actual = project.read_table("new_assignments.csv").set_index("id")["theme"][expected["id"]]
    assert (actual.to_numpy() == expected["theme"]).mean() >= 0.97


@pytest.mark.parametrize(
    ("pooling_config", "was_pooling_cached", "uses_xet", "expected_pooling"),
    [
        ({"pooling_mode_cls_token": True}, True, False, "cls"),
        ({"pooling_mode_cls_token": True}, True, True, "cls"),
        ({"pooling_mode_cls_token": True}, False, False, "mean"),
        ({"pooling_mode": "cls"}, True, False, "mean"),
    ],
)
def test_format_2_digest_finds_the_files_and_pooling_of_the_fit(
    hub, pooling_config, was_pooling_cached, uses_xet, expected_pooling
):
    (hub.served_model / "1_Pooling/config.json").write_text(json.dumps(pooling_config))
    digest = find_model_digest(MODEL_NAME, download=True)
    filenames = ["1_Pooling/config.json"] if was_pooling_cached else []
    filenames += ["config.json", "tokenizer.json", "model.safetensors"]
    hashes = [hashlib.sha256((hub.snapshot / name).read_bytes()).hexdigest() for name in filenames]
    if uses_xet:
        simulate_xet_download(hub.snapshot)
        hashes[-1] = (hub.snapshot / "model.safetensors").resolve().name
    saved = EmbeddingModel(MODEL_NAME, hashlib.sha256(" ".join(hashes).encode()).hexdigest())
    upgraded = upgrade_embedding_model(saved)
    assert (upgraded.digest, upgraded.pooling) == (digest, expected_pooling)


def test_format_2_digest_of_other_weights_is_not_upgraded(hub, tmp_path):
    saved = EmbeddingModel(MODEL_NAME, write_model(tmp_path / "other", seed=1).digest)
    assert upgrade_embedding_model(saved) == saved
