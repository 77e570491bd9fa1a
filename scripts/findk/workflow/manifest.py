"""The output directory. findk replaces or removes a file only if it wrote it and it is unchanged.

A manifest in `.findk/` records each file that findk wrote, its producer and its SHA-256. A file
that has changed since is moved to `kept/`, and one that is not in the manifest is never touched.
"""

import fcntl
import hashlib
import json
import os
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from findk.errors import UserError
from findk.legacy import outputs as legacy
from findk.settings import ReportSettings
from findk.utils.files import hash_file, read_json_object
from findk.utils.formatting import format_truncated_list

LOG_PRODUCER = "logs"
ANY_DIGEST = "any"  # a log's digest while a run lasts
SUMMARY_FILE = "summary.json"


class FileEntry(NamedTuple):
    producer: str  # the name of the stage's directory
    digests: list[str]  # several while the file is being replaced


@dataclass
class Manifest:
    """The contents of `.findk/ledger.json`."""

    input_digest: str | None
    files: dict[str, FileEntry] = field(default_factory=dict)
    unrecorded_files: set[str] = field(default_factory=set)  # findk's, but possibly edited
    backup_count: int = 0
    is_publishing: bool = False
    include_text: bool | None = None

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Manifest":
        # Results are copied between users, so a path in the manifest may lead anywhere.
        def is_inside(name: str) -> bool:
            return name[0] != "/" and ".." not in name.split("/")

        entries = stored["files"].items()
        return cls(
            input_digest=stored["source"] or None,
            files={
                name: FileEntry(entry["by"], entry["sha256"])
                for name, entry in entries
                if is_inside(name)
            },
            unrecorded_files=set(filter(is_inside, stored.get("adopted", ()))),
            backup_count=stored.get("kept", 0),
            is_publishing=stored.get("publishing", False),
            include_text=stored.get("include_text"),
        )

    def to_json(self) -> dict[str, Any]:
        entries = self.files.items()
        return {
            "source": self.input_digest or False,
            "files": {
                name: {"by": file.producer, "sha256": file.digests} for name, file in entries
            },
            "adopted": sorted(self.unrecorded_files),
            "kept": self.backup_count,
            "publishing": self.is_publishing,
            "include_text": self.include_text,
        }


class ResultSet(NamedTuple):
    """Describes files that replace all earlier results."""

    input_digest: str
    include_text: bool
    current_producers: Sequence[str] = ()  # their files stay
    input_paths: Sequence[str | Path] = ()  # these stay too, and are the user's from then on


