"""SPSS and Stata files are read with their labels."""

import time
from datetime import date
from functools import partial

import pandas as pd
import pyreadstat
import pytest

from helpers.ingest import TEXTS


@pytest.mark.parametrize("name", ["a.sav", "a.zsav", "a.dta"])
def test_value_and_variable_labels_are_applied(read_file, tmp_path, name):
    texts = [f"{text} Très tard. " * 9 + "." for text in TEXTS]
    frame = pd.DataFrame({"id": range(12), "sex": [1, 2, 9, None] * 3, "q7": texts})
    frame["day"] = date(2024, 3, 1)
    write = (
        pyreadstat.write_dta
        if "dta" in name
        else partial(pyreadstat.write_sav, compress="z" in name)
    )
    labels = {"sex": {1: "Woman", 2: "Man"}}
    write(frame, tmp_path / name, column_labels={"q7": "Why?"}, variable_value_labels=labels)
    actual = read_file(name)
    assert (actual["text"], actual["id"][:2]) == (texts, ["0", "1"])
    assert actual["columns"] == {"sex": ["Woman", "Man", "9", ""] * 3, "day": ["2024-03-01"] * 12}
    assert read_file(name, text_column="why?")["text_column"] == ["q7"]


SPSS_DAY = (date(2024, 4, 1) - date(1582, 10, 14)).days * 86_400
STATA_DAY = (date(2024, 4, 1) - date(1960, 1, 1)).days


@pytest.mark.parametrize(
    ("display_format", "value", "expected"),
    [
        *[(name, SPSS_DAY, "2024-04-01") for name in ("MOYR8", "QYR8", "WKYR10", "ADATE10")],
        ("DATETIME20", SPSS_DAY + 3661, "2024-04-01 01:01:01"),
        ("TIME8", 3661, "01:01:01"),
        ("%tm", 64 * 12 + 3, "2024-04-01"),
        ("%tmMon_CCYY", -1, "1959-12-01"),
        ("%-tq", 64 * 4 + 1, "2024-04-01"),
        ("%th", 64 * 2 + 1, "2024-07-01"),
        ("%tw", 64 * 52 + 13, "2024-04-01"),
        ("%ty", 2024, "2024"),
        ("%tdDD/NN/CCYY", STATA_DAY, "2024-04-01"),
        ("%tcCCYY.NN.DD_HH:MM", STATA_DAY * 86_400_000 + 60_000, "2024-04-01 00:01:00"),
        ("%tcHH:MM", 60_000, "00:01:00"),
        ("%td", 99_999_999, "99999999"),
    ],
)
def test_date_formats_are_converted(read_file, tmp_path, display_format, value, expected):
    is_stata = display_format.startswith("%")
    name, write = ("a.dta", pyreadstat.write_dta) if is_stata else ("a.sav", pyreadstat.write_sav)
    frame = pd.DataFrame({"text": TEXTS[:2], "sent": [value, None]})
    write(frame, tmp_path / name, variable_format={"sent": display_format})
    assert read_file(name)["columns"]["sent"] == [expected, ""]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Посылка", "windows-1251"), ("Très", "latin-1"), ("택배", "euc_kr"), ("荷物", "shift_jis")],
)
@pytest.mark.parametrize("name", ["a.sav", "a.dta"])
def test_encoding_overrides_declared_one(read_file, tmp_path, name, text, encoding):
    write = partial(pyreadstat.write_dta, version=12) if "dta" in name else pyreadstat.write_sav
    encoded = text.encode(encoding)
    placeholder = "x" * len(encoded)
    write(pd.DataFrame({"text": [placeholder]}), tmp_path / name)
    data = (tmp_path / name).read_bytes().replace(placeholder.encode(), encoded)
    assert read_file(name, data, encoding=encoding)["text"] == [text]


def test_time_is_linear_in_labelled_columns(read_file, tmp_path):
    def measure_seconds(column_count):
        names = [f"q{i}" for i in range(column_count)]
        frame = pd.DataFrame({"text": TEXTS} | dict.fromkeys(names, [1, 2] * 6))
        labels = dict.fromkeys(names, {1: "Yes"})
        pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels=labels)
        start = time.process_time()
        assert read_file("a.sav", text_column="text")["columns"][names[-1]] == ["Yes", "2"] * 6
        return time.process_time() - start

    assert measure_seconds(800) < 24 * measure_seconds(100) + 1
