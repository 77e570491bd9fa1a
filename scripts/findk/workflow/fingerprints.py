"""Digests of what a stage's result depends on besides its settings: files, code and libraries."""

import hashlib
import os
import platform
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from importlib import metadata
from pathlib import Path
from typing import Any

from findk import __version__
from findk.errors import UserError
from findk.ingest.directory import InputSource, list_input
from findk.paths import CONDA_ENVIRONMENT, PACKAGE, PYPROJECT
from findk.utils.files import hash_file

SOURCE_SUFFIXES = {".py", ".html", ".js", ".css", ".md"}


def find_input(path: Path, output_directory: Path, setting: str) -> InputSource:
    """Return the file or directory at `path`, or raise an error that names `setting`."""
    if not path.exists():
        siblings = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
        matches = get_close_matches(path.name, siblings, n=1)
        hint = f"Did you mean {matches[0]!r}?" if matches else "Check the path."
        raise UserError(f"The {setting} {str(path)!r} does not exist. {hint}")
    if not (path.is_file() or path.is_dir()):
        raise UserError(
            f"The {setting} {str(path)!r} is a pipe or a device. Save it as a file first."
        )
    return list_input(path, output_directory)


def hash_input(source: InputSource) -> str:
    """Return the SHA-256 of a file, or of a directory's relative paths and contents."""
    if source.files is None:
        return hash_file(source.path)
    digest = hashlib.sha256()
    for file in source.files:
        content = "unreadable"  # ingest excludes such a file and lists it
        with suppress(OSError):
            if file.is_file():
                content = hash_file(file)
        relative_path = "/".join(file.parts[len(source.path.parts) :])
        digest.update(os.fsencode(f"{relative_path}\0{content}\0"))
    return digest.hexdigest()


def stat_input(source: InputSource) -> list[os.stat_result]:
    """Return the status of each file of `source` that has one."""
    statuses = []
    for file in [source.path] if source.files is None else source.files:
        with suppress(OSError):
            statuses.append(file.stat())
    return statuses


@contextmanager
def verify_unchanged(expected_digests: Sequence[tuple[InputSource, str]]) -> Iterator[None]:
    """Fail unless each source has its expected SHA-256 throughout the block.

    A result is cached under the digests from planning, so it must come from those very contents.
    """

    def get_signature(source: InputSource) -> list[tuple[int, ...]]:
        # ctime changes on any write, even one that is undone or backdated.
        return [(file.st_ino, file.st_size, file.st_ctime_ns) for file in stat_input(source)]

    def require_unchanged(source: InputSource, is_unchanged: bool) -> None:
        if not is_unchanged:
            raise UserError(
                f"{str(source.path)!r} changed while findk was running. Run the same command again."
            )

    signatures = [(source, get_signature(source)) for source, _ in expected_digests]
    for source, digest in expected_digests:
        require_unchanged(source, hash_input(source) == digest)
    yield
    for source, signature in signatures:
        require_unchanged(source, get_signature(source) == signature)


def hash_package() -> str:
    """Return one SHA-256 of findk's modules and templates."""
    digest = hashlib.sha256()
    for path in sorted(PACKAGE.rglob("*")):
        if path.suffix in SOURCE_SUFFIXES:
            digest.update(path.read_bytes())
    return digest.hexdigest()


def get_versions(use_conda: bool = False) -> dict[str, Any]:
    """Return the versions of findk, Python and the dependencies, as `Provenance` holds them.

    With `use_conda` they are the pins of the environment that the jobs run in.
    """
    requirements = tomllib.loads(PYPROJECT.read_text("utf-8"))["project"]["dependencies"]
    names = sorted(re.split(r"[^\w.-]", requirement)[0] for requirement in requirements)
    if use_conda:
        versions = dict(re.findall(r"- (\S+?)(?:-base)?=+(\S+)", CONDA_ENVIRONMENT.read_text()))
    else:
        versions = {"python": platform.python_version()}
        for name in names:
            with suppress(metadata.PackageNotFoundError):
                versions[name] = metadata.version(name)
    libraries = {name: versions[name] for name in names if name in versions}
    return {"findk": __version__, "python": versions["python"], "libraries": libraries}
