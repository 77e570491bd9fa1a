"""The report in a browser: listing, search, comparisons, navigation and layout."""

import io
import re
from base64 import b64decode

import pandas as pd
import pypdfium2
import pytest
from scipy.stats import fisher_exact
from selenium.webdriver import ActionChains

import findk
from helpers.browser import wait_until
from helpers.survey import (
    LONG_TEXT,
    MARKUP_TEXT,
    build_survey,
    filter_assignments,
    find_theme_by_term,
    fit_survey,
    get_theme_sizes,
)


def test_themes_match_table_and_list_every_record(page, result):
    assert page.get_theme_sizes() == get_theme_sizes(result)
    assert set(page.get_texts(".group h2 > bdi")) == set(
        result.themes.query("parent != theme")["parent"]
    ) - {""}
    for theme, rows in result.assignments.groupby("theme"):
        page.open_theme(theme)
        assert sorted(page.get_listed_ids()) == sorted(rows["id"])
    excluded_rows = result.assignments.query("reason != ''")
    page.click_button("excluded")
    assert page.get_listed_ids() == list(excluded_rows["id"])
    assert page.get_texts("#record-panel .badge") == [
        f"set aside: {reason}" for reason in excluded_rows["reason"]
    ]


@pytest.mark.parametrize("word", ["defekt", "bin", "(c++", "n/a", "图书", "xylophone", "pin"])
def test_search_matches_assignments(page, result, word):
    rows = filter_assignments(result, word)
    assert page.search_texts(word) == f"Found in {len(rows)} of {len(result.assignments)} records."
    assert sorted(page.get_listed_ids()) == sorted(rows["id"])
    assert {mark.lower() for mark in page.get_texts("mark")} == {word}


def test_search_folds_text_and_supports_phrases_and_ids(page):
    for query, marks in {
        "mulltonne strasse": ["Mülltonne", "Straße"],
        "defekt don't RUBBISH": ["defekt", "don’t", "ｒｕｂｂｉｓｈ"],
        "“pin”": ["pin"],
        '"图书馆" "abc"': ["图书馆", "图书馆", "abc"],
        '"parks & playgrounds"': ["Parks & playgrounds"],
        '"again no heating"': ["again\nno heating"],
        '"10 out of 10"': ["10 out of 10"],
    }.items():
        assert page.search_texts(query).startswith("Found in 1 of"), query
        assert page.get_texts("mark") == marks
    assert page.search_texts('"1 out of 10"').startswith("Found in 29 of")
    assert page.search_texts("M017").endswith("1 record found by id.")
    assert page.get_listed_ids() == ["m017"]


def test_markup_is_escaped_and_truncated_text_expands(page):
    page.search_texts("(c++")
    assert page.get_text("#record-panel .text") == MARKUP_TEXT
    page.click_button("move-0")
    page.submit_dialog("A new theme…", name="<img src=x>")
    assert page.get_texts("img") == []
    page.search_texts("xylophone")
    assert len(page.get_text("#record-panel .text")) < len(LONG_TEXT) / 2
    page.find_element("#record-panel .expand").click()
    assert page.get_text("#record-panel .text") == LONG_TEXT


def test_page_over_size_limit_reports_omitted_records(open_report):
    result = fit_survey(build_survey()[["text"]].sample(150_100, replace=True, random_state=0))
    page = open_report(result)
    assert page.get_theme_sizes() == get_theme_sizes(result)
    assert "of 150,000 records. Not searched: 100 records" in page.search_texts("xylophone")
    first_theme, second_theme = (
        find_theme_by_term(result, "boiler"),
        find_theme_by_term(result, "library"),
    )
    page.open_theme(first_theme)
    page.click_button("merge")
    page.submit_dialog(second_theme)
    assert (
        page.get_theme_sizes()[second_theme]
        == get_theme_sizes(result)[first_theme] + get_theme_sizes(result)[second_theme]
    )


def test_comparisons_match_table_and_fisher_test(page, result):
    table = result.comparisons.query("column == 'group'")
    counts = table.pivot(index="theme", columns="value", values="records")
    values = page.get_texts(".comparison:first-child thead th")[1:]
    marks = []
    for row, theme in enumerate(page.get_texts(".comparison:first-child tbody th")[:-1], 1):
        cells = page.get_texts(f".comparison:first-child tbody tr:nth-child({row}) td")
        for value, cell in zip(values, cells, strict=True):
            count, rest = counts.loc[theme, value], counts.drop(columns=value)
            assert int(cell.split()[-1]) == count
            contingency_table = [[count, counts[value].sum() - count]]
            contingency_table += [[rest.loc[theme].sum(), rest.drop(theme).sum().sum()]]
            for side, mark in (("greater", "▲"), ("less", "▼")):
                is_significant = (
                    2 * fisher_exact(contingency_table, side).pvalue * counts.size < 0.05
                )
                assert (mark in cell) == is_significant
                marks.append(is_significant)
    assert 0 < sum(marks) < counts.size / 2


