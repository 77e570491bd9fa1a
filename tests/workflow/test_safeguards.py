"""No text is shared, and no result goes stale, against the user's intent."""

import json
import shlex
import subprocess
import zipfile

import pytest

import findk
from helpers.pipeline import ROOT, Project, read_sample
from helpers.sharing import read_shared_files

SAMPLE = read_sample()
FAST_SETTINGS = {"k_min": 6, "k_max": 6, "meaning": "none"}
WITHOUT_TEXT = {"include_text": False}
# Python imports this at start-up, so the file is replaced after planning, as the job opens its log.
REPLACE_FILE = """
import os, shutil, sys

def replace_file(event, arguments):
    if event == "open" and os.environ["REPLACE_AT"] in str(arguments[0]):
        shutil.copy("replacement", os.environ["REPLACE_FILE"])

if {"findk.workflow.runner", "findk.workflow.fork_server"} & set(sys.orig_argv):
    sys.addaudithook(replace_file)
"""


def test_filtered_run_shares_no_other_codebook_example_and_names_the_file_to_request(tmp_path):
    regions = SAMPLE.assign(region=["Northmoor", "Southvale"] * 180)
    regions["text"] += regions["region"].map({"Northmoor": "", "Southvale": " Quillfeather"})
    project = Project.create(tmp_path / "author", text_column="text")
    regions.to_csv(project.directory / "texts.csv", index=False)
    regions.to_csv(project.directory / "assignments.csv", index=False)
    row_filter = {"filter_column": "region", "filter_values": ["Northmoor"]}
    project.run("workbook", "bundle", codebook="assignments.csv", ingest=row_filter)
    shared = read_shared_files(project)
    assert "Quillfeather" not in shared
    assert "whose region was Northmoor, and excluded 180" in shared

    reader = Project(tmp_path / "reader")
    zipfile.ZipFile(project.results / "bundle.zip").extractall(reader.directory)
    readme = (reader.directory / "README.md").read_text()
    assert "codebook `assignments.csv`" in readme and "as `codebook-assignments.csv`" in readme
    (reader.directory / "config.yaml").rename(reader.directory / "settings.yaml")
    for name in ("texts.csv", "codebook-assignments.csv"):
        regions.to_csv(reader.directory / name, index=False)
    assert "the tables are identical" in reader.run().output


def test_filter_values_are_withheld_with_the_texts(project):
    SAMPLE.assign(clinic=["Oncology", "Dental"] * 180).to_csv(project.directory / "texts.csv")
    row_filter = {"filter_column": "clinic", "filter_values": ["Oncology"]}
    project.run("workbook", "bundle", ingest=row_filter, report=WITHOUT_TEXT)
    shared = read_shared_files(project)
    assert "Oncology" not in shared
    assert "ask for the values of `ingest.filter_values`" in shared
    assert "Oncology" in (project.results / "config.yaml").read_text()


@pytest.mark.parametrize("use_findk_command", [False, True])
def test_repeated_config_options_are_merged(project, use_findk_command):
    options = shlex.split(
        "--config 'report={include_text: false}' k_max=5 -C 'report={title: Mail}' --config k_max=6"
    )
    command = project.build_command(*options)
    if use_findk_command:
        command = [ROOT / "envs" / "findk", "texts.csv", "--configfile", "settings.yaml", *options]
    subprocess.run(command, cwd=project.directory, check=True, capture_output=True)
    shared = read_shared_files(project)
    assert "title: Mail" in shared and "k_max: 6" in shared
    assert SAMPLE["text"][1] not in shared


def test_repeated_configfile_option_is_refused(project):
    message = project.expect_failure("--configfile", "settings.yaml")
    assert "--configfile settings.yaml settings.yaml" in message


@pytest.mark.parametrize("is_from_earlier_release", [False, True])
def test_withheld_texts_are_shared_only_on_explicit_request(project, is_from_earlier_release):
    project.run(report=WITHOUT_TEXT)
    if is_from_earlier_release:
        path = project.results / ".findk" / "ledger.json"
        manifest = json.loads(path.read_text())
        del manifest["include_text"]
        path.write_text(json.dumps(manifest))
    assert "include_text" in project.expect_failure("workbook")
    with pytest.raises(findk.UserError, match="include_text"):
        findk.fit(SAMPLE["text"], **FAST_SETTINGS).save(project.results)
    assert SAMPLE["text"][1] not in read_shared_files(project)
    project.run("workbook", report={"include_text": True})
    assert SAMPLE["text"][1] in read_shared_files(project)


@pytest.mark.parametrize(
    ("file_name", "trigger"),
    [
        ("texts.csv", "logs/ingest"),
        ("book.csv", "logs/read_codebook"),
        ("words.txt", "logs/ingest"),
    ],
)
def test_file_replaced_after_planning_is_not_cached_under_the_old_digest(
    tmp_path, file_name, trigger
):
    project = Project.create(tmp_path, codebook="book.csv", clean={"drop_words": "words.txt"})
    SAMPLE[:60].to_csv(tmp_path / "book.csv", index=False)
    (tmp_path / "words.txt").write_text("council\n")
    original = (tmp_path / file_name).read_bytes()
    replacement = SAMPLE[:200].assign(theme="Replaced").to_csv()
    (tmp_path / "replacement").write_text("library\n" if file_name == "words.txt" else replacement)
    (tmp_path / "sitecustomize.py").write_text(REPLACE_FILE)
    env = {"PYTHONPATH": str(tmp_path), "REPLACE_AT": trigger, "REPLACE_FILE": file_name}
    run = project.try_run(env=env)
    assert (tmp_path / file_name).read_bytes() != original
    # A word list is read once, during planning, so its replacement cannot reach a job.
    assert ("changed while findk was running" in run.output) == (file_name != "words.txt")

    (tmp_path / file_name).write_bytes(original)
    project.run()
    assert project.read_summary()["records"] == 360
    assert set(project.read_table("themes.csv")["theme"]) == set(SAMPLE["theme"][:60])
    assert "library" in (project.results / "tfidf" / "terms.txt").read_text().split()


def test_assign_gives_no_theme_to_a_text_that_fits_none():
    texts = ["The bin was not emptied.", "Photosynthesis converts sunlight in leaves every week."]
    actual = findk.fit(SAMPLE["text"], **FAST_SETTINGS).assign(texts)
    assert list(actual["fits_none"]) == [False, True]
    assert list(actual["theme"].isna()) == list(actual["parent"].isna()) == [False, True]
    assert actual["cluster"].notna().all()
