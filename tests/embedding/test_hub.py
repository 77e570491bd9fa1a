"""Downloads, revisions and damaged caches, against a mock hub."""

import json
import shutil
import subprocess
import sys
import time

import pytest
import yaml
from huggingface_hub import hf_hub_download

import findk
from findk.embedding.hub import ENGLISH_MODEL, PINNED_REVISIONS, REVISION_DIGESTS, find_model_digest
from findk.errors import UserError
from helpers.embedding_models import (
    FIRST_COMMIT,
    MODEL_NAME,
    NARROW_K_RANGE,
    SECOND_COMMIT,
    TEXTS,
    serve_mock_hub,
    simulate_xet_download,
    write_model,
)
from helpers.pipeline import ROOT, Project

PINNED_COMMIT = PINNED_REVISIONS[ENGLISH_MODEL]


@pytest.fixture
def hub(tmp_path):
    with serve_mock_hub(tmp_path) as server:
        yield server


def fit_sample(meaning=MODEL_NAME):
    return findk.fit(TEXTS[::4], meaning=meaning, **NARROW_K_RANGE)


def test_auto_times_out_quickly_and_downloads_the_pinned_revision_once(hub):
    script = """import findk, json, pandas
result = findk.fit(pandas.read_csv("data/sample.csv")["text"], k_min=5, k_max=6)
print(json.dumps(result.summary | {"table": result.assignments.to_csv()}))"""
    write_model(hub.directory / PINNED_COMMIT)

    def run_script():
        command = [sys.executable, "-c", f"import sys; sys.path[0] = 'scripts'\n{script}"]
        return json.loads(subprocess.check_output(command, cwd=ROOT, timeout=100))

    hub.is_responding, start_time = False, time.monotonic()
    offline = run_script()
    assert time.monotonic() - start_time < 40 and len(hub.requests) == 1
    assert offline["meaning"] == "none" and "cannot be had" in " ".join(offline["warnings"])
    words_only = findk.fit(TEXTS, meaning="none", **NARROW_K_RANGE)
    assert offline["table"] == words_only.assignments.to_csv()
    hub.is_responding = True
    online, request_count = run_script(), len(hub.requests)
    assert (online["meaning"], online["meaning_revision"]) == (ENGLISH_MODEL, PINNED_COMMIT)
    assert run_script()["table"] == online["table"] != offline["table"]
    assert len(hub.requests) == request_count


def test_identical_files_of_another_commit_stand_in_for_the_pinned_revision(hub, monkeypatch):
    digest = find_model_digest(f"{ENGLISH_MODEL}@main", download=True)
    assert find_model_digest(ENGLISH_MODEL, download=False) is None
    monkeypatch.setitem(REVISION_DIGESTS, PINNED_COMMIT, digest)
    assert fit_sample("auto").summary["meaning_revision"] == PINNED_COMMIT


def test_recorded_revision_survives_an_upstream_commit(hub, tmp_path):
    project = Project.create(tmp_path / "project", input=None, new_input="texts.csv")
    (result := fit_sample()).save(project.results)
    reference = yaml.safe_load((project.results / "config.yaml").read_text())["meaning"]
    assert reference == f"{MODEL_NAME}@{FIRST_COMMIT}"
    assert project.read_summary()["meaning"] == MODEL_NAME
    write_model(hub.directory / SECOND_COMMIT, seed=1)
    hub.main_commit = SECOND_COMMIT
    hf_hub_download(MODEL_NAME, "config.json")  # as another program would
    hub.requests.clear()
    assert fit_sample().summary["meaning_revision"] == FIRST_COMMIT and not hub.requests
    shutil.rmtree(hub.home)
    assert fit_sample().summary["meaning_revision"] == SECOND_COMMIT
    project.run("assign", meaning=MODEL_NAME)
    assert list(project.read_table("new_assignments.csv")["cluster"]) == list(
        result.assign(TEXTS)["cluster"]
    )
    assert fit_sample(reference).assignments.equals(result.assignments)
    with pytest.raises(UserError, match="no such model with the revision v9"):
        fit_sample(f"{MODEL_NAME}@v9")


