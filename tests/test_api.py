"""findk.fit."""

import re
import subprocess
import sys

import pandas as pd
import pytest

import findk
from helpers.pipeline import ROOT, Project, read_sample

FAST_SETTINGS = {"k_min": 5, "k_max": 6, "meaning": "none"}


@pytest.fixture(scope="module")
def result():
    return findk.fit(read_sample().set_index("date", drop=False), **FAST_SETTINGS)


def test_it_saves_the_pipelines_very_tables(result, finished_project, tmp_path):
    result.save(tmp_path / "results")
    assert Project(tmp_path).read_tables() == finished_project.read_tables()
    assert (tmp_path / "results" / "report.html").exists()


def test_it_equals_the_pipeline_with_embeddings(tmp_path):
    project = Project.create(tmp_path / "pipeline", meaning="auto")
    project.run()
    findk.fit(read_sample(), **FAST_SETTINGS | {"meaning": "auto"}).save(tmp_path / "results")
    assert Project(tmp_path).read_tables() == project.read_tables()


def test_loaded_model_assigns_as_the_fitted_one(result, finished_project, tmp_path):
    texts = pd.Series(["My bin was not emptied.", "Quarks obey chromodynamics."], index=[7, 3])
    model = findk.load(finished_project.results)
    pd.testing.assert_frame_equal(model.assign(texts), result.assign(texts))
    with pytest.raises(findk.UserError, match="no saved model"):
        findk.load(tmp_path)


def test_it_needs_neither_snakemake_nor_files(tmp_path):
    code = f"""
import sys, findk, pandas
findk.fit(pandas.read_csv({str(ROOT / "data" / "sample.csv")!r}), **{FAST_SETTINGS}).assignments
assert not {{"snakemake", "sklearn", "matplotlib"}} & set(sys.modules)
"""
    env = {"PYTHONPATH": str(ROOT / "scripts")}
    process = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=env, capture_output=True
    )
    assert (process.returncode, process.stdout + process.stderr) == (0, b"")
    assert not list(tmp_path.iterdir())


def test_tables_keep_the_callers_index(result):
    assert list(result.assignments.index) == list(read_sample()["date"])
    texts = pd.Series([*read_sample()["text"], None], index=range(1000, 1361))
    actual = findk.fit(texts, **FAST_SETTINGS).assignments
    assert list(actual["cluster"][:360]) == list(result.assignments["cluster"])
    assert actual.loc[1360, "reason"] == "blank"
    assert findk.fit(list(texts), **FAST_SETTINGS).assignments.index.equals(pd.RangeIndex(361))


def test_a_filter_keeps_the_index_of_the_rows_that_pass():
    frame, ingest = read_sample(), {"filter_column": "group", "filter_values": ["Riverside"]}
    actual = findk.fit(frame, ingest=ingest, **FAST_SETTINGS).assignments
    assert list(actual.index) == list(frame.index[frame["group"] == "Riverside"])


def test_new_texts_are_placed(result):
    predicted = result.assign(pd.Series(["My recycling bin was not emptied."], index=["new"]))
    assert "Bin" in predicted.loc["new", "theme"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"kmax": 5}, "Did you mean k_max"),
        ({"text_column": "txet"}, "Did you mean 'text'"),
        ({"output": "here"}, "takes no output"),
    ],
)
def test_it_raises_the_pipelines_errors(settings, message):
    with pytest.raises(findk.UserError, match=message):
        findk.fit(read_sample(), **settings)


def test_it_shows_itself_with_the_users_text_as_text(result):
    names = {result.clusters["key"][0]: "<script>x</script>"}
    html = findk.fit(read_sample(), report={"names": names}, **FAST_SETTINGS)._repr_html_()
    assert "&lt;script&gt;x" in html and "<script" not in html
    assert "Chosen k = 6" in repr(result)


def test_saving_guards_files_as_the_pipeline_does(result, project):
    (project.results / "assignments.csv").write_text("notes")
    findk.fit(read_sample(), k_final=5, **FAST_SETTINGS).save(project.results)
    assert project.read_backups() == {"assignments.csv": [b"notes"]}
    project.run()
    assert project.read_summary()["final_k"] == 6
    (project.directory / "report.html").write_text("mine")
    with pytest.raises(findk.UserError, match="did not write"):
        result.save(project.directory)


def test_the_example_in_the_docs_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").symlink_to(ROOT / "data")
    code = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL)
    exec("\n".join(code), names := {})
    assert names["frame"]["found"].nunique() == len(Project(tmp_path).read_table("themes.csv"))
