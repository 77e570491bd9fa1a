import json
import shutil

import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import findk
from findk.embedding.hub import locate_model
from helpers.pipeline import ROOT, SHARED, Project, needs_shared, read_sample

NEW_TEXTS = """text
The recycling bin was not emptied on collection day.
Can I renew my library books online?
Quarks and gluons obey chromodynamics.
Photosynthesis converts sunlight via chlorophyll molecules inside leaves every week.
"""


def test_new_texts_join_their_clusters_without_a_refit(project):
    (project.directory / "new.csv").write_text(NEW_TEXTS)
    before, old = project.read_tables(), project.read_table("assignments.csv")
    for settings in ({}, {"input": "null"}):
        assert set(project.run("assign", new_input="new.csv", **settings).jobs) == {"assign"}
        new = project.read_table("new_assignments.csv")
        themes = old.groupby("cluster")["text"].agg(" ".join).str.lower()
        expected = [themes.str.count(word).idxmax() for word in ("recycling", "library")]
        assert list(new["cluster"][:2]) == expected
        assert list(new["fits_none"]) == [False, False, True, True]
        assert list(new.columns[:3]) == ["id", "cluster", "silhouette"]
    assert project.read_tables() == before


def test_assign_needs_its_input(project):
    assert "new_input=FILE" in project.expect_failure("assign")


def test_a_model_of_format_1_opens_and_a_newer_one_is_refused(tmp_path):
    project = Project.create(tmp_path, input=None, new_input="new.csv")
    (tmp_path / "new.csv").write_text(NEW_TEXTS)
    model = shutil.copytree(ROOT / "tests" / "models" / "1", project.results / "model")
    project.run("assign")
    new = project.read_table("new_assignments.csv")
    assert "bin" in new["theme"][0]
    assert "library" in new["cluster_name"][1]
    # As findk 0.1.0 gives them.
    assert list(new["silhouette"].dropna()) == pytest.approx([0.742274, 0.822949, 0.373944], 1e-5)
    assert list(new["fit"].dropna()) == [1, 0.99, 0]
    metadata = json.loads((model / "model.json").read_text())
    (model / "model.json").write_text(json.dumps(metadata | {"format_version": 99}))
    assert "Upgrade findk" in project.expect_failure("assign")


def test_a_model_of_format_2_keeps_its_codebook_and_unit(tmp_path):
    project = Project.create(tmp_path, input=None, new_input="new.csv")
    both = "The swings in the playground are broken. Can I renew my library books online?"
    (tmp_path / "new.csv").write_text(f"{NEW_TEXTS}{both}\n")
    shutil.copytree(ROOT / "tests" / "models" / "2", project.results / "model")
    project.run("assign")
    new = project.read_table("new_assignments.csv").astype(object).fillna("")
    assert list(new["themes"]) == ["bins and recycling", "library", "", "", "library | parks"]
    assert list(new["parent"]) == ["Outdoors", "", "", "", "Outdoors"]


def test_meaning_places_new_words_and_a_saved_model_needs_its_weights(tmp_path):
    texts = read_sample()["text"]
    result = findk.fit(texts, k_min=6, k_max=6, codebook=read_sample()[:100])
    result.save(tmp_path / "results")
    (tmp_path / "new.csv").write_text(f"{NEW_TEXTS}Trash collectors never came.\n")
    project = Project.create(tmp_path, input=None, new_input="new.csv")
    project.run("assign")
    new = project.read_table("new_assignments.csv").astype(object).fillna("")
    assert list(new["theme"]) == ["bins and recycling", "library", "", "", "bins and recycling"]
    assert (result.assign(texts)["cluster"] == result.assignments["cluster"]).mean() > 0.97

    saved = b"".join(file.read_bytes() for file in (project.results / "model").iterdir())
    assert not any(text[:30].encode() in saved for text in texts)
    metadata = json.loads((file := project.results / "model" / "model.json").read_text())
    directory = locate_model(metadata["meaning"]["name"], download=False).directory
    metadata["meaning"] |= {"name": "./moved/away", "revision": None}
    file.write_text(json.dumps(metadata))
    assert "needs the model of meaning './moved/away'" in project.expect_failure("assign")
    project.run("assign", meaning=str(directory))
    assert project.read_table("new_assignments.csv").astype(object).fillna("").equals(new)


@needs_shared
def test_queries_that_are_not_about_money_fit_none_of_a_bank():
    bank, queries = (
        pd.read_csv(SHARED / "corpora" / "field" / f"{name}.csv.gz")
        for name in ("bank_intents", "assistant_domains")
    )
    result = findk.fit(bank["text"][:1000], k_min=20, k_max=20)
    others = queries.query("label not in ('banking', 'credit_cards')")["text"][:300]
    assert result.assign(others)["fits_none"].mean() >= 0.95
    assert result.assign(bank["text"][1000:1500])["fits_none"].mean() <= 0.05


@needs_shared
def test_half_of_bbc_places_the_other_half_and_itself(tmp_path):
    bbc = pd.read_csv(SHARED / "corpora" / "bbc.csv.gz").sample(frac=1, random_state=0)
    project, half = Project.create(tmp_path, k_max=5, new_input="all.csv"), len(bbc) // 2
    bbc[:half].to_csv(tmp_path / "texts.csv", index=False)
    bbc.to_csv(tmp_path / "all.csv", index=False)
    project.run("assign")
    new = project.read_table("new_assignments.csv")
    assert (
        new["cluster"][:half] == project.read_table("assignments.csv")["cluster"]
    ).mean() >= 0.97
    assert adjusted_rand_score(new["label"][half:], new["cluster"][half:]) >= 0.85
    assert new["fits_none"][half:].mean() < 0.08
