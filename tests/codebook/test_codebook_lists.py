"""Lists of codebooks, and how theme names and examples are matched."""

import unicodedata

import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import findk
from helpers.pipeline import read_sample

SAMPLE = read_sample()
FAST_SETTINGS = {"k_min": 6, "k_max": 6, "meaning": "none"}


def fit_with_codebooks(*codebooks):
    frames = [pd.DataFrame(codebook) for codebook in codebooks]
    return findk.fit(SAMPLE["text"], codebook=frames, **FAST_SETTINGS)


def test_theme_names_are_equal_across_unicode_forms_and_spacing():
    name = "Café prices"
    variants = [unicodedata.normalize("NFD", name), "Café\xa0prices", "café  prices\u200b", name]
    themes = [*variants, "Roads\xa0|\xa0Café prices"]
    result = fit_with_codebooks({"theme": themes, "text": SAMPLE["text"][:5]})
    assert set(result.themes["theme"]) == {name, "Roads"}


def test_codebook_example_matches_its_record_across_unicode_forms():
    texts = [*SAMPLE["text"], "The café bin was not emptied."]
    example = {"theme": ["Cafés"], "text": [unicodedata.normalize("NFD", texts[-1])]}
    result = findk.fit(texts, codebook=pd.DataFrame(example), **FAST_SETTINGS)
    assert result.summary["codebook"]["listed"] == 1


def test_later_codebook_moves_renames_and_regroups():
    earlier = SAMPLE[["theme", "text"]].assign(parent="Services")
    earlier.loc[0, "theme"] = "Typo"
    later = {
        "theme": ["Books", "Books", "council tax"],
        "text": [SAMPLE["text"][0], "", ""],
        "parent": ["Culture", "", "Money"],
        "replaces": ["", "Library", ""],
    }
    result = fit_with_codebooks(earlier, later)
    expected = SAMPLE["theme"].replace("library", "Books")
    expected[SAMPLE["text"] == SAMPLE["text"][0]] = "Books"
    assert list(result.assignments["theme"]) == list(expected)
    parents = dict.fromkeys(expected, "Services") | {"Books": "Culture", "council tax": "Money"}
    assert result.themes.set_index("theme")["parent"].to_dict() == parents


def test_codebook_list_on_the_command_line(project):
    SAMPLE.to_csv(project.directory / "first.csv", index=False)
    SAMPLE[:1].assign(theme="Moved").to_csv(project.directory / "second.csv", index=False)
    project.run(codebook="[first.csv, second.csv]")
    assert list(project.read_table("assignments.csv")["theme"][:2]) == ["Moved", SAMPLE["theme"][1]]
    assert "'third.csv' does not exist" in project.expect_failure(codebook="[first.csv, third.csv]")


def test_label_column_scores_the_codebook_themes():
    settings = FAST_SETTINGS | {
        "k_min": 2,
        "k_max": 2,
        "label_column": "theme",
        "text_column": "text",
    }
    result = findk.fit(SAMPLE, codebook=SAMPLE[:60], **settings)
    assigned = result.assignments.dropna(subset="theme")
    expected = adjusted_rand_score(assigned["input_theme"], assigned["theme"])
    assert result.summary["agreement"]["ari"] == pytest.approx(expected, abs=1e-6)
    assert expected > adjusted_rand_score(assigned["input_theme"], assigned["cluster"]) + 0.3