class OutputDirectory:
    def __init__(self, path: Path) -> None:
        self.path, self.state_directory = path, path / ".findk"
        self.manifest_path = self.state_directory / "ledger.json"

    def read_manifest(self, names: Iterable[str] = ()) -> Manifest:
        """Read the manifest or, if there is none, infer which files and `names` are findk's."""
        if stored := read_json_object(self.manifest_path):
            return Manifest.from_json(stored)
        is_damaged = self.manifest_path.exists()
        unrecorded = set() if is_damaged else legacy.find_unrecorded_files(self.path, names)
        return Manifest(legacy.read_input_digest(self.path), unrecorded_files=unrecorded)

    def check_conflicts(self, names: Collection[str], input_paths: Iterable[Path] = ()) -> None:
        """Raise if writing `names` would replace one of `input_paths` or a file of the user's."""
        paths = {name: self.path / name for name in names}
        for directory in {self.path, *(path.parent for path in paths.values())}:
            if directory.exists() and not directory.is_dir():
                raise UserError(
                    f"{str(directory)!r} is a file. Move it, or set output to a folder."
                )
        targets = {path.resolve() for path in (self.path, *paths.values())}
        for path in input_paths:
            if path.resolve() in targets:
                raise UserError(
                    f"This run would write over its own input, {str(path)!r}. "
                    "Use a copy of it, or set output to another folder."
                )
        manifest = self.read_manifest(names)
        for name in sorted(paths.keys() - manifest.files.keys() - manifest.unrecorded_files):
            if os.path.lexists(paths[name]):
                raise UserError(
                    f"{str(self.path)!r} holds {name}, which findk did not write and would "
                    "replace. Set output to another folder, or move the file."
                )

    def check_text_sharing(self, report_settings: ReportSettings) -> None:
        """Raise if the results here withhold their texts and `include_text` is now unset."""
        if "include_text" in report_settings.model_fields_set:
            return
        include_text = self.read_manifest().include_text
        if not (legacy.read_include_text(self.path) if include_text is None else include_text):
            raise UserError(
                f"The results in {str(self.path)!r} were made with report.include_text false, "
                "and this run would put the texts into the same shared files. Set it again: "
                "--config 'report={include_text: false}', or true to share the texts."
            )

    def is_published(self, producer: str) -> bool:
        """Whether every file that `producer` published exists."""
        manifest = self.read_manifest()
        names = [name for name, entry in manifest.files.items() if entry.producer == producer]
        is_complete = bool(names) and not manifest.is_publishing
        return is_complete and all((self.path / name).exists() for name in names)

    def lock_for_run(self) -> AbstractContextManager[None]:
        """Hold the directory against other runs, or raise if one holds it."""
        return self._lock("run.lock", blocking=False)

    def back_up_edited_results(self) -> str:
        """Move every edited result to `kept/`. Returns a sentence that says so, or ""."""
        with self._update_manifest() as manifest:
            return self._back_up_edited(
                [*manifest.files, *sorted(manifest.unrecorded_files)], manifest
            )

    def open_logs(self, names: Collection[str]) -> str:
        """Let jobs write the logs `names`. Returns a sentence on any that were backed up."""
        with self._update_manifest(names) as manifest:
            message = self._back_up_edited(names, manifest)
            manifest.files |= {name: FileEntry(LOG_PRODUCER, [ANY_DIGEST]) for name in names}
        return message

    def close_logs(self) -> None:
        """Record the digests of the logs that were written."""
        with self._update_manifest() as manifest:
            for name, entry in list(manifest.files.items()):
                if ANY_DIGEST in entry.digests and (self.path / name).is_file():
                    manifest.files[name] = entry._replace(digests=[hash_file(self.path / name)])
                elif ANY_DIGEST in entry.digests:
                    del manifest.files[name]

    def publish_files(
        self, files: Mapping[str, bytes], producer: str, result_set: ResultSet | None = None
    ) -> str:
        """Write `files` in order. Returns a sentence on any edited files that were backed up.

        With `result_set`, the files of producers that are no longer current are removed.
        """
        self.check_conflicts(files)
        digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        with self._update_manifest(files) as manifest:
            outdated, input_paths = set(files), set[Path]()
            if result_set:
                current = (LOG_PRODUCER, *result_set.current_producers)
                entries = manifest.files.items()
                outdated |= {name for name, entry in entries if entry.producer not in current}
                outdated |= manifest.unrecorded_files & legacy.RESULTS_OF_VERSION_0_1
                input_paths = {Path(path).resolve() for path in result_set.input_paths}
            removable = (
                name for name in outdated if (self.path / name).resolve() not in input_paths
            )
            # The summary marks a complete set, so it is removed first.
            removals = sorted(removable, key=lambda name: (name != SUMMARY_FILE, name))
            message = self._back_up_edited(removals, manifest)

            # Recorded ahead, so that after a kill both the old and the new files count as findk's.
            for name, digest in digests.items():
                manifest.files.setdefault(name, FileEntry(producer, [])).digests.append(digest)
            manifest.is_publishing = True
            if result_set:
                manifest.include_text = result_set.include_text
            self._write_manifest(manifest)
            for name in removals:
                (self.path / name).unlink(missing_ok=True)
            for name, content in files.items():
                self._write_atomically(self.path / name, content)

            for name in outdated:
                manifest.files.pop(name, None)
            manifest.files |= {name: FileEntry(producer, [digests[name]]) for name in files}
            manifest.unrecorded_files -= outdated
            manifest.is_publishing = False
            if result_set:
                manifest.input_digest = result_set.input_digest
        return message

    @contextmanager
    def _lock(self, name: str, blocking: bool) -> Iterator[None]:
        """The operating system releases the lock when its process exits, even by a kill."""
        self.state_directory.mkdir(parents=True, exist_ok=True)
        with (self.state_directory / name).open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | (0 if blocking else fcntl.LOCK_NB))
            except BlockingIOError:
                raise UserError(
                    f"Another run of findk is writing to {str(self.path)!r}. "
                    "Wait for it to end, or set output to another folder."
                ) from None
            except OSError:  # some network file systems have no locks
                pass
            yield

    @contextmanager
    def _update_manifest(self, names: Iterable[str] = ()) -> Iterator[Manifest]:
        with self._lock("ledger.lock", blocking=True):
            yield (manifest := self.read_manifest(names))
            self._write_manifest(manifest)

    def _write_manifest(self, manifest: Manifest) -> None:
        self._write_atomically(
            self.manifest_path, json.dumps(manifest.to_json(), indent=1).encode()
        )

    def _write_atomically(self, path: Path, content: bytes) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        (self.state_directory / "next").write_bytes(content)
        (self.state_directory / "next").replace(path)

    def _is_edited(self, name: str, manifest: Manifest) -> bool:
        path = self.path / name
        digests = manifest.files[name].digests if name in manifest.files else []
        if not os.path.lexists(path) or ANY_DIGEST in digests:
            return False
        return path.is_symlink() or not path.is_file() or hash_file(path) not in digests

    def _back_up_edited(self, names: Iterable[str], manifest: Manifest) -> str:
        edited = [name for name in dict.fromkeys(names) if self._is_edited(name, manifest)]
        if not edited:
            return ""
        manifest.backup_count += 1
        candidates = (
            self.path / "kept" / f"{time.strftime('%Y-%m-%d')}-{number}"
            for number in count(manifest.backup_count)
        )
        backup_directory = next(path for path in candidates if not path.exists())
        for name in edited:
            (backup_directory / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).rename(backup_directory / name)
        manifest.unrecorded_files -= set(edited)
        listed = format_truncated_list(edited)
        return f"Moved to {backup_directory}, so that no edit of yours is lost: {listed}."
