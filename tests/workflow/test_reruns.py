"""A change reruns exactly the stages that it affects."""

import os
import shutil

import pandas as pd
import pytest

from findk.configuration import FIELDS, nest_settings
from helpers.pipeline import ROOT, Project

REPORT = {"report", "publish"}
COMPARE = REPORT | {"compare", "tables"}
CODE = COMPARE | {"code", "model"}
NAMED = CODE | {"figures"}
DESCRIBE = NAMED | {"describe"}
ASSESS = DESCRIBE | {"assess", "layout", "data"}
CHOOSE = ASSESS | {"choose"}
KMEANS = CHOOSE | {"kmeans"}
SPACE = KMEANS | {"space", "chance"}
TFIDF = SPACE | {"tfidf"}
CLEAN = TFIDF | {"clean"}
MEANING = TFIDF | {"fetch_model", "embed"}
SPLIT = CLEAN | MEANING | {"split"}
INGEST = SPLIT | {"ingest"}
SWITCHES = ("placeholders", "lowercase", "punctuation", "digits", "stem")
SWITCHES += ("punctuation_splits", "stop_words", "whitespace")
CHANGES = {
    "input": (str(ROOT / "data" / "README.md"), INGEST),
    "output": ("elsewhere", INGEST),
    "preset": ("notebook", SPLIT),
    "text_column": ("theme", INGEST),
    "id_column": ("date", INGEST),
    "encoding": ("cp1252", INGEST),
    "label_column": ("theme", COMPARE),
    "language": ("no", SPLIT),
    "unit": ("sentence", SPLIT),
    "meaning": ("auto", MEANING),
    "codebook": ("texts.csv", CODE | {"read_codebook"}),
    "clean.non_answers": (["pass"], CLEAN),
    "k_min": (6, CHOOSE),
    "k_max": (5, CHOOSE),
    "k_final": (5, ASSESS),
    "seed": (11, SPACE),
    "new_input": ("texts.csv", set()),
    "reproduces": ({"records": 1}, {"verify"}),
    "ingest.sheet": (2, INGEST),
    "ingest.separator": (";", INGEST),
    "ingest.header_row": (1, INGEST),
    "ingest.header_rows": (2, INGEST),
    "ingest.filter_column": ("group", INGEST),
    "ingest.filter_values": (["a"], INGEST),
    **{f"clean.{name}": (False, CLEAN) for name in SWITCHES},
    "clean.markup": (False, SPLIT),
    "clean.boilerplate": (False, SPLIT),
    "clean.tokenizer": ("sklearn", CLEAN),
    "clean.min_word_length": (3, CLEAN),
    "clean.drop_words": (["bin"], CLEAN),
    "clean.keep_words": (["not"], CLEAN),
    "tfidf.fold_duplicates": (False, TFIDF),
    "tfidf.min_df": (1, TFIDF),
    "tfidf.max_df": (0.4, TFIDF),
    "tfidf.max_features": (100, TFIDF),
    "tfidf.ngram_range": ([1, 2], TFIDF),
    "tfidf.weighting": ("raw", TFIDF),
    "tfidf.keep_empty": (True, TFIDF),
    "space.method": ("none", MEANING),
    "space.neighbours": (8, SPACE),
    "space.sample_size": (1000, SPACE),
    "kmeans.starts": (2, KMEANS),
    "kmeans.dense": (True, KMEANS),
    "kmeans.hartigan": (True, KMEANS),
    "choose.score": ("silhouette", CHOOSE),
    "choose.resamples": (3, ASSESS),
    "describe.top_terms": (3, DESCRIBE),
    "describe.rank_terms": ("centre", DESCRIBE),
    "describe.typical_documents": (2, DESCRIBE),
    "describe.llm": ({"url": "http://127.0.0.1:1", "model": "tiny"}, DESCRIBE | {"llm_names"}),
    "describe.llm_replies": ({"c1234567": {"name": "Bins"}}, DESCRIBE | {"llm_names"}),
    "report.title": ("Mail", REPORT),
    "report.include_text": (False, DESCRIBE),
    "report.columns": (["group"], COMPARE),
    "report.date_column": ("date", COMPARE),
    "report.names": ({"c1234567": "Bins"}, NAMED),
    "bundle.include_corpus": (True, set()),
}


