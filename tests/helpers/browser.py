"""Drive the report in a headless browser."""

import gzip
import json
import os
import shutil
import time
from base64 import b64decode

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.select import Select

CHROMIUM_PATH, DRIVER_PATH = shutil.which("chromium"), shutil.which("chromedriver")
CHROMIUM_FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--window-size=1300,900"),
]


def start_browser():
    if not (CHROMIUM_PATH and DRIVER_PATH):
        pytest.skip("needs Chromium and its driver")
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM_PATH
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    for flag in CHROMIUM_FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    return webdriver.Chrome(options, Service(DRIVER_PATH))


def wait_until(condition, timeout=60):
    """Poll `condition` until it returns a true value, for at most `timeout` seconds."""
    deadline = time.monotonic() + timeout
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"condition still false after {timeout} s")
        time.sleep(0.02)


class ReportPage:
    """Page object for the report.html in `output_directory`, opened as a file."""

    def __init__(self, driver, output_directory):
        self.driver, self.run_script = driver, driver.execute_script
        self.url = (output_directory / "report.html").as_uri()
        driver.get("about:blank")
        driver.get(self.url)
        self.wait_until_ready()

    def wait_until_ready(self):
        wait_until(lambda: self.run_script("return 'ready' in document.body.dataset"))

    def reload(self):
        self.driver.refresh()
        self.wait_until_ready()

    def collect_errors(self):
        """Return the console messages, and the URLs requested other than the page's own."""
        log = self.driver.get_log("performance")
        events = [json.loads(entry["message"])["message"] for entry in log]
        requests = [
            event["params"] for event in events if event["method"] == "Network.requestWillBeSent"
        ]
        urls = {
            params["request"]["url"] for params in requests if params["documentURL"] == self.url
        }
        return [*self.driver.get_log("browser"), *(urls - {self.url})]

    def find_element(self, selector):
        element = self.driver.find_element("css selector", selector)
        self.run_script("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def get_texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.run_script(script, selector)

    def get_text(self, selector):
        (text,) = self.get_texts(selector)
        return text

    def click_button(self, focus_key):
        self.find_element(f'[data-key="{focus_key}"]').click()

    def set_input(self, selector, value):
        script = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))"
        self.run_script(script, self.find_element(selector), value)

    def search_texts(self, query):
        """Search for `query`, and return the line that counts the results."""
        self.set_input("#search", query)
        return self.get_text("#result-count")

    def get_listed_ids(self):
        """Scroll through the record panel, and return the ids that it lists."""
        script = """const chunk = document.querySelector('.passage-list:empty');
            chunk?.scrollIntoView(); return !chunk"""
        wait_until(lambda: self.run_script(script))
        return self.get_texts("#record-panel .id")

    def submit_dialog(self, option=None, **fields):
        if option:
            Select(self.find_element("dialog select")).select_by_visible_text(option)
        for name, value in fields.items():
            self.set_input(f"dialog [name={name}]", value)
        self.find_element("dialog [type=submit]").click()

    def get_theme_sizes(self):
        names, sizes = self.get_texts(".theme .name > bdi"), self.get_texts(".theme .size")
        return {name: int(size.replace(",", "")) for name, size in zip(names, sizes, strict=True)}

    def open_theme(self, name):
        index = self.get_texts(".theme .name > bdi").index(name)
        self.run_script("document.querySelectorAll('.theme-header')[arguments[0]].click()", index)

    def read_assignments(self):
        """Open every theme, and return the set of themes of each listed record, by id."""
        assignments = {}
        for theme in self.get_theme_sizes():
            self.open_theme(theme)
            for record_id in self.get_listed_ids():
                assignments.setdefault(record_id, set()).add(theme)
        return assignments

    def read_embedded_data(self):
        records = gzip.decompress(b64decode(self.get_text("#records"))).decode()
        return self.get_text("#report-data") + records

    def download_file(self, directory, file_name="codebook.csv", focus_key=None):
        """Click a download button, by default the codebook's, and return the file's path."""
        behavior = {"behavior": "allow", "downloadPath": str(directory)}
        self.driver.execute_cdp_cmd("Browser.setDownloadBehavior", behavior)
        default_key = "download" if self.get_texts("[data-key=download]") else "download-unedited"
        self.click_button(focus_key or default_key)
        wait_until((directory / file_name).exists)
        return directory / file_name

    def set_viewport(self, width, height):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 700}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.reload()
