"""Examples match their texts after a round trip through a spreadsheet."""

import pandas as pd
import pytest

from helpers.codebooks import SAMPLE, build_codebook, fit_themes

LONG_TEXT = " ".join(SAMPLE["text"])[:34_000]
EDGE_CASE_TEXTS = [
    *("=the bins were not emptied", "- a pothole in the road", "@library is shut", "+44"),
    *("'=an apostrophe of its own", "\ta tab before the park", "  spaces round a leak  "),
    *("two\r\nlines on tax", "a bell\x07 in the park", "N/A", "the", "???", "😀" * 17_000 + "bins"),
    *(LONG_TEXT, "Another start. " + LONG_TEXT),
]


def read_csv_as_strings(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False, encoding="utf-8-sig")


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_edits_survive_a_spreadsheet_round_trip(tmp_path, suffix):
    texts = [*SAMPLE["text"], *EDGE_CASE_TEXTS]
    fit_themes(texts).save(tmp_path)
    sheet = read_csv_as_strings(tmp_path / "assignments.csv")
    assert sheet["text"][len(SAMPLE)].startswith("'=")
    sheet.loc[len(SAMPLE) :, "theme"] = [f"'-odd {index}" for index in range(len(EDGE_CASE_TEXTS))]
    sheet.loc[len(SAMPLE) :, "parent"] = "'=odd"
    cells = sheet["text"].str.replace("\r\n", "\n").str.replace("\x07", "").str.rstrip()
    sheet["text"] = [
        cell.encode("utf-16-le")[:65_534].decode("utf-16-le", "ignore") for cell in cells
    ]
    sheet, path = sheet.sample(frac=1, random_state=0), tmp_path / f"edited.{suffix}"
    getattr(sheet, f"to_{suffix.replace('xlsx', 'excel')}")(path, index=False)

    actual = fit_themes(texts, codebook=path).assignments
    assert list(actual["theme"]) == list(sheet.sort_index()["theme"].str.removeprefix("'"))
    assert set(actual["parent"][len(SAMPLE) :]) == {"=odd"}
    excluded = actual[actual["text"].isin(["N/A", "the", "???"])]
    assert excluded["cluster"].isna().all()
    assert (excluded["reason"] != "").all()


@pytest.mark.parametrize("unit", ["text", "sentence"])
def test_edits_survive_a_lossy_code_page(tmp_path, unit):
    edge_cases = [
        "The bins smell 🤢",
        "Dziękuję for the café",
        "Is the park open?",
        "Is the park open😀",
    ]
    texts = [*SAMPLE["text"], *edge_cases, "图书馆", "公园"]
    rows = build_codebook(
        *zip("ABCDE", [*edge_cases[:3], "The park is shut??", "公园"], strict=True)
    )
    rows.to_csv(
        tmp_path / "codebook.csv", sep=";", encoding="cp1252", errors="replace", index=False
    )
    result = fit_themes(texts, codebook=tmp_path / "codebook.csv", unit=unit, language="en")
    assert list(result.assignments["theme"][len(SAMPLE) :][:3]) == ["A", "B", "C"]
    assert result.summary["codebook"]["listed"] == 3
    assert "in place of letters in 1 text" in str(result.summary["warnings"])


def test_text_in_several_rows_gets_every_theme():
    texts = [*SAMPLE["text"], SAMPLE["text"][0]]
    rows = ("A", texts[0]), ("B", texts[0]), ("A | C", texts[1]), ("", texts[2]), ("b", texts[3])
    result = fit_themes(texts, codebook=build_codebook(*rows))
    actual = result.assignments
    theme_sets = actual["themes"].str.split(" | ", regex=False).map(set)
    assert list(theme_sets.iloc[[0, -1, 1, 3]]) == [{"A", "B"}, {"A", "B"}, {"A", "C"}, {"B"}]
    assert list(actual["theme"].iloc[[0, -1]]) == ["A", "B"]
    for theme, size in zip(result.themes["theme"], result.themes["size"], strict=True):
        assert size == sum(theme in theme_set for theme_set in theme_sets)
    assert set(result.assign([texts[1]])["themes"][0].split(" | ")) == {"A", "C"}
