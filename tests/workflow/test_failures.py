"""Killed jobs, full disks and unusual paths."""

import os
import signal
import subprocess

import pytest

from helpers.pipeline import Project, read_sample

STAGES = ("ingest", "clean", "tfidf", "kmeans", "choose", "describe", "tables", "report", "publish")
# Python runs this file at start-up, which lets a test fail inside a job at a known moment.
INJECT_FAILURE = """
import errno, os, signal, sys, time

FAILURE, STAGE = os.environ["FAILURE"], os.environ["FAILURE_STAGE"]
PATH_FRAGMENT = os.environ["FAILURE_PATH"]
snakemake, is_in_stage = os.getppid(), False

def inject_failure(event, arguments):
    global is_in_stage
    if event in ("open", "os.rename"):
        paths = str(arguments[:2])
        is_in_stage |= f"logs/{STAGE}" in paths
        if is_in_stage and PATH_FRAGMENT in paths:
            if FAILURE == "disk":
                raise OSError(errno.ENOSPC, "No space left on device")
            if FAILURE == "kill":
                os.killpg(0, signal.SIGKILL)
            os.kill(snakemake, signal.SIGKILL)
            time.sleep(60)

if {"findk.workflow.runner", "findk.workflow.fork_server"} & set(sys.orig_argv):
    sys.addaudithook(inject_failure)
"""


INJECT_SIGTERM = """
import logging, signal

def inject_failure(record):
    if str(record.msg).startswith("Finished jobid"):  # logged while the scheduler holds its lock
        signal.raise_signal(signal.SIGTERM)
    return True

logging.getLogger("snakemake.logging").addFilter(inject_failure)
"""


def run_with_failure(project, failure, stage, path_fragment=".findk-contents", **settings):
    (project.directory / "sitecustomize.py").write_text(INJECT_FAILURE)
    env = {
        "PYTHONPATH": str(project.directory),
        "FAILURE": failure,
        "FAILURE_STAGE": stage,
        "FAILURE_PATH": path_fragment,
    }
    return subprocess.run(
        project.build_command(**settings),
        cwd=project.directory,
        env=os.environ | env,
        capture_output=True,
        text=True,
        start_new_session=True,  # so that the kill reaches this run alone
    )


def test_a_run_killed_in_each_stage_ends_with_the_same_tables(finished_project, tmp_path):
    project = Project.create(tmp_path)
    for stage in STAGES:
        for directory in (project.results / "work").glob(f"{stage}-*"):
            directory.rename(
                tmp_path / directory.name
            )  # it finished while an earlier job was killed
        path_fragment = "/next" if stage == "publish" else ".findk-contents"
        assert (
            run_with_failure(project, "kill", stage, path_fragment).returncode == -signal.SIGKILL
        ), stage
        assert not (project.results / "summary.json").exists()
        if stage == "ingest":
            assert "--unlock" in project.expect_failure()
        project.run("--unlock")
    project.run()
    assert project.read_tables() == finished_project.read_tables()


def test_a_kill_while_publishing_leaves_no_complete_looking_set(finished_project, project):
    killed = run_with_failure(
        project, "kill", "publish", path_fragment="results/labels.parquet')", k_final=5
    )
    assert killed.returncode == -signal.SIGKILL
    assert not {"summary.json", "report.html"} & {path.name for path in project.results.iterdir()}
    project.run("--unlock")
    project.run()
    assert project.read_tables() == finished_project.read_tables()


@pytest.mark.parametrize("stage", ["tfidf", "kmeans", "tables"])
def test_a_full_disk_is_named_and_keeps_the_last_results(finished_project, project, stage):
    failed = run_with_failure(project, "disk", stage, tfidf={"min_df": 3})
    assert "findk stopped: The disk is full" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert project.read_tables() == finished_project.read_tables()
    project.run(tfidf={"min_df": 3})
    assert project.read_tables() != finished_project.read_tables()


def test_after_snakemake_alone_is_killed_a_rerun_gives_its_own_results(project):
    read_sample()[:200].to_csv(project.directory / "texts.csv", index=False)
    assert run_with_failure(project, "kill Snakemake", "kmeans").returncode == -signal.SIGKILL
    project.run("--unlock")
    project.run()
    assert project.read_summary()["records"] == len(project.read_table("assignments.csv")) == 200


def test_sigterm_while_snakemake_records_a_finished_job_ends_the_run(project):
    (project.directory / "sitecustomize.py").write_text(INJECT_SIGTERM)
    env = os.environ | {"PYTHONPATH": str(project.directory)}
    command = project.build_command(k_final=5)
    process = subprocess.run(
        command, cwd=project.directory, env=env, capture_output=True, timeout=120
    )
    assert b"findk stopped" in process.stderr
    project.run(k_final=5)
    assert project.read_summary()["final_k"] == 5


def test_a_forced_job_is_followed_by_all_that_the_settings_need(project):
    project.run("--forcerun", "kmeans", k_final=5)
    assert len(project.read_table("clusters.csv")) == 5


def test_paths_may_hold_spaces_quotes_and_accents(finished_project, tmp_path):
    project, name = Project.create(tmp_path / "Zoë's $HOME"), 'l\'été "x" $(ls); é'
    (project.directory / "texts.csv").rename(project.directory / f"{name} {{1}}.csv")
    project.run(input=f"{name} {{1}}.csv", output=name)
    assert (
        project.directory / name / "clusters.csv"
    ).read_bytes() == finished_project.read_tables()["clusters.csv"]
