"""Fixtures of the browser tests."""

import pytest

from helpers.browser import ReportPage, start_browser
from helpers.survey import build_survey, fit_survey


@pytest.fixture(scope="module")
def driver():
    with start_browser() as browser:
        yield browser


@pytest.fixture(scope="session")
def result():
    report = {"columns": ["group"], "date_column": "date", "title": "<img src=x>"}
    return fit_survey(build_survey(), id_column="id", label_column="label", report=report)


@pytest.fixture(scope="session")
def output_directory(result, tmp_path_factory):
    result.save(directory := tmp_path_factory.mktemp("report"))
    return directory


@pytest.fixture
def open_report(driver, tmp_path):
    """Open a result or an output directory. Any console message or request fails the test."""
    pages = []

    def open_page(source):
        directory = source
        if hasattr(source, "save"):
            source.save(directory := tmp_path / f"results{len(pages)}")
        pages.append(ReportPage(driver, directory))
        return pages[-1]

    yield open_page
    driver.execute_script("localStorage.clear()")
    driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert [error for page in pages for error in page.collect_errors()] == []


@pytest.fixture
def page(open_report, output_directory):
    return open_report(output_directory)
