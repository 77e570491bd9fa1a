"""Reading codebooks: their parents, errors and warnings."""

import io

import pandas as pd
import pytest

from findk.errors import UserError
from helpers.codebooks import SAMPLE, SMALL_CODEBOOK, build_codebook, fit_themes


def test_stale_default_parents_do_not_conflict():
    baseline = fit_themes()
    sheet, clusters = baseline.assignments.copy(), baseline.clusters.drop_duplicates("parent")
    target, source = clusters["name"][:2]
    sheet.loc[sheet["theme"] == source, "theme"] = f" {target.upper()}"
    moved = sheet.index[~sheet["cluster_name"].isin([target, source])][:3]
    sheet.loc[moved, "theme"] = target
    themes = fit_themes(codebook=sheet).themes.set_index("theme")
    assert len(themes) == 5
    assert themes["size"][target] == clusters["size"][:2].sum() + 3
    assert themes["parent"][target] == clusters["parent"].iloc[0]
    sheet.loc[moved[0], "parent"] = "Mine"
    assert fit_themes(codebook=sheet).themes.set_index("theme")["parent"][target] == "Mine"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("code,text\nA,bins\nB,roads\n", "no column named 'theme', only code, text"),
        ("theme,text\n,bins\n,roads\n", "'theme' is empty"),
        ("theme,text\n", "'theme' is empty"),
        ("", "Cannot read the codebook 'codebook.csv': it is empty. Set codebook"),
        (
            "theme,parent\nA,X\nB,X\n a,Y\nA,x\n",
            r"'A' under .*'X' \(2 rows: 2, 5\) and 'Y' \(1 row: 4",
        ),
        ("theme\n" + "".join(f"t{n}\n" for n in range(1001)), "1,001 themes, past the limit"),
        (None, "does not exist"),
    ],
    ids=range(7),
)
def test_invalid_codebook_raises_a_user_error(tmp_path, content, message):
    if content is not None:
        (tmp_path / "codebook.csv").write_text(content)
    with pytest.raises(UserError, match=message):
        fit_themes(codebook=tmp_path / "codebook.csv")


@pytest.mark.parametrize(
    "content",
    [
        "theme\nBins\nRoads\n",
        " Theme ;Text\nBins;\nRoads;a pothole\n",
        '[{"theme": "Bins"}, {"theme": "Roads", "text": "a pothole"}]',
    ],
)
def test_small_codebooks_are_parsed_in_any_format(tmp_path, content):
    (tmp_path / "codebook.txt").write_text(content)
    assert set(fit_themes(codebook=tmp_path / "codebook.txt").themes["theme"]) == {"Bins", "Roads"}


def test_unmatched_theme_and_missing_text_column_give_warnings():
    unknown = fit_themes(codebook=build_codebook(("Zymurgy",)))
    assert unknown.assignments["theme"].isna().all()
    assert "No record resembles these themes, so add examples: 'Zymurgy'" in repr(unknown)
    misnamed = pd.read_csv(io.StringIO(SMALL_CODEBOOK.rename(columns={"text": "answer"}).to_csv()))
    assert "no column named 'text'" in repr(fit_themes(codebook=misnamed))


def test_ignored_themes_column_gives_a_warning():
    texts = SAMPLE["text"] + " " + SAMPLE["text"][::-1].to_numpy()
    baseline = fit_themes(list(texts), unit="sentence")
    multi_theme_count = baseline.assignments["themes"].str.contains(" | ", regex=False).sum()
    refitted = fit_themes(list(texts), unit="sentence", codebook=baseline.assignments)
    assert f"'themes' has more in {multi_theme_count} rows" in str(refitted.summary["warnings"])
