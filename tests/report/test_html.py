"""The report's files, without a browser."""

from dataclasses import replace
from xml.etree import ElementTree

import pytest

import findk
from helpers.pipeline import extract_text
from helpers.survey import LONG_TEXT, build_survey, fit_survey

THEME_NAME = "$x$ <b>&图书"


@pytest.fixture(scope="module")
def result():
    return fit_survey(
        build_survey(), report={"date_column": "date"}, clean={"drop_words": ["it's", "a=b"]}
    )


def replace_report_settings(result, **report):
    report_settings = result.settings.report.model_copy(update=report)
    return replace(result, settings=result.settings.model_copy(update={"report": report_settings}))


def render_report(result, directory):
    result.save(directory)
    return extract_text("report.html", (directory / "report.html").read_bytes())


def test_figure_labels_are_svg_text(result, tmp_path):
    replace_report_settings(result, names={result.clusters["key"][0]: THEME_NAME}).save(tmp_path)
    files = (tmp_path / "figures").iterdir()
    svg_texts = {file.stem: "".join(ElementTree.parse(file).getroot().itertext()) for file in files}
    assert THEME_NAME in svg_texts["map"] and THEME_NAME in svg_texts["cluster_silhouettes"]
    for name in ("score", "silhouette", "within_cluster_sum_of_squares"):
        assert "k = 6" in svg_texts[name]
    assert "Jan 2025" in svg_texts["over_time"]


def test_page_without_text_quotes_only_top_terms(result, tmp_path):
    private_words = ["Xylophone", "Mülltonne", "N/A", "out of 10", "a=b"]
    page_with_text = render_report(result, tmp_path / "with")
    assert all(word in page_with_text for word in private_words)
    assert (
        "Northfield" not in page_with_text and "m017" not in page_with_text
    )  # columns that no setting names
    page_without_text = render_report(
        replace_report_settings(result, include_text=False), tmp_path / "without"
    )
    assert [word for word in private_words if word in page_without_text] == []


def test_text_is_embedded_whole_or_not_at_all(result, tmp_path, monkeypatch):
    monkeypatch.setattr("findk.report.payload.MAX_BYTES", len(LONG_TEXT) - 1)
    page = render_report(result, tmp_path)
    assert (
        0 < sum(len(text) for text in build_survey()["text"][:360] if text in page) < len(LONG_TEXT)
    )
    assert "The library is quiet" not in page


def test_the_methods_name_only_languages_that_were_stemmed(tmp_path):
    texts = [
        "图书馆的书很多",
        "图书馆借书方便",
        "道路交通拥堵",
        "道路交通事故",
        "公园很大",
        "公园的树",
    ]
    findk.fit(texts, meaning="none", language="zh", k_max=3).save(tmp_path)
    assert "stemmed" not in (tmp_path / "report.html").read_text()
