"""The ways to start a run, and what each prints."""

import os
import pty
import re
import subprocess
import termios
from contextlib import suppress

from helpers.pipeline import ROOT, Project

FINDK = ROOT / "envs" / "findk"


def test_a_whole_run_prints_little_and_logs_every_job(tmp_path):
    project = Project.create(tmp_path, k_min=2, k_max=32, k_final=32, preset="notebook")
    process = project.run(tfidf={"min_df": 2})
    assert len(process.output.splitlines()) <= 100
    assert process.jobs["kmeans"] == 31
    assert process.output.count("Chosen k") == 1


def test_findk_shows_a_bar_and_then_the_summary_beside_a_folder_named_default(tmp_path):
    Project.create(tmp_path)
    (tmp_path / "default").mkdir()
    controller, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    command = [FINDK, "texts.csv", "--configfile", "settings.yaml"]
    process = subprocess.Popen(command, cwd=tmp_path, stdout=terminal, stderr=terminal)
    os.close(terminal)
    output = b""
    with suppress(OSError):
        while chunk := os.read(controller, 4096):
            output += chunk
    assert process.wait() == 0, output
    assert re.search(r"\d+/\d+ jobs.*Chosen k = 6.*report.html\s*$", output.decode(), re.DOTALL)
    assert output.count(b"\n") < 20
    assert (
        b"Nothing to be done" in subprocess.run(command, cwd=tmp_path, capture_output=True).stderr
    )


def test_findk_gives_one_message_for_a_failed_job(tmp_path):
    Project.create(tmp_path)
    command = [FINDK, "texts.csv", "--config", "text_column=txet"]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert process.returncode == 1
    assert process.stderr.count("Did you mean 'text'") == 1
    assert len(process.stderr.splitlines()) < 8


def test_printed_commands_can_be_pasted_before_or_after_a_run(finished_project, tmp_path):
    project = Project.create(tmp_path, report={"title": "Zoë's $HOME"})
    output = project.run("--dry-run", "-p").output
    commands = re.findall(r"^(?:Shell command: )?(\S+ -S -P .*)$", output, re.MULTILINE)
    subprocess.run(["bash", "-ec", "\n".join([*commands, commands[-2]])], cwd=tmp_path, check=True)
    assert project.read_tables() == finished_project.read_tables()
    assert "Zoë&#39;s $HOME" in (project.results / "report.html").read_text()


def test_a_run_without_hooks_gives_the_same_results(finished_project, tmp_path):
    project = Project.create(tmp_path)
    assert "Chosen k = 6" in project.run("--no-hooks").output
    assert project.read_tables() == finished_project.read_tables()


def test_as_a_module_it_takes_the_config_that_it_is_given(finished_project, tmp_path):
    project = Project.create(tmp_path)
    (tmp_path / "Snakefile").write_text(
        f"""
module findk:
    snakefile: "{ROOT / "Snakefile"}"
    config: {{"input": "texts.csv", "k_min": 5, "k_max": 6, "meaning": "none"}}

use rule * from findk as findk_*

rule count:
    input: "results/clusters.csv"
    output: "count.txt"
    shell: "wc -l < {{input}} > {{output}}"
"""
    )
    Project(tmp_path, checkout=tmp_path).run("count", k_max=4, theirs="no setting of findk's")
    assert (tmp_path / "count.txt").read_text() == "7\n"
    assert project.read_tables() == finished_project.read_tables()
