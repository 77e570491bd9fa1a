"""Name each stage's directory after a fingerprint of everything that it depends on.

A change of settings, input, code or library then asks Snakemake for a directory that does not
exist yet, also where results were copied without `.snakemake/`. The dependencies are read from
the rules themselves, so the graph is declared once.
"""

import hashlib
import json
import shlex
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from findk.embedding.hub import find_model_digest
from findk.errors import exit_on_user_error
from findk.paths import SAMPLE
from findk.settings import Settings
from findk.utils.files import read_json_object
from findk.workflow import client
from findk.workflow.fingerprints import (
    find_input,
    get_versions,
    hash_input,
    hash_package,
    stat_input,
)
from findk.workflow.manifest import ResultSet
from findk.workflow.snakemake_compat import rewrite_paths

# Placeholders in the rules' paths, which `Plan.fingerprint_rules` fills in.
FINGERPRINT, STAGE_NAME = "FINGERPRINT", "STAGE"
MODEL_STAGE, RESULTS_STAGE = "fetch_model", "publish"
COMPRESSED_SUFFIXES = (".gz", ".xlsx", ".parquet", ".zip")
COMPRESSION_RATIO = 3  # typical of prose in those formats
BASE_MEMORY_MB = 700


class UserFile:
    """A file or directory of the user's as an argument. The job receives an `InputSource`."""

    def __init__(self, path: str | Path, setting: str, output_directory: Path) -> None:
        self.path, self.setting = Path(path).expanduser(), setting
        with exit_on_user_error():
            source = find_input(self.path, output_directory, setting)
            self.sha256 = hash_input(source)
        self.name = (self.path if source.files is None else self.path.resolve()).name
        self.byte_count = sum(status.st_size for status in stat_input(source))


class Arguments:
    """The keyword arguments of a stage's function, other than the results of earlier stages.

    As a string it is the JSON that the job reads. Snakemake does not compare such an object
    between runs, so a moved checkout or input reruns nothing.
    """

    def __init__(self, **values: Any) -> None:
        self.values, self.specification = values, ""

    def __str__(self) -> str:
        return self.specification

    def to_json(self, encode_file: Callable[[UserFile], Any]) -> Any:
        return to_jsonable_python(self.values, fallback=encode_file)


@dataclass(frozen=True)
class Stage:
    name: str
    rule: Any  # Snakemake's
    directory: Path  # with wildcards, the prefix of its directories
    arguments: Arguments
    published_files: list[str]  # relative to the output directory


