"""Work that is sharded over forked processes. Each test forks from a separate interpreter."""

import os
import subprocess
import sys

import pytest

from helpers.pipeline import ROOT, Project, read_sample

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="findk forks only on Linux")


def run_sharded(expression):
    """Evaluate `expression` on each `shard`.

    This waits for every process that holds the output pipe, so a surviving worker fails the test.
    """
    program = "import os, time; from findk.utils.parallel import map_shards; parent = os.getpid()\n"
    program += f"print(sum(map_shards(lambda shard: {expression}, list(range(99)), 2, 1), []))"
    env = os.environ | {"PYTHONPATH": str(ROOT / "scripts")}
    command = [sys.executable, "-c", program]
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=50)


def test_shards_are_returned_in_order_from_worker_processes():
    assert run_sharded("shard if os.getpid() != parent else []").stdout == f"{list(range(99))}\n"


def test_killed_worker_fails_the_job():
    assert "BrokenProcessPool" in run_sharded("os.kill(os.getpid(), 9)").stderr


def test_killed_parent_terminates_its_workers():
    assert run_sharded("os.kill(parent, 9) or time.sleep(600)").returncode == -9


def test_directory_is_read_in_order_with_its_unreadable_files(tmp_path):
    project, texts = Project.create(tmp_path, input="notes"), read_sample()["text"][:60].tolist()
    (tmp_path / "notes").mkdir()
    for index, text in enumerate(texts):
        (tmp_path / "notes" / f"{index:02}.txt").write_text(text, "utf-8")
    (tmp_path / "notes" / "30a.pdf").write_text("%PDF")
    project.run()
    assert project.read_table("assignments.csv")["text"].drop(31).tolist() == texts
    assert list(project.read_summary()["input"]["unreadable"]) == ["31"]
