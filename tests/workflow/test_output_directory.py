"""findk replaces only what it wrote and what is unchanged, and leaves no old result among new."""

import fcntl
import shutil

import pytest

from helpers.pipeline import ROOT, Project, read_sample

RELEASES = ROOT / "tests" / "releases"


def write_file(path, content="mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)
    return path


def test_the_users_files_survive_in_the_working_folder(tmp_path):
    project = Project.create(tmp_path, input="work/orders/march.csv", output=".")
    names = ("work/draft-202401011200/a.txt", "work/tfidf-0123456789ab/a.txt", "figures/mine.svg")
    user_files = [write_file(tmp_path / name) for name in (*names, "logs/mine.log", "results.xlsx")]
    texts = write_file(tmp_path / "work/orders/march.csv", (tmp_path / "texts.csv").read_text())
    project.run()
    user_files.append(write_file(next(tmp_path.glob("work/report-*")) / "notes.txt"))
    project.run(k_final=5)
    assert [file.read_text() for file in user_files] == ["mine"] * len(user_files)
    assert texts.read_text() == (tmp_path / "texts.csv").read_text()
    assert "results.xlsx, which findk did not write" in project.expect_failure(
        "workbook", k_final=5
    )


@pytest.mark.parametrize("name", ["clusters.csv", "figures/map.svg", "logs/report.log", "model"])
def test_a_file_of_the_users_in_the_way_stops_the_run_before_it_starts(tmp_path, name):
    project, user_files = Project.create(tmp_path), write_file(tmp_path / name)
    assert name in project.expect_failure(output=".")
    assert user_files.read_text() == "mine"
    assert not (tmp_path / "work").exists()


def test_with_another_working_folder_nothing_lands_in_this_one(project, tmp_path):
    current = Project.create(tmp_path / "current")
    current.run("-d", str(project.directory), k_final=5)
    assert project.read_summary()["final_k"] == 5
    assert not current.results.exists()


def test_a_run_does_not_write_over_its_input(project):
    assert "its own input" in project.expect_failure(input="results/assignments.csv")
    assert "Use a copy" in project.expect_failure(codebook="results/assignments.csv")


def test_edited_results_are_moved_aside_under_names_never_reused(project):
    project.run("workbook")
    names = ("assignments.csv", "config.yaml", "results.xlsx", "logs/report.log")
    for name in names:
        write_file(project.results / name, "first notes")
    output = project.run(report={"title": "One"}).output
    assert project.read_backups() == dict.fromkeys(names, [b"first notes"])
    backups = set((project.results / "kept").iterdir())
    assert all(f"results/kept/{backup.name}" in output for backup in backups)
    shutil.rmtree(project.results / "kept")
    shutil.rmtree(project.results / "work")
    write_file(project.results / "assignments.csv", "second notes")
    project.run(report={"title": "Two"})
    assert project.read_backups() == {"assignments.csv": [b"second notes"]}
    assert not backups & set((project.results / "kept").iterdir())
    assert len(project.read_table("assignments.csv")) == 360


@pytest.mark.parametrize("cleanup", ["rm", "--delete-all-output"])
def test_no_old_extra_stays_among_new_results(project, cleanup):
    project.run("bundle", label_column="theme")
    write_file(project.results / "assignments.csv", "notes")
    if cleanup == "rm":
        shutil.rmtree(project.results / "work")
    else:
        project.run(cleanup)
    project.run(k_final=5)
    assert not {"bundle.zip", "cross_table.csv"} & {file.name for file in project.results.iterdir()}
    assert project.read_backups() == {"assignments.csv": [b"notes"]}


def test_a_missing_figure_comes_back(project):
    (project.results / "figures" / "map.svg").unlink()
    assert set(project.run().jobs) == {"publish"}
    assert (project.results / "figures" / "map.svg").exists()


@pytest.mark.parametrize("target", ["all", "workbook", "matrix"])
def test_the_sample_does_not_replace_the_users_results(project, target):
    read_sample()[:200].to_csv(project.directory / "texts.csv", index=False)
    project.run()
    assert "input is not set" in project.expect_failure(target, input="null")
    assert project.read_summary()["records"] == 200


@pytest.mark.parametrize("options", [(), ("--no-hooks",)])
def test_a_second_run_on_one_output_is_refused(project, tmp_path, options):
    other = Project.create(tmp_path / "other", output=str(project.results), k_final=5)
    with (project.results / ".findk" / "run.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "Another run of findk" in other.expect_failure(*options)
    other.run(*options)
    assert project.read_summary()["final_k"] == 5


def test_results_and_the_config_of_version_0_1_open_and_lose_nothing(tmp_path):
    project = Project.create(tmp_path)
    shutil.copytree(RELEASES / "0.1.0", project.results)
    shutil.copy(project.results / "config.yaml", tmp_path / "settings.yaml")
    old = {file.name: [file.read_bytes()] for file in project.results.iterdir()}
    write_file(project.results / "bundle.zip", "old")
    user_files = write_file(project.results / "figures" / "mine.svg")
    assert "the method has changed" in project.run(meaning="none").output
    assert project.read_backups() == old | {"bundle.zip": [b"old"]}
    assert user_files.read_text() == "mine"


def test_results_and_the_config_of_version_0_2_open_with_their_names_and_edits(tmp_path):
    project = Project.create(tmp_path)
    shutil.copytree(RELEASES / "0.2.0", project.results)
    shutil.copy(project.results / "config.yaml", tmp_path / "settings.yaml")
    before = project.read_table("clusters.csv")[["key", "name", "size"]]
    write_file(project.results / "summary.json", "notes")
    project.run()
    after = project.read_table("clusters.csv")
    assert after[["key", "size"]].equals(before[["key", "size"]])
    assert before["name"][0] == after["name"][0] == "Bins"  # from report.names
    assert project.read_backups() == {"summary.json": [b"notes"]}
