"""Run one job: load its inputs, call its function, and save or publish the result.

The function's parameters are bound by name, to the rule's inputs and to its arguments.
"""

import argparse
import json
import logging
import os
import resource
import sys
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, get_origin, get_type_hints

from pydantic import BaseModel

from findk.errors import format_error
from findk.ingest.directory import InputSource
from findk.serialization import MappedFiles, OutputFiles, load_value, save_value
from findk.utils.parallel import count_cpus
from findk.workflow import cache, progress
from findk.workflow.fingerprints import find_input, verify_unchanged
from findk.workflow.manifest import OutputDirectory, ResultSet

log = logging.getLogger("findk")
parser = argparse.ArgumentParser(description=__doc__, epilog="Arguments come as JSON on stdin.")
parser.add_argument("function")
parser.add_argument("inputs", nargs="*", metavar="NAME=DIRECTORY", help="earlier stages' results")
parser.add_argument("--output", type=Path, required=True)
parser.add_argument("--log", type=Path, required=True)
parser.add_argument("--threads", type=int, default=1)
parser.add_argument("--k", type=int)


class ArgumentBinder:
    """Calls functions with a job's `arguments` and the values in its `inputs`."""

    def __init__(self, arguments: dict[str, Any], inputs: list[str]) -> None:
        self.arguments, self.mapped_files = arguments, MappedFiles()
        self.inputs = [entry.split("=", 1) for entry in inputs]

    def call_function(self, function: Any) -> Any:
        annotations, input_names = get_type_hints(function), {name for name, _ in self.inputs}
        annotations.pop("return", None)
        keywords = {}
        for name, annotation in annotations.items():
            if name in self.arguments:
                keywords[name] = _parse_argument(self.arguments[name], annotation)
            elif name in input_names or get_origin(annotation) is list:
                keywords[name] = self._load_input(name, annotation)
            elif name == "results":  # a dataclass that holds several inputs
                keywords[name] = self.call_function(annotation)
        return function(**keywords)

    def _load_input(self, name: str, annotation: Any) -> Any:
        paths = [Path(path) for input_name, path in self.inputs if input_name == name]
        values = [load_value(path, self.mapped_files) for path in paths]
        # A list comes from any number of jobs, or else from one job that returned a list.
        is_gathered = get_origin(annotation) is list and not (values and type(values[0]) is list)
        return values if is_gathered else values[0]


def _parse_argument(value: Any, annotation: Any) -> Any:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation(**value)
    return Path(value) if annotation in (Path, Path | None) else value


def publish_result(files: OutputFiles, directory: Path, result_set: dict[str, Any] | None) -> str:
    """Write `files` into the output directory, and return the lines for the terminal."""
    work_directory, output = directory.parent, OutputDirectory(directory.parent.parent)
    if result_set:
        cache.prune_cache(work_directory, tuple(producers := result_set["current_producers"]))
        finished = [name for name in producers if (work_directory / name).exists()]
        replacement = ResultSet(**result_set)._replace(current_producers=finished)
        backup_message = output.publish_files(files.contents, directory.name, replacement)
        written = [f"Report: {output.path / 'report.html'}"]
    else:
        backup_message = output.publish_files(files.contents, directory.name)
        written = [f"Wrote {output.path / name}" for name in files.contents]
    return "\n".join(filter(None, [files.message, backup_message, *written]))


def run_job(job: argparse.Namespace, specification: str) -> None:
    """Run `job`, whose `specification` is the JSON of a `findk.workflow.plan.Arguments`."""
    expected_digests: list[tuple[InputSource, str]] = []

    def decode_user_file(item: dict[str, Any]) -> Any:
        if "\0path" not in item:
            return item
        source = find_input(Path(item["\0path"]), job.output.parent.parent, item["setting"])
        expected_digests.append((source, item["sha256"]))
        return source

    decoded = json.loads(specification, object_hook=decode_user_file)
    arguments = decoded["arguments"] | {"threads": min(job.threads, count_cpus()), "k": job.k}
    binder = ArgumentBinder(arguments, job.inputs)
    with verify_unchanged(expected_digests):
        value = binder.call_function(resolve_name(job.function))
    with cache.write_atomically(job.output) as scratch:
        if decoded["publishes"]:
            message = publish_result(value, job.output, decoded["result_set"])
        else:
            save_value(value, scratch, binder.mapped_files)
            message = value.message if isinstance(value, OutputFiles) else ""
        if message:
            (scratch / progress.MESSAGE_FILE).write_text(message, "utf-8", "replace")
    if message and progress.DEFERRED_MESSAGES_VARIABLE not in os.environ:
        print(progress.remove_control_characters(message), file=sys.stderr)


def format_resource_usage() -> str:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak // (1 << 20 if sys.platform == "darwin" else 1 << 10)
    return f"Done, with {sum(os.times()[:4]):.2f} s of processor time and {megabytes} MB."


def main(arguments: list[str], specification: str) -> int:
    """Run the job of the command line `arguments`, and return its exit status."""
    job = parser.parse_args(arguments)
    has_progress_bar = progress.PROGRESS_BAR_VARIABLE in os.environ
    logging.raiseExceptions = False  # the console must still report a full disk
    console = logging.StreamHandler()
    console.setLevel(logging.ERROR if has_progress_bar else logging.INFO)
    log.setLevel(logging.DEBUG)
    log.addHandler(console)
    try:
        job.log.parent.mkdir(parents=True, exist_ok=True)
        log.addHandler(logging.FileHandler(job.log, "w", "utf-8", errors="replace"))
        run_job(job, specification)
        log.debug(format_resource_usage())
    except Exception as error:
        is_deferred = has_progress_bar and progress.DEFERRED_MESSAGES_VARIABLE in os.environ
        if is_deferred and not isinstance(error, OSError):
            log.removeHandler(console)  # the run's last lines repeat it from the log
        with suppress(OSError):
            log.error(
                progress.ERROR_PREFIX + progress.remove_control_characters(format_error(error))
            )
        return 1
    return 0


if __name__ == "__main__":
    exit_status = main(sys.argv[1:], sys.stdin.buffer.read().decode("utf-8", "surrogateescape"))
    sys.stdout.flush()
    os._exit(exit_status)  # unloading the libraries would take a tenth of a second
