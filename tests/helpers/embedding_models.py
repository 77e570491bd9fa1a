"""Small BERT checkpoints, and a mock Hugging Face hub on loopback that serves them."""

import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import numpy as np
import pytest
from safetensors.numpy import save_file

from findk.embedding.checkpoint import compute_model_digest
from findk.embedding.hub import ENGLISH_MODEL, find_model_digest
from findk.embedding.model_selection import EmbeddingModel
from helpers.pipeline import read_sample

TEXTS = read_sample()["text"]
WORDS = ["[UNK]", "[CLS]", "[SEP]", *sorted(set(re.findall("[a-z]+", " ".join(TEXTS).lower())))]
HIDDEN_SIZE, HEAD_COUNT = 64, 4
NARROW_K_RANGE = {"k_min": 5, "k_max": 6}
MODEL_NAME, FIRST_COMMIT, SECOND_COMMIT = "acme/tiny", "1" * 40, "2" * 40


def write_model(directory, model_type="bert", seed=0, pooling="mean"):
    rng, weights = np.random.default_rng(seed), {}

    def add_tensor(name, *shape, mean=0.0):
        weights[name] = rng.normal(mean, 0.15, shape).astype(np.float32)

    for name, row_count in (("word", len(WORDS)), ("position", 66), ("token_type", 2)):
        add_tensor(f"embeddings.{name}_embeddings.weight", row_count, HIDDEN_SIZE)
    norms = ["embeddings.LayerNorm"]
    for prefix in ("encoder.layer.0.", "encoder.layer.1."):
        norms += [prefix + "attention.output.LayerNorm", prefix + "output.LayerNorm"]
        projections = [f"attention.self.{name}" for name in ("query", "key", "value")]
        for name in (*projections, "attention.output.dense", "intermediate.dense", "output.dense"):
            add_tensor(f"{prefix}{name}.weight", HIDDEN_SIZE, HIDDEN_SIZE)
            add_tensor(f"{prefix}{name}.bias", HIDDEN_SIZE)
    for norm in norms:
        add_tensor(f"{norm}.weight", HIDDEN_SIZE, mean=1)
        add_tensor(f"{norm}.bias", HIDDEN_SIZE)
    config = {"model_type": model_type, "hidden_size": HIDDEN_SIZE, "max_position_embeddings": 66}
    config |= {"num_hidden_layers": 2, "num_attention_heads": HEAD_COUNT}
    vocabulary = {word: index for index, word in enumerate(WORDS)}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    (directory / "1_Pooling").mkdir(parents=True, exist_ok=True)
    save_file(weights, directory / "model.safetensors")
    (directory / "config.json").write_text(json.dumps(config))
    (directory / "tokenizer.json").write_text(json.dumps(tokenizer))
    pooling_config = {"pooling_mode_cls_token": pooling == "cls"}
    (directory / "1_Pooling/config.json").write_text(json.dumps(pooling_config))
    return EmbeddingModel(str(directory), compute_model_digest(directory), pooling=pooling)


def require_english_model():
    """Return the default model's digest, or skip the test if the model is unavailable."""
    return find_model_digest(ENGLISH_MODEL, download=True) or pytest.skip("no default model")


def simulate_xet_download(snapshot):
    """Move the weights' blob to the shared store, as huggingface_hub does after a Xet download."""
    blob = (snapshot / "model.safetensors").resolve()
    shared_blob = snapshot.parents[2] / "blobs" / "ab" / ("ab" * 32)
    shared_blob.parent.mkdir(parents=True)
    blob.rename(shared_blob)
    blob.symlink_to(shared_blob)


class HubHandler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        hub = self.server
        hub.requests.append(f"{self.command} {self.path}")
        if not hub.is_responding:
            hub.stop_event.wait()
            return b""
        revision, _, filename = self.path.partition("/resolve/")[2].partition("/")
        commit = hub.main_commit if revision == "main" else revision
        path = hub.directory / commit / filename
        content = path.read_bytes() if path.is_file() and not hub.is_gated else b""
        # As on the real hub, only a large file's ETag is a SHA-256.
        algorithm = "sha256" if filename.endswith(".safetensors") else "sha1"
        self.send_response(401 if hub.is_gated else 200 if content else 404)
        if hub.is_gated:
            self.send_header("X-Error-Code", "GatedRepo")
        self.send_header("X-Repo-Commit", commit)
        self.send_header("ETag", hashlib.new(algorithm, content).hexdigest())
        self.send_header("Content-Length", len(content))
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass


class MockHub(ThreadingHTTPServer):
    """Serves `directory/COMMIT` under any model name, to a cache in `home`."""

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.directory, self.home, self.main_commit = root / "served", root / "home", FIRST_COMMIT
        self.requests, self.is_responding, self.is_gated = [], True, False
        self.stop_event, self.url = threading.Event(), f"http://127.0.0.1:{self.server_port}"
        self.served_model = self.directory / FIRST_COMMIT
        self.snapshot = self.home / "hub/models--acme--tiny/snapshots" / FIRST_COMMIT
        write_model(self.served_model)


@contextmanager
def serve_mock_hub(root):
    """Point this process and its children at a `MockHub`."""
    with MockHub(root) as hub, pytest.MonkeyPatch.context() as patch:
        constants = {
            "HF_HUB_CACHE": str(hub.home / "hub"),
            "HF_ASSETS_CACHE": str(hub.home / "assets"),
            "HF_HUB_DISABLE_TELEMETRY": True,
            "HF_HUB_OFFLINE": False,
        }
        variables = {"HF_ENDPOINT": hub.url, "HF_HOME": hub.home, "no_proxy": "127.0.0.1"}
        variables |= {"HF_HUB_ETAG_TIMEOUT": 9999, "HF_HUB_DISABLE_IMPLICIT_TOKEN": 1}
        url_template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        endpoints = {"ENDPOINT": hub.url, "HUGGINGFACE_CO_URL_TEMPLATE": url_template}
        for name, value in (constants | endpoints | {"HF_HUB_DISABLE_IMPLICIT_TOKEN": 1}).items():
            patch.setattr(f"huggingface_hub.constants.{name}", value)
        for name, value in (constants | variables).items():
            patch.setenv(name, str(value))
        huggingface_hub.close_session()  # a session keeps the proxy settings that it started with
        threading.Thread(target=hub.serve_forever, args=[0.01]).start()
        try:
            yield hub
        finally:
            hub.stop_event.set()
            hub.shutdown()
            huggingface_hub.close_session()