class Plan:
    def __init__(self, settings: Settings, use_conda: bool, allow_download: bool) -> None:
        self.settings, self.allow_download = settings, allow_download
        self.output_directory = Path(settings.output).expanduser()
        self.work_directory = self.output_directory / "work"
        self.input_file = self.track_file(settings.input or SAMPLE, "input")
        new_inputs = [Path(settings.new_input).expanduser()] if settings.new_input else []
        self.input_paths = [self.input_file.path, *new_inputs, *settings.codebook_paths]
        python = "python" if use_conda else sys.executable
        self.client_command = shlex.join([python, "-S", "-P", client.__file__])
        versions = get_versions(use_conda)
        self.code_identity = [hash_package(), versions]
        input_identity = {"name": self.input_file.name, "sha256": self.input_file.sha256}
        # What shared files say of the run, with no path in it.
        self.shared_arguments = {
            "settings": settings.to_shareable(settings.input and self.input_file.name),
            "provenance": versions | {"input": input_identity},
        }
        self.stages: dict[str, Stage] = {}

    def track_file(self, path: str | Path, setting: str) -> UserFile:
        """Return an argument for the file that `setting` names, fingerprinted by its contents."""
        return UserFile(path, setting, self.output_directory)

    def get_stage_directory(self, name: str, wildcards: str = "") -> str:
        """Return the output path of the stage `name`, with a placeholder for its fingerprint."""
        return str(self.work_directory / f"{name}-{FINGERPRINT}{wildcards}")

    def get_log_path(self, wildcards: str = "") -> str:
        """Return a stage's log path, with a placeholder for its name."""
        return str(self.output_directory / "logs" / f"{STAGE_NAME}{wildcards}.log")

    def get_result_paths(self, *names: str) -> list[str]:
        return [str(self.output_directory / name) for name in names]

    def estimate_memory(self, per_input_mb: float, extra_mb: int = 0) -> int:
        """Return the megabytes to request for a job whose memory grows with the input."""
        is_compressed = self.input_file.path.suffix.lower() in COMPRESSED_SUFFIXES
        input_mb = self.input_file.byte_count / 1e6 * (COMPRESSION_RATIO if is_compressed else 1)
        return BASE_MEMORY_MB + extra_mb + int(per_input_mb * input_mb)

    def format_inputs(self, wildcards: object, input: Any) -> str:
        """A `params` function that gives a job's named inputs as NAME=PATH arguments."""
        return shlex.join(
            f"{name}={path}"
            for name, paths in input.items()
            for path in ([paths] if isinstance(paths, str) else paths)
        )

    def fingerprint_rules(self, rules: Iterable[Any], saved_stages: Mapping[str, Any]) -> None:
        """Fill in the placeholders of `rules`, which are in dependency order.

        On a cluster's node, `saved_stages` is what `export_stages` gave the main process.
        """

        def fill_fingerprint(path: str) -> str:
            name, placeholder, suffix = Path(path).name.partition(f"-{FINGERPRINT}")
            is_stage = placeholder and Path(path).parent == self.work_directory
            return f"{self.stages[name].directory}{suffix}" if is_stage else path

        for rule in rules:
            rewrite_paths(rule, rule.input, fill_fingerprint)
            if rule.output and f"-{FINGERPRINT}" in Path(rule.output[0]).name:
                stage = self._add_stage(rule, saved_stages)
                rewrite_paths(rule, rule.output, fill_fingerprint)
                rewrite_paths(rule, rule.log, partial(_fill_name, stage.name))
        for name, stage in self.stages.items():
            saved_specification = saved_stages.get(name, {}).get("specification")
            stage.arguments.specification = saved_specification or self._specify_job(stage)

    def export_stages(self) -> dict[str, Any]:
        return {
            name: {"directory": str(stage.directory), "specification": str(stage.arguments)}
            for name, stage in self.stages.items()
        }

    def list_log_names(self) -> list[str]:
        """Return every log that the run may write, relative to the output directory."""
        patterns = [Path(stage.rule.log[0]).name for stage in self.stages.values()]
        k_values = self.settings.fitted_k_values
        return sorted({f"logs/{pattern.format(k=k)}" for pattern in patterns for k in k_values})

    def list_pending_imports(self) -> dict[str, list[str]]:
        """Return, by function, the modules that each stage without a result will import."""
        pending = [
            stage.rule.params for stage in self.stages.values() if not stage.directory.exists()
        ]
        return {
            params.function: [params.function.rpartition(".")[0], *params.preload]
            for params in pending
        }

    def _add_stage(self, rule: Any, saved_stages: Mapping[str, Any]) -> Stage:
        name, arguments = Path(rule.output[0]).name.partition("-")[0], rule.params.arguments
        upstream = [Path(path).name for path in rule.input if isinstance(path, str)]
        values = arguments.to_json(lambda file: [file.name, file.sha256])
        identity = json.dumps(
            [rule.params.function, values, upstream, self.code_identity], sort_keys=True
        )
        directory = (
            self.work_directory / f"{name}-{hashlib.sha256(identity.encode()).hexdigest()[:12]}"
        )
        if name in saved_stages:
            directory = Path(saved_stages[name]["directory"])
        elif name == MODEL_STAGE:
            directory = self._find_model_directory(directory)
        published_files = [
            Path(path).relative_to(self.output_directory).as_posix() for path in rule.output[1:]
        ]
        self.stages[name] = Stage(name, rule, directory, arguments, published_files)
        return self.stages[name]

    def _find_model_directory(self, base: Path) -> Path:
        """Extend the fingerprint in `base` by the weights of the model that the stage selects.

        Which model that is shows only once the stage has run. So an earlier result is current
        unless its model now has other weights, or has become available.
        """
        directories = sorted(self.work_directory.glob(f"{base.name}*"))
        selections = {
            directory: selection
            for directory in directories
            if (selection := read_json_object(directory / "value.json"))
        }
        name = next((selection["requested_name"] for selection in selections.values()), None)
        if not name:
            return base
        digests = {
            path: (selection["model"] or {}).get("digest") for path, selection in selections.items()
        }
        current = find_model_digest(name, self.allow_download and not any(digests.values()))
        matching = (path for path, digest in digests.items() if current in (None, digest))
        return next(matching, None) or Path(f"{base}-{str(current)[:12]}")

    def _specify_job(self, stage: Stage) -> str:
        result_set = ResultSet(
            self.input_file.sha256,
            self.settings.report.include_text,
            [other.directory.name for other in self.stages.values()],
            list(map(str, self.input_paths)),
        )
        specification = {
            "arguments": stage.arguments.to_json(
                lambda file: {
                    "\0path": str(file.path),
                    "setting": file.setting,
                    "sha256": file.sha256,
                }
            ),
            "publishes": bool(stage.published_files),
            "result_set": result_set._asdict() if stage.name == RESULTS_STAGE else None,
        }
        return json.dumps(specification, ensure_ascii=False)


def _fill_name(stage_name: str, log_path: str) -> str:
    return str(Path(log_path).with_name(Path(log_path).name.replace(STAGE_NAME, stage_name)))
