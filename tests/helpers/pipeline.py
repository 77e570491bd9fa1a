"""Real Snakemake runs, for the tests."""

import gzip
import io
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from base64 import b64decode
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
TABLES = ("assignments.csv", "clusters.csv", "silhouette.csv", "centres.csv", "labels.parquet")
TABLES += ("themes.csv", "assignments.parquet")
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the shared corpora are absent")


def read_sample():
    return pd.read_csv(ROOT / "data" / "sample.csv", dtype=str, keep_default_na=False)


def extract_text(name, content):
    """Return a file as text, including whatever is archived or compressed inside it."""
    if name.endswith((".zip", ".xlsx")):
        archive = zipfile.ZipFile(io.BytesIO(content))
        return "\n".join(
            extract_text(member, archive.read(member)) for member in archive.namelist()
        )
    if name.endswith(".parquet"):
        return pd.read_parquet(io.BytesIO(content)).to_csv()
    payloads = re.findall(rb"H4sI[\w+/=]+", content)  # gzip, in base64
    return b"\n".join([content, *map(gzip.decompress, map(b64decode, payloads))]).decode()


@dataclass
class RunResult:
    returncode: int
    output: str
    log_names: list[str]  # of the logs that it wrote

    @property
    def jobs(self):
        """How often each rule ran or, in a dry run, would run."""
        listed = re.findall(r"^(?:local)?rule (\w+):$", self.output, re.MULTILINE)
        counts = Counter(listed or [name.partition("-")[0] for name in self.log_names])
        del counts["all"]
        return counts


@dataclass
class Project:
    """A working directory whose settings.yaml every run reads."""

    directory: Path
    checkout: Path = ROOT

    @classmethod
    def create(cls, directory, **settings):
        directory.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / "data" / "sample.csv", directory / "texts.csv")
        settings = {"input": "texts.csv", "k_min": 5, "k_max": 6, "meaning": "none"} | settings
        (directory / "settings.yaml").write_text(json.dumps(settings))
        return cls(directory)

    @property
    def results(self):
        return self.directory / "results"

    def copy(self, directory):
        return Project(shutil.copytree(self.directory, directory), self.checkout)

    def build_command(self, *arguments, **settings):
        config = [
            f"{key}={value if isinstance(value, str) else json.dumps(value)}"
            for key, value in settings.items()
        ]
        return [
            *(sys.executable, "-m", "snakemake", "--configfile", "settings.yaml", "--cores", "2"),
            *("-s", str(self.checkout / "Snakefile"), *arguments),
            *(["--config", *config] if config else []),
        ]

    def try_run(self, *arguments, env=None, **settings):
        before = self.get_log_mtimes()
        process = subprocess.run(
            self.build_command(*arguments, **settings),
            cwd=self.directory,
            env=os.environ | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=1200,
        )
        after = self.get_log_mtimes()
        log_names = [log.stem for log in after if before.get(log) != after[log]]
        return RunResult(process.returncode, process.stdout, log_names)

    def run(self, *arguments, **settings):
        result = self.try_run(*arguments, **settings)
        assert result.returncode == 0, result.output[-3000:]
        return result

    def expect_failure(self, *arguments, **settings):
        result = self.try_run(*arguments, **settings)
        assert result.returncode != 0
        assert "Traceback" not in result.output, result.output
        return result.output

    def get_log_mtimes(self):
        return {log: log.stat().st_mtime_ns for log in self.directory.glob("*/logs/*.log")}

    def read_table(self, name):
        return pd.read_csv(self.results / name, encoding="utf-8-sig")

    def read_summary(self):
        return json.loads((self.results / "summary.json").read_text())

    def read_tables(self):
        return {name: (self.results / name).read_bytes() for name in TABLES}

    def read_backups(self):
        """Return, for each name under kept/, its contents in the order of the backups."""
        contents = {}
        for backup in sorted((self.results / "kept").glob("*")):
            for file in filter(Path.is_file, backup.rglob("*")):
                contents.setdefault(file.relative_to(backup).as_posix(), []).append(
                    file.read_bytes()
                )
        return contents
