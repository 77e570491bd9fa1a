"""Read files from disk or from an archive, and decompress them within the size limits."""

import bz2
import lzma
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any

from isal import igzip, isal_zlib

from findk.ingest.directory import is_skipped
from findk.ingest.limits import (
    MIN_DECOMPRESSION_LIMIT,
    UnreadableError,
    check_byte_count,
    get_decompression_limit,
)

UTF8_NAME_FLAG = 0x800  # the flag of an archive's member
CORRUPTION_ERRORS: tuple[Any, ...] = (
    OSError,
    EOFError,
    zlib.error,
    isal_zlib.error,
    lzma.LZMAError,
)
COMPRESSED_SUFFIXES = (".gz", ".gzip", ".bz2", ".xz")
OPENERS: dict[bytes, Callable[[BytesIO], Any]] = {
    b"\x1f\x8b": igzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


@dataclass(frozen=True)
class InputFile:
    """A file on disk or in an archive, read on demand."""

    name: str  # its path within the input
    read: Callable[[int], bytes]  # takes a limit in bytes, and decompresses if necessary

    @cached_property
    def suffix(self) -> str:
        """The extension that identifies the format: "csv" for answers.CSV.gz."""
        path = PurePosixPath(self.name.lower())
        return (PurePosixPath(path.stem) if path.suffix in COMPRESSED_SUFFIXES else path).suffix[1:]


def wrap_path(path: Path, root: Path) -> InputFile:
    """Return the file at `path`, named relative to `root`."""
    return InputFile("/".join(path.parts[len(root.parts) :]), partial(_read_path, path))


def list_archive_files(archive: zipfile.ZipFile, limit: int) -> list[InputFile]:
    """List the files of `archive` as for a directory; each may decompress to `limit` bytes."""

    def read_member(member: zipfile.ZipInfo, member_limit: int) -> bytes:
        check_byte_count(member.file_size, member_limit)
        return _decompress_if_needed(archive.read(member), min(member_limit, limit))

    members = [(_split_member_path(member), member) for member in archive.infolist()]
    return [
        InputFile("/".join(parts), partial(read_member, member))
        for parts, member in sorted(members, key=lambda pair: pair[0])
        if parts[-1] and not any(map(is_skipped, parts))
    ]


def _split_member_path(member: zipfile.ZipInfo) -> list[str]:
    name = member.filename
    if not member.flag_bits & UTF8_NAME_FLAG:  # macOS writes UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/").removeprefix("./").split("/")


def _read_path(path: Path, limit: int) -> bytes:
    try:
        if not path.is_file():
            raise UnreadableError("it is a broken link, a closed folder or some other special file")
        check_byte_count(path.stat().st_size, limit)
        return _decompress_if_needed(path.read_bytes(), limit)
    except OSError as error:
        raise UnreadableError(f"it cannot be opened ({error.strerror})") from error


def _decompress_if_needed(data: bytes, limit: int) -> bytes:
    for magic, opener in OPENERS.items():
        if data.startswith(magic):
            try:
                return _read_stream(
                    opener(BytesIO(data)), get_decompression_limit(len(data), limit)
                )
            except CORRUPTION_ERRORS as error:
                raise UnreadableError("it is damaged or cut short. Get a fresh copy") from error
    return data


def _read_stream(stream: Any, limit: int) -> bytes:
    prefix: bytes = stream.read(MIN_DECOMPRESSION_LIMIT)
    size = len(prefix)
    while chunk := stream.read(1 << 20):  # measure the rest before loading it
        size += len(chunk)
        check_byte_count(size, limit)
    if size == len(prefix):
        return prefix
    stream.seek(0)
    return stream.read(size)


def open_zip(data: bytes, limit: int) -> zipfile.ZipFile:
    """Open `data` as a zip or Office file, verifying that it decompresses within `limit` bytes."""
    try:
        archive = zipfile.ZipFile(BytesIO(data))
        size = sum(member.file_size for member in archive.infolist())
        check_byte_count(size, get_decompression_limit(len(data), limit))
        if archive.testzip():  # a member that understates its size fails its checksum
            raise zipfile.BadZipFile
    except (*CORRUPTION_ERRORS, zipfile.BadZipFile, RuntimeError, ValueError) as error:
        raise UnreadableError("it is damaged or needs a password. Save it again") from error
    return archive
