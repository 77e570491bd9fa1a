"""Load a BERT's published weights into CTranslate2 in float32, without PyTorch.

The conversion is repeated for each set of texts, with only the word embeddings that they use. The
multilingual model's whole table would take 384 MB, and there is no cached copy to go stale.
"""

import json
from collections.abc import Sequence
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from findk.embedding.checkpoint import LAYOUTS, WEIGHTS_FILE, DamagedModelError, read_model_config

WORD_EMBEDDINGS = "embeddings.word_embeddings.weight"
TYPE_EMBEDDINGS = "embeddings.token_type_embeddings.weight"
STORAGE_DTYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}


class TensorReader:
    """Reads tensors as float32, by their names without any prefix, and rejects corrupt ones.

    It reads the bytes itself because safetensors cannot give BF16 to NumPy.
    """

    def __init__(self, path: Path) -> None:
        from safetensors import safe_open

        names = safe_open(path, "numpy").keys()  # validates the header against the file's size
        with path.open("rb") as file:
            header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            self.path, self.data_offset = path, file.tell()
        table_name = next(name for name in names if name.endswith(WORD_EMBEDDINGS))
        prefix = table_name.removesuffix(WORD_EMBEDDINGS)
        self.entries = {}
        for name in names:
            key = name.removeprefix(prefix).replace(".gamma", ".weight").replace(".beta", ".bias")
            self.entries[key] = header[name]

    def read_tensor(self, name: str, row_indices: Sequence[int] | None = None) -> np.ndarray:
        entry = self.entries[name]
        dtype, (row_count, *row_shape) = np.dtype(STORAGE_DTYPES[entry["dtype"]]), entry["shape"]
        row_size = prod(row_shape) * dtype.itemsize
        ranges = [(0, row_count)] if row_indices is None else [(row, 1) for row in row_indices]
        chunks = []
        with self.path.open("rb", buffering=0) as file:
            for start, count in ranges:
                if start + count > row_count:
                    raise IndexError(f"{name} has no row {start}")
                file.seek(self.data_offset + entry["data_offsets"][0] + start * row_size)
                chunks.append(file.read(count * row_size))
        tensor = np.frombuffer(b"".join(chunks), dtype).reshape(-1, *row_shape)
        if entry["dtype"] == "BF16":  # the upper half of a float32
            tensor = (tensor.astype(np.uint32) << 16).view(np.float32)
        tensor = tensor.astype(np.float32, copy=False)
        if not np.isfinite(tensor).all():
            raise DamagedModelError(f"its {WEIGHTS_FILE} is damaged: {name} is not finite")
        may_be_zero = name.endswith(".bias") or name == TYPE_EMBEDDINGS
        if not may_be_zero and tensor.reshape(len(tensor), -1).any(axis=1).mean() < 0.5:
            raise DamagedModelError(f"its {WEIGHTS_FILE} is damaged: {name} is mostly zeros")
        return tensor

    def fill_linear(self, spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([self.read_tensor(f"{name}.weight") for name in names])
        spec.bias = np.concatenate([self.read_tensor(f"{name}.bias") for name in names])

    def fill_layer_norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self.read_tensor(f"{name}.weight"), self.read_tensor(f"{name}.bias")


def build_encoder_spec(config: dict[str, Any], reader: TensorReader, token_ids: list[int]) -> Any:
    """Positions are passed as token types, since the real types are constant within a text."""
    from ctranslate2.specs import common_spec, transformer_spec

    layout, is_mpnet = LAYOUTS[config["model_type"]], config["model_type"] == "mpnet"
    spec = transformer_spec.TransformerEncoderSpec(
        config.get("num_hidden_layers") or config["n_layers"],
        config.get("num_attention_heads") or config["n_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        num_source_embeddings=2,
        embeddings_merge=common_spec.EmbeddingsMerge.ADD,
        layernorm_embedding=True,
        relative_attention_bias=is_mpnet,
    )
    spec.scale_embeddings = False
    spec.embeddings[0].weight = reader.read_tensor(WORD_EMBEDDINGS, token_ids)
    positions = reader.read_tensor("embeddings.position_embeddings.weight")
    if TYPE_EMBEDDINGS in reader.entries:
        positions = positions + reader.read_tensor(TYPE_EMBEDDINGS)[0]
    spec.embeddings[1].weight = positions = positions[layout.position_offset :]
    if not is_mpnet:
        spec.position_encodings.encodings = np.zeros_like(positions)
    reader.fill_layer_norm(spec.layernorm_embedding, "embeddings.LayerNorm")
    for layer_index, layer in enumerate(spec.layer):
        *projections, output, attention_norm, up_projection, down_projection, output_norm = (
            f"{layout.prefix}.{layer_index}.{name}"
            for name in layout.attention + layout.feed_forward
        )
        attention = layer.self_attention
        reader.fill_linear(attention.linear[0], *projections)
        reader.fill_linear(attention.linear[1], output)
        reader.fill_layer_norm(attention.layer_norm, attention_norm)
        reader.fill_linear(layer.ffn.linear_0, up_projection)
        reader.fill_linear(layer.ffn.linear_1, down_projection)
        reader.fill_layer_norm(layer.ffn.layer_norm, output_norm)
        if is_mpnet:
            bias = reader.read_tensor("encoder.relative_attention_bias.weight")
            attention.relative_attention_bias = bias
            attention.relative_attention_max_distance = np.int32(128)
    model_spec = transformer_spec.TransformerEncoderModelSpec(spec)
    model_spec.register_vocabulary(map(str, token_ids))
    model_spec.config.unk_token = str(token_ids[0])
    model_spec.config.layer_norm_epsilon = config.get("layer_norm_eps", 1e-12)
    model_spec.validate()
    return model_spec


def convert_model(directory: Path, token_ids: list[int] | None = None) -> Any:
    """Return the model's CTranslate2 specification, whose tokens are `token_ids` as strings.

    Without `token_ids` it takes a sample of the vocabulary, which serves to validate the weights.
    """
    config = read_model_config(directory)
    try:
        reader = TensorReader(directory / WEIGHTS_FILE)
        vocabulary_size = reader.entries[WORD_EMBEDDINGS]["shape"][0]
        token_ids = token_ids or list(range(0, vocabulary_size, vocabulary_size // 256 + 1))
        return build_encoder_spec(config, reader, token_ids)
    except (DamagedModelError, OSError, MemoryError, ImportError):
        raise
    except Exception as error:  # whatever a damaged or foreign file makes the readers raise
        raise DamagedModelError(f"its files are damaged or not a BERT's ({error!r})") from None


def load_encoder(directory: Path, token_ids: list[int], threads: int) -> Any:
    """Return a `ctranslate2.Encoder` for `token_ids` that runs `threads` batches at a time."""
    import ctranslate2

    with TemporaryDirectory(prefix="findk-") as converted_directory:
        convert_model(directory, token_ids).save(converted_directory)
        # Int8 vectors differ by 0.03 between instruction sets, which is enough to change k.
        return ctranslate2.Encoder(
            converted_directory, compute_type="float32", inter_threads=threads, intra_threads=1
        )
