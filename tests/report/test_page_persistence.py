"""Edits in the report after a rerun."""

import pandas as pd
import pytest

import findk
from helpers.survey import (
    apply_every_edit_type,
    build_survey,
    filter_assignments,
    find_theme_by_term,
    fit_survey,
    get_assignments,
    get_theme_sizes,
)


def test_edits_survive_other_report_settings(open_report, page, result):
    apply_every_edit_type(page, result)
    expected = page.read_assignments()
    keys = result.clusters.set_index("name")["key"]
    names = {keys[find_theme_by_term(result, "council tax")]: "Money"}
    rerun = open_report(fit_survey(build_survey(), id_column="id", report={"title": "Other"}))
    assert rerun.read_assignments() == expected
    assert rerun.get_texts("#unapplied-edits *") == []
    expected_sizes = rerun.get_theme_sizes()
    expected_sizes["Money"] = expected_sizes.pop(find_theme_by_term(result, "council tax"))
    assert (
        open_report(fit_survey(build_survey(), report={"names": names})).get_theme_sizes()
        == expected_sizes
    )


def test_report_without_texts_applies_renames_and_keeps_moves(
    open_report, page, result, output_directory, tmp_path
):
    apply_every_edit_type(page, result)
    expected = page.get_theme_sizes()
    rerun = open_report(fit_survey(build_survey(), report={"include_text": False}))
    assert rerun.get_text("#edit-bar b") == "2 edits"
    assert rerun.get_text("#unapplied-edits b").startswith("5 edits")
    assert (
        rerun.get_theme_sizes()['=Books, "all"']
        == get_theme_sizes(result)[find_theme_by_term(result, "library")]
    )
    assert (
        "Löcher" in rerun.download_file(tmp_path, "edits.txt", "download-unapplied-0").read_text()
    )
    rerun.reload()
    rerun.open_theme('=Books, "all"')
    rerun.click_button("rename")
    rerun.submit_dialog(name="Books")
    expected["Books"] = expected.pop('=Books, "all"')
    assert open_report(output_directory).get_theme_sizes() == expected


@pytest.mark.parametrize(("first_row", "settings"), [(0, {"k_final": 8, "seed": 5}), (40, {})])
def test_inapplicable_edits_download_and_stay_until_discarded(
    open_report, page, result, output_directory, tmp_path, first_row, settings
):
    apply_every_edit_type(page, result)
    expected, edited = page.read_assignments(), page.get_theme_sizes()
    frame = build_survey()[first_row:]
    changed = fit_survey(frame, id_column="id", **settings)
    rerun = open_report(changed)
    assert rerun.get_theme_sizes() == get_theme_sizes(changed)
    assert rerun.get_text("#unapplied-edits b").startswith("7 edits")
    codebook = rerun.download_file(tmp_path, focus_key="download-unapplied-0")
    assert set(pd.read_csv(codebook)["text"]) & set(build_survey()["text"]) <= set(frame["text"])
    actual = get_assignments(fit_survey(frame, id_column="id", codebook=str(codebook)))
    assert actual == {id_: expected[id_] for id_ in frame["id"] if id_ in expected}
    assert open_report(output_directory).get_theme_sizes() == edited
    rerun = open_report(changed)
    rerun.click_button("discard-unapplied-0")
    rerun.submit_dialog()
    assert rerun.get_texts("#unapplied-edits *") == []
    assert rerun.run_script("return localStorage.length") == 0


def test_edits_of_codebook_themes_survive_another_k(open_report):
    examples = build_survey().query("label != ''").groupby("label").head(6)
    codebook = examples[["label", "text"]].rename(columns={"label": "theme"})
    page = open_report(fit_survey(build_survey(), id_column="id", codebook=codebook))
    page.search_texts("pothole")
    moved = page.get_listed_ids()
    page.click_button("move-all")
    page.submit_dialog("A new theme…", name="Holes")
    page.open_theme("parks")
    page.click_button("rename")
    page.submit_dialog(name="Green")
    rerun = open_report(
        fit_survey(build_survey(), id_column="id", codebook=codebook, k_final=8, seed=5)
    )
    assert "Green" in rerun.get_theme_sizes()
    assert "parks" not in rerun.get_theme_sizes()
    rerun.open_theme("Holes")
    assert sorted(rerun.get_listed_ids()) == sorted(moved)


def test_unrelated_report_shows_no_edits_and_storage_holds_no_text(open_report, tmp_path):
    result = fit_survey(build_survey())
    result.save(directory := tmp_path / "shared")
    apply_every_edit_type(page := open_report(directory), result)
    stored = page.run_script("return JSON.stringify(localStorage)")
    assert not any(text in stored for text in filter_assignments(result, "pothole")["text"])
    texts = ["red apple", "green apple", "blue car", "fast car", "N/A", "red car", "blue apple"]
    findk.fit(pd.DataFrame({"text": texts}), text_column="text", meaning="none").save(directory)
    unrelated = open_report(directory)
    assert unrelated.get_texts("#edit-bar *, #unapplied-edits *") == []
    assert unrelated.run_script("return localStorage.length") == 1
