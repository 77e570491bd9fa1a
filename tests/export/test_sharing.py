"""What the report, the workbook and the bundle contain, and how a collaborator reproduces them."""

import hashlib
import io
import shlex
import zipfile

import pandas as pd
import pytest
import yaml

from helpers.pipeline import Project, read_sample
from helpers.sharing import read_shared_files

FOOTER = "Kindly delete this confidential transmission unless you are its addressee"
PRIVATE_VALUES = ["Quillfeather", "415-555-01", "123-45-67", "lupus", "1961-0", "Riverside"]
REPORT_SETTINGS = {"columns": ["theme"], "date_column": "date"}


@pytest.fixture(scope="module")
def survey_project(tmp_path_factory):
    """Few distinct values, so that the private columns would pass for categories."""
    project, rows = Project.create(tmp_path_factory.mktemp("survey")), read_sample()
    rows["id"] = [f"415-555-01{index:02}" for index in rows.index]
    rows["team"] = ["Quillfeather", "Accounts", "Repairs"] * 120
    rows["Q2"] = ["123-45-6789", "123-45-6790", ""] * 120
    rows["Q3"] = ["lupus", "asthma", "", "", ""] * 72
    rows["Q4"] = [f"1961-0{index % 9 + 1}-21" for index in rows.index]
    rows.loc[::3, "text"] += f" {FOOTER}"
    rows.to_csv(project.directory / "texts.csv", index=False)
    project.first_run = project.run("workbook", "bundle")
    return project


@pytest.fixture
def project(survey_project, tmp_path):
    return survey_project.copy(tmp_path / "author")


def read_bundle(project):
    with zipfile.ZipFile(project.results / "bundle.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def extract_bundle(project, directory):
    """A collaborator's directory, with the bundle's files and its config as the settings."""
    directory.mkdir()
    zipfile.ZipFile(project.results / "bundle.zip").extractall(directory)
    (directory / "config.yaml").rename(directory / "settings.yaml")
    return Project(directory)


def test_only_configured_columns_are_shared(survey_project):
    content = read_shared_files(survey_project)
    assert [
        secret for secret in [*PRIVATE_VALUES, str(survey_project.directory)] if secret in content
    ] == []
    assert read_sample()["text"][1] in content
    assert survey_project.read_summary()["shared_columns"] == []
    table = pd.read_csv(io.BytesIO(read_bundle(survey_project)["assignments.csv"]))
    assert list(table["row"]) == list(range(1, 361))
    assert not {"id", "text"} & set(table)


def test_suggested_report_option_is_valid(survey_project, project):
    (line,) = (line for line in survey_project.first_run.output.splitlines() if "'report=" in line)
    project.run("workbook", "bundle", "--config", *shlex.split(line), "id_column=id")
    assert project.read_summary()["shared_columns"] == ["date", "group", "theme", "team", "Q2"]
    content = read_shared_files(project)
    assert {secret for secret in PRIVATE_VALUES if secret not in content} == {"lupus", "1961-0"}


def test_without_text_only_top_terms_are_shared_and_the_bundle_reproduces(tmp_path):
    project = Project.create(tmp_path / "author", input="letters", report={"include_text": False})
    (letters := project.directory / "letters").mkdir()
    for index, text in enumerate(read_sample()["text"]):
        (letters / f"Quillfeather {index}.txt").write_text(text + f" {FOOTER}" * (index % 3 == 0))
    (letters / "Quillfeather.pdf").write_text("damaged")
    project.run("workbook", "bundle", clean={"drop_words": ["Mortlake"]})
    content = read_shared_files(project).lower()
    top_terms = " ".join(project.read_table("clusters.csv")["top_terms"])
    rare_words = [word for word in ("roundabout", "gritted", "kerb") if word not in top_terms]
    secrets = [
        *read_sample()["text"].str[:25],
        "confidential transmission",
        "Quillfeather",
        "Mortlake",
    ]
    assert [secret for secret in secrets + rare_words[-1:] if secret.lower() in content] == []
    assert "centres.csv" not in read_bundle(project)

    reader_project = extract_bundle(project, tmp_path / "reader")
    assert "drop_words.txt" in (reader_project.directory / "README.md").read_text()
    letters.rename(reader_project.directory / "letters")
    assert "drop_words.txt" in reader_project.expect_failure()
    (reader_project.directory / "drop_words.txt").write_text("Mortlake\n")
    assert "identical, byte for byte" in reader_project.run().output


def test_include_corpus_requires_include_text(project):
    settings = {"report": {"include_text": False}, "bundle": {"include_corpus": True}}
    assert "include_text" in project.expect_failure("bundle", **settings)


def test_the_checksums_cover_the_bundle(survey_project):
    files = read_bundle(survey_project)
    digests = dict(line.split("  ")[::-1] for line in files.pop("SHA256SUMS").decode().splitlines())
    assert digests == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    assert {"report.html", "figures/map.svg", "requirements.txt", "README.md"} < set(files)


def test_a_second_run_gives_the_same_bytes(survey_project, project):
    project.run("workbook", "bundle", "--forceall")
    for name in ("bundle.zip", "results.xlsx"):
        assert (project.results / name).read_bytes() == (survey_project.results / name).read_bytes()


def test_a_bundled_corpus_reproduces_and_stays_private(project, tmp_path):
    project.run("workbook", "bundle", report=REPORT_SETTINGS, bundle={"include_corpus": True})
    assert [secret for secret in PRIVATE_VALUES if secret in read_shared_files(project)] == []
    assert "the tables are identical" in extract_bundle(project, tmp_path / "reader").run().output


def test_a_mismatch_is_explained(survey_project, project):
    settings = project.directory / "settings.yaml"
    settings.write_bytes((survey_project.results / "config.yaml").read_bytes())
    assert "identical, byte for byte" in project.run().output
    config = yaml.safe_load(read_bundle(survey_project)["config.yaml"])
    settings.write_text(yaml.safe_dump(config))
    names = {survey_project.read_summary()["clusters"][0]["key"]: "Mine"}
    assert "these tables differ" in project.run(report={"names": names}).output
    assert "do not match the shared ones: ARI 0." in project.run(k_final=2).output

    config["reproduces"]["versions"]["numpy"] = "1.26"
    config["reproduces"]["results_sha256"] = "other"
    settings.write_text(yaml.safe_dump(config))
    output = project.run().output
    assert "closely match" in output and "(was 1.26)" in output
    assert "damaged" in project.expect_failure(reproduces=config["reproduces"] | {"labels": "abcd"})
    read_sample().to_csv(project.directory / "texts.csv", index=False)
    assert "your input differs" in project.run().output


def test_the_workbook_matches_the_tables(project):
    project.run("workbook", report=REPORT_SETTINGS)
    actual = pd.read_excel(project.results / "results.xlsx", None, engine="openpyxl")
    for name in ("themes", "clusters", "comparisons"):
        pd.testing.assert_frame_equal(actual[name], project.read_table(f"{name}.csv"))
    columns = ["cluster", "silhouette", "theme", "text", "input_theme"]
    assert actual["assignments"][columns].equals(project.read_table("assignments.csv")[columns])
