"""A model's files: their digest, architecture and pooling. Imports only the standard library."""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from findk.utils.files import hash_file

CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE = "config.json", "tokenizer.json", "model.safetensors"
POOLING_FILE, MODULES_FILE = "1_Pooling/config.json", "modules.json"
REQUIRED_FILES = (CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE)
MIN_MEMOIZED_BYTES = 2**20
SHA256_PATTERN = re.compile("[0-9a-f]{64}")

Pooling = Literal["mean", "cls"]


class ModelUnavailableError(Exception):
    """The message is a clause that says why. It holds no path, as warnings are shared."""


class DamagedModelError(ModelUnavailableError):
    """A file is corrupt, so another download may help."""


class LayerLayout(NamedTuple):
    """The tensor names of an architecture's layers, and the index of its first position."""

    prefix: str
    attention: tuple[str, ...]  # query, key, value, output, layer norm
    feed_forward: tuple[str, ...] = ("intermediate.dense", "output.dense", "output.LayerNorm")
    position_offset: int = 0


BERT_LAYOUT = LayerLayout(
    "encoder.layer",
    (
        *(f"attention.self.{name}" for name in ("query", "key", "value")),
        *(f"attention.output.{name}" for name in ("dense", "LayerNorm")),
    ),
)
ROBERTA_LAYOUT = BERT_LAYOUT._replace(position_offset=2)
LAYOUTS = {
    "bert": BERT_LAYOUT,
    **dict.fromkeys(("roberta", "xlm-roberta", "camembert"), ROBERTA_LAYOUT),
    "mpnet": ROBERTA_LAYOUT._replace(
        attention=(*(f"attention.attn.{name}" for name in "qkvo"), "attention.LayerNorm")
    ),
    "distilbert": LayerLayout(
        "transformer.layer",
        (*(f"attention.{name}_lin" for name in ("q", "k", "v", "out")), "sa_layer_norm"),
        ("ffn.lin1", "ffn.lin2", "output_layer_norm"),
    ),
}


def read_model_json(directory: Path, filename: str) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(content := json.loads((directory / filename).read_bytes()), dict):
            return content
    raise DamagedModelError(f"its {filename} is damaged")


def read_model_config(directory: Path) -> dict[str, Any]:
    """Return config.json, if it describes a supported architecture."""
    config = read_model_json(directory, CONFIG_FILE)
    model_type = str(config.get("model_type"))
    if model_type not in LAYOUTS:
        raise ModelUnavailableError(f"it is a {model_type} model, not a {' or '.join(LAYOUTS)}")
    supported = {"hidden_act": "gelu", "activation": "gelu", "position_embedding_type": "absolute"}
    for key, value in supported.items():
        if config.get(key, value) != value:
            raise ModelUnavailableError(f"its {key} is {config[key]}, not {value}")
    if not isinstance(config.get("max_position_embeddings"), int):
        raise DamagedModelError(f"its {CONFIG_FILE} has no max_position_embeddings")
    return config


def read_pooling(directory: Path) -> Pooling:
    """Return the pooling that sentence-transformers would apply, or refuse an unsupported one."""
    if not (directory / POOLING_FILE).is_file():
        modules_path = directory / MODULES_FILE
        if modules_path.is_file() and b"Pooling" in modules_path.read_bytes():
            raise ModelUnavailableError(
                f"its {MODULES_FILE} lists a pooling module, but it has no {POOLING_FILE}"
            )
        return "mean"
    config = read_model_json(directory, POOLING_FILE)
    # sentence-transformers 5.4 replaced one flag for each mode by `pooling_mode`, which overrides.
    flags = [key for key, value in config.items() if key.startswith("pooling_mode_") and value]
    modes = config.get("pooling_mode") or [key.removeprefix("pooling_mode_") for key in flags]
    mode = "+".join(map(str, modes)) if isinstance(modes, list) else str(modes)
    if mode in ("cls", "cls_token"):
        return "cls"
    if mode in ("", "mean", "mean_tokens", "mean_sqrt_len_tokens"):  # equal once normalized
        return "mean"
    raise ModelUnavailableError(f"its pooling is {mode}, not mean or cls")


def list_missing_files(directory: Path) -> list[str]:
    return [filename for filename in REQUIRED_FILES if not (directory / filename).is_file()]


def list_model_files(directory: Path) -> list[Path]:
    """Return the existing files that determine the vectors, in the order of the digest."""
    paths = (directory / filename for filename in (POOLING_FILE, *REQUIRED_FILES))
    return [path for path in paths if path.is_file()]


def compute_model_digest(directory: Path) -> str:
    """Return a SHA-256 over the contents of the files that determine the vectors."""
    return combine_digests([hash_model_file(path) for path in list_model_files(directory)])


def combine_digests(digests: list[str]) -> str:
    return hashlib.sha256(" ".join(digests).encode()).hexdigest()


def hash_model_file(path: Path) -> str:
    """Return the SHA-256 of the contents, memoized for a large file by its stat signature."""
    stat = path.stat()
    key = f"sha256-{stat.st_ino}-{stat.st_size}-{stat.st_mtime_ns}-{stat.st_ctime_ns}"
    is_large = stat.st_size >= MIN_MEMOIZED_BYTES
    if is_large and SHA256_PATTERN.fullmatch(digest := read_memo(key)):
        return digest
    digest = hash_file(path)
    if is_large:
        write_memo(key, digest)
    return digest


def get_memo_path(key: str) -> Path:
    from huggingface_hub.constants import HF_ASSETS_CACHE

    return Path(HF_ASSETS_CACHE, "findk", "memos", key)


# Memos are optional: the cache may be read-only, and with Conda, Snakemake's own environment may
# lack huggingface_hub.
def read_memo(key: str) -> str:
    with suppress(ImportError, OSError, ValueError):
        return get_memo_path(key).read_text()
    return ""


def write_memo(key: str, value: str) -> None:
    with suppress(ImportError, OSError):
        (path := get_memo_path(key)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(value)
