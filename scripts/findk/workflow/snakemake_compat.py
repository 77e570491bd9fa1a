"""Workarounds for Snakemake's behavior, and every use of its internals.

pyproject.toml bounds Snakemake to the minor version that these are tested with.
"""

import argparse
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Any
from uuid import uuid4

from snakemake.cli import parse_config
from snakemake.io import IOFile
from snakemake.settings.types import DeploymentMethod

from findk.errors import UserError
from findk.workflow.cache import LISTING_FILE, TIMESTAMP_FILE

PATH_SETTINGS = ("input", "output", "new_input", "codebook")
FIXED_MTIME = 10**9  # seconds since 1970


def parse_options(arguments: list[str]) -> argparse.Namespace:
    """Parse the options of Snakemake's command line that findk acts on.

    Snakemake keeps only the last of a repeated option, which could drop a privacy setting. So
    `config` here has the entries of every --config, and a repeated --configfile is refused.
    """
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--config", "-C", nargs="*", action="extend", default=[])
    parser.add_argument("--configfile", "--configfiles", nargs="*", action="append", default=[])
    for flag in ("--no-hooks", "--unlock", "--delete-all-output", "--verbose"):
        parser.add_argument(flag, action="store_true")
    options, others = parser.parse_known_args(arguments)
    if len(options.configfile) > 1:
        files = " ".join(file for group in options.configfile for file in group)
        raise UserError(
            "Snakemake reads only the last --configfile, so settings would be lost. "
            f"Give all files after one: --configfile {files}"
        )
    short_flags = "".join(other for other in others if other[:1] == "-" and other[1:].isalpha())
    options.dry_run = "n" in short_flags or bool({"--dry-run", "--dryrun"} & set(others))
    options.verbose |= "p" in short_flags or "--printshellcmds" in others
    return options


def parse_config_layers(entries: list[str]) -> Iterator[dict[str, Any]]:
    """Yield a layer of settings for each KEY=VALUE of --config, without Snakemake's type guesses.

    For instance, 2024_01 is a directory and not the number 202401.
    """
    for entry in entries:
        key, _, value = entry.partition("=")
        if key in PATH_SETTINGS:
            is_list = value.startswith("[") and value.endswith("]") and not Path(value).exists()
            is_yaml = key == "codebook" and is_list
        else:
            is_yaml = value.lstrip().startswith(tuple("[{'\""))
        try:
            parsed = parse_config([entry])
        except ValueError:
            raise UserError(f"--config takes KEY=VALUE pairs, but was given {entry!r}.") from None
        yield parsed if is_yaml else {key: value}


def uses_conda(workflow: Any) -> bool:
    return DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method


def stop_forwarding_config(workflow: Any) -> None:
    """Snakemake would pass --config to a cluster's shell badly quoted. Nodes read the plan."""
    workflow.config_settings.config_args = []


def disable_local_rate_limit(workflow: Any) -> None:
    """The limit on job submissions would only delay the exit of a local run."""
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None


def defer_sigterm() -> None:
    """Snakemake's handler takes a lock that the interrupted thread may hold, and would deadlock."""
    if callable(handler := signal.getsignal(signal.SIGTERM)):
        signal.signal(signal.SIGTERM, lambda *args: Thread(target=handler, args=args).start())


def rewrite_paths(rule: Any, files: Any, rewrite: Callable[[str], str]) -> None:
    """Apply `rewrite` to each path in `files`: the input, output or log of the defined `rule`."""
    for index, file in enumerate(files):
        if isinstance(file, str) and (path := rewrite(str(file))) != file:
            files[index] = IOFile(path, rule=rule)
            files[index].clone_flags(file)
    files._take_names(list(files._get_names()))


def write_rerun_trigger(name: str, is_up_to_date: bool) -> Path:
    """Write and return an input file that makes its rule run unless `is_up_to_date`.

    Snakemake cannot tell which stage wrote the results, whose names stay the same.
    """
    trigger = get_rerun_trigger(name)
    trigger.parent.mkdir(parents=True, exist_ok=True)
    trigger.write_text(uuid4().hex)  # Snakemake ignores a newer file with the same content
    if is_up_to_date:
        os.utime(trigger, (0, 0))
    return trigger


def get_rerun_trigger(name: str) -> Path:
    return Path(".snakemake", "findk", name)


def reset_mtimes(work_directory: Path) -> None:
    """A directory's name says whether it is current; its mtime, which copying changes, must not.

    `ancient` would do that too, but then Snakemake runs nothing downstream of a forced job.
    """
    for listing in work_directory.glob(f"*/{LISTING_FILE}"):
        for path in (listing.parent, listing.with_name(TIMESTAMP_FILE)):
            with suppress(OSError):
                os.utime(path, (FIXED_MTIME, FIXED_MTIME))
