"""Inference, against a reference BERT in NumPy."""

import re
import zipfile

import numpy as np
import pyarrow as pa
import pytest
from safetensors.numpy import load_file, save_file
from scipy.special import erf, softmax
from sklearn.metrics import adjusted_rand_score

import findk
from findk.embedding.encoder import embed_texts, select_excerpts
from findk.embedding.hub import ENGLISH_MODEL, find_model_digest
from findk.embedding.model_selection import EmbeddingModel
from findk.errors import UserError
from helpers.embedding_models import (
    HEAD_COUNT,
    HIDDEN_SIZE,
    NARROW_K_RANGE,
    TEXTS,
    WORDS,
    require_english_model,
    write_model,
)
from helpers.pipeline import Project


def compute_reference_states(weights, text, position_offset):
    def apply_linear(states, name):
        return states @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def apply_layer_norm(states, name):
        states = (states - states.mean(1, keepdims=True)) / states.std(1, keepdims=True)
        return states * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    ids = [1, *map(WORDS.index, text.split()), 2]
    states = weights["embeddings.word_embeddings.weight"][ids]
    states += weights["embeddings.position_embeddings.weight"][position_offset:][: len(ids)]
    states += weights["embeddings.token_type_embeddings.weight"][0]
    states = apply_layer_norm(states, "embeddings.LayerNorm")
    for prefix in ("encoder.layer.0.", "encoder.layer.1."):
        query, key, value = (
            apply_linear(states, f"{prefix}attention.self.{name}")
            .reshape(len(ids), HEAD_COUNT, -1)
            .swapaxes(0, 1)
            for name in ("query", "key", "value")
        )
        context = softmax(query @ key.mT / (HIDDEN_SIZE / HEAD_COUNT) ** 0.5, axis=2) @ value
        context = context.swapaxes(0, 1).reshape(len(ids), -1)
        states += apply_linear(context, prefix + "attention.output.dense")
        states = apply_layer_norm(states, prefix + "attention.output.LayerNorm")
        intermediate = apply_linear(states, prefix + "intermediate.dense")
        intermediate *= (1 + erf(intermediate / 2**0.5)) / 2
        states += apply_linear(intermediate, prefix + "output.dense")
        states = apply_layer_norm(states, prefix + "output.LayerNorm")
    return states


@pytest.mark.parametrize(
    ("model_type", "position_offset", "pooling"), [("bert", 0, "mean"), ("roberta", 2, "cls")]
)
def test_vectors_are_those_of_a_bert(tmp_path, model_type, position_offset, pooling):
    model = write_model(tmp_path, model_type, pooling=pooling)
    weights, rng = load_file(tmp_path / "model.safetensors"), np.random.default_rng(0)
    texts = [" ".join(rng.choice(WORDS[3:], length)) for length in (0, 1, 5, 5, 40)]
    for text, actual in zip(texts, embed_texts(pa.array(texts), model), strict=True):
        states = compute_reference_states(weights, text, position_offset)
        expected = states[0] if pooling == "cls" else states.mean(axis=0)
        assert actual @ expected / np.linalg.norm(expected) > 0.99999


def test_vectors_are_independent_of_order_threads_and_batch(tmp_path):
    model, texts = write_model(tmp_path), pa.array([*TEXTS, "bin " * 5000])
    vectors = embed_texts(texts, model, threads=2)
    np.testing.assert_array_equal(embed_texts(texts[::-1], model)[::-1], vectors)
    np.testing.assert_allclose(embed_texts(texts[7:8], model), vectors[7:8], rtol=0, atol=1e-6)


def test_bf16_weights_give_the_vectors_of_their_float32_values(tmp_path):
    write_model(tmp_path)
    path = tmp_path / "model.safetensors"
    bits = {name: tensor.view(np.uint32) >> 16 for name, tensor in load_file(path).items()}

    def embed_sample():
        model = EmbeddingModel(
            str(tmp_path), find_model_digest(str(tmp_path), False), pooling="mean"
        )
        return embed_texts(pa.array(TEXTS[:9]), model)

    save_file({name: (tensor << 16).view(np.float32) for name, tensor in bits.items()}, path)
    expected = embed_sample()
    save_file({name: tensor.astype(np.uint16) for name, tensor in bits.items()}, path)
    content = path.read_bytes()
    header_end = 8 + int.from_bytes(content[:8], "little")
    header = content[8:header_end].replace(b'"U16"', b'"BF16"')
    path.write_bytes(len(header).to_bytes(8, "little") + header + content[header_end:])
    np.testing.assert_array_equal(embed_sample(), expected)


def test_changed_weights_are_detected(tmp_path):
    model = write_model(tmp_path)
    assert write_model(tmp_path, seed=1).digest != model.digest
    with pytest.raises(UserError, match="not those that the texts were fitted with"):
        embed_texts(pa.array(["bin"]), model)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("embeddings.word_embeddings.weight", 0),
        ("encoder.layer.1.output.dense.weight", 0),
        ("encoder.layer.1.output.LayerNorm.weight", 0),
        ("encoder.layer.0.output.dense.bias", np.nan),
        ("encoder.layer.1.output.LayerNorm.weight", 3e38),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_corrupt_weights_are_refused(tmp_path, name, value):
    write_model(tmp_path)
    weights = load_file(path := tmp_path / "model.safetensors")
    save_file(weights | {name: np.full_like(weights[name], value)}, path)
    with pytest.raises(UserError, match="damaged"):
        findk.fit(TEXTS[::4], meaning=str(tmp_path), **NARROW_K_RANGE)


def test_bundle_reproduces_under_other_kernels(tmp_path):
    require_english_model()
    author = Project.create(tmp_path / "author", meaning="auto", k_min=4, k_max=8)
    author.run("bundle")
    reader = Project.create(tmp_path / "reader")
    with zipfile.ZipFile(author.results / "bundle.zip") as bundle:
        (reader.directory / "settings.yaml").write_bytes(bundle.read("config.yaml"))
    kernels = {"CT2_FORCE_CPU_ISA": "GENERIC", "CT2_USE_MKL": "0", "ONEDNN_MAX_CPU_ISA": "AVX"}
    output = reader.run(env=kernels | {"OPENBLAS_CORETYPE": "Nehalem"}).output
    assert re.search("results (closely )?match|clusters match", output)
    assert reader.read_summary()["meaning"] == ENGLISH_MODEL
    assert reader.read_summary()["chosen_k"] == author.read_summary()["chosen_k"]
    labels = (project.read_table("assignments.csv")["cluster"] for project in (author, reader))
    assert adjusted_rand_score(*labels) >= 0.99


def test_long_text_is_read_from_every_quarter():
    quarters = ["alpha", "beta", "gamma", "delta"]
    text = "".join(f"{word:6}" * 200 for word in quarters)
    model = EmbeddingModel("", "", 64, excerpt_count=4)
    words = select_excerpts(text, model).split()
    assert list(dict.fromkeys(words)) == quarters and len(words) <= model.max_tokens
    assert select_excerpts(text, EmbeddingModel("", "", 64)) == text
    assert set(select_excerpts("".join(char * 300 for char in "春夏秋冬"), model)) == set(
        "春夏秋冬 "
    )
