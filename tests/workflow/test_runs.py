"""Whole runs, checked against independent answers."""

import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse as sp
from sklearn.metrics import adjusted_rand_score, pairwise_distances, silhouette_samples

import findk
from helpers.pipeline import ROOT, SHARED, Project, needs_shared, read_sample


def test_the_sample_gives_its_themes_and_every_promised_file(finished_project):
    assignments, clusters = (
        finished_project.read_table("assignments.csv"),
        finished_project.read_table("clusters.csv"),
    )
    assert adjusted_rand_score(assignments["input_theme"], assignments["cluster"]) > 0.7
    assert list(assignments.columns[:3]) == ["id", "cluster", "silhouette"]
    assert list(clusters["size"]) == list(assignments["cluster"].value_counts())
    labels = pd.read_parquet(finished_project.results / "labels.parquet")
    assert list(labels["k6"]) == list(assignments["cluster"])
    terms = (finished_project.results / "tfidf" / "terms.txt").read_text().splitlines()
    assert sp.load_npz(finished_project.results / "tfidf" / "matrix.npz").shape == (360, len(terms))
    assert list((finished_project.results / "figures").glob("*.svg"))
    for line in ("Clustered 360 of 360", "Chosen k = 6", clusters["top_terms"][0][:12], "Report:"):
        assert line in finished_project.first_run.output


def test_silhouettes_equal_scikit_learns(finished_project):
    result = findk.fit(read_sample(), k_min=5, k_max=6, meaning="none")
    assignments = finished_project.read_table("assignments.csv").iloc[
        result.results.term_matrix.first_passage_indices
    ]
    expected = silhouette_samples(result.space.points, assignments["cluster"], metric="cosine")
    np.testing.assert_allclose(assignments["silhouette"], expected, atol=1e-5)
    table = finished_project.read_table("silhouette.csv").set_index("k")
    assert table.loc[6, "silhouette"] == pytest.approx(expected.mean(), abs=1e-5)


@pytest.mark.parametrize("cores", ["1", "8"])
def test_tables_do_not_depend_on_the_cores(finished_project, tmp_path, cores):
    other = Project.create(tmp_path)
    other.run("--cores", cores)
    assert other.read_tables() == finished_project.read_tables()


def test_the_order_of_the_rows_changes_nothing(finished_project, tmp_path):
    other = Project.create(tmp_path)
    texts = pd.read_csv(tmp_path / "texts.csv")
    texts.sample(frac=1, random_state=0).to_csv(tmp_path / "texts.csv", index=False)
    other.run()
    for name in ("clusters.csv", "silhouette.csv"):
        assert other.read_tables()[name] == finished_project.read_tables()[name]


def test_three_texts_make_three_clusters_and_larger_k_are_skipped(tmp_path):
    project = Project.create(tmp_path, k_min=2, k_max=4)
    texts = ["Buses run late", "Soup needs salt", "Printers jam daily"] * 4
    pd.DataFrame({"text": texts}).to_csv(tmp_path / "texts.csv", index=False)
    project.run()
    assert list(project.read_table("clusters.csv")["size"]) == [4, 4, 4]
    last = project.read_table("silhouette.csv").iloc[-1]
    assert np.isnan(last["score"])
    assert "distinct" in last["skipped"]
    assert "k4" not in pd.read_parquet(project.results / "labels.parquet")
    assert "Lower k_final" in project.expect_failure(k_final=4)


def test_one_cluster_can_be_split_further(project):
    row_filter = {"filter_column": "cluster", "filter_values": [1]}
    project.run(
        input="results/assignments.csv", output="first", ingest=row_filter, k_min=2, k_max=3
    )
    outer, inner = (
        project.read_table("assignments.csv"),
        project.read_table("../first/assignments.csv"),
    )
    assert list(inner["id"]) == list(outer["id"][outer["cluster"] == 1])


def test_exports_hold_the_matrix_and_its_distances(project):
    project.run("matrix", "distances")
    matrix = sp.load_npz(project.results / "tfidf" / "matrix.npz")
    exported = scipy.io.mmread(project.results / "term_document" / "matrix.mtx", spmatrix=False)
    np.testing.assert_allclose(exported.toarray(), matrix.T.toarray(), atol=1e-7)
    distances = project.read_table("distances.csv").drop(columns="id")
    np.testing.assert_allclose(distances, pairwise_distances(matrix.astype(float)), atol=1e-6)


def test_a_collaborator_reproduces_the_bundle(project, tmp_path):
    project.run("bundle", "workbook")
    project.run("--report", "snakemake.html")
    assert (project.directory / "snakemake.html").stat().st_size
    collaborator = Project.create(tmp_path / "collaborator")
    with zipfile.ZipFile(project.results / "bundle.zip") as bundle:
        (collaborator.directory / "settings.yaml").write_bytes(bundle.read("config.yaml"))
    assert "identical, byte for byte" in collaborator.run().output
    assert "identical" not in collaborator.run(k_final=5).output
    project.run(k_final=5)
    assert not {"bundle.zip", "results.xlsx"} & {path.name for path in project.results.iterdir()}


@needs_shared
def test_bbc_has_five_clear_clusters(tmp_path):
    corpus = SHARED / "corpora" / "bbc.csv.gz"
    project = Project.create(tmp_path, input=str(corpus), k_min=2, k_max=32)
    project.run()
    assignments = project.read_table("assignments.csv")
    assert (project.read_summary()["chosen_k"], project.read_summary()["verdict"]) == (5, "clear")
    assert adjusted_rand_score(assignments["label"], assignments["cluster"]) >= 0.88


@needs_shared
@pytest.mark.parametrize("name", ["shuffled_long", "shuffled_short"])
def test_shuffled_text_has_no_clusters_and_unstable_ones(tmp_path, name):
    corpus = SHARED / "corpora" / f"{name}.csv.gz"
    project = Project.create(tmp_path, input=str(corpus), k_min=2, k_max=6)
    project.run()
    assert project.read_summary()["verdict"] == "none"
    assert project.read_table("clusters.csv")["stability"].max() < 0.6


@needs_shared
@pytest.mark.parametrize("directory", ["inputs", "feedback"])
def test_the_shared_input_cases_pass(directory):
    cases = sorted(path.parent for path in (SHARED / directory).glob("*/case.json"))
    checker = [sys.executable, SHARED / "tools" / "check_inputs.py", *cases]
    process = subprocess.run(checker, cwd=ROOT, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
