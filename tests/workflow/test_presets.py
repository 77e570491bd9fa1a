"""The two classic recipes from end to end, against scikit-learn and R."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score, silhouette_score
from threadpoolctl import threadpool_limits

from helpers.pipeline import SHARED, Project, needs_shared

R_KMEANS = """
rows <- t(as.matrix(Matrix::readMM("results/term_document/matrix.mtx")))
set.seed(1)
cat(median(replicate(10, kmeans(rows, 6, iter.max = 100)$tot.withinss)))
"""


@pytest.mark.parametrize(
    ("corpus", "k_max"),
    [("texts.csv", 32), pytest.param(SHARED / "corpora/gnad_de.csv.gz", 12, marks=needs_shared)],
)
def test_notebook_gives_the_scripts_partitions_and_silhouettes(tmp_path, corpus, k_max):
    project = Project.create(tmp_path, input=str(corpus), preset="notebook", k_min=2, k_max=k_max)
    output = project.run().output
    vectorizer = TfidfVectorizer(max_df=0.8, max_features=200000, min_df=0.2, ngram_range=(1, 3))
    rows = vectorizer.fit_transform(pd.read_csv(tmp_path / corpus)["text"]).toarray()
    terms = (project.results / "tfidf" / "terms.txt").read_text().splitlines()
    assert terms == list(vectorizer.get_feature_names_out())
    labels, expected = pd.read_parquet(project.results / "labels.parquet"), {}
    for k in range(2, k_max + 1):
        with threadpool_limits(1):
            expected_labels = KMeans(n_clusters=k, random_state=10).fit_predict(rows)
        assert adjusted_rand_score(expected_labels, labels[f"k{k}"]) == 1, k
        expected[k] = silhouette_score(rows, expected_labels)
        assert f"k = {k}: silhouette {expected[k]:.6f}" in output
    actual = project.read_table("silhouette.csv")["silhouette"]
    np.testing.assert_allclose(actual, list(expected.values()), atol=1e-6)
    assert project.read_summary()["chosen_k"] == max(expected, key=expected.get)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is absent")
def test_tm_fits_at_least_as_tightly_as_r(tmp_path):
    project = Project.create(tmp_path, preset="tm", k_min=2, k_max=2, new_input="texts.csv")
    project.run("all", "matrix", "assign")
    r_wcss = subprocess.check_output(["Rscript", "-e", R_KMEANS], cwd=tmp_path)
    assert project.read_table("silhouette.csv").set_index("k").loc[6, "wcss"] <= float(r_wcss)
    centres = project.read_table("centres.csv").set_index("term")
    top_terms = project.read_table("clusters.csv")["top_terms"]
    assert top_terms[0].split(", ") == list(centres["cluster_1"].nlargest(5).index)
    predicted = project.read_table("new_assignments.csv")["cluster"]
    assert predicted.equals(project.read_table("assignments.csv")["cluster"])
