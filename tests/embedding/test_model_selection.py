"""Model selection, and clustering with the selected model."""

import json

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import findk
from findk.embedding.hub import ENGLISH_MODEL, PINNED_REVISIONS, REVISION_DIGESTS
from findk.errors import UserError
from helpers.embedding_models import (
    NARROW_K_RANGE,
    TEXTS,
    require_english_model,
    write_model,
)
from helpers.pipeline import read_sample


@pytest.mark.parametrize(
    ("filename", "content", "message"),
    [
        ("model.safetensors", None, "has no model.safetensors"),
        ("model.safetensors", "junk", "damaged"),
        ("config.json", "{", "damaged"),
        ("config.json", '{"model_type": "llama"}', "a llama model"),
        ("tokenizer.json", "{}", "tokenizer is damaged"),
        ("1_Pooling/config.json", None, "lists a pooling module"),
        ("1_Pooling/config.json", '{"pooling_mode_max_tokens": true}', "pooling is max"),
        ("1_Pooling/config.json", '{"pooling_mode": ["cls", "mean"]}', "pooling is cls.mean"),
    ],
)
def test_unusable_named_model_is_an_error(tmp_path, filename, content, message):
    write_model(tmp_path)
    (tmp_path / "modules.json").write_text('[{"type": "sentence_transformers.models.Pooling"}]')
    (tmp_path / filename).write_text(content) if content else (tmp_path / filename).unlink()
    with pytest.raises(UserError, match=message):
        findk.fit(TEXTS, meaning=str(tmp_path), **NARROW_K_RANGE)


def test_both_spellings_of_cls_pooling_are_honored(tmp_path):
    def fit_assignments(pooling_config):
        (tmp_path / "1_Pooling/config.json").write_text(json.dumps(pooling_config))
        return findk.fit(TEXTS[::4], meaning=str(tmp_path), **NARROW_K_RANGE).assignments

    write_model(tmp_path)
    expected = fit_assignments({"pooling_mode_cls_token": True})
    assert fit_assignments({"pooling_mode": "cls"}).equals(expected)
    assert not fit_assignments({"pooling_mode": "mean"}).equals(expected)


def test_pinned_revision_has_its_recorded_digest():
    assert require_english_model() == REVISION_DIGESTS[PINNED_REVISIONS[ENGLISH_MODEL]]


def test_missing_directory_and_preset_reject_a_named_model(tmp_path):
    with pytest.raises(UserError, match="no such folder"):
        findk.fit(TEXTS, meaning=str(tmp_path / "absent"))
    with pytest.raises(UserError, match="Set meaning to none"):
        findk.fit(TEXTS, meaning=ENGLISH_MODEL, preset="notebook")


def test_auto_uses_no_model_for_an_unknown_language_or_over_budget(monkeypatch):
    summary = findk.fit(TEXTS, language="sw", **NARROW_K_RANGE).summary
    assert summary["meaning"] == "none"
    assert any("does not know the language 'sw'" in warning for warning in summary["warnings"])
    monkeypatch.setattr("findk.embedding.model_selection.AUTO_TOKEN_BUDGET", 1000)
    assert findk.fit(TEXTS, **NARROW_K_RANGE).summary["meaning"] == "none"


def test_synonyms_cluster_together_without_shared_terms():
    require_english_model()
    groups = [
        "lamp lantern torch candle chandelier floodlight flashlight lightbulb streetlight lighting",
        "dog puppy hound terrier spaniel poodle beagle labrador kennel canine",
        "soup stew pasta salad sandwich pizza curry noodles burger omelette",
    ]
    result = findk.fit([*" ".join(groups).split(), "omelette"], language="en", k_max=8)
    assert adjusted_rand_score(np.arange(30) // 10, result.assignments["cluster"][:30]) == 1


def test_sample_clusters_are_independent_of_record_order():
    require_english_model()
    result, reversed_result = (findk.fit(texts, k_max=10) for texts in (TEXTS, TEXTS[::-1]))
    assert (result.summary["chosen_k"], result.summary["verdict"]) == (6, "clear")
    assert adjusted_rand_score(read_sample()["theme"], result.assignments["cluster"]) > 0.95
    columns = ["cluster", "silhouette"]
    assert result.assignments[columns].equals(reversed_result.assignments[columns].sort_index())
    assert result.silhouettes.equals(reversed_result.silhouettes)


def test_verdict_separates_a_small_corpus_from_shuffled_words():
    require_english_model()
    texts = TEXTS.sample(30, random_state=0)
    shuffled_words = np.random.default_rng(0).permutation(" ".join(texts).split())
    shuffled = [" ".join(words) for words in np.array_split(shuffled_words, 30)]
    assert findk.fit(texts, k_max=8).summary["verdict"] != "none"
    assert findk.fit(shuffled, k_max=8).summary["verdict"] == "none"


def test_documents_outside_the_graph_sample_use_embeddings(monkeypatch):
    require_english_model()
    monkeypatch.setattr("findk.cluster.graph_space.MAX_PAIRWISE_DOCUMENTS", 200)
    result = findk.fit(TEXTS, k_min=6, k_max=6)
    assert len(result.space.fitted_indices) == 200
    assert adjusted_rand_score(read_sample()["theme"], result.assignments["cluster"]) > 0.9
