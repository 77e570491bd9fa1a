"""Time each scenario at one input size and at ten times that. See docs/performance.md.

envs/run python benchmarks/growth.py [SCENARIO ...]

Times are of fit_titles processes. Memory is the peak of the largest job, as its log gives it.
"""

import re
import shutil
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from corpora import read_corpus_frame
from exports import WRITERS
from speed import SNAKEFILE, measure_command

sys.path[:0] = [str(SNAKEFILE.parent / "tests"), str(SNAKEFILE.parent / "scripts")]

Cost = tuple[float, int]  # seconds and megabytes
ARTICLES_PER_DOCUMENT = 20


def read_titles(count: int, start: int = 0) -> pd.DataFrame:
    return read_corpus_frame("million")[["text"]][start : start + count]


def run_pipeline(directory: Path, *targets: str, **settings: object) -> Cost:
    shutil.rmtree(logs := directory / "results" / "logs", ignore_errors=True)
    config = [f"{key}={value}" for key, value in ({"input": "texts.csv"} | settings).items()]
    command = ["snakemake", *targets, "--cores", 8, "-s", SNAKEFILE, "--config", *config]
    seconds = measure_command(command, str(directory), measure_memory=False)
    peaks = re.findall(r"(\d+) MB\.", " ".join(log.read_text() for log in logs.iterdir()))
    return seconds, max(map(int, peaks))


def fit_texts(directory: Path, texts: pd.DataFrame, **settings: object) -> Cost:
    texts.to_csv(directory / "texts.csv", index=False)
    return run_pipeline(directory, **settings)


def fit_titles(directory: Path, count: int, meaning: str = "auto") -> Cost:
    return fit_texts(directory, read_titles(count), meaning=meaning)


def fit_sentences(directory: Path, count: int) -> Cost:
    articles = read_corpus_frame("bbc")["text"][: count * ARTICLES_PER_DOCUMENT].reset_index(
        drop=True
    )
    documents = articles.groupby(articles.index // ARTICLES_PER_DOCUMENT).agg("\n\n".join)
    return fit_texts(directory, documents.to_frame(), unit="sentence")


def apply_codebook(directory: Path, count: int) -> Cost:
    """The codebook has every record and `count` other texts, and a theme per 100 records."""
    fit_titles(directory, count, "none")
    rows = read_titles(2 * count)
    rows["theme"] = [f"theme {index}" for index in rows["text"].rank().astype(int) // 201]
    rows.to_csv(directory / "codebook.csv", index=False)
    return run_pipeline(directory, meaning="none", codebook="codebook.csv")


def assign_texts(directory: Path, count: int, meaning: str) -> Cost:
    fit_titles(directory, 2500, meaning)
    read_titles(count, start=2500).to_csv(directory / "new.csv", index=False)
    return run_pipeline(directory, "assign", meaning=meaning, new_input="new.csv")


def export_workbook(directory: Path, count: int) -> Cost:
    fit_titles(directory, count, "none")
    return run_pipeline(directory, "workbook", meaning="none")


def open_report(directory: Path, count: int, include_search: bool) -> Cost:
    """In Chromium; the memory is that of the page's script."""
    from helpers.browser import ReportPage, start_browser

    fit_texts(
        directory,
        read_titles(count).assign(text=lambda rows: (rows["text"] + " ") * 4),
        meaning="none",
    )
    with start_browser() as browser:
        browser.get("about:blank")
        start_time, page = time.perf_counter(), ReportPage(browser, directory / "results")
        if include_search:
            start_time = time.perf_counter()
            browser.find_element("id", "search").send_keys("file")
            assert browser.find_element("id", "result-count").text.startswith("Found in")
        return time.perf_counter() - start_time, page.run_script(
            "return performance.memory.usedJSHeapSize"
        ) >> 20


def ingest_format(directory: Path, count: int, name: str) -> Cost:
    WRITERS[name]([" ".join(text.split()) for text in read_titles(count)["text"]], directory / name)
    return run_pipeline(directory, "ingest", input=name)


SCENARIOS: dict[str, tuple[Callable[[Path, int], Cost], int]] = {
    "meaning": (fit_titles, 2500),
    "words": (partial(fit_titles, meaning="none"), 10_000),
    "sentences": (fit_sentences, 5),
    "codebook": (apply_codebook, 10_000),
    "assign": (partial(assign_texts, meaning="auto"), 2500),
    "assign-words": (partial(assign_texts, meaning="none"), 10_000),
    "workbook": (export_workbook, 10_000),
    "open": (partial(open_report, include_search=False), 15_000),
    "search": (partial(open_report, include_search=True), 15_000),
    **{name: (partial(ingest_format, name=name), 10_000) for name in WRITERS},
}


def main() -> None:
    for name in sys.argv[1:] or SCENARIOS:
        run_scenario, base_count = SCENARIOS[name]
        print(f"{name:16}", end="")
        for count in (base_count, 10 * base_count):
            with TemporaryDirectory() as directory:
                seconds, megabytes = run_scenario(Path(directory), count)
            print(f"{count:9,}: {seconds:5.1f} s {megabytes:5} MB", end="", flush=True)
        print()


if __name__ == "__main__":
    main()
