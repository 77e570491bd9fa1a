"""Themes of passages, and their aggregation to records."""

import pandas as pd
import pytest

from helpers.codebooks import SAMPLE, SMALL_CODEBOOK, build_codebook, fit_themes

TWO_THEME_RECORDS = pd.DataFrame(
    {
        "text": SAMPLE["text"][:180].to_numpy() + "\n\n" + SAMPLE["text"][180:].to_numpy(),
        "expected": list(map(set, zip(SAMPLE["theme"][:180], SAMPLE["theme"][180:], strict=True))),
        "group": ["x", "y"] * 90,
    }
)


def parse_theme_sets(table, column="themes"):
    return table[column].map(lambda cell: set(cell.split(" | ")) - {""})


@pytest.mark.parametrize("codebook", [None, SMALL_CODEBOOK], ids=["clusters", "codebook"])
def test_records_get_the_themes_of_their_passages_and_count_once(codebook):
    data, report = TWO_THEME_RECORDS[["text", "group"]], {"columns": ["group"]}
    result = fit_themes(data, unit="paragraph", codebook=codebook, report=report)
    actual, passages = parse_theme_sets(result.assignments), result.passages
    assigned = passages[passages["theme"] != ""].groupby("id", sort=False)["theme"]
    by_record = assigned.agg(lambda cells: set(" | ".join(cells).split(" | ")))
    assert list(actual[actual.map(bool)]) == list(by_record)
    if codebook is not None:
        assert (actual == TWO_THEME_RECORDS["expected"]).mean() > 0.75
    for theme, _, size, share, *_ in result.themes.itertuples(index=False):
        theme_mask = actual.map(lambda themes, theme=theme: theme in themes)
        assert (size, share) == (theme_mask.sum(), pytest.approx(theme_mask.mean(), abs=1e-6))
        counts = result.comparisons.query("theme == @theme")["records"]
        assert list(counts) == list(theme_mask.groupby(data["group"]).sum())
    assert list(result.clusters["size"]) == list(passages.groupby("cluster")["id"].nunique())
    assert (parse_theme_sets(result.assign(data)) == actual).mean() > 0.8


def test_passages_and_records_are_examples_under_any_unit():
    passages = fit_themes(
        TWO_THEME_RECORDS["text"], unit="sentence", codebook=SMALL_CODEBOOK
    ).passages
    passages.loc[0, "theme"] = "Moved"
    refitted = fit_themes(TWO_THEME_RECORDS["text"], unit="sentence", codebook=passages).passages
    listed_mask = passages["theme"] != ""
    assert parse_theme_sets(refitted, "theme")[listed_mask].equals(
        parse_theme_sets(passages, "theme")[listed_mask]
    )
    by_text = fit_themes(codebook=passages).assignments
    assert (by_text["theme"] == SAMPLE["theme"]).mean() > 0.85

    records = TWO_THEME_RECORDS[:60].assign(theme=TWO_THEME_RECORDS["expected"].map(" | ".join))[
        ["text", "theme"]
    ]
    actual = parse_theme_sets(
        fit_themes(TWO_THEME_RECORDS["text"], unit="paragraph", codebook=records).assignments
    )
    assert list(actual[:60]) == list(TWO_THEME_RECORDS["expected"][:60])
    assert (actual == TWO_THEME_RECORDS["expected"])[60:].mean() > 0.7


def test_record_is_listed_if_any_of_its_passages_is():
    texts = [*SAMPLE["text"], "Bin lid. The library closes far too early for those who work late."]
    result = fit_themes(
        texts,
        unit="sentence",
        codebook=pd.concat([SMALL_CODEBOOK, build_codebook(("Lids", "Bin lid."))]),
    )
    assert (
        result.summary["codebook"]["listed"]
        == pd.Series(texts).isin(SMALL_CODEBOOK["text"]).sum() + 1
    )


def test_main_theme_tie_goes_to_the_first_passage():
    first, second = "The bin is full.", "The park is wet."
    texts = [*SAMPLE["text"], f"{first} {second}", f"{second} {first}"]
    result = fit_themes(
        texts, unit="sentence", codebook=build_codebook(("Z", first), ("A", second))
    )
    assert list(result.assignments["theme"][-2:]) == ["Z", "A"]
