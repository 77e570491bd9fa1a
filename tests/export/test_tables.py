"""The result tables, checked against pandas and scikit-learn."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

import findk
from helpers.pipeline import read_sample

FAST_SETTINGS = {"k_min": 5, "k_max": 6, "meaning": "none"}


@pytest.fixture(scope="module")
def rows():
    rows = pd.concat([read_sample(), *[read_sample()[:1]] * 5], ignore_index=True)
    rows.loc[3, ["id", "text"]] = "007", ""
    rows.loc[4, "text"] = "=" + rows.loc[4, "text"]
    return rows.assign(Cluster=[f"input{index}" for index in rows.index], row="input")


@pytest.fixture(scope="module")
def result(rows):
    report = {"columns": ["group"], "date_column": "date"}
    return findk.fit(rows, label_column="theme", k_final=11, report=report, **FAST_SETTINGS)


@pytest.fixture(scope="module")
def output_directory(result, tmp_path_factory):
    result.save(directory := tmp_path_factory.mktemp("tables"))
    return directory


def read_csv(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_every_record_keeps_its_row_and_its_columns(output_directory, rows):
    table = read_csv(output_directory / "assignments.csv")
    assert list(table)[:3] == ["id", "cluster", "silhouette"]
    assert table[["id", "input_theme", "input_Cluster"]].values.tolist() == (
        rows[["id", "theme", "Cluster"]].values.tolist()
    )
    assert list(table.loc[3, ["cluster", "silhouette", "theme", "reason"]]) == ["", "", "", "blank"]
    assert set(table["cluster"][-5:]) == {table["cluster"][0]}
    assert table["theme"].equals(table["cluster_name"])


def test_parquet_is_unescaped_and_has_row_numbers(output_directory, rows):
    table = pd.read_parquet(output_directory / "assignments.parquet")
    assert list(table["text"]) == list(rows["text"])
    assert read_csv(output_directory / "assignments.csv")["text"][4] == "'" + rows["text"][4]
    assert list(table["row"]) == list(range(1, len(rows) + 1))
    assert set(table["input_row"]) == {"input"}


def test_the_tables_and_the_summary_agree(output_directory, result):
    assignments, clusters = (
        read_csv(output_directory / "assignments.csv"),
        read_csv(output_directory / "clusters.csv"),
    )
    for table, key in ((clusters, "cluster"), (read_csv(output_directory / "themes.csv"), "theme")):
        sizes = Counter(filter(None, assignments[key]))
        assert dict(zip(table[key], map(int, table["size"]), strict=True)) == sizes
    assert (result.summary["records"], result.summary["clustered"]) == (365, sizes.total())
    assert result.summary["set_aside"] == {"blank": 1}
    labels = pd.read_parquet(output_directory / "labels.parquet")["k11"].astype("Int64")
    assert labels.equals(result.assignments["cluster"].rename("k11"))


def test_final_k_outside_the_range_is_tabulated(result):
    assert list(result.silhouettes["k"]) == [5, 6, 11]
    assert (result.summary["chosen_k"], result.summary["final_k"]) == (6, 11)


def test_agreement_matches_scikit_learn(output_directory, result):
    clustered = result.assignments.dropna(subset="cluster")
    actual, pair = result.summary["agreement"], (clustered["input_theme"], clustered["cluster"])
    assert actual["ari"] == pytest.approx(adjusted_rand_score(*pair), abs=1e-6)
    assert actual["ami"] == pytest.approx(adjusted_mutual_info_score(*pair), abs=1e-6)
    table = pd.read_csv(output_directory / "cross_table.csv", index_col="label")
    assert table.values.tolist() == pd.crosstab(*pair).values.tolist()


def test_comparisons_equal_a_cross_tabulation(result):
    clustered = result.assignments.dropna(subset="cluster")
    for column, values in (
        ("group", clustered["group"]),
        ("date", pd.to_datetime(clustered["date"]).dt.strftime("%b %Y")),
    ):
        actual = result.comparisons.set_index(["column", "value", "theme"]).loc[column]
        for name, normalize in (("records", False), ("share", "index")):
            expected = pd.crosstab(values, clustered["theme"], normalize=normalize).stack()
            assert actual[name].to_dict() == pytest.approx(expected.to_dict(), abs=1e-6)


def test_centroids_are_the_means_of_distinct_texts(output_directory, result):
    matrix = sp.load_npz(output_directory / "tfidf" / "matrix.npz").toarray()
    members = np.flatnonzero(result.assignments["cluster"][:-5].fillna(0) == 2)
    actual = pd.read_csv(output_directory / "centres.csv")["cluster_2"]
    assert list(actual) == pytest.approx(matrix[members].mean(axis=0), abs=1e-6)


def test_truncated_centroids_keep_the_highest_weighted_terms(
    tmp_path, monkeypatch, result, output_directory
):
    monkeypatch.setattr("findk.export.matrices.MAX_CENTROID_CELLS", 11 * 20)
    result.save(tmp_path)
    max_weights = pd.read_csv(output_directory / "centres.csv", index_col="term").max(axis=1)
    assert set(read_csv(tmp_path / "centres.csv")["term"]) == set(max_weights.nlargest(20).index)


def test_misspelled_label_column_gets_a_suggestion(rows):
    with pytest.raises(findk.UserError, match="Did you mean 'theme'"):
        findk.fit(rows, label_column="them", **FAST_SETTINGS)


def test_configured_name_is_applied_by_key_or_reported(rows):
    key = findk.fit(rows, **FAST_SETTINGS).clusters["key"][2]
    renamed = findk.fit(rows, report={"names": {key: "Mine", "c0000000": "Lost"}}, **FAST_SETTINGS)
    assert renamed.clusters["name"][2] == renamed.themes["theme"][2] == "Mine"
    assert any("Lost" in line and "report.names" in line for line in renamed.summary["warnings"])