def test_digest_is_independent_of_blob_names(hub):
    expected = find_model_digest(str(hub.served_model), download=False)
    assert find_model_digest(MODEL_NAME, download=True) == expected
    simulate_xet_download(hub.snapshot)
    assert find_model_digest(MODEL_NAME, download=False) == expected


def test_large_file_is_hashed_again_only_after_a_change(hub, monkeypatch):
    weights_path = hub.served_model / "model.safetensors"
    monkeypatch.setattr("findk.embedding.checkpoint.MIN_MEMOIZED_BYTES", 1)
    digest = find_model_digest(str(hub.served_model), download=False)
    with monkeypatch.context() as patch:
        patch.delattr("hashlib.file_digest")
        assert find_model_digest(str(hub.served_model), download=False) == digest
    weights_path.write_bytes(weights_path.read_bytes()[::-1])
    assert find_model_digest(str(hub.served_model), download=False) != digest


CORRUPTIONS = {
    "truncated": lambda content: content[: len(content) // 2],
    "zeroed": lambda content: content[:-40_000] + bytes(40_000),
    "bit_flip": lambda content: content[:-4] + bytes([content[-4] ^ 1]) + content[-3:],
}


@pytest.mark.parametrize(
    ("filename", "corruption", "has_symlinks"),
    [
        *(("model.safetensors", corruption, True) for corruption in CORRUPTIONS),
        ("model.safetensors", "zeroed", False),
        ("tokenizer.json", "truncated", True),
    ],
)
def test_damaged_cache_file_is_downloaded_again(hub, filename, corruption, has_symlinks):
    expected, path = fit_sample().assignments, hub.snapshot / filename
    content = path.read_bytes()
    if not has_symlinks:
        path.unlink()
    path.write_bytes(CORRUPTIONS[corruption](content))
    assert fit_sample().assignments.equals(expected)
    assert path.read_bytes() == content


def test_assign_restores_purged_weights(hub):
    expected = (result := fit_sample()).assign(TEXTS[:9])
    (hub.snapshot / "model.safetensors").resolve().unlink()
    assert result.assign(TEXTS[:9]).equals(expected)


def test_uncached_pooling_file_is_downloaded_or_else_the_model_is_refused(hub):
    write_model(hub.served_model, pooling="cls")
    expected = fit_sample().assignments
    shutil.rmtree(hub.snapshot / "1_Pooling")
    assert find_model_digest(MODEL_NAME, download=False) is None
    assert fit_sample().assignments.equals(expected)


def test_model_without_pooling_file_warns_and_stays_cached(hub):
    shutil.rmtree(hub.served_model / "1_Pooling")
    assert "mean pooling was used" in " ".join(fit_sample().summary["warnings"])
    assert find_model_digest(MODEL_NAME, download=False)


@pytest.mark.parametrize(
    ("filename", "content", "message"),
    [
        ("config.json", '{"model_type": "llama"}', "a llama model"),
        ("1_Pooling/config.json", '{"pooling_mode": "lasttoken"}', "pooling is lasttoken"),
        ("model.safetensors", "", "no model.safetensors for it. To write one"),
        ("tokenizer.json", "", "no tokenizer.json for it"),
    ],
)
def test_unsupported_model_is_refused_before_its_weights_download(hub, filename, content, message):
    (hub.served_model / filename).write_text(content)
    with pytest.raises(UserError, match=message):
        fit_sample()
    assert not (hub.snapshot / "model.safetensors").exists()


def test_gated_model_error_names_the_token_variable(hub):
    hub.is_gated = True
    with pytest.raises(UserError, match=r"gated.*HF_TOKEN"):
        fit_sample()
