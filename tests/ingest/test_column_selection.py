"""The text and id columns are detected, or taken from the preferred columns."""

from itertools import combinations
from unicodedata import normalize

import pandas as pd
import pytest
import xlsxwriter

from findk.errors import UserError
from findk.ingest.column_selection import PreferredColumns
from findk.ingest.corpus import read_corpus, read_data
from findk.ingest.directory import InputSource, list_input
from findk.settings import ReadSettings
from helpers.ingest import TEXTS, format_lines


def test_abstract_outranks_longer_references(read_file):
    citations = "Lee A., Wu I., Growth of coral reefs, Marine Biology, 12, pp. 1-9, (2001); " * 40
    actual = read_file("a.csv", "A,B\n" + format_lines(f'"{citations}{{i}}",{{t}}'), header_row=1)
    assert (actual["text_column"], actual["runner_up"]) == (["B"], "A")


SURVEY = {"ref": [f"R{i}" for i in range(12)], "title": ["Late again"] * 12, "body": TEXTS}


@pytest.mark.parametrize(
    ("preferred_columns", "settings", "expected"),
    [
        (PreferredColumns(["Title"], "REF"), {}, (["title"], "ref")),
        (PreferredColumns(["title"], "missing"), {}, (["title"], None)),
        (PreferredColumns(["title", "missing"], "ref"), {}, (["body"], "ref")),
        (PreferredColumns(["missing"], "missing"), {}, (["body"], None)),
        (PreferredColumns(["title"], "ref"), {"text_column": "body"}, (["body"], "ref")),
        (PreferredColumns(["body"], "ref"), {"id_column": "title"}, (["body"], "title")),
    ],
)
def test_preferred_columns_apply_if_present_and_unset(
    tmp_path, preferred_columns, settings, expected
):
    frame, path = pd.DataFrame(SURVEY), tmp_path / "a.csv"
    frame.to_csv(path, index=False)
    read_settings = ReadSettings(**settings)
    for corpus in (
        read_data(frame, read_settings, preferred_columns),
        read_corpus(InputSource(path), read_settings, preferred_columns=preferred_columns),
    ):
        assert (corpus.metadata["text_column"], corpus.metadata["id_column"]) == expected


def test_preferred_columns_select_sheet(tmp_path):
    path = tmp_path / "a.xlsx"
    with xlsxwriter.Workbook(path) as workbook:
        workbook.add_worksheet("Notes").write_column(0, 0, ["note", *TEXTS])
        workbook.add_worksheet("Answers").write_column(0, 0, ["why", "Price", "Speed"])
    corpus = read_corpus(InputSource(path), ReadSettings(), 1, PreferredColumns(["why"]))
    assert corpus.texts.to_pylist() == ["Price", "Speed"]


def test_missing_configured_column_is_error_despite_preferred_columns():
    with pytest.raises(UserError, match="text_column is 'missing'"):
        read_data(
            pd.DataFrame(SURVEY), ReadSettings(text_column="missing"), PreferredColumns(["body"])
        )


@pytest.mark.parametrize("separator", [";", ", ", "|", " / ", "\n", "；", " - ", " "])
def test_open_question_outranks_multi_select(separator):
    options = [f"I use it for {use}" for use in ("work", "my studies", "the news", "a hobby")]
    options += ["It was a gift from a friend", "There is no other that I know of"]
    choices = [separator.join(chosen) for n in (2, 3, 4) for chosen in combinations(options, n)]
    choices[0] += f"{separator}My son set it up"
    answers = TEXTS[:6] + [""] * (len(choices) - 6)
    frame = pd.DataFrame({"Why do you use it?": choices, "Tell us more": answers})
    assert read_data(frame, ReadSettings()).texts.to_pylist() == answers


def test_preferred_columns_do_not_warn_for_directory(tmp_path):
    for i, text in enumerate(TEXTS[:2]):
        (tmp_path / f"{i}.txt").write_text(text)
    source = list_input(tmp_path, tmp_path / "out")
    corpus = read_corpus(source, ReadSettings(), 1, PreferredColumns(["body"], "ref"))
    assert (corpus.texts.to_pylist(), corpus.metadata["warnings"]) == (TEXTS[:2], [])
    assert (
        "do not apply" in read_corpus(source, ReadSettings(id_column="ref")).metadata["warnings"][0]
    )


@pytest.mark.parametrize(("file_form", "setting_form"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_names_and_filter_values_ignore_unicode_form_and_spacing(file_form, setting_form):
    name, region, value = (
        normalize(file_form, text) for text in ("Réponse\xa0:", "Région  visée", "Côte\u202f d’Or")
    )
    frame = pd.DataFrame({name: TEXTS, region: [value, "Nord"] * 6})
    name, region, value = (
        normalize(setting_form, text) for text in ("Réponse :", "Région visée", "Côte d’Or")
    )
    ingest = {"filter_column": region, "filter_values": [value]}
    corpus = read_data(frame, ReadSettings(text_column=name, ingest=ingest))
    assert corpus.texts.to_pylist() == TEXTS[::2]
    assert corpus.get_column(region, "report.columns").to_pylist() == [frame.iloc[0, 1]] * 6