def test_peak_range_is_found_and_class_names_are_complete(page, result):
    parks = find_theme_by_term(result, "playground")
    (line,) = (
        text for text in page.get_texts(".comparison:nth-child(2) .findings li") if parks in text
    )
    first, last, count = re.search(r"of (\w+ \d+) to (\w+ \d+) \((\d+) of", line).groups()
    months = result.comparisons.query("column == 'date' and theme == @parks").set_index("value")
    assert months["records"][first:last].sum() == int(count)
    assert set(page.get_texts(".top-values li bdi")) == set(build_survey()["label"]) - {""}


def test_explorer_shows_names_examples_and_sources(page, result, output_directory):
    labels = pd.read_parquet(output_directory / "labels.parquet")
    assert page.get_text("#reason").count(result.summary["reason"]) == 1
    page.find_element("[data-step='1']").click()
    assert list(map(int, page.get_texts("#explorer .size"))) == list(labels["k7"].value_counts())
    shares = pd.crosstab(labels["k7"], labels["k6"], normalize="index")
    for line, (_, row) in zip(page.get_texts("#explorer .sources"), shares.iterrows(), strict=True):
        percentage, name = line.split("; ")[0].split(" from ")
        assert name == result.clusters["name"][row.argmax()]
        assert int(percentage.strip(">%")) == pytest.approx(100 * row.max(), abs=1)
    assert len(page.get_texts("#explorer .example")) >= 7
    page.click_button("explorer-7-2")
    assert sorted(page.get_listed_ids()) == sorted(labels.query("k7 == 3")["id"])


def test_nearest_theme_link_opens_target_repeatedly(page, result):
    target = result.clusters["next_cluster"][0] - 1
    for _ in range(2):
        page.click_button("theme-0")
        page.click_button(f"closest-{target}")
        assert page.get_text("#record-panel-title") == result.clusters["name"][target]


@pytest.mark.parametrize("settings", [{}, {"preset": "notebook", "k_min": 2, "k_max": 2}])
def test_tiny_corpus_with_blank_column_renders(open_report, settings):
    texts = ["red apple", "green apple", "blue car", "fast car"]
    frame = pd.DataFrame({"text": texts, "blank": "", "day": "2024-03-01"})
    report = {"columns": ["blank"], "date_column": "day"}
    result = findk.fit(frame, text_column="text", meaning="none", report=report, **settings)
    assert open_report(result).get_theme_sizes() == get_theme_sizes(result)


def test_history_restores_controls_and_focus_is_preserved(page):
    page.find_element("[data-step='1']").click()
    page.search_texts("library")
    page.click_button("theme-0")
    assert page.run_script("return document.activeElement.id") == "record-panel-title"
    page.get_listed_ids()
    page.click_button("move-60")
    top = page.run_script("return document.querySelector('#record-panel').scrollTop")
    page.submit_dialog()
    assert page.run_script("return document.activeElement.dataset.key") == "move-60"
    assert page.run_script("return document.querySelector('#record-panel').scrollTop") == top > 1000
    page.click_button("close")
    assert page.run_script("return document.activeElement.dataset.key") == "theme-0"
    page.find_element("[data-step='1']").click()
    page.run_script("history.go(-2)")
    wait_until(lambda: page.find_element("#search").get_property("value") == "library")
    page.reload()
    assert page.get_text("#result-count").startswith("Found in")
    assert page.find_element("#search").get_property("value") == "library"
    assert page.find_element("#explorer input").get_property("value") == "3"
    assert page.get_text("#explorer output") == "k = 7"


def test_mobile_layout_shows_themes_first_and_details_below_map(page, result):
    page.set_viewport(360, 700)
    get_rect = "return document.querySelector(arguments[0]).getBoundingClientRect()"
    assert (
        page.run_script(get_rect, "#search")["bottom"]
        < page.run_script(get_rect, ".theme")["bottom"]
        < 450
    )
    page.run_script("for (const node of document.querySelectorAll('details')) node.open = true")
    assert page.run_script("return document.documentElement.scrollWidth") == 360
    ActionChains(page.driver).click(page.find_element("#map-plot text")).perform()
    theme = page.get_text("#map-details .theme-label")
    members = result.assignments.groupby("theme").get_group(theme)["text"]
    assert page.get_text("#map-details .text") in set(members)
    assert (
        page.run_script(get_rect, "#map-details")["top"]
        >= page.run_script(get_rect, "#map-plot")["bottom"]
    )
    page.find_element("#map-details .close").click()
    assert page.get_texts("#map-details .text") == []


def test_print_includes_scores_at_legible_font_size(page, result):
    page.search_texts("library")
    document = pypdfium2.PdfDocument(io.BytesIO(b64decode(page.driver.print_page())))
    text = " ".join(pdf_page.get_textpage().get_text_range() for pdf_page in document)
    assert all(f"{score:.3f}" in text for score in result.silhouettes["score"])
    assert "Found in" not in text
    text_objects = [
        text_object
        for pdf_page in document
        for text_object in pdf_page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_TEXT])
    ]
    assert (
        min(
            text_object.get_font_size() * abs(text_object.get_matrix().a)
            for text_object in text_objects
        )
        > 6
    )
