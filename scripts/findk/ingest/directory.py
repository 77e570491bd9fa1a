"""List the files of an input.

Standard library only: the Snakefile calls this at every start to fingerprint the input.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# Lower case. Apart from log.txt, these are what operating systems leave behind.
SKIPPED_NAMES = {"log.txt", "thumbs.db", "desktop.ini", "__macosx", "icon\r"}
SKIPPED_PREFIXES = (".", "~$")  # hidden files, and Office's locks


@dataclass(frozen=True)
class InputSource:
    """An input: a single file, or a directory and the files to read from it."""

    path: Path
    files: tuple[Path, ...] | None = None  # None for a single file


def list_input(path: Path, excluded_directory: Path) -> InputSource:
    """Describe the input at `path`, listing a directory's files in order of path.

    `excluded_directory` and findk's output directories are omitted. A symbolic link to a directory
    is followed unless its target is read anyway. A broken link or a directory that cannot be
    opened is listed, so that it is reported as unreadable.
    """
    if not path.is_dir():
        return InputSource(path)
    root = path.resolve()
    visited = {root, excluded_directory.resolve()}
    return InputSource(path, tuple(map(Path, _walk_directory(str(path), root, visited))))


def is_skipped(name: str) -> bool:
    """Whether `name` is a hidden, lock or system file, which is never a record."""
    return name.startswith(SKIPPED_PREFIXES) or name.lower() in SKIPPED_NAMES


def _walk_directory(directory: str, root: Path, visited: set[Path]) -> Iterator[str]:
    try:
        with os.scandir(directory) as iterator:
            entries = sorted(iterator, key=lambda entry: entry.name)
    except OSError:
        yield directory
        return
    for entry in entries:
        if is_skipped(entry.name):
            continue
        if not _is_directory(entry):
            yield entry.path
            continue
        resolved = Path(entry.path).resolve()
        is_redundant_link = entry.is_symlink() and (
            resolved.is_relative_to(root) or root.is_relative_to(resolved)
        )
        if not (is_redundant_link or resolved in visited or _is_output_directory(resolved)):
            visited.add(resolved)
            yield from _walk_directory(entry.path, root, visited)


def _is_output_directory(directory: Path) -> bool:
    """Whether findk wrote `directory`; earlier versions put the marker inside work/."""
    return any(os.access(directory / marker, os.F_OK) for marker in (".findk", "work/.findk"))


def _is_directory(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link to itself
        return False
