"""`work/`: one directory for each finished job, with a listing of the files that findk wrote."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from findk.utils.files import read_json_object

LISTING_FILE = ".findk-contents"
SCRATCH_DIRECTORY = ".findk-scratch"
TIMESTAMP_FILE = ".snakemake_timestamp"


@contextmanager
def write_atomically(directory: Path) -> Iterator[Path]:
    """Yield a scratch directory that becomes `directory` on success, so none is ever partial."""
    scratch = _create_scratch_path(directory.parent)
    scratch.mkdir()
    try:
        yield scratch
        (scratch / LISTING_FILE).write_text(json.dumps(_list_file_sizes(scratch)))
        _remove_if_unchanged(directory)
        scratch.rename(directory)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def prune_cache(work_directory: Path, current_prefixes: tuple[str, ...]) -> None:
    """Remove the jobs' directories whose names start with none of `current_prefixes`."""
    for directory in sorted(work_directory.iterdir()):
        if not directory.name.startswith(current_prefixes):
            _remove_if_unchanged(directory)


def clear_scratch(work_directory: Path) -> None:
    """Remove what killed jobs left in `work_directory`."""
    shutil.rmtree(work_directory / SCRATCH_DIRECTORY, ignore_errors=True)


def _list_file_sizes(directory: Path) -> dict[str, int]:
    files = (
        path for path in directory.iterdir() if path.name not in (LISTING_FILE, TIMESTAMP_FILE)
    )
    return {path.name: path.lstat().st_size for path in files}


def _create_scratch_path(work_directory: Path) -> Path:
    (work_directory / SCRATCH_DIRECTORY).mkdir(parents=True, exist_ok=True)
    return work_directory / SCRATCH_DIRECTORY / uuid4().hex


def _remove_if_unchanged(directory: Path) -> None:
    listing = {} if directory.is_symlink() else read_json_object(directory / LISTING_FILE)
    if listing and listing == _list_file_sizes(directory):
        shutil.rmtree(directory.rename(_create_scratch_path(directory.parent)))
