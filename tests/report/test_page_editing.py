"""Editing themes in the report, and returning the edits to the pipeline."""

from contextlib import chdir

import pandas as pd
import yaml

import findk
from helpers.browser import wait_until
from helpers.survey import (
    apply_every_edit_type,
    build_survey,
    filter_assignments,
    find_theme_by_term,
    fit_survey,
    get_assignments,
    get_theme_sizes,
)


def test_edits_update_sizes_survive_reload_and_undo(page, result):
    apply_every_edit_type(page, result)
    edited, before = page.get_theme_sizes(), get_theme_sizes(result)
    moved = filter_assignments(result, "pothole")
    assert edited["Löcher"] >= len(moved) + 1 + 29 + 2
    assert edited['=Books, "all"'] == before[find_theme_by_term(result, "library")]
    assert len(edited) == len(before) + 1
    page.reload()
    assert page.get_theme_sizes() == edited
    page.click_button("reset")
    assert page.get_theme_sizes() == before
    page.click_button("undo")
    assert page.get_theme_sizes() == edited
    for _ in range(7):
        page.click_button("undo")
    assert page.get_theme_sizes() == before
    assert not page.find_element("#edit-bar").is_displayed()


def test_downloaded_codebook_reproduces_themes(open_report, page, result, tmp_path):
    apply_every_edit_type(page, result)
    expected, edited = page.read_assignments(), page.get_theme_sizes()
    codebook = page.download_file(tmp_path)
    cells = pd.read_csv(codebook, dtype=str, keep_default_na=False).stack()
    assert not cells.str.match(r"\s*[=+\-@]").any()
    with chdir(tmp_path):
        rerun_result = eval(page.get_text("dialog pre"), {"findk": findk, "data": build_survey()})
    assert get_assignments(rerun_result) == expected
    assert get_theme_sizes(rerun_result) == edited
    assert rerun_result.themes.set_index("theme")["parent"]['=Books, "all"'] == "@Leisure"
    rerun_page = open_report(rerun_result)  # which has none of the first report's edits
    assert rerun_page.get_theme_sizes() == edited
    assert rerun_page.get_texts("#edit-bar *, #unapplied-edits *") == []


def test_passages_show_in_context_and_move_individually(open_report, tmp_path):
    frame = build_survey().iloc[::3]
    frame.loc[0, "text"] = (
        "😀😀 Our bin was missed. The zebra road has potholes. The library is shut."
    )
    result = fit_survey(frame, id_column="id", unit="sentence")
    page = open_report(result)
    assert page.get_theme_sizes() == get_theme_sizes(result)
    assert page.read_assignments() == get_assignments(result)
    page.click_button("close")
    assert page.search_texts("zebra road potholes").startswith("Found in 1 sentence in 1 record")
    assert page.get_text("#record-panel .passage") == "The zebra road has potholes."
    assert page.get_text("#record-panel .text") == frame.loc[0, "text"]
    page.click_button("move-0")
    page.submit_dialog("A new theme…", name="Zebras")
    rerun_result = fit_survey(
        frame, id_column="id", unit="sentence", codebook=str(page.download_file(tmp_path))
    )
    assert get_theme_sizes(rerun_result) == page.get_theme_sizes()
    moved = rerun_result.passages.query("theme == 'Zebras'")
    assert list(moved["text"]) == ["The zebra road has potholes."]


def test_codebook_diagnostics_and_manual_download(open_report, tmp_path):
    frame = build_survey()
    examples = frame.query("label not in ('', 'library')").groupby("label").head(6)
    rows = [*zip(examples["label"], examples["text"], strict=True), ("Opera", "")]
    rows += [("parks", "Last month a swing in the park broke")]
    pd.DataFrame(rows, columns=["theme", "text"]).to_csv(
        codebook_path := tmp_path / "scheme.csv", index=False
    )
    result = fit_survey(frame, id_column="id", codebook=str(codebook_path))
    page, uncertain_texts = open_report(result), list(result.to_code["text"])
    assert page.get_theme_sizes() == get_theme_sizes(result)
    assert page.get_text("#agreement") == f"{result.summary['codebook']['agreement']:.0%}"
    assert len(page.get_texts(".agreement tbody tr")) == len(result.themes)
    assert any("Library" in name for name in page.get_texts("#candidates b"))
    page.click_button("unassigned")
    assert page.get_listed_ids() == list(
        result.assignments.query("theme.isna() and reason == ''")["id"]
    )
    page.click_button("uncertain")
    assert page.get_listed_ids() == list(result.to_code["id"])
    page.click_button("move-0")
    page.submit_dialog("Opera")
    page.download_file(tmp_path)
    page.click_button("download-manual")
    wait_until((manual_path := tmp_path / "codebook-by-hand.csv").exists)
    actual = pd.read_csv(manual_path)
    assert "['scheme.csv', 'codebook-by-hand.csv']" in page.get_text("dialog pre")
    expected = {*rows[:-2], ("Opera", uncertain_texts[0])}
    assert set(zip(actual["theme"], actual["text"], strict=True)) == expected


def test_report_without_texts_returns_edits_as_setting(open_report):
    result = fit_survey(build_survey(), report={"include_text": False})
    page = open_report(result)
    assert page.get_texts("#search, .example") == []
    page.open_theme(find_theme_by_term(result, "boiler"))
    page.click_button("merge")
    page.submit_dialog(find_theme_by_term(result, "library"))
    page.click_button("rename")
    page.submit_dialog(name='Indoors: "all"')
    page.click_button("download")
    report = yaml.safe_load(page.get_text("dialog pre"))["report"] | {"include_text": False}
    rerun = fit_survey(build_survey(), report=report)
    assert get_theme_sizes(rerun) == page.get_theme_sizes()
    assert open_report(rerun).get_texts("#edit-bar *, #unapplied-edits *") == []


def test_download_adds_to_earlier_codebook_and_renames_its_examples(open_report, tmp_path):
    frame = build_survey()
    examples = frame.query("label != ''").groupby("label").head(6)
    first, second, third = examples["label"].unique()[:3]
    external = {first: "An external swing", second: "An external bin", third: "An external book"}
    rows = [*zip(examples["label"], examples["text"], strict=True), *external.items()]
    earlier = pd.DataFrame(rows, columns=["theme", "text"]).assign(parent="Council")
    earlier.to_csv(tmp_path / "codebook.csv", index=False)
    page = open_report(fit_survey(frame, id_column="id", codebook=str(tmp_path / "codebook.csv")))
    assert "external" not in page.read_embedded_data()
    page.open_theme(first)
    page.click_button("merge")
    page.submit_dialog(second)
    page.click_button("rename")
    page.submit_dialog(name="=Merged", parent="Outdoors")
    page.open_theme(third)
    page.click_button("rename")
    page.submit_dialog(parent="")
    edited = page.get_theme_sizes()
    assert "external" not in page.download_file(tmp_path, "codebook-2.csv").read_text()
    with chdir(tmp_path):
        rerun = eval(page.get_text("dialog pre"), {"findk": findk, "data": frame})
    assert get_theme_sizes(rerun) == edited
    themes = rerun.themes.set_index("theme")
    assert list(themes["parent"].fillna("")[["=Merged", third]]) == ["Outdoors", ""]
    assert list(rerun.assign(list(external.values()))["theme"]) == ["=Merged", "=Merged", third]
    assert open_report(rerun).get_texts("#edit-bar *, #unapplied-edits *") == []