def test_changes_cover_every_setting():
    assert set(CHANGES) == set(FIELDS)


@pytest.mark.parametrize("key", CHANGES)
def test_a_setting_reruns_its_stage_and_those_after(finished_project, key):
    value, expected = CHANGES[key]
    assert set(finished_project.run("--dry-run", **nest_settings({key: value})).jobs) == expected


def test_no_change_a_touch_or_a_move_reruns_nothing(project, tmp_path):
    os.utime(project.directory / "texts.csv")
    assert not project.run().jobs
    assert not Project(project.directory, copy_checkout(tmp_path)).run().jobs


def test_a_larger_range_runs_one_job_and_a_smaller_leaves_no_trace(project):
    before = project.read_tables()
    jobs = project.run(k_max=7).jobs
    assert set(jobs) == KMEANS
    assert jobs["kmeans"] == 1
    assert set(project.run().jobs) == CHOOSE
    assert project.read_tables() == before


def test_a_final_k_outside_the_range_adds_one_job(project):
    assert project.run(k_final=9).jobs["kmeans"] == 1
    assert (project.read_summary()["chosen_k"], project.read_summary()["final_k"]) == (6, 9)
    assert list(project.read_table("clusters.csv")["cluster"]) == list(range(1, 10))
    assert "k9" in pd.read_parquet(project.results / "labels.parquet")


@pytest.mark.parametrize("target", ["all", "results/report.html"])
def test_copied_results_are_current_or_rerun(project, target):
    shutil.rmtree(project.directory / ".snakemake")
    for age, path in enumerate(sorted(project.results.rglob("*"))):
        os.utime(path, (10**9 + age, 10**9 + age))  # as a plain copy leaves them
    assert not project.run(target).jobs
    assert set(project.run(target, "--dry-run", tfidf={"min_df": 3}).jobs) == TFIDF


def test_nested_files_and_word_lists_count_even_if_backdated(tmp_path):
    project = Project.create(tmp_path, input="tree", clean={"drop_words": "words.txt"})
    for number, text in enumerate(pd.read_csv(tmp_path / "texts.csv")["text"][:60]):
        file = tmp_path / "tree" / f"{{{number % 2}}}" / f"{number}.txt"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    words = tmp_path / "words.txt"
    words.write_text("please\n")
    project.run()
    for changed, expected in ((words, CLEAN), (file, INGEST)):
        changed.write_text("council\n")
        os.utime(changed, (0, 0))
        assert set(project.run("--dry-run").jobs) == expected


def copy_checkout(directory):
    ignored = shutil.ignore_patterns(".*", "work", "tests", "__pycache__")
    return shutil.copytree(ROOT, directory / "moved checkout", ignore=ignored)


@pytest.mark.parametrize("file", ["cluster/kmeans.py", "report/templates/report.html"])
def test_edited_code_reruns_every_stage(finished_project, tmp_path, file):
    checkout = copy_checkout(tmp_path)
    with (checkout / "scripts" / "findk" / file).open("a") as source:
        source.write("\n# edited\n")
    assert set(Project(finished_project.directory, checkout).run("--dry-run").jobs) == INGEST


def test_new_library_version_reruns_every_stage(finished_project, tmp_path):
    (installed := tmp_path / "nltk-99.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: nltk\nVersion: 99\n")
    assert set(finished_project.run("--dry-run", env={"PYTHONPATH": str(tmp_path)}).jobs) == INGEST


def test_input_added_to_a_rule_changes_its_fingerprint(finished_project, tmp_path):
    rules = (checkout := copy_checkout(tmp_path)) / "rules" / "report.smk"
    header, _, rest = rules.read_text().partition("use rule stage as layout with:")
    rest = rest.replace("input:", "input:\n        extra=rules.describe.output,", 1)
    rules.write_text(f"{header}use rule stage as layout with:{rest}")
    jobs = Project(finished_project.directory, checkout).run("--dry-run").jobs
    assert set(jobs) == REPORT | {"layout", "figures"}
