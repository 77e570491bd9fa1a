"""Serialize the values that stages exchange: JSON, with each array in a file of its own.

Arrays are memory-mapped, so concurrent jobs share one copy, and an array that a stage only passes
on is hard-linked. Results are copied between users, so there is no pickle, and only findk's own
classes are instantiated. This format is private to `work/`; it may change in any release.
"""

import json
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, fields, is_dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pydantic import BaseModel

INDEX_FILE = "value.json"
WRITER_THREADS = 2
TYPE_KEY = "\0type"  # no text of the user's can equal it

MappedFiles = dict[int, tuple[Any, Path]]  # memory-mapped arrays and their files, by `id`


class Serializable:
    """Marks a stage's result: a frozen dataclass of JSON values, arrays, bytes and dataclasses."""


@dataclass(frozen=True)
class OutputFiles(Serializable):
    """Finished files by their paths in the output directory, and a message for the terminal."""

    contents: dict[str, bytes]
    message: str = ""


def save_value(value: Serializable | None, directory: Path, mapped_files: MappedFiles) -> None:
    """Write `value` into `directory`, hard-linking the arrays that are among `mapped_files`."""
    with ThreadPoolExecutor(WRITER_THREADS) as pool:
        encoder = _Encoder(directory, mapped_files, pool)
        index = json.dumps(value, default=encoder.encode_object, ensure_ascii=False)
    for write in encoder.pending_writes:
        write.result()
    (directory / INDEX_FILE).write_text(index, "utf-8", "surrogatepass")


def load_value(directory: Path, mapped_files: MappedFiles) -> Any:
    """Read the value in `directory`, and add the arrays that it maps to `mapped_files`."""
    index = (directory / INDEX_FILE).read_text("utf-8", "surrogatepass")
    return json.loads(index, object_hook=lambda item: _decode_object(item, directory, mapped_files))


class _Encoder:
    def __init__(self, directory: Path, mapped_files: MappedFiles, pool: Executor) -> None:
        self.directory, self.mapped_files, self.pool = directory, mapped_files, pool
        self.pending_writes: list[Future] = []
        self.references: dict[int, tuple[Any, dict]] = {}  # so a shared array is written once

    def encode_object(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if is_dataclass(value) or isinstance(value, BaseModel):
            names = [field.name for field in fields(value)] if is_dataclass(value) else vars(value)
            class_path = f"{type(value).__module__}:{type(value).__name__}"
            return {TYPE_KEY: class_path} | {name: getattr(value, name) for name in names}
        if getattr(value, "format", None) == "csr":
            arrays = [value.data, value.indices, value.indptr]
            return {TYPE_KEY: "sparse", "arrays": arrays, "shape": value.shape}
        if id(value) not in self.references:
            path = self.directory / f"{len(self.references)}.bin"
            reference = {TYPE_KEY: _get_array_type(value), "file": path.name}
            self.references[id(value)] = value, reference
            self.pending_writes.append(self.pool.submit(self.link_or_write, value, path))
        return self.references[id(value)][1]

    def link_or_write(self, value: Any, path: Path) -> None:
        try:
            path.hardlink_to(self.mapped_files[id(value)][1])
        except (KeyError, OSError):  # the array is new, or the file system has no hard links
            _write_array(value, path)


def _get_array_type(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return "strings" if value.dtype == object else "numbers"
    if isinstance(value, bytes | memoryview):
        return "bytes"
    return "column" if isinstance(value, pa.Array) else "table"


def _write_array(value: Any, path: Path) -> None:
    array_type = _get_array_type(value)
    with path.open("wb") as file:
        if array_type == "numbers":
            np.save(file, value)
        elif array_type == "bytes":
            file.write(value)
        else:
            if array_type == "strings":
                value = pa.array(value, pa.string()).dictionary_encode()
            table = value if array_type == "table" else pa.table([value], [""])
            with pa.ipc.new_file(file, table.schema) as writer:
                writer.write_table(table)


def _read_array(array_type: str, path: Path) -> Any:
    if array_type == "numbers":
        return np.asarray(np.load(path, mmap_mode="r"))
    with pa.memory_map(bytes(path)) as file:
        if array_type == "bytes":
            return memoryview(file.read_buffer()).cast("B")
        table = pa.ipc.open_file(file).read_all()
    if array_type == "table":
        return table
    column = table[0].chunk(0) if table[0].num_chunks == 1 else table[0].combine_chunks()
    if array_type == "column":
        return column
    return np.array(column.dictionary.to_pylist(), object)[column.indices.to_numpy()]


def _decode_object(item: dict[str, Any], directory: Path, mapped_files: MappedFiles) -> Any:
    type_name = item.pop(TYPE_KEY, None)
    if type_name is None:
        return item
    if type_name == "sparse":
        from scipy.sparse import csr_matrix  # deferred, so that the first stages start without it

        return csr_matrix(tuple(item["arrays"]), tuple(item["shape"]))
    module, _, class_name = type_name.partition(":")
    if not class_name:
        path = directory / Path(item["file"]).name
        array = _read_array(type_name, path)
        if type_name != "strings":  # those are a copy, which a stage could modify
            mapped_files[id(array)] = array, path
        return array
    cls: Any = getattr(import_module(module), class_name) if module.startswith("findk.") else None
    if not (is_dataclass(cls) or cls and issubclass(cls, BaseModel)):
        raise ValueError(f"{type_name} is not a serializable class of findk")
    return cls(**item)  # type: ignore[operator]
